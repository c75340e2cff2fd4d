"""Inputs of the wrong kind are refused, doubtful ones get a warning, and good ones get neither."""

import shutil
from pathlib import Path

import clips
import cv2
import numpy as np
import pytest
import shots
from harness import weft
from shots import camera, save, take

DUAL = ("--rig", "dual-fisheye")
DUAL_PROJECT = ('p f2 w128 h64 v360\ni w768 h384 f2 v400 d-192 S0,384,0,384 n"in.png"\n'
                'i w768 h384 f2 v400 y180 d192 S384,768,0,384 n"in.png"\n')


@pytest.fixture(scope="module")
def sphere():
    """It is turned, since a joint of the paving would otherwise run along each edge of a cube."""
    return np.roll(cv2.resize(shots.sphere(2560), (1536, 768), interpolation=cv2.INTER_AREA), 70, 1)


@pytest.fixture(scope="module")
def files(sphere, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")

    def lenses(*yaws):
        return [take(sphere, camera((yaw, 0, 0), shots.CIRCULAR, 200, (384, 384))) for yaw in yaws]

    view = take(sphere, camera((0, -15, 0), hfov=90, size=(768, 384)))
    pictures = {"sphere": cv2.resize(sphere, (768, 384), interpolation=cv2.INTER_AREA),
                "dual": np.hstack(lenses(0, 180)), "later": np.hstack(lenses(20, 200)),
                "lens": lenses(0)[0], "eyes": np.hstack(lenses(0, 1)), "view": view,
                "band": sphere[300:600]}
    for name, picture in pictures.items():
        cv2.imwrite(str(folder / f"{name}.png"), picture)
    for layout in ("c3x2", "eac"):
        clips.ffmpeg("-i", folder / "sphere.png", "-vf", f"v360=e:{layout}:w=768:h=512",
                     folder / f"{layout}.png")
    (folder / "dual.pto").write_text(DUAL_PROJECT)
    return folder


@pytest.fixture(autouse=True)
def among_the_files(files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def refusal(*words):
    said = weft("stitch", *words, "--width", 128, "-o", "out.png", status=1).stderr
    assert not Path("out.png").exists() and said.count("\n") == 1
    return said


def warnings(*words):
    said = weft("stitch", *words, "--width", 128, "--frames", 1, "-o", "out.png").stderr
    return [line for line in said.splitlines() if not line.startswith("weft: calibrated ")]


@pytest.mark.sanitize
@pytest.mark.parametrize("words, cause", [
    ("--rig dual-fisheye lens.png", "lens.png: it shows one fisheye circle"),
    ("dual.pto lens.png", "lens.png: it shows one fisheye circle"),
    ("--rig dual-fisheye sphere.png", "sphere.png: it seems to be an equirectangular sphere"),
    ("view.png sphere.png", "sphere.png: it seems to be an equirectangular sphere"),
    ("dual.pto sphere.png", "sphere.png: it seems to be an equirectangular sphere"),
    ("--rig dual-fisheye band.png", "360-degree panorama that is stitched already"),
    ("--rig dual-fisheye c3x2.png", "a cube map that is stitched already"),
    ("eac.png", "a cube map that is stitched already"),
    ("--rig dual-fisheye view.png", "one ordinary picture"),
    ("eyes.png", "eyes.png: it seems to be stereo"),
    ("dual.png later.png", "stitch one shot at a time"),
    ("--rig dual-fisheye dual.png later.png", "stitch one shot at a time"),
    ("dual.pto dual.png later.png", "later.png: it seems to be another shot"),
])
def test_the_wrong_kind_is_refused(words, cause):
    assert cause in refusal(*words.split())


def test_a_project_takes_the_kind_that_it_describes():
    Path("sphere.pto").write_text('p f0 w64 h64 v90\ni w768 h384 f4 v360 n"sphere.png"\n')
    shutil.copy("dual.png", "copy.png")
    for words in ("sphere.pto", "dual.pto dual.png", "dual.pto dual.png copy.png"):
        assert warnings(*words.split()) == []


def test_a_tag_is_believed_where_the_pixels_say_nothing():
    cv2.imwrite("in.png", np.full((384, 768, 3), 90, np.uint8))
    weft("stitch", "dual.pto", "--width", 768, "-o", "tagged.jpg")
    for rig in (DUAL, ["dual.pto"]):
        assert "tagged.jpg: it is tagged as an equirectangular" in refusal(*rig, "tagged.jpg")


def test_two_circles_outweigh_a_tag():
    Path("copy.pto").write_text('p f2 w768 h384 v360\ni w768 h384 f4 v360 n"dual.png"\n')
    weft("stitch", "copy.pto", "-o", "tagged.jpg")
    assert b"projection: equirect" in weft("info", "tagged.jpg").stdout
    assert warnings("dual.pto", "tagged.jpg") == []


def test_a_sphere_is_known_after_a_black_start():
    clips.ffmpeg("-loop", 1, "-i", "sphere.png", "-vf", "fade=in:1:2", "-frames", 6, "-preset",
                 "ultrafast", "faded.mp4")
    assert "equirectangular sphere" in refusal("dual.pto", "faded.mp4", "--frames", 1)


def test_a_video_that_is_tagged_as_stereo_is_refused():
    clips.ffmpeg("-i", "dual.png", "-c:v", "ffv1", "-metadata:s:v", "stereo_mode=left_right",
                 "eyes.mkv")
    for rig in (DUAL, ["dual.pto"]):
        assert "eyes.mkv: it is tagged as stereo" in refusal(*rig, "eyes.mkv")
    Path("left.pto").write_text("".join(DUAL_PROJECT.splitlines(True)[:2]))
    assert warnings("left.pto", "eyes.mkv") == []


@pytest.mark.parametrize("change", [
    lambda frame: frame * 0, lambda frame: frame // 40,
    lambda frame: np.uint8(frame > 0) * 255,
    lambda frame: np.hstack([frame[56:328, 56:328], frame[56:328, 440:712]]),
    lambda frame: cv2.resize(frame, (448, 448)),
], ids=["black", "dark", "overexposed", "overflowing", "squeezed"])
def test_a_poor_frame_of_a_dual_fisheye_is_still_stitched(change):
    cv2.imwrite("poor.png", change(cv2.imread("dual.png")))
    warnings(*DUAL, "poor.png")
    assert cv2.imread("out.png").shape == (64, 128, 3)


def test_lenses_of_two_shots_get_a_warning(sphere):
    cv2.imwrite("floor.png", take(sphere, camera((50, -50, 0), shots.CIRCULAR, 200, (384, 384))))
    said = warnings(*DUAL, "lens.png", "floor.png")
    assert "check that they are the two lenses of one shot" in said[-1]


@pytest.mark.parametrize("second, cause", [
    (camera((2, 1, 0)), "duplicates, a burst or a stereo pair"),
    (camera((1, 0, 0), hfov=50), "moved forward or zoomed"),
])
def test_pictures_that_overlap_almost_wholly_get_a_warning(sphere, second, cause):
    [line] = warnings(*save([take(sphere, view) for view in (camera((0, 0, 0)), second)], "."))
    assert cause in line


def test_a_large_residual_gets_a_warning(sphere):
    """The second picture is bent as if parts of the scene were near."""
    first, second = (take(sphere, camera((yaw, -15, 0))) for yaw in (0, 25))
    assert warnings(*save([first, second], ".")) == []
    y, x = np.indices(second.shape[:2], np.float32)
    bent = cv2.remap(second, x + 12 * np.sin(y / 25), y, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
    [line] = warnings(*save([first, bent], "."))
    assert "is large" in line and "(--lens, --fov)" in line


def test_real_inputs_of_the_wrong_kind(samples):
    for path in (samples / "equirect").iterdir():
        cv2.imwrite("untagged.jpg", cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_2))
        assert "equirectangular sphere" in refusal(*DUAL, "untagged.jpg")
    assert "one fisheye circle" in refusal(*DUAL, samples / "fusion_photo_desert/GF075169.JPG")


def test_a_real_stereo_clip(samples):
    assert "tagged as stereo" in refusal(*DUAL, samples / "camm_vr180_gvr/sphericalv2.mp4")


def test_a_real_camera_that_moved_forward(samples):
    assert "moved forward" in warnings(*sorted((samples / "pairs/desk").iterdir()))[0]


def test_a_real_pair_with_some_parallax_is_silent(samples):
    assert warnings(*sorted(samples.glob("pairs/temple/*"))) == []


def test_one_large_circle_is_not_taken_for_two(samples):
    text = weft("info", samples / "kaist_four_fisheye/cam2/0.jpg").stdout
    assert b"kind: circular fisheye" in text
