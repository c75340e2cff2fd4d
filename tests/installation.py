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
    """nvcc takes the options of the linker and the host's compiler in forms of its own."""
    words = [word.replace("-Wl,", "-Xlinker=").replace("-pthread", "-Xcompiler=-pthread")
             for word in words]
    tool("nvcc", source, *words, "-o", program)
