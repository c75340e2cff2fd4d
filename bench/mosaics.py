"""Make Bayer mosaics from pictures, and DNG files from mosaics."""

import struct
from typing import Sequence

import numpy as np

PATTERNS = ("rggb", "bggr", "grbg", "gbrg")

# As a camera's ColorMatrix, this makes its colours those of sRGB.
XYZ_TO_SRGB = np.linalg.inv([[0.4124564, 0.3575761, 0.1804375], [0.2126729, 0.7151522, 0.0721750],
                             [0.0193339, 0.1191920, 0.9503041]])

BYTE, TEXT, SHORT, LONG, RATIO, SIGNED_RATIO = 1, 2, 3, 4, 5, 10
Tags = dict[int, tuple[int, Sequence[float]]]


def mosaic_of(picture: np.ndarray, pattern: str = "rggb") -> np.ndarray:
    mosaic = np.empty(picture.shape[:2], picture.dtype)
    for site, colour in enumerate(pattern):
        sites = np.s_[site // 2::2, site % 2::2]
        mosaic[sites] = picture[sites][..., "rgb".index(colour)]
    return mosaic


def tag_bytes(kind: int, values: Sequence[float]) -> bytes:
    if kind in (RATIO, SIGNED_RATIO):
        return b"".join(struct.pack("<ii", round(value * 1e6), 1000000) for value in values)
    return struct.pack(f"<{len(values)}{'BBHI'[kind - 1]}", *values)


def dng(mosaic: np.ndarray, pattern: str = "rggb", black: Sequence[int] = (0, 0, 0, 0),
        white: int = 65535, gains: Sequence[float] = (1, 1, 1), orientation: int = 1,
        more: Tags = {}) -> bytes:
    """An uncompressed DNG, which is a linear one if `mosaic` has three colours.

    `more` adds or replaces tags, and drops those that have no values.
    """
    if mosaic.ndim == 3:
        more = {258: (SHORT, [16] * 3), 262: (SHORT, [34892]), 277: (SHORT, [3]),
                33421: (SHORT, []), 33422: (BYTE, []), 50713: (SHORT, [1, 1]),
                50714: (LONG, black[:3]), 50717: (LONG, [white] * 3), **more}
    height, width = mosaic.shape[:2]
    pixels = mosaic.astype("<u2").tobytes()
    side = round(len(pattern) ** 0.5)
    tags: Tags = {
        254: (LONG, [0]), 256: (LONG, [width]), 257: (LONG, [height]), 258: (SHORT, [16]),
        259: (SHORT, [1]), 262: (SHORT, [32803]), 271: (TEXT, b"Test\0"), 272: (TEXT, b"Mosaic\0"),
        273: (LONG, [8]), 274: (SHORT, [orientation]), 277: (SHORT, [1]), 278: (LONG, [height]),
        279: (LONG, [len(pixels)]), 33421: (SHORT, [side, side]),
        33422: (BYTE, ["rgb".index(colour) for colour in pattern]), 50706: (BYTE, [1, 4, 0, 0]),
        50713: (SHORT, [2, 2]), 50714: (LONG, black), 50717: (LONG, [white]),
        50721: (SIGNED_RATIO, XYZ_TO_SRGB.ravel().tolist()),
        50728: (RATIO, [1 / gain for gain in gains]), 50778: (SHORT, [21]), **more}
    entries, heap = b"", pixels
    for number, (kind, values) in sorted(tags.items()):
        data = tag_bytes(kind, values)
        if len(data) > 4:
            data, heap = struct.pack("<I", 8 + len(heap)), heap + data + bytes(len(data) % 2)
        if data:
            entries += struct.pack("<HHI4s", number, kind, len(values), data)
    return (b"II*\0" + struct.pack("<I", 8 + len(heap)) + heap
            + struct.pack("<H", len(entries) // 12) + entries + bytes(4))
