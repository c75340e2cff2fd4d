"""The scenes that the stitching benchmarks share. Each is filmed once, into the build folder."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from dataclasses import astuple
from pathlib import Path
from typing import Callable

import landscape
import rigsim
import shakesim
from run import BUILD

WEFT = BUILD / "weft"
FOLDER = BUILD / "scenes"
SAMPLES = Path(os.environ.get("WEFT_SAMPLES", FOLDER))
FILMED = 6
# As in bench-stitch, the frames are played to and fro, and the first cycle is not timed.
CYCLE = [*range(FILMED), *range(FILMED - 2, 0, -1)]
# Four rings of six cameras.
rigsim.LAYOUTS["ball24"] = rigsim.Layout(3, 85, (0.3, 0.225), tuple(
    (60 * column + 30 * row, 44 * row - 66, 0) for row in range(4) for column in range(6)))


def photos() -> list[Path]:
    """The spheres in $WEFT_SAMPLES/equirect, or else the project's own scene."""
    found = sorted((SAMPLES / "equirect").glob("*.jpg"),
                   key=lambda path: "examplepano" not in path.name)
    own = FOLDER / "landscape.png"
    if not found and not own.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        landscape.paint(own, 4096)
    return found or [own]


def film(scene: rigsim.Scene, photo: Path | None = None, raw: bool = False,
         is_carried: bool = False) -> Path:
    photo = photo or photos()[0]
    words = [photo.stem, *astuple(scene), *["carried"] * is_carried, "raw" if raw else "mp4"]
    folder = FOLDER / "-".join(map(str, words))
    if not (folder / "scene.json").exists():
        rigsim.make(scene, photo, folder, raw, shakesim.film if is_carried else rigsim.film)
    return folder


def layers(folder: Path) -> list[Path]:
    """nona's layers of a filmed still, cropped and compressed as Hugin has them by default."""
    warped, project = folder / "layers", folder / "layers.pto"
    if not warped.exists():
        project.write_text(
            (folder / "rig.pto").read_text().replace('n"TIFF_m"', 'n"TIFF_m c:LZW r:CROP"'))
        unfinished = folder / "layers.partial"
        unfinished.mkdir(exist_ok=True)
        output_of("nona", "-o", unfinished / "layer", project)
        unfinished.rename(warped)
    return sorted(warped.glob("layer*.tif"))


def still(layout: str, width: int = 2048, exposure: float = 0, tint: float = 0,
          vignette: float = 0) -> rigsim.Scene:
    return rigsim.Scene(layout, width, 1, 0, 0, exposure, 0, 1, tint, vignette)


def moving(layout: str, width: int, frames: int = 40, seed: int = 1) -> rigsim.Scene:
    return rigsim.Scene(layout, width, frames, 6, 4, 0, 2, seed)


def cameras(folder: Path, extension: str) -> list[Path]:
    return sorted(folder.glob(f"cam*.{extension}"), key=lambda path: int(path.stem[3:]))


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def seconds(*command: object, rounds: int = 1) -> float:
    """The least wall time of a whole process."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        output_of(*command)
        times.append(time.perf_counter() - start)
    return min(times)


def in_turns(rounds: int, *sides: Callable[[], float]) -> list[float]:
    """Gives each side's median. The sides take turns, so that all meet the same machine."""
    return list(map(statistics.median, zip(*([side() for side in sides] for _ in range(rounds)))))


def opencv_ms(folder: Path) -> float:
    peer = Path(__file__).with_name("opencv_peer.py")
    return json.loads(output_of(sys.executable, peer, folder))["ms_per_frame"]


def stitcher_alone(folder: Path, device: str, seam: str = "auto", memory: str = "device",
                   threads: int = 0, frames: int = 200, variant: str = "") -> dict[str, float]:
    return json.loads(output_of(BUILD / "bench/bench-stitch", folder, device, seam, memory, threads,
                                frames, variant))


def print_variant(variant: str, plain_title: str, variant_title: str) -> None:
    """Prints a table of the stitcher's 4K frame time, without a variant and with it."""
    print(f"\n| The stitcher alone, 4K | {plain_title}, ms | {variant_title} | Ratio |")
    print("|---" * 4 + "|")
    for layout in ("dual", "cube6"):
        found = stitcher_alone(film(moving(layout, 3840, 6), raw=True), "cpu", variant=variant)
        plain, varied = found["ms_per_frame"], found["variant_ms"]
        print(f"| {layout} | {plain:.1f} | {varied:.1f} | {varied / plain:.2f} |", flush=True)


def run_parts(description: str, *functions: Callable[[str], None]) -> None:
    """Runs the parts that the command line names, or all, and gives each the device."""
    parts = {part.__name__: part for part in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    for name in args.parts or parts:
        parts[name](args.device)
