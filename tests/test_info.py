"""weft info: what weft reads of an input or a project."""

import json
import os
from pathlib import Path

import clips
import numpy as np
import pytest
import ring
from harness import weft
from mosaics import dng, mosaic_of

pytestmark = pytest.mark.sanitize


def info(*words, **options):
    return json.loads(weft("info", "--json", *words, **options).stdout.decode())


def has(facts, **wanted):
    return {key: facts.get(key) for key in wanted} == wanted


def test_a_video(panorama):
    clips.clip("a.mp4", 1, rate=25, sound=clips.clicks(0, 1),
               options=["-color_trc", "arib-std-b67", "-colorspace", "bt709"])
    facts = info("a.mp4")
    assert has(facts, width=64, height=32, pixel_format="yuv420p", rate=25, duration=1, frames=25,
               bytes=Path("a.mp4").stat().st_size)
    assert facts["sound"] is True and facts["still"] is False and facts["stereo"] is False
    assert has(facts["color"], matrix="bt709", transfer="arib-std-b67")
    assert "\nrate: 25\n" in weft("info", "a.mp4").stdout.decode()


def test_streams_and_metadata(panorama):
    clips.clip("a.mkv", 0.2, sound=clips.clicks(0, 0.2), options=["-metadata", 'title=é "\x1b[2J'])
    facts = info("a.mkv")
    assert "matroska" in facts["file_type"] and facts["metadata"]["title"] == 'é "\x1b[2J'
    assert has(facts["streams"][0], type="video", codec="h264", width=64)
    assert has(facts["streams"][1], type="audio", sample_rate=48000, channels=1)
    assert r'title: é "\x1b[2J' in weft("info", "a.mkv").stdout.decode()


def test_pipes_and_headerless_frames(panorama):
    facts = info("--raw", "bayer_rggb8:32x16@12.5", "-", stdin=bytes(1024))
    assert has(facts, kind="mosaic", width=32, rate=12.5, seekable=False)
    assert has(info("-", stdin=Path(clips.clip("a.ts", 0.3)).read_bytes()), width=64, rate=30)


def test_a_panorama_and_mosaics(panorama):
    weft("stitch", "rig.pto", "-o", "pano.jpg")
    facts = info("pano.jpg")
    assert facts["kind"] == "equirectangular" and has(facts["panorama"], hfov=360, width=256)
    mosaic = mosaic_of(np.uint8(panorama * [1, 0.7, 0.3]))
    ring.write("mosaic.png", mosaic)
    Path("photo.dng").write_bytes(dng(mosaic * np.uint16(200)))
    assert info("mosaic.png")["mosaic"] and not facts["mosaic"]
    assert len(info("photo.dng")["sensor"]["gains"]) == 4


def test_a_project(panorama):
    Path("r.pto").write_text('p f1 w200 h100 v120\ni w160 h128 f3 v200 y-1.5 n"a.png"\n'
                             'i w160 h128 f0 v90 n"a.png+gone.png"\n#weft camera i1 offset0.25\n')
    facts = info("r.pto")
    assert facts["kind"] == "project" and has(facts["view"], projection="cylindrical", hfov=120)
    assert has(facts["cameras"][0], lens="fisheye", yaw=-1.5, picture="a.png", exists=True)
    assert has(facts["cameras"][1], lens="rectilinear", offset=0.25, exists=False)


def test_any_name_is_valid_json_and_harmless_text(panorama):
    name = os.fsdecode(b'caf\xc3\xa9 "\\\n\x1b\xc2\x9b\xff\xed\xa0\x80.png')
    os.rename("a.png", name)
    assert info(name)["name"] == 'café "\\\n\x1b\x9b' + "\ufffd" * 4 + ".png"
    text = weft("info", name).stdout.decode()
    assert text.startswith("name: café ") and text.replace("\n", "").isprintable()


def test_a_file_that_cannot_be_read_shows_what_it_can(panorama):
    Path("cut.mp4").write_bytes(Path(clips.clip("a.mp4", 0.2)).read_bytes()[:200])
    facts = info("cut.mp4", status=1)
    assert has(facts, bytes=200, file_type="mp4") and facts["error"].startswith("cut.mp4: ")
    Path("cut.png").write_bytes(Path("a.png").read_bytes()[:2000])
    assert has(info("cut.png", status=1), width=160, kind="unknown")
    assert "cannot open" in info("gone.pto", status=1)["error"]


@pytest.mark.parametrize("words", [[], ["a.png", "b.png"], ["a.png", "--start", "1"]])
def test_wrong_usage(panorama, words):
    assert weft("info", *words, status=2).stdout == b""
