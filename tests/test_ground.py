"""Poses from ground points, in the C API and from a file, and their bird's-eye view."""

import ctypes
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from car import (CAR, FOV, HEIGHT, HEIGHTS, MARKS, WIDTH, axes_of, csv_of, picture_of, points_of,
                 texture)
from harness import ROOT, library, weft
from structs import structs


def project_of(count=len(CAR), fov=FOV, lens=2):
    return "p f2 w64 h32 v360\n" + f"i w{WIDTH} h{HEIGHT} f{lens} v{fov} y10 p0 r0\n" * count


def changed(points, rows, columns, value):
    points = points.copy()
    points[rows, columns] = value
    return points


# The C API

def poses_in(rig):
    core, camera = library(), ctypes.pointer(structs.Camera())
    poses = np.zeros((core.weft_rig_camera_count(rig), 3, 4))
    for index, pose in enumerate(poses):
        core.weft_rig_get_camera(rig, index, camera, ctypes.c_size_t(ctypes.sizeof(structs.Camera)))
        core.weft_camera_get_pose(camera, pose.ctypes)
    core.weft_rig_get_ground.restype = ctypes.c_double
    return poses, core.weft_rig_get_ground(rig)


def rig_of(text):
    rig = ctypes.c_void_p()
    assert not library().weft_rig_parse(text.encode(), ctypes.c_size_t(len(text)), None,
                                        ctypes.byref(rig), None)
    return rig


def solve(points, project=project_of()):
    """Returns the poses, the ground and the errors, or raises the message."""
    rig, errors, error = rig_of(project), np.zeros(len(points)), structs.Error()
    before = poses_in(rig)[0]
    array = (structs.GroundPoint * len(points))(*((int(row[0]), *row[1:]) for row in points))
    status = library("weft-calib").weft_rig_solve_ground(rig, array, len(array), errors.ctypes,
                                                         ctypes.byref(error))
    poses, ground = poses_in(rig)
    library().weft_rig_destroy(rig)
    if status:
        assert np.array_equal(poses, before)
        raise ValueError(error.message.decode())
    return poses, ground, errors


def assert_poses(poses, ground, cameras=CAR, origin=(0, 0), within=1e-5):
    to_rig = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    assert ground == pytest.approx(np.mean([camera[2] for camera in cameras]), abs=within)
    for pose, camera in zip(poses, cameras, strict=True):
        position = np.add(camera[:3], [*origin, -ground])
        assert np.abs(pose - to_rig @ np.c_[axes_of(camera).T, position]).max() < within


@pytest.mark.parametrize("marks", [MARKS, MARKS[:4], MARKS[1:4] + MARKS[-1:]])
@pytest.mark.parametrize("y_sign", [1, -1])
def test_exact_points_give_exact_poses(marks, y_sign):
    poses, ground, errors = solve(points_of(marks=marks) * [1, 1, 1, 1, y_sign])
    assert_poses(poses, ground)
    assert errors.max() < 1e-4


def test_a_surveys_coordinates():
    origin = (512345, 412345)
    assert_poses(*solve(points_of() + [0, 0, 0, *origin])[:2], origin=origin)


def test_noisy_points_fit_at_least_as_well_as_the_truth():
    random = np.random.default_rng(1)
    for count in [4, 5, 7] * 4:
        noise = random.normal(0, 0.3, (len(CAR) * count, 5)) * [0, 1, 1, 0, 0]
        poses, ground, errors = solve(points_of(marks=MARKS[:count]) + noise)
        assert_poses(poses, ground, within=0.2)
        assert np.sum(errors ** 2) < np.sum(noise ** 2)


@pytest.mark.parametrize("count", [5, 7])
@pytest.mark.parametrize("column, factor", [(1, 0.7), (3, -1), (4, 1000)])
def test_a_mistyped_point_is_left_out(count, column, factor):
    points = points_of(marks=MARKS[:count])
    points[2, column] *= factor
    poses, ground, errors = solve(points)
    assert_poses(poses, ground)
    assert list(np.flatnonzero(errors > 0.01)) == [2]


