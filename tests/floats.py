"""Writes files of floats in the layouts that other programs use, and reads weft's back."""

import os
import struct
import zlib

import cv2
import numpy as np

# OpenCV looks at this when it first meets such a file.
os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"


def light(height=37, width=53):
    """An RGB picture with 20 stops of range, in which no two rows, columns or colours are alike."""
    ramp = np.linspace(-10, 10, height * width).reshape(height, width, 1)
    return np.float32(2 ** ramp * np.random.default_rng(1).uniform(0.5, 1, (height, width, 3)))


def swapped(picture):
    """RGB for BGR, and the reverse."""
    return picture if picture.ndim == 2 else picture[..., [2, 1, 0, 3][:picture.shape[2]]]


def read(path):
    picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    assert picture is not None, f"OpenCV cannot read {path}"
    return swapped(picture)


def write(path, picture, *options):
    assert cv2.imwrite(str(path), swapped(picture), options)
    return path


def tiff(path, picture, order="<", planar=False, tile=0, tags=None):
    """A TIFF in one strip or in tiles. `tags` are more of them: a number, a ratio or bytes each."""
    picture = np.atleast_3d(picture)
    height, width, samples = picture.shape
    planes = np.split(picture, samples, axis=2) if planar else [picture]
    if tile:
        padded = [np.pad(plane, ((0, tile), (0, tile), (0, 0))) for plane in planes]
        planes = [plane[y:y + tile, x:x + tile] for plane in padded
                  for y in range(0, height, tile) for x in range(0, width, tile)]
    blocks = [plane.astype(picture.dtype.newbyteorder(order)).tobytes() for plane in planes]
    starts = [8 + index * len(blocks[0]) for index in range(len(blocks))]
    sizes = [len(block) for block in blocks]
    fields = {256: width, 257: height, 258: [8 * picture.itemsize] * samples, 259: 1,
              262: 2 if samples > 2 else 1, 277: samples, 284: 1 + planar, 339: [3] * samples}
    fields |= {322: tile, 323: tile, 324: starts, 325: sizes} if tile else {273: starts, 279: sizes}
    fields |= ({338: 2} if samples % 2 == 0 else {}) | (tags or {})
    heap, entries = b"".join(blocks), b""
    for tag, value in sorted(fields.items()):
        if isinstance(value, bytes):
            kind, count, data = 7, len(value), value
        elif isinstance(value, tuple):
            kind, count, data = 5, 1, struct.pack(f"{order}2I", *value)
        else:
            data = np.array(value, f"{order}u4" if tag in (273, 279, 324, 325, 33300, 33301)
                            else f"{order}u2")
            kind, count, data = 2 + data.itemsize // 2, data.size, data.tobytes()
        if len(data) > 4:
            data, heap = struct.pack(f"{order}I", 8 + len(heap)), heap + data
        entries += struct.pack(f"{order}2HI4s", tag, kind, count, data)
    path.write_bytes((b"II*\0" if order == "<" else b"MM\0*") +
                     struct.pack(f"{order}I", 8 + len(heap)) + heap +
                     struct.pack(f"{order}H", len(fields)) + entries + bytes(4))
    return path


def exr_attribute(name, kind, data):
    return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(data)) + data


def exr_zipped(data):
    parted = np.frombuffer(data[::2] + data[1::2], "u1")
    packed = zlib.compress(parted[:1].tobytes() + (np.diff(parted) + np.uint8(128)).tobytes())
    return min(data, packed, key=len)


def exr(path, picture, names="RGB", at=(0, 0), display=None, tile=0, chromaticities=()):
    """An EXR with a channel for each of `names`, whose data window starts `at`."""
    height, width = picture.shape[:2]
    channels = sorted(zip(names, np.moveaxis(np.atleast_3d(picture), 2, 0)), key=lambda x: x[0])
    window = (*at, at[0] + width - 1, at[1] + height - 1)
    listed = b"".join(f"{name}\0".encode() + struct.pack("<I4x2I", picture.itemsize // 2, 1, 1)
                      for name, _ in channels)
    attributes = [("channels", "chlist", listed + b"\0"), ("compression", "compression", b"\2"),
                  ("dataWindow", "box2i", struct.pack("<4i", *window)),
                  ("displayWindow", "box2i", struct.pack("<4i", *(display or window))),
                  ("lineOrder", "lineOrder", b"\0"),
                  ("pixelAspectRatio", "float", struct.pack("<f", 1)),
                  ("screenWindowCenter", "v2f", bytes(8)),
                  ("screenWindowWidth", "float", struct.pack("<f", 1))]
    if chromaticities:
        attributes.append(("chromaticities", "chromaticities", struct.pack("<8f", *chromaticities)))
    if tile:
        attributes.append(("tiles", "tiledesc", struct.pack("<2IB", tile, tile, 0)))
    header = (struct.pack("<2I", 20000630, 0x202 if tile else 2) +
              b"".join(exr_attribute(*attribute) for attribute in attributes) + b"\0")
    chunks = []
    for top in range(0, height, tile or 1):
        for left in range(0, width, tile or width):
            data = exr_zipped(b"".join(plane[y, left:left + (tile or width)].tobytes()
                                       for y in range(top, min(top + (tile or 1), height))
                                       for _, plane in channels))
            place = (left // tile, top // tile, 0, 0) if tile else (at[1] + top,)
            chunks.append(struct.pack(f"<{len(place) + 1}i", *place, len(data)) + data)
    starts = np.cumsum([len(header) + 8 * len(chunks)] + [len(chunk) for chunk in chunks[:-1]])
    path.write_bytes(header + starts.astype("<u8").tobytes() + b"".join(chunks))
    return path


def srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
