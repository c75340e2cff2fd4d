"""weft batch: sorting a card into jobs, naming their outputs, and skipping what is done."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import brackets
import camera_files
import clips
import cv2
import harness
import numpy as np
import pytest
import shots
import test_own_files as own
from cache import made_once
from harness import weft

pytestmark = pytest.mark.usefixtures("in_own_folder")
LENS = {"size": (112, 84), "hfov": 50}
SMALL = "--width", 128


def jpeg(picture, seconds=None):
    """With `seconds`, it has a camera's name and a time."""
    file = own.jpeg(picture)
    if seconds is None:
        return file
    date = f"2026:01:01 12:{seconds // 60:02}:{seconds % 60:02}\0".encode()
    first = {272: (2, b"Camera".ljust(26, b"\0")), 0x8769: (4, camera_files.words(64))}
    tiff = (b"MM\0*" + camera_files.words(8) + camera_files.directory(8, first) +
            camera_files.directory(64, {0x9003: (2, date)}))
    return camera_files.with_segment(file, 0xe1, b"Exif\0\0" + tiff)


@made_once
def pictures(folder):
    """Views of the landscape by their yaw and exposure, and the shots of two 360 cameras."""
    for yaw in range(0, 360, 30):
        light = brackets.seen((yaw, -5, 0), **LENS)
        for stops in (-2, 0, 2):
            cv2.imwrite(f"{folder}/{yaw}_{stops}.png", brackets.developed(light, stops))
    for name, back in ("a", (180, 0, 0)), ("b", (181, 0, 2)):
        for turn in range(3):
            scene = np.roll(shots.sphere(1024), 200 * turn, axis=1)
            lenses = [shots.camera(pose, shots.CIRCULAR, 200, (160, 160))
                      for pose in ((0, 0, 0), back)]
            cv2.imwrite(f"{folder}/{name}{turn}.png",
                        np.hstack([shots.take(scene, lens) for lens in lenses]))


def view(yaw, stops=0):
    return cv2.imread(f"{pictures()}/{yaw}_{stops}.png")


def dual(name):
    return cv2.imread(f"{pictures()}/{name}.png")


def stray(seed=1):
    noise = np.random.default_rng(seed).integers(0, 255, (10, 13, 3), np.uint8)
    return cv2.resize(noise, LENS["size"], interpolation=cv2.INTER_CUBIC)


def write(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data)


def shoot(taken, times=None, folder="card"):
    for index, picture in enumerate(taken):
        write(f"{folder}/IMG_{index + 1}.JPG", jpeg(picture, times and times[index]))


def batch(*words, status=0):
    """Returns the table's rows, each as its state, output, inputs and note, and the messages."""
    result = weft("batch", *words, status=status)
    lines = result.stdout.decode().splitlines()[:-1]
    return [tuple(re.split("  +", line)) for line in lines], result.stderr


def plan(*words):
    return [row[2:] for row in batch("card", "-o", "out", "--dry-run", *words)[0]]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def tiny_shot(seconds):
    """A 360 camera's photo that takes no time to calibrate, as it has no detail."""
    return camera_files.insta360(jpeg(np.full((32, 64), seconds, np.uint8), seconds),
                                 camera_files.X5)


def tiny_clip(width, frames=1):
    return camera_files.insta360(camera_files.mp4(width, 32, frames), camera_files.X5)


def has_attributes():
    try:
        os.setxattr(".", "user.probe", b"1")
    except OSError:
        return False
    return True


def test_a_card_of_two_panoramas_a_bracketed_one_three_360_shots_and_a_stray():
    shoot([view(0), view(30), stray(), view(60), view(120), view(150),
           *(view(yaw, stops) for yaw in (240, 270) for stops in (0, -2, 2)),
           dual("a0"), dual("a1"), dual("a2")], folder="card/DCIM/100TEST")
    rows, said = batch("card", "-o", "out", *SMALL)
    assert [tuple(cell.replace("card/DCIM/100TEST/", "") for cell in row[:3]) for row in rows] == [
        ("made", "out/IMG_1.jpg", "IMG_1.JPG ... IMG_4.JPG (3)"),
        ("made", "out/IMG_5.jpg", "IMG_5.JPG, IMG_6.JPG"),
        ("made", "out/IMG_7.jpg", "IMG_7.JPG ... IMG_12.JPG (6)"),
        *(("made", f"out/IMG_{number}.jpg", f"IMG_{number}.JPG") for number in (13, 14, 15)),
        ("left over", "-", "IMG_3.JPG")]
    assert "in 2 stacks" in said and said.count("circular fisheye lens") == 1
    made = contents("out")
    assert len(made) == 6
    truth = cv2.resize(np.roll(shots.sphere(1024), 400, axis=1), (128, 64),
                       interpolation=cv2.INTER_AREA)
    assert cv2.PSNR(cv2.imread("out/IMG_15.jpg"), truth) > 28

    os.remove("out/IMG_15.jpg")
    rows, said = batch("card", "-o", "out", *SMALL)
    assert [row[0] for row in rows] == ["skipped"] * 5 + ["made", "left over"]
    assert contents("out") == made


