"""A tiny generated file for each name that the manual's commands use."""

import json
import shutil

import camera_files
import car
import clips
import numpy as np
import rigsim
import ring
from cache import made_once
from filming import film
from harness import run
from importing import camchain
from mosaics import dng, mosaic_of

# These describe the lens of a.jpg, b.jpg and c.jpg.
PTGUI = """# ptGui project file
p w256 h128 f2 v360
#-imgfile 320 256 "a.jpg"
o f0 v80 y0 p0 r0
#-imgfile 320 256 "b.jpg"
o f0 v80 y35 p0 r0
"""
GYROFLOW = {"calib_dimension": {"w": 320, "h": 256}, "fisheye_params": {
    "camera_matrix": [[190.7, 0, 160], [0, 190.7, 128], [0, 0, 1]], "distortion_coeffs": [0] * 4}}


def add_photos(folder):
    for name, yaw in zip("abc", (0, 35, 70)):
        clips.ffmpeg("-i", folder / "dual/truth.png", "-vf",
                     f"v360=e:flat:yaw={yaw}:h_fov=80:v_fov=67.7:w=320:h=256", "-q", 2,
                     folder / f"{name}.jpg")
    photo = ring.read(folder / "a.jpg")
    for index, left in enumerate((0, 100)):
        ring.write(folder / f"scan{index}.png", photo[100:, left:left + 220])
    (folder / "brackets").mkdir()
    for name, gain in [("dark", 0.55), ("middle", 1), ("bright", 1.8)]:
        ring.write(folder / f"{name}.jpg", np.minimum(photo * float(gain), 255).astype(np.uint8))
        shutil.copy(folder / f"{name}.jpg", folder / "brackets")
    (folder / "project.pts").write_text(PTGUI)
    (folder / "gopro.json").write_text(json.dumps(GYROFLOW))


def add_videos(folder):
    """Each has three frames of one picture, and lasts long enough for --start 1."""
    for picture, names in [("in.png", ["in"]), ("sphere.jpg", ["sphere", "pano"]),
                           ("dual/cam0.png", ["front"]), ("dual/cam1.png", ["back"]),
                           ("a.jpg", ["a", "left", "left2"]), ("b.jpg", ["b", "right", "right2"])]:
        first, *copies = (folder / f"{name}.mp4" for name in names)
        clips.ffmpeg("-loop", 1, "-r", 2, "-i", folder / picture, "-f", "lavfi", "-i",
                     "anoisesrc=seed=1", "-t", 1.5, "-pix_fmt", "yuv420p", first)
        for copy in copies:
            shutil.copy(first, copy)
    (folder / "keys.csv").write_text("t,yaw,hfov\n0,0,90\n0.1,20,60\n")
    (folder / "VID_001.insv").write_bytes(
        camera_files.insta360(camera_files.mp4(128, 64, frames=2), camera_files.X5))
    (folder / "card").mkdir()
    shutil.copy(folder / "VID_001.insv", folder / "card")


def add_mosaics(folder, mosaic):
    ring.write(folder / "mosaic.pgm", mosaic)
    (folder / "photo.dng").write_bytes(dng(mosaic * np.uint16(200)))
    (folder / "a.raw").write_bytes(mosaic.tobytes() * 2)
    (folder / "pi.raw").write_bytes(bytes(832 * 480))


def add_robot(folder):
    film(folder / "robot", "ring4", 640)
    cameras = rigsim.cameras(rigsim.Scene("ring4", 640, 1, 0, 0, 0, 0, 1))
    (folder / "camchain.yaml").write_text(camchain(cameras))
    for index, camera in enumerate(cameras):
        (folder / f"robot/cam{index}.png").rename(folder / f"cam{index}.png")
        (folder / f"cam{index}.raw").write_bytes(bytes(camera.width * camera.height))
    ring.write(folder / "body.png", np.full((camera.height, camera.width), 255, np.uint8))


def add_car(folder):
    car.write_lens(folder / "fisheye.yaml")
    (folder / "points.csv").write_text(car.csv_of(car.points_of()))
    for name, camera in zip(("front", "back", "left", "right"), car.CAR):
        ring.write(folder / f"{name}.png", car.picture_of(camera))


@made_once
def manual_files(folder):
    film(folder / "dual", "dual", 1024)
    sphere = ring.read(folder / "dual/truth.png")
    ring.write(folder / "in.png",
               np.hstack([ring.read(folder / f"dual/cam{index}.png") for index in (0, 1)]))
    for name in ("sphere.jpg", "pano.jpg", "in.jpg"):
        ring.write(folder / name, sphere[::4, ::4])
    ring.write(folder / "logo.png", sphere[:32, :32])
    ring.make(folder)
    (folder / "project.pto").write_text(ring.PROJECT)
    run("nona", "-o", "layer", "project.pto", cwd=folder)
    add_photos(folder)
    add_videos(folder)
    add_mosaics(folder, mosaic_of(sphere[200:328, :160]))
    add_robot(folder)
    add_car(folder)
