"""libweft's filters on numpy arrays, for the benchmarks and the tests."""

import ctypes

import numpy as np
from run import BUILD

STAGES = ("edges", "blur", "gray")
ROUNDINGS = ("nearest", "down")
ALPHA_RULES = ("weighted", "plain", "mask", "strict")
BORDERS = ("clamp", "zero", "wrap")


class Image(ctypes.Structure):
    _fields_ = [("format", ctypes.c_int), ("width", ctypes.c_int), ("height", ctypes.c_int),
                ("bits", ctypes.c_int), ("color", ctypes.c_int * 5), ("rest", ctypes.c_uint64 * 20)]


class DeviceParams(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("name", ctypes.c_char_p), ("threads", ctypes.c_int),
                ("queue", ctypes.c_void_p), ("asynchronous", ctypes.c_bool)]


class EdgesParams(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("stage", ctypes.c_int), ("border", ctypes.c_int),
                ("blur", ctypes.c_bool), ("dump", ctypes.c_void_p), ("user", ctypes.c_void_p)]


class ScaleParams(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("rounding", ctypes.c_int), ("alpha", ctypes.c_int),
                ("wrap", ctypes.c_bool)]


class Error(ctypes.Structure):
    _fields_ = [("status", ctypes.c_int), ("message", ctypes.c_char * 1020)]


class Device:
    """Use it in a `with` block. A call that fails raises RuntimeError with weft's message."""

    def __init__(self, name: str, threads: int = 0) -> None:
        self.library = ctypes.CDLL(str(BUILD / "libweft.so"))
        self.library.weft_image_packed_bytes.restype = ctypes.c_size_t
        self.handle = ctypes.c_void_p()
        params = DeviceParams(ctypes.sizeof(DeviceParams), name.encode(), threads)
        self.call("weft_device_open", ctypes.byref(params), ctypes.byref(self.handle))

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *exception: object) -> None:
        self.library.weft_device_close(self.handle)

    def call(self, function: str, *arguments: object) -> None:
        error = Error()
        if getattr(self.library, function)(*arguments, ctypes.byref(error)):
            raise RuntimeError(error.message.decode())

    def wrap(self, frame: np.ndarray, pixel_format: str, width: int, height: int,
             color: tuple[int, ...] = ()) -> object:
        """`color` is the numbers of the matrix, the range and the siting."""
        image = ctypes.byref(
            Image(self.library.weft_format_find(pixel_format.encode()), width, height, 0, color))
        assert frame.flags.c_contiguous
        assert frame.nbytes == self.library.weft_image_packed_bytes(image)
        self.library.weft_image_wrap(image, ctypes.c_void_p(frame.ctypes.data))
        return image

    def edges(self, frame: np.ndarray, pixel_format: str, target: np.ndarray, stage: str = "edges",
              blur: bool = True, border: str = "clamp") -> np.ndarray:
        """`frame` has its planes packed tight, and the size of `target`, which is returned."""
        height, width = target.shape
        params = EdgesParams(ctypes.sizeof(EdgesParams), STAGES.index(stage),
                             BORDERS.index(border), blur)
        self.call("weft_edges", self.handle, self.wrap(frame, pixel_format, width, height),
                  self.wrap(target, "gray", width, height), ctypes.byref(params))
        return target

    def scale(self, source: object, target: object, factor: int, rounding: str = "nearest",
              alpha: str = "weighted", wrap: bool = False) -> None:
        """Between two wrapped images. A factor of 0 scales up."""
        params = ctypes.byref(ScaleParams(ctypes.sizeof(ScaleParams), ROUNDINGS.index(rounding),
                                          ALPHA_RULES.index(alpha), wrap))
        if factor:
            self.call("weft_scale_down", self.handle, source, target, factor, params)
        else:
            self.call("weft_scale_up", self.handle, source, target, params)
