"""The viewer's timeline, level and key frames: what it saves must show what its window showed."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from desktop import is_pin, is_seam, until
from harness import weft
from viewing import made, quit_with

SIZE = 240, 160
CLIP = "--raw", "bgr24:256x128@10", "clip.raw"
SCENES = [ring.scene(seed=seed) for seed in range(9)]


def shown(viewer):
    """What the window shows once it has taken all keys so far, without its text and timeline."""
    before = set(Path().glob("weft-view-*.png"))
    viewer.press("s")
    return ring.read(until(lambda: set(Path().glob("weft-view-*.png")) - before).pop())


def assert_alike(picture, other):
    """The blur hides the window's square pixels. Half a degree makes a difference of over 1."""
    difference = cv2.GaussianBlur(np.float32(picture) - other[..., :3], (0, 0), 2)
    assert np.abs(difference).mean() < 0.5


def printed_options(viewer):
    return re.findall(r"--level \S+ --.*", viewer.close())[-1].split()


def turn(viewer):
    viewer.drag((180, 60), (60, 90))
    viewer.press(*["period"] * 7, "plus")


def test_key_frames_show_what_the_window_showed_under_a_new_level(view):
    np.array(SCENES).tofile("clip.raw")
    Path("weft-view-1.csv").write_text("older")
    viewer = view(*CLIP, "--paused", size=SIZE)
    seen = {}
    for x, index in (120, 4), (10, 0), (92, 3), (239, 8):
        viewer.drag((200, 152), (x, 152))
        viewer.await_title(f"frame {index} at")
        viewer.press("i")
        turn(viewer)
        viewer.press("i")
        seen[index] = shown(viewer)
        if index == 0:
            viewer.press("j")
            viewer.await_title("pitch 0, roll 0,", "level")
    viewer.press("Prior", "Prior")
    viewer.await_title("frame 3 at", "key frame 2 of 4, unsaved")
    assert_alike(shown(viewer), seen.pop(3))
    viewer.press("d", "m", "Right")
    viewer.await_title("key frame 2 of 3, followed")
    assert_alike(shown(viewer), seen[4])
    viewer.press("Right", "Right")
    viewer.await_title("frame 6 at")
    seen[6] = shown(viewer)
    viewer.press("q")
    viewer.await_title("save the key frames and the level?")
    quit_with(viewer, "y")

    assert Path("weft-view-1.csv").read_text() == "older"
    weft("reframe", *CLIP, *printed_options(viewer), "-o", "flat%d.png")
    for index, picture in seen.items():
        assert_alike(picture, ring.read(f"flat{index}.png"))


def test_a_path_is_saved_back_unless_its_file_has_changed(view):
    np.array(SCENES).tofile("clip.raw")
    path = Path("keys.csv")
    path.write_text("t;yaw\n0;350\n0,8;300\n")
    viewer = view(*CLIP, "--paused", "--path", path, size=SIZE)
    viewer.await_title("yaw -10,", "key frame 1 of 2, followed")
    assert (viewer.screenshot()[152, [8, 231]] == (0, 160, 255)).all()
    viewer.press("Right", "Right", "Right", "Right")
    viewer.await_title("yaw -35,")
    viewer.press("i", "w")
    viewer.await_title("key frame 2 of 3, followed |")
    assert path.read_text().splitlines()[1:] == ["0,350,0,0,90", "0.4,325,0,0,90",
                                                 "0.8,300,0,0,90"]
    path.write_text("t,yaw\n0,1\n")
    viewer.press("d", "w")
    viewer.await_title("| 2 key frames, followed |")
    for index, key in (0, "Prior"), (8, "Next"):
        viewer.press(key)
        viewer.await_title(f"frame {index} at")
        viewer.press("d")
    quit_with(viewer, "w", "q")
    assert viewer.close().count("weft-view-1.csv is unchanged") == 2
    assert path.read_text() == "t,yaw\n0,1\n" and "keys.csv: it has changed" in viewer.close()
    assert len(Path("weft-view-1.csv").read_text().splitlines()) == 3


