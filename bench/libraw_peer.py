"""LibRaw's AHD on a mosaic, through its C interface."""

import ctypes
import ctypes.util
import os
import time

import numpy as np
from mosaics import dng

LIBRARY = ctypes.util.find_library("raw_r")
AHD, CAMERA_COLOURS = 3, 0
PRE_INTERPOLATE, CONVERT_RGB = 1 << 10, 1 << 18
PICTURE_HEADER_BYTES = 16
Progress = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_int)


def ahd(mosaic: np.ndarray) -> tuple[np.ndarray, float]:
    """The 16-bit result for a 16-bit RGGB mosaic in sRGB's primaries, and the milliseconds that
    interpolation alone took on one thread."""
    os.environ["OMP_NUM_THREADS"] = "1"
    libraw = ctypes.CDLL(LIBRARY)
    libraw.libraw_init.restype = libraw.libraw_dcraw_make_mem_image.restype = ctypes.c_void_p
    file = ctypes.c_void_p(libraw.libraw_init(0))
    moments: dict[tuple[int, int], float] = {}

    def note(_user: int, stage: int, step: int, _steps: int) -> int:
        moments[stage, step] = time.perf_counter()
        return 0

    # One white sample in the corner keeps LibRaw from taking the brightest one for white.
    mosaic = mosaic.copy()
    mosaic[0, 0] = 65535
    progress, content = Progress(note), dng(mosaic)
    libraw.libraw_set_progress_handler(file, progress, None)
    libraw.libraw_set_demosaic(file, AHD)
    libraw.libraw_set_output_color(file, CAMERA_COLOURS)
    libraw.libraw_set_output_bps(file, 16)
    libraw.libraw_set_no_auto_bright(file, 1)
    for index in range(2):
        libraw.libraw_set_gamma(file, index, ctypes.c_float(1))
    if (libraw.libraw_open_buffer(file, content, ctypes.c_size_t(len(content)))
            or libraw.libraw_unpack(file) or libraw.libraw_dcraw_process(file)):
        raise RuntimeError("LibRaw failed")
    made = libraw.libraw_dcraw_make_mem_image(file, None)
    pixels = ctypes.string_at(made + PICTURE_HEADER_BYTES, mosaic.size * 6)
    libraw.libraw_dcraw_clear_mem(ctypes.c_void_p(made))
    libraw.libraw_close(file)
    return (np.frombuffer(pixels, np.uint16).reshape(*mosaic.shape, 3),
            1e3 * (moments[CONVERT_RGB, 0] - moments[PRE_INTERPOLATE, 1]))
