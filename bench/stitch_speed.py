#!/usr/bin/env python3
"""The whole stitch on the CPU with default options, beside OpenCV, FFmpeg's v360 and Hugin."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

import scenes
from run import SKIPPED
from scenes import WEFT, cameras, output_of, seconds

ROUNDS = 3


def stats_of(folder: Path, *words: object) -> dict[str, float]:
    output_of(WEFT, "stitch", folder / "rig.pto", "--device", "cpu", *words, "--stats",
              folder / "stats.json")
    return json.loads((folder / "stats.json").read_text())


def v360_ms(folder: Path, frames: int) -> float:
    """On frames that are decoded already: a run less one that only passes them through."""
    def with_filter(graph: str, count: int) -> float:
        inputs = [word for path in cameras(folder, "mp4") for word in ("-i", path)]
        return seconds("ffmpeg", *inputs, "-filter_complex", f"hstack,loop=-1:1,{graph}", "-frames",
                       count, "-f", "null", "-", rounds=2)

    graph = "v360=dfisheye:e:linear:ih_fov=200:iv_fov=200:w=3840:h=1920"
    return 1e3 * (with_filter(graph, frames + 1) - with_filter(graph, 1)) / frames


def videos() -> None:
    print(
        "| 4K, videos to a video | ms a frame | 99th percentile | Peer | Its ms | Times as fast |")
    print("|---" * 6 + "|")
    for layout in ("dual", "cube6"):
        folder = scenes.film(scenes.moving(layout, 3840))
        peers = {"OpenCV, fixed seams": scenes.opencv_ms(folder)}
        if layout == "dual":
            peers["v360"] = v360_ms(folder, 40)
        for seam in ("auto", "centre"):
            ours = stats_of(folder, *cameras(folder, "mp4"), "--seam", seam, "-o",
                            folder / "weft.mp4")
            for peer, theirs in peers.items():
                print(f"| {layout}, {seam} | {ours['ms_per_frame']:.1f} | {ours['ms_p99']:.1f} | "
                      f"{peer} | {theirs:.0f} | {theirs / ours['ms_per_frame']:.1f} |", flush=True)


def whole_runs() -> None:
    print("\n| 4K, headerless output | Whole run, s | Decoding alone | Stitching alone | Ratio |")
    print("|---" * 5 + "|")
    for layout in ("dual", "cube6"):
        folder = scenes.film(scenes.moving(layout, 3840))
        names = ["+".join([str(path)] * ROUNDS) for path in cameras(folder, "mp4")]
        inputs = [
            word for path in cameras(folder, "mp4")
            for word in ("-stream_loop", ROUNDS - 1, "-i", path)]
        maps = [word for index in range(len(names)) for word in ("-map", index)]
        decoding = seconds("ffmpeg", *inputs, *maps, "-f", "null", "-")
        whole = seconds(WEFT, "stitch", folder / "rig.pto", *names, "--device", "cpu", "--stats",
                        folder / "stats.json", "-o", "/dev/null")
        stats = json.loads((folder / "stats.json").read_text())
        stitching = (stats["frames"] * stats["ms_per_frame"] + stats["setup_ms"]) / 1e3
        print(f"| {layout} | {whole:.2f} | {decoding:.2f} | {stitching:.2f} | "
              f"{whole / (decoding + stitching):.2f} |", flush=True)


def still() -> None:
    folder = scenes.film(scenes.still("cube6", 3840))
    ours = seconds(WEFT, "stitch", folder / "rig.pto", "--device", "cpu", "-o", folder / "weft.tif",
                   rounds=ROUNDS)
    theirs = seconds("nona", "-o", folder / "layer", folder / "rig.pto")
    theirs += seconds("enblend", "-w", "-o", folder / "hugin.tif",
                      *sorted(folder.glob("layer*.tif")))
    print(f"\nA 4K cube6 still, whole processes: {ours:.2f} s; nona and enblend {theirs:.1f} s, "
          f"{theirs / ours:.1f} times as long.")


def growth() -> None:
    print(
        "\n| The stitcher alone | ms a frame | ns a pixel | Planning, ms | MiB beyond the frames |")
    print("|---" * 5 + "|")
    for layout, width, frames in [("dual", 3840, 6), ("cube6", 3840, 6), ("ball24", 3840, 6),
                                  ("cube6", 12144, 2)]:
        folder = scenes.film(scenes.moving(layout, width, frames), raw=True)
        found = scenes.stitcher_alone(folder, "cpu", frames=5 * frames)
        print(f"| {layout}, {width}x{width // 2} | {found['ms_per_frame']:.1f} | "
              f"{2e6 * found['ms_per_frame'] / width ** 2:.2f} | {found['plan_ms']:.0f} | "
              f"{found['mib']} |", flush=True)


def moving_view() -> None:
    scenes.print_variant("moving", "A fixed view", "A moving view")


def main() -> int:
    parts = {part.__name__: part for part in (videos, whole_runs, still, growth, moving_view)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    chosen = parser.parse_args().parts
    if not all(map(shutil.which, ("ffmpeg", "nona", "enblend"))):
        print("needs ffmpeg, nona and enblend")
        return SKIPPED
    print(f"On {len(os.sched_getaffinity(0))} cores.\n")
    for name in chosen or parts:
        parts[name]()
    return 0


if __name__ == "__main__":
    sys.exit(main())
