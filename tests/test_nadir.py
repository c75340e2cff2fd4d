"""--nadir: a logo over the tripod."""

import cv2
import numpy as np
import pytest
from clips import ffmpeg
from harness import tool, weft
from spheres import equirect_rays, planes_of

pytestmark = pytest.mark.sanitize

GREY = 100
RED, GREEN, WHITE = (0, 0, 255), (0, 255, 0), (255, 255, 255)
DOWN = ["--pitch", -90, "--hfov", 90, "--size", "64x64"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """The logo is 2:1. Its top is red and green, and its bottom white and clear."""
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("sphere.png", np.full((64, 128, 3), GREY, np.uint8))
    quarters = np.uint8([[RED + (255,), GREEN + (255,)], [WHITE + (255,), (255, 0, 0, 0)]])
    cv2.imwrite("logo.png", quarters.repeat(32, 0).repeat(64, 1))


def reframe(*words, source="sphere.png", **options):
    return weft("reframe", source, "--lens", "equirect", *words, **options)


def from_above(logo, *words):
    reframe("--nadir", logo, *DOWN, "-o", "down.png", *words)
    return cv2.imread("down.png", cv2.IMREAD_UNCHANGED)


def test_it_lies_upright_and_spans_its_degrees():
    expected = np.full((64, 64, 3), GREY)
    expected[16:32, :32], expected[16:32, 32:], expected[32:48, :32] = RED, GREEN, WHITE
    errors = abs(from_above("logo.png:90") - expected)
    inner = [index for index in range(64) if 0 < index % 16 < 15]
    assert not errors[np.ix_(inner, inner)].any()
    assert errors.max() < 50


@pytest.mark.parametrize("form, name, degrees", [("PNG8", "a:1", 40), ("PNG64", "a:1:70", 70)])
def test_any_form_of_the_picture_serves_and_its_name_may_have_a_colon(form, name, degrees):
    tool("convert", "logo.png", f"{form}:a:1")
    assert np.array_equal(from_above(name), from_above(f"logo.png:{degrees}"))


def test_a_clear_logo_is_doubted_and_a_gif_of_one_frame_is_not():
    tool("convert", "-size", "8x8", "xc:none", "clear.gif")
    log = reframe("--nadir", "clear.gif", *DOWN, "-o", "down.png").stderr
    assert "all of it is transparent" in log and "first frame" not in log


def test_a_fine_grey_pattern_does_not_alias():
    cv2.imwrite("fine.png", np.uint8(np.indices((301, 301)).sum(0) % 2 * 254))
    assert abs(from_above("fine.png:100").astype(int) - 127).max() <= 2


@pytest.mark.parametrize("pixels, dtype, scale",
                         [("yuv420p", np.uint8, 1), ("yuv420p10", "<u2", 4)])
def test_it_stays_on_the_nadir_of_a_moving_view_and_of_a_copy(pixels, dtype, scale):
    ffmpeg("-loop", 1, "-i", "sphere.png", "-frames", 3, "-pix_fmt", "yuv420p", "sphere.y4m")
    with open("keys.csv", "w") as file:
        file.write("t,yaw,pitch\n0,0,0\n0.04,0,0\n0.08,70,-50\n")
    data = reframe("--nadir", "logo.png:100", "--path", "keys.csv", "--projection", "equirect",
                   "--level", "20,30", "--pix-fmt", pixels, "--also", "2:half.yuv", "-o", "-",
                   source="sphere.y4m").stdout
    with open("half.yuv", "rb") as file:
        outputs = {128: data, 64: file.read()}
    for width, frames in outputs.items():
        for component, plane in enumerate(planes_of(frames, width, width // 2, dtype)):
            for frame, pose in zip(plane, [{}, {}, {"yaw": 70, "pitch": -50}], strict=True):
                x, y, z = np.moveaxis(equirect_rays(width, width // 2, component, **pose), 2, 0)
                is_red = (abs(x + 0.6 * y) < 0.35 * y) & (abs(z - 0.3 * y) < 0.1 * y)
                assert abs(frame[is_red] / scale - (81, 90, 240)[component]).mean() < 4
                assert abs(frame[y < 0.4] / scale - (102, 128, 128)[component]).max() < 1


def test_it_is_opaque_where_no_camera_sees():
    cv2.imwrite("sphere.png", np.full((48, 128, 3), GREY, np.uint8))
    picture = from_above("logo.png:30", "--pix-fmt", "rgba")
    assert tuple(picture[30, 28]) == RED + (255,) and picture[34, 36, 3] == 0
    edge = picture[30, 23]
    assert 0 < edge[3] < 255 and tuple(edge[:3]) == RED


@pytest.mark.parametrize("transfer, white", [("smpte2084", 0.58), ("arib-std-b67", 0.75)])
def test_its_white_is_the_reference_white_of_hdr(transfer, white):
    ffmpeg("-i", "sphere.png", "-pix_fmt", "yuv420p10", "-color_trc", transfer, "-color_primaries",
           "bt2020", "-colorspace", "bt2020nc", "-c:v", "ffv1", "hdr.mkv")
    data = reframe("--nadir", "logo.png:90", *DOWN, "--pix-fmt", "rgb48", "-o", "-",
                   source="hdr.mkv")
    picture = np.frombuffer(data.stdout, "<u2").reshape(64, 64, 3) / 65535
    assert abs(picture[40, 16] - white).max() < 0.005
    # sRGB's red lies well inside BT.2020.
    assert white > picture[24, 16, 0] > picture[24, 16, 1] > picture[24, 16, 2] > 0.1


def test_its_white_is_a_light_of_one():
    reframe("--nadir", "logo.png:90", *DOWN, "-o", "light.exr")
    data = ffmpeg("-i", "light.exr", "-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-")
    light = np.dstack(np.frombuffer(data, "<f4").reshape(3, 64, 64))
    assert abs(light[40, 16] - 1).max() < 0.002 and abs(light[24, 16] - (0, 0, 1)).max() < 0.002


@pytest.mark.parametrize("logo, output, status, message", [
    ("logo.png", "logo.png", 2, "both an input and an output"),
    ("logo.png:180", "out.png", 2, "1 to 170 degrees"),
    ("lost.png:30", "out.png", 1, "lost.png: ")])
def test_mistakes_are_refused(logo, output, status, message):
    assert message in reframe("--nadir", logo, "-o", output, status=status).stderr
