#!/usr/bin/env python3
"""A 4K frame through the GStreamer element, beside the C library on the same frames.

The two take turns, so that both meet the same machine. The element's time runs from one panorama at
the sink to the next, and so includes all that GStreamer does. Its frames come from memory.
"""

import argparse
import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import rigsim
import scenes
from run import BUILD, SKIPPED
from scenes import CYCLE, FILMED

PLUGIN = BUILD / "gstreamer/libgstweft.so"


def feed(gst: Any, source: Any, path: Path, count: int) -> None:
    """Queues all the frames beforehand. Buffers that show the same frame share its memory."""
    data = path.read_bytes()
    size = len(data) // FILMED
    # The frames start on a cache line, as the library's do, and as the element asks of a source.
    alignment = gst.AllocationParams.new()
    alignment.align = 63
    frames = [gst.Buffer.new_allocate(None, size, alignment) for _ in range(FILMED)]
    for index, frame in enumerate(frames):
        frame.fill(0, data[index * size:(index + 1) * size])
    for index in range(count):
        buffer = frames[CYCLE[index % len(CYCLE)]].copy_region(gst.BufferCopyFlags.MEMORY, 0, size)
        buffer.pts, buffer.duration = index * gst.SECOND // 25, gst.SECOND // 25
        source.emit("push-buffer", buffer)
    source.emit("end-of-stream")


def element_ms(gst: Any, scene: rigsim.Scene, folder: Path, frames: int) -> float:
    sources = [f"appsrc name=in{index} format=time max-bytes=0 caps=video/x-raw,format=NV12,"
               f"width={camera.width},height={camera.height},framerate=25/1,colorimetry=bt601,"
               f"chroma-site=mpeg2 ! s.sink_{index}"
               for index, camera in enumerate(rigsim.cameras(scene))]
    pipeline = gst.parse_launch(f'weftstitch name=s rig="{folder}/rig.pto" device=cpu ! '
                                f"fakesink name=sink signal-handoffs=true {' '.join(sources)}")
    arrivals: list[float] = []
    pipeline.get_by_name("sink").connect("handoff", lambda *_: arrivals.append(time.perf_counter()))
    pipeline.set_state(gst.State.PAUSED)
    for index, path in enumerate(scenes.cameras(folder, "yuv")):
        feed(gst, pipeline.get_by_name(f"in{index}"), path, len(CYCLE) + frames)
    pipeline.set_state(gst.State.PLAYING)
    end = pipeline.get_bus().timed_pop_filtered(gst.CLOCK_TIME_NONE,
                                                gst.MessageType.EOS | gst.MessageType.ERROR)
    pipeline.set_state(gst.State.NULL)
    if end.type == gst.MessageType.ERROR:
        raise SystemExit(end.parse_error()[0].message)
    if len(arrivals) != len(CYCLE) + frames:
        raise SystemExit(f"{len(arrivals)} frames came out, not {len(CYCLE) + frames}")
    return 1e3 * (arrivals[-1] - arrivals[len(CYCLE) - 1]) / frames


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--frames", type=int, default=60, help="in each round")
    args = parser.parse_args()
    try:
        import gi
        gi.require_version("Gst", "1.0")
        from gi.repository import Gst
    except (ImportError, ValueError):
        print("needs python3-gi and python3-gst-1.0")
        return SKIPPED
    if not PLUGIN.exists():
        print("the GStreamer element is not built")
        return SKIPPED
    Gst.init(None)
    Gst.Plugin.load_file(str(PLUGIN))
    print(f"On {len(os.sched_getaffinity(0))} cores; medians of {args.rounds} rounds.\n")
    print("| 4K, NV12 | The library, ms a frame | The element | Ratio | Its range |")
    print("|---" * 5 + "|")
    for layout in ("dual", "cube6"):
        scene = scenes.moving(layout, 3840, FILMED)
        folder = scenes.film(scene, raw=True)
        rounds = [(scenes.stitcher_alone(folder, "cpu", frames=args.frames)["ms_per_frame"],
                   element_ms(Gst, scene, folder, args.frames)) for _ in range(args.rounds)]
        library, element = map(statistics.median, zip(*rounds))
        ratios = [ours / plain for plain, ours in rounds]
        print(f"| {layout} | {library:.1f} | {element:.1f} | {statistics.median(ratios):.3f} | "
              f"{min(ratios):.2f} to {max(ratios):.2f} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
