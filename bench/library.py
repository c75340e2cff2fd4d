"""libweft's filters on numpy arrays, for the benchmarks and the tests."""

import ctypes

import numpy as np
from run import BUILD
from structs import structs

STAGES = ("edges", "blur", "gray")
ROUNDINGS = ("nearest", "down")
ALPHA_RULES = ("weighted", "plain", "mask", "strict")
BORDERS = ("clamp", "zero", "wrap")


class Device:
    """Use it in a `with` block. A call that fails raises RuntimeError with weft's message."""

    def __init__(self, name: str, threads: int = 0) -> None:
        self.library = ctypes.CDLL(str(BUILD / "libweft.so"))
        self.library.weft_image_packed_bytes.restype = ctypes.c_size_t
        self.handle = ctypes.c_void_p()
        params = structs.DeviceParams(ctypes.sizeof(structs.DeviceParams), name.encode(), threads)
        self.call("weft_device_open", ctypes.byref(params), ctypes.byref(self.handle))

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *exception: object) -> None:
        self.library.weft_device_close(self.handle)

    def call(self, function: str, *arguments: object) -> None:
        error = structs.Error()
        if getattr(self.library, function)(*arguments, ctypes.byref(error)):
            raise RuntimeError(error.message.decode())

    def wrap(self, frame: np.ndarray, pixel_format: str, width: int, height: int,
             color: tuple[int, ...] = ()) -> object:
        """`color` is the numbers of the matrix, the range and the siting."""
        number = self.library.weft_format_find(pixel_format.encode())
        image = ctypes.byref(structs.Image(number, (width, height), 0, color))
        assert frame.flags.c_contiguous
        assert frame.nbytes == self.library.weft_image_packed_bytes(image)
        self.library.weft_image_wrap(image, ctypes.c_void_p(frame.ctypes.data))
        return image

    def edges(self, frame: np.ndarray, pixel_format: str, target: np.ndarray, stage: str = "edges",
              blur: bool = True, border: str = "clamp") -> np.ndarray:
        """`frame` has its planes packed tight, and the size of `target`, which is returned."""
        height, width = target.shape
        params = structs.EdgesParams(ctypes.sizeof(structs.EdgesParams), STAGES.index(stage),
                                     BORDERS.index(border), blur)
        self.call("weft_edges", self.handle, self.wrap(frame, pixel_format, width, height),
                  self.wrap(target, "gray", width, height), ctypes.byref(params))
        return target

    def scale(self, source: object, target: object, factor: int, rounding: str = "nearest",
              alpha: str = "weighted", wrap: bool = False) -> None:
        """Between two wrapped images. A factor of 0 scales up."""
        params = ctypes.byref(structs.ScaleParams(
            ctypes.sizeof(structs.ScaleParams), ROUNDINGS.index(rounding), ALPHA_RULES.index(alpha),
            wrap))
        if factor:
            self.call("weft_scale_down", self.handle, source, target, factor, params)
        else:
            self.call("weft_scale_up", self.handle, source, target, params)
