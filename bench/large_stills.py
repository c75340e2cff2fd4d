#!/usr/bin/env python3
"""Peak memory and time of `weft stitch` on many large photos, and on a tenth of their pixels.

Each is the whole process, calibration included. The peer is `vips copy` of the finished TIFF, which
only streams it. The largest case takes 40 GB of disk, and ten minutes on two cores.
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import photo_rows
from run import SKIPPED
from scenes import FOLDER, WEFT, output_of

# The count and size of the photos, the panorama's width, and a tight --memory.
CASES = {
    "tenth": (30, (1896, 1264), 11700, 320),
    "thirty": (30, (6000, 4000), 37000, 550),
    "giga-tenth": (300, (1896, 1264), 0, 0),
    "giga": (300, (6000, 4000), 0, 0),
}


def measure(case: str, work: str, *command: object, output: Path) -> None:
    """Prints a row of the table."""
    run = subprocess.run(["time", "-f", "%e %M", *map(str, command)], text=True, check=True,
                         stderr=subprocess.PIPE)
    seconds, kilobytes = run.stderr.split()[-2:]
    width, height = (int(output_of("vipsheader", "-f", side, output))
                     for side in ("width", "height"))
    with output.open("rb") as file:
        digest = hashlib.file_digest(file, "sha1").hexdigest()[:8]
    print(f"| {case} | {work} | {width}x{height}, {width * height / 1e6:.1f} Mpixel | "
          f"{int(kilobytes) // 1024} | {float(seconds):.1f} | {digest} |", flush=True)


def run_case(name: str, device: str, earlier: Path | None, folder: Path) -> None:
    count, size, width, memory = CASES[name]
    photos = photo_rows.film(FOLDER / f"rows-{count}-{size[0]}", count, size, threads=2)
    case = f"{count} x {size[0] * size[1] / 1e6:.1f} Mpixel"
    stitch = ["stitch", "-q", "--device", device, *photos]
    tiff, preview = folder / "pano.tif", folder / "preview.jpg"
    whole = [*stitch, *(["--width", width] if width else []), "-o", tiff]
    small = [*stitch, "--width", 1000, "-o", preview]
    measure(case, "TIFF", WEFT, *whole, output=tiff)
    if not memory:
        return
    measure(case, f"TIFF, --memory {memory}", WEFT, *whole, "--memory", memory, output=tiff)
    measure(case, "preview", WEFT, *small, output=preview)
    copy = folder / "copy.tif"
    measure(case, "vips copy", "vips", "copy", tiff, f"{copy}[compression=lzw]", output=copy)
    if earlier:
        measure(case, "TIFF, earlier weft", earlier, *whole, output=tiff)
        measure(case, "preview, earlier weft", earlier, *small, output=preview)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"some of: {', '.join(CASES)}")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--earlier", type=Path, help="another build's weft, to run beside this one")
    args = parser.parse_args()
    if not (shutil.which("time") and shutil.which("vips")):
        print("GNU time and libvips's programs are not installed")
        return SKIPPED
    print("| Photos | Work | Output | Peak MB | Seconds | SHA-1 |\n" + "|---" * 6 + "|")
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in args.cases or CASES:
        with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
            run_case(name, args.device, args.earlier, Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())
