#!/usr/bin/env python3
"""Demosaicing 6000x4000 on one core, beside LibRaw's AHD."""

import subprocess
import sys

import libraw_peer
import numpy as np
from run import BUILD, SKIPPED


def calm_mosaic() -> np.ndarray:
    """Waves with a little noise. LibRaw is slower on pure noise; weft takes the same time."""
    waves = np.outer(np.sin(np.arange(4000) / 40), np.sin(np.arange(6000) / 25))
    noise = np.random.default_rng(1).integers(0, 256, waves.shape, np.uint16)
    return (30000 + 20000 * waves).astype(np.uint16) + noise


def main() -> int:
    if not libraw_peer.LIBRARY:
        print("needs LibRaw")
        return SKIPPED
    program = BUILD / "bench/bench-demosaic"
    peer_ms = libraw_peer.ahd(calm_mosaic())[1]
    lines = subprocess.check_output([program, "cpu"], text=True).splitlines()
    print(lines[0], " times as fast")
    for line in lines[1:]:
        print(line, f"{peer_ms / float(line.split()[1]):14.1f}")
    print(f"{'LibRaw':17} {peer_ms:8.3f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
