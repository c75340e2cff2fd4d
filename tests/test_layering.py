"""The rules of docs/architecture.md that can be read off the tree."""

import re

import pytest
from harness import BUILD, ROOT, tool

CORE = ["base", "kernels", "device", "light", "ops", "rig", "seam", "flow", "stitch"]
# The other libraries take in a few files of base, and otherwise call the public API.
ALLOWED = {layer: CORE[:index + 1] for index, layer in enumerate(CORE)} | {
    layer: ["base", layer] for layer in ("calib", "import", "media", "motion")} | {
    "job": ["base", "motion", "job"]}


def sources(*folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*"))
            if path.suffix in (".c", ".h", ".gpu", ".cu", ".def", ".py")]


def includes(path):
    return re.findall(r'^\s*#\s*include "([^"]+)"', path.read_text(), re.MULTILINE)


def test_every_folder_has_a_place():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(ALLOWED)


@pytest.mark.parametrize("layer", ALLOWED)
def test_a_folder_uses_only_those_below_it(layer):
    def layer_of(path, name):
        beside = (path.parent / name).resolve()
        return (beside if beside.exists() else ROOT / "src" / name).relative_to(ROOT).parts[1]

    assert [f"{path}: {name}" for path in sources(f"src/{layer}") for name in includes(path)
            if layer_of(path, name) not in ALLOWED[layer]] == []


def test_programs_use_public_headers_only():
    folders = ("cli", "viewer", "gstreamer", "examples")
    own = set(sources(*folders))
    assert [f"{path}: {name}" for path in own for name in includes(path)
            if not own & {(base / name).resolve() for base in (path.parent, ROOT, ROOT / "cli")}
            ] == []


def test_nothing_above_the_devices_names_a_back_end():
    def code(path):
        return re.sub(r'/\*.*?\*/|"(\\.|[^"\\\n])*"', "", path.read_text(), flags=re.DOTALL)

    names = r"(?i:cuda|opencl|avx|neon)|\b_mm\d*_|\bcl_[a-z]|\bcl[A-Z]|\bcu[A-Z]"
    above = [f"src/{layer}" for layer in CORE[CORE.index("device") + 1:]]
    assert [f"{path}: {found[0]}" for path in sources(*above)
            if (found := re.search(names, code(path)))] == []


def test_the_core_links_only_the_c_library():
    dynamic = tool("readelf", "--dynamic", BUILD / "libweft.so").stdout.decode()
    needed = set(re.findall(r"NEEDED.*\[([\w+-]+?)(?:-linux[\w-]*)?\.so", dynamic))
    assert "libc" in needed and needed <= {"libc", "libm", "libpthread", "libdl", "ld"}


def test_no_file_is_over_600_lines():
    folders = ("bench", "cli", "examples", "gstreamer", "include", "python", "src", "tests",
               "tools", "viewer")
    assert [path for path in sources(*folders) if path.read_text().count("\n") > 600] == []
