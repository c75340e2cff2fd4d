"""The commands that the docs show work, and their links lead somewhere."""

import os
import re
from pathlib import Path

import camera_files
import car
import clips
import numpy as np
import pytest
import rigsim
import ring
from cache import made_once
from filming import film
from harness import ROOT, WEFT, drivers_for, run
from importing import camchain
from mosaics import dng, mosaic_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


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
def files_of_the_docs(folder):
    """Makes a fitting file for each name that the docs use."""
    film(folder / "dual", "dual", 1024)
    sphere = ring.read(folder / "dual/truth.png")
    ring.write(folder / "in.png",
               np.hstack([ring.read(folder / f"dual/cam{index}.png") for index in (0, 1)]))
    for name, yaw in zip("abc", (0, 35, 70)):
        clips.ffmpeg("-i", folder / "dual/truth.png", "-vf",
                     f"v360=e:flat:yaw={yaw}:h_fov=80:v_fov=67.7:w=320:h=256", "-q", 2,
                     folder / f"{name}.jpg")
    for name, picture in [("in", "in.png"), ("a", "a.jpg"), ("b", "b.jpg"), ("left", "a.jpg"),
                          ("right", "b.jpg"), ("c", "a.jpg"), ("d", "b.jpg")]:
        clips.ffmpeg("-loop", 1, "-i", folder / picture, "-f", "lavfi", "-i", "anoisesrc=seed=1",
                     "-t", 0.3, "-pix_fmt", "yuv420p", folder / f"{name}.mp4")
    ring.write(folder / "sphere.jpg", sphere[::4, ::4])
    clips.ffmpeg("-i", folder / "sphere.jpg", "-pix_fmt", "yuv420p", folder / "sphere.mp4")
    for index, left in enumerate((0, 100)):
        ring.write(folder / f"scan{index}.png", ring.read(folder / "a.jpg")[100:, left:left + 220])
    ring.write(folder / "logo.png", sphere[:32, :32])
    (folder / "keys.csv").write_text("t,yaw,hfov\n0,0,90\n0.1,20,60\n")
    (folder / "VID_001.insv").write_bytes(
        camera_files.insta360(camera_files.mp4(128, 64, frames=2), camera_files.X5))
    (folder / "card").mkdir()
    (folder / "card/VID_001.insv").write_bytes((folder / "VID_001.insv").read_bytes())
    ring.make(folder)
    (folder / "project.pto").write_text(ring.PROJECT)
    mosaic = mosaic_of(sphere[200:328, :160])
    ring.write(folder / "mosaic.pgm", mosaic)
    (folder / "photo.dng").write_bytes(dng(mosaic * np.uint16(200)))
    (folder / "a.raw").write_bytes(mosaic.tobytes() * 2)
    (folder / "pi.raw").write_bytes(bytes(832 * 480))
    add_robot(folder)
    add_car(folder)
    run("nona", "-o", "layer", "rig.pto", cwd=folder)


def commands_of(page):
    """The viewer's are run by its own tests, in a window."""
    text = re.sub(r"\\\n +", "", page.read_text())
    return re.findall(r"^    ((?:weft (?!view)|nona |examples/).*)", text, re.M)


def new_commands_of(page):
    """Leaves out a command that an earlier page shows, unless this page uses its output."""
    def words(line):
        return line.split("#")[0].split()

    earlier = [words(line) for other in PAGES[:PAGES.index(page)] for line in commands_of(other)]
    lines = commands_of(page)
    inputs = {word for line in lines for word in line.split(" -o ")[0].split()}
    return [line for line in lines if words(line) not in earlier or words(line)[-1] in inputs]


@pytest.mark.parametrize("page", filter(new_commands_of, PAGES), ids=lambda page: page.name)
def test_commands(page, tmp_path):
    run("cp", "-r", *files_of_the_docs().iterdir(), ROOT / "examples", tmp_path)
    environment = os.environ | {
        "PATH": f"{WEFT.parent}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    for line in new_commands_of(page):
        drivers = drivers_for(line)
        run("bash", "-c", line, cwd=tmp_path, env=environment | drivers,
            stdin=bytes(1920 * 1080 * 2))
        output = re.search(r"-o (\w\S*)", line)
        assert not output or list(Path(tmp_path).glob(output[1].replace("%s", "up") + "*")), line
