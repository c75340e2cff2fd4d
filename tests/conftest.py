"""Fixtures, and the division of the tests between CI's builds. harness.py has the helpers.

A test that takes `device` runs once for each device of the machine.
"""

import contextlib
import os
import re
import shutil
from pathlib import Path

import harness
import pytest


def pytest_addoption(parser):
    parser.addoption("--part", choices=["plain", "sanitized"],
                     help="only the tests that CI runs in that build")
    parser.addoption("--skip-slow", action="store_true", help="skips the tests marked slow")


def pytest_generate_tests(metafunc):
    chosen = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    if "device" in metafunc.fixturenames and not any("device" in names for names in chosen):
        metafunc.parametrize("device", harness.devices())


def parts_of(test):
    """The sanitized build has no GPU driver, so a case for a GPU device runs in the plain one."""
    values = test.callspec.params.values() if hasattr(test, "callspec") else ()
    on_gpu = any(re.fullmatch(r"(cuda|opencl)(:\d+)?", str(value)) for value in values)
    if on_gpu or test.get_closest_marker("plain") or not test.get_closest_marker("sanitize"):
        return {"plain"}
    return {"plain", "sanitized"} if test.get_closest_marker("both_builds") else {"sanitized"}


def pytest_collection_modifyitems(config, items):
    for test in items:
        if config.getoption("skip_slow") and test.get_closest_marker("slow"):
            test.add_marker(pytest.mark.skip(reason="it is slow; `make test` runs it"))
    if part := config.getoption("part"):
        config.hook.pytest_deselected(items=[test for test in items if part not in parts_of(test)])
        items[:] = [test for test in items if part in parts_of(test)]


@pytest.fixture(scope="session")
def samples():
    """The folder of real photos and videos, which are not part of the project."""
    folder = os.environ.get("WEFT_SAMPLES")
    if not folder:
        pytest.skip("WEFT_SAMPLES is not set")
    assert Path(folder).is_dir(), f"WEFT_SAMPLES names {folder}, which is not a folder"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation of the build. It has been moved, so it cannot rely on its first path."""
    stage = tmp_path_factory.mktemp("stage")
    harness.tool("meson", "install", "-C", harness.BUILD, "--no-rebuild", "--destdir", stage)
    return Path(shutil.move(next(stage.rglob("bin")).parent, stage / "moved"))


@pytest.fixture
def cleanup():
    """An ExitStack for the processes and sockets of one test."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def among_clips(tmp_path, monkeypatch):
    """Moves into a folder with the project of clips.py."""
    import clips
    clips.enter(tmp_path, monkeypatch)


@pytest.fixture
def panorama(tmp_path, monkeypatch):
    """Moves into a folder with the files of ring.py, and gives their panorama."""
    import ring  # OpenCV is slow to load, and most tests do without it.
    monkeypatch.chdir(tmp_path)
    return ring.make(tmp_path)


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    from desktop import Desktop
    harness.need("Xvfb", "xdotool")
    if not harness.WEFT.with_name("weft-view").exists():
        pytest.skip("the viewer is not built")
    screen = Desktop(tmp_path_factory.mktemp("screen"), 1024, 600)
    yield screen
    screen.close()


@pytest.fixture
def view(desktop, panorama):
    """Opens viewers in a folder that has the ring, and its panorama as pano.png."""
    import ring
    from desktop import Viewer
    ring.write("pano.png", panorama)
    opened = []

    def start(*words, size=(ring.WIDTH, ring.HEIGHT), **options):
        opened.append(Viewer(desktop, harness.WEFT, "view", *words, size=size, **options))
        return opened[-1]

    yield start
    for viewer in opened:
        viewer.close()
