"""Bad input ends soon, in little memory, with a message that names it; and nothing is lost."""

import os
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from harness import WEFT, run, tool

pytestmark = [pytest.mark.sanitize, pytest.mark.both_builds]
# The time limit is in processor seconds, so a busy machine changes nothing. ASan needs terabytes of
# addresses, so the sanitized command is checked for memory errors and the plain one for the limits.
LIMITS = "" if "WEFT_COMMAND" in os.environ else "ulimit -v 4194304 -t 5; "
VAST = 900000


def capped(*words, limits=LIMITS, **options):
    return run("bash", "-c", limits + 'exec "$@"', "-", WEFT, *words, timeout=60, **options)


def folder_state():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def refused(*words, naming, output="old.png", **options):
    """Asserts all that a refusal promises, and returns its message."""
    if not Path(output).exists() and Path(output).parent.exists():
        Path(output).write_text("an older output")
    before = folder_state()
    result = capped(*words, "-o", output, status=None, **options)
    assert result.returncode in (1, 2), result.stderr
    assert result.stderr.startswith("weft: ") and result.stderr.count("\n") == 1, result.stderr
    assert naming in result.stderr
    assert folder_state() == before
    return result.stderr


def encoded(extension):
    noise = np.random.default_rng(1).integers(0, 256, (128, 160, 3), np.uint8)
    return cv2.imencode(extension, noise)[1].tobytes()


def png_claiming(side):
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b""))


def tiff_claiming(side, compression=1):
    fields = {256: side, 257: side, 258: 8, 259: compression, 262: 1, 273: 8, 277: 1, 278: side,
              279: 100}
    entries = b"".join(struct.pack("<2H2I", tag, 4, 1, value) for tag, value in fields.items())
    return b"II*\0" + struct.pack("<IH", 8, len(fields)) + entries + bytes(104)


def jpeg_claiming(side):
    data = encoded(".jpg")
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">2H", side, side) + data[at + 4:]


BAD_PICTURES = {
    **{f"empty.{kind}": b"" for kind in ("png", "ppm", "mp4", "dng")},
    **{f"cut.{kind}": encoded(f".{kind}")[:9000] for kind in ("png", "jpg", "tif", "ppm", "webp")},
    **{f"text.{kind}": b"<html>Not found</html>\n" * 40 for kind in ("jpg", "pgm", "mp4", "dng")},
    "vast.png": png_claiming(VAST),
    "vast.tif": tiff_claiming(VAST),
    "vast.pgm": f"P5 {VAST} {VAST} 255\n".encode() + bytes(1000),
    "vast.y4m": f"YUV4MPEG2 W{VAST} H{VAST} F30:1 C420\nFRAME\n".encode() + bytes(1000),
    "vast.jpg": jpeg_claiming(65500),
    "hollow.png": png_claiming(30000),
    "hollow.tif": tiff_claiming(30000),
    "hollow.jpg": jpeg_claiming(20000),
}


@pytest.mark.parametrize("name", BAD_PICTURES)
def test_a_bad_picture(panorama, name):
    Path(name).write_bytes(BAD_PICTURES[name])
    refused("scale", name, "--down", 2, naming=name)


