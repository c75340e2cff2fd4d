"""Prints what libweft-media says of a file, as JSON. Its text must be valid UTF-8.

This is a program of its own, since OpenCV may load other releases of the same libraries.
"""

import ctypes
import json
import os
import sys


class MediaInfo(ctypes.Structure):
    """WeftMediaInfo. The fields that no test reads are left as bytes."""
    _fields_ = [("name", ctypes.c_char_p), ("picture", ctypes.c_uint64 * 25),
                ("flags", ctypes.c_bool * 4), ("rate", ctypes.c_int * 2),
                ("duration", ctypes.c_double), ("frame_count", ctypes.c_int64),
                ("orientation", ctypes.c_int), ("camera", ctypes.c_char * 128),
                ("focal_mm", ctypes.c_double), ("focal_35mm", ctypes.c_double),
                ("sensor_width_mm", ctypes.c_double), ("sensor", ctypes.c_void_p),
                ("view", ctypes.c_void_p), ("numbers", ctypes.c_int * 6),
                ("pixel_aspect", ctypes.c_double), ("file_type", ctypes.c_char_p),
                ("streams", ctypes.c_void_p), ("metadata", ctypes.POINTER(ctypes.c_char_p)),
                ("profile", ctypes.c_char_p), ("interlaced", ctypes.c_bool),
                ("stereo", ctypes.c_bool)]


def describe(library, name):
    media, reader = ctypes.CDLL(library), ctypes.c_void_p()
    assert media.weft_reader_open(os.fsencode(name), None, ctypes.byref(reader), None) == 0
    media.weft_reader_info.restype = ctypes.POINTER(MediaInfo)
    info = media.weft_reader_info(reader).contents
    result = {field: getattr(info, field) for field in ("camera", "file_type", "profile", "stereo")}
    for tag in info.metadata or ():
        if not tag:
            break
        result.update([tag.decode().split("=", 1)])
    return result


if __name__ == "__main__":
    print(json.dumps(describe(*sys.argv[1:]), default=bytes.decode))
