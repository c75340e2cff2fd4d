"""Stills with tags and profiles, and ways to look into them."""

import json
import struct
import sys
import zlib

import cv2
import numpy as np
from exiftool import exiftool
from harness import BUILD, ROOT, run, weft

# The XYZ of red, green and blue, adapted to D50 as in an ICC profile.
SRGB = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
P3 = [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]
ADOBE = [(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)]


def fixed(*numbers):
    return struct.pack(f">{len(numbers)}i", *(round(number * 65536) for number in numbers))


def profile(name, colorants, gamma=None):
    """An ICC profile. It is grey without colorants, and has sRGB's curve without a gamma."""
    curve = b"para" + bytes(4) + (bytes(4) + fixed(gamma) if gamma else b"\0\3\0\0" + fixed(
        2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045))
    text, white = name.encode("utf-16-be"), fixed(0.9642, 1, 0.8249)
    tags = {"desc": struct.pack(">4s4x2I4s2I", b"mluc", 1, 12, b"enUS", len(text), 28) + text,
            "wtpt": b"XYZ " + bytes(4) + white}
    for channel, colorant in zip("rgb", colorants):
        tags |= {f"{channel}XYZ": b"XYZ " + bytes(4) + fixed(*colorant), f"{channel}TRC": curve}
    tags |= {} if colorants else {"kTRC": curve}
    index, heap, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for signature, data in tags.items():
        index += struct.pack(">4s2I", signature.encode(), start + len(heap), len(data))
        heap += data + bytes(-len(data) % 4)
    return struct.pack(">I4xB3x4s4s4s12x4s28x12s48x", start + len(heap), 4, b"mntr",
                       b"RGB " if colorants else b"GRAY", b"XYZ ", b"acsp", white) + index + heap


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def with_chunk(png, kind, data):
    after_header = 33
    return png[:after_header] + png_chunk(kind, data) + png[after_header:]


def segment(marker, data):
    return struct.pack(">2BH", 0xff, marker, len(data) + 2) + data


def with_segments(jpeg, *segments):
    return jpeg[:2] + b"".join(segments) + jpeg[2:]


def encoded(extension, picture=None):
    if picture is None:
        picture = np.linspace(30, 220, 64 * 32 * 3).astype("u1").reshape(32, 64, 3)
    return cv2.imencode(extension, picture)[1].tobytes()


def copy(source, target, *options, **settings):
    """Returns what weft says."""
    return weft("scale", source, "--down", 1, "--device", "cpu", "-o", target, *options,
                **settings).stderr


def pixels(name, *options):
    return weft("scale", name, "--down", 1, "--device", "cpu", "-o", "-", *options).stdout


def tags_of(*names):
    """Each file's tags by GROUP:NAME, as ExifTool reads them."""
    return json.loads(exiftool("-json", "-n", "-G0", "-struct", *names))


def set_tags(name, *assignments):
    exiftool("-overwrite_original", "-n", *assignments, name)


def described(name):
    """What the library says of a file."""
    library = next(BUILD.rglob("libweft-media.so"))
    return json.loads(run(sys.executable, ROOT / "tests/media_info.py", library, name).stdout)
