#!/usr/bin/env python3
"""Run weft's benchmarks, each beside its peers in the same run: what `make bench` does.

A benchmark is a program that prints its own table. One that lacks a device, a peer or its
data says so and exits with status 77, and counts as skipped.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("WEFT_BUILD", BENCH.parent / "build")).resolve()
SKIPPED = 77

# The name, and the command: a script of this folder or a program built from it, with arguments.
BENCHMARKS: dict[str, str] = {
    "headline": "headline.py",
    "stitch-cpu": "stitch_speed.py",
    "stitch-gpu": "stitch_gpu.py",
    "command-gpu": "command_gpu.py",
    "gstreamer": "gstreamer.py",
    "stitch-quality": "stitch_quality.py",
    "parallax": "parallax.py",
    "geometry": "geometry.py",
    "steadiness": "steadiness.py",
    "reframe": "reframe.py",
    "crop": "crop.py",
    "light": "light.py",
    "long-run": "long_run.py",
    "calibrate": "calibrate_speed.py",
    "large-stills": "large_stills.py",
    "blend": "blend.py",
    "scale-cpu": "scale_speed.py",
    "scale-gpu": "bench-scale",
    "edges-cpu": "edges_speed.py",
    "edges-ladder": "ladder/edges-ladder",
    "demosaic-cpu": "demosaic_speed.py",
    "demosaic-gpu": "bench-demosaic cuda",
    "demosaic-quality": "demosaic_quality.py",
    "python": "python_speed.py",
    "viewer": "viewer.py",
}


def run(command: str, build: Path) -> int:
    name, *arguments = command.split()
    if name.endswith(".py"):
        program = [sys.executable, str(BENCH / name)]
    elif (build / "bench" / name).exists():
        program = [str(build / "bench" / name)]
    else:
        print(f"{name} is not built: a library or compiler that it needs is missing")
        return SKIPPED
    environment = os.environ | {"WEFT_BUILD": str(build)}
    return subprocess.run(program + arguments, env=environment).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Names: " + ", ".join(BENCHMARKS))
    parser.add_argument("names", nargs="*", help="only the benchmarks whose names start with these")
    parser.add_argument("--build", type=Path, default=BUILD)
    args = parser.parse_args()
    for prefix in args.names:
        if not any(name.startswith(prefix) for name in BENCHMARKS):
            parser.error(f"no benchmark is called {prefix}; there are {', '.join(BENCHMARKS)}")

    outcomes: dict[str, list[str]] = {"ran": [], "skipped": [], "failed": []}
    for name, command in BENCHMARKS.items():
        if name.startswith(tuple(args.names or [""])):
            print(f"\n## {name}\n", flush=True)
            status = run(command, args.build.resolve())
            outcomes[{0: "ran", SKIPPED: "skipped"}.get(status, "failed")].append(name)
    print()
    for outcome, names in outcomes.items():
        print(f"{outcome}: {', '.join(names) or 'none'}")
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
