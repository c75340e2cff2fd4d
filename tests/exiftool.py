"""ExifTool takes far longer to start than to work, so one process serves many tests."""

import atexit
import functools
import os
import re
import subprocess

from harness import need


@functools.cache
def server():
    need("exiftool")
    process = subprocess.Popen(["exiftool", "-stay_open", "True", "-@", "-"],
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate, b"-stay_open\nFalse\n")
    return process


def line_of(word):
    """The process has a working directory of its own, and reads one word from each line."""
    if file := re.fullmatch(r"(-[\w:]+<=|)([^-].*)", word):
        return file[1] + os.path.abspath(file[2])
    return "#[CSTR]" + word.replace("\\", r"\\").replace("\n", r"\n") if "\n" in word else word


def exiftool(*words):
    """Returns what it prints, and asserts its success. Each word is an option or a file."""
    process = server()
    process.stdin.write(b"".join(os.fsencode(line_of(str(word))) + b"\n" for word in words))
    process.stdin.write(b"-echo3\n${status}\n-execute\n")
    process.stdin.flush()
    lines = []
    while (line := process.stdout.readline()) != b"{ready}\n":
        assert line, "exiftool has ended"
        lines.append(line)
    assert lines.pop() == b"0\n", words
    return b"".join(lines)
