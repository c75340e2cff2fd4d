"""--fill: painting what no camera saw."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from harness import weft
from spheres import equirect_rays, flat_rays, planes_of, waves

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("in_own_folder")]

WIDTH, HEIGHT = 256, 128
SKY = (230, 170, 120)
SPHERE = ["--lens", "equirect", "--projection", "equirect", "--size", f"{WIDTH}x{HEIGHT}"]
RING = f"""p f2 w{WIDTH} h{HEIGHT} v360
i w96 h48 f4 v200 y-90 p0 r0 n"a.png"
i w96 h48 f4 v200 y90 p0 r0 n"b.png"
"""


def read(name):
    return cv2.imread(name, cv2.IMREAD_UNCHANGED).astype(int)


def write(name, picture, gap):
    """The gap is transparent magenta, which must never show."""
    cv2.imwrite(name, np.uint8(np.where(gap[..., None], (255, 0, 255, 0),
                                        np.dstack([picture, np.full(gap.shape, 255)]))))


def smooth(rays):
    return np.dstack([waves(rays, component, 1) for component in range(3)])


def without_zenith():
    """Writes a smooth sphere that lacks the 30 degrees round its zenith."""
    rays = equirect_rays(WIDTH, HEIGHT)
    write("sphere.png", smooth(rays), rays[..., 1] < -np.cos(np.radians(30)))


def reframed(*words):
    weft("reframe", "sphere.png", "--lens", "equirect", "--fill", *words, "-o", "out.png")
    return read("out.png")


def gravel(height, width):
    noise = cv2.GaussianBlur(np.random.default_rng(1).normal(0, 60, (height, width)), (0, 0), 0.7)
    return np.clip(noise[..., None] + (90, 110, 120), 0, 255)


def blended(picture, gap, *words):
    write("layer.png", picture, gap)
    weft("blend", "layer.png", "--fill", *words, "-o", "out.png")
    result = read("out.png")
    assert (result[..., 3] == 255).all()
    assert np.array_equal(result[~gap, :3], np.uint8(picture)[~gap])
    return result[..., :3]


def test_a_zenith_has_no_pinch_and_no_step():
    without_zenith()
    result = reframed(*SPHERE, "--pix-fmt", "rgb24")
    assert abs(result - smooth(equirect_rays(WIDTH, HEIGHT))).max() < 12
    assert np.ptp(result[0], axis=0).max() <= 3
    assert abs(result[:, 0] - result[:, -1]).max() <= 4
    assert abs(np.diff(result[:30], axis=0)).max() <= 4


def test_every_view_shows_the_same_zenith():
    """The path ends in a view that shows nothing but the gap."""
    without_zenith()
    upwards = reframed("--pitch", 90, "--hfov", 90, "--size", "64x64", "--pix-fmt", "rgb24")
    assert abs(upwards - smooth(flat_rays(64, 64, 90, pitch=90))).max() < 12
    cube = reframed("--projection", "cubemap", "--size", "192x128", "--pix-fmt", "rgb24")
    assert abs(cube[:64, 128:] - upwards).max() <= 3
    Path("keys.csv").write_text("t,yaw,pitch,roll,hfov\n0,0,0,0,90\n1,0,90,0,20\n")
    data = weft("reframe", "sphere.png", "--lens", "equirect", "--fill", "--path", "keys.csv",
                "--fps", 1, "--size", "32x32", "--pix-fmt", "bgr24", "-o", "-").stdout
    last = np.frombuffer(data, np.uint8).reshape(-1, 32, 32, 3)[-1]
    assert abs(last.mean((0, 1)) - upwards[27:37, 27:37].mean((0, 1))).max() < 2


def test_what_lies_outside_a_fisheye_stays_black():
    without_zenith()
    result = reframed("--projection", "fisheye", "--hfov", 360, "--size", "96x96", "--pix-fmt",
                      "rgba")
    radius = np.hypot(*(np.indices((96, 96)) - 47.5))
    assert not result[radius > 48.1].any()
    assert (result[radius < 47.9, 3] == 255).all() and result[radius < 47.9, :3].min() > 20


@pytest.mark.parametrize("frames", [1, 2], ids=["still", "video"])
@pytest.mark.parametrize("pixels, dtype, black", [
    ("gray", np.uint8, 0), ("rgba64le", "<u2", 0), ("nv12", np.uint8, 16),
    ("uyvy422", np.uint8, 16), ("yuv420p10le", "<u2", 64)])
def test_any_format_is_filled_and_keeps_what_was_seen(pixels, dtype, black, frames):
    """The cameras show one grey, so whatever is not that was a gap."""
    Path("rig.pto").write_text(RING.replace(f"w{WIDTH} h{HEIGHT}", "w96 h48"))
    for name in "ab":
        np.full((frames, 48, 96), 160, np.uint8).tofile(f"{name}.raw")
    plain, filled = (np.frombuffer(weft(
        "stitch", "rig.pto", "a.raw", "b.raw", "--raw", "gray:96x48", "--pix-fmt", pixels, "--crop",
        "none", *words, "-o", "-").stdout, dtype) for words in ([], ["--fill"]))
    gaps = plain == black
    assert 0.1 < gaps.mean() < 0.6
    assert np.array_equal(filled[~gaps], plain[~gaps])
    assert abs(filled[gaps, None].astype(int) - np.unique(plain[~gaps])).min(1).max() <= 1


def test_radiance_is_filled_with_its_own_light():
    Path("rig.pto").write_text(RING.replace("png", "hdr"))
    for name in "ab":
        cv2.imwrite(f"{name}.hdr", np.full((48, 96, 3), (40, 20, 10), np.float32))
    weft("stitch", "rig.pto", "--fill", "--crop", "none", "-o", "out.hdr")
    assert np.allclose(cv2.imread("out.hdr", cv2.IMREAD_UNCHANGED), (40, 20, 10), rtol=0.05)


def test_a_small_gap_gets_texture_and_a_large_one_fades():
    gap = np.zeros((160, 256), bool)
    gap[70:90, 30:50] = gap[:, 190:] = True
    result = blended(gravel(160, 256), gap)
    small, seen = result[70:90, 30:50], result[:, 100:180]
    assert 0.7 < small.std((0, 1)).mean() / seen.std((0, 1)).mean() < 1.3
    assert abs(small.mean((0, 1)) - seen.mean((0, 1))).max() < 8
    assert abs(np.diff(result[:, 230:], axis=0)).max() <= 2


def test_a_small_gap_at_the_nadir_gets_texture_that_is_not_pinched():
    rays = equirect_rays(512, 256)
    x, y = (np.float32(128 + 80 * rays[..., axis]) for axis in (0, 2))
    ground = cv2.remap(gravel(256, 256), x, y, cv2.INTER_LINEAR)
    write("sphere.png", ground, rays[..., 1] > np.cos(np.radians(15)))
    reframed("--projection", "equirect", "--size", "512x256", "--pix-fmt", "rgb24")
    weft("reframe", "out.png", "--lens", "equirect", "--pitch", -90, "--hfov", 60, "--size",
         "96x96", "-o", "down.png")
    down = read("down.png")
    for axis in 0, 1:
        filled, seen = (abs(np.diff(part, axis=axis)).mean() for part in (down[38:58, 38:58],
                                                                          down[:20]))
        assert 0.6 < filled / seen < 1.4


def test_sky_counts_for_more_than_the_trees_before_it():
    picture = np.full((128, 256, 3), SKY, float)
    picture[:, 128:] = gravel(128, 128) / 2
    gap = np.zeros((128, 256), bool)
    gap[:100] = True
    trees = picture[:, 128:].mean((0, 1))
    assert (abs(blended(picture, gap)[0, 128] - SKY) < (SKY - trees) / 3).all()


def test_spires_are_not_copied_into_the_sky():
    picture = np.full((160, 256, 3), SKY, float)
    picture[100:] = gravel(60, 256)
    for left in range(20, 256, 50):
        picture[44:100, left:left + 5] = 30
    gap = np.zeros((160, 256), bool)
    gap[:24] = True
    assert abs(blended(picture, gap)[gap] - SKY).max() <= 3


def test_a_line_goes_on_through_a_gap():
    picture = gravel(160, 256) / 4 + 130
    picture[:, 120:132] -= 110
    gap = np.zeros((160, 256), bool)
    gap[-16:] = True
    profile = blended(picture, gap)[-4:].mean((0, 2))
    assert profile[122:130].max() < 80 and np.delete(profile, np.s_[117:135]).min() > 130


@pytest.mark.plain
def test_strips_have_the_bytes_of_a_whole_picture():
    """A PNG is drawn in strips, and a frame for a pipe is drawn whole."""
    Path("rig.pto").write_text(RING.replace(f"w{WIDTH} h{HEIGHT}", "w400 h1100").replace(
        "f2", "f1"))
    for name in "ab":
        cv2.imwrite(f"{name}.png", np.uint8(gravel(48, 96)))
    words = "stitch", "rig.pto", "--fill", "--crop", "none", "--pix-fmt", "rgb24"
    weft(*words, "--threads", 3, "-o", "out.png")
    whole = np.frombuffer(weft(*words, "--threads", 1, "-o", "-").stdout, np.uint8)
    assert (whole == 0).mean() < 0.001
    assert np.array_equal(read("out.png")[..., ::-1].ravel(), whole)


def filmed(first, second, *words):
    """Stitches two cameras' luma, and returns that of the panorama."""
    Path("rig.pto").write_text(RING)
    for name, luma in ("a.raw", first), ("b.raw", second):
        np.uint8([np.append(frame, np.full(48 * 48, 128)) for frame in luma]).tofile(name)
    data = weft("stitch", "rig.pto", "a.raw", "b.raw", "--raw", "yuv420p:96x48", "--fill", "--crop",
                "none", "--exposure", "none", *words, "-o", "-").stdout
    return planes_of(data, WIDTH, HEIGHT)[0]


def test_a_noisy_video_does_not_flicker_in_its_gaps():
    noise = np.random.default_rng(2).normal(120, 20, (2, 12, 48, 96))
    luma = filmed(*noise)
    change = abs(np.diff(luma[6:], axis=0))
    assert change[:, 50:78].mean() > 8 and change[:, :20].mean() < 0.5
    assert abs(luma[:, :20] - 120).max() < 8


def test_an_absent_camera_is_filled_from_the_other():
    luma = filmed(np.full((4, 48, 96), 80), np.full((2, 48, 96), 200), "--on-loss", "exclude")
    assert (luma[:2, 64, 192] == 200).all() and luma[:2, 20, 192].min() > 170
    assert abs(luma[2:] - 80).max() <= 1
