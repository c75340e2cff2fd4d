"""How gains are applied: highlights, white, the level and the output's precision."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import rigsim
import ring
from filming import film
from harness import weft

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("in_own_folder")]
# These columns of ring.py's panorama are seen by one camera alone.
ONLY_A, ONLY_B = slice(24, 104), slice(152, 232)
FORMATS = ["rgb24", "yuv420p"]


def stitched(*words):
    weft("stitch", *words, "-o", "out.png")
    return ring.read("out.png").astype(float)


def photographed(scene, gains):
    return [np.uint8(np.minimum(view * gain, 255).round())
            for view, gain in zip(ring.cameras(scene), gains)]


def packed(picture, name):
    if name == "rgb24":
        return picture[..., ::-1].tobytes()
    return cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes()


def stitched_frames(frames, name, *words):
    """Each frame is a picture from either camera. One frame alone is stitched as a still."""
    for index, camera in enumerate("ab"):
        Path(f"{camera}.raw").write_bytes(b"".join(packed(frame[index], name) for frame in frames))
    inputs = ("--rig", "rig.pto", "a.raw", "b.raw", "--raw", f"{name}:160x128")
    if len(frames) == 1:
        return stitched(*inputs, *words)
    data = np.frombuffer(weft("stitch", *inputs, *words, "-o", "-").stdout, np.uint8)
    if name == "rgb24":
        return data.reshape(-1, 128, 256, 3)[..., ::-1].astype(float)
    return np.array([cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_I420)
                     for frame in data.reshape(-1, 192, 256)], float)


@pytest.mark.parametrize("light, most", [({}, 1.5), ({"tint": 0.1, "vignette": 0.3}, 3)])
def test_exposure_is_matched(tmp_path, light, most):
    folder = film(tmp_path, "cube6", exposure=0.5, **light)
    stitched("rig.pto", "--exposure", "none")
    assert rigsim.score(folder, Path("out.png"))["banding"] > 2 * most
    stitched("rig.pto")
    assert rigsim.score(folder, Path("out.png"))["banding"] <= most


def test_cameras_that_agree_are_left_alone(panorama):
    assert np.array_equal(stitched("rig.pto"), stitched("rig.pto", "--exposure", "none"))


def test_highlights_do_not_mislead_the_gains(panorama):
    bright = np.minimum(panorama + 200.0 * (np.indices(panorama.shape)[0] < 50), 400)
    ratios = stitched_frames([photographed(bright, (1, 0.85))], "rgb24")[90:] / panorama[90:]
    assert abs(ratios[:, ONLY_A].mean() / ratios[:, ONLY_B].mean() - 1) < 0.01


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("count", [1, 2])
def test_a_gain_burns_no_highlight_and_keeps_its_hue(panorama, name, count):
    scene = panorama * 0.8
    scene[20:60, 40:88] = (380, 300, 220)
    scene[20:60, 64:88] *= 0.85
    seen = stitched_frames([photographed(scene, (0.6, 1))] * count, name).reshape(-1, 128, 256, 3)
    bright, dimmer = (seen[-1, 30:50, left:left + 12].mean(axis=(0, 1)) for left in (46, 70))
    assert bright.max() < 254 and bright.mean() > dimmer.mean() + 5
    assert np.allclose(bright / bright[0], np.array([380, 300, 220]) / 380, atol=0.03)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("count", [1, 2])
def test_lamps_stay_white_whatever_their_cameras_gains(panorama, name, count):
    scene = panorama * 0.8
    scene[30:46, 56:72] = scene[30:46, 184:200] = 1000
    frame = photographed(scene, (np.array([0.7, 0.75, 0.85]), np.array([1.3, 1.2, 1.05])))
    seen = stitched_frames([frame] * count, name).reshape(-1, 128, 256, 3)[-1]
    assert seen[34:42, 60:68].min() >= 248 and seen[34:42, 188:196].min() >= 248


def test_lamps_stay_white_in_cameras_that_clip_under_full_scale(panorama):
    scene = panorama * 0.7
    scene[30:46, 56:72] = scene[30:46, 184:200] = 1000
    frame = photographed(scene, (np.array([0.8, 0.9, 1]), np.array([1.1, 1, 0.9])))
    seen = stitched_frames([[np.minimum(picture, 235) for picture in frame]], "rgb24")
    for lamp in seen[34:42, 60:68], seen[34:42, 188:196]:
        assert lamp.min() >= 232 and np.ptp(lamp.mean(axis=(0, 1))) < 4


@pytest.mark.parametrize("count, gain, words", [(2, 0.6, []), (1, 1, ["--ev", -2])])
def test_the_glow_round_a_darkened_sun_has_no_edge(panorama, count, gain, words):
    scene = panorama * 0.8
    scene[:64, ONLY_B] = np.arange(200, 280)[:, None]
    seen = stitched_frames([photographed(scene, (gain, 1))] * count, "rgb24", *words)
    row = seen.reshape(-1, 128, 256, 3)[-1, 32, ONLY_B, 1][2:-2]
    assert row[-1] >= 254 and np.diff(row).max() <= 3


def test_a_sky_that_both_cameras_clip_is_white_throughout(panorama):
    scene = panorama * 1.0
    scene[:60] = 1000
    assert stitched_frames([photographed(scene, (0.6, 1))], "rgb24")[10:45].min() >= 248


@pytest.mark.parametrize("seam", ["auto", "centre"])
def test_the_camera_that_is_not_clipped_shows_the_sky(panorama, seam):
    scene = panorama * 0.8
    scene[:64] = 320 + 30 * (-1) ** (np.arange(64) // 4)[:, None, None]
    seen = stitched_frames([photographed(scene, (0.6, 1))], "rgb24", "--seam", seam)
    past_the_middle = seen[32:56, 130:134, 1].mean(axis=1)
    assert np.ptp(past_the_middle) > 8


@pytest.mark.parametrize("name", FORMATS)
def test_a_light_that_comes_into_view_does_not_move_the_rest_of_a_video(panorama, name):
    lit = panorama * 0.8
    lit[:64, ONLY_A] = 380
    dull, bright = (photographed(scene, (0.6, 1)) for scene in (panorama * 0.8, lit))
    frames = stitched_frames([dull] * 4 + [bright] * 8 + [dull] * 4, name)
    assert np.ptp(frames[:, 80:].mean(axis=(1, 2, 3))) < 0.2


@pytest.mark.parametrize("exposure", ["auto", "rig", "none"])
@pytest.mark.parametrize("stops", [-1, 1])
def test_ev_moves_the_midtones_and_burns_nothing(panorama, exposure, stops):
    seen = stitched("rig.pto", "--exposure", exposure, "--ev", stops)
    middle = panorama.max(axis=2) < 110
    ratios = ((seen / 255 + 0.055) / (panorama / 255 + 0.055)) ** 2.4
    assert abs(np.median(ratios[middle]) / 2**stops - 1) < 0.06
    assert seen[panorama.max(axis=2) < 230].max() < 254


@pytest.mark.parametrize("anchor, columns, gain", [(1, ONLY_A, 0.7), (2, ONLY_B, 0.9)])
def test_the_anchor_keeps_its_values(panorama, anchor, columns, gain):
    seen = stitched_frames([photographed(panorama, (0.7, 0.9))], "rgb24", "--anchor", anchor)
    assert abs(seen - panorama * gain)[:, columns].mean() < 1


def test_an_anchor_must_be_a_camera(panorama):
    result = weft("stitch", "rig.pto", "--anchor", 3, "-o", "out.png", status=None)
    assert result.returncode and "anchor" in result.stderr and not Path("out.png").exists()


def test_16_bits_from_8_keep_the_precision_of_the_warp(panorama):
    deep = stitched("rig.pto", "--width", 700, "--pix-fmt", "rgb48le")
    assert len(np.unique(deep)) > 5000
    assert abs(deep / 257 - stitched("rig.pto", "--width", 700)).max() <= 1
