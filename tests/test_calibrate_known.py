"""Calibration with known lenses and with masks, and the search for a known lens's circle."""

import json
import re

import calibrator as api
import cv2
import numpy as np
import pytest
import shots
from calibrator import Refused, find_circle, lens, solve


def sphere_radius(theta, xi, alpha, beta):
    n, z = np.sin(theta), np.cos(theta) + xi
    return n / (alpha * np.sqrt(beta * n * n + z * z) + (1 - alpha) * z)


def radius(camera, theta):
    """The radius of a direction, in focal lengths."""
    k, model = camera.intrinsics.terms, camera.intrinsics.model
    if model in (api.PINHOLE, api.MEI):
        xi, k = (k[0], k[1:]) if model == api.MEI else (0, k)
        r = np.sin(theta) / np.maximum(np.cos(theta) + xi, 1e-9)
        return r * (1 + k[0] * r**2 + k[1] * r**4)
    return {api.KANNALA_BRANDT: theta * (1 + k[0] * theta**2 + k[1] * theta**4),
            api.DOUBLE_SPHERE: sphere_radius(theta, k[0], min(k[1], 1), 1),
            api.EUCM: sphere_radius(theta, 0, min(k[0], 1), abs(k[1])),
            api.OCAMCALIB: np.polyval(k[3::-1], theta - np.pi / 2)}[model]


def rays(camera, rim):
    """Each pixel's ray, and whether it is within `rim` degrees of the axis."""
    given = camera.intrinsics
    y, x = np.mgrid[:camera.size[1], :camera.size[0]]
    a, b = (x - given.centre[0]) / given.focal[0], (y - given.centre[1]) / given.focal[1]
    angles = np.linspace(0, np.radians(rim), 2000)
    r, radii = np.hypot(a, b) + 1e-12, radius(camera, angles)
    theta = np.interp(r, radii, angles)
    return np.dstack([np.sin(theta) * a / r, np.sin(theta) * b / r, np.cos(theta)]), r < radii[-1]


