#!/usr/bin/env python3
"""Stitches photos into a panorama, and shows the progress."""

import argparse
import sys

import cv2
import weftstitch as ws


def show(done: float) -> None:
    print(f"\r{done:4.0%}", end="\n" if done == 1 else "", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+")
    parser.add_argument("-o", "--output", required=True)
    args = parser.parse_args()

    photos = [cv2.imread(name) for name in args.photos]
    for name, photo in zip(args.photos, photos):
        if photo is None:
            sys.exit(f"{name}: it cannot be read as a picture")
    try:
        panorama = ws.stitch(photos, format="bgr", progress=show)
    except ws.Error as error:
        sys.exit(f"\n{error}")
    if not cv2.imwrite(args.output, panorama):
        sys.exit(f"{args.output}: it cannot be written")


if __name__ == "__main__":
    main()
