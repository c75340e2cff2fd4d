#!/usr/bin/env python3
"""`weft reframe` beside FFmpeg's v360, for a fixed view and along a path, as whole commands.

Both make 1080p at 90 degrees, bilinear, on the CPU. The path is a pan across the sphere's join.
It changes only the yaw, since v360 makes its map again for each option that sendcmd changes.
"""

import argparse
import math
import os
import resource
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scenes
from run import SKIPPED

RATE = 30
FIRST_YAW, LAST_YAW, PITCH, HFOV = 90, 250, -15, 90
WIDTH, HEIGHT = 1920, 1080
FFMPEG = ["ffmpeg", "-y", "-v", "error"]


@dataclass(frozen=True)
class Clip:
    path: Path
    width: int
    frames: int

    @property
    def size(self) -> str:
        return f"{self.width}x{self.width // 2}"

    @property
    def is_raw(self) -> bool:
        return self.path.suffix == ".yuv"


def film(folder: Path, width: int, frames: int) -> tuple[Clip, Clip]:
    """A sphere that turns slowly, as raw frames and as an MP4."""
    raw, coded = Clip(folder / "in.yuv", width, frames), Clip(folder / "in.mp4", width, frames)
    graph = f"scale={raw.size},format=yuv420p,loop=-1:1,scroll=h=0.0005"
    scenes.output_of(*FFMPEG, "-r", RATE, "-i", scenes.photos()[0], "-vf", graph, "-frames",
                     frames, "-f", "rawvideo", raw.path)
    scenes.output_of(*FFMPEG, *ffmpeg_input(raw), "-preset", "superfast", "-crf", 20, coded.path)
    return raw, coded


def ffmpeg_input(clip: Clip) -> list[object]:
    raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", clip.size, "-r", RATE]
    return [*(raw if clip.is_raw else []), "-i", clip.path]


def write_paths(folder: Path, frames: int) -> None:
    """Writes two key frames for weft, and the same curve for sendcmd, a command to each frame."""
    (folder / "keys.csv").write_text(f"t,yaw\n0,{FIRST_YAW}\n{(frames - 1) / RATE},{LAST_YAW}\n")
    with open(folder / "keys.cmd", "w") as commands:
        for frame in range(frames):
            done = frame / (frames - 1)
            yaw = FIRST_YAW + (LAST_YAW - FIRST_YAW) * done * done * (3 - 2 * done)
            print(f"{max(frame - 0.5, 0) / RATE:.4f} v360 yaw {math.remainder(yaw, 360):.5f};",
                  file=commands)


def weft_command(clip: Clip, moves: bool, output: Path) -> list[object]:
    return [scenes.WEFT, "reframe", clip.path, "--device", "cpu", "--size", f"{WIDTH}x{HEIGHT}",
            *(["--raw", f"yuv420p:{clip.size}@{RATE}"] if clip.is_raw else []),
            *(["--path", clip.path.parent / "keys.csv"] if moves else ["--yaw", FIRST_YAW]),
            "--pitch", PITCH, "--hfov", HFOV, "--interp", "bilinear", "-o", output]


def v360_command(clip: Clip, moves: bool, output: Path) -> list[object]:
    vfov = 2 * math.degrees(math.atan(math.tan(math.radians(HFOV / 2)) * HEIGHT / WIDTH))
    graph = (f"v360=e:flat:linear:w={WIDTH}:h={HEIGHT}:h_fov={HFOV}:v_fov={vfov}:yaw={FIRST_YAW}"
             f":pitch={PITCH}:reset_rot=1")
    commands = f"sendcmd=f={clip.path.parent / 'keys.cmd'}," if moves else ""
    # These are the settings that weft gives libx264.
    coding = ["-crf", 18, "-preset", "veryfast"] if output.suffix == ".mp4" else ["-f", "rawvideo"]
    return [*FFMPEG, *ffmpeg_input(clip), "-vf", commands + graph, *coding, output]


def timed(command: list[object]) -> tuple[float, float]:
    """The wall time and the CPU time of a command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall = scenes.seconds(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def agreement(clip: Clip, moves: bool) -> float:
    """The PSNR between the two programs' frames, which shows that they did the same work."""
    output = clip.path.parent / "out.yuv"
    made = []
    for command in (weft_command, v360_command):
        scenes.output_of(*command(clip, moves, output))
        made.append(np.fromfile(output, np.uint8)[::101].astype(float))
    return 10 * math.log10(255 ** 2 / np.mean((made[0] - made[1]) ** 2))


def compare(clip: Clip, moves: bool, rounds: int) -> None:
    output = Path(os.devnull) if clip.is_raw else clip.path.parent / "out.mp4"
    # The two take turns, so that both meet the same machine.
    ours, theirs = np.min([[timed(command(clip, moves, output))
                            for command in (weft_command, v360_command)]
                           for _ in range(rounds)], axis=0) * 1e3 / clip.frames
    cells = [f"{ours[kind]:.1f} | {theirs[kind]:.1f} | {theirs[kind] / ours[kind]:.1f}"
             for kind in (0, 1)]
    print(f"| {clip.size} | {'raw' if clip.is_raw else 'MP4'} | {'path' if moves else 'fixed'} | "
          f"{' | '.join(cells)} | {f'{agreement(clip, moves):.0f} dB' if clip.is_raw else ''} |",
          flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--widths", type=int, nargs="+", default=[3840, 5760])
    parser.add_argument("--frames", type=int, default=120)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    if not shutil.which("ffmpeg"):
        print("needs ffmpeg")
        return SKIPPED
    print(f"Milliseconds a frame, over {args.frames} frames on "
          f"{len(os.sched_getaffinity(0))} cores.\n")
    print("| Sphere | Files | View | weft | v360 | Ratio | weft, CPU | v360, CPU | Ratio | "
          "Agreement |\n" + "|---" * 10 + "|")
    scenes.FOLDER.mkdir(parents=True, exist_ok=True)
    for width in args.widths:
        with tempfile.TemporaryDirectory(dir=scenes.FOLDER) as folder:
            write_paths(Path(folder), args.frames)
            for clip in film(Path(folder), width, args.frames):
                for moves in (False, True):
                    compare(clip, moves, args.rounds)
    return 0


if __name__ == "__main__":
    sys.exit(main())
