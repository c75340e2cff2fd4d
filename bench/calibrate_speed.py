#!/usr/bin/env python3
"""`weft calibrate` beside Hugin's cpfind, cpclean and autooptimiser, as whole processes.

The sets are those of $WEFT_SAMPLES, or else one that is generated. Hugin is told the lens where
the pictures have no EXIF; weft is told nothing. An error is checkpto's mean for each program's own
control points, on a sphere of about the pictures' resolution.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import scenes
from run import SKIPPED
from scenes import output_of, seconds

TOOLS = ("pto_gen", "cpfind", "cpclean", "autooptimiser", "pano_modify", "checkpto")
# Each folder, and what pto_gen is told of its lens.
SETS = {"pano_parrington": "-f 30", "pano_boat": "", "rig_six": "-f 90",
        "pano_pirig": "-p 3 -f 114"}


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="of weft; the best counts")
    args = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        print(f"Hugin's {missing[0]} is not installed")
        return SKIPPED
    print("| Set | Pictures | weft | Hugin | Times as fast | weft's error | Hugin's error |")
    print("|---" * 7 + "|")
    samples = os.environ.get("WEFT_SAMPLES")
    for name, lens in SETS.items() if samples else ():
        compare(name, sorted(Path(samples or "", name).resolve().glob("*.jpg")), lens, args.rounds)
    if not samples:
        compare("cube6", scenes.cameras(scenes.film(scenes.still("cube6")), "png"), "-p 3 -f 140",
                args.rounds)
    return 0


if __name__ == "__main__":
    sys.exit(main())
