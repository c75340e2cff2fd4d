#!/usr/bin/env python3
"""`weft blend --wrap` beside enblend, as whole processes, on nona's cropped layers of a still."""

import argparse
import shutil
import sys
from pathlib import Path

import rigsim
import scenes
from run import SKIPPED
from scenes import WEFT, seconds

OUTPUT = "pano.tif"


def weft_blend(weft: Path) -> list[str]:
    return [str(weft), "blend", "--device=cpu"]


def command(blender: list[str], folder: Path, width: int, compression: str) -> list[object]:
    """The words with which Hugin calls a blender. They write OUTPUT in the scene's folder."""
    return [*blender, "-w", f"-f{width}x{width // 2}", f"--compression={compression}", "-o",
            folder / OUTPUT, "--", *scenes.layers(folder)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path, help="a full sphere to film")
    parser.add_argument("--width", type=int, default=3840)
    parser.add_argument("--layouts", nargs="+", default=["cube6", "dual"], choices=rigsim.LAYOUTS)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    if not (shutil.which("nona") and shutil.which("enblend")):
        print("nona and enblend are not installed")
        return SKIPPED

    print("| layout | blender | seconds | PSNR | time over enblend's |\n|---|---|---|---|---|")
    for layout in args.layouts:
        folder = scenes.film(scenes.still(layout, args.width), args.photo)
        times = []
        for name, blender in {"enblend": ["enblend"], "weft": weft_blend(WEFT)}.items():
            times.append(seconds(*command(blender, folder, args.width, "LZW"), rounds=args.rounds))
            print(f"| {layout} | {name} | {times[-1]:.2f} | "
                  f"{rigsim.score(folder, folder / OUTPUT)['psnr']:.2f} | "
                  f"{times[-1] / times[0]:.2f} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
