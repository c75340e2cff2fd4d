"""V4L2 cameras, through a mock of their driver, and pipes that stall."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from clips import HEIGHT, WIDTH, probe
from harness import weft
from running import HANG_SECONDS, preloading, start, wait_until

pytestmark = pytest.mark.usefixtures("among_clips")


@pytest.fixture
def with_cameras():
    for name in "ab":
        Path(f"{name}.camera").touch()
    return preloading("camera")


@pytest.mark.parametrize("trouble", ["unplugged", "stalled"])
def test_a_camera_that_fails_is_held_and_comes_back(cleanup, with_cameras, trouble):
    with open("said", "w") as log:
        process = start(cleanup, "stitch", "rig.pto", "a.camera", "b.camera", "--device", "cpu",
                        "--pix-fmt", "gray", "--exposure", "none", "-o", "-", env=with_cameras,
                        stdout=subprocess.PIPE, stderr=log)

    def levels_of_next_frames():
        data = process.stdout.read(10 * HEIGHT * 2 * WIDTH)
        frames = np.frombuffer(data, np.uint8).reshape(10, HEIGHT, 2, WIDTH)
        return [len(set(frames[:, HEIGHT // 2, side, WIDTH // 2])) for side in (0, 1)]

    def has_said(words):
        return f"b.camera: {words}" in Path("said").read_text()

    def only_the_first_moves():
        first, second = levels_of_next_frames()
        return first > 2 and second == 1 and has_said("stalled")

    wait_until(lambda: min(levels_of_next_frames()) > 2)
    Path(f"b.camera.{trouble}").touch()
    wait_until(only_the_first_moves)
    Path(f"b.camera.{trouble}").unlink()
    wait_until(lambda: min(levels_of_next_frames()) > 2 and has_said("is back"))
    Path(f"b.camera.{trouble}").touch()
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=HANG_SECONDS)
    assert process.returncode == 0


def test_options_choose_a_cameras_format_size_and_rate(with_cameras):
    def record(*words, **options):
        return weft("scale", "a.camera", "--down", 1, "--device", "cpu", "--frames", 3, "--codec",
                    "ffv1", *words, "-o", "out.mkv", env=with_cameras, **options).stderr

    said = record("--input-opt=input_format=gray", "--input-opt=video_size=48x16", "--fps", 50)
    made = probe("out.mkv")
    assert (made["pix_fmt"], made["width"], made["r_frame_rate"]) == ("gray", 48, "50/1")
    assert "gives" not in said
    said = record("--input-opt", "video_size=640x32", "--fps", 90)
    assert "gives 64x32 and not 640x32" in said and "gives 60 frames a second and not 90" in said
    assert "no input option video_sise" in record("--input-opt", "video_sise=4x4", status=1)


def test_a_stalled_pipe_is_named_and_waited_for(cleanup):
    for name in "ab":
        os.mkfifo(name)
    with open("said", "w") as log:
        process = start(cleanup, "stitch", "rig.pto", "--raw", f"gray:{WIDTH}x{HEIGHT}", "a", "b",
                        "--device", "cpu", "-o", "out.raw", stderr=log)
    frame = bytes(WIDTH * HEIGHT)
    with open("a", "wb", 0) as first, open("b", "wb", 0) as second:
        first.write(6 * frame)
        second.write(4 * frame)
        wait_until(lambda: "b: stalled" in Path("said").read_text())
        second.write(2 * frame)
    assert process.wait(HANG_SECONDS) == 0 and Path("out.raw").stat().st_size == 12 * len(frame)
    assert "b: goes on" in Path("said").read_text()


def test_a_project_may_name_a_camera_and_weft_says_so(with_cameras):
    Path("one.pto").write_text('p f2 w64 h32 v360\ni w64 h32 f4 v360 n"a.camera"\n')
    made = weft("stitch", "one.pto", "--frames", 1, "-o", "-", env=with_cameras)
    assert made.stdout and "opening the camera" in made.stderr