@pytest.fixture(scope="module")
def take():
    sphere = cv2.resize(cv2.cvtColor(shots.sphere(2560), cv2.COLOR_BGR2GRAY), (1280, 640),
                        interpolation=cv2.INTER_AREA)

    def take(camera, pose, rim=80):
        own, lit = rays(camera, rim)
        x, y, z = np.float32(np.moveaxis(own @ rotation(pose).T, 2, 0))
        return lit * cv2.remap(sphere, (np.arctan2(x, z) / np.pi + 1) * 640 - 0.5,
                               np.arctan2(y, np.hypot(x, z)) / np.pi * 640 + 319.5,
                               cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return take


def rotation(pose):
    return np.float64(shots.camera(pose).rotation)


def worst_error(found, true):
    turns = [ours @ theirs.T for ours, theirs in zip(found.rotations, true, strict=True)]
    return max(np.degrees(np.linalg.norm(a - b) / 2**0.5) for a in turns for b in turns)


def pinhole(scale=1, focal=150, k1=-0.28):
    return lens((240 * scale, 160 * scale), api.PINHOLE, (focal * scale, 0.96 * focal * scale),
                (123 * scale - 0.5, 77 * scale - 0.5), (k1, 0.07))


def fisheye(model=api.DOUBLE_SPHERE, size=(256, 256)):
    """A lens that sees 220 degrees in a circle of about 240 pixels."""
    terms = {api.DOUBLE_SPHERE: (-0.27, 0.57), api.KANNALA_BRANDT: (0.01, -0.004),
             api.MEI: (1.7, -0.1, 0.2), api.EUCM: (0.6, 1.1),
             api.OCAMCALIB: (50 * np.pi - np.pi**2, 100 - 4 * np.pi, -4)}[model]
    camera = lens(size, model, centre=(size[0] / 2 + 2, size[1] / 2 - 3), terms=terms)
    focal = 120 / radius(camera, np.radians(110))
    camera.intrinsics.focal = (focal, 0.98 * focal)
    return camera


ROW = [(0, 2, 1), (48, -3, -2), (97, 1, 0)]
BACK_TO_BACK = [(0, 0, 0), (178, 1.5, -2)]


@pytest.fixture(scope="module")
def row(take):
    return [take(pinhole(), pose) for pose in ROW]


def test_distorted_pinholes_that_fit_are_only_scaled_to_the_frames(row):
    found = solve(row[:2], [pinhole(scale=2)] * 2, refines_lenses=True)
    assert worst_error(found, map(rotation, ROW[:2])) < 0.1 and not found.warnings
    for camera, report in zip(found.cameras, found.reports):
        assert tuple(camera.size) == (240, 160) and report.origin == api.KNOWN
        assert bytes(camera.intrinsics) == bytes(pinhole().intrinsics)


@pytest.mark.parametrize("models, hint", [((api.DOUBLE_SPHERE, api.MEI), 0),
                                          ((api.EUCM, api.OCAMCALIB), api.DUAL_FISHEYE_HINT)])
def test_unlike_fisheyes_are_placed_back_to_back_and_cropped(take, models, hint):
    lenses = [fisheye(model) for model in models]
    found = solve([take(*view, rim=110) for view in zip(lenses, BACK_TO_BACK)], lenses, lens=hint)
    assert worst_error(found, map(rotation, BACK_TO_BACK)) < 0.2 and not found.warnings
    for camera, given in zip(found.cameras, lenses):
        assert bytes(camera.intrinsics) == bytes(given.intrinsics)
        assert camera.lens == api.CIRCULAR_FISHEYE and 230 < camera.crop[2] - camera.crop[0] < 240


def test_hugins_lens_is_kept_too(take):
    given = lens((200, 120), lens=api.RECTILINEAR, hfov=90, shift=(3, -2))
    same = lens((200, 120), api.PINHOLE, (100, 100), (102.5, 57.5))
    found = solve([take(same, pose) for pose in ROW[:2]], [given] * 2)
    assert worst_error(found, map(rotation, ROW[:2])) < 0.1
    assert [(camera.hfov, *camera.shift) for camera in found.cameras] == [(90, 3, -2)] * 2


def test_a_wrong_lens_is_doubted_or_refined(row):
    wrong = [pinhole(focal=160, k1=-0.26)] * 3
    kept, refined = solve(row[:2], wrong), solve(row, wrong, refines_lenses=True)
    assert "contradict the given lenses" in kept.warnings[0]
    assert bytes(kept.cameras[1].intrinsics) == bytes(wrong[1].intrinsics)
    assert refined.reports[0].origin == api.REFINED
    assert re.search("changed its focal length by -[67]%", refined.warnings[0])
    assert len({bytes(camera.intrinsics) for camera in refined.cameras}) == 1
    focal = refined.cameras[0].intrinsics.focal
    assert abs(focal[0] - 150) < 1 and focal[1] / focal[0] == pytest.approx(0.96)
    assert worst_error(refined, map(rotation, ROW)) < 0.5


@pytest.mark.parametrize("views", [1, 2])
def test_brackets_keep_a_known_lens(row, views):
    pictures = [np.uint8(picture * gain) for picture in row[:views] for gain in (1, 0.45)]
    found = solve(pictures, [pinhole()] * len(pictures))
    assert [camera.same_stack_as for camera in found.cameras] == [-1, 0, -1, 2][:2 * views]
    assert worst_error(found, [rotation(pose) for pose in ROW[:views] for _ in "ab"]) < 0.1
    assert {bytes(camera.intrinsics) for camera in found.cameras} == {bytes(pinhole().intrinsics)}


@pytest.mark.parametrize("lenses", [[], [pinhole]])
def test_nothing_is_matched_or_shown_under_a_mask(row, lenses):
    """A part of the rig lies at the same place in both pictures."""
    pictures = [picture.copy() for picture in row[:2]]
    for picture in pictures:
        picture[110:] = row[2][60:110]
    mask = np.full((32, 48), 255, np.uint8)
    mask[22:] = 0
    found = solve(pictures, [make() for make in lenses] * 2, [mask] * 2)
    assert found.masked == [True, True]
    heights = [float(y) for y in re.findall(r"^c .* y(\S+) X\S+ Y", found.project, re.M)]
    assert len(heights) > 10 and max(heights) < 110
    assert worst_error(found, map(rotation, ROW[:2])) < (0.2 if lenses else 10)
    height, window = re.search(r"^p .* h(\d+).* S(\S+)", found.project, re.M).groups()
    top, bottom = map(int, window.split(",")[2:])
    assert bottom - int(height) / 2 < 0.7 * (int(height) / 2 - top)


@pytest.mark.parametrize("count, lenses, masks, message", [
    (1, lambda: [pinhole()], [], "input 0: one picture with a known lens"),
    (2, lambda: [pinhole()], [], "input 1: it has no known lens, unlike input 0"),
    (2, lambda: [fisheye()] * 2, [], "256x256, and its frames of 240x160 have another shape"),
    (2, lambda: [pinhole(focal=-1)] * 2, [], "input 0: .*focal lengths"),
    (2, list, [np.zeros((4, 4), np.uint8)], "input 0: .*all black")])
def test_what_cannot_be_calibrated_is_refused(row, count, lenses, masks, message):
    with pytest.raises(Refused, match=message):
        solve(row[:count], lenses(), masks)


@pytest.mark.parametrize("size, gain, zoom", [((256, 256), 1, 1), ((300, 180), 1, 2),
                                              ((200, 176), 1, 1), ((256, 256), 0.08, 1)])
def test_a_circle_is_found_though_cut_dark_or_scaled(take, size, gain, zoom):
    camera = fisheye(size=size)
    frame = cv2.resize(np.uint8(take(camera, (0, 0, 0), 110) * gain), None, fx=zoom, fy=zoom)
    centre, radii = find_circle(camera, frame)
    assert np.allclose(centre, camera.intrinsics.centre, atol=1.5)
    assert np.allclose(radii, (117.5, 115.2), atol=2)


def test_no_circle_is_found_where_there_is_none(take):
    camera = fisheye(size=(160, 120))
    full = take(camera, (0, 0, 0), 110)
    y, x = np.mgrid[-60:60, -80:80] / 100
    for frame in full, full * 0, full * (1 - 0.8 * (x * x + y * y)), full * (y < 0.2):
        assert find_circle(camera, np.uint8(frame)) is None


def test_four_real_fisheyes_agree_with_their_calibration(samples):
    folder = samples / "kaist_four_fisheye"
    given = json.loads((folder / "calibration.json").read_text())["value0"]
    lenses = [lens((1216, 1216), api.DOUBLE_SPHERE, (k["fx"], k["fy"]), (k["cx"], k["cy"]),
                   (k["xi"], k["alpha"])) for k in (it["intrinsics"] for it in given["intrinsics"])]
    pictures, masks = ([cv2.imread(str(folder / f"cam{index}" / name), cv2.IMREAD_GRAYSCALE)
                        for index in range(4)] for name in ("0.jpg", "mask.png"))
    true = []
    for pose in given["T_imu_cam"]:
        axis = np.array([pose["qx"], pose["qy"], pose["qz"]])
        true.append(cv2.Rodrigues(axis / max(np.linalg.norm(axis), 1e-9) *
                                  2 * np.arccos(pose["qw"]))[0])
    found = solve(pictures, lenses, masks)
    # The lenses are up to 9 cm apart, in a room, and the poses take up some of that parallax.
    assert worst_error(found, true) < 2 and not found.warnings
