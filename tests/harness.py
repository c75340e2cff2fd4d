"""What the tests share: the built command and libraries, its devices, and outside tools."""

import ctypes
import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from structs import structs

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WEFT_BUILD", ROOT / "build")).resolve()
# .ci/run names a build with sanitizers here, for the tests marked `sanitize`.
WEFT = Path(os.environ.get("WEFT_COMMAND", BUILD / "weft")).resolve()


def run(*command, status=0, stdin=b"", timeout=300, **options):
    """Runs a program and asserts its exit status; None accepts any.

    `stdin` and the result's `stdout` are bytes, and its `stderr` is text. Other options, such as
    `cwd` and `env`, go to subprocess.run.
    """
    words = [str(word) for word in command]
    result = subprocess.run(words, input=stdin, capture_output=True, timeout=timeout, **options)
    result.stderr = result.stderr.decode(errors="replace")
    assert status in (None, result.returncode), (
        f"{' '.join(words)}\nended with status {result.returncode}:\n{result.stderr}")
    return result


def drivers_for(command):
    """Loading PoCL takes half of a short run. Without a GPU, only one that names it uses it."""
    is_wanted = re.search("opencl|devices", str(command)) or has_gpu()
    return {} if is_wanted else {"OCL_ICD_VENDORS": str(BUILD / "no-drivers")}


def weft(*arguments, **options):
    """Runs the command, with the options of run()."""
    options.setdefault("env", os.environ | drivers_for(arguments))
    return run(WEFT, *arguments, **options)


def need(*tools):
    """Skips the test unless these programs are installed."""
    for name in tools:
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")


def tool(name, *arguments, **options):
    """Runs an outside program, or skips the test if it is not installed."""
    need(name)
    return run(name, *arguments, **options)


@functools.cache
def library(name="weft"):
    """The shared library libNAME.so of the build."""
    paths = sorted(BUILD.rglob(f"lib{name}.so"))
    assert paths, f"lib{name}.so is not built in {BUILD}"
    return ctypes.CDLL(str(paths[0]))


def format_end():
    """The first number that is no pixel format."""
    return next(number for number in range(1, 999) if not library().weft_format_info(number))


class Refused(Exception):
    """A call of the library has failed, with this message."""


@functools.cache
def device_infos():
    infos = (structs.DeviceInfo * 64)()
    return infos[:library().weft_device_list(infos, len(infos))]


def devices():
    """The name of each device of this machine, as --device takes it."""
    return [info.name.decode() for info in device_infos()]


def has_gpu():
    return any(info.is_gpu for info in device_infos())
