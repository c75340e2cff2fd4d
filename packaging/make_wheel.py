#!/usr/bin/env python3
"""make_wheel.py BUILD [MESON_OPTION...]: makes the one wheel that serves every Python, in BUILD.

pip builds the package, and auditwheel copies in the libraries that manylinux does not promise.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ["auditwheel", "meson-python", "patchelf", "pip>=23.1", "wheel"]


def run(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def only(folder: Path, pattern: str) -> Path:
    path, = folder.glob(pattern)
    return path


def add_licences(tree: Path) -> None:
    """Each bundled library's licence asks that its notice go along. Its package holds that."""
    folder = only(tree, "*.dist-info") / "licenses"
    folder.mkdir(exist_ok=True)
    shutil.copy(ROOT / "LICENSE", folder)
    for library in tree.glob("weftstitch.libs/*"):
        name = re.sub(r"-[0-9a-f]{8}\b", "", library.name)
        pattern = f"*/lib/{sysconfig.get_config_var('MULTIARCH')}/{name}"
        package = run("dpkg-query", "--search", pattern).partition(":")[0]
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")


def main() -> None:
    build, options = Path(sys.argv[1]).resolve(), sys.argv[2:]
    tools = build / "wheel/tools"
    if not (tools / "bin/auditwheel").exists():
        venv.create(tools, clear=True, with_pip=True)
        run(tools / "bin/pip", "install", "--quiet", "--no-compile", *TOOLS)
    os.environ["PATH"] = f"{tools / 'bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run("pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", work,
            *(f"--config-settings=setup-args={option}" for option in options), ROOT)
        run("auditwheel", "repair", "--zip-compression-level=0", "--wheel-dir", work / "repaired",
            only(work, "*.whl"))
        run("wheel", "unpack", "--dest", work / "tree", only(work, "repaired/*"))
        tree = only(work, "tree/*")
        add_licences(tree)
        # The package holds no extension module, so it depends on no Python's version or ABI.
        about = only(tree, "*.dist-info/WHEEL")
        about.write_text(re.sub(r"(?m)^Tag: \w+-\w+-", "Tag: py3-none-", about.read_text()))
        for older in build.glob("weftstitch-*.whl"):
            older.unlink()
        run("wheel", "pack", "--dest-dir", build, tree)
    print(only(build, "weftstitch-*.whl"))


if __name__ == "__main__":
    main()
