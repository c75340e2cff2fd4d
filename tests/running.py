"""Helpers for tests that watch the command while it runs. They wait for events, not for time."""

import os
import subprocess
import time

from harness import ROOT, WEFT, tool

HANG_SECONDS = 120


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def start(cleanup, *words, **options):
    process = cleanup.enter_context(subprocess.Popen([WEFT, *map(str, words)], **options))
    cleanup.callback(process.kill)
    return process


def preloading(mock):
    """Builds one of tests/mocks in this folder, and returns an environment that preloads it."""
    tool("cc", "-shared", "-fPIC", ROOT / "tests/mocks" / f"{mock}.c", "-o", f"{mock}.so")
    return os.environ | {"LD_PRELOAD": os.path.abspath(f"{mock}.so")}
