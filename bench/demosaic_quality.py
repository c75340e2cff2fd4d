#!/usr/bin/env python3
"""Mean colour PSNR of each method beside LibRaw's AHD, on the Kodak and McMaster photos.

The mosaics are RGGB in 8 bits. The error is over all three channels, without 10 border pixels.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Callable

import cv2
import libraw_peer
import numpy as np
from mosaics import mosaic_of
from run import BUILD, SKIPPED

SETS = ("kodak", "mcmaster")
OPTIONS = ("--method ahd", "--method ahd --median 0", "--method ahd --median 2", "--method fine",
           "--method bilinear")
Method = Callable[[np.ndarray], np.ndarray]


def by_weft(program: Path, options: str) -> Method:
    def demosaic(mosaic: np.ndarray) -> np.ndarray:
        height, width = mosaic.shape
        command = [str(program), "demosaic", "--raw", f"bayer_rggb8:{width}x{height}", "-",
                   "-o", "-", "--device", "cpu", *options.split()]
        made = subprocess.run(command, input=mosaic.tobytes(), stdout=subprocess.PIPE, check=True)
        return np.frombuffer(made.stdout, np.uint8).reshape(height, width, 3)
    return demosaic


def by_libraw(mosaic: np.ndarray) -> np.ndarray:
    return np.rint(libraw_peer.ahd(mosaic.astype(np.uint16) * 257)[0] / 257)


def load_photos(folder: Path) -> list[np.ndarray]:
    return [cv2.imread(str(path))[..., ::-1] for path in sorted(folder.iterdir())]


def mean_psnr(method: Method, photos: list[np.ndarray]) -> float:
    errors = ((method(mosaic_of(photo)) - photo.astype(float))[10:-10, 10:-10] for photo in photos)
    return float(np.mean([10 * np.log10(255 ** 2 / np.mean(error ** 2)) for error in errors]))


def main() -> int:
    if not os.environ.get("WEFT_SAMPLES") or not libraw_peer.LIBRARY:
        print(f"needs LibRaw, and the folders {' and '.join(SETS)} in WEFT_SAMPLES")
        return SKIPPED
    sets = {name: load_photos(Path(os.environ["WEFT_SAMPLES"], name)) for name in SETS}
    program = BUILD / "weft"
    methods = {options: by_weft(program, options) for options in OPTIONS}
    print(f"{'dB':26}", *(f"{name:>10} ({len(photos):2})" for name, photos in sets.items()))
    for name, method in (methods | {"LibRaw's AHD": by_libraw}).items():
        print(f"{name:26}", *(f"{mean_psnr(method, photos):15.2f}" for photos in sets.values()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
