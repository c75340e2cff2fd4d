#!/usr/bin/env python3
"""RGBA to edges at 3840x2160 on one core, beside OpenCV working in strips that fit the cache."""

import argparse
import itertools
import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from library import Device

WIDTH, HEIGHT = 3840, 2160
HALO = 4
WEIGHTS = np.array([1, 2, 3, 4, 3, 2, 1], np.float32) / 16
# Together they are larger than a cache, so every frame comes from memory.
FRAMES = 4

Filter = Callable[[np.ndarray, np.ndarray], object]


class OpenCvStrips:
    """Every intermediate is allocated once. OpenCV rounds where weft truncates."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        shape = (rows + 2 * HALO, WIDTH)
        self.buffers = [np.empty(shape, kind) for kind in "BBfff"]

    def __call__(self, frame: np.ndarray, target: np.ndarray) -> None:
        for top in range(0, HEIGHT, self.rows):
            first, end = max(top - HALO, 0), min(top + self.rows + HALO, HEIGHT)
            gray, blurred, gx, gy, magnitude = (buffer[:end - first] for buffer in self.buffers)
            wanted = slice(top - first, min(top + self.rows, HEIGHT) - first)
            cv2.cvtColor(frame[first:end], cv2.COLOR_RGBA2GRAY, gray)
            cv2.sepFilter2D(gray, -1, WEIGHTS, WEIGHTS, blurred, borderType=cv2.BORDER_REPLICATE)
            cv2.Sobel(blurred, cv2.CV_32F, 1, 0, gx, borderType=cv2.BORDER_REPLICATE)
            cv2.Sobel(blurred, cv2.CV_32F, 0, 1, gy, borderType=cv2.BORDER_REPLICATE)
            cv2.magnitude(gx[wanted], gy[wanted], magnitude[wanted])
            cv2.convertScaleAbs(magnitude[wanted], target[top:top + self.rows])


def weft_filter(device: Device, frame: np.ndarray, target: np.ndarray) -> None:
    device.edges(frame, "rgba", target)


def weft_gray(device: Device, frame: np.ndarray, target: np.ndarray) -> None:
    device.edges(frame, "rgba", target, stage="gray")


def median_times(filters: dict[str, Filter], frames: list[np.ndarray],
                 rounds: int) -> dict[str, float]:
    """In milliseconds. The filters take turns, so that a busy moment slows them all alike."""
    times: dict[str, list[float]] = {name: [] for name in filters}
    buffers = itertools.cycle([(frame, np.ones((HEIGHT, WIDTH), np.uint8)) for frame in frames])
    for _ in range(rounds):
        for name, run in filters.items():
            start = time.perf_counter()
            run(*next(buffers))
            times[name].append(1e3 * (time.perf_counter() - start))
    return {name: float(np.median(each)) for name, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    random = np.random.default_rng(1)
    frames = [random.integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8) for _ in range(FRAMES)]
    peers: dict[str, Filter] = {f"OpenCV {cv2.__version__}, strips of {rows} rows":
                                OpenCvStrips(rows) for rows in (16, 32, 64, 128)}
    with Device(args.device, threads=1) as device:
        ours, theirs = np.empty((2, HEIGHT, WIDTH), np.uint8)
        weft_filter(device, frames[0], ours)
        OpenCvStrips(32)(frames[0], theirs)
        difference = cv2.absdiff(ours, theirs).mean()
        assert difference < 2, f"OpenCV computes something else: off by {difference} on average"
        times = median_times(peers | {"weft": partial(weft_filter, device),
                                      "weft, grey alone": partial(weft_gray, device)},
                             frames, args.rounds)
    print(f"{__doc__}\n")
    for name, milliseconds in times.items():
        print(f"{name:36} {milliseconds:6.2f} ms")
    ratio = min(times[name] for name in peers) / times["weft"]
    print(f"\nweft is {ratio:.1f} times as fast as OpenCV at its best.")


if __name__ == "__main__":
    main()
