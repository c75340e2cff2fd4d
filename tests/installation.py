"""Compiling programs against an installation of the build, as a user would."""

import shlex

from harness import tool

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def flags(prefix, *words):
    """What pkg-config says to compile and link with, and the path to the shared libraries."""
    folder = next(prefix.rglob("pkgconfig"))
    found = tool("pkg-config", f"--with-path={folder}", f"--define-variable=prefix={prefix}",
                 "--cflags", "--libs", *words)
    return [*shlex.split(found.stdout.decode()), f"-Wl,-rpath,{folder.parent}"]


def compile_cuda(source, program, words):
    """nvcc takes the linker's options in a form of its own."""
    tool("nvcc", source, *(word.replace("-Wl,", "-Xlinker=") for word in words), "-o", program)
