#!/usr/bin/env python3
"""The Python package, beside the C library, cv2.Stitcher and py360convert.

The two sides of each row take turns, so that both meet the same machine.
"""

import importlib.util
import itertools
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scenes
from run import BUILD
from scenes import CYCLE, FILMED, in_turns

sys.path.insert(0, str(BUILD / "python"))
import weftstitch as ws  # noqa: E402


def ms_of(action: Callable[[], object], count: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(count):
        action()
    return 1e3 * (time.perf_counter() - start) / count


def aligned(array: np.ndarray) -> np.ndarray:
    """Copies the array so that it starts on a cache line, as the library's own frames do."""
    spare = np.empty(array.size + 64, np.uint8)
    copy = spare[-spare.ctypes.data % 64:][:array.size].reshape(array.shape)
    copy[...] = array
    return copy


def frame_ms(folder: Path, device: str, count: int, reuses: bool) -> float:
    """On CUDA the frames are PyTorch's tensors."""
    place: Callable[[np.ndarray], Any] = aligned
    finish: Callable[[], object] = bool
    if device == "cuda":
        import torch
        place, finish = lambda array: torch.from_numpy(array).cuda(), torch.cuda.synchronize
    rig = ws.Rig.load(folder / "rig.pto")
    clips = [[place(frame) for frame in np.fromfile(path, "u1").reshape(FILMED, -1, one.size[0])]
             for path, one in zip(scenes.cameras(folder, "yuv"), rig.cameras)]
    moments = itertools.cycle([[clip[index] for clip in clips] for index in CYCLE])
    stitcher = ws.Stitcher(rig, format="nv12", device=device)
    for _ in CYCLE:
        out = stitcher(next(moments))
    finish()
    return (ms_of(lambda: stitcher(next(moments), out if reuses else None), count)
            + ms_of(finish) / count)


def frames(device: str) -> None:
    print(f"| NV12 on {device} | The library, ms a frame | Python, with `out` | Ratio | "
          "With a new array | Ratio |")
    print("|---" * 6 + "|")
    count = 60 if device == "cpu" else 600
    for layout, width in [("dual", 3840), ("cube6", 3840), *[("cube6", 7680)] * (device != "cpu")]:
        folder = scenes.film(scenes.moving(layout, width, FILMED), raw=True)
        plain, reused, fresh = in_turns(
            7, lambda: scenes.stitcher_alone(folder, device, frames=count)["ms_per_frame"],
            lambda: frame_ms(folder, device, count, True),
            lambda: frame_ms(folder, device, count, False))
        print(f"| {layout}, {width} wide | {plain:.3g} | {reused:.3g} | {reused / plain:.2f} | "
              f"{fresh:.3g} | {fresh / plain:.2f} |", flush=True)


def photos(device: str) -> None:
    print("\n| Photos in memory | ws.stitch, s | Its size | cv2.Stitcher | Its size | "
          "Times as fast |")
    print("|---" * 6 + "|")
    sets = {name: sorted((scenes.SAMPLES / name).glob("*.[jJ][pP][gG]"))
            for name in ("pano_boat", "pano_parrington", "pano_weir")}
    if not any(sets.values()):
        sets = {"ring4": scenes.cameras(scenes.film(scenes.still("ring4", 4096)), "png")}
    for name, paths in sets.items():
        pictures = [cv2.imread(str(path)) for path in paths]
        made: dict[str, Any] = {}
        ours, theirs = in_turns(
            3, lambda: ms_of(lambda: made.update(
                ours=ws.stitch(pictures, format="bgr", crop="bounds", device=device))),
            lambda: ms_of(lambda: made.update(theirs=cv2.Stitcher.create().stitch(pictures)[1])))
        sizes = ["failed" if one is None else "{1}x{0}".format(*one.shape) for one in made.values()]
        print(f"| {name} | {ours / 1e3:.2f} | {sizes[0]} | {theirs / 1e3:.2f} | {sizes[1]} | "
              f"{theirs / ours:.1f} |", flush=True)


def peer_module() -> Any:
    """Debian has no py360convert. It is plain Python, so it goes into the build folder."""
    folder = BUILD / "peers"
    sys.path.append(str(folder))
    if not importlib.util.find_spec("py360convert"):
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target",
                        folder, "py360convert"], check=True)
        importlib.invalidate_caches()
    return importlib.import_module("py360convert")


def views(device: str) -> None:
    peer = peer_module()
    sphere = cv2.resize(cv2.imread(str(scenes.photos()[0])), (4096, 2048))
    cube = peer.e2c(sphere, 1024, cube_format="horizon")
    our_cube = ws.reproject(sphere, ws.View("cubemap", (3072, 2048)))
    # Both sides keep their last plans, so a size that they have not met stands for a first call.
    yaws, widths = itertools.count(), itertools.count(1282, 2)

    def flat(width: int, yaw: float, is_ours: bool) -> None:
        if is_ours:
            ws.reproject(sphere, ws.View("rectilinear", (width, 720), yaw=yaw), device=device)
        else:
            peer.e2p(sphere, (90, 58.7), yaw, 0, (720, width))

    rows: dict[str, Callable[[bool], object]] = {
        "1280x720, the first call": lambda ours: flat(next(widths), 45, ours),
        "1280x720, the same view again": lambda ours: flat(1280, 45, ours),
        "1280x720, a view that turns": lambda ours: flat(1280, next(yaws), ours),
        "to a cube of 1024, again": lambda ours: ws.reproject(
            sphere, ws.View("cubemap", (3072, 2048)), device=device) if ours else peer.e2c(
                sphere, 1024, cube_format="horizon"),
        "from that cube, again": lambda ours: ws.reproject(
            our_cube, ws.View(), source="cubemap", device=device) if ours else peer.c2e(
                cube, 2048, 4096, cube_format="horizon")}
    print("\n| An RGB sphere of 4096x2048 | ws.reproject, ms | py360convert | Times as fast |")
    print("|---" * 4 + "|")
    for name, action in rows.items():
        ours, theirs = in_turns(9, lambda: ms_of(lambda: action(True)),
                                lambda: ms_of(lambda: action(False)))
        print(f"| {name} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    print(f"On {len(os.sched_getaffinity(0))} cores, with OpenCV {cv2.__version__}.\n")
    scenes.run_parts(__doc__, frames, photos, views)
