#!/usr/bin/env python3
"""Ten minutes of two cameras in chapters: weft's memory, and where sound and picture end.

It fails if the ends are over a frame apart, or if memory grows in the second half by more than the
indexes of the files need.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scenes import WEFT, output_of

SECONDS, PERIOD = 600.6, 1001 / 30000
MOST_GROWTH_MIB = 8
PROJECT = "p f2 w256 h128 v360\ni w160 h128 f4 v225 y-90\ni w160 h128 f4 v225 y90\n"
# Each camera's rate, chapters and sound. AAC is copied, and PCM has to be encoded.
CAMERAS = [("30000/1001", 5, "aac"), ("29.83", 3, "pcm_s16le")]


def film(path: Path, rate: str, chapters: int, codec: str) -> str:
    output_of("ffmpeg", "-f", "lavfi", "-i", f"testsrc2=size=160x128:rate={rate}", "-f", "lavfi",
              "-i", "sine=sample_rate=44100", "-t", SECONDS / chapters, "-preset", "ultrafast",
              "-c:a", codec, path)
    return "+".join([str(path)] * chapters)


def resident_mib(command: list[object]) -> list[float]:
    """Samples the command from its start to its end."""
    samples = []
    with subprocess.Popen([str(word) for word in command]) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if "VmRSS:" in status:
                samples.append(int(status.split("VmRSS:")[1].split()[0]) / 1024)
            time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return samples


def picture_seconds(path: Path) -> float:
    return PERIOD * int(output_of("ffprobe", "-select_streams", "v", "-count_packets", "-of",
                                  "csv=p=0", "-show_entries", "stream=nb_read_packets",
                                  path).split(",")[0])


def sound_seconds(path: Path) -> float:
    """By its samples, since players put them end to end whatever their stamps say."""
    samples = path.with_suffix(".u8")
    output_of("ffmpeg", "-y", "-i", path, "-vn", "-ac", 1, "-ar", 8000, "-f", "u8", samples)
    return samples.stat().st_size / 8000


def measure(folder: Path) -> bool:
    (folder / "rig.pto").write_text(PROJECT)
    names = [film(folder / f"{index}.mov", *camera) for index, camera in enumerate(CAMERAS)]
    print("| Sound | MiB after a tenth | At half | At most | Picture, s | Sound, s |")
    print("|---" * 6 + "|")
    holds = True
    for sound, how in enumerate(("copied", "encoded"), 1):
        output = folder / "out.mp4"
        samples = resident_mib([WEFT, "stitch", folder / "rig.pto", *names, "--device", "cpu",
                                "--sound", sound, "-q", "-o", output])
        early, half, most = samples[len(samples) // 10], samples[len(samples) // 2], max(samples)
        picture, heard = picture_seconds(output), sound_seconds(output)
        print(f"| {how} | {early:.0f} | {half:.0f} | {most:.0f} | {picture:.3f} | {heard:.3f} |",
              flush=True)
        holds &= most - half <= MOST_GROWTH_MIB and abs(picture - heard) <= PERIOD
    return holds


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        return 0 if measure(Path(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
