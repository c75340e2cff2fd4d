"""Panoramas of stills in strips: the bytes at any --memory, the spool, and the limits.

How much memory they take is measured by bench/large_stills.py.
"""

import os
import re
import resource

import clips
import cv2
import pytest
import ring
from cache import made_once
from harness import BUILD, weft

SPOOLED = "kept in a temporary file"
# Six photos of this side are too large to be held within this limit.
SIDE, LIMIT = 1500, ["--memory", 300]


@made_once
def photos(folder, side):
    """Six cuts of one scene, in two rows that overlap by a tenth."""
    scene = ring.scene(28 * 16, 19 * 16)
    lines = ["p f2 w1120 h760 v56"]
    for index in range(6):
        row, column = divmod(index, 3)
        cut = scene[144 * row:][:160, 144 * column:][:, :160]
        ring.write(folder / f"{index}.jpg", cv2.resize(cut, (side, side)))
        lines.append(f'i w160 h160 f4 v20 y{18 * column - 18} p{9 - 18 * row} r0 n"{index}.jpg"')
    (folder / "rig.pto").write_text("\n".join(lines) + "\n")


@pytest.fixture
def stitch(tmp_path, monkeypatch):
    """Runs in an empty folder, with temporary files in its `spool`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spool").mkdir()

    def run(*words, side=SIDE, folder="spool", **options):
        env = os.environ | {"TMPDIR": folder, "OCL_ICD_VENDORS": str(BUILD / "no-drivers")}
        return weft("stitch", photos(side) / "rig.pto", "--device", "cpu", *words, env=env,
                    **options).stderr

    return run


def test_the_bytes_do_not_depend_on_the_limit(stitch, tmp_path):
    words = ["--parallax", "flow", "--level", "auto", "--width", 1400, "-v"]
    assert SPOOLED not in stitch(*words, "-o", "held.tif", "--also", "3:held.jpg")
    log = stitch(*words, *LIMIT, "-o", "spooled.tif", "--also", "3:spooled.jpg")
    assert SPOOLED in log and "limit" not in log
    for kind in ("tif", "jpg"):
        assert (tmp_path / f"held.{kind}").read_bytes() == (
            tmp_path / f"spooled.{kind}").read_bytes()
    assert not os.listdir("spool")


@pytest.mark.sanitize
def test_strips_and_their_copies_are_the_whole_picture(stitch, tmp_path):
    """Headerless frames are drawn whole. 760 rows are two strips, which 7 does not divide."""
    for kind in ("ppm", "raw"):
        stitch("-o", f"all.{kind}", "--also", f"7:small.{kind}", side=160)
    for name in ("all", "small"):
        whole = (tmp_path / f"{name}.raw").read_bytes()
        assert (tmp_path / f"{name}.ppm").read_bytes().split(b"\n", 3)[3] == whole


def test_a_limit_that_cannot_be_kept_says_what_would_do(stitch):
    needed = re.search(r"needs about (\d+) MB of memory, and the limit is 20 MB",
                       stitch("--memory", 20, "-o", "pano.jpg", status=1))
    assert needed and os.listdir() == ["spool"]
    assert not stitch("--memory", needed[1], "-o", "pano.jpg")


def test_a_spool_that_has_no_place_or_no_room_is_named(stitch):
    assert re.search("nowhere: cannot keep .* TMPDIR",
                     stitch(*LIMIT, "-o", "pano.jpg", folder="nowhere", status=1))

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (15 << 20, 15 << 20))

    assert "spool: cannot keep" in stitch(*LIMIT, "-o", "pano.jpg", preexec_fn=fill_disk, status=1)
    assert os.listdir() == ["spool"] and not os.listdir("spool")


def test_a_preview_decodes_large_jpegs_small(stitch):
    words = ["--width", 280, "--seam", "centre", "--exposure", "none"]
    log = stitch(*words, "-o", "large.png", "-v", side=3400)
    assert "decoded up to 8 times smaller" in log and SPOOLED not in log
    stitch(*words, "-o", "small.png")
    inside = [ring.read(name)[10:-10, 10:-10] for name in ("large.png", "small.png")]
    assert ring.distance(*inside) <= 4


def test_only_a_streamed_type_may_be_larger_than_a_picture_in_memory(stitch):
    words = ["--size", "48000x32000", "--seam", "centre", "--dry-run"]
    stitch(*words, "-o", "pano.tif", side=160)
    for name in ("pano.raw", "pano.jxl"):
        assert "48000x32000" in stitch(*words, "-o", name, side=160, status=1)


def test_a_video_that_passes_the_limit_fails(among_clips):
    clips.clip("a.mkv", 0.1)
    result = weft("stitch", "rig.pto", "a.mkv", "a.mkv", "--memory", 5, "-o", "pano.mp4", status=1)
    assert re.search(r"has taken \d+ MB of memory, and the limit is 5 MB", result.stderr)
    assert not os.path.exists("pano.mp4")
