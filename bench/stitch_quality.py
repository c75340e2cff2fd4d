#!/usr/bin/env python3
"""The stitch's quality with default options: stills beside nona, uneven light, moving subjects."""

import argparse
import shutil
import sys
from pathlib import Path

import numpy as np
import rigsim
import scenes
from run import SKIPPED
from scenes import WEFT, output_of


def score(scene: rigsim.Scene, photo: Path, *command: object) -> dict[str, float]:
    """The command's last word is its output, in the scene's folder."""
    folder = scenes.film(scene, photo)
    inputs = scenes.cameras(folder, "mp4")
    output_of(*command[:-1], folder / str(command[-1]), folder / "rig.pto", *inputs)
    return rigsim.score(folder, folder / str(command[-1]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=["still", "moving"])
    args = parser.parse_args()
    if not shutil.which("nona"):
        print("needs Hugin's nona")
        return SKIPPED
    stitch = WEFT, "stitch", "-o", "weft.png"
    if args.only != "moving":
        print("| Photo | PSNR, and nona's: " + " | ".join(rigsim.LAYOUTS),
              "| Banding: uneven | tinted |")
        print("|---" * (len(rigsim.LAYOUTS) + 3) + "|")
        for photo in scenes.photos():
            nona = ("nona", "-m", "PNG", "-o", "nona.png")
            cells = [", ".join(f"{score(scenes.still(layout), photo, *command)['psnr']:.2f}"
                               for command in (stitch, nona)) for layout in rigsim.LAYOUTS]
            cells += [
                f"{score(scenes.still('cube6', 2048, 0.5, *light), photo, *stitch)['banding']:.2f}"
                for light in ((0, 0), (0.1, 0.3))]
            print(f"| {photo.stem} | {' | '.join(cells)} |", flush=True)
    if args.only != "still":
        print(f"\n| Photo | Layout | Cut: mean of {args.seeds} seeds | worst",
              "| Flicker: mean | worst |")
        print("|---" * 6 + "|")
        for photo in scenes.photos():
            for layout in ("dual", "cube6"):
                runs = [score(scenes.moving(layout, 1536, seed=seed + 1), photo, WEFT, "stitch",
                              "--codec", "ffvhuff", "-o", "weft.mkv") for seed in range(args.seeds)]
                scores = [[run.get(name, 0) for run in runs] for name in ("cut", "flicker")]
                cells = [f"{np.mean(one):.3f} | {max(one):.3f}" for one in scores]
                print(f"| {photo.stem} | {layout} | {' | '.join(cells)} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
