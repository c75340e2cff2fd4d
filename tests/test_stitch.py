"""Geometry, colour and quality of the stitch."""

import itertools
from pathlib import Path

import cv2
import formats_model as model
import numpy as np
import pytest
import rigsim
import ring
from filming import cube, film, flat, project
from harness import tool, weft

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("in_own_folder")]
PLAIN = ("--seam", "centre", "--exposure", "none")


def stitched(*words):
    weft("stitch", *words, "-o", "out.png")
    return ring.read("out.png")


@pytest.mark.plain
@pytest.mark.parametrize("layout", rigsim.LAYOUTS)
@pytest.mark.slow
def test_stills_have_no_holes_and_nonas_sharpness(tmp_path, layout):
    # In ring4 nona takes from the lenses' rims, where an ideal fisheye has more pixels to a degree.
    # A real one is softer there, so weft takes from the middles.
    folder = film(tmp_path, layout, 2048 if layout == "ring4" else 768)
    tool("nona", "-m", "PNG", "-o", "nona", "rig.pto")
    stitched("rig.pto")
    ours, theirs = (rigsim.score(folder, Path(name)) for name in ("out.png", "nona.png"))
    allowance = 0.3 if layout == "ring4" else 0.2
    assert ours["holes"] == 0 and ours["psnr"] >= theirs["psnr"] - allowance


def test_a_narrow_still_spreads_a_difference_in_light_widely():
    rig = project([(f"f0 v30 y{yaw}", flat(level, 512, 512)) for yaw, level in
                   ((-10, 100), (10, 140))], "f2 w1000 h500 v45")
    row = stitched(rig, *PLAIN)[250, :, 0]
    assert ((row > 104) & (row < 136)).sum() > 150


@pytest.mark.parametrize("yaw, blend", zip((179.9, 180, -180), ("multiband", "feather", "none")))
def test_flat_grey_has_no_line_at_the_join(yaw, blend):
    rig = project([(f"f2 v200 y{turn} S0,128,0,128", flat(128)) for turn in (0, yaw)])
    for words in ([], ["--blend", blend, "--interp", "bilinear"]):
        assert (stitched(rig, *words) == 128).all()


def test_a_cubes_faces_only_touch_and_leave_no_hole():
    faces = [(fields.replace("f3 v130", "f0 v90"), picture)
             for fields, picture in cube([flat(128, 256, 256)] * 6)]
    assert (stitched(project(faces, "f2 w2002 h1001 v360")) == 128).all()


def test_a_darker_camera_looks_the_same_across_the_join_and_on_a_pole():
    def with_dark(index, *words):
        rig = project(cube([flat(100 if camera == index else 160) for camera in range(6)]))
        return stitched(rig, *PLAIN, *words).astype(int)

    ahead, behind, above = with_dark(0), with_dark(2), with_dark(4)
    assert ring.distance(np.roll(ahead, 256, axis=1), behind) <= 1
    assert np.ptp(above[0]) == 0 and np.ptp(above[-1]) == 0
    assert max(abs(np.diff(np.tile(one, (1, 2, 1)), axis=axis)).max()
               for one in (behind, above) for axis in (0, 1)) <= 3
    assert abs(with_dark(4, "--pitch", 90) - ahead).mean() < 1.5


@pytest.mark.parametrize("interp", ["cubic", "bilinear"])
@pytest.mark.parametrize("lens, radius", [("v183 S0,128,0,128", 64), ("v210", 69)])
def test_nothing_outside_a_lens_leaks_in(interp, lens, radius):
    outside = np.hypot(*(np.indices((128, 128)) - 64)) >= radius
    results = []
    for colour in ((0, 0, 0), (255, 0, 255)):
        pictures = [np.where(outside[..., None], np.uint8(colour), ring.scene(128, 128, seed))
                    for seed in (1, 2)]
        rig = project([
            (f"f2 {lens} y{180 * index}", one) for index, one in enumerate(pictures)])
        results.append(stitched(rig, "--interp", interp))
    assert np.array_equal(*results)