def test_a_small_far_square_has_two_poses():
    camera, square = [(0, 0, 20, 0, 44)], np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    assert_poses(*solve(points_of(camera, 2 * square + (0, 20), 40), project_of(1, 40))[:2],
                 camera, within=1e-3)
    with pytest.raises(ValueError, match="camera 0: two different poses"):
        solve(points_of(camera, 0.3 * square + (0, 20), 40), project_of(1, 40))


POINTS = points_of()


@pytest.mark.parametrize("points, message", [
    (POINTS[:-4], "camera 3: it needs at least 4 points, and has 3"),
    (points_of(marks=[(x, 1 + x / 3) for x in range(-2, 3)]), "camera 0: .* near one line"),
    (points_of(marks=[(-1, 1), (0.1, 1), (1, 1), (0.5, 2)]), "camera 0: .* all but one"),
    (changed(POINTS, 9, [3, 4], POINTS[7, 3:]), "camera 1: point 9: it repeats the x and y"),
    (changed(POINTS, 9, [1, 2], POINTS[7, 1:3]), "camera 1: point 9: it repeats the pixel"),
    (changed(POINTS, 9, 2, HEIGHT + 5), "camera 1: point 9: .* outside the picture"),
    (changed(POINTS, 9, 3, np.nan), "camera 1: point 9: .* out of range"),
    (changed(POINTS, 9, 0, 4), "no camera 4"),
    (changed(POINTS, slice(7, 14), 1, WIDTH - 1 - POINTS[7:14, 1]), "camera 1: .* mirrored")])
def test_refused_points(points, message):
    with pytest.raises(ValueError, match=message):
        solve(points)


def test_a_pixel_outside_its_lens():
    with pytest.raises(ValueError, match="camera 0: point 0: .* lens"):
        solve(changed(POINTS, 0, [1, 2], 0), project_of(fov=340))


# The file and the command

@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("car")
    for index, camera in enumerate(CAR):
        ring.write(folder / f"{index}.png", picture_of(camera))
    return sorted(folder.iterdir())


