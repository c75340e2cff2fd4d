"""The command loads libvips, FFmpeg and LibRaw only for a file that needs them."""

import os
import re
from pathlib import Path

import clips
import numpy as np
import pytest
import ring
from harness import drivers_for, weft
from mosaics import dng

pytestmark = pytest.mark.sanitize


@pytest.fixture(autouse=True)
def picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ring.write("a.ppm", ring.scene())


def loaded_by(*words):
    """The files of the slow libraries that a command loads, by their short names."""
    said = weft(*words, env=os.environ | drivers_for(words) | {"LD_DEBUG": "files"}).stderr
    return {name: file for file, name in re.findall(
        r"calling init: .*/(lib(vips|avformat|raw_r)\.so\.\d+)", said)}


def test_each_kind_of_file_loads_only_its_own_library():
    ring.write("a.png", ring.scene())
    Path("a.dng").write_bytes(dng(np.zeros((64, 64), np.uint16)))
    clips.clip("a.mkv", 0.1)
    for name, wanted in [("a.ppm", []), ("a.png", ["vips"]), ("a.mkv", ["avformat"]),
                         ("a.dng", ["raw_r"])]:
        assert list(loaded_by("info", name)) == wanted, name


@pytest.mark.parametrize("output", ["b.webp", "b.dzi", "b.hdr", "b.mkv"])
def test_a_library_that_does_not_load_is_named_before_any_file_is_made(output):
    words = ("scale", "a.ppm", "--down", 1, "-o")
    [library] = loaded_by(*words, output).values()
    Path("out").mkdir()
    Path(library).touch()
    said = weft(*words, f"out/{output}", status=1,
                env=os.environ | drivers_for(words) | {"LD_LIBRARY_PATH": os.getcwd()}).stderr
    assert f"this needs {library}, which does not load" in said
    assert not os.listdir("out")
