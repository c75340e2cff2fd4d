"""Frames are paired by their time, and sound stays with them."""

import shutil
from pathlib import Path

import clips
import numpy as np
import pytest
from clips import SAMPLES_A_SECOND, click_times, clicks, clip, ffmpeg, frames_of, probe, stamps
from harness import ROOT, WEFT, need, run, weft

pytestmark = pytest.mark.usefixtures("among_clips")
HALF_A_FRAME = 1 / 60 + 0.001


def stitch(*words, output="out.mp4"):
    """The times that each frame shows, and what was said."""
    said = weft("stitch", "rig.pto", *words, "-o", output).stderr
    return stamps(frames_of(output)), said


def assert_steady(times, start, count):
    assert len(times) == count
    assert abs(times - (start + np.arange(count) / 30)[:, None]).max() <= HALF_A_FRAME


@pytest.mark.parametrize("rate, name", [(29.83, "b.mp4"), (60, "b.mkv"), (30, "b.ts"),
                                        (50, "b.avi")])
def test_other_rates_are_paired_to_the_end(rate, name):
    assert_steady(stitch(clip("a.mp4", 20), clip(name, 20, rate))[0], 0, 600)


def test_a_variable_rate_with_a_gap():
    kept = "select='not(between(t,2,2.99))*(lt(t,4)+not(mod(n,2)))'"
    times, said = stitch(clip("a.mp4", 6),
                         clip("b.mkv", 6, 60, options=["-vf", kept, "-vsync", "vfr"]))
    assert "b.mkv: has a gap at 2.0" in said and (times[61:89, 1] == 1.983).all()
    assert abs(np.diff(np.delete(times, np.s_[60:90], 0))).max() <= HALF_A_FRAME


@pytest.mark.parametrize("offsets, starts", [("2.37,0", (0, 2.37)), ("0,2.37", (2.37, 0)),
                                             ("0,-2.37", (0, 2.37))])
def test_offsets_by_hand_and_a_camera_that_ends_early(offsets, starts):
    times, said = stitch(clip("a.mp4", 6, start=starts[0]), clip("b.mp4", 6, start=starts[1]),
                         "--sync", offsets)
    assert_steady(times[:108], 2.37, 108)
    assert len(times) == 180 and f"{'ab'[starts.index(0)]}.mp4: ends early" in said
    assert np.ptp(times[112:, starts.index(0)]) == 0


def murmur(random, seconds):
    """Noise that swells and fades."""
    count = round(seconds * SAMPLES_A_SECOND)
    swell = np.interp(np.arange(count), np.linspace(0, count, 5 * int(seconds)),
                      random.random(5 * int(seconds)))
    return 0.1 * swell * np.convolve(random.standard_normal(count), np.ones(6) / 3, "same")


@pytest.mark.parametrize("lag", [2.37, -2.37, 59.5, -60])
def test_sound_gives_the_offset_through_other_noise(lag):
    random = np.random.default_rng(1)
    world, starts = murmur(random, abs(lag) + 5), (max(-lag, 0), max(lag, 0))
    for name, start in zip("ab", starts):
        heard = world[round(start * SAMPLES_A_SECOND):]
        clip(f"{name}.mp4", len(heard) / SAMPLES_A_SECOND, start=start,
             options=["-preset", "ultrafast"],
             sound=heard + murmur(random, abs(lag) + 6)[:len(heard)])
    times, said = stitch("a.mp4", "b.mp4", "--sync", "audio", "--frames", 20)
    assert_steady(times, abs(lag), 20)
    assert "confidence" in said and abs(float(said.split("offset ")[1].split()[0]) + lag) < 0.002


@pytest.mark.parametrize("kind", ["unrelated", "ticking", "hushed", "missing"])
def test_a_guess_is_refused(kind):
    random = np.random.default_rng(2)
    one, other = {"unrelated": (murmur(random, 9), murmur(random, 9)),
                  "missing": (murmur(random, 9), None),
                  "ticking": (clicks(0, 9), clicks(0.3, 9)),
                  "hushed": (murmur(random, 9), np.zeros(9999))}[kind]
    said = weft("stitch", "rig.pto", clip("a.mp4", 9, sound=one), clip("b.mp4", 9, sound=other),
                "--sync", "audio", "-o", "out.mp4", status=1).stderr
    assert said.startswith("weft: b.mp4: ") and "by hand" in said and not Path("out.mp4").exists()


def test_one_silent_camera_of_three_is_named():
    Path("rig.pto").write_text(clips.PROJECT + "i w64 h32 f4 v90 y180\n")
    world = murmur(np.random.default_rng(3), 6)
    times, said = stitch(clip("a.mp4", 6, sound=world),
                         clip("b.mp4", 4, start=2, sound=world[96000:]), clip("c.mp4", 6), "--sync",
                         "audio")
    assert_steady(times, 2, 120)
    assert "c.mp4: is silent" in said


