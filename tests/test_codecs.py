"""The less usual ways in which FFmpeg, libvips and libtiff hand things over."""

import json
from pathlib import Path

import clips
import numpy as np
import pytest
from clips import (SAMPLES_A_SECOND, click_times, clicks, clip, copy, ffmpeg, frames_of, probe,
                   stamps)
from harness import tool
from running import preloading

pytestmark = pytest.mark.sanitize
PATTERN = ("-f", "lavfi", "-i", "testsrc=size=163x67:duration=0.08")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    clips.enter(tmp_path, monkeypatch)


@pytest.mark.parametrize("form, nearest", [
    ("nv21", "yuv420p"), ("yuv420p9le", "yuv420p10le"), ("yuv422p12le", "yuv422p16le"),
    ("gbrp", "rgb24"), ("argb", "rgba"), ("gray16be", "gray16le")])
def test_other_layouts_of_an_odd_size_come_in_the_nearest(form, nearest):
    ffmpeg(*PATTERN, "-pix_fmt", form, "-c:v", "rawvideo", "in.nut")
    wanted = ffmpeg("-i", "in.nut", "-pix_fmt", nearest, "-f", "rawvideo", "-")
    assert copy("in.nut", "-").stdout == wanted


def test_rgb_of_an_odd_size_is_stored_without_loss():
    ffmpeg(*PATTERN, "in%d.png")
    copy("in%d.png", "out.mkv", "--codec", "ffv1")
    assert copy("out.mkv", "-", "--pix-fmt", "RGB48").stdout == copy(
        "in%d.png", "-", "--pix-fmt", "rgb48le").stdout


@pytest.mark.parametrize("codec", ["flac", "libopus"])
def test_sound_that_a_mov_cannot_hold_is_encoded(codec):
    copy(clip("a.mkv", 2, sound=clicks(0.5, 2), options=["-c:a", codec]), "out.mov")
    assert probe("out.mov", "a")["codec_name"] == "aac"
    assert abs(click_times("out.mov") - (0.5, 1.5)).max() < 0.01


def test_resampled_sound_is_there_to_its_last_sample():
    clip("a.mov", 1, sound=clicks(0, 1), options=["-c:a", "pcm_s16le", "-ar", 8000])
    copy("a.mov", "out.mp4")
    assert abs(float(probe("out.mp4", "a")["duration"]) - 1) <= 0.001


def test_sound_that_changes_from_mono_to_stereo_goes_on():
    parts = [clip(f"{channels}.ts", 2, start=start, sound=clicks(0.5, 2),
                  options=["-c:a", "mp2", "-ac", channels, "-output_ts_offset", 1 + start])
             for channels, start in ((1, 0), (2, 2))]
    Path("both.ts").write_bytes(b"".join(Path(part).read_bytes() for part in parts))
    copy("both.ts", "out.mp4")
    assert abs(click_times("out.mp4") - (0.5, 1.5, 2.5, 3.5)).max() <= 1 / 30


