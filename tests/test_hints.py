"""The libraries name no options, and the command adds them to the libraries' advice."""

import re
from pathlib import Path

import pytest
import ring
from harness import ROOT, weft

pytestmark = pytest.mark.sanitize


def test_no_library_names_an_option():
    tokens = re.compile(r"""/\*.*?\*/|'(?:\\.|[^'\\])'|"(?:\\.|[^"\\\n])*\"""", re.DOTALL)
    texts = [(path, text) for folder in ("src", "include") for path in (ROOT / folder).rglob("*")
             if path.suffix in (".c", ".h") for text in tokens.findall(path.read_text())]
    assert len(texts) > 1000
    assert [f"{path}: {text}" for path, text in texts
            if re.search(r'[ "(](--[a-z]|-[oqv]\b)', text)] == []


@pytest.mark.parametrize("words, hint", [
    ("stitch squeezed.pto -o out.png", "give --input-aspect 160:90"),
    ("stitch vast.pto -o out.png", "ask for a smaller one with --width"),
    ("demosaic grey.png -o out.png", "(--pattern rggb, bggr, grbg or gbrg)"),
    ("edges in.raw -o out.png", "(--raw FORMAT:WxH)"),
    ("edges --raw gray:20000x2 in.raw -o out.mp4", "(--width), or choose another codec (--codec"),
    ("edges a.png --codec-opt preset=none -o out.mp4", "--codec or --codec-opt, or -v"),
])
def test_the_command_names_the_option(panorama, words, hint):
    Path("squeezed.pto").write_text(ring.PROJECT.replace("w160 h128", "w160 h90"))
    Path("vast.pto").write_text(ring.PROJECT.replace("w256 h128", "w900000 h450000"))
    Path("in.raw").write_bytes(bytes(40000))
    ring.write("grey.png", panorama[..., 0])
    assert hint in weft(*words.split(), status=1).stderr


@pytest.mark.parametrize("words, status, line", [
    ("rig.pto --sound 3", 2, "--sound 3: there are only 2 inputs; see weft stitch --help"),
    ("rig.pto --sound 1", 1, "a.png: it has no sound for --sound"),
    ("rig.pto --sync 0,1,2", 2, "--sync: expected a time for each of the 2 inputs, not 3; see"),
    ("rig.pto --fov 90", 2, "rig.pto: it has its lenses; --lens, --fov and --rig dual-fisheye"),
    ("a.png --rig dual-fisheye --fov 90", 2, "--fov: each lens of a dual fisheye sees at least"),
    ("a.png b.png --lens rectilinear --fov 200", 2, "--fov: a rectilinear lens sees less than"),
])
def test_the_jobs_refusals_name_the_option(panorama, words, status, line):
    assert line in weft("stitch", *words.split(), "-o", "out.png", status=status).stderr


def test_a_name_that_looks_like_advice_is_left_alone(panorama):
    name = "%s; give their format and size"
    missing = weft("edges", name, "-o", "out.png", status=1).stderr
    assert missing.startswith(f"weft: {name}: cannot open") and "--raw" not in missing
    Path(f"{name}.raw").write_bytes(bytes(100))
    headerless = weft("edges", f"{name}.raw", "-o", "out.png", status=1).stderr
    assert headerless.startswith(f"weft: {name}.raw: ") and headerless.count("--raw") == 1
