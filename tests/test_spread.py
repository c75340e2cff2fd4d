"""examples/spread.sh: the names that it takes, the files that it spares and what it carries on."""

import json
import os
import shutil
from pathlib import Path

import clips
import numpy as np
import pytest
from harness import ROOT, WEFT, need, run, tool


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    need("parallel")
    clips.enter(tmp_path, monkeypatch)
    clips.clip("a.mp4", 0.2)
    shutil.copy("a.mp4", "b.mp4")


def spread(output, first, *words, **options):
    environment = os.environ | {"PATH": f"{WEFT.parent}:{os.environ['PATH']}", "HOME": os.getcwd()}
    return run(ROOT / "examples/spread.sh", output, first, 4, *words, "--device", "cpu",
               env=environment, **options)


def test_it_takes_the_names_that_weft_takes():
    name = "10:15 {1}'s $x.mp4"
    os.rename("a.mp4", name)
    spread("-12:30.mp4", name, "rig.pto", name, "b.mp4")
    times = clips.stamps(clips.frames_of("./-12:30.mp4"))
    assert len(times) == 6 and abs(times - np.arange(6)[:, None] / 30).max() < 0.001


@pytest.mark.parametrize("output, words", [
    ("b.mp4", "rig.pto a.mp4 a.mp4+b.mp4"), ("link.mp4", "own.pto"),
    ("own.pto", "own.pto"), ("a.mp4", "rig.pto b.mp4 b.mp4"),
    ("b.mp4", "rig.pto a.mp4 a.mp4 --codec-opt preset=none")])
def test_no_input_is_replaced_and_no_older_output_is_lost(output, words):
    Path("own.pto").write_text(clips.PROJECT.replace("y-45", 'y-45 n"a.mp4"')
                               .replace("y45", 'y45 n"b.mp4"'))
    Path("link.mp4").symlink_to("b.mp4")
    before = Path(output).read_bytes()
    assert spread(output, "a.mp4", *words.split(), status=None).returncode != 0
    assert Path(output).read_bytes() == before and not list(Path().glob("parts.*"))


def test_sound_metadata_and_the_spherical_tag_are_carried_on():
    Path("rig.pto").write_text(clips.PROJECT.replace("h32 v180", "h64 v360"))
    clips.ffmpeg("-i", "a.mp4", "-f", "lavfi", "-i", "sine=d=0.2", "-map", 0, "-map", 1, "-map", 1,
                 "-metadata", "creation_time=2020-01-02T03:04:05Z", "first.mp4")
    spread("out.mp4", "first.mp4", "rig.pto", "first.mp4", "b.mp4")
    found = json.loads(tool("ffprobe", "-v", "error", "-of", "json", "-show_streams",
                            "-show_format", "out.mp4").stdout)
    assert [stream["codec_type"] for stream in found["streams"]] == ["video", "audio", "audio"]
    assert found["streams"][0]["side_data_list"][0]["projection"] == "equirectangular"
    assert found["format"]["tags"]["creation_time"].startswith("2020-01-02T03:04:05")


def streams_of(name):
    found = tool("ffprobe", "-v", "error", "-of", "json", "-show_streams", name)
    return json.loads(found.stdout)["streams"]


@pytest.mark.parametrize("output, words, codecs", [
    ("out.mp4", [], ["h264", "aac"]), ("out.webm", ["--size", "64x16"], ["vp9", "opus"]),
    ("out.mp4", ["--sound", "none"], ["h264"])])
def test_the_sound_is_that_of_a_single_run(output, words, codecs):
    clips.ffmpeg("-i", "b.mp4", "-f", "lavfi", "-i", "sine=d=0.2", "-c:a", "pcm_s16le", "pcm.mov")
    spread(output, "a.mp4", "rig.pto", "a.mp4", "pcm.mov", *words)
    assert [stream["codec_name"] for stream in streams_of(output)] == codecs


def test_it_can_end_with_the_shortest_input():
    clips.clip("long.mp4", 0.5)
    spread("out.mp4", "long.mp4", "rig.pto", "long.mp4", "b.mp4", "--until", "shortest")
    assert len(clips.frames_of("out.mp4")) == 6


@pytest.mark.parametrize("output, loses_version_1", [("out.m4v", True), ("out.mkv", False)])
def test_a_tag_is_kept_or_its_loss_is_named(output, loses_version_1):
    Path("rig.pto").write_text(clips.PROJECT.replace("h32 v180", "h64 v360"))
    said = spread(output, "a.mp4", "rig.pto", "a.mp4", "b.mp4").stderr
    assert streams_of(output)[0]["side_data_list"][0]["projection"] == "equirectangular"
    assert (b"GSpherical" not in Path(output).read_bytes()) == loses_version_1
    assert ("version 1" in said) == loses_version_1
