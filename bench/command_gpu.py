#!/usr/bin/env python3
"""The whole of `weft stitch` on a GPU, from six files in memory to /dev/null, beside reading alone.

The time of a frame is the difference in wall time between a long run and a short one, divided by
the difference in frames. That leaves out the start: opening the device and the files, and planning.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import rigsim
import scenes
from run import BUILD, SKIPPED

SHORT_RUN = 20
BIT_RATE = "60M"  # as action cameras record 4K
# Compressed files take little room, so their long run is this many times as long.
H264_LENGTHS = 3


@dataclass(frozen=True)
class Inputs:
    title: str
    files: list[Path]
    frames: int
    raw: str | None = None


def write_headerless(filmed: int, frames: int, folder: Path, source: Path) -> Path:
    """Plays the filmed frames forward and back, so that the scene never jumps."""
    pictures = np.memmap(source, mode="r").reshape(filmed, -1)
    with (folder / source.name).open("wb") as file:
        for frame in range(frames):
            phase = frame % (2 * filmed - 2)
            file.write(pictures[min(phase, 2 * filmed - 2 - phase)].data)
    return folder / source.name


def write_h264(form: str, filmed: int, frames: int, source: Path) -> Path:
    """Encodes one trip forward and back, and repeats it: H.264 streams can be joined as bytes."""
    path, trip = source.with_suffix(".h264"), 2 * filmed - 2
    scenes.output_of(scenes.WEFT, "scale", "--raw", form, source, "--down", 1, "--frames", trip,
                     "--device", "cpu", "--codec-opt", f"b={BIT_RATE}", "-o", path)
    path.write_bytes(path.read_bytes() * (frames // trip + 1))
    return path


def ms_per_frame(commands: list[list[object]], frames: int, rounds: int) -> list[list[float]]:
    """Each command's time in each round. The commands take turns, and None is their frame count."""
    def seconds(command: list[object], count: int) -> float:
        return scenes.seconds(*(count if word is None else word for word in command))

    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for found, command in zip(times, commands):
            extra = seconds(command, frames) - seconds(command, SHORT_RUN)
            found.append(1e3 * extra / (frames - SHORT_RUN))
    return times


def measure(inputs: Inputs, rig: Path, args: argparse.Namespace) -> None:
    def reading(count: int | None) -> list[object]:
        return [BUILD / "bench/bench-decode", args.device, count, inputs.raw or "-", *inputs.files]

    # This also warms the driver and the files' pages.
    reader = scenes.output_of(*reading(inputs.frames)).strip()
    programs = [scenes.WEFT, *args.beside]
    commands = [[program, "stitch", rig, *inputs.files, "--device", args.device, "--frames", None,
                 *(["--raw", inputs.raw] if inputs.raw else []), "-o", "/dev/null"]
                for program in programs]
    times = ms_per_frame([reading(None), *commands], inputs.frames, args.rounds)
    names = [f"reading alone, by {reader}", "weft stitch", *map(str, args.beside)]
    for name, found in zip(names, times):
        middle = statistics.median(found)
        print(f"| {inputs.title} | {name} | {middle:.2f} | {min(found):.2f} to {max(found):.2f} | "
              f"{middle / statistics.median(times[0]):.2f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--width", type=int, default=7680, help="of the panorama")
    parser.add_argument("--filmed", type=int, default=16, help="frames, which are then repeated")
    parser.add_argument("--frames", type=int, default=270, help="of the long headerless run")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--memory", type=Path, default=Path("/dev/shm"), help="a folder in RAM")
    parser.add_argument("--beside", type=Path, nargs="*", default=[],
                        help="other builds of the command, to time in the same run")
    args = parser.parse_args()
    if args.filmed < 2 or args.frames < max(2 * args.filmed, 2 * SHORT_RUN):
        parser.error(f"film two frames or more, and run twice as many, and {2 * SHORT_RUN}")
    if args.device not in scenes.output_of(scenes.WEFT, "devices"):
        print(f"there is no {args.device} device")
        return SKIPPED
    scene = scenes.moving("cube6", args.width, args.filmed)
    cameras = rigsim.cameras(scene)
    size = f"{cameras[0].width}x{cameras[0].height}"
    needed = (args.frames + args.filmed) * len(cameras) * cameras[0].width * cameras[0].height * 1.5
    if shutil.disk_usage(args.memory).free < needed:
        print(f"{args.memory} has less than {needed / 1e9:.0f} GB free; give fewer --frames")
        return SKIPPED
    filmed, form = scenes.film(scene, raw=True), f"nv12:{size}"

    with tempfile.TemporaryDirectory(dir=args.memory) as folder, ThreadPoolExecutor() as pool:
        headerless = list(pool.map(
            partial(write_headerless, args.filmed, args.frames, Path(folder)),
            scenes.cameras(filmed, "yuv")))
        frames = H264_LENGTHS * args.frames
        h264 = list(pool.map(partial(write_h264, form, args.filmed, frames), headerless))
        print(f"Six cameras of {size} to {args.width}x{args.width // 2}, on {args.device}.\n")
        print("| Inputs | Work | ms a frame | Range of the rounds | Times reading alone |")
        print("|---" * 5 + "|")
        measure(Inputs("headerless NV12", headerless, args.frames, form), filmed / "rig.pto", args)
        measure(Inputs("H.264", h264, frames), filmed / "rig.pto", args)
    return 0


if __name__ == "__main__":
    sys.exit(main())