def chapters(names, lengths, **options):
    for name, start, length in zip(names, np.cumsum([0, *lengths]), lengths):
        clip(name, length, start=start, sound=clicks(start, length), **options)
    return "+".join(names)


@pytest.mark.parametrize("output, start, codec", [("out.mp4", 0, "aac"), ("out.mp4", 3.4, "aac"),
                                                  ("out.mkv", 1.5, "aac"),
                                                  ("out.webm", 3.4, "opus")])
def test_chapters_make_one_timeline_and_every_click_meets_its_flash(output, start, codec):
    chapters(["GH010042.MP4", "GH020042.MP4", "GH030042.MP4"], [2.3, 3.1, 4.1])
    other = chapters(["b1.mkv", "b+2.mkv"], [4.7, 4.8])
    times, said = stitch("GH010042.MP4", other, "--start", start, output=output)
    assert_steady(times, start, round((9.5 - start) * 30))
    assert said == "" and probe(output, "a")["codec_name"] == codec
    heard = click_times(output) + start
    assert abs(heard - np.arange(np.ceil(start), 10)).max() <= HALF_A_FRAME
    assert abs(len(clips.sound_of(output)) / SAMPLES_A_SECOND - len(times) / 30) <= 1 / 30


def test_the_first_gopro_naming_and_a_missing_chapter():
    chapters(["GOPR0007.MP4", "GP010007.MP4"], [1, 1])
    assert_steady(stitch("GOPR0007.MP4", "GOPR0007.MP4+GP010007.MP4")[0], 0, 60)
    assert "gone.mp4" in weft("scale", "GOPR0007.MP4+gone.mp4", "--down", 1, "-o", "x.mp4",
                              status=1).stderr


def test_sound_is_copied_from_the_chosen_camera():
    inputs = (clip("a.mov", 3, sound=clicks(0.5, 3), options=["-c:a", "pcm_s16le"]),
              clip("b.mp4", 3, sound=clicks(0, 3)))
    stitch(*inputs)
    assert abs(click_times("out.mp4") - (0.5, 1.5, 2.5)).max() < 0.005
    stitch(*inputs, "--sound", 2)
    packets = [
        ffmpeg("-i", name, "-vn", "-c", "copy", "-f", "adts", "-") for name in ("out.mp4", "b.mp4")]
    assert len(packets[0]) > 0.98 * len(packets[1]) and packets[0] in packets[1]
    stitch(*inputs, "--sound", "none")
    assert probe("out.mp4", "a") == {}


def test_a_piped_video_keeps_its_sound():
    data = Path(clip("a.ts", 3, sound=clicks(0.5, 3), options=["-c:a", "aac"])).read_bytes()
    weft("scale", "-", "--down", 1, "-o", "out.mp4", stdin=data)
    assert_steady(stamps(frames_of("out.mp4", clips.WIDTH)), 0, 90)
    assert abs(click_times("out.mp4") - (0.5, 1.5, 2.5)).max() <= 1 / 30


def test_numbered_pictures_are_a_video():
    weft("scale", clip("a.mp4", 1), "--down", 1, "-o", "shot%03d.png")
    assert_steady(stitch("a.mp4", "shot%03d.png", "--start", 0.5)[0], 0.5, 15)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.h264"])
def test_a_range_is_frame_exact(name):
    clip(name, 6, options=["-c:v", "libx264"])
    for first in (1, 24, 25, 26, 113):
        made = weft("scale", name, "--down", 1, "--pix-fmt", "gray", "--start", first / 30,
                    "--frames", 3, "-o", "-")
        assert_steady(stamps(np.frombuffer(made.stdout, np.uint8).reshape(-1, 32, 64)), first / 30,
                      3)


@pytest.mark.slow
def test_the_recipe_for_several_machines_loses_no_frame_and_shows_no_join(tmp_path):
    from filming import film
    need("parallel")
    film(tmp_path, "dual", 384, 100, distance=4, exposure=0.4, noise=1)
    words = ["rig.pto", "cam0.mp4", "cam1.mp4", "--codec", "ffv1"]
    weft("stitch", *words, "-o", "whole.mkv")
    path = f"{WEFT.parent}:{Path(shutil.which('parallel')).parent}"
    run(ROOT / "examples/spread.sh", "joined.mkv", "cam0.mp4", 35, *words,
        env={"PATH": path, "HOME": tmp_path})
    whole, joined = (
        np.frombuffer(ffmpeg("-i", name, "-vsync", "passthrough", "-f", "rawvideo", "-"),
                      np.uint8).reshape(-1, 384 * 288).astype(int)
        for name in ("whole.mkv", "joined.mkv"))
    assert len(joined) == len(whole) == 100 and abs(joined - whole).max() <= 4
