"""Fixtures. A test that takes `device` runs once for each device; harness.py has the helpers."""

import os
from pathlib import Path

import harness
import pytest


def pytest_generate_tests(metafunc):
    chosen = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    if "device" in metafunc.fixturenames and not any("device" in names for names in chosen):
        metafunc.parametrize("device", harness.devices())


@pytest.fixture(scope="session")
def samples():
    """The folder of real photos and videos, which are not part of the project."""
    folder = os.environ.get("WEFT_SAMPLES")
    if not folder:
        pytest.skip("WEFT_SAMPLES is not set")
    assert Path(folder).is_dir(), f"WEFT_SAMPLES names {folder}, which is not a folder"
    return Path(folder).resolve()


@pytest.fixture
def panorama(tmp_path, monkeypatch):
    """Moves into a folder with the files of ring.py, and gives their panorama."""
    import ring  # OpenCV is slow to load, and most tests do without it.
    monkeypatch.chdir(tmp_path)
    return ring.make(tmp_path)
