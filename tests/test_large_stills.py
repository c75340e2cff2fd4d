"""TIFFs and PNGs of many strips, pyramids and Deep Zoom tiles, as other programs read them.

tests/unit/test_rows.c has the cases that need the library.
"""

import os
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import cv2
import floats
import numpy as np
import pytest
from harness import weft
from running import start, wait_until
from stills import copy, set_tags, tags_of

pytestmark = pytest.mark.sanitize
STITCH = ["stitch", "--rig", "rig.pto", "a.png", "b.png", "--device", "cpu"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def picture(name, width, height, channels=3, dtype="u1"):
    """Saves and returns smooth waves. With alpha, the first three columns are transparent."""
    y, x, channel = np.ogrid[:height, :width, :channels]
    white = np.iinfo(dtype).max
    result = (white * (0.5 + 0.4 * np.sin(x / 41 + channel) * np.cos(y / 29))).astype(dtype)
    result[:, :, 3:] = white
    if channels == 4:
        result[:, :3] = 0
    cv2.imwrite(name, result)
    return result.squeeze()


def read(name):
    return cv2.imread(str(name), cv2.IMREAD_UNCHANGED)


def pages(name):
    return cv2.imreadmulti(name, flags=cv2.IMREAD_UNCHANGED)[1]


def halved(image):
    height, width = (side // 2 for side in image.shape[:2])
    return image[:2 * height, :2 * width].reshape(height, 2, width, 2, -1).mean((1, 3))


def files():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("channels, dtype", [(1, "u2"), (3, "u1"), (4, "u2")])
def test_strips_join_into_the_picture(channels, dtype):
    given = picture("a.png", 523, 401, channels, dtype)
    for name in "b.png", "b.tif":
        copy("a.png", name)
        assert np.array_equal(read(name), given)


@pytest.mark.parametrize("how, tolerance", [("none", 0), ("deflate", 0), ("packbits", 0),
                                            ("jpeg:95", 1), ("jpeg:80", 2)])
def test_each_compression_is_read_back(how, tolerance):
    given = picture("a.png", 523, 401)
    weft("blend", "a.png", "--device", "cpu", "--compression", how, "--pix-fmt", "rgb24", "-o",
         "b.tif")
    assert abs(read("b.tif") - given.astype(int)).mean() <= tolerance


@pytest.mark.parametrize("width, height, count", [(1031, 513, 4), (1, 600, 3), (256, 256, 1)])
def test_each_page_of_a_pyramid_halves_the_one_before(width, height, count):
    given = picture("a.png", width, height).reshape(height, width, 3)
    copy("a.png", "b.tif", "--pyramid")
    levels = pages("b.tif")
    assert len(levels) == count and np.array_equal(levels[0], given)
    for large, small in zip(levels, levels[1:]):
        assert abs(small - halved(large.repeat(2, 1) if width == 1 else large)).max() <= 0.5


def test_a_pyramid_keeps_its_tags_and_its_edges_keep_their_colour():
    given = picture("a.png", 300, 40, 4, "u2")
    set_tags("a.png", "-Make=Acme", "-XMP:Title=Zoë", "-GPSLatitude=33.5", "-GPSLatitudeRef=S")
    copy("a.png", "b.tif", "--pyramid", "--profile", "srgb")
    tags = tags_of("b.tif")[0]
    assert [tags[name] for name in ("EXIF:Make", "XMP:Title", "Composite:GPSLatitude",
                                    "EXIF:TileWidth")] == ["Acme", "Zoë", -33.5, 256]
    assert "ICC_Profile:ProfileDescription" in tags
    edge = pages("b.tif")[1][:, 1]
    assert np.all(edge[:, 3] == 32768)
    assert abs(edge[:, :3] - given[:, 3, :3].reshape(-1, 2, 3).mean(1)).max() <= 0.5


def test_a_stitched_pyramid_may_have_copies_of_other_types(panorama):
    weft(*STITCH, "--pyramid", "-o", "out.tif", "--also", "2:half.dzi", "--also", "2:half.png",
         "--profile", "srgb")
    assert tags_of("out.tif")[0]["EXIF:TileWidth"] == 256
    assert abs(read("out.tif")[..., :3] - panorama.astype(int)).max() <= 1
    assert abs(read(next(Path("half_files/7").iterdir())) - 1.0 * read("half.png")).mean() < 5


def test_a_pyramid_of_floats():
    floats.tiff(Path("a.tif"), np.float32(floats.light(20, 300)))
    weft("blend", "a.tif", "--device", "cpu", "--pyramid", "-o", "b.tif")
    large, small = pages("b.tif")
    assert large.dtype == np.float32 and large.max() > 1
    assert np.allclose(small, halved(large), rtol=1e-5)


@pytest.mark.parametrize("output, words", [("b.jpg", "no pyramid"), ("b.mp4", "no pyramid"),
                                           ("b%d.dzi", "not numbered")])
def test_what_cannot_be_tiled_is_refused_before_the_input_is_read(output, words):
    assert words in copy("missing.png", output, "--pyramid", status=1)
    assert not files()


@pytest.mark.parametrize("output", ["b.tif", "b.exr"])
def test_a_file_that_seeks_goes_into_a_pipe(output):
    picture("a.png", 90, 70)
    copy("a.png", output)
    os.symlink("/dev/stdout", f"pipe-{output}")
    piped = weft("scale", "a.png", "--down", 1, "--device", "cpu", "-o", f"pipe-{output}",
                 env=os.environ | {"TMPDIR": os.getcwd()})
    assert piped.stdout == Path(output).read_bytes() and len(files()) == 3


def test_deep_zoom_tiles_replace_older_ones_under_any_name():
    Path("a [Q=1] 5%s").mkdir()
    stem = "a [Q=1] 5%s/my 100% v1.2 [x]"
    given = picture("a.png", 600, 300)
    copy("a.png", f"{stem}.dzi", "--quality", 98)
    root = ElementTree.parse(f"{stem}.dzi").getroot()
    assert root.get("Format") == "jpg" and root[0].attrib == {"Width": "600", "Height": "300"}
    tile = read(f"{stem}_files/10/1_1.jpg")
    assert abs(tile - given[253:, 253:509].astype(int)).mean() < 0.6

    given = picture("a.png", 200, 100, 4)
    copy("a.png", f"{stem}.dzi", "--profile", "srgb")
    assert np.array_equal(read(f"{stem}_files/8/0_0.png"), given)
    assert {name for name, content in files().items() if content} == {
        "a.png", f"{stem}.dzi", *(f"{stem}_files/{level}/0_0.png" for level in range(9))}
    assert not list(Path().rglob(".*"))


def test_tiles_keep_a_wide_gamut():
    picture("a.png", 20, 10)
    assert copy("a.png", "b.dzi", "--profile", "p3") == ""
    assert "P3" in tags_of("b_files/5/0_0.jpg")[0]["ICC_Profile:ProfileDescription"]


@pytest.mark.parametrize("stranger", ["b_files", "b_files/notes.txt", "b_files/2024/IMG_1.jpg",
                                      "b_files/3/old/0_0.jpg"])
def test_a_folder_that_is_no_tile_set_is_left_alone(stranger):
    Path(stranger).parent.mkdir(parents=True, exist_ok=True)
    Path(stranger).write_text("mine")
    before = files()
    assert "b_files, which is not just a folder of tiles" in copy("a.png", "b.dzi", status=1)
    assert files() == before


def test_older_tiles_outlive_a_run_that_is_terminated(panorama, cleanup):
    picture("older.png", 300, 200)
    copy("older.png", "b.dzi")
    # The run waits for this pipe's reader, after it has begun the tiles.
    os.mkfifo("pipe.png")
    before = files()
    process = start(cleanup, *STITCH, "-o", "b.dzi", "--also", "2:pipe.png",
                    stderr=subprocess.DEVNULL)
    wait_until(lambda: process.poll() is not None or list(Path().glob(".weft-tiles-*")))
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 1 and files() == before
