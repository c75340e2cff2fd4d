"""What every command shares, and how `weft stitch` goes from its words to its files."""

import json
import os
import pty
import re
import subprocess
import time
from pathlib import Path

import harness
import numpy as np
import pytest
import ring
from harness import weft

pytestmark = pytest.mark.sanitize
RAW = f"bgr24:{ring.CAMERA_WIDTH}x{ring.HEIGHT}@10"
PLAIN = ("--seam", "centre", "--exposure", "none")


def write_raw_videos(frames):
    scenes = [ring.scene(seed=seed) for seed in range(frames)]
    for index, name in enumerate(("a.raw", "b.raw")):
        Path(name).write_bytes(b"".join(ring.cameras(scene)[index].tobytes() for scene in scenes))
    return np.array(scenes)


def test_help_fits_a_terminal_and_has_an_example():
    names = re.findall(r"^  ([a-z]+)  ", weft("--help").stdout.decode(), re.MULTILINE)
    assert set(names) == {"stitch", "reframe", "calibrate", "blend", "demosaic", "scale", "edges",
                          "view", "info", "devices", "batch"}
    for name in names:
        text = weft(name, "--help").stdout.decode()
        assert f"weft {name}" in text.split("Examples:")[1]
        assert max(map(len, text.splitlines())) <= 80, name


def test_version():
    assert re.fullmatch(rb"weft \d+\.\d+\.\d+\n", weft("--version").stdout)


@pytest.mark.both_builds
def test_devices_lists_what_the_library_has():
    lines = weft("devices").stdout.decode().splitlines()
    assert [line.split()[0] for line in lines] == harness.devices()
    assert sum(line.endswith("(auto)") for line in lines) == 1


@pytest.mark.parametrize("words, said", [
    ("", "Usage"),
    ("stich", "stich: no such command"),
    ("stitch rig.pto", "-o FILE"),
    ("stitch -o out.png", "no input"),
    ("stitch rig.pto -o", "-o: expected FILE"),
    ("stitch rig.pto -o out.png --wid 100", "--wid: no such option"),
    ("stitch rig.pto -o out.png --width 10px", "--width 10px: expected a whole number"),
    ("stitch rig.pto -o out.png --width 100 --size 100x50", "--size and --width"),
    ("stitch rig.pto -o out.png --yaw 1,5", "decimal point"),
    ("stitch rig.pto -o out.png --yaw nan", "--yaw nan"),
    ("stitch rig.pto -o out.png --seam best", "auto|hold|centre"),
    ("stitch rig.pto -o out.png --pix-fmt rgb", "rgb24"),
    ("stitch rig.pto -o out.png --raw nv12", "--raw nv12"),
    ("stitch rig.pto -o out.png --also 65:small.png", "1 to 64"),
    ("stitch rig.pto -o out.png --also 2:./out.png", "two outputs"),
    ("stitch rig.pto -o out.png --quiet=yes", "takes no value"),
])
def test_wrong_usage(panorama, words, said):
    result = weft(*words.split(), status=2)
    assert said in result.stderr and not result.stdout and not Path("out.png").exists()


def test_a_project_from_another_folder(panorama, tmp_path):
    result = weft("stitch", tmp_path / "rig.pto", "-o", tmp_path / "out.png", cwd="/")
    assert ring.distance(ring.read("out.png"), panorama) <= 1
    assert result.stderr == "" and result.stdout == b""


