#!/usr/bin/env python3
"""The whole of `weft stitch` on a GPU, from six files in memory to /dev/null, beside reading alone.

A frame's time is wall time once the run has started: the first frames, during which the device is
set up and memory is pinned, are left out. The command is timed from outside, by the kernel's count
of the bytes that it has written, so any build of it can be compared.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import rigsim
import scenes
from run import BUILD, SKIPPED

WARM_UP_FRAMES = 20
POLL_SECONDS = 0.002
# Action cameras record 4K at about this bit rate. The small buffer holds a short clip to it.
RATE_CONTROL = ["b=60M", "maxrate=60M", "bufsize=12M"]
# Compressed files take little room, so their run is this many times as long.
H264_LENGTHS = 2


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


def write_h264(form: str, trip: int, frames: int, source: Path) -> Path:
    """Encodes one trip forward and back, and repeats it: H.264 streams can be joined as bytes."""
    path = source.with_suffix(".h264")
    scenes.output_of(scenes.WEFT, "scale", "--raw", form, source, "--down", 1, "--frames", trip,
                     "--device", "cpu", *(f"--codec-opt={option}" for option in RATE_CONTROL),
                     "-o", path)
    path.write_bytes(path.read_bytes() * (frames // trip))
    return path


def time_command(command: list[object], frames: int, frame_bytes: int) -> float:
    """Returns the milliseconds a frame, from the end of the warm-up to the last frame written."""
    first_seen: dict[int, float] = {}
    with subprocess.Popen([str(word) for word in command]) as process:
        counters = Path(f"/proc/{process.pid}/io")
        while frames not in first_seen and process.poll() is None:
            written = int(counters.read_text().split("wchar:")[1].split()[0]) // frame_bytes
            first_seen.setdefault(written, time.perf_counter())
            time.sleep(POLL_SECONDS)
    if process.returncode:
        sys.exit(process.returncode)
    first, last = min(count for count in first_seen if count >= WARM_UP_FRAMES), max(first_seen)
    return 1e3 * (first_seen[last] - first_seen[first]) / (last - first)


def time_reading(inputs: Inputs, device: str) -> tuple[float, str]:
    """Returns the milliseconds a frame, and what decoded the frames."""
    ms, decoder = scenes.output_of(BUILD / "bench/bench-decode", device, WARM_UP_FRAMES,
                                   inputs.frames, inputs.raw or "-", *inputs.files).split()
    return float(ms), decoder


def measure(inputs: Inputs, rig: Path, args: argparse.Namespace) -> None:
    programs = [scenes.WEFT, *args.beside]
    words = ["stitch", rig, *inputs.files, "--device", args.device, "--frames", inputs.frames,
             *(["--raw", inputs.raw] if inputs.raw else []), "-q", "-o", "/dev/null"]
    frame_bytes = args.width * (args.width // 2) * 3 // 2
    rounds = []
    for _ in range(args.rounds):
        alone, decoder = time_reading(inputs, args.device)
        rounds.append([alone, *(time_command([program, *words], inputs.frames, frame_bytes)
                                for program in programs)])
    names = ["reading alone" if inputs.raw else f"decoding alone, by {decoder}", "weft stitch",
             *map(str, args.beside)]
    medians = np.median(rounds, axis=0)
    for name, median, times in zip(names, medians, zip(*rounds)):
        print(f"| {inputs.title} | {name} | {median:.2f} | {min(times):.2f} to {max(times):.2f} | "
              f"{median / medians[0]:.2f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--width", type=int, default=7680, help="of the panorama")
    parser.add_argument("--filmed", type=int, default=16, help="frames, which are then repeated")
    parser.add_argument("--frames", type=int, default=200, help="of the headerless run")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--memory", type=Path, default=Path("/dev/shm"), help="a folder in RAM")
    parser.add_argument("--beside", type=Path, nargs="*", default=[],
                        help="other builds of the command, to time in the same run")
    args = parser.parse_args()
    if args.filmed < 2 or args.frames < max(2 * args.filmed, 2 * WARM_UP_FRAMES):
        parser.error(f"--filmed is at least 2, and --frames twice that and {2 * WARM_UP_FRAMES}")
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
        trip = 2 * args.filmed - 2
        frames = H264_LENGTHS * args.frames // trip * trip
        h264 = list(pool.map(partial(write_h264, form, trip, frames), headerless))
        print(f"Six cameras of {size} to {args.width}x{args.width // 2}, on {args.device}.\n")
        print("| Inputs | Work | ms a frame | Range of the rounds | Times the first row |")
        print("|---" * 5 + "|")
        measure(Inputs("headerless NV12", headerless, args.frames, form), filmed / "rig.pto", args)
        rate = h264[0].stat().st_size * 8 * 30 / frames / 1e6
        measure(Inputs(f"H.264, {rate:.0f} Mbit/s each", h264, frames), filmed / "rig.pto", args)
    return 0


if __name__ == "__main__":
    sys.exit(main())
