"""What was written against an earlier release works with today's libraries and command.

Each folder of tests/releases holds a release's headers and examples, unchanged. Its printed.txt
has a line for each C example, with the name and a pattern for what it prints.
"""

import os
import re
from pathlib import Path

import abi
import clips
import numpy as np
import pytest
import shots
from harness import BUILD, ROOT, devices, need, run, tool
from installation import STRICT, compile_cuda, flags

RELEASES = sorted(path.parent for path in ROOT.glob("tests/releases/*/printed.txt"))
EXAMPLES = [path for release in RELEASES for path in sorted(release.glob("examples/*.c"))]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def linking(prefix):
    """The flags for every installed library."""
    return flags(prefix, *(path.stem for path in prefix.rglob("*.pc")))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_an_example_runs_as_it_was_built_and_still_compiles(prefix, tmp_path, example):
    """The release's headers stand for a program that is not rebuilt, today's for one that is."""
    release, program = example.parents[1], tmp_path / "example"
    patterns = dict(line.split(" ", 1)
                    for line in (release / "printed.txt").read_text().splitlines())
    if "cuda" in example.stem:
        compile_cuda(example, program, [f"-I{release}/include", *linking(prefix)])
        if "cuda:0" not in devices():
            pytest.skip("it compiles, but there is no CUDA device to run it on")
    else:
        tool("gcc", "-std=c11", *STRICT, "-fsyntax-only", example, f"-I{prefix}/include")
        tool("gcc", "-std=c11", *STRICT, example, f"-I{release}/include", *linking(prefix), "-o",
             program)
    assert re.search(patterns[example.stem], run(program).stdout.decode())


@each_release
def test_every_function_of_its_headers_links(prefix, tmp_path, release):
    headers = sorted(release.glob("include/weft/*.h"))
    names = re.findall(r"^WEFT_API [^(]*\b(weft_\w+)\(",
                       "".join(path.read_text() for path in headers), re.MULTILINE)
    assert len(names) > 100
    source = "".join(f"#include <weft/{path.name}>\n" for path in headers)
    source += f"void *functions[] = {{{', '.join(names)}}};\nint main(void) {{}}\n"
    tool("gcc", "-xc", "-", f"-I{release}/include", *linking(prefix), "-o", tmp_path / "all",
         stdin=source.encode())
    run(tmp_path / "all")


@each_release
def test_its_headers_serve_to_read_calibrate_and_write(prefix, tmp_path, monkeypatch, release):
    monkeypatch.chdir(tmp_path)
    tool("gcc", "-std=c11", *STRICT, ROOT / "tests/releases/from_files.c", f"-I{release}/include",
         *linking(prefix), "-o", "from_files")
    sphere = shots.sphere(2560)
    for name, yaw in ("a", 0), ("b", 33):
        clips.ffmpeg("-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "480x360", "-r", 10, "-i", "-",
                     "-c:v", "ffv1", f"{name}.mkv",
                     stdin=3 * shots.take(sphere, shots.camera((yaw, 0, 0))).tobytes())
    assert run("./from_files", "out.mp4", "a.mkv", "b.mkv").stdout == b"fov 60\n"
    made = clips.probe("out.mp4")
    assert (made["nb_frames"], made["r_frame_rate"]) == ("3", "10/1") and made["width"] > 640


@each_release
def test_its_script_spreads_a_video(prefix, tmp_path, monkeypatch, release):
    need("parallel")
    clips.enter(tmp_path, monkeypatch)
    name = clips.clip("a.mp4", 1)
    run("bash", release / "examples/spread.sh", "out.mp4", name, 20, "rig.pto", name, name,
        env={"PATH": f"{prefix}/bin:{os.environ['PATH']}", "HOME": tmp_path})
    times = clips.stamps(clips.frames_of("out.mp4"))
    assert len(times) == 30 and abs(times - np.arange(30)[:, None] / 30).max() < 0.001


def test_no_recorded_declaration_or_option_has_changed():
    recorded = Path(ROOT, "tests/abi.txt").read_text().splitlines()
    assert set(recorded) - set(abi.entries(BUILD)) == set()


@each_release
def test_the_record_has_all_that_its_headers_declare(release):
    """This ensures that rewriting tests/abi.txt cannot hide a change to a release."""
    recorded = Path(ROOT, "tests/abi.txt").read_text().splitlines()
    # A limit on how many inputs a call takes may rise, since no caller's memory depends on it.
    limit = "WEFT_MAX_CALIBRATION_INPUTS"
    now = next(int(line.split()[1]) for line in recorded if line.startswith(f"{limit} "))
    lower = {f"{limit} {value}" for value in range(now)}
    assert set(abi.library_entries(release / "include")) - set(recorded) <= lower
