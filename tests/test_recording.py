"""What was recorded stays playable, however the process ends, and nothing else is replaced."""

import fcntl
import os
import random
import signal
import subprocess
import termios
from pathlib import Path

import clips
import numpy as np
import pytest
from clips import WIDTH, clicks, clip, copy, frames_of, probe, stamps
from harness import run, weft
from running import HANG_SECONDS, preloading, start, wait_until

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("among_clips")]
RAW = ["--raw", "gray:64x32"]


def record(cleanup, output, *words, **options):
    return start(cleanup, "scale", "-", "--down", 1, "--device", "cpu", *words, "-o", output,
                 stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, **options)


def feed(process, data):
    """Sends the data, and waits until the process has done all that it can with it."""
    def is_idle():
        unread = fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))
        threads = Path(f"/proc/{process.pid}/task").glob("*/stat")
        return not any(unread) and all(") S " in path.read_text() for path in threads)

    process.stdin.write(data)
    looks = []
    wait_until(lambda: looks.append(is_idle()) or looks[-3:] == [True] * 3)


def count_playable(path, rate=30):
    """How many frames a player gets. They must be the first ones, in order."""
    data = run("ffmpeg", "-v", "quiet", "-i", path, "-vsync", "passthrough", "-f", "rawvideo",
               "-pix_fmt", "gray", "-", status=None).stdout
    assert data, f"{path} does not play"
    times = stamps(np.frombuffer(data, np.uint8).reshape(-1, clips.HEIGHT, WIDTH))[:, 0]
    # The last few may lack the frames that were coded after them and are shown before them.
    assert abs(times - np.arange(len(times)) / rate)[:-4].max() < 0.002
    return len(times)


@pytest.mark.plain
@pytest.mark.parametrize("output, rate, words", [
    ("out.mp4", 30, ""), ("out.mp4", 60, "--threads 16"), ("out.mp4", 20, "--threads 16"),
    ("out.mp4", 2, ""), ("out.mov", 25, "--pix-fmt yuv420p10le"), ("out.m4v", 30, ""),
    ("out.mkv", 30, ""), ("out.webm", 24, ""), ("out.ts", 30, ""), ("out.avi", 30, ""),
    ("out.flv", 30, ""), ("out.y4m", 30, "")])
def test_a_kill_at_a_random_moment_loses_under_three_seconds(cleanup, output, rate, words):
    moments = random.Random(f"{output}{rate}")
    Path(output).write_text("older")
    for partial in (".partial.", ".partial-2."):
        count = moments.randrange(4 * rate, 12 * rate)
        process = record(cleanup, output, *RAW, "--fps", rate, *words.split())
        feed(process, clips.stamped(np.arange(count) / rate).tobytes())
        process.send_signal(moments.choice([signal.SIGKILL, signal.SIGUSR1, signal.SIGALRM]))
        assert process.wait(HANG_SECONDS) < 0 and Path(output).read_text() == "older"
        assert count_playable(output.replace(".", partial), rate) >= count - 3 * rate


@pytest.mark.plain
@pytest.mark.parametrize("sound_seconds", [10, 2])
@pytest.mark.parametrize("output", ["out.mp4", "out.mkv"])
def test_sound_survives_a_kill_and_holds_no_picture_back(cleanup, output, sound_seconds):
    clip("a.nut", 10, sound=clicks(0.5, sound_seconds), options=["-c:v", "ffv1", "-c:a", "aac"])
    process = record(cleanup, output)
    feed(process, Path("a.nut").read_bytes())
    process.kill()
    process.wait()
    kept = output.replace(".", ".partial.")
    assert count_playable(kept) >= 7 * 30
    heard = clips.click_times(kept) - float(probe(kept)["start_time"])
    assert len(heard) >= min(sound_seconds, 7) and abs(heard % 1 - 0.5).max() < 1 / 30


@pytest.mark.plain
def test_a_recording_reaches_the_disk_while_it_runs(cleanup):
    process = record(cleanup, "out.mp4", *RAW, env=preloading("disk"))
    feed(process, clips.stamped(np.arange(300) / 30).tobytes())
    survivor = Path("survivor")
    wait_until(lambda: survivor.exists()
               and survivor.stat().st_size == Path("out.partial.mp4").stat().st_size)
    assert count_playable(survivor) >= 210


def top_boxes(path):
    data, at = Path(path).read_bytes(), 0
    while at < len(data):
        yield data[at + 4:at + 8].decode()
        at += int.from_bytes(data[at:at + 4], "big")


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.m4v"])
def test_a_finished_file_is_an_ordinary_one(output):
    assert copy(clip("a.mp4", 3, sound=clicks(0.5, 3)), output).stderr == ""
    assert [box for box in top_boxes(output) if box not in "free wide"] == ["ftyp", "moov", "mdat"]
    assert b"mvex" not in Path(output).read_bytes() and count_playable(output) == 90
    made = probe(output)
    assert (float(made["start_time"]), float(made["duration"])) == (0, 3)
    assert [path.name for path in Path().glob("*out*")] == [output]