def test_a_chapter_with_another_kind_of_sound_is_named():
    clip("a.mp4", 1, sound=clicks(0, 1))
    clip("b.mp4", 1, sound=clicks(0, 1), options=["-ar", SAMPLES_A_SECOND // 2])
    assert "the sound of b.mp4" in copy("a.mp4+b.mp4", "out.mp4").stderr


@pytest.mark.parametrize("name", ["cut.ts", "-"])
def test_a_recording_that_starts_between_key_frames_keeps_its_sound_in_step(name):
    options = ["-c:v", "libx264", "-g", 60, "-sc_threshold", 0, "-c:a", "aac"]
    clip("a.ts", 6, sound=clicks(0.5, 6), options=options)
    ffmpeg("-i", "a.ts", "-ss", 0.7, "-c", "copy", "-copyinkf", "cut.ts")
    copy(name, "out.mp4", stdin=Path("cut.ts").read_bytes())
    assert stamps(frames_of("out.mp4", clips.WIDTH))[0, 0] == 2
    assert abs(click_times("out.mp4") - (0.5, 1.5, 2.5, 3.5)).max() <= 1 / 30


def test_a_piped_jpeg_is_turned_as_its_file_is():
    ffmpeg(*PATTERN, "-frames", 1, "-pix_fmt", "yuvj444p", "a.jpg")
    tool("exiftool", "-Orientation#=6", "a.jpg")
    data = Path("a.jpg").read_bytes()
    piped, named = (np.frombuffer(copy(name, "-", "--pix-fmt", "rgb24", stdin=data).stdout, "u1")
                    for name in ("-", "a.jpg"))
    assert abs(piped.astype(int) - named).max() <= 4


@pytest.mark.parametrize("order", ["MM", "II"])
def test_exif_goes_through_a_tiff_and_back(order):
    wanted = {"Make": "Acme & <Sons>", "Artist": "Me", "DateTimeOriginal": "2020:01:02 03:04:05",
              "ExposureTime": 0.004, "ISO": 200, "GPSLatitude": 48.5, "GPSLatitudeRef": "N"}
    ffmpeg(*PATTERN, "-frames", 1, "a.jpg")
    tool("exiftool", "-n", f"-ExifByteOrder={order}", "-Orientation=6",
         *(f"-{key}={value}" for key, value in wanted.items()), "a.jpg")
    names = ["a.jpg", "b.tif", "c.tif", "d.jpg", "e.png"]
    assert [copy(*pair).stderr for pair in zip(names, names[1:])] == [""] * 4
    for tags in json.loads(tool("exiftool", "-json", "-n", *names[1:]).stdout):
        assert {key: tags.get(key) for key in wanted} == wanted and tags["Orientation"] == 1


def test_numbered_pictures_take_a_rate_and_a_percent_sign_is_not_always_a_number():
    copy(clip("a.mp4", 0.2), "shot%d.png")
    copy("shot%d.png", "out.mp4", "--fps", "24000/1001")
    assert probe("out.mp4")["r_frame_rate"] == "24000/1001"
    copy("shot0.png", "50%done.png")
    assert Path("50%done.png").exists()
    assert "--fps 0" in copy("shot%d.png", "out.mp4", "--fps", 0, status=2).stderr


@pytest.mark.parametrize("name, output", [
    ("GH010042.MP4", "GH020042.MP4"), ("GH010042.MP4+b+c.mp4", "b+c.mp4"), ("b+c.mp4#0", "b+c.mp4"),
    ("shot%02d.png", "./shot01.png"), ("shot01.png", "shot%02d.png")])
def test_no_chapter_or_numbered_picture_of_an_input_is_replaced(name, output):
    copy(clip("b+c.mp4", 0.1), "shot%02d.png")
    for chapter in ("GH010042.MP4", "GH020042.MP4"):
        Path(chapter).write_bytes(Path("b+c.mp4").read_bytes())
    assert "both an input and an output" in copy(name, output, status=2).stderr


def test_a_text_file_is_no_video():
    Path("notes.txt").write_text("Take the left camera first.\n" * 40)
    assert "notes.txt: is text" in copy("notes.txt", "out.png", status=1).stderr


def test_pixels_that_are_not_square_stay_so():
    copy(clip("a.mp4", 0.1, options=["-vf", "setsar=4/3"]), "out.mp4")
    assert probe("out.mp4")["sample_aspect_ratio"] == "4:3"


def test_conventions_of_other_programs_work_or_are_explained():
    Path("12:30").mkdir()
    copy(clip("a.mp4", 3), "12:30/out.m3u8", "--codec-opt", "b:v=100k")
    assert len(frames_of("./12:30/out.m3u8", clips.WIDTH)) == 90
    assert "crf=" in copy("a.mp4", "out.mp4", "--quality", 50).stderr
    ffmpeg("-f", "lavfi", "-i", "testsrc2=duration=1", "-crf", 0, "big.mov")
    assert "cannot be piped" in copy("-", "out.mp4", stdin=Path("big.mov").read_bytes(),
                                     status=1).stderr


@pytest.mark.plain
def test_a_quantizer_puts_nvenc_into_its_constant_mode():
    if b"h264_nvenc" not in ffmpeg("-encoders"):
        pytest.skip("FFmpeg has no NVENC")
    said = copy(clip("a.mp4", 0.1), "out.mp4", "--codec", "h264_nvenc", "--codec-opt", "qp=23",
                env=preloading("encoder"), status=None).stderr
    options = said.splitlines()[0].split()
    assert {"rc=constqp", "qp=23"} <= set(options) and "cq=19" not in options
