"""What a still says about itself is carried on, and what cannot be is named."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from clips import ffmpeg
from harness import tool, weft
from mosaics import BYTE, TEXT, dng
from stills import (copy, described, encoded, pixels, segment, set_tags, tags_of, with_chunk,
                    with_segments)

LATIN1 = b"\xa9 Zo\xeb"
TYPES = ["jpg", "png", "tif", "jp2", "webp", "avif", "heic", "jxl"]
WITH_IPTC = TYPES[:4]
SPACES = {
    "GPano": "http://ns.google.com/photos/1.0/panorama/", "dc": "http://purl.org/dc/elements/1.1/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/", "tiff": "http://ns.adobe.com/tiff/1.0/",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/", "xmp": "http://ns.adobe.com/xap/1.0/",
    "GImage": "http://ns.google.com/photos/1.0/image/", "exif": "http://ns.adobe.com/exif/1.0/",
    "GDepth": "http://ns.google.com/photos/1.0/depthmap/",
    "GCamera": "http://ns.google.com/photos/1.0/camera/",
    "pano": "http://ns.google.com/photos/1.0/panorama/"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def packet(attributes="", elements=""):
    spaces = " ".join(f'xmlns:{prefix}="{space}"' for prefix, space in SPACES.items())
    return ('<x:xmpmeta xmlns:x="adobe:ns:meta/">'
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            f'<rdf:Description rdf:about="" {spaces} {attributes}>{elements}</rdf:Description>'
            '</rdf:RDF></x:xmpmeta>').encode()


def xmp_segment(*parts):
    return segment(0xe1, b"http://ns.adobe.com/xap/1.0/\0" + packet(*parts))


def jpeg(name, *segments):
    Path(name).write_bytes(with_segments(encoded(".jpg"), *segments))
    return name


def photo(name="a.jpg", *more):
    Path("rights").write_bytes(LATIN1)
    set_tags(jpeg(name), "-EXIF:Copyright<=rights", "-Make=Acme", "-Model=Ünï 2", "-Artist=Me",
             "-DateTimeOriginal=2021:03:04 05:06:07", "-OffsetTimeOriginal=+05:30",
             "-GPSLatitude=33.5", "-GPSLatitudeRef=S", "-GPSLongitude=70.25", "-GPSLongitudeRef=W",
             "-XMP:Title=Tom & <Zoë>", "-IPTC:City=Bergen", *more)
    return name


@pytest.mark.sanitize
def test_tags_pass_into_and_out_of_every_type():
    photo()
    for kind in TYPES:
        said = copy("a.jpg", f"b.{kind}")
        assert said == "" if kind in WITH_IPTC else said.count("\n") == 1 and "IPTC" in said
        assert copy(f"b.{kind}", f"from-{kind}.jpg") == ""
    names = [f"b.{kind}" for kind in TYPES] + [f"from-{kind}.jpg" for kind in TYPES]
    for name, kind, tags in zip(names, TYPES * 2, tags_of(*names)):
        assert LATIN1 + b"\0" in Path(name).read_bytes() and "EXIF:Copyright" in tags, name
        assert tags["Composite:GPSLatitude"] == -33.5 and tags["XMP:Title"] == "Tom & <Zoë>", name
        assert tags.get("IPTC:City") == ("Bergen" if kind in WITH_IPTC else None), name
        assert "ExifTool:Warning" not in tags, name


def test_a_still_lists_its_tags_in_utf8():
    wanted = {"creation_time": "2021-03-04T05:06:07+05:30", "location": "-33.500000-070.250000/",
              "make": "Acme", "model": "Ünï 2", "artist": "Me", "copyright": "© Zoë",
              "title": "Tom & <Zoë>", "camera": "Acme Ünï 2", "stereo": False}
    copy(photo("a0.jpg"), "b.tif")
    for name, kind in ("a0.jpg", "jpeg"), ("b.tif", "tiff"), ("a%d.jpg", "jpeg"):
        assert described(name).items() >= (wanted | {"file_type": kind}).items()


def test_xmp_and_iptc_fill_in_for_exif():
    jpeg("a.jpg", xmp_segment('xmp:CreateDate="2020-01-02T03:04:05Z" exif:GPSLatitude="48,30.0N" '
                              'exif:GPSLongitude="2,15,0E" exif:GPSAltitude="71/2"'))
    set_tags("a.jpg", "-IPTC:By-line=Åse")
    assert described("a.jpg").items() >= {
        "creation_time": "2020-01-02T03:04:05Z", "location": "+48.500000+002.250000+35.500/",
        "artist": "Åse"}.items()
    assert copy("a.jpg", "b.jpg") == ""
    assert tags_of("b.jpg")[0].items() >= {
        "EXIF:DateTimeOriginal": "2020:01:02 03:04:05", "EXIF:OffsetTimeOriginal": "+00:00",
        "EXIF:GPSLatitude": 48.5, "EXIF:GPSLongitude": 2.25, "EXIF:GPSAltitude": 35.5,
        "EXIF:Artist": "Åse"}.items()


def test_a_camera_raw_files_tags():
    more = {315: (TEXT, LATIN1 + b"\0"), 0x9003: (TEXT, b"2019:08:07 06:05:04\0"),
            700: (BYTE, packet('xmp:Rating="4" crs:Exposure="1"'))}
    Path("a.dng").write_bytes(dng(np.full((48, 64), 999), more=more))
    assert described("a.dng").items() >= {
        "file_type": "dng", "artist": "© Zoë", "make": "Test", "model": "Mosaic",
        "creation_time": "2019-08-07T06:05:04"}.items()
    assert copy("a.dng", "b.jpg") == "" and LATIN1 in Path("b.jpg").read_bytes()
    tags, = tags_of("b.jpg")
    assert tags["XMP:Rating"] == 4 and "XMP:Exposure" not in tags
    assert tags["EXIF:DateTimeOriginal"] == "2019:08:07 06:05:04"


@pytest.mark.sanitize
@pytest.mark.parametrize("order", ["II", "MM"])
def test_exif_describes_the_new_picture(order):
    thumbnail = encoded(".jpg", np.full((8, 8), 77, "u1"))
    Path("small.jpg").write_bytes(thumbnail)
    photo("a.jpg", f"-ExifByteOrder={order}", "-Orientation=6", "-ThumbnailImage<=small.jpg",
          "-ExifImageWidth=64", "-ExifImageHeight=32", "-FocalPlaneXResolution=50")
    weft("scale", "a.jpg", "--down", 2, "-o", "b.jpg")
    tags, = tags_of("b.jpg")
    assert [tags[f"EXIF:{name}"] for name in (
        "Orientation", "ExifImageWidth", "ExifImageHeight", "FocalPlaneXResolution")] == [
            1, 16, 32, 25]
    assert "EXIF:ThumbnailImage" not in tags and thumbnail not in Path("b.jpg").read_bytes()


def test_real_maker_notes_stay_readable(samples):
    source = samples / "pano_palace/04.JPG"
    assert weft("scale", source, "--down", 16, "-o", "b.jpg").stderr == ""
    before, after = ({key: value for key, value in tags.items() if key.startswith("MakerNotes")}
                     for tags in tags_of(source, "b.jpg"))
    assert len(before) > 100 and after == before


@pytest.mark.sanitize
def test_xmp_loses_what_would_be_false(panorama):
    old = ('GPano:ProjectionType="cylindrical" GPano:PoseHeadingDegrees="12" crs:CropTop="0.1" '
           'tiff:Orientation="6" exif:PixelXDimension="9" GCamera:MotionPhoto="1" '
           'xmp:Label="Röd &amp; &quot;x&quot;" tiff:Make="Acme"')
    words = "<dc:subject><rdf:Bag><rdf:li>sea</rdf:li><rdf:li>sky</rdf:li></rdf:Bag></dc:subject>"
    Path("a.png").write_bytes(with_chunk(
        Path("a.png").read_bytes(), b"iTXt",
        b"XML:com.adobe.xmp" + bytes(5) + packet(old, words + "<GDepth:Data>AA</GDepth:Data>")))
    assert weft("stitch", "rig.pto", "-o", "out.jpg").stderr == ""
    tags = {key[4:]: value for key, value in tags_of("out.jpg")[0].items()
            if key.startswith("XMP:") and not key.endswith("Pixels")}
    assert tags == {"ProjectionType": "equirectangular", "UsePanoramaViewer": True,
                    "StitchingSoftware": "weft", "Label": 'Röd & "x"', "Make": "Acme",
                    "Subject": ["sea", "sky"]}
    assert not re.search(b"camera-raw|depthmap", Path("out.jpg").read_bytes())


@pytest.mark.sanitize
@pytest.mark.parametrize("prefix, as_elements", [("GPano", False), ("GPano", True), ("pano", True)])
def test_gpano_is_read_in_any_form(prefix, as_elements):
    values = {"ProjectionType": "equirectangular", "FullPanoWidthPixels": 200,
              "FullPanoHeightPixels": 100, "CroppedAreaLeftPixels": 10, "CroppedAreaTopPixels": 20}
    form = "<{0}:{1}>\n {2} </{0}:{1}>" if as_elements else " {0}:{1} = '{2}'"
    text = "".join(form.format(prefix, *pair) for pair in values.items())
    copy(jpeg("a.jpg", xmp_segment(*(("", text) if as_elements else (text, "")))), "b.png")
    tags, = tags_of("b.png")
    assert {name: tags[f"XMP:{name}"] for name in values} == values


@pytest.mark.sanitize
def test_extended_xmp_is_read_and_what_a_jpeg_has_no_room_for_is_named():
    more = packet(f'xmp:Nickname="{"x" * 70000}" xmp:Label="far"')
    start = b"http://ns.adobe.com/xmp/extension/\0" + b"0" * 32
    parts = [segment(0xe1, start + struct.pack(">2I", len(more), at) + more[at:at + 40000])
             for at in (0, 40000)]
    jpeg("a.jpg", xmp_segment('xmp:Rating="3"'), *parts)
    assert copy("a.jpg", "b.png") == "" and "largest XMP tags" in copy("a.jpg", "b.jpg")
    png, jpg = tags_of("b.png", "b.jpg")
    assert len(png["XMP:Nickname"]) == 70000 and "XMP:Nickname" not in jpg
    assert (jpg["XMP:Label"], jpg["XMP:Rating"]) == ("far", 3)


@pytest.mark.sanitize
def test_what_a_type_cannot_hold_is_named_once():
    Path("a1.jpg").write_bytes(Path(photo("a0.jpg")).read_bytes())
    said = copy("a%d.jpg", "b%d.ppm")
    assert said.count("\n") == 1 and Path("b1.ppm").exists()
    assert all(word in said for word in ("date", "place", "copyright", "XMP", "IPTC"))
    assert copy("a%d.jpg", "b%d.png") == "" and LATIN1 in Path("b1.png").read_bytes()
    assert copy(jpeg("plain.jpg"), "plain.ppm") == ""


def test_a_frame_of_a_video_gets_its_tags():
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x32:r=2:d=4", "-pix_fmt", "yuv420p", "-metadata",
           "creation_time=2021-12-31T23:59:58Z", "-metadata", "location=-12.5000+056.7500/",
           "-metadata", "title=Été", "-metadata", "artist=Zoë", "a.mp4")
    assert copy("a.mp4", "b.jpg", "--start", 2.5, "--frames", 1) == ""
    tags, = tags_of("b.jpg")
    assert tags["Composite:SubSecDateTimeOriginal"] == "2022:01:01 00:00:00.500000"
    assert (tags["Composite:GPSLatitude"], tags["Composite:GPSLongitude"]) == (-12.5, 56.75)
    assert (tags["XMP:Title"], tags["EXIF:Artist"]) == ("Été", "Zoë")


def picture_index(kind):
    entries = struct.pack(">3I2H", 0x20030000, 0, 0, 0, 0) + struct.pack(">3I2H", kind, 0, 0, 0, 0)
    directory = struct.pack(">IH2H3I", 8, 1, 0xb002, 7, 32, 26, 0)
    return segment(0xe2, b"MPF\0MM\0*" + directory + entries)


@pytest.mark.parametrize("name, tag, stereo", [
    ("a.jpg", xmp_segment('GImage:Mime="image/jpeg"'), True),
    ("a.jpg", xmp_segment('GImage:Mime="image/jpeg" GDepth:Mime="image/png"'), False),
    ("a.mpo", picture_index(0x020002), True), ("a.jpg", picture_index(0x010001), False),
    ("a.jpg", segment(0xe3, b"_JPSJPS_\0\4\0\0\2\1"), True), ("a.JPS", b"", True),
], ids=range(6))
def test_stereo_is_recognised(name, tag, stereo):
    assert described(jpeg(name, tag))["stereo"] == stereo


@pytest.mark.sanitize
def test_an_ultra_hdr_photo_gives_its_sdr_picture():
    jpeg("a.jpg", xmp_segment('hdrgm:Version="1.0"'), picture_index(0))
    with open("a.jpg", "ab") as file:
        file.write(with_segments(encoded(".jpg"), xmp_segment('hdrgm:GainMapMax="2"')))
    assert pixels("a.jpg") == pixels(jpeg("plain.jpg"))
    assert "HDR gain map" in copy("a.jpg", "b.jpg")
    assert b"gain-map" not in Path("b.jpg").read_bytes()


@pytest.mark.sanitize
def test_flawed_tags_do_not_stop_the_picture():
    whole = Path(photo()).read_bytes()
    generator, segments = np.random.default_rng(5), []
    for marker, start in (0xe1, b"Exif\0"), (0xe1, b"http://ns.adobe"), (0xed, b"Photoshop"):
        at = whole.index(start)
        segments.append((marker, whole[at:at + int.from_bytes(whole[at - 2:at], "big") - 2]))
    for number in range(6):
        flawed = []
        for marker, data in segments:
            data = np.frombuffer(data, "u1").copy()
            data[generator.integers(16, min(len(data), 400), 12)] = generator.integers(0, 256, 12)
            flawed.append(segment(marker, data.tobytes()))
        copy(jpeg("flawed.jpg", *flawed), f"{number}.tif")
    assert tool("vipsheader", "-f", "width", *Path().glob("*.tif")).stdout.split() == [b"64"] * 6
