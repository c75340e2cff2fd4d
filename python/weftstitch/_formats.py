"""Which pixel format an array of some shape and type holds, and the other way round."""

import functools
from ctypes import byref
from typing import NamedTuple

from . import _structs
from ._arguments import choice, flag, integer, refusal
from ._arrays import DTYPES
from ._errors import ArgumentError
from ._library import lib

PATTERNS = ("rggb", "bggr", "grbg", "gbrg")
MATRICES = (None, "bt601", "bt709", "bt2020")
RANGE_FULL = 2
MAX_SIDE, MAX_PIXELS = 262144, 2 ** 30
# The array's type and shape choose among the formats of a family. Any format's own name serves too.
FAMILIES = {
    "rgb": "rgb24 rgb48 rgba rgba64 gray gray16", "bgr": "bgr24 bgr48 bgra bgra64 gray gray16",
    "rgba": "rgba rgba64", "bgra": "bgra bgra64", "gray": "gray gray16", "grey": "gray gray16",
    "i420": "yuv420p", "yuyv": "yuyv422", "uyvy": "uyvy422",
} | {pattern: f"bayer_{pattern}8 bayer_{pattern}16" for pattern in PATTERNS}

Shape = tuple[int, ...]


class Format(NamedTuple):
    number: int
    name: str
    itemsize: int
    channels: int
    plane_count: int
    chroma_shifts: tuple[int, int]
    group: int

    def rows_a_row(self) -> float:
        """Says how many rows of one array all the planes take, for each row of the picture."""
        return 1 if self.plane_count == 1 else 1 + 2 / 2 ** sum(self.chroma_shifts)

    def shape(self, width: int, height: int) -> Shape | None:
        """Gives the shape of one array that holds the picture, or None if there is none."""
        if width % 2 ** self.chroma_shifts[0] or height % 2 ** self.chroma_shifts[1]:
            return None
        if self.group:
            return height, width + width // self.group
        rows = int(height * self.rows_a_row())
        return (rows, width, self.channels) if self.channels > 1 else (rows, width)

    def size(self, shape: Shape) -> tuple[int, int] | None:
        """Gives the width and the height of the picture that an array holds, or None."""
        shape = shape[:2] if shape[2:] == (1,) else shape
        if len(shape) < 2:
            return None
        width = shape[1] // (self.group + 1) * self.group if self.group else shape[1]
        height = int(shape[0] / self.rows_a_row())
        return (width, height) if self.shape(width, height) == shape else None

    def expected(self) -> str:
        rows = {1.5: "height * 3 / 2", 2: "height * 2", 3: "height * 3"}.get(self.rows_a_row())
        columns = f"width * {self.group + 1} / {self.group}" if self.group else "width"
        return f"({rows or 'height'}, {columns}{f', {self.channels}' * (self.channels > 1)})"


@functools.cache
def format_of(number: int) -> Format:
    info = lib.weft_format_info(number)[0]
    return Format(number, info.name.decode(), info.sample_bytes,
                  info.components[0].step // info.sample_bytes, info.plane_count,
                  (info.chroma_shift_x, info.chroma_shift_y), info.group_samples)


class Family(NamedTuple):
    """What the caller has said of its arrays."""

    name: str
    formats: tuple[Format, ...]
    bits: int
    matrix: int
    range: int

    def image(self, format: Format, width: int, height: int) -> _structs.Image:
        """Describes a picture, without planes."""
        # The library would refuse it too, but only after any copy had been made.
        if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
            raise ArgumentError(f"a picture is {width}x{height}; the limits are {MAX_SIDE} pixels "
                                f"a side and {MAX_PIXELS} in all")
        return _structs.Image(format.number, (width, height), self.bits,
                              _structs.Color(self.matrix, self.range))


def family_of(format: object, bits: object = None, matrix: object = None,
              full_range: object = False, name: str = "format") -> Family:
    key = format.lower() if isinstance(format, str) and format.isprintable() else ""
    numbers = [lib.weft_format_find(one.encode()) for one in FAMILIES.get(key, key).split()]
    if not numbers or not all(numbers) or format_of(numbers[0]).itemsize not in DTYPES:
        raise refusal(name, "'rgb', 'bgr', 'gray', 'nv12', 'i420', 'yuyv', a Bayer pattern such as "
                      "'rggb', or another of weft's pixel formats", format)
    if bits is not None and not format_of(numbers[0]).name.startswith("bayer"):
        raise ArgumentError(f"bits: only a mosaic takes it; for {key!r}, shift the samples left "
                            "until they fill their type")
    return Family(key, tuple(map(format_of, numbers)),
                  0 if bits is None else integer(bits, "bits", 8, 16),
                  choice(matrix, MATRICES, "matrix"), RANGE_FULL * flag(full_range, "full_range"))


@functools.lru_cache(64)
def find_format(family: Family, shape: Shape, itemsize: int) -> tuple[Format, bytes] | None:
    """Gives the format that an array holds, and the bytes of an image that describes it."""
    for format in family.formats:
        if format.itemsize == itemsize and 0 not in shape and (size := format.size(shape)):
            return format, bytes(family.image(format, *size))
    return None


def shape_refusal(family: Family, shape: Shape, itemsize: int, name: str) -> ArgumentError:
    shapes = " or ".join(dict.fromkeys(format.expected() for format in family.formats))
    dtypes = " or ".join(dict.fromkeys(DTYPES[format.itemsize] for format in family.formats))
    advice = ""
    if len(shape) == 3 and shape[0] in (1, 3, 4) and shape[2] > 4:
        advice = "; put the channels last, as permute(1, 2, 0) does"
    elif any(family.formats[0].chroma_shifts):
        advice = "; the sides must be even"
    return ArgumentError(f"{name}: for the format {family.name!r}, expected {dtypes} of shape "
                         f"{shapes}, got {DTYPES[itemsize]} of shape {shape}{advice}")


def plane_shape(image: _structs.Image, plane: int) -> tuple[int, int]:
    """Gives a plane's rows, and the bytes of each."""
    return lib.weft_image_rows(byref(image), plane), lib.weft_image_row_bytes(byref(image), plane)


def described(image: _structs.Image) -> str:
    """Names a picture's size and format, with the array that holds it."""
    format, (width, height) = format_of(image.format), image.size
    shape = format.shape(width, height)
    array = f", which is {DTYPES[format.itemsize]} of shape {shape}" if shape else ""
    return f"{width}x{height} {format.name}{array}"
