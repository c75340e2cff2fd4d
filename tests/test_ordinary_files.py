"""Files as people have them read as a viewer shows them, or are refused by name."""

import codecs
import os
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import ring
from exiftool import exiftool
from harness import tool, weft
from mosaics import dng
from stills import copy, encoded, pixels

UNREADABLE = {"flower-minisblack-12.tif", "flower-rgb-contig-12.tif", "testorig12.jpg"}
# ImageMagick shows floats as coded values, and weft reads them as light.
LINEAR = {"rgb32f_color.tiff"}


def in_colour(path):
    """ImageMagick takes a PNG's gamma of 1 for linear light, and would re-encode its values."""
    return ["-set", "colorspace", "sRGB"] if path.suffix == ".png" else ["-colorspace", "sRGB"]


def misreading(path):
    """What is wrong with how weft reads a picture, if anything."""
    result = weft("scale", path, "--down", 1, "--pix-fmt", "rgba64le", "--device", "cpu", "-o", "-",
                  status=None)
    if path.name in UNREADABLE:
        named = result.returncode == 1 and path.name in result.stderr and "12" in (
            result.stderr.replace(str(path), ""))
        return None if named else f"{path.name}: not refused by name: {result.stderr}"
    if result.returncode:
        return result.stderr
    wanted = tool("convert", f"{path}[0]", "-auto-orient", *in_colour(path), "-depth", 16,
                  "-endian", "LSB", "rgba:-").stdout
    if len(wanted) != len(result.stdout):
        return f"{path.name}: {len(result.stdout) // 8} pixels, not {len(wanted) // 8}"
    got, wanted = (np.frombuffer(data, "<u2").reshape(-1, 4) / 257
                   for data in (result.stdout, wanted))
    error = np.abs(got - wanted)
    error[wanted[:, 3] == 0, :3] = 0
    # JPEG decoders may round and upsample differently, and so may taking out premultiplied alpha.
    is_premultiplied = path.suffix == ".tiff" and wanted[:, 3].min() < 255
    if error.max() > (3 if path.suffix == ".jpg" else 1.01 if is_premultiplied else 0.01):
        return f"{path.name}: off by up to {error.max():.2f} of 255, {error.mean():.2f} on average"


@pytest.mark.parametrize("folder", ["exif_orientation", "jpeg", "pngsuite", "pnm", "tiff"])
def test_pictures_read_as_imagemagick_shows_them(samples, folder):
    paths = [path for path in sorted((samples / "formats" / folder).iterdir()) if path.suffix
             and path.name not in LINEAR]
    with ThreadPoolExecutor(2) as pool:
        assert paths and [fault for fault in pool.map(misreading, paths) if fault] == []


@pytest.mark.sanitize
def test_each_kind_of_picture_and_orientation_reads_as_imagemagick_shows_it(panorama):
    kinds = {"grey.jpg": "-colorspace gray", "inks.jpg": "-colorspace cmyk",
             "progressive.jpg": "-interlace plane",
             "palette.png": "-colors 17 -type palette", "deep.png": "-blur 0x2 -depth 16",
             "deep.tif": "-blur 0x2 -depth 16 -colorspace gray"}
    for name, words in kinds.items():
        tool("convert", "a.png", *words.split(), name)
    turned = [f"{orientation}.jpg" for orientation in range(1, 9)]
    for name in turned:
        exiftool(f"-Orientation#={name[0]}", "-o", name, "grey.jpg")
    assert [fault for name in [*kinds, *turned] if (fault := misreading(Path(name)))] == []
    weft("scale", "deep.png", "--down", 1, "-o", "out.png")
    assert np.array_equal(ring.read("out.png"), ring.read("deep.png"))
    assert len(np.unique(ring.read("out.png"))) > 256


