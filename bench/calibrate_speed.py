#!/usr/bin/env python3
"""`weft calibrate` beside Hugin's cpfind, cpclean and autooptimiser, as whole processes.

The sets are those of $WEFT_SAMPLES, or else one that is generated. Hugin is told the lens where
the pictures have no EXIF; weft is told nothing. An error is checkpto's mean for each program's own
control points, on a sphere of about the pictures' resolution.

A second table shows how time and memory grow with the number and the size of generated photos. They
are given in no order, and their names tell none.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import photo_rows
import rigsim
import scenes
from run import SKIPPED
from scenes import output_of, seconds

TOOLS = ("pto_gen", "cpfind", "cpclean", "autooptimiser", "pano_modify", "checkpto")
# Each folder, and what pto_gen is told of its lens.
SETS = {"pano_parrington": "-f 30", "pano_boat": "", "rig_six": "-f 90",
        "pano_pirig": "-p 3 -f 114"}
ROWS = ["32x400x300", "128x400x300", "512x400x300", "1024x400x300", "30x6000x4000"]


def mean_error(project: Path) -> str:
    sphere = project.with_suffix(".sphere.pto")
    output_of("pano_modify", "--projection=2", "--fov=360x180", "--canvas=AUTO", "-o", sphere,
              project)
    report = subprocess.run(["checkpto", sphere], capture_output=True, text=True).stdout
    error = re.search(r"Mean error\s*: (\S+)", report)
    return error[1] if error and "All images are connected" in report else "split"


def hugin_seconds(pictures: list[Path], lens: str, project: Path) -> float:
    output_of("pto_gen", *lens.split(), "-o", project, *pictures)
    steps = ("cpfind", "cpclean", "autooptimiser -a -l -s")
    return sum(seconds(*step.split(), "-o", project, project) for step in steps)


def compare(name: str, pictures: list[Path], lens: str, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "weft.pto"), Path(folder, "hugin.pto")
        time = seconds(scenes.WEFT, "calibrate", *pictures, "-o", ours, rounds=rounds)
        peer = hugin_seconds(pictures, lens, theirs)
        print(f"| {name} | {len(pictures)} | {time:.1f} s | {peer:.1f} s | {peer / time:.1f} | "
              f"{mean_error(ours)} | {mean_error(theirs)} |", flush=True)


def worst_degrees(project: Path, views: list[rigsim.Camera]) -> float:
    """How far the worst camera is turned from the truth, once the rigs are turned alike."""
    found = [[float(re.findall(rf" {angle}(\S+)", line)[0]) for angle in "ypr"]
             for line in re.findall(r"^i .*? n\"", project.read_text(), re.MULTILINE)]
    turns = np.array([rigsim.Camera(view.layout, 0, 0, tuple(pose)).rotation @ view.rotation.T
                      for pose, view in zip(found, views, strict=True)], np.float64)
    return float(np.degrees(np.linalg.norm(turns - turns.mean(axis=0), axis=(1, 2)).max() / 2**0.5))


def measure_rows(name: str) -> None:
    count, width, height = map(int, name.split("x"))
    photos = photo_rows.film(scenes.FOLDER / f"rows-{name}", count, (width, height), threads=2)
    views = photo_rows.plan(count, (width, height))
    order = random.Random(1).sample(range(count), count)
    with tempfile.TemporaryDirectory() as folder:
        links = [Path(folder, f"{place}.jpg") for place in range(count)]
        for link, index in zip(links, order):
            link.symlink_to(photos[index])
        project, usage = Path(folder, "rig.pto"), Path(folder, "usage")
        output_of("time", "-f", "%U %S %M", "-o", usage, scenes.WEFT, "calibrate", *links, "-o",
                  project)
        user, system, kilobytes = map(float, usage.read_text().split())
        error = worst_degrees(project, [views[index] for index in order])
    print(f"| {count} of {width}x{height} | {user + system:.0f} s | {(user + system) / count:.2f} s"
          f" | {kilobytes / 1024:.0f} MB | {error:.4f} |", flush=True)


def compare_with_hugin(rounds: int) -> None:
    print("| Set | Pictures | weft | Hugin | Times as fast | weft's error | Hugin's error |")
    print("|---" * 7 + "|")
    samples = os.environ.get("WEFT_SAMPLES")
    for name, lens in SETS.items() if samples else ():
        compare(name, sorted(Path(samples or "", name).resolve().glob("*.jpg")), lens, rounds)
    if not samples:
        compare("cube6", scenes.cameras(scenes.film(scenes.still("cube6")), "png"), "-p 3 -f 140",
                rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="of weft; the best counts")
    parser.add_argument("--rows", nargs="+", metavar="NxWxH", help="measure only these photos")
    args = parser.parse_args()
    if missing := [tool for tool in ("time", *(() if args.rows else TOOLS))
                   if not shutil.which(tool)]:
        print(f"{missing[0]} is not installed")
        return SKIPPED
    if not args.rows:
        compare_with_hugin(args.rounds)
    print("\n| Photos | CPU time | For each | Peak memory | Worst error, degrees |")
    print("|---" * 5 + "|")
    for name in args.rows or ROWS:
        measure_rows(name)
    return 0


if __name__ == "__main__":
    sys.exit(main())
