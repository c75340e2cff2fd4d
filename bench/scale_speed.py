#!/usr/bin/env python3
"""Scaling between 3840x2160 and a fraction of it on one core, beside libyuv and OpenCV."""

import argparse
import ctypes
import ctypes.util
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from library import Device
from run import SKIPPED

WIDTH, HEIGHT = 3840, 2160
UP = 0
BILINEAR, BOX = 2, 3
# Together the buffers of a row are larger than a cache, so every frame comes from memory.
POOL_BYTES = 400 << 20
# Each plane's channels, and by how much it is narrower and lower.
PLANES = {"gray": [(1, 1, 1)], "rgb24": [(3, 1, 1)], "rgba": [(4, 1, 1)], "yuyv422": [(4, 2, 1)],
          "yuv420p": [(1, 1, 1), (1, 2, 2), (1, 2, 2)], "nv12": [(1, 1, 1), (2, 2, 2)],
          "yuv422p10le": [(1, 1, 1), (1, 2, 1), (1, 2, 1)]}
ROWS = [*((name, factor) for factor in (2, 4) for name in ("gray", "yuv420p", "nv12", "rgba")),
        ("rgb24", 2), ("yuyv422", 2), ("yuv422p10le", 2),
        *((name, 3) for name in ("gray", "yuv420p", "rgb24", "rgba")), ("gray", UP), ("rgba", UP)]


@dataclass
class Frame:
    name: str
    width: int
    height: int
    data: np.ndarray
    planes: list[np.ndarray]


Scaler = Callable[[Frame, Frame], object]


def new_frame(name: str, width: int, height: int) -> Frame:
    shapes = [(height // low, width // narrow, channels) for channels, narrow, low in PLANES[name]]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    kind: np.dtype = np.dtype(np.uint16 if "10" in name else np.uint8)
    room = np.empty(ends[-1] * kind.itemsize + 64, np.uint8)
    data = room[-room.ctypes.data % 64:][:ends[-1] * kind.itemsize].view(kind)
    data[:] = np.resize(np.random.default_rng(1).integers(0, 256, 100003, kind), len(data))
    planes = [part.reshape(shape) for part, shape in zip(np.split(data, ends[:-1]), shapes)]
    if name == "rgba":
        planes[0][..., 3] = 255
    return Frame(name, width, height, data, planes)


def by_opencv(source: Frame, target: Frame) -> None:
    for big, small in zip(source.planes, target.planes):
        method = cv2.INTER_AREA if source.width > target.width else cv2.INTER_LINEAR
        cv2.resize(big, small.shape[1::-1], small, interpolation=method)


def described(plane: np.ndarray) -> list[object]:
    return [ctypes.c_void_p(plane.ctypes.data), plane.strides[0] // plane.itemsize]


def libyuv_scaler(libyuv: ctypes.CDLL, name: str, factor: int) -> Scaler | None:
    def by_planes(source: Frame, target: Frame) -> None:
        for one, other in zip(source.planes, target.planes):
            function = ("ScalePlane_16" if one.itemsize == 2
                        else {1: "ScalePlane", 2: "UVScale", 4: "ARGBScale"}[one.shape[2]])
            getattr(libyuv, function)(*described(one), *one.shape[1::-1], *described(other),
                                      *other.shape[1::-1], BOX if factor else BILINEAR)

    def through_planes(source: Frame, target: Frame) -> None:
        libyuv.YUY2ToI422(*described(source.planes[0]), *sum(map(described, big.planes), []),
                          source.width, source.height)
        by_planes(big, small)
        libyuv.I422ToYUY2(*sum(map(described, small.planes), []), *described(target.planes[0]),
                          target.width, target.height)

    if name == "yuyv422":
        PLANES["yuv422p"] = PLANES["yuv422p10le"]
        big, small = (new_frame("yuv422p", WIDTH // part, HEIGHT // part) for part in (1, factor))
        return through_planes
    # libyuv has no RGB24 of its own, and its RGBA "box" of 3 only picks pixels.
    return None if name == "rgb24" or (name, factor) == ("rgba", 3) else by_planes


def median_times(scalers: dict[str, Scaler], name: str, factor: int,
                 rounds: int) -> dict[str, float]:
    """In milliseconds. The scalers take turns, so that a busy moment slows them all alike."""
    whole, small = (WIDTH, HEIGHT), (WIDTH // (factor or 2), HEIGHT // (factor or 2))
    sizes = [whole, small] if factor else [small, whole]
    pairs: list[list[Frame]] = []
    while sum(frame.data.nbytes for pair in pairs for frame in pair) < POOL_BYTES:
        pairs.append([new_frame(name, *size) for size in sizes])
    times: dict[str, list[float]] = {who: [] for who in scalers}
    for turn in range(rounds * len(scalers)):
        who = list(scalers)[turn % len(scalers)]
        start = time.perf_counter()
        scalers[who](*pairs[turn % len(pairs)])
        times[who].append(1e3 * (time.perf_counter() - start))
    return {who: float(np.median(each)) for who, each in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    if not (path := ctypes.util.find_library("yuv")):
        print("needs libyuv")
        return SKIPPED
    cv2.setNumThreads(1)
    print("| Work | Format | ms | Memory alone | libyuv | OpenCV | Times as fast |")
    print("|---|---|---|---|---|---|---|")
    with Device(args.device, threads=1) as device:
        for name, factor in ROWS:
            def by_weft(*frames: Frame) -> None:
                source, target = (device.wrap(one.data, name, one.width, one.height)
                                  for one in frames)
                device.scale(source, target, factor)

            def touch(source: Frame, target: Frame) -> None:
                source.data.view(np.uint64).max()
                target.data.view(np.uint8).fill(0)

            peers = {"libyuv": libyuv_scaler(ctypes.CDLL(path), name, factor),
                     "OpenCV": None if name == "yuyv422" else by_opencv}
            scalers: dict[str, Scaler] = {who: one for who, one in peers.items() if one}
            times = median_times(scalers | {"weft": by_weft, "memory": touch}, name, factor,
                                 args.rounds)
            cells = [
                f"{times[who]:.2f}" if who in times else "" for who in ("weft", "memory", *peers)]
            step = f"down by {factor}" if factor else "up by 2"
            print(f"| {step} | {name} | {' | '.join(cells)} | "
                  f"{min(times[who] for who in scalers) / times['weft']:.2f} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