@pytest.fixture
def stitch(pictures, tmp_path, monkeypatch):
    """Makes top.png, of 8 by 10 metres, from the text of a file, and returns the messages."""
    def run(text, project=project_of(), status=0):
        Path("points.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        Path("lenses.pto").write_text(project)
        return weft("stitch", "--rig", "lenses.pto", *pictures, "--ground-points", "points.csv",
                    "--projection", "ground", "--extent", "8x10", "--size", "80x100", "--parallax",
                    "none", "-o", "top.png", status=status).stderr

    monkeypatch.chdir(tmp_path)
    return run


def assert_true_ground(origin=(0, 0)):
    y, x = (np.mgrid[:100, :80] + 0.5) / 10
    truth = texture(x - 4 + origin[0], 5 - y + origin[1])
    outside_the_car = (abs(x - 4) > 1.2) | (abs(y - 5) > 2.2)
    assert np.abs(ring.read("top.png")[..., 1] - truth)[outside_the_car].mean() < 1.5


def heights_in(log):
    return {int(camera): float(height)
            for camera, height in re.findall(r"camera (\d+): ([\d.]+) m high", log)}


FROM_1 = POINTS + [1, 0, 0, 0, 0]


@pytest.mark.sanitize
@pytest.mark.parametrize("text, first", [
    (csv_of(POINTS), 0),
    (csv_of(FROM_1, '\ufeff"Y", Note ,X,V,U,Camera\r\n\r\n',
            ' {4} ,"a, ""b""\nc","{3}",{2},{1},{0:.0f},\r\n') + ",,,,,\r\n", 1),
    (csv_of(POINTS, "sep=;\rcamera;u;v;x;y\r", "{0:.0f};{1};{2};{3};{4}\r").replace(".", ","), 0),
    (csv_of(POINTS, "# mats\n# camera u v x y\n", "{0:e} {1:e}  {2:e} {3:e} {4:e}\n#\n"), 0),
], ids=["plain", "untidy", "european", "numpy"])
def test_the_view_shows_the_true_ground(stitch, text, first):
    log = stitch(text)
    assert heights_in(log) == dict(enumerate(HEIGHTS, first))
    assert log.count("points.csv") == len(CAR)
    assert_true_ground()


def test_the_files_pixels_are_the_frames(stitch):
    stitch(csv_of(POINTS), project_of().replace(f"w{WIDTH} h{HEIGHT}", "w960 h720"))
    assert_true_ground()


def test_a_mistake_and_a_far_origin_are_named(stitch):
    log = stitch(csv_of(changed(FROM_1, 8, 3, 5) + [0, 0, 0, 512345, 5412345]))
    assert re.search(r"line 10: the point is left out, .* camera 2", log)
    assert log.count("points.csv") == len(CAR) + 2
    centre = re.search(r"centred on x (\d+), y (\d+)", log)
    assert_true_ground((int(centre[1]) - 512345, int(centre[2]) - 5412345))


def test_a_wrong_lens_and_wrong_units_are_doubted(stitch):
    log = stitch(csv_of(POINTS * [1, 1, 1, 100, 100]), project_of(fov=160))
    assert "fits its points badly" in log and "centimetres" in log


@pytest.mark.sanitize
@pytest.mark.parametrize("text, message", [
    (csv_of(POINTS, ""), 'line 1: the heading must have one column named "camera"'),
    (csv_of(POINTS).encode("utf-16"), "UTF-16"),
    ("camera,u,v,x,y\r\n\r\n0,1,2,3,4 m\r\n", 'line 3: y is "4 m", which is not a number'),
    ("camera,u,v,x,y\n0,1,5,2,5,3,4\n", "line 2: it has more fields"),
    ("camera;u;v;x;y\n0;1,5;1.024;3;4\n", "line 2: v is .* decimal comma"),
    (csv_of(changed(POINTS, -1, 0, 4)), "line 29: there is no camera 4"),
    (csv_of(POINTS[7:]), "neither camera 0 nor camera 4"),
    (csv_of(changed(FROM_1, 9, 1, 900)), "line 11: camera 2: its pixel lies outside the picture"),
], ids=["heading", "utf-16", "unit", "commas", "marks", "number", "first", "pixel"])
def test_refused_files(stitch, text, message):
    assert re.search("points.csv: .*" + message, stitch(text, status=1))
    assert not Path("top.png").exists()


def test_a_real_car(samples, tmp_path):
    folder = samples / "calibrations/surround_neozhaoliang"
    names = ["front", "back", "left", "right"]
    log = weft("stitch", *(folder / f"{name}.png" for name in names),
               *(f"--lens-file={folder / name}.yaml" for name in names), "--ground-points",
               ROOT / "tests/rigs/surround.csv", "--projection", "ground", "--extent", "6x10",
               "--size", "150x250", "-o", tmp_path / "top.png").stderr
    assert "left out" not in log and "badly" not in log
    assert [0.6 < height < 1.2 for height in heights_in(log).values()] == [True] * 4
    # The mat is 15 by 25 squares, and its corners, where two cameras meet, are chequered.
    squares = cv2.imread(str(tmp_path / "top.png"), cv2.IMREAD_GRAYSCALE)[5::10, 5::10].astype(int)
    signs = (-1) ** np.add.outer(range(25), range(14))
    steps = np.diff(squares) * signs
    assert all((steps[rows, columns] > 20).all() for rows, columns in [
        (np.s_[:5], np.s_[:3]), (np.s_[20:], np.s_[:3]), (np.s_[20:], np.s_[11:])])
    # Just before the bumper, the side cameras see only the car.
    assert (steps[4, 5:9] > 20).all()
