#!/usr/bin/env python3
"""Six NV12 cameras to 7680x3840 on a GPU, and on one core and all of them."""

import argparse
import itertools
import os
import sys

import scenes
from run import SKIPPED


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=10, help="to film")
    args = parser.parse_args()
    listed = scenes.output_of(scenes.WEFT, "devices")
    if "cuda:0" not in listed:
        print("there is no CUDA device")
        return SKIPPED
    folder = scenes.film(scenes.moving("cube6", 7680, args.frames), raw=True)
    cores = len(os.sched_getaffinity(0))
    gpus = [device for device in ("cuda", "opencl") if device in listed]
    rows = [(device, seam, memory, 0, 400) for device in gpus
            for seam, memory in [("centre", "device"), ("hold", "device"), ("auto", "device"),
                                 ("auto", "pinned")]]
    rows += [("cpu", "auto", "device", 1, 10), ("cpu", "auto", "device", cores, 80)]
    print(
        "| Device | Seams | Frames | ms a frame | 99th percentile | The bus alone | Planning, ms |")
    print("|---|---|---|---|---|---|---|")
    for device, seam, memory, threads, frames in rows:
        found = scenes.stitcher_alone(folder, device, seam, memory, threads, frames)
        name = f"{threads} of {cores} cores" if threads else f"{found['device']}, {device}"
        bus = f"{found['bus_ms']:.2f}" if found["bus_ms"] else ""
        print(
            f"| {name} | {seam} | {memory} | {found['ms_per_frame']:.2f} | {found['ms_p99']:.2f} | "
            f"{bus} | {found['plan_ms']:.0f} |", flush=True)
    print("\n| Live seams, on the device | Variant | ms a frame | Without it | Ratio |")
    print("|---" * 5 + "|")
    for device, variant in itertools.product(gpus, ("moving", "queued", "flow")):
        found = scenes.stitcher_alone(folder, device, frames=400, variant=variant)
        plain, varied = found["ms_per_frame"], found["variant_ms"]
        print(f"| {device} | {variant} | {varied:.2f} | {plain:.2f} | {varied / plain:.2f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
