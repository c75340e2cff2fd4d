#!/usr/bin/env python3
"""weft's headline figures, each beside its peer in the same run and beside its target.

A row that lacks its device, its peer or its data says so. WEFT_SAMPLES names the folder that holds
pano_boat, and WEFT_EARLIER the `weft` of release a9f827a, which the blend's target is set by. The
part `gpu` needs only bench-stitch, bench-demosaic and bench-scale.
"""

import argparse
import operator
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Iterator

import blend
import rigsim
import scenes
import shakesim
import stitch_speed
from run import BUILD, SKIPPED
from scenes import FILMED, WEFT, in_turns, output_of, seconds, stitcher_alone

WIDTH = 3840
LEVELS = {"cpu:avx2": "AVX2", "cpu:avx512": "AVX-512", "cpu:neon": "NEON"}
# How many times as fast as OpenCV a frame is to be, without flow and with it.
SPEEDUPS = {"dual": (45, 22), "cube6": (20, 9)}
CARRIED_SHARE = 0.8
# The GPU's times are set for an H200. An H100 has 0.7 of its memory bandwidth.
H100_ALLOWANCE = 1.4
OPENCV_STITCHER = """import cv2, sys
status, panorama = cv2.Stitcher.create().stitch([cv2.imread(name) for name in sys.argv[2:]])
sys.exit(status or not cv2.imwrite(sys.argv[1], panorama))"""


@dataclass(frozen=True)
class Row:
    work: str
    ours: str = ""
    beside: str = ""
    figure: str = ""
    target: str = ""
    verdict: str = ""


def judged(work: str, ours: str, beside: str, value: float, unit: str, *, least: float = 0,
           most: float = 0) -> Row:
    """A row with neither `least` nor `most` is only reported."""
    figure = f"{value:.3g}{unit}"
    if not least and not most:
        return Row(work, ours, beside, figure)
    word, meets = ("least", operator.ge) if least else ("most", operator.le)
    return Row(work, ours, beside, figure, f"at {word} {least or most:.3g}",
               "yes" if meets(value, least or most) else "no")


def lacking(work: str, what: str) -> Row:
    return Row(work, verdict=f"needs {what}")


def has_device(device: str) -> bool:
    """bench-demosaic opens the device, and has no case of this name to run."""
    command = [str(BUILD / "bench/bench-demosaic"), device, "none"]
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in (0, SKIPPED):
        raise subprocess.CalledProcessError(status, command)
    return not status


def moving(layout: str, width: int = WIDTH) -> Path:
    return scenes.film(scenes.moving(layout, width, FILMED), raw=True)


def frames() -> Iterator[Row]:
    devices = [device for device in LEVELS if has_device(device)]
    for layout, speedups in SPEEDUPS.items():
        carried = scenes.film(shakesim.carried(layout, WIDTH, FILMED), raw=True, is_carried=True)
        for scene, folder, share in [("", moving(layout), 1),
                                     (", carried", carried, CARRIED_SHARE)]:
            theirs = scenes.opencv_ms(folder)
            for device in devices:
                found = stitcher_alone(folder, device, frames=80, variant="flow")
                times = {"": found["ms_per_frame"], ", with flow": found["variant_ms"]}
                for (variant, ours), speedup in zip(times.items(), speedups):
                    yield judged(f"4K `{layout}`{scene}{variant}, {LEVELS[device]}",
                                 f"{ours:.1f} ms", f"OpenCV {theirs:.0f} ms", theirs / ours,
                                 " times as fast", least=share * speedup)
    for device in ("cpu:avx2", "cpu:avx512"):
        if device not in devices:
            yield lacking(f"4K `dual` and `cube6`, {LEVELS[device]}", "such a CPU")


def in_command() -> Iterator[Row]:
    """The codecs are left out of the time, but they empty the caches between frames."""
    for layout, (speedup, _) in SPEEDUPS.items():
        work = f"4K `{layout}`, in the command, between MP4 files"
        if not shutil.which("ffmpeg"):
            yield lacking(work, "ffmpeg")
            continue
        folder = scenes.film(scenes.moving(layout, WIDTH))
        theirs = scenes.opencv_ms(folder)
        ours = stitch_speed.stats_of(folder, *scenes.cameras(folder, "mp4"), "-o",
                                     folder / "weft.mp4")["ms_per_frame"]
        yield judged(work, f"{ours:.1f} ms", f"OpenCV {theirs:.0f} ms", theirs / ours,
                     " times as fast", least=speedup)


def ten_bit_row(work: str, folder: Path, device: str, count: int) -> Row:
    found = stitcher_alone(folder, device, frames=count, variant="10bit")
    ours, plain = found["variant_ms"], found["ms_per_frame"]
    return judged(f"{work}, 10-bit", f"{ours:.3g} ms", f"8-bit {plain:.3g} ms", ours / plain,
                  " times its time")


def ten_bit() -> Iterator[Row]:
    for layout in SPEEDUPS:
        yield ten_bit_row(f"4K `{layout}`", moving(layout), "cpu", 80)


def cameras() -> Iterator[Row]:
    runs = [[stitcher_alone(moving(layout), "cpu", frames=40) for layout in ("ball24", "cube6")]
            for _ in range(3)]
    for name, key, unit, most in [("time", "ms_per_frame", "ms", 1.3), ("memory", "mib", "MiB", 2)]:
        many, few = (min(run[key] for run in side) for side in zip(*runs))
        yield judged(f"4K, 24 cameras, {name}", f"{many:.3g} {unit}", f"6 cameras {few:.3g} {unit}",
                     many / few, f" times the {name}", most=most)


