"""Inputs that are slow to make are made once, for all of pytest's workers and both of CI's runs."""

import fcntl
import functools
import hashlib
import inspect
import shutil
from pathlib import Path

from harness import BUILD, ROOT

FOLDER = BUILD / "test-inputs"
# The helpers that makers call. A change to one of them, or to a maker's own file, starts afresh.
HELPERS = ["bench/landscape.py", "bench/mosaics.py", "bench/photo_rows.py", "bench/rigsim.py",
           "bench/shakesim.py", "tests/clips.py", "tests/filming.py", "tests/ring.py",
           "tests/shots.py"]


def fingerprint(argument):
    """The repr() of a large array leaves most of it out."""
    if hasattr(argument, "tobytes"):
        return argument.shape, argument.dtype, hashlib.sha256(argument.tobytes()).digest()
    return argument


def made_once(maker):
    """Turns `maker(folder, ...)` into a function of the other arguments that returns the folder.

    Tests share that folder, so they must copy what they want to change. A maker must not run weft,
    because its files outlast a new build.
    """
    paths = [Path(inspect.getfile(maker)), *(ROOT / name for name in HELPERS)]
    sources = b"".join(path.read_bytes() for path in paths)

    @functools.wraps(maker)
    def cached(*arguments):
        key = repr([fingerprint(argument) for argument in arguments])
        digest = hashlib.sha256(sources + key.encode()).hexdigest()
        folder = FOLDER / f"{maker.__name__}-{digest[:16]}"
        FOLDER.mkdir(exist_ok=True)
        with open(folder.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.with_suffix(".done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                maker(folder, *arguments)
                folder.with_suffix(".done").touch()
        return folder

    return cached
