"""What is installed works by itself."""

import json
import re
import shutil

import pytest
import ring
import shots
from harness import ROOT, devices, need, run, tool
from installation import STRICT, compile_cuda, flags

HEADERS = sorted(path.name for path in (ROOT / "include/weft").iterdir())


def test_the_command_its_manual_and_its_completion(prefix, panorama):
    run(prefix / "bin/weft", "stitch", "rig.pto", "-o", "out.png", env={})
    assert ring.distance(ring.read("out.png"), panorama) <= 1
    assert b"--wrap" in run(prefix / "bin/weft-blend", "--help").stdout
    assert "\\-\\-projection" in (prefix / "share/man/man1/weft.1").read_text()
    for words, wanted in [("st", "stitch"), ("stitch --se", "--seam"), ("stitch --seam h", "hold")]:
        script = (
            f". {prefix}/share/bash-completion/completions/weft; COMP_WORDS=(weft {words}); "
            f"COMP_CWORD={len(words.split())}; _weft {prefix}/bin/weft; echo ${{COMPREPLY[*]}}")
        assert run("bash", "-c", script).stdout.decode().strip() == wanted


@pytest.mark.parametrize("name", ["weft", "weft-media", "weft-calib", "weft-import", "weft-job"])
def test_a_library_has_a_soname_and_exports_only_its_api(prefix, name):
    shared = next(prefix.rglob(f"lib{name}.so"))
    assert flags(prefix, name)
    assert f"[lib{name}.so.0]".encode() in tool("readelf", "--dynamic", shared).stdout
    for table, path in [("--dynamic", shared), ("--extern-only", shared.with_suffix(".a"))]:
        symbols = tool("nm", table, "--defined-only", "--just-symbols", path).stdout.split()
        assert symbols and all(symbol.startswith(b"weft_") for symbol in symbols)


@pytest.mark.parametrize("compiler, language", [("gcc", ["-xc", "-std=c11"]),
                                                ("g++", ["-xc++", "-std=c++17"])])
def test_each_header_compiles_alone(prefix, compiler, language):
    for header in HEADERS:
        tool(compiler, *language, *STRICT, "-fsyntax-only", f"-I{prefix}/include", "-",
             stdin=f"#include <weft/{header}>\n".encode())


@pytest.mark.parametrize("name, linking, printed", [
    ("buffers", [], r"ahead (\d+), behind \1\n"),
    ("live", [], r"frame 29: 129\n"),
    ("bayer", ["-Wl,-Bstatic", "-lweft", "-Wl,-Bdynamic", "-lm"],
     r"red (13\d), green \1, blue \1\n")])
def test_the_examples(prefix, tmp_path, name, linking, printed):
    tool("gcc", "-std=c11", *STRICT, ROOT / f"examples/{name}.c", *linking, *flags(prefix, "weft"),
         "-o", tmp_path / name)
    assert re.search(printed, run(tmp_path / name).stdout.decode())


def two_photos(folder):
    sphere = ring.scene(2048, 1024)
    return shots.save([shots.take(sphere, shots.camera((yaw, 0, 0), size=(320, 240)))
                       for yaw in (0, 30)], folder)


def test_the_example_of_one_call_gives_what_the_command_gives(prefix, tmp_path):
    tool("gcc", "-std=c11", *STRICT, ROOT / "examples/photos.c",
         *flags(prefix, "weft-calib", "weft-media"), "-o", tmp_path / "photos")
    photos = two_photos(tmp_path)
    run(tmp_path / "photos", tmp_path / "example.png", *photos)
    run(prefix / "bin/weft", "stitch", *photos, "-o", tmp_path / "command.png")
    panorama = ring.read(tmp_path / "example.png")
    assert panorama.shape[1] > 400
    assert ring.distance(panorama, ring.read(tmp_path / "command.png")) == 0


@pytest.mark.parametrize("linking", [[], ["-Wl,-Bstatic", "-lweft-job", "-Wl,-Bdynamic"]])
def test_the_job_example(prefix, tmp_path, linking):
    tool("gcc", "-std=c11", *STRICT, ROOT / "examples/job.c", *linking, *flags(prefix, "weft-job"),
         "-lm", "-o", tmp_path / "job")
    photos = two_photos(tmp_path)
    result = run(tmp_path / "job", tmp_path / "example.png", *photos)
    assert result.stdout == b"frame 1 of 1\n" and "calibrated 2 of 2 cameras" in result.stderr
    run(prefix / "bin/weft", "stitch", *photos, "-o", tmp_path / "command.png")
    assert (tmp_path / "example.png").read_bytes() == (tmp_path / "command.png").read_bytes()


def test_the_cuda_example(prefix, tmp_path):
    compile_cuda(ROOT / "examples/cuda_memory.c", tmp_path / "example", flags(prefix, "weft"))
    if "cuda:0" not in devices():
        pytest.skip("it compiles, but there is no CUDA device to run it on")
    assert b"is 128" in run(tmp_path / "example").stdout


def test_it_configures_as_a_subproject(tmp_path):
    need("meson")
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/weft").symlink_to(ROOT)
    (tmp_path / "meson.build").write_text(
        "project('user', 'c')\nexecutable('user', 'buffers.c', dependencies: dependency('weft'))\n")
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    run("meson", "setup", "build", "--force-fallback-for=weft", "--auto-features=disabled",
        cwd=tmp_path)
    run("ninja", "-C", "build", "user.p/buffers.c.o", cwd=tmp_path)
    kernel = next(one["command"] for one in json.loads(
        (tmp_path / "build/compile_commands.json").read_text()) if "simd" in one["file"])
    assert re.findall(r" -O\w", kernel)[-1] == " -O3"