def test_inputs_take_the_place_of_the_projects_pictures(panorama):
    os.rename("a.png", "-left.png")
    weft("stitch", "--rig=rig.pto", "-oout.png", "--", "b.png", "-left.png")
    assert ring.distance(ring.read("out.png"), np.roll(panorama, ring.WIDTH // 2, axis=1)) <= 1


def test_cameras_that_name_one_picture_share_an_input(panorama):
    Path("rig.pto").write_text(ring.PROJECT.replace("b.png", "a.png"))
    shared, apart = (weft("stitch", "rig.pto", *names, "-o", "-").stdout
                     for names in (["b.png"], ["b.png", "b.png"]))
    assert shared == apart and len(shared) == panorama.size


def test_view_options(panorama):
    weft("stitch", "rig.pto", "--yaw", "-45", "-o", "out.png")
    assert ring.distance(ring.read("out.png"), np.roll(panorama, ring.WIDTH // 8, axis=1)) <= 1
    weft("stitch", "rig.pto", "--width", 100, "-o", "out.png", "--also", "3:small.png")
    assert ring.read("out.png").shape == (50, 100, 3)
    assert ring.read("small.png").shape == (17, 34, 3)


def test_transparent_pixels_are_left_out(panorama):
    picture = np.dstack([ring.read("a.png"), np.full((ring.HEIGHT, ring.CAMERA_WIDTH), 255, "u1")])
    picture[40:80, -24:] = (255, 0, 255, 0)
    ring.write("a.png", picture)
    weft("stitch", "rig.pto", "--seam", "centre", "-o", "out.png")
    result = ring.read("out.png")
    assert ring.distance(result[..., :3], panorama) <= 2 and result[..., 3].min() == 255


def test_the_richest_input_sets_the_format(panorama):
    ring.write("b.png", ring.read("b.png").astype(np.uint16) * 257)
    weft("stitch", "rig.pto", "-o", "out.png")
    result = ring.read("out.png")
    assert result.dtype == np.uint16 and ring.distance(result, panorama.astype(int) * 257) <= 257


def test_part_of_headerless_video_through_pipes_with_stats(panorama):
    scenes = write_raw_videos(6)
    result = weft("stitch", "rig.pto", "--raw", RAW, "-", "b.raw", "--start", "0:00.2", "--frames",
                  3, *PLAIN, "--device", "cpu:scalar", "--stats", "stats.json", "-o", "-",
                  stdin=Path("a.raw").read_bytes())
    frames = np.frombuffer(result.stdout, np.uint8).reshape(-1, *panorama.shape)
    assert ring.distance(frames, scenes[2:5]) <= 1
    stats = json.loads(Path("stats.json").read_text())
    assert (stats["frames"], stats["device"]) == (3, "cpu:scalar")
    assert stats["setup_ms"] > 0 and stats["ms_p99"] >= stats["ms_per_frame"] > 0


def test_a_still_from_video_is_the_frame_at_the_start(panorama):
    scenes = write_raw_videos(3)
    words = ("stitch", "rig.pto", "--raw", RAW, "a.raw", "b.raw", *PLAIN, "-o", "out.png")
    assert "one picture" in weft(*words, "--start", 0.1).stderr
    assert ring.distance(ring.read("out.png"), scenes[1]) <= 1
    assert weft(*words, "-q").stderr == ""
    assert "shot%04d.png" in weft(*words, "--frames", 2, status=2).stderr
    assert "--start" in weft(*words, "--start", 9, status=1).stderr


def test_dump_makes_its_folder_and_changes_no_byte(panorama):
    plain, dumped = (weft("stitch", "rig.pto", "-o", "-", *more).stdout
                     for more in ([], ["--dump", "deep/down"]))
    assert plain == dumped
    assert len([ring.read(path) for path in Path("deep/down").glob("*.png")]) > 2


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    words = [harness.WEFT, "scale", "--raw", "gray:8x8", "-", "--down", "2", "-o", "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=theirs,
                          bufsize=0) as process:
        os.set_blocking(ours, False)
        shown, deadline = b"", time.monotonic() + 60
        with open(ours, "rb", buffering=0) as terminal:
            while b"a second" not in shown and time.monotonic() < deadline:
                process.stdin.write(bytes(64))
                time.sleep(0.05)
                shown += terminal.read() or b""
    os.close(theirs)
    assert re.search(rb"frame \d+, [\d.]+ a second", shown) and process.returncode == 0
