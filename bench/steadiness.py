#!/usr/bin/env python3
"""How level and steady weft makes a rig that is carried by hand, and what that costs."""

import json
import sys
from pathlib import Path

import numpy as np
import scenes
import shakesim
import x5sim
from run import BENCH

STRINGS = scenes.SAMPLES / "insta360_x5_strings/offsets.txt"


def shaken(photo: Path, seed: int, width: int = 1536) -> Path:
    folder = scenes.FOLDER / f"shaken-{photo.stem}-{seed}-{width}"
    if not (folder / "motion.csv").exists():
        scenes.output_of(sys.executable, BENCH / "shakesim.py", "make", photo, folder, "--seed",
                         seed, "--offset", 0.07, "--width", width)
    return folder


def stitch(folder: Path, device: str) -> list[object]:
    return [scenes.WEFT, "stitch", "--rig", folder / "rig.pto", *scenes.cameras(folder, "mp4"),
            "--device", device]


def scores(device: str) -> None:
    print("| Scene | Motion | Tilt | Jitter, follow | Jitter, lock | Drift, lock |")
    print("|---" * 6 + "|")
    output = scenes.FOLDER / "steady.mp4"

    def print_row(name: str, source: str, folder: Path, command: list[object]) -> None:
        found = []
        for mode in ("follow", "lock"):
            scenes.output_of(*command, "--stabilise", mode, "-o", output)
            found.append(shakesim.score(folder, output))
        follow, lock = found
        print(f"| {name} | {source} | {max(follow['tilt'], lock['tilt']):.2f} | "
              f"{follow['jitter']:.3f} | {lock['jitter']:.3f} | {lock['drift']:.2f} |", flush=True)

    photos = sorted(scenes.photos())
    for seed, photo in enumerate(photos, 1):
        folder = shaken(photo, seed)
        for source, motion in (("gyro", folder / "motion.csv"), ("pictures", "pictures")):
            print_row(photo.stem, source, folder, [*stitch(folder, device), "--motion", motion])
    if not STRINGS.exists():
        print("The X5 is left out, since WEFT_SAMPLES lacks its calibration.")
        return
    folder = scenes.FOLDER / f"x5-{photos[0].stem}"
    if not (folder / x5sim.PHOTO).exists():
        scenes.output_of(sys.executable, BENCH / "x5sim.py", "make", photos[0], folder, STRINGS)
    for source, motion in (("gyro", "auto"), ("pictures", "pictures")):
        print_row("X5", source, folder, [scenes.WEFT, "stitch", folder / x5sim.VIDEO, "--device",
                                         device, "--motion", motion])


def speed(device: str) -> None:
    print(f"\n| 4K on {device} | Unsteadied | By the gyro | By the pictures |\n" + "|---" * 4 + "|")
    folder = shaken(scenes.photos()[0], 1, 3840)
    stats = folder / "stats.json"
    motions: list[list[object]] = [[], ["--motion", folder / "motion.csv"],
                                   ["--motion", "pictures"]]

    def work(words: list[object]) -> float:
        scenes.output_of(*words, "-o", folder / "out.yuv", f"--stats={stats}")
        (folder / "out.yuv").unlink()
        return float(json.loads(stats.read_text())["ms_per_frame"])

    def whole(words: list[object]) -> float:
        return scenes.seconds(*words, "-o", folder / "out.mp4")

    for title, parallax, measure in (("ms of work a frame", "none", work),
                                     ("the same with flow", "flow", work),
                                     ("seconds for 90 frames, MP4 to MP4", "flow", whole)):
        # They take turns, so that all meet the same machine.
        rounds = [[measure([*stitch(folder, device), "--parallax", parallax, *motion])
                   for motion in motions] for _ in range(3)]
        plain, *steadied = np.min(rounds, axis=0)
        cells = " | ".join(f"{one:.1f} ({one / plain - 1:+.0%})" for one in steadied)
        print(f"| {title} | {plain:.1f} | {cells} |", flush=True)


if __name__ == "__main__":
    scenes.run_parts(__doc__, scores, speed)