@pytest.mark.sanitize
@pytest.mark.parametrize("white, kind", [(15, "u1"), (4095, ">u2")])
def test_a_pgms_maximum_is_white(tmp_path, white, kind):
    path = tmp_path / "in.pgm"
    path.write_bytes(b"P5 3 1 %d\n" % white + np.array([0, white // 3, white], kind).tobytes())
    assert list(weft("scale", path, "--pix-fmt", "gray", "-o", "-").stdout) == [0, 85, 255]


@pytest.mark.sanitize
def test_grey_with_alpha_in_a_pam(tmp_path):
    path = tmp_path / "in.pam"
    path.write_bytes(b"P7\n# a\nWIDTH 2\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\n"
                     b"TUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\n\2\3\4")
    assert list(pixels(path)) == [10, 10, 10, 2, 3, 3, 3, 4]


def test_a_pgm_beyond_ffmpegs_limit(tmp_path):
    path, side, header = tmp_path / "in.pgm", 16384, b"P5 16384 16384 255\n"
    path.write_bytes(header)
    os.truncate(path, len(header) + side * (side - 64))
    with path.open("ab") as file:
        file.write(b"\x80" * side * 64)
    made = weft("scale", path, "--down", 64, "--device", "cpu", "-o", "-").stdout
    assert made == bytes(256 * 255) + b"\x80" * 256


def test_a_tiff_that_is_one_large_strip(tmp_path):
    """In PackBits, two zeros are one black pixel, so the strip has 56 MiB."""
    path, side, start = tmp_path / "in.tif", 5440, 128
    fields = {256: side, 257: side, 258: 8, 259: 32773, 262: 1, 273: start, 277: 1, 278: side,
              279: 2 * side ** 2}
    path.write_bytes(struct.pack("<4sIH", b"II*", 8, len(fields))
                     + b"".join(struct.pack("<2H2I", tag, 4, 1, fields[tag]) for tag in fields))
    os.truncate(path, start + fields[279])
    assert weft("scale", path, "--down", 64, "--device", "cpu", "-o", "-").stdout == bytes(85 ** 2)


@pytest.mark.sanitize
@pytest.mark.parametrize("kind, names", [
    ("heic", "b.HIF b.jpg b b.mp4"), ("avif", "b.bin"), ("jpg", "b.jfif b.MPO b b.cr2"),
    ("tif", "b.jp2"), ("ppm", "b.png"), ("bmp", "b.jpg"), ("dng", "b.tif b")])
def test_a_picture_is_known_by_its_content(tmp_path, kind, names):
    path = tmp_path / f"a.{kind}"
    if kind in ("heic", "avif"):
        (tmp_path / "a.png").write_bytes(encoded(".png"))
        copy(tmp_path / "a.png", path)
    else:
        path.write_bytes(dng(np.full((48, 64), 999)) if kind == "dng" else encoded(f".{kind}"))
    wanted = pixels(path)
    for name in names.split():
        path = path.rename(tmp_path / name)
        assert pixels(path) == wanted, name


@pytest.mark.sanitize
def test_pictures_that_move_are_videos_or_are_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, kind in ("a.dat", "mjpeg"), ("a.apng", "apng"):
        tool("ffmpeg", "-f", "lavfi", "-i", "testsrc=s=64x32", "-frames", 8, "-f", kind, name)
        assert len(pixels(name, "--pix-fmt", "gray")) == 8 * 64 * 32
    assert "is animated" in copy(Path("a.apng").rename("a.png"), "b.png")


def test_projects_without_their_pictures_parse(samples, tmp_path):
    projects = sorted((samples / "formats/pto").glob("*.pto"))
    assert projects
    for project in projects:
        said = weft("stitch", project, "-o", tmp_path / "out.png", status=1).stderr
        assert "No such file" in said and f"{project} names it" in said


@pytest.mark.parametrize("line, said", [
    ("#weft format version1", ""),
    ("#weft format version2", ""),
    ("#weft format version3", "use a newer weft"),
    ("#weft later x1", ""),
    ("# ptGui project file was its source", ""),
])
def test_a_projects_comments_count_only_where_they_should(panorama, line, said):
    Path("rig.pto").write_text(f"{ring.PROJECT}{line}\n")
    assert said in weft("stitch", "rig.pto", "-o", "out.png", status=1 if said else 0).stderr


def test_a_ptgui_project_names_the_picture_that_is_missing(samples, tmp_path):
    project, = (samples / "formats/pto").glob("*.pts")
    said = weft("stitch", project, "-o", tmp_path / "out.png", status=1).stderr
    assert "No such file" in said and f"{project} names it" in said


@pytest.mark.sanitize
def test_a_project_as_editors_save_it(panorama):
    clean = ring.PROJECT.encode()
    variants = {
        "windows.PTO": codecs.BOM_UTF8 + clean.replace(b"\n", b"\r\n"),
        "tabs.pto": clean.replace(b" ", b"\t"),
        "loose.pto": b"\n  \n" + clean.replace(b"\n", b"  \n\n"),
        "unended.pto": clean.rstrip(),
    }
    wanted = weft("stitch", "rig.pto", "-o", "-").stdout
    for name, text in variants.items():
        Path(name).write_bytes(text)
        assert weft("stitch", name, "-o", "-").stdout == wanted, name


@pytest.mark.sanitize
def test_extensions_in_capitals_and_awkward_names(panorama):
    names = ["A [1] é.PNG", "100% b+c.PPM"]
    weft("scale", "a.png", "--down", 1, "-o", names[0])
    weft("scale", "b.png", "--down", 1, "-o", names[1])
    assert Path(names[1]).read_bytes().startswith(b"P6")
    weft("stitch", "--rig", "rig.pto", *names, "-o", "12:30 pano[2].TIF")
    assert Path("12:30 pano[2].TIF").read_bytes()[:2] in (b"II", b"MM")
    assert ring.distance(ring.read("12:30 pano[2].TIF"), panorama) <= 1
