"""Tags pass between stills and videos, each picture keeps its own, and no zone is made up."""

import json
import struct
from pathlib import Path

import pytest
from clips import clip, ffmpeg
from harness import tool, weft
from stills import copy, encoded, segment, set_tags, tags_of, with_segments

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("among_clips")]
DATE = "Composite:SubSecDateTimeOriginal"


def photo(name, *tags, segments=()):
    Path(name).write_bytes(with_segments(encoded(".jpg"), *segments))
    if tags:
        set_tags(name, *tags)
    return name


def probed(name):
    return json.loads(tool("ffprobe", "-v", "error", "-of", "json", "-show_format",
                           "-show_chapters", name).stdout)


def container_tags(name):
    return {key.lower(): value for key, value in probed(name)["format"]["tags"].items()}


def box(kind, body):
    return struct.pack(">I", len(body) + 8) + kind + body


def with_user_data(name, boxes):
    """FFmpeg writes the index last, so it can grow without moving any packet."""
    data = Path(clip(name, 0.1)).read_bytes()
    at = data.rindex(b"moov") - 4
    Path(name).write_bytes(data[:at] + box(b"moov", data[at + 8:] + box(b"udta", boxes)))
    return name


GOPRO = box(b"FIRM", b"HD1") + box(b"CAME", bytes(16))


@pytest.mark.parametrize("boxes, make, model", [
    (box(b"@mak", b"Acme") + box(b"@mod", b"One  \0\0"), "Acme", "One"),
    (box(b"manu", b"\0\0\0\0\x15\xc7Acme\0") + box(b"\xa9mdl", b"\0\3\xff\x7fTwo"), "Acme", "Two"),
    (GOPRO + box(b"GPMF", b"DEVC\0\1\0\x18DVNMc\1\0\1x\0\0\0MINFc\1\0\4Hero"), "GoPro", "Hero"),
    (GOPRO + box(b"GPMF", b"DEVC\0\xff\xff\xffMINFc\xff\xff\xffHero"), "GoPro", None),
    (box(b"@mak", b"A" * 999) + box(b"@mod", b"\x1b[2J") + box(b"RMKN", b"MM\0*\xff\xff\xff\xf0"),
     None, None)], ids=["plain", "headed", "gpmf", "cut", "junk"])
def test_a_cameras_own_boxes_give_its_make_and_model(boxes, make, model):
    assert copy(with_user_data("a.mp4", boxes), "b.mkv") == ""
    made = container_tags("b.mkv")
    assert (made.get("make"), made.get("model")) == (make, model)


@pytest.mark.parametrize("name, make, model", [
    ("theta_s_video_m20/m20.MP4", "RICOH", "RICOH THETA S"),
    ("gopro_gpmf_mp4/hero7.mp4", "GoPro", "HERO7 Black")])
def test_real_cameras_are_named_and_get_no_zone(samples, name, make, model):
    copy(Path(samples) / name, "b.jpg", "--frames", 1)
    tags, = tags_of("b.jpg")
    assert (tags["EXIF:Make"], tags["EXIF:Model"]) == (make, model)
    assert "EXIF:DateTimeOriginal" in tags and "EXIF:OffsetTimeOriginal" not in tags


@pytest.mark.parametrize("source", ["a.mp4", "a.mov"])
def test_a_videos_xmp_is_kept_and_its_date_moves(source):
    set_tags(clip(source, 1.2), "-XMP:Creator=Zoë", "-XMP:Rating=4", "-XMP:GPSLatitude=10",
             "-XMP:GPSLongitude=-20", "-XMP:DateTimeOriginal=2019:01:01 10:00:59+01:00")
    outputs = ["b.mp4", "b.mov", "b.jpg"]
    for output in outputs:
        assert copy(source, output, "--start", 1, "--frames", 1) == ""
    for tags in tags_of(*outputs):
        assert (tags["XMP:Creator"], tags["XMP:Rating"], tags["XMP:GPSLongitude"]) == (
            ["Zoë"], 4, -20) and "ExifTool:Warning" not in tags
        assert tags["XMP:DateTimeOriginal"] == "2019:01:01 10:01:00+01:00"
    assert (tags[DATE], tags["EXIF:Artist"]) == ("2019:01:01 10:01:00+01:00", "Zoë")
    assert "cannot hold the XMP" in copy(source, "b.mkv")
    made = container_tags("b.mkv")
    assert made["artist"] == "Zoë" and "xmp" not in made


def test_a_stills_xmp_reaches_a_video_or_is_named():
    photo("a.jpg", "-XMP:Subject=fjord", "-XMP:Description=Calm")
    for output in "b.mp4", "b.mov":
        assert copy("a.jpg", output) == ""
        assert tags_of(output)[0]["XMP:Subject"] == ["fjord"]
        assert container_tags(output)["description"] == "Calm"
    assert "cannot hold the XMP of a.jpg" in copy("a.jpg", "b.webm")
    assert copy(photo("c.jpg", "-XMP:Title=Calm", "-IPTC:By-line=Me"), "c.mkv") == ""
    assert "cannot hold the IPTC" in copy(photo("d.jpg", "-IPTC:City=Bergen"), "d.mp4")


