"""Flat subjects: scans, tiles and a drone's strip of a generated map, whose geometry is known."""

import functools
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
import shots
from harness import tool, weft
from stills import set_tags

pytestmark = pytest.mark.usefixtures("in_own_folder")


@functools.cache
def subject(width, height, seed=1):
    """Blotches of every size, with strokes on them."""
    random = np.random.default_rng(seed)
    picture = np.full((height, width), 128, np.float32)
    for size in (3, 7, 17, 41):
        noise = random.normal(0, 17, (height // size + 2, width // size + 2)).astype(np.float32)
        picture += cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    picture = picture.clip(0, 255).astype(np.uint8)
    for start in random.uniform(0, (width, height), (width * height // 3000, 2)):
        end = start + random.normal(0, 20, 2)
        cv2.line(picture, start.astype(int), end.astype(int), int(random.integers(256)), 2,
                 cv2.LINE_AA)
    return cv2.GaussianBlur(picture, (0, 0), 0.7)


def turn(axis, degrees):
    return cv2.Rodrigues(np.radians(degrees) * np.eye(3)[axis])[0]


class Shot:
    """A picture whose middle lies at `at` on the subject, where its pixels are `scale` wide."""

    def __init__(self, size, at, angle=0, scale=1, stretch=1, tilt=(0, 0), barrel=0):
        self.size, self.at, self.barrel = size, np.array(at, float), barrel
        self.focal = 24 / 43.27 * np.hypot(*size)
        self.rotation = turn(2, angle) @ turn(0, tilt[0]) @ turn(1, tilt[1])
        self.scales = scale * np.array([stretch, 1.0])

    def to_subject(self, pixels):
        points = (pixels - (np.array(self.size) - 1) / 2) / self.focal
        points *= 1 + self.barrel * (points ** 2).sum(-1, keepdims=True)
        points *= self.scales / self.scales[1]
        rays = np.concatenate([points, np.ones_like(points[..., :1])], -1) @ self.rotation.T
        axis = self.rotation[:, 2]
        return self.at + self.focal * self.scales[1] * (
            rays[..., :2] / rays[..., 2:] * axis[2] - axis[:2])

    def take(self, picture):
        pixels = np.mgrid[:self.size[1], :self.size[0]][::-1].transpose(1, 2, 0)
        places = self.to_subject(pixels).astype(np.float32)
        return cv2.remap(picture, places, None, cv2.INTER_CUBIC, borderValue=255)


def grid(columns, rows, overlap, size=(245, 183), seed=1):
    """Tiles at whole pixels, in no order."""
    random = np.random.default_rng(seed)
    step = np.round(np.array(size) * (1 - overlap))
    return [Shot(size, step * divmod(index, rows) + (np.array(size) - 1) / 2)
            for index in random.permutation(columns * rows)]


def flight(count, size=(320, 240), seed=1):
    """A drone that goes straight, but sways, turns a little, and climbs and sinks."""
    random = np.random.default_rng(seed)
    return [Shot(size, np.array([0.75 + 0.4 * index, 0.6]) * size[0], random.normal(0, 2),
                 1 + 0.08 * np.sin(index / 3), tilt=random.normal(0, 2, 2), barrel=0.05)
            for index in range(count)]


def take_all(views, picture, extension="png"):
    return shots.save([view.take(picture) for view in views], ".", extension)


def in_camera(view, camera, pixels):
    """Where the canvas's pixels lie in a picture, by Hugin's formulas."""
    def focal(line):
        return line["w"] / 2 / np.tan(np.radians(line["v"] / 2))

    def centre(line):
        return (np.array([line["w"], line["h"]]) - 1) / 2

    rays = np.c_[(pixels - centre(view)) / focal(view), np.ones(len(pixels))]
    rays -= camera["TrX"], camera["TrY"], -camera["TrZ"]
    rays = rays @ turn(1, camera["y"]) @ turn(0, camera["p"]) @ turn(2, camera["r"])
    points = focal(camera) * rays[:, :2] / rays[:, 2:]
    radius = np.hypot(*points.T) / (min(camera["w"], camera["h"]) / 2)
    terms = [camera[key] for key in "abc"]
    placed = points * np.polyval([*terms, 1 - sum(terms)], radius)[:, None] + centre(camera)
    inside = (abs(placed - centre(camera)) <= centre(camera)).all(1)
    return placed, inside & (radius < 3) & (rays[:, 2] > 0)


def measure(project, views):
    """Returns how far the canvas is from a similar copy of the subject, and how far two pictures
    are from each other in it, both at worst, and that copy's scale and angle."""
    view, = shots.lines(project, "p")
    step = int(np.sqrt(view["w"] * view["h"] / len(views) / 200))
    pixels = np.mgrid[:view["w"]:step, :view["h"]:step].reshape(2, -1).T
    first, canvas, truth, gap = np.full(len(pixels), np.nan, complex), [], [], 0
    for shot, camera in zip(views, shots.lines(project, "i"), strict=True):
        placed, inside = in_camera(view, camera, pixels)
        canvas.append(pixels[inside] @ [1, 1j])
        truth.append(shot.to_subject(placed[inside]) @ [1, 1j])
        gap = max(gap, np.nan_to_num(abs(first[inside] - truth[-1])).max())
        first[inside] = truth[-1]
    canvas, truth = np.concatenate(canvas), np.concatenate(truth)
    similarity = np.polyfit(canvas, truth, 1)
    bend = abs(np.polyval(similarity, canvas) - truth).max()
    return bend, gap, abs(similarity[0]), np.angle(similarity[0], deg=True)


def calibrate(names, *options):
    return weft("calibrate", *names, *options, "-o", "rig.pto").stderr


def stitch(*arguments):
    weft("stitch", *arguments, "-o", "out.png")
    return cv2.imread("out.png", cv2.IMREAD_GRAYSCALE)


def assert_that_nona_agrees():
    ours = stitch("rig.pto", "--parallax", "none", "--exposure", "none")
    tool("nona", "-m", "PNG", "-o", "nona", "rig.pto")
    assert cv2.PSNR(ours, cv2.imread("nona.png", cv2.IMREAD_GRAYSCALE)) > 45


def test_small_tiles_give_their_subject_back_unasked():
    picture = subject(660, 340)
    names = take_all(grid(2, 2, 0.15), picture)
    said = weft("stitch", *names, "-o", "first.png").stderr
    assert "seem to be of a flat subject" in said and "give --lens rectilinear" in said
    assert "4 of 4 cameras: flat subject (found)" in said and "degrees" not in said
    calibrate(names, "--lens", "flat")
    joined = stitch("rig.pto")
    assert Path("out.png").read_bytes() == Path("first.png").read_bytes()
    assert b"GPano" not in Path("out.png").read_bytes()
    assert joined.shape == (338, 452) and cv2.PSNR(joined, picture[:338, :452]) > 50
    # A small copy is as smooth as one that is scaled down, so the right mip level was read.
    small = stitch("rig.pto", "--crop", "0,0,452,336", "--width", 113)
    assert cv2.PSNR(small, cv2.resize(joined[:336], (113, 84), interpolation=cv2.INTER_AREA)) > 33


def test_scans_at_any_angle_and_resolution_follow_the_first():
    views = [Shot((200, 150), (150, 150)), Shot((150, 200), (270, 160), 90.5),
             Shot((170, 130), (170, 250), 37, 1.25), Shot((230, 190), (270, 240), -172, 0.8)]
    said = calibrate(take_all(views, subject(660, 400)), "--lens", "flat")
    assert "4 of 4 cameras: flat subject (from the hint)" in said and "seem" not in said
    bend, gap, scale, angle = measure("rig.pto", views)
    assert max(bend, gap) < 0.15 and abs(scale - 1) < 0.001 and abs(angle) < 0.02
    assert_that_nona_agrees()


def test_a_scanner_that_stretches_gets_affine_transforms():
    views = [Shot((200, 180), at, angle, stretch=1.02)
             for at, angle in [((150, 150), 0), ((240, 160), 90), ((190, 230), -45)]]
    calibrate(take_all(views, subject(660, 400)), "--lens", "flat")
    assert measure("rig.pto", views)[1] < 0.2
    assert_that_nona_agrees()


def test_a_drones_strip_stays_straight():
    views = flight(7, (200, 150))
    names = take_all(views, subject(780, 240), "jpg")
    set_tags(names[0], "-FocalLengthIn35mmFormat=24", *names[1:])
    assert "7 of 7 cameras: flat subject (found)" in calibrate(names)
    assert max(measure("rig.pto", views)[:2]) < 0.5
    assert_that_nona_agrees()


def test_dim_tiles_come_out_upright_by_their_tag():
    """They have 9 of 16 bits, and are stored on their side."""
    views = [Shot((120, 160), (x, 100), -90) for x in (100, 210)]
    names = take_all(views, subject(660, 340).astype(np.uint16) * 2, "tif")
    set_tags(names[0], "-Orientation=8", names[1])
    calibrate(names, "--lens", "flat")
    bend, _, _, angle = measure("rig.pto", views)
    assert bend < 0.1 and abs(angle) < 0.02


def test_a_camera_that_turns_is_not_taken_for_flat():
    """Its lens sees 20 degrees, and nothing says so."""
    views = [Shot((200, 150), (0, 0)) for _ in range(3)]
    for yaw, view in zip((-12, 0, 12), views):
        view.focal, view.rotation = 100 / np.tan(np.radians(10)), turn(1, yaw)
        view.at = (330, 170) + view.focal * view.rotation[:2, 2] / view.rotation[2, 2]
        view.scales /= view.rotation[2, 2]
    said = calibrate(take_all(views, subject(660, 340)))
    assert "3 of 3 cameras: rectilinear lens" in said and "flat" not in said


def test_another_subject_and_a_stray_are_named():
    views = [Shot((140, 110), (x, y)) for x, y in
             [(80, 60), (170, 60), (260, 60), (80, 250), (170, 250), (550, 150)]]
    said = calibrate(take_all(views, subject(660, 340)), "--lens", "flat")
    assert "3 of 6 cameras" in said and "shot5.png: left out" in said
    assert "which is left out, has shot3.png, shot4.png" in said


@pytest.mark.parametrize("arguments, status, cause", [
    ([], 1, "one picture of a flat subject is not enough"),
    (["--rig", "dual-fisheye"], 2, "--rig dual-fisheye and --lens flat")])
def test_what_cannot_be_flat_is_refused(arguments, status, cause):
    cv2.imwrite("one.png", subject(660, 340))
    run = weft("stitch", "one.png", "--lens", "flat", *arguments, "-o", "out.png", status=status)
    assert cause in run.stderr and not os.path.exists("out.png")


def test_a_real_map_has_a_straight_and_level_edge(samples):
    names = sorted((samples / "scan_budapest").glob("*.jpg"))
    assert "6 of 6 cameras: flat subject (found)" in calibrate(names)
    top = stitch("rig.pto", "--crop", "bounds")[:70]
    # The print begins below the last row of the white margin.
    edges = [np.flatnonzero(np.percentile(top[:, x:x + 200], 10, axis=1) > 235)[-1]
             for x in range(60, 2100, 200)]
    assert np.ptp(edges) < 10


def test_real_tiles_join_to_a_fraction_of_a_pixel(samples):
    views = grid(5, 5, 0.15)
    scan = cv2.imread(str(samples / "scan_budapest/budapest1.jpg"), cv2.IMREAD_GRAYSCALE)
    assert "25 of 25 cameras: flat subject" in calibrate(take_all(views, scan, "jpg"))
    assert max(measure("rig.pto", views)[:2]) < 0.2


@pytest.mark.parametrize("pattern", [
    "pano_weir/*", "pano_railtracks/*", "pano_exposure/*", "pano_parrington/*0[56].jpg",
    "pairs/desk/*", "pairs/temple/*", "pairs/guardbar*", "pairs/gym*", "pairs/worktable*"])
def test_real_turning_cameras_are_left_alone(samples, pattern):
    assert "flat subject" not in calibrate(sorted(samples.glob(pattern)))