def test_a_pause_or_a_second_sweep_starts_another_panorama():
    shoot([view(yaw) for yaw in (30, 60, 90, 60, 90)], times=[0, 200, 203, 206, 209])
    assert [inputs for inputs, _ in plan()] == [
        "card/IMG_2.JPG, IMG_3.JPG", "card/IMG_4.JPG, IMG_5.JPG", "card/IMG_1.JPG"]
    assert os.listdir() == ["card"]


def test_a_panorama_goes_on_in_the_next_folder_and_is_that_of_a_stitch():
    names = "card/100/IMG_9999.JPG", "card/101/IMG_0001.JPG"
    for index, name in enumerate(names):
        write(name, jpeg(view(30 * index), index))
    batch("card", "-o", "out")
    weft("stitch", *names, "-o", "alone.jpg")
    assert contents("out") == {"IMG_9999.jpg": Path("alone.jpg").read_bytes()}


def test_a_lone_bracket_is_fused_and_a_burst_is_left():
    """The burst is of a view with few houses, whose windows could count as a repeating pattern."""
    shoot([view(0, -2), view(0), view(0, 2), view(300), np.roll(view(300), 5, axis=1)])
    assert plan() == [("card/IMG_1.JPG ... IMG_3.JPG (3)", "bracket"),
                      ("card/IMG_4.JPG, IMG_5.JPG", "a burst or duplicates, which show one view")]


def test_a_panorama_across_the_end_of_a_window_stays_whole():
    small = [cv2.resize(stray(seed), (16, 16)) for seed in range(28)]
    shoot([*small[:18], view(0), view(30), view(60), *small[18:]])
    rows = plan()
    assert rows[0] == ("card/IMG_19.JPG ... IMG_21.JPG (3)", "panorama") and len(rows) == 29


def test_a_dark_shot_and_a_second_camera_get_the_right_rigs():
    shoot([dual("a0") * 0, dual("a0"), dual("b0"), dual("b1")])
    said = batch("card", "-o", "out", *SMALL)[1]
    assert re.findall(r"IMG_(\d).JPG: it takes the calibration of card/IMG_(\d)", said) == [
        ("1", "2"), ("4", "3")]


def test_shots_that_share_a_rig_are_each_levelled_by_their_own_gravity():
    for number, lean in enumerate((10.5, 30.5)):
        force = -np.cos(np.radians(lean)), np.sin(np.radians(lean)), 0
        motion = b"".join(camera_files.packed_sample(10_000 * step, force, (0, 0, 0))
                          for step in range(40))
        write(f"card/VID_{number}.insv", camera_files.insta360(
            own.clip((0, 1)), own.metadata() | {24: 100_000, 62: 1, 65: {1: 32, 2: 2000}},
            {3: motion}))
    said = batch("card", "-o", "out", *SMALL)[1]
    assert "VID_1.insv: it takes the calibration of card/VID_0.insv" in said
    assert re.findall(r"VID_(\d).insv: levelled by (\d+)\.", said) == [("0", "10"), ("1", "30")]


