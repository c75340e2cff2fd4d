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


def test_a_name_that_looks_like_advice_is_left_alone(panorama):
    name = "%s; give their format and size"
    missing = weft("edges", name, "-o", "out.png", status=1).stderr
    assert missing.startswith(f"weft: {name}: cannot open") and "--raw" not in missing
    Path(f"{name}.raw").write_bytes(bytes(100))
    headerless = weft("edges", f"{name}.raw", "-o", "out.png", status=1).stderr
    assert headerless.startswith(f"weft: {name}.raw: ") and headerless.count("--raw") == 1
