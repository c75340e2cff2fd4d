"""Pictures that are not all of one panorama."""

import re

import calibrator
import cv2
import numpy as np
import pytest
from harness import weft
from shots import camera, save, take, worst_error


@pytest.fixture(scope="module")
def mixed():
    """Two views through a long lens and three through a wide one, in turns, and a stray."""
    noise = np.random.default_rng(1).integers(0, 256, (400, 800, 3), np.uint8)
    scene = cv2.resize(noise, (1600, 800), interpolation=cv2.INTER_CUBIC)
    views = [camera((yaw, 0, 0), hfov=hfov, size=(200, 150))
             for yaw, hfov in ((180, 30), (0, 70), (250, 30), (198, 30), (40, 70), (80, 70))]
    return views, [take(scene, view) for view in views]


def test_two_panoramas_are_named_and_the_larger_is_used(mixed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    views, pictures = mixed
    report = weft("calibrate", *save(pictures, "."), "-o", "rig.pto").stderr
    assert "form 2 panoramas" in report and "`weft batch`" in report
    assert "panorama 1, which is left out, has shot0.png, shot3.png\n" in report
    assert "panorama 2, which is used, has shot1.png, shot4.png, shot5.png\n" in report
    assert re.findall(r"(\S+): left.*needs detail in common", report) == ["shot2.png"]
    assert worst_error("rig.pto", [None, views[1], None, None, *views[4:]]) < 0.2


def test_groups_are_numbered_by_their_first_inputs_and_a_lone_stack_is_one(mixed):
    greys = [np.ascontiguousarray(picture[..., 1]) for picture in mixed[1]]
    bracket = np.ascontiguousarray(mixed[1][2][::-1, :, 0])
    reports = calibrator.solve([greys[0], bracket, *greys[1:], bracket // 2]).reports
    assert [report.group for report in reports] == [0, 1, 2, -1, 0, 2, 2, 1]
    assert [report.group for report in calibrator.solve(greys[4:]).reports] == [0, 0]


def test_two_real_panoramas_are_told_apart(samples, tmp_path):
    paths = sorted([*samples.glob("pano_boat/*.jpg"), *samples.glob("pano_weir/*.jpg")])
    report = weft("calibrate", *paths, "-o", tmp_path / "rig.pto").stderr
    assert [len(names.split(", ")) for names in re.findall(", has (.*)", report)] == [6, 3]
    assert re.findall(r"(\w+).jpg: .*needs detail in common", report) == ["weir_noise"]
