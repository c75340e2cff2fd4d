"""Arrays as the C library's images, with no copy where their strides allow."""

import math
from collections.abc import Iterable, Sequence
from ctypes import byref, c_void_p
from typing import Any, Literal, NamedTuple, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._arguments import items, refusal
from ._arrays import DTYPES, Backend, Memory, SupportsDLPack, backend_of, contiguous, memory_of
from ._errors import ArgumentError
from ._formats import Family, described, find_format, format_of, plane_shape, shape_refusal
from ._library import lib

# A picture is one array, or for YUV a tuple of its planes.
Frame = Union[ArrayLike, SupportsDLPack, tuple[Any, ...]]
# A picture that is only described is never copied, so its image must not reach the library.
Use = Literal["read", "write", "describe"]


class Picture(NamedTuple):
    """An image, and the memory that it points at."""

    image: _structs.Image
    planes: list[Memory]


def frames_of(frames: Any, name: str) -> list[Any]:
    """Lists the pictures of an argument that holds several."""
    shape: tuple[int, ...] = getattr(frames, "shape", ())
    is_one_picture = len(shape) == 2 or len(shape) == 3 and shape[2] <= 4
    if is_one_picture:
        raise refusal(name, "a list of pictures", frames)
    return items(frames, name, "a list of pictures")


def planes_of(frame: Any) -> tuple[Any, ...]:
    return frame if isinstance(frame, tuple) and frame else (frame,)


def card_of(frames: Iterable[Any]) -> int | None:
    """Gives the CUDA card on which some of the frames lie."""
    cards = {backend_of(plane).card for frame in frames for plane in planes_of(frame)} - {None}
    if len(cards) > 1:
        raise ArgumentError("expected arrays on one card, got some on "
                            + " and ".join(sorted(f"cuda:{card}" for card in cards)))
    return cards.pop() if cards else None


def with_rows(memory: Memory, packed: bool, name: str, stream: int, use: Use) -> Memory:
    if use == "describe" or memory.has_rows(packed):
        return memory
    if use == "write":
        raise ArgumentError(f"{name}: expected {'no gaps' if packed else 'contiguous rows'}, got "
                            f"strides of {memory.strides} bytes for the shape {memory.shape}")
    return contiguous(memory, name, stream)


def point_at(plane: _structs.Plane, memory: Memory, row: int = 0) -> None:
    plane.data = memory.address + row * memory.strides[0]
    plane.stride = (memory.strides[0] if memory.shape[0] > 1 else
                    math.prod(memory.shape) * memory.itemsize)


def from_array(array: Any, family: Family, name: str, stream: int, use: Use) -> Picture:
    memory = memory_of(array, name, stream, use == "write")
    found = find_format(family, memory.shape, memory.itemsize)
    if not found:
        raise shape_refusal(family, memory.shape, memory.itemsize, name)
    format, image = found[0], _structs.Image.from_buffer_copy(found[1])
    memory = with_rows(memory, format.plane_count == 3, name, stream, use)
    if format.plane_count == 3:
        lib.weft_image_wrap(byref(image), c_void_p(memory.address))
    else:
        point_at(image.planes[0], memory)
    if format.plane_count == 2:
        point_at(image.planes[1], memory, memory.shape[0] // 3 * 2)
    return Picture(image, [memory])


def from_planes(arrays: tuple[Any, ...], family: Family, name: str, stream: int,
                use: Use) -> Picture:
    format = family.formats[0]
    if len(arrays) != format.plane_count:
        raise refusal(name, f"one array for the format {family.name!r}" + (
            f", or a tuple of {format.plane_count} planes" * (format.plane_count > 1)), arrays)
    planes = [memory_of(array, name, stream, use == "write") for array in arrays]
    height, width = (*planes[0].shape, 0, 0)[:2]
    image = family.image(format, width, height)
    for index, memory in enumerate(planes):
        rows, row_bytes = plane_shape(image, index)
        wanted = (format.itemsize, (rows,), row_bytes // format.itemsize)
        if not rows or (memory.itemsize, memory.shape[:1], math.prod(memory.shape[1:])) != wanted:
            raise ArgumentError(
                f"{name}: expected plane {index} to be {DTYPES[format.itemsize]} in {rows} rows of "
                f"{wanted[2]} samples, got {DTYPES[memory.itemsize]} of shape {memory.shape}")
        if memory.backend.card != planes[0].backend.card:
            raise ArgumentError(f"{name}: expected all planes on the host, or all on the card")
        planes[index] = with_rows(memory, False, name, stream, use)
        point_at(image.planes[index], planes[index])
    return Picture(image, planes)


def picture_of(frame: Any, family: Family, name: str, stream: int = 0,
               use: Use = "read") -> Picture:
    """An input is copied if its rows are not runs of samples; an output is then refused."""
    arrays = planes_of(frame)
    picture = (from_planes(arrays, family, name, stream, use) if len(arrays) > 1 else
               from_array(arrays[0], family, name, stream, use))
    if picture.planes[0].backend.card is not None:
        picture.image.memory = _structs.MEMORY_CUDA
    return picture


def images_of(pictures: Sequence[Picture | None]) -> Any:
    """An absent picture becomes an image of zeros."""
    images = (_structs.Image * len(pictures))()
    for index, picture in enumerate(pictures):
        if picture:
            images[index] = picture.image
    return images


def is_like(image: _structs.Image, other: _structs.Image) -> bool:
    return image.format == other.format and image.size[:] == other.size[:]


def output_for(wanted: _structs.Image, out: Any, backend: Backend, inputs: Iterable[Picture],
               stream: int) -> tuple[Any, Picture]:
    """Gives the array for a result, which is `out` or else a new one, and its picture."""
    format = format_of(wanted.format)
    shape = format.shape(*wanted.size)
    if out is None and not shape:
        raise ArgumentError(f"a result of {described(wanted)} has an odd side, and fits no single "
                            "array; choose an even size, or pass its planes as `out`")
    array = backend.empty(shape or (), DTYPES[format.itemsize]) if out is None else out
    family = Family(format.name, (format,), 0, 0, 0)
    picture = picture_of(array, family, "out", stream, "write")
    if not is_like(picture.image, wanted):
        raise ArgumentError(f"out: expected {described(wanted)}, got {described(picture.image)}")
    picture.image.color = wanted.color
    if out is not None and any(shares_memory(picture, other) for other in inputs):
        raise ArgumentError("out: it shares memory with an input; weft does not work in place")
    return array, picture


def shares_memory(picture: Picture, other: Picture) -> bool:
    """On a card, the C library refuses the usual cases."""
    return any(np.shares_memory(one.owner, two.owner) for one in picture.planes
               for two in other.planes if one.backend.card is None and two.backend.card is None)
