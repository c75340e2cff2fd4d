"""The package as users install it: from a wheel or a git URL, in a fresh environment."""

import fcntl
import os
import re
import shutil
import sys
import textwrap
import zipfile

import cv2
import numpy as np
import pytest
import ring
from binding import photographed, photos, ws
from clips import ffmpeg
from harness import ROOT, drivers_for, need, run, tool
from numpy.testing import assert_array_equal

# These are the flags of CI's own build, so ccache has the objects. nvcc has no such cache.
OPTIONS = ["-Dcuda=disabled", "-Dwerror=true"]
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"
         } | drivers_for("")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """One build serves all of pytest's workers."""
    need("dpkg-query")
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "wheel-build"
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            tool("make", "-C", ROOT, "wheel", f"BUILD={folder}", f"OPTIONS={' '.join(OPTIONS)}",
                 f"PYTHON={sys.executable}", "APT=no", timeout=1800)
    found, = folder.glob("*.whl")
    return found


def install(wheel, folder, *words, venv=()):
    """Returns the Python of a new environment. The wheel's own build lends it a pip."""
    run(sys.executable, "-m", "venv", "--without-pip", *venv, folder / "venv")
    python = folder / "venv/bin/python"
    run(wheel.parent / "wheel/tools/bin/pip", "--python", python, "install", "--no-compile", *words,
        cwd=folder, env=CLEAN, timeout=1800)
    return python


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def check_the_readme(python, folder):
    """Its example takes three arrays."""
    example, = python_blocks("README.md")
    assert example.count("\n") == 3
    np.save(folder / "photos.npy", photos())
    run(python, "-W", "error", "-c", textwrap.dedent("""
        import sys, types, numpy as np
        pictures = dict(zip(["a.jpg", "b.jpg", "c.jpg"], np.load("photos.npy")))
        sys.modules["cv2"] = types.SimpleNamespace(imread=pictures.get, imwrite=np.save)
        """) + example, cwd=folder, env=CLEAN)
    assert_array_equal(np.load(folder / "pano.jpg.npy"), ws.stitch(photos(), format="bgr"))


def test_the_wheel_is_for_any_python_and_bundles_nothing_under_the_gpl(wheel):
    platform = re.fullmatch(r"weftstitch-[\d.]+-py3-none-(manylinux_\w+)\.whl", wheel.name)[1]
    report = run(wheel.parent / "wheel/tools/bin/auditwheel", "show", wheel).stdout.decode()
    assert f'the following platform tag: "{platform}"' in " ".join(report.split())
    with zipfile.ZipFile(wheel) as archive:
        names = "\n".join(archive.namelist())
        about = archive.read(re.search(r".*/METADATA", names)[0]).decode()
    assert set(re.findall(r"\.libs/lib([a-z]+)", names)) <= {
        "cminpack", "icudata", "icuuc", "jansson", "lzma", "png", "xml", "yaml"}
    assert "weftstitch/py.typed" in names and "licenses/libjansson" in names
    assert re.findall(r"^Requires-Dist: (\w+)[^;\n]*$", about, re.M) == ["numpy"]
    assert "Requires-Python: >=3.10" in about


def test_the_wheel_needs_only_numpy(wheel, tmp_path):
    python = install(wheel, tmp_path, wheel)
    assert len(list(tmp_path.glob("venv/lib/*/site-packages/*.dist-info"))) == 2
    check_the_readme(python, tmp_path)


@pytest.mark.slow
def test_pip_builds_it_from_a_git_url(wheel, tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    options = [f"--config-settings=setup-args={option}" for option in OPTIONS]
    check_the_readme(install(wheel, tmp_path, f"git+{ROOT.as_uri()}", *options), tmp_path)


@pytest.mark.slow
def test_the_manuals_examples_and_a_recording_spread_over_ray(wheel, panorama, tmp_path):
    python = install(wheel, tmp_path, f"{wheel}[ray]", venv=["--system-site-packages"])
    for name, path in zip("abc", sorted(photographed().glob("*.png"))):
        shutil.copy(path, f"{name}.jpg")
    blocks = [block for page in ("README.md", "docs/python.md") for block in python_blocks(page)
              if "torch" not in block]
    run(python, "-W", "error::UserWarning", "-c", "\n".join(blocks), env=CLEAN)
    assert cv2.imread("pano.jpg").shape[1] > 500

    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "-"]
    need("unshare", "ip")
    if run(*isolated, "true", status=None).returncode:
        pytest.skip("Ray listens on every interface, and no network of its own can be made for it")
    ring.make(tmp_path)
    scenes = [np.roll(panorama, 8 * number, axis=1) for number in range(10)]
    for name, frames in zip("ab", zip(*map(ring.cameras, scenes))):
        ffmpeg("-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "160x128", "-i", "-", "-crf", 5,
               f"{name}.mp4", stdin=np.stack(frames).tobytes())
    # Without this file Ray asks cloud providers where it runs, even with its statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    offline = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0",
               "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_OVERRIDE_RESOURCES": '{"CPU": 2}'}
    done = run(*isolated, python, ROOT / "examples/spread_ray.py", "rig.pto", "a.mp4", "b.mp4",
               "--frames", 4, "-o", "parts", env=CLEAN | offline)
    assert b"10 frames in 3 parts" in done.stdout
    joined = ffmpeg("-f", "concat", "-i", "parts/parts.txt", "-f", "rawvideo", "-pix_fmt", "bgr24",
                    "-")
    errors = np.frombuffer(joined, np.uint8).reshape(10, -1) - np.reshape(scenes, (10, -1)) * 1.0
    assert np.abs(errors).mean(axis=1).max() < 6