@pytest.mark.parametrize("name, content, cause", [
    ("été.tif", tiff_claiming(10, compression=34712), "not supported"),
    ("lossless.jpg", encoded(".jpg").replace(b"\xff\xc0", b"\xff\xc7", 1), "not supported"),
    ("other.dng", tiff_claiming(10), "does not know its camera"),
    ("page.jpg", BAD_PICTURES["text.jpg"], "is not a JPEG"),
    ("notes.md", "# Été\n\nSome words.\n".encode(), "is text"),
    ("lenses.json", b'{"lenses": [1, 2]}\n', "is text"),
    ("vast.pgm", BAD_PICTURES["vast.pgm"], str(VAST)),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_is_not_damaged_is_not_called_so(panorama, name, content, cause):
    Path(name).write_bytes(content)
    message = refused("scale", name, "--down", 2, naming=name)
    assert cause in message and "damaged" not in message


@pytest.mark.parametrize("command", ["stitch rig.pto a.png", "stitch a.png", "calibrate a.png",
                                     "blend a.png", "edges", "demosaic --pattern rggb"])
def test_every_command_names_a_cut_picture(panorama, command):
    Path("cut.png").write_bytes(encoded(".png")[:9000])
    refused(*command.split(), "cut.png", naming="cut.png",
            output="old.pto" if "calibrate" in command else "old.png")


def test_a_mislabelled_picture_is_read_by_its_content(panorama):
    os.rename("a.png", "a.jpg")
    capped("stitch", "rig.pto", "a.jpg", "b.png", "-o", "out.png")
    assert ring.distance(ring.read("out.png"), panorama) <= 1


def test_a_video_without_its_index(panorama):
    tool("ffmpeg", "-f", "lavfi", "-i", "testsrc=size=160x128:duration=1", "whole.mp4")
    Path("cut.mp4").write_bytes(Path("whole.mp4").read_bytes()[:2000])
    refused("scale", "cut.mp4", "--down", 2, naming="cut.mp4", output="old.mp4")


@pytest.mark.parametrize("raw, content", [(f"gray:{VAST}x{VAST}", 100),
                                          ("rgba64le:30000x30000", 100), ("gray:10x10", 99),
                                          ("gray:10x10", 0)])
def test_headerless_frames_that_are_not_there(panorama, raw, content):
    Path("in.raw").write_bytes(bytes(content))
    refused("scale", "--raw", raw, "in.raw", "--down", 2,
            naming=raw if str(VAST) in raw else "in.raw")


BAD_PROJECTS = {
    "empty": "",
    "cut": ring.PROJECT[:70],
    "binary": encoded(".png").decode("latin-1"),
    "nan": ring.PROJECT.replace("y90", "ynan"),
    "infinite": ring.PROJECT.replace("v225", "v1e999"),
    "cycle": ring.PROJECT.replace("v225", "v=1"),
    "loose link": ring.PROJECT.replace("v=0", "v=7"),
    "vast canvas": ring.PROJECT.replace("w256 h128", f"w{VAST} h{VAST // 2}"),
    "too many cameras": ring.PROJECT + ring.PROJECT.splitlines(keepends=True)[-1] * 5000,
    "missing picture": ring.PROJECT.replace("b.png", "gone.png"),
    "another shape": ring.PROJECT.replace("w160 h128", "w160 h90"),
}


@pytest.mark.parametrize("name", BAD_PROJECTS)
def test_a_bad_project(panorama, name):
    Path("bad.pto").write_bytes(BAD_PROJECTS[name].encode("latin-1"))
    refused("stitch", "bad.pto", naming="bad.pto")


@pytest.mark.parametrize("words, naming", [
    ("stitch gone.pto", "gone.pto"),
    ("stitch rig.pto a.png gone.png", "gone.png"),
    ("stitch rig.pto a.png /", "/"),
    ("stitch rig.pto a.png b.png a.png", "rig.pto"),
    ("scale --down 2 a.png b.png", "b.png"),
    ("blend" + " a.png" * 1025, "1024"),
    ("blend -f200000x200000 a.png", "200000"),
    ("stitch rig.pto --device cuda:99", "cuda:99"),
    ("stitch rig.pto --device opencl:99", "opencl:99"),
    ("stitch rig.pto --dump a.png", "a.png"),
    ("stitch rig.pto --stats rig.pto", "rig.pto"),
    ("stitch rig.pto --also 2:b.png", "b.png"),
], ids=lambda value: value[:40])
def test_a_bad_command(panorama, words, naming):
    refused(*words.split(), naming=naming)


@pytest.mark.parametrize("output", ["./b.png", "link.png", "rig.pto", "gone/out.png", "out.txt"])
def test_a_bad_output(panorama, output):
    os.symlink("a.png", "link.png")
    refused("stitch", "rig.pto", naming=output, output=output)


def test_an_output_that_does_not_fit(panorama):
    refused("stitch", "rig.pto", naming="old.png", limits="ulimit -f 4; ")


def test_good_input_works_under_the_cap(panorama):
    """With the threads of a large machine, since each takes addresses."""
    limits = LIMITS.replace("-t 5", "")
    for name in "ab":
        tool("ffmpeg", "-loop", 1, "-i", f"{name}.png", "-frames", 5, f"{name}.mp4")
    capped("stitch", "rig.pto", "a.mp4", "b.mp4", "--threads", 32, "-o", "out.mp4", limits=limits)
    assert cv2.VideoCapture("out.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == 5
    lines = [
        f'i w160 h128 f0 v20 y{index * 360 / 256} p0 r0 n"{index}.png"' for index in range(256)]
    Path("many.pto").write_text("p f2 w512 h256 v360\n" + "\n".join(lines))
    capped("stitch", "many.pto", *["a.png"] * 256, "--threads", 32, "-o", "out.png", limits=limits)
    assert ring.read("out.png")[128].min() > 0
