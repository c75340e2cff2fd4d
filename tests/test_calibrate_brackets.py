"""Bracketed shots are calibrated as stacks, and one stack alone is fused."""

import cv2
import floats
import numpy as np
import pytest
import shots
import stills
from harness import weft

STOPS = (0, -2, 2)


@pytest.fixture(scope="module")
def scene():
    return (np.float32(shots.sphere(2048)) / 255) ** 3


def expose(light, stops):
    return np.uint8(255 * np.clip(light * 2.0**stops, 0, 1) ** (1 / 2.2) + 0.5)


def bracket(scene, yaws, stops=STOPS, shake=1.5):
    """The cameras and their pictures. Each shot is turned by up to `shake` degrees each way."""
    random = np.random.default_rng(1)
    cameras = [shots.camera((yaw, 0, 0) + random.uniform(-shake, shake, 3), size=(401, 300))
               for yaw in yaws for _ in stops]
    return cameras, [expose(shots.take(scene, camera), step)
                     for camera, step in zip(cameras, stops * len(yaws))]


def calibrate(folder, paths, *options):
    """Returns the project's cameras. There must be no warning, unless of the crop."""
    said = weft("calibrate", *paths, *options, "-o", folder / "rig.pto").stderr
    assert all(": camera " in line or ": calibrated " in line or ": the crop " in line
               for line in said.splitlines()), said
    return shots.lines(folder / "rig.pto", "i")


def partition(labels):
    return sorted([index for index, own in enumerate(labels) if own == label]
                  for label in set(labels))


def test_hand_held_brackets_in_any_order_become_stacks(tmp_path, scene):
    cameras, pictures = bracket(scene, (0, 40, 80), (*STOPS, -5, 14))
    order = np.random.default_rng(2).permutation(len(cameras))
    found = calibrate(tmp_path, shots.save([pictures[index] for index in order], tmp_path))
    # The brightest shots are white, so nothing says which stack each belongs to.
    shown = [place for place, index in enumerate(order) if index % 5 < 4]
    assert partition([found[place]["j"] for place in shown]) == partition(list(order[shown] // 5))
    assert [len(stack) for stack in partition([camera["j"] for camera in found])] == [5] * 3
    assert shots.worst_error(tmp_path / "rig.pto", [cameras[index] if index % 5 < 4 else None
                                                    for index in order]) < 0.3


def test_the_order_places_black_shots_and_exif_gives_the_exposures(tmp_path, scene):
    stops = (0, -2, -16)
    paths = shots.save(bracket(scene, (0, 40), stops, shake=0)[1], tmp_path, "jpg")
    for first, step in enumerate(stops):
        stills.set_tags(paths[first], f"-ExposureTime={2.0**step}", "-FNumber=8", paths[first + 3])
    found = calibrate(tmp_path, paths)
    assert partition([camera["j"] for camera in found]) == [[0, 1, 2], [3, 4, 5]]
    assert [camera["Eev"] for camera in found] == pytest.approx([6, 8, 22] * 2, abs=0.01)
    assert shots.lines(tmp_path / "rig.pto", "p")[0]["E"] == pytest.approx(8)
    assert len({(camera["y"], camera["p"], camera["r"]) for camera in found}) == 2


def test_a_bracket_of_a_dual_fisheye_has_a_stack_for_each_lens(tmp_path, scene):
    light = np.hstack([shots.take(scene, camera) for camera in shots.rig("dual", 1024)])
    paths = shots.save([expose(light, step) for step in STOPS], tmp_path)
    found = calibrate(tmp_path, paths, "--lens", "dual-fisheye")
    assert partition([camera["j"] for camera in found]) == [[0, 2, 4], [1, 3, 5]]


def test_views_that_were_only_metered_differently_are_no_stack(tmp_path, scene):
    pictures = [expose(shots.take(scene, shots.camera((yaw, 0, 0), size=(401, 300))), step)
                for yaw, step in ((0, 0), (12, -1), (24, 1))]
    found = calibrate(tmp_path, shots.save(pictures, tmp_path))
    assert len({camera["j"] for camera in found}) == 3


def shift_between(first, second):
    gray = [np.float32(cv2.equalizeHist(cv2.cvtColor(picture[:256, :384], cv2.COLOR_BGR2GRAY)))
            for picture in (first, second)]
    return np.hypot(*cv2.phaseCorrelate(*gray, cv2.createHanningWindow(gray[0].shape[::-1], 5))[0])


@pytest.mark.parametrize("options, framed", [([], 0), (["--anchor", 2], 1)])
def test_one_stack_is_fused_in_the_frame_of_one_shot(tmp_path, scene, options, framed):
    pictures = bracket(scene, [0])[1]
    paths = shots.save([np.rot90(picture) for picture in pictures], tmp_path, "jpg")
    stills.set_tags(paths[0], "-Orientation=6", *paths[1:])
    said = weft("stitch", *paths, *options, "-o", tmp_path / "fused.png").stderr
    assert said.count("\n") == 1 and "in 1 stack" in said
    fused = cv2.imread(str(tmp_path / "fused.png"))
    assert fused.shape == pictures[0].shape and shift_between(fused, pictures[framed]) < 0.1
    assert np.mean(fused.max(axis=2) == 0) < 0.001
    assert "XMP:ProjectionType" not in stills.tags_of(tmp_path / "fused.png")[0]


def test_one_stack_needs_no_features(tmp_path):
    ramp = np.geomspace(0.05, 3, 200).reshape(1, -1, 1) * np.ones((100, 1, 3))
    paths = shots.save([expose(ramp, step) for step in STOPS], tmp_path)
    weft("stitch", *paths, "-o", tmp_path / "fused.hdr")
    error = np.log2(floats.read(tmp_path / "fused.hdr") / ramp)
    assert abs(error - np.median(error)).max() < 0.5


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_radiance_of_any_scale_is_calibrated(tmp_path, scene, scale):
    cameras = [shots.camera((yaw, 0, 0), size=(401, 300)) for yaw in (0, 40)]
    pictures = [np.float32(scale * shots.take(scene, camera)) for camera in cameras]
    calibrate(tmp_path, shots.save(pictures, tmp_path, "hdr"))
    assert shots.worst_error(tmp_path / "rig.pto", cameras) < 0.3
