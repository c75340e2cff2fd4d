#!/usr/bin/env python3
"""Time the crops of 1,024 cameras that cover 4 gigapixels: a ring, and tiles of a plane."""

import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from run import BUILD

ROWS, COLUMNS = 16, 64


def project(panorama: str, camera: Callable[[float, float], str]) -> str:
    """Each camera lies a little off its place in the grid."""
    chance = random.Random(1)
    lines = [camera(column - COLUMNS / 2 + chance.uniform(0.45, 0.55),
                    row - ROWS / 2 + chance.uniform(0.45, 0.55))
             for row in range(ROWS) for column in range(COLUMNS)]
    return f"p {panorama}\n" + "".join(
        f"i w3600 h2400 f0 r{chance.uniform(-2, 2)} {line}\n" for line in lines)


def main() -> None:
    projects = {
        "ring": project("f2 w160000 h80000 v360", lambda x, y: f"v8 y{5.625 * x} p{3.8 * y}"),
        "plane": project("f0 w170000 h32000 v50",
                         lambda x, y: f"v1.1 TrX{0.014 * x} TrY{0.0095 * y}"),
    }
    print("| Rig | Crop | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in projects.items():
            path = Path(folder) / "rig.pto"
            path.write_text(text)
            for crop in "auto", "bounds":
                child = subprocess.Popen(
                    [BUILD / "weft", "calibrate", "--rig", path, "--crop", crop, "-o", "-"],
                    stdout=subprocess.DEVNULL)
                _, status, usage = os.wait4(child.pid, 0)
                assert status == 0
                print(f"| {name} | {crop} | {usage.ru_utime + usage.ru_stime:.1f} | "
                      f"{usage.ru_maxrss / 1024:.0f} |")


if __name__ == "__main__":
    main()
