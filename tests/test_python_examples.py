"""The examples in Python. test_wheel.py runs the one for Ray, and the manual's."""

import re

import car
import cv2
import numpy as np
import ring
from binding import photographed, photos, python, ws
from clips import ffmpeg
from harness import ROOT
from numpy.testing import assert_allclose, assert_array_equal

EXAMPLES = ROOT / "examples"


def test_photos(tmp_path):
    done = python(EXAMPLES / "photos.py", *sorted(photographed().glob("*.png")), "-o",
                  tmp_path / "pano.png")
    assert done.stderr.endswith("100%\n")
    assert_array_equal(ring.read(tmp_path / "pano.png"), ws.stitch(photos(), format="bgr"))


def test_a_live_loop_finds_each_detection_in_its_camera(panorama):
    places = [(40, 30), (70, 60), (180, 90), (210, 50)]
    scenes = [panorama, *(cv2.circle(panorama.copy(), at, 6, (255, 0, 255), -1) for at in places)]
    for name, frames in zip("ab", zip(*map(ring.cameras, scenes))):
        ffmpeg("-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "160x128", "-i", "-", "-c:v", "ffv1",
               f"{name}.mkv", stdin=np.stack(frames).tobytes())
    printed = python(EXAMPLES / "live.py", "--rig", "rig.pto", "--width", 256, "a.mkv", "b.mkv")
    assert [list(map(int, re.findall(rb"\d+", line))) for line in printed.stdout.splitlines()] == [
        [number, x, y, x % 128 + 16, y, x // 128] for number, (x, y) in enumerate(places, 1)]


def test_a_birds_eye_view_shows_the_ground_to_scale(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    car.write_lens("lens.yaml")
    (tmp_path / "points.csv").write_text(car.csv_of(car.points_of()))
    words = []
    for index, camera in enumerate(car.CAR):
        ring.write(f"{index}.png", car.picture_of(camera))
        words += ["--camera", "lens.yaml", f"{index}.png"]
    done = python(EXAMPLES / "birds_eye.py", *words, "--points", "points.csv", "--metres", 8,
                  "--pixels", 200, "-o", "view.png")
    assert_allclose(list(map(float, re.findall(rb"([\d.]+) m", done.stdout))), car.HEIGHTS)
    down, across = (np.mgrid[:200, :200] - 99.5) / 25
    is_outside = (np.abs(across) > 1.5) | (np.abs(down) > 2.5)
    assert np.abs(ring.read("view.png")[..., 1] - car.texture(across, -down))[is_outside].mean() < 3