def test_overlaps_that_show_unlike_things_tint_no_camera(panorama):
    one, other = ring.cameras(panorama)
    clutter = np.random.default_rng(1).uniform(0.1, 1, (16, 4, 1)) * (110, 60, 240)
    for edge in (np.s_[:32], np.s_[-32:]):
        one[:, edge] = cv2.resize(clutter, (32, 128), interpolation=cv2.INTER_NEAREST)
    ring.write("a.png", one)
    gains = (stitched("rig.pto", "--blend", "none") / panorama)[:, 170:210].mean(axis=(0, 1))
    assert np.ptp(gains) < 0.02


def test_a_frame_leaves_no_trace_in_later_ones(panorama):
    frames = [ring.cameras(ring.scene(seed=seed))[0] for seed in (1, 2, 1)]
    Path("a.raw").write_bytes(np.array(frames).tobytes())
    made = weft("stitch", "rig.pto", "--raw", "bgr24:160x128", "a.raw", "a.raw", *PLAIN, "-o", "-")
    first, second, third = np.frombuffer(made.stdout, np.uint8).reshape(3, -1)
    assert np.array_equal(first, third) and not np.array_equal(first, second)


def test_a_template_scales_to_frames_of_its_shape(tmp_path):
    film(tmp_path, "dual", 1024)
    whole = stitched("rig.pto", "--width", 256)
    for name, size in ("half", (256, 256)), ("squeezed", (384, 512)):
        for camera in (0, 1):
            ring.write(
                f"{name}{camera}.png",
                cv2.resize(ring.read(f"cam{camera}.png"), size, interpolation=cv2.INTER_AREA))
    squeezed = ("rig.pto", "squeezed0.png", "squeezed1.png", "--width", 256)
    said = weft("stitch", *squeezed, "-o", "out.png", status=1).stderr
    assert "384x512" in said and "512x512" in said and "--input-aspect" in said
    for words in (("rig.pto", "half0.png", "half1.png", "--width", 256),
                  (*squeezed, "--input-aspect", 1)):
        assert cv2.PSNR(stitched(*words), whole) > 30


def test_a_strip_of_40000_pixels():
    strip = ring.scene(40000, 64)
    halves = [np.roll(strip, 400 - start, axis=1)[:, :20800] for start in (0, 20000)]
    rig = project(zip(["f4 v187.2 y-90", "f4 v187.2 y90"], halves), "f2 w40000 h64 v360")
    assert ring.distance(stitched(rig), strip) <= 1