@pytest.mark.plain
def test_with_no_room_for_a_copy_the_fragments_are_the_output():
    Path("full").touch()
    assert "stays in fragments" in copy(clip("a.mp4", 3), "out.mp4", env=preloading("disk")).stderr
    assert count_playable("out.mp4") == 90 and len(list(Path().glob("*out*"))) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_only_ctrl_c_ends_a_job_that_is_not_live_with_success(cleanup, number):
    Path("out.mp4").write_text("older")
    process = record(cleanup, "out.mp4", *RAW,
                     preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    feed(process, clips.stamped(np.arange(100) / 30).tobytes())
    process.send_signal(number)
    assert process.wait(HANG_SECONDS) == 1 and b"out.partial.mp4" in process.stderr.read()
    assert Path("out.mp4").read_text() == "older" and count_playable("out.partial.mp4") >= 95


def test_nohup_keeps_a_job_running(cleanup):
    process = record(cleanup, "out.mp4", *RAW,
                     preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    frames = clips.stamped(np.arange(60) / 30)
    feed(process, frames[:30].tobytes())
    process.send_signal(signal.SIGHUP)
    process.communicate(frames[30:].tobytes(), timeout=HANG_SECONDS)
    assert process.returncode == 0 and count_playable("out.mp4") == 60


def damage(name, *fractions):
    data = bytearray(Path(name).read_bytes())
    for fraction in fractions:
        at = int(len(data) * fraction)
        data[at:at + 400] = np.random.default_rng(1).bytes(400)
    Path(name).write_bytes(data)
    return name


def damaged_clip(name="a.mp4", seconds=12, fractions=(0.6,)):
    return damage(clip(name, seconds, options=["-c:v", "libx264", "-crf", 5, "-movflags",
                                               "faststart"]), *fractions)


@pytest.mark.parametrize("output", ["out.mp4", "out.gif", "out.avi", "out.yuv", "out.m3u8"])
def test_every_type_keeps_its_partial_file_and_no_run_replaces_one(output):
    source, first = damaged_clip(), Path(output.replace(".", ".partial."))
    Path(output).write_text("older")
    assert str(first) in copy(source, output, status=1).stderr
    kept = {path: path.read_bytes() for path in Path().glob("out*")}
    assert ".partial-2." in copy(source, output, "--start", 1, status=1).stderr
    assert all(path.read_bytes() == data for path, data in kept.items())
    assert kept[Path(output)] == b"older"
    assert len(kept[first]) > 10 ** 5 if "yuv" in output else len(frames_of(first, WIDTH)) > 100


def test_an_input_with_the_partial_name_is_left_alone():
    data = Path(clip("out.partial.mp4", 1)).read_bytes()
    copy("out.partial.mp4", "out.mp4")
    assert Path("out.partial.mp4").read_bytes() == data and count_playable("out.mp4") == 30


def test_older_numbered_pictures_stay_until_a_run_succeeds():
    source = damaged_clip(seconds=3, fractions=[0.8])
    for number in range(4):
        Path(f"shot{number}.pgm").write_text("older")
    assert "shot0.partial.pgm" in copy(source, "shot%d.pgm", status=1).stderr
    assert Path("shot3.pgm").read_text() == "older" and Path("shot3.partial.pgm").exists()
    assert "shot2.pgm and any later" in copy(source, "shot%d.pgm", "--frames", 2).stderr
    assert Path("shot1.pgm").read_bytes() == Path("shot1.partial.pgm").read_bytes()
    assert not list(Path().glob("*partial-2*"))


@pytest.mark.parametrize("output", ["100%d.m3u8", "out.mpd"])
def test_a_playlist_lists_every_segment_and_replaces_no_input(output):
    source = clip("a.ts", 14, options=["-c:v", "libx264"])
    source = Path(source).rename("100_d0.ts")
    data = source.read_bytes()
    for _ in range(2):
        copy(source, output)
        assert count_playable(Path(output).resolve()) == 420 and source.read_bytes() == data
    assert not list(Path().glob("*partial*"))


def test_segments_that_an_option_names_replace_no_file():
    data = Path(clip("s1.ts", 5, options=["-c:v", "libx264"])).read_bytes()
    said = copy("s1.ts", "out.m3u8", "--format-opt", "hls_segment_filename=s%d.ts", status=1).stderr
    assert "s1.ts: a segment would replace" in said and Path("s1.ts").read_bytes() == data


@pytest.mark.parametrize("name", ["a.flv", "a.avi", "a.mpg"])
def test_a_file_that_is_cut_off_is_named_and_promises_no_later_start(name):
    data = Path(clip(name, 10, sound=clicks(0, 10), options=["-q:v", 2])).read_bytes()
    assert copy(name, "out.mp4").stderr == ""
    Path(name).write_bytes(data[:len(data) // 2])
    said = copy(name, "out.mp4", status=None).stderr
    # A program stream states no length, so it shows a cut only if that falls inside a picture.
    assert ("cut off" in said or name == "a.mpg") and "--start" not in said


def test_a_playlist_from_a_pipe_can_be_watched_while_it_grows(cleanup):
    Path("out.m3u8").write_text("older")
    process = record(cleanup, "out.m3u8", *RAW)
    feed(process, clips.stamped(np.arange(300) / 30).tobytes())
    process.kill()
    process.wait()
    assert Path("out.partial.m3u8").read_text() == "older"
    listed = [line for line in Path("out.m3u8").read_text().split() if line.endswith(".ts")]
    assert count_playable("concat:" + "|".join(listed)) >= 210


@pytest.mark.parametrize("output", ["out.mp4", "out.png"])
def test_a_link_to_a_file_yet_to_come_is_written_through(output):
    os.makedirs("big/disk")
    os.symlink("big/link", output)
    os.symlink(f"disk/{output}", "big/link")
    copy(clip("a.mp4", 0.1), output)
    assert os.path.islink(output) and os.listdir("big/disk") == [output]


@pytest.mark.parametrize("name, offset", [("a.mp4", 0), ("a.mkv", 1.25)])
def test_the_message_gives_a_start_that_is_past_the_damage(name, offset):
    words = ["stitch", "rig.pto", clip("b.mp4", 12, start=offset, sound=clicks(offset, 12)),
             damaged_clip(name), "--sync", f"0,{offset}", "--device", "cpu", "-o", "out.mp4"]
    said = weft(*words, status=1).stderr
    resume = float(said.split("--start ")[1].split()[0])
    assert 0 < resume - len(frames_of("out.partial.mp4")) / 30 < 5
    assert f"--start {resume:.3f}" in weft(*words, "--start", resume - 0.1, status=1).stderr
    assert "damaged" not in weft(*words, "--start", resume, "--frames", 30).stderr
    shown = stamps(frames_of("out.mp4")) - offset - resume
    assert abs(shown - np.arange(30)[:, None] / 30).max() < 0.02


@pytest.mark.parametrize("words, said", [
    ("-o out.jgp", "extension"), ("-o nowhere/out.mp4", "folder"),
    ("-o out.mp4 --codec-opt preset=fastest", "preset"), ("-o out.mp4 --codec ffvhuff", ".mkv"),
    ("-o out.mp4 --format-opt movflag=1", "no option movflag"),
    ("-o out.mp4 --format-opt movflags=fastest", "fastest"),
    ("-o out.webm --codec libx264", ".mkv"), ("-o out.webp --width 20000", "--width"),
    ("-o out.jpg --format-opt a=b", "still"), ("-o out.mp4 --also 2:small.jgp", "small.jgp")])
def test_an_output_is_checked_before_any_input_is_opened(words, said):
    message = weft("stitch", "gone1.jpg", "gone2.jpg", *words.split(), status=1).stderr
    assert said in message and "gone" not in message and "Generic" not in message


@pytest.mark.plain  # x264 leaks its parameters when it refuses them.
def test_codec_options_that_need_a_large_picture_pass_the_check():
    clip("a.mp4", 0.1, options=["-s", "64x512"])
    copy("a.mp4", "out.mp4", "--codec-opt", "x264-params=crop-rect=0,128,0,128")
    assert b"x264" in Path("out.mp4").read_bytes()


def test_format_options_reach_the_muxer():
    source = clip("a.mp4", 5)
    copy(source, "out.mp4", "--format-opt", "brand=mp42", "--format-opt", "movflags=+faststart")
    assert Path("out.mp4").read_bytes()[8:12] == b"mp42" and count_playable("out.mp4") == 150
    copy(source, "out.mp4", "--format-opt", "movflags=frag_keyframe+empty_moov")
    assert "moof" in top_boxes("out.mp4") and count_playable("out.mp4") == 150
    copy(source, "out.m3u8", "--format-opt", "hls_time=4")
    assert Path("out.m3u8").read_text().count(".ts") == 2


def test_the_cause_survives_a_long_name():
    folder = Path(*["é" * 120] * 8)
    folder.mkdir(parents=True)
    said = copy(folder / "gone.mp4", "out.mp4", status=1).stderr
    assert "gone.mp4: cannot open it: No such file" in said and "\ufffd" not in said
    output = folder / ("é" * 125 + ".mp4")
    copy(clip("a.mp4", 0.1), output)
    assert os.listdir(folder) == [output.name]
