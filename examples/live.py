#!/usr/bin/env python3
"""Finds what moves in a live panorama, and prints which camera sees it, and where."""

import argparse
import itertools
import sys
from typing import Any

import cv2
import numpy as np
import weftstitch as ws

LEAST_AREA = 30


def detect(background: Any, panorama: np.ndarray) -> np.ndarray:
    """Stands for your detector, and returns an x and a y for each thing."""
    moving = cv2.morphologyEx(background.apply(panorama), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(moving)
    return centres[1:][stats[1:, cv2.CC_STAT_AREA] >= LEAST_AREA]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="videos, URLs or devices such as /dev/video0")
    parser.add_argument("--rig", help="a project or a calibration; by default it is found")
    parser.add_argument("--width", type=int, default=2048)
    args = parser.parse_args()

    captures = [cv2.VideoCapture(source) for source in args.sources]
    frames = [capture.read()[1] for capture in captures]
    for source, frame in zip(args.sources, frames):
        if frame is None:
            sys.exit(f"{source}: it gives no frame")
    rig = ws.Rig.load(args.rig) if args.rig else ws.calibrate(frames, format="bgr")
    stitcher = ws.Stitcher(rig, rig.fit_view(width=args.width), format="bgr")
    panorama = stitcher(frames)
    background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    background.apply(panorama)

    for number in itertools.count(1):
        # A camera that fails gives None, and its neighbours take over.
        frames = [capture.read()[1] for capture in captures]
        if all(frame is None for frame in frames):
            break
        stitcher(frames, out=panorama)
        points = detect(background, panorama)
        for (x, y), camera, (u, v) in zip(points, *stitcher.to_source(points)):
            if camera >= 0:
                print(f"frame {number}: {x:.0f},{y:.0f} is {u:.0f},{v:.0f} in camera {camera}")


if __name__ == "__main__":
    main()