def test_a_small_output_does_not_alias():
    checks = np.uint8(np.indices((1200, 1200, 3))[:2].sum(0) // 1 % 2 * 200 + 20)
    assert abs(stitched(project(cube([checks] * 6)), "--width", 200) - 120.0).max() <= 10


@pytest.mark.parametrize("interp", ["bilinear", "cubic"])
@pytest.mark.parametrize("layout", ["dual", "cube6"])
def test_half_the_size_is_as_the_full_size_scaled_down(tmp_path, layout, interp):
    film(tmp_path, layout, 1024)
    full, half = (stitched("rig.pto", *PLAIN, "--interp", interp, "--width", width)
                  for width in (1024, 512))
    scaled = cv2.resize(full, (512, 256), interpolation=cv2.INTER_AREA)
    ours, theirs = (cv2.Laplacian(np.float32(one), -1).std() for one in (half, scaled))
    assert 0.95 < ours / theirs < 1.08 and cv2.PSNR(half, scaled) > 42


def test_the_outskirts_of_a_wide_view_keep_detail_that_its_centre_cannot_show():
    stripes = flat(0, 2048, 1024)
    stripes[:, np.arange(2048) % 6 < 3] = 255
    row = stitched(project([("f4 v360", stripes)], "f0 w512 h64 v150"))[32, :, 0]
    assert row[250:262].std() < 40 and row[:24].std() > 90


@pytest.mark.parametrize("ours, theirs, size, more", [
    ("cubemap", "c3x2", "384x256", ""), ("eac", "eac", "384x256", ""),
    ("rectilinear", "flat", "200x200", ":h_fov=100:v_fov=100"),
    ("fisheye", "fisheye", "200x200", ":h_fov=100:v_fov=100"),
    ("stereographic", "sg", "200x200", ":h_fov=100:v_fov=100"),
    ("cylindrical", "cylindrical", "200x100", ":h_fov=100:v_fov=47.15")])
def test_projections_are_those_of_v360(ours, theirs, size, more):
    rig = project([("f4 v360", ring.scene(512, 256))])
    tool("ffmpeg", "-i", "cam0.png", "-vf", f"v360=e:{theirs}:yaw=30:pitch=20:roll=10{more}:"
         "w={}:h={}".format(*size.split("x")), "v360.png")
    made = stitched(rig, "--projection", ours, "--size", size, "--yaw", 30, "--pitch", 20, "--roll",
                    10, *(["--hfov", 100] if more else []))
    assert np.median(abs(made.astype(int) - ring.read("v360.png"))) <= 2


def test_a_little_planets_horizon_keeps_its_detail():
    stripes = flat(0, 512, 512)
    stripes[:, np.arange(512) % 8 < 4] = 255
    rig = project([("f0 v60", stripes)], "f4 w400 h400 v200")
    horizon = stitched(rig, "--pitch", -90, "--width", 800)[55:70, 370:430, 0]
    assert horizon.std() > 95


def test_the_cameras_order_changes_no_pixel(tmp_path):
    film(tmp_path, "cube6", balls=6, distance=4, noise=2, exposure=0.5)
    lines = Path("rig.pto").read_text().splitlines()
    Path("shuffled.pto").write_text("\n".join(lines[at] for at in (0, 1, 6, 4, 2, 7, 5, 3)))
    assert abs(np.int16(stitched("rig.pto")) - stitched("shuffled.pto")).max() <= 1


def test_crop_auto_leaves_no_gap_and_wastes_little():
    rig = project([("f0 v70 y-25 r8", flat(90)), ("f0 v70 y25 p6", flat(90))])
    whole, cropped = (stitched(rig, "--pix-fmt", "rgba", *words)[..., 3]
                      for words in ([], ["--crop", "auto"]))
    assert cropped.all() and cropped.size > 0.65 * np.count_nonzero(whole)


def test_256_cameras():
    poses = itertools.product(np.arange(32) * 11.25, np.arange(8) * 22 - 77)
    rig = project([(f"f3 v40 y{yaw} p{pitch}", flat(77, 16, 16)) for yaw, pitch in poses])
    assert (stitched(rig) == 77).all()


@pytest.mark.parametrize("name", sorted(set(model.FORMATS) - {"rgb210"}))
def test_every_format_keeps_its_values_to_the_last_row_and_column(name):
    top = (1 << model.FORMATS[name][0]) - 1
    values = [top * 3 // 5 + 1, top // 3, top * 2 // 3, top]

    def frame(*size):
        shapes = model.shapes(name, *size)
        return model.pack(name, [np.full(shape, value)
                                 for shape, value in zip(shapes, values)]).tobytes()

    for size, output in [((321, 241), (321, 241)), ((3, 3), (3, 3)), ((1, 1), (1, 1))]:
        Path("in.raw").write_bytes(frame(*size))
        Path("rig.pto").write_text("p f0 w{} h{} v80\n".format(*output) + "".join(
            "i w{} h{} f3 v170 y{}\n".format(*size, yaw) for yaw in (-30, 30)))
        made = weft("stitch", "rig.pto", "--raw", "{}:{}x{}".format(name, *size), "in.raw",
                    "in.raw", "-o", "-")
        assert made.stdout == frame(*output), size


def test_every_device_and_thread_count_gives_the_same_bytes(tmp_path, device):
    film(tmp_path, "cube6", frames=8, balls=12, distance=4, exposure=0.4, noise=2, raw=True)
    words = [
        "stitch", "rig.pto", "--raw", "nv12:256x192", *sorted(tmp_path.glob("*.yuv")), "-o", "-"]
    wanted = weft(*words, "--device", "cpu:scalar", "--threads", 1, "--also", "3:wanted.raw").stdout
    assert weft(*words, "--device", device, "--threads", 5, "--also", "3:got.raw").stdout == wanted
    small = weft("scale", "--raw", "nv12:512x256", "-", "--down", 3, "-o", "-", stdin=wanted).stdout
    assert Path("got.raw").read_bytes() == Path("wanted.raw").read_bytes() == small


def test_mosaics_and_raw_files_are_developed_before_the_warp(panorama):
    from mosaics import dng, mosaic_of
    for name, picture in zip("ab", ring.cameras(panorama)):
        mosaic = mosaic_of(picture[..., ::-1], "grbg")
        ring.write(f"{name}.pgm", mosaic)
        Path(f"{name}.dng").write_bytes(dng(mosaic * np.uint16(100), "grbg", gains=(2, 1, 1.5)))
    for kind, words in ("pgm", ["--pattern", "grbg", "--method", "fine"]), ("dng", []):
        for name in "ab":
            weft("demosaic", f"{name}.{kind}", *words, "-o", f"{name}.tif")
        apart = cv2.absdiff(stitched("rig.pto", f"a.{kind}", f"b.{kind}", *words),
                            stitched("rig.pto", "a.tif", "b.tif"))
        # With headroom the samples have another scale, so a few of AHD's choices differ.
        assert apart.mean() <= (128 if kind == "dng" else 0)


def clip(name, pixel_format, frames):
    """Stores frames, whose bytes are in this format, without loss."""
    height, width = frames[0].shape[:2]
    tool("ffmpeg", "-f", "rawvideo", "-pix_fmt", pixel_format, "-s", f"{width}x{height}", "-i", "-",
         "-c:v", "rawvideo", name, stdin=np.stack(frames).tobytes())


def test_a_video_has_each_frames_own_alpha(panorama, device):
    """The hole hides magenta in the overlap, where the other camera fills it."""
    one, other = (cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA) for picture in ring.cameras(panorama))
    frames = [one.copy() for _ in range(5)]
    frames[1][20:50, 132:] = frames[2][20:50, 132:] = frames[3][70:90, :28] = (255, 0, 255, 0)
    clip("a.nut", "bgra", frames)
    clip("b.nut", "bgra", [other] * 5)
    made = weft("stitch", "--rig", "rig.pto", "a.nut", "b.nut", *PLAIN, "--device", device,
                "-o", "-").stdout
    for frame in np.frombuffer(made, np.uint8).reshape(5, ring.HEIGHT, ring.WIDTH, 4):
        assert ring.distance(frame[..., :3], panorama) <= 2 and frame[..., 3].min() == 255


def test_headerless_output_swaps_no_colours_in_silence(panorama):
    one, other = ring.cameras(panorama)
    gray = other[..., 1]
    clip("bgr.nut", "bgr24", [one])
    clip("gray.nut", "gray", [gray])
    clip("deep.nut", "gray16le", [gray.astype("<u2") * 257])
    words = ("stitch", "--rig", "rig.pto", *PLAIN, "--blend", "none", "bgr.nut")
    kept = weft(*words, "gray.nut", "-o", "-")
    frame = np.frombuffer(kept.stdout, np.uint8).reshape(panorama.shape)
    assert ring.distance(frame[:, 32:96], panorama[:, 32:96]) <= 1 and "order" not in kept.stderr
    assert "rgb48le, with the colours in another order than the bgr24 of bgr.nut" in weft(
        *words, "deep.nut", "-o", "-").stderr
    assert "order" not in weft(*words, "deep.nut", "--pix-fmt", "rgb24", "-o", "-").stderr
    assert "order" not in weft(*words, "deep.nut", "-o", "out.png").stderr
