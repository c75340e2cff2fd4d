"""weft_import without a process start, and small files of other tools for it to read."""

import base64
import ctypes
import json
import struct
import zlib
from ctypes import POINTER, byref, c_char_p, c_double, c_void_p
from pathlib import Path

from harness import Refused, library
from structs import structs

RECTILINEAR, FISHEYE = 1, 2


class Imported:
    """A file's rig, with its `info`, its `warnings` and the `text` that it saves as."""

    def __init__(self, path, lens=0):
        self.rig, self.warnings = c_void_p(), []
        warn = structs.WarnCallback(lambda _, message: self.warnings.append(message.decode()))
        info, error, text = POINTER(structs.ImportInfo)(), structs.Error(), c_char_p()
        params = structs.ImportParams(ctypes.sizeof(structs.ImportParams), lens, warn)
        if library("weft-import").weft_import(bytes(Path(path)), byref(params), byref(self.rig),
                                              byref(info), byref(error)):
            raise Refused(error.message.decode(errors="replace"))
        self.info = info.contents
        assert not library().weft_rig_format(self.rig, None, byref(text), None)
        self.text = text.value.decode()
        library().weft_free(text)

    def __del__(self):
        library().weft_rig_destroy(self.rig)

    def pixel(self, direction, camera=0):
        x, y = c_double(), c_double()
        assert library().weft_rig_from_direction(
            self.rig, camera, (c_double * 3)(*direction), byref(x), byref(y)) & 1
        return x.value, y.value

    def direction(self, x, y, camera=0):
        direction = (c_double * 3)()
        assert library().weft_rig_to_direction(
            self.rig, camera, c_double(x), c_double(y), direction) & 1
        return direction

    def sees(self, x, y, camera=0):
        direction = self.direction(x, y, camera)
        return bool(library().weft_rig_camera_sees(self.rig, camera, direction) & 1)

    def lines(self, kind):
        return [line for line in self.text.splitlines() if line.startswith(kind + " ")]


def write(content):
    """Writes a text, or anything else as JSON, under a name that tells nothing of it."""
    text = content if isinstance(content, str) else json.dumps(content)
    Path("file").write_bytes(text.encode())
    return "file"


def load(content, lens=0):
    return Imported(write(content), lens)


def describe(path):
    text = c_char_p()
    library("weft-job").weft_describe(bytes(Path(path)), None, 1, byref(text), None)
    facts = json.loads(text.value)
    library().weft_free(text)
    return facts


def mask(rows):
    """The base64 of a PNG whose rows hold 0 for black, 1 for red and 2 for green."""
    def chunk(kind, data):
        check = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + check

    return base64.b64encode(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0))
        + chunk(b"PLTE", bytes([0, 0, 0, 255, 0, 0, 0, 255, 0]))
        + chunk(b"IDAT", zlib.compress(b"".join(bytes([0, *row]) for row in rows)))
        + chunk(b"IEND", b"")).decode()


def yaml(entries, indent=""):
    return "".join(
        f"{indent}{key}:\n{yaml(value, indent + '  ')}" if isinstance(value, dict)
        else f"{indent}{key}: {json.dumps(value)}\n" for key, value in entries.items())


def camchain(cameras):
    """Kalibr's file for rigsim's cameras, whose lenses must be equidistant."""
    entries = {}
    for index, camera in enumerate(cameras):
        rows = [[*map(float, axis), float(-axis @ camera.origin)] for axis in camera.rotation.T]
        entries[f"cam{index}"] = dict(
            camera_model="pinhole", distortion_model="equidistant", distortion_coeffs=[0] * 4,
            intrinsics=[camera.focal, camera.focal, (camera.width - 1) / 2,
                        (camera.height - 1) / 2],
            resolution=[camera.width, camera.height], T_cam_imu=[*rows, [0, 0, 0, 1]])
    return yaml(entries)


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def resaved(text):
    """The same file with CR LF and a byte-order mark."""
    return "\ufeff" + text.replace("\r\n", "\n").replace("\n", "\r\n")
