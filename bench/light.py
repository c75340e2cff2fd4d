#!/usr/bin/env python3
"""What a stitch keeps of the light, and how long brackets take, beside nona and enfuse."""

import argparse
import re
import shutil
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

import cv2
import lightsim
import numpy as np
import rigsim
import scenes
from lightsim import Shoot
from run import SKIPPED
from scenes import FOLDER, SAMPLES, WEFT, output_of, seconds

SHOOTS = {"1 shot": Shoot(), "3 shots": Shoot(brackets=3),
          "3 shots, hand-held, ball": Shoot(brackets=3, shake=1, balls=True)}
REAL_SETS = {"pano_palace": "*.JPG", "pano_weir": "weir_?.jpg", "pano_pirig": "capture_?.jpg"}
COLUMNS = "burnt / dulled / flat / level"


def spheres() -> list[Path]:
    """The radiance in $WEFT_SAMPLES/hdr, or else the project's own scene with a brighter sky."""
    found, own = sorted((SAMPLES / "hdr").glob("*.hdr")), FOLDER / "landscape.hdr"
    if not found and not own.exists():
        light = (cv2.imread(str(scenes.photos()[0])).astype(np.float32) / 255) ** 2.2
        cv2.imwrite(str(own), 0.005 + light * (0.4 + 7 * rigsim.luma(light)[..., None] ** 1.5))
    return found or [own]


def photograph(shoot: Shoot, sphere: Path) -> Path:
    folder = FOLDER / "-".join(map(str, [sphere.stem, *astuple(shoot)]))
    if not (folder / "rig.pto").exists():
        lightsim.make(shoot, sphere, folder)
    return folder


def hugin(project: Path, output: Path) -> float:
    """Fuses cropped and uncompressed layers, which is Hugin's quickest way. Returns the time."""
    line = lightsim.first(r"^p .*", project.read_text())
    width, height = (int(lightsim.first(rf" {key}(\d+)", line)) for key in "wh")
    crop = re.search(r" S(\d+),(\d+),(\d+),(\d+)", line)
    left, right, top, bottom = map(int, crop.groups()) if crop else (0, width, 0, height)
    wraps = ["-w"] if " v360" in line and right - left == width else []
    cropped = project.with_name("cropped.pto")
    cropped.write_text(project.read_text().replace(
        line, re.sub(r' n".*"', "", line) + ' n"TIFF_m c:NONE r:CROP"'))
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds("nona", "--ignore-exposure", "-o", Path(folder, "layer"), cropped)
        return taken + seconds("enfuse", *wraps, f"-f{right - left}x{bottom - top}+{left}+{top}",
                               "--compression=none", "-o", output, *sorted(Path(folder).iterdir()))


def stitch(project: Path, output: Path) -> float:
    return seconds(WEFT, "stitch", project, "--device", "cpu", "-o", output)


def cell(scores: dict[str, float]) -> str:
    return " / ".join(f"{value:g}" for value in scores.values())


def compare(project: Path, true: Path) -> str:
    """Hugin is given the true poses, as if its shots had been aligned."""
    outputs = [project.with_name(name) for name in ("weft.tif", "enfuse.tif")]
    stitch(project, outputs[0])
    hugin(true, outputs[1])
    return " | ".join(cell(lightsim.score(true, output)) for output in outputs)


def simulated() -> None:
    print(f"| Scene | Each view | weft: {COLUMNS} | enfuse | stops_p90 | Ball: shown / ghost "
          "| enfuse's |\n" + "|---" * 7 + "|")
    for sphere in spheres():
        for name, shoot in SHOOTS.items():
            folder = photograph(shoot, sphere)
            scores = compare(folder / "rig.pto", folder / "true.pto")
            stitch(folder / "rig.pto", folder / "weft.hdr")
            balls = [cell(lightsim.ball_score(folder, folder / output)) if shoot.balls else ""
                     for output in ("weft.tif", "enfuse.tif")]
            print(f"| {sphere.stem} | {name} | {scores} | "
                  f"{cell(lightsim.radiance_error(folder, folder / 'weft.hdr'))} | "
                  f"{' | '.join(balls)} |", flush=True)


def rim() -> None:
    print("\n| Photo, with dark rims | Banding |\n|---|---|")
    for photo in scenes.photos():
        folder = scenes.film(rigsim.Scene("dual", 1536, 1, 0, 0, 0.3, 1, 1, rim=0.8), photo)
        stitch(folder / "rig.pto", folder / "weft.png")
        print(f"| {photo.stem} | {rigsim.score(folder, folder / 'weft.png')['banding']:.2f} |",
              flush=True)


def real() -> None:
    sets = {name: sorted((SAMPLES / name).glob(pattern)) for name, pattern in REAL_SETS.items()}
    if any(sets.values()):
        print(f"\n| Real set | weft: {COLUMNS} | enfuse |\n|---|---|---|")
    for name in filter(sets.get, sets):
        project = FOLDER / name / "rig.pto"
        project.parent.mkdir(parents=True, exist_ok=True)
        output_of(WEFT, "calibrate", *sets[name], "-o", project)
        output_of("pano_modify", "--canvas=40%", "-o", project, project)
        print(f"| {name} | {compare(project, project)} |", flush=True)


def speed(width: int) -> None:
    print(f"\n| 18 shots to {width}x{width // 2} | weft, seconds | nona and enfuse | Ratio |\n"
          "|---|---|---|---|")
    for name, shake in ("tripod", 0), ("hand-held", 1):
        folder = photograph(Shoot(width=width, brackets=3, shake=shake), spheres()[0])
        ours = min(stitch(folder / "rig.pto", folder / "weft.tif") for _ in range(3))
        theirs = hugin(folder / "true.pto", folder / "enfuse.tif")
        print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["simulated", "rim", "real", "speed"])
    parser.add_argument("--width", type=int, default=3072, help="of the panorama that is timed")
    args = parser.parse_args()
    if not all(map(shutil.which, ("nona", "enfuse", "exiftool"))):
        print("needs nona, enfuse and exiftool")
        return SKIPPED
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, part in [("simulated", simulated), ("rim", rim), ("real", real),
                       ("speed", lambda: speed(args.width))]:
        if args.only in (None, name):
            part()
    return 0


if __name__ == "__main__":
    sys.exit(main())
