#!/usr/bin/env python3
"""`weft blend --wrap` beside enblend, as whole processes, on nona's cropped layers of a still."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import rigsim
from run import SKIPPED
from scenes import WEFT, photos, seconds


def make_layers(photo: Path, layout: str, width: int, folder: Path) -> list[str]:
    subprocess.run([sys.executable, rigsim.__file__, "make", photo, folder, "--layout", layout,
                    "--width", str(width)], check=True)
    project = folder / "rig.pto"
    project.write_text(project.read_text().replace('n"TIFF_m"', 'n"TIFF_m c:LZW r:CROP"'))
    subprocess.run(["nona", "-o", folder / "layer", project], check=True)
    return sorted(map(str, folder.glob("layer*.tif")))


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
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            layers = make_layers(args.photo or photos()[0], layout, args.width, folder)
            output = folder / "pano.tif"
            hugins_words = ["-w", f"-f{args.width}x{args.width // 2}", "--compression=LZW", "-o",
                            str(output), "--", *layers]
            times = []
            for blender in (["enblend"], [str(WEFT), "blend", "--device=cpu"]):
                times.append(seconds(*blender, *hugins_words, rounds=args.rounds))
                print(f"| {layout} | {Path(blender[0]).name} | {times[-1]:.2f} | "
                      f"{rigsim.score(folder, output)['psnr']:.2f} | {times[-1] / times[0]:.2f} |",
                      flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