def test_partners_chapters_and_all_else_on_a_card():
    front, back = "VID_20260101_120000_00_001.insv", "VID_20260101_120000_10_001.insv"
    for name in front, "VID_20260101_130000_00_002.insv":
        write(f"card/DCIM/{name}", tiny_clip(32))
    write(f"card/DCIM/{back}", camera_files.mp4(32, 32, frames=1))
    for chapter in 1, 2:
        write(f"card/GS0{chapter}0007.360", tiny_clip(64))
    cv2.imwrite("view.png", view(0))
    clips.ffmpeg("-i", "view.png", "-pix_fmt", "yuv420p", "card/walk.MOV")
    write("card/sphere.jpg", jpeg(shots.sphere(1024)))
    write("card/one.JPG", jpeg(view(0)))
    write("card/cut.jpg", jpeg(view(30))[:3000])
    for name in "one.CR2", "one.xmp", "GL010007.LRV", "._one.JPG", ".Trashes/a.jpg", "empty.jpg":
        write(f"card/{name}", b"" if name == "empty.jpg" else bytes(8))
    os.symlink("..", "card/DCIM/loop")
    os.mkfifo("card/pipe.mp4")
    rows, _ = batch("card", "card/one.JPG", "-o", "out", *SMALL, status=1)
    notes = {inputs.replace("card/", ""): f"{state}: {note}" for state, _, inputs, note in rows}
    expected = {"GS010007.360, GS020007.360": "made: 360 video",
                f"DCIM/{front}, {back}": "made: 360 video",
                "DCIM/VID_20260101_130000_00_002.insv": "failed: .*_10_002.insv, is missing",
                "cut.jpg": "failed: .*cut off", "empty.jpg": "failed: .*empty",
                "walk.MOV": "left over: an ordinary video", "one.JPG": "left over: .*joins none",
                "sphere.jpg": "left over: .*stitched already", "one.CR2": "left over: raw",
                "GL010007.LRV": "left over: .*preview", "one.xmp, pipe.mp4": "left over: no photo"}
    assert notes.keys() == expected.keys()
    assert [name for name in notes if not re.match(expected[name], notes[name])] == []
    assert sorted(os.listdir("out")) == ["GS010007.mp4", front.replace("insv", "mp4")]
    assert clips.probe("out/GS010007.mp4")["nb_frames"] == "2"


def test_outputs_replace_nothing_and_keep_their_names():
    odd = "a b%04d+#1\n"
    write(f"card/2/{odd}.jpg", tiny_shot(0))
    batch("card", "-o", "out", *SMALL, "--also", "2:small.png")
    first = contents("out")
    assert sorted(first) == ["a b_04d+#1\n-small.png", "a b_04d+#1\n.jpg"]
    write(f"card/1/{odd}.jpg", tiny_shot(100))
    rows, _ = batch("card", "-o", "out", *SMALL)
    assert [row[:2] for row in rows] == [("skipped", "out/a b_04d+#1?.jpg"),
                                         ("made", "out/a b_04d+#1?-2.jpg")]
    assert first.items() <= contents("out").items()
    # A copy loses the outputs' attributes, as a disk that has none does.
    shutil.copytree("out", "copy", copy_function=shutil.copyfile)
    assert [row[0] for row in batch("card", "-o", "copy")[0]] == ["skipped"] * 2


@pytest.mark.parametrize("folder, name", [("card", "IMG_1-pano.jpg"), ("card/out", "IMG_1.jpg")])
def test_outputs_on_the_card_are_no_inputs(folder, name):
    write("card/IMG_1.jpg", tiny_shot(0))
    for state in "made", "skipped":
        rows, _ = batch("card", "-o", folder, *SMALL)
        assert [row[:2] for row in rows] == [(state, f"{folder}/{name}")]


def test_what_is_done_is_not_matched_again_unless_its_run_has_changed():
    if not has_attributes():
        pytest.skip("the file system has no extended attributes")
    shoot([view(0), view(30)])
    assert "matching" in batch("card", "-o", "out", "-v")[1]
    assert "matching" not in batch("card", "-o", "out", "-v")[1]
    shoot([view(0), view(30), view(60)])
    assert batch("card", "-o", "out", "--dry-run")[0][0][:2] == ("to do", "out/IMG_1-2.jpg")


def test_a_job_that_fails_does_not_stop_the_next():
    write("card/a.insv", tiny_clip(64))
    write("card/b.jpg", tiny_shot(0))
    rows, _ = batch("card", "-o", "out", *SMALL, "--sound", 1, status=1)
    assert [row[:2] for row in rows] == [("made", "out/b.jpg"), ("failed", "out/a.mp4")]
    assert "no sound" in rows[1][3] and os.listdir("out") == ["b.jpg"]


def test_ctrl_c_leaves_no_half_of_a_job_under_its_name():
    write("card/a.insv", tiny_clip(64, frames=100_000))
    with subprocess.Popen([harness.WEFT, "batch", "card", "-o", "out", "--device", "cpu"],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while not Path("out/a.partial.mp4").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        table, said = process.communicate(timeout=60)
    assert process.returncode == 1 and "interrupted" in said and table.startswith("to do")
    assert not Path("out/a.mp4").exists()


@pytest.mark.parametrize("words, status, said", [
    ("-o out", 2, "no folder"),
    ("card -o -", 2, "must be a folder"),
    ("card -o out --also 2:a/b.jpg", 2, "plain"),
    ("none -o out", 1, "none: cannot open it"),
    ("card -o card/notes.txt", 1, "as a folder"),
    ("card -o out", 1, "no photo or video"),
])
def test_refusals(words, status, said):
    write("card/notes.txt", b"")
    assert said in weft("batch", *words.split(), status=status).stderr
    assert os.listdir() == ["card"]