def test_each_numbered_picture_keeps_its_own_tags():
    for number in 1, 2, 4:
        photo(f"a{number}.jpg", f"-DateTimeOriginal=2020:01:0{number} 10:00:00",
              f"-XMP:Rating={number}")
    photo("a5.jpg")
    copy("a%d.jpg", "b%d.jpg")
    made = tags_of(*(f"b{number}.jpg" for number in range(5)))
    assert [tags.get("XMP:Rating") for tags in made] == [1, 2, 2, 4, None]
    assert made[3]["EXIF:DateTimeOriginal"] == "2020:01:04 10:00:00"
    copy("a%d.jpg", "c.mkv", "--start", 0.1)
    assert container_tags("c.mkv")["creation_time"] == "2020-01-04T10:00:00.000000Z"


@pytest.mark.plain
@pytest.mark.parametrize("video", ["b.mp4", "b.mov", "b.mkv"])
@pytest.mark.parametrize("zone, stored", [("-03:30", "13:30"), ("+00:00", "10:00"), ("", "10:00")])
def test_a_zone_or_its_absence_passes_through_a_video(video, zone, stored, monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    photo("a.jpg", "-DateTimeOriginal=2020:01:02 10:00:00", f"-OffsetTimeOriginal={zone}")
    assert copy("a.jpg", video) == "" == copy(video, "c.jpg")
    assert container_tags(video)["creation_time"].startswith(f"2020-01-02T{stored}:00")
    tags, = tags_of("c.jpg")
    assert tags["EXIF:DateTimeOriginal"] == "2020:01:02 10:00:00"
    assert tags.get("EXIF:OffsetTimeOriginal", "") == zone


def marks_of(name):
    return [(mark.get("tags", {}).get("title", ""), round(float(mark["start_time"]), 2),
             round(float(mark["end_time"]), 2)) for mark in probed(name)["chapters"]]


@pytest.mark.parametrize("source, output", [("a.mkv", "b.mp4"), ("a.mkv", "b.mov"),
                                            ("a.mp4", "b.mkv")])
def test_chapter_marks_move_and_are_cut(source, output):
    Path("marks").write_text(";FFMETADATA1\n" + "".join(
        f"[CHAPTER]\nTIMEBASE=1/2\nSTART={start}\nEND={start + 1}\ntitle={title}\n"
        for start, title in enumerate(["Gone", "Été", "", "Cut", "Late"])), encoding="utf-8")
    ffmpeg("-i", clip("plain.mp4", 2.5), "-i", "marks", "-c", "copy",
           *(["-timecode", "01:00:00:00"] if "mkv" in source else []), source)
    assert copy(source, output, "--start", 0.7, "--frames", 30) == ""
    assert marks_of(output) == [("Été", 0, 0.3), ("", 0.3, 0.8), ("Cut", 0.8, 1)]
    assert "(chapter marks)" in copy(output, "c.ts", "--frames", 1)


def test_the_first_input_that_has_tags_gives_them():
    Path("two.pto").write_text("p f2 w128 h32 v180\ni w64 h32 f4 v90 y-45\ni w64 h32 f4 v90 y45\n")
    levels = "log-level=none:max-cll=900,300"
    hdr = ["-pix_fmt", "yuv420p10le", "-color_trc", "smpte2084"]
    clip("a.ts", 0.1, options=[*hdr, "-c:v", "libx265", "-x265-params", levels])
    clip("b.mkv", 0.1, options=[*hdr, "-c:v", "ffv1", "-metadata", "make=Acme"])
    weft("stitch", "--rig", "two.pto", "a.ts", "b.mkv", "--device", "cpu", "-o", "c.mkv")
    assert container_tags("c.mkv")["make"] == "Acme"
    assert b"max_content=900" in tool("ffprobe", "-show_streams", "c.mkv").stdout


def test_a_comment_is_kept_unless_an_encoder_wrote_it():
    photo("a.jpg", segments=[segment(0xfe, text) for text in (b"Lavc59\0", b"Zo\xeb", b"\1\2")])
    for source, output in ("a.jpg", "b.jpg"), ("b.jpg", "c.png"), ("c.png", "d.mp4"), (
            "d.mp4", "e.jpg"):
        assert copy(source, output) == ""
    assert [tags["File:Comment"] for tags in tags_of("b.jpg", "e.jpg")] == ["Zoë"] * 2
    assert "cannot hold the input's comment" in copy("a.jpg", "b.ppm")


def test_mxf_holds_the_date_and_the_timecode():
    clip("a.mov", 0.2, 25, options=["-metadata", "creation_time=2021-03-04T05:06:07Z",
                                    "-timecode", "01:02:03:04", "-metadata", "make=Acme"])
    assert "cannot hold the make of" in copy("a.mov", "b.mxf") and copy("b.mxf", "c.mov") == ""
    made = container_tags("b.mxf")
    assert made["timecode"] == "01:02:03:04" and made["modification_date"].startswith("2021-03-04")
    assert container_tags("c.mov")["creation_time"].startswith("2021-03-04T05:06:07")