def processes(rounds: int, output: Path, *commands: list[object]) -> list[float]:
    """Times commands that all write the same output, which none of them has to replace."""
    def afresh(command: list[object]) -> float:
        output.unlink(missing_ok=True)
        return seconds(*command)

    return in_turns(rounds, *(partial(afresh, command) for command in commands))


def video() -> Iterator[Row]:
    work, count = "4K `dual`, 30 frames from MP4 to MP4", 30
    if not shutil.which("ffmpeg"):
        yield lacking(work, "ffmpeg")
        return
    folder = scenes.film(scenes.moving("dual", WIDTH))
    first, second = scenes.cameras(folder, "mp4")
    output = folder / "panorama.mp4"
    ours, theirs = processes(
        5, output,
        [WEFT, "stitch", folder / "rig.pto", first, second, "--device", "cpu", "--frames", count,
         "--codec-opt", "preset=ultrafast", "-o", output],
        ["ffmpeg", "-i", first, "-i", second, "-filter_complex", "hstack", "-frames:v", count,
         "-c:v", "libx264", "-preset", "ultrafast", "-crf", 18, output])
    yield judged(work, f"{ours:.2f} s", f"FFmpeg with no warp {theirs:.2f} s", ours / theirs,
                 " times its time", most=1.25)


def photos() -> Iterator[Row]:
    work = "`pano_boat`, the whole process"
    pictures = sorted((scenes.SAMPLES / "pano_boat").glob("*.jpg"))
    if not pictures:
        yield lacking(work, "`WEFT_SAMPLES`")
        return
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "panorama.jpg")
        ours, theirs = processes(3, output, [WEFT, "stitch", *pictures, "-o", output],
                                 [sys.executable, "-c", OPENCV_STITCHER, output, *pictures])
    yield judged(work, f"{ours:.2f} s", f"`cv2.Stitcher` {theirs:.2f} s", theirs / ours,
                 " times as fast", least=5)


def layers() -> Iterator[Row]:
    work = "`weft blend`, 4K `cube6`, uncompressed"
    if not shutil.which("nona"):
        yield lacking(work, "nona")
        return
    folder = scenes.film(scenes.still("cube6", WIDTH))
    ours = blend.command(blend.weft_blend(WEFT), folder, WIDTH, "none")
    output = folder / blend.OUTPUT

    def with_psnr(time: float, command: list[object]) -> str:
        output_of(*command)
        return f"{time:.2f} s, {rigsim.score(folder, output)['psnr']:.1f} dB"

    def beside(name: str, blender: list[str], rounds: int, most: float = 0) -> Row:
        theirs = blend.command(blender, folder, WIDTH, "none")
        time, peer = processes(rounds, output, ours, theirs)
        return judged(work, with_psnr(time, ours), f"{name} {with_psnr(peer, theirs)}", time / peer,
                      " times its time", most=most)

    earlier = os.environ.get("WEFT_EARLIER")
    yield (beside("the earlier release", blend.weft_blend(Path(earlier)), 5, most=0.5) if earlier
           else lacking(f"{work}, beside an earlier release", "`WEFT_EARLIER`"))
    peer = next(filter(shutil.which, ("multiblend", "enblend")), None)
    yield beside(peer, [peer], 1) if peer else lacking(work, "multiblend or enblend")


def gpu() -> Iterator[Row]:
    stitch, flow = "8K `cube6`, frames on the card", ", with flow and a moving view"
    ahd, scale = "AHD, 24 Mpixel", "Up by 2, RGBA with random alpha"
    if not has_device("cuda"):
        for work in (stitch, stitch + flow, f"{stitch}, 10-bit", ahd, scale):
            yield lacking(work, "CUDA")
        return
    folder = moving("cube6", 2 * WIDTH)
    found = stitcher_alone(folder, "cuda", frames=600, variant="flow,moving")
    queued = stitcher_alone(folder, "cuda", frames=600, variant="queued")
    card = str(found["device"])
    allowance = H100_ALLOWANCE if "H100" in card else 1
    demosaic = output_of(BUILD / "bench/bench-demosaic", "cuda", "ahd").splitlines()[-1]
    for work, time, most in [(stitch, found["ms_per_frame"], 0.35),
                             (f"{stitch}, three in flight", queued["variant_ms"], 0.35),
                             (stitch + flow, found["variant_ms"], 0.7),
                             (ahd, float(demosaic.split()[1]), 0.45)]:
        yield judged(f"{work}, {card}", f"{time:.3g} ms", "", time, " ms", most=allowance * most)
    yield ten_bit_row(f"{stitch}, {card}", folder, "cuda", 400)
    (took, percent), = re.findall(r"up by 2 \| rgba, random alpha \| (\S+) \| (\d+)%",
                                  output_of(BUILD / "bench/bench-scale"))
    yield judged(f"{scale}, {card}", f"{took} us",
                 f"a copy {float(took) * int(percent) / 100:.0f} us", int(percent),
                 "% of copy speed", least=60)


def main() -> int:
    parts = {part.__name__: part
             for part in (frames, in_command, ten_bit, cameras, video, photos, layers, gpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    chosen = parser.parse_args().parts
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"no part is called {unknown[0]}; there are {', '.join(parts)}")
    print(f"On {len(os.sched_getaffinity(0))} cores.\n")
    print("| Work | weft | Beside | Figure | Target | Met |\n" + "|---" * 6 + "|")
    for name in chosen or parts:
        for row in parts[name]():
            print(f"| {' | '.join(vars(row).values())} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