def test_a_spheres_level_and_view_are_printed_as_options(view):
    """The still is halfway along a path that goes over a pole, and round."""
    noted = "t,pitch,roll,note\n-1,-120,-360,start\n1,-180,360,end\n"
    Path("keys.csv").write_text(noted)
    viewer = view("pano.png", "--yaw", 40, "--hfov", 70, "--path", "keys.csv", "--flat", size=SIZE)
    viewer.press("i")
    viewer.await_title("yaw -140, pitch -30,", "hfov 70", "2 key frames")
    viewer.press("i", "w", "m", "r")
    viewer.await_title("yaw 40, pitch 0, roll 0,", "key frame 2 of 3 |")
    assert Path("keys.csv").read_text() == noted
    assert Path("weft-view-1.csv").read_text().splitlines()[1:] == [
        "-1,40,-120,-360,70", "0,40,-150,,70", "1,40,-180,360,70"]
    viewer.desktop.xdotool("keydown", "ctrl", "mousemove", 200, 80, "mousedown", 1, "mousemove",
                           200, 40, "mouseup", 1, "keyup", "ctrl")
    viewer.await_title("roll 26.5,")
    viewer.press("j")
    turn(viewer)
    picture = shown(viewer)
    quit_with(viewer, "v", "q", "n")
    assert "other columns" in viewer.close() and "press I again" in viewer.close()
    assert_alike(picture, made("reframe", "pano.png", *printed_options(viewer)))


def test_the_level_and_the_view_go_into_the_project_with_its_pins(view):
    Path("rig.pto").write_text(ring.PROJECT.replace("v360", "v360 S0,256,4,124") +
                               "#weft pin n0 N1 x0.1 y0 z1\n")
    viewer = view("rig.pto", "--level", "10,5", size=SIZE)
    for _ in range(2):
        turn(viewer)
        viewer.press("j")
        turn(viewer)
        viewer.press("v")
    picture = shown(viewer)
    quit_with(viewer, "q")
    assert_alike(picture, made("stitch", "rig.pto", *printed_options(viewer)))
    assert "p f2 w256 h128 v360" in Path("rig.pto").read_text()
    assert made("stitch", "rig.pto").shape[:2] == (128, 256)
    hfov = re.findall(r"--hfov (\S+)", viewer.close())[-1]
    assert_alike(picture, made("stitch", "rig.pto", "--projection", "rectilinear", "--hfov", hfov,
                               "--size", "240x160"))


def test_seams_pins_and_one_camera_follow_a_stabilised_view(view):
    """The rig turns to the right by four pixels of the panorama in each frame."""
    for side, name in enumerate(("a.raw", "b.raw")):
        np.array([ring.cameras(np.roll(SCENES[0], -4 * index, 1))[side]
                  for index in range(9)]).tofile(name)
    rate = 2 * np.pi * 40 / ring.WIDTH
    Path("gyro.csv").write_text("t,gx,gy,gz,ax,ay,az\n" + "".join(
        f"{step / 50},0,{rate},0,0,-9.81,0\n" for step in range(-10, 60)))
    viewer = view("rig.pto", "a.raw", "b.raw", "--raw", "bgr24:160x128@10", "--motion", "gyro.csv",
                  "--motion-offset", 0, "--stabilise", "lock", "--level", "none", "--seam",
                  "centre", "--exposure", "none", "--flat", "--paused")
    viewer.press("a", "End", "l")
    viewer.await_title("areas, seams", "frame 8 at")
    row = viewer.screenshot()[64]
    assert is_seam(row[158:163]).any() and not is_seam(row[120:136]).any()
    tints = row - SCENES[0][64] * (1 - 112 / 255)
    assert np.ptp(tints[40:156], axis=0).max() < 8 < np.ptp(tints[156:166], axis=0).max()

    viewer.drag((160, 64), (170, 64))
    viewer.await_title("1 pin")
    assert until(lambda: is_pin(viewer.screenshot()[64, 177:180]).any())
    viewer.press("l", "1")
    viewer.await_title("camera 1 |")
    assert_alike(viewer.screenshot()[:, 150:], SCENES[0][:, 150:])
    assert not viewer.screenshot()[8:-8, 52:140].any()
    quit_with(viewer, "w", "q")
    x, z = re.search(r"#weft pin .* x(\S+) y\S+ z(\S+)", Path("rig.pto").read_text()).groups()
    assert np.arctan2(float(x), float(z)) == pytest.approx(2 * np.pi * 10.5 / 256, abs=0.02)


def test_seeking_keeps_the_heading_of_a_video_that_is_stabilised_by_its_pictures(view):
    scene = cv2.resize(ring.scene(1024, 512), (256, 128), interpolation=cv2.INTER_AREA)
    np.array([np.roll(scene, -index, 1) for index in range(20)]).tofile("clip.raw")
    viewer = view(*CLIP, "--stabilise", "lock", "--level", "none", "--flat", "--paused")
    for key, index in ("Right", 1), ("Left", 0), ("End", 19), ("Left", 18):
        viewer.press(key)
        viewer.await_title(f"frame {index} at")
        assert np.abs(viewer.screenshot() - np.int16(scene)).mean() < 3
