"""Calibration of many pictures, of large ones, and within a memory limit."""

import re

import calibrator
import cv2
import numpy as np
import photo_rows
import pytest
from cache import made_once
from harness import Refused, weft
from shots import lines, worst_error


@made_once
def rows(folder, count, size, row_count):
    photo_rows.film(folder, count, size, row_count)


def photos(count, size, row_count):
    """The true cameras, and their files."""
    folder = rows(count, size, row_count)
    return photo_rows.plan(count, size, row_count), sorted(folder.glob("*.jpg"))


def greys(paths):
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]


@pytest.mark.sanitize
def test_a_large_set_in_no_order_is_joined_alike_on_any_number_of_threads():
    """It is too large for all pairs to be compared. The last picture is a shot of a bracket."""
    views, paths = photos(34, (96, 72), 2)
    order = np.random.default_rng(1).permutation(len(paths))
    pictures = greys(paths[index] for index in order)
    one, three = (calibrator.solve([*pictures, pictures[5] // 2], threads=threads)
                  for threads in (1, 3))
    assert one.project == three.project and not one.warnings
    assert one.cameras[-1].same_stack_as == 5
    assert np.median([report.neighbours for report in one.reports]) >= 3
    turns = [found @ views[index].rotation.T for found, index in zip(one.rotations, order)]
    assert np.degrees(np.ptp(turns, axis=0).max()) < 0.3


def test_large_jpegs_are_decoded_small_and_the_rig_is_in_their_own_pixels(tmp_path):
    views, paths = photos(3, (2400, 1800), 1)
    project = tmp_path / "rig.pto"
    report = weft("calibrate", *paths, "-o", project).stderr
    assert {(line["w"], line["h"]) for line in lines(project, "i")} == {(2400, 1800)}
    assert worst_error(project, views) < 0.05
    assert float(re.findall(r"residual (\S+)", report)[-1]) < 0.2
    saved, at_once = (weft("stitch", *inputs, "--width", 200, "-o", "-").stdout
                      for inputs in ([project], paths))
    assert saved == at_once


def test_a_copy_may_have_any_scale_but_must_have_the_pictures_shape():
    pictures = greys(photos(34, (96, 72), 2)[1][:2])
    own, large = (calibrator.solve(pictures, size=size, fov=28) for size in ((0, 0), (1000, 751)))
    assert tuple(large.cameras[0].size) == (1000, 751)
    assert np.allclose(own.rotations, large.rotations, atol=0.005)
    for size, cause in ((1000, 500), "no smaller copy"), ((64, 48), "no smaller"), ((9, 0), "size"):
        with pytest.raises(Refused, match=cause):
            calibrator.solve(pictures, size=size)


def test_too_low_a_limit_is_refused_and_the_one_that_it_names_gives_the_same_rig():
    pictures = greys(photos(34, (96, 72), 2)[1][:3])
    with pytest.raises(Refused, match=r"needs \d+ MB") as refusal:
        calibrator.solve(pictures, memory_limit=1 << 20)
    needed = int(re.search(r"needs (\d+)", str(refusal.value))[1])
    limited = calibrator.solve(pictures, memory_limit=needed << 20, threads=16)
    assert limited.project == calibrator.solve(pictures).project
