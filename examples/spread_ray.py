#!/usr/bin/env python3
"""Stitches a long recording in parts, on Ray's workers. It needs `pip install weftstitch[ray]`.

Every worker must see the videos and the folder by the same names. To join the parts:

    ffmpeg -f concat -i FOLDER/parts.txt -c copy panorama.mp4
"""

import argparse
import sys
from pathlib import Path

import cv2
import ray
import weftstitch as ws

# Flow, seams and exposure depend on earlier frames. A part that starts this much early, and drops
# those frames, joins the one before it with no visible step.
LEAD_IN = 60


def stitch_part(rig: ws.Rig, videos: list[str], part: range, threads: int, output: str) -> None:
    captures = [cv2.VideoCapture(video) for video in videos]
    start = max(part.start - LEAD_IN, 0)
    for capture in captures:
        capture.set(cv2.CAP_PROP_POS_FRAMES, start)
    stitcher = ws.Stitcher(rig, format="bgr", threads=threads)
    writer = cv2.VideoWriter(output, cv2.VideoWriter_fourcc(*"mp4v"),
                             captures[0].get(cv2.CAP_PROP_FPS), stitcher.view.output_size)
    if not writer.isOpened():
        raise OSError(f"{output}: it cannot be written")
    for number in range(start, part.stop):
        frames = [capture.read()[1] for capture in captures]
        for video, frame in zip(videos, frames):
            if frame is None:
                raise OSError(f"{video}: frame {number} cannot be read")
        panorama = stitcher(frames)
        if number in part:
            writer.write(panorama)
    writer.release()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rig", help="a project or a calibration")
    parser.add_argument("videos", nargs="+", type=Path, help="they start at the same moment")
    parser.add_argument("-o", "--folder", required=True, type=Path, help="it must not exist yet")
    parser.add_argument("--frames", type=int, default=1800, help="in each part")
    parser.add_argument("--threads", type=int, default=1, help="for each part")
    args = parser.parse_args()

    rig = ws.Rig.load(args.rig)
    videos = [str(video.resolve()) for video in args.videos]
    count = int(min(cv2.VideoCapture(video).get(cv2.CAP_PROP_FRAME_COUNT) for video in videos))
    if count < 1:
        sys.exit("some video cannot be read, or does not say how long it is")
    args.folder.mkdir()
    parts = {f"{start:09}.mp4": range(start, min(start + args.frames, count))
             for start in range(0, count, args.frames)}

    # A Rig can be pickled, so it travels to the workers as any other argument does.
    task = ray.remote(num_cpus=args.threads)(stitch_part)
    ray.get([task.remote(rig, videos, part, args.threads, str(args.folder.resolve() / name))
             for name, part in parts.items()])
    (args.folder / "parts.txt").write_text("".join(f"file {name}\n" for name in parts))
    print(f"{count} frames in {len(parts)} parts")


if __name__ == "__main__":
    main()
