"""A camera that is lost: what stands in for it, and what the run says of it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from clips import HEIGHT, WIDTH, clip, stamped, stamps
from harness import need, weft
from running import start
from test_live import CLIP_SECONDS, QUICK, Camera, interrupt, shown_times

pytestmark = pytest.mark.usefixtures("among_clips")
EXCLUDE = ["--on-loss", "exclude", "--pix-fmt", "gray", "--stats", "stats.json"]


def stitched(*words):
    """Returns the frames, what was said, and each camera's spans."""
    said = weft("stitch", *words, "-o", "out.raw").stderr
    frames = np.fromfile("out.raw", np.uint8).reshape(-1, HEIGHT, 2 * WIDTH)
    return frames, said, json.loads(Path("stats.json").read_text())["cameras"]


def ending_early():
    """Two cameras, of which the second ends after 6 frames of 10."""
    for name, count in ("a.raw", 10), ("b.raw", 6):
        stamped(np.arange(count) / 10).tofile(name)
    return ["a.raw", "b.raw", "--raw", f"gray:{WIDTH}x{HEIGHT}@10"]


def test_a_camera_that_ends_is_held_or_excluded():
    frames, said, cameras = stitched("rig.pto", *ending_early(), *EXCLUDE[2:])
    assert "b.raw: ends early at 0.600 s; keeping its last frame" in said
    assert list(stamps(frames)[5:, 1]) == [0.5] * 5
    assert cameras == [[{"frames": [0, 9], "times": [0, 0.9]}],
                       [{"frames": [0, 5], "times": [0, 0.5]},
                        {"frames": [6, 9], "times": [0.5, 0.5]}]]
    excluded, said, cameras = stitched("rig.pto", *ending_early(), *EXCLUDE)
    assert "b.raw: ends early at 0.600 s; going on without it" in said
    assert (excluded[:6] == frames[:6]).all() and not excluded[6:, :, WIDTH:].any()
    assert (excluded[:, :, :WIDTH] == frames[:, :, :WIDTH]).all()
    assert cameras[1][1:] == [{"frames": [6, 9], "times": None}]


def test_a_run_may_start_after_a_camera_has_ended():
    frames, _, cameras = stitched("rig.pto", *ending_early(), *EXCLUDE, "--start", 0.8)
    assert stamps(frames).tolist() == [[0.8, 0], [0.9, 0]]
    assert cameras == [[{"frames": [8, 9], "times": [0.8, 0.9]}],
                       [{"frames": [8, 9], "times": None}]]


def test_only_a_long_gap_excludes_a_camera():
    """It drops one frame, then slows to a sixth of its rate, and then stops for two seconds."""
    need("ffmpeg")
    kept = "select='lt(n,9)+between(n,10,19)+lt(n,44)*not(mod(n,6))+gte(n,100)'"
    clip("b.mkv", 4, options=["-vf", kept, "-vsync", "passthrough", "-c:v", "ffv1"])
    frames, said, cameras = stitched("rig.pto", clip("a.mkv", 4, options=["-c:v", "ffv1"]), "b.mkv",
                                     *EXCLUDE)
    (first, last), = [span["frames"] for span in cameras[1] if span["times"] is None]
    assert 50 < first < 60 and last == 99
    assert "going on without it until it is back" in said and "is back at 3.333 s" in said
    told = np.concatenate([np.linspace(*(span["times"] or [0, 0]), np.ptp(span["frames"]) + 1)
                           for span in cameras[1]])
    assert abs(told - stamps(frames)[:, 1]).max() < 0.002


@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_live_camera_is_excluded_until_it_is_back(cleanup, hangs_up):
    need("ffmpeg")
    steady = Camera(cleanup, clip("a.ts", CLIP_SECONDS, options=QUICK))
    shaky = Camera(cleanup, "a.ts", hangs_up=hangs_up)
    with open("said", "w") as log:
        process = start(cleanup, "stitch", "rig.pto", steady.url, shaky.url, "--device", "cpu",
                        *EXCLUDE, "-o", "-", stdout=subprocess.PIPE, stderr=log)
    frames = shown_times(process, 2 * WIDTH)

    def watch_until(is_shown, words=""):
        """A black half shows the time 0."""
        while (next(frames)[1] > 0) != is_shown or words not in Path("said").read_text():
            pass

    watch_until(True)
    shaky.playing = None
    watch_until(False, "going on without it until it is back")
    shaky.playing = "a.ts"
    watch_until(True, f"{shaky.url}: is back")
    interrupt(process)
    assert "keeping its last frame" not in Path("said").read_text()
    spans = json.loads(Path("stats.json").read_text())["cameras"][1]
    assert any(span["times"] is None for span in spans[1:-1])
