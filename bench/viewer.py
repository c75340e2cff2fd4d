#!/usr/bin/env python3
"""Time the viewer at 4K from outside: from an X event until the screen has changed.

It runs under Xvfb, where OpenGL is Mesa's software and shares the cores with the stitcher.
Folders that rigsim.py has filmed may be named; by default it films two.
"""

import ctypes
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

import numpy as np
import scenes
from desktop import Desktop, Viewer, is_seam, until

WINDOW = 1280, 720
NEAR = 7  # pixels of the window: a seam passes through the nearest corner of its grid


class Hand:
    """xdotool's library, since starting the program takes longer than what is measured."""

    def __init__(self, desktop: Desktop) -> None:
        self.library = ctypes.CDLL("libxdo.so.3")
        self.library.xdo_new.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(self.library.xdo_new(desktop.environment["DISPLAY"].encode()))

    def move(self, x: int, y: int) -> None:
        self.library.xdo_move_mouse(self.handle, x, y, 0)

    def press(self, key: str) -> None:
        self.library.xdo_send_keysequence_window(self.handle, ctypes.c_ulong(0), key.encode(), 0)


def milliseconds(act: Callable[[], None], is_shown: Callable[[], bool]) -> float:
    start = time.perf_counter()
    act()
    if not until(is_shown, seconds=5, pause=0.0005):
        raise SystemExit("the viewer did not answer")
    return 1e3 * (time.perf_counter() - start)


def drag_times(viewer: Viewer, hand: Hand) -> list[float]:
    viewer.press("l")
    viewer.await_title("seams")
    pixels, (centre, middle) = viewer.desktop.pixels, (side // 2 for side in WINDOW)
    columns = np.flatnonzero(is_seam(pixels[middle]))
    viewer.desktop.xdotool("mousemove", columns[abs(columns - centre).argmin()], middle,
                           "mousedown", 1)
    viewer.await_title("1 pin")
    times: list[float] = []
    for x, y in np.random.default_rng(1).integers((-45, -150), (45, 150), (150, 2)).tolist():
        x, y = centre + x, middle + y
        nearby = pixels[y - NEAR:y + NEAR + 1, x - NEAR:x + NEAR + 1]
        if not is_seam(nearby).any():
            times.append(milliseconds(lambda: hand.move(x, y), lambda: bool(is_seam(nearby).any())))
    viewer.desktop.xdotool("mouseup", 1)
    return times


def key_times(viewer: Viewer, hand: Hand) -> list[float]:
    """H shows and hides a dark panel in the corner, over the sky."""
    corner = viewer.desktop.pixels[2:8, 2:200]
    times = []
    for press in range(40):
        if "playing" not in viewer.title():
            viewer.press("space")
            viewer.await_title("playing")
        times.append(milliseconds(lambda: hand.press("h"),
                                  lambda: (corner.max() < 50) == (press % 2 == 0)))
    return times


def measure(desktop: Desktop, hand: Hand, folder: Path) -> None:
    def report(what: str, times: list[float]) -> None:
        print(f"| {len(videos)} cameras | {what} | {len(times)} | {np.median(times):.1f} "
              f"| {np.percentile(times, 95):.1f} | {max(times):.1f} |", flush=True)

    videos = scenes.cameras(folder, "mp4")
    # To face the middle of an overlap.
    words = [scenes.WEFT, "view", folder / "rig.pto", "--yaw", 90 if len(videos) == 2 else 45]
    cases: list[tuple[str, list[object], Callable[[Viewer, Hand], list[float]]]] = [
        ("seam dragged, still", [], drag_times),
        ("seam dragged, video", [*videos, "--paused"], drag_times),
        ("key while playing", [*videos], key_times)]
    for what, inputs, timer in cases:
        viewer = Viewer(desktop, *words, *inputs, size=WINDOW)
        try:
            report(what, timer(viewer, hand))
        finally:
            viewer.close()


def main() -> int:
    if not (shutil.which("Xvfb") and shutil.which("xdotool")
            and scenes.WEFT.with_name("weft-view").exists()):
        print("it needs Xvfb, xdotool and a build with the viewer")
        return 77
    folders = [Path(word) for word in sys.argv[1:]] or [
        scenes.film(scenes.moving(layout, 3840)) for layout in ("dual", "cube6")]
    print("| Rig | Event | Times | Median, ms | 95th percentile | Slowest |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        desktop = Desktop(Path(scratch), *WINDOW)
        try:
            hand = Hand(desktop)
            for folder in folders:
                measure(desktop, hand, folder)
        finally:
            desktop.close()
    return 0


if __name__ == "__main__":
    sys.exit(main())
