"""Arrays of numpy, PyTorch, CuPy and whatever else speaks DLPack: their memory and their streams.

PyTorch and CuPy are never imported here. A program that has their arrays has imported them.
"""

import ctypes
import functools
import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from . import _structs
from ._arguments import refusal
from ._errors import ArgumentError

DL_CUDA, DL_CUDA_MANAGED = 2, 13
DL_UINT = 1
# The driver keeps this stream and weft's own in order, so it needs no events.
DEFAULT_STREAM = 0
DTYPES = {1: "uint8", 2: "uint16"}

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.POINTER(_structs.DLTensor), ctypes.py_object,
                                    ctypes.c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class Backend:
    """Makes and exports one library's arrays on one card. This one serves an unknown library, whose
    results are numpy's."""

    def __init__(self, card: int | None, module: Any = np) -> None:
        self.card, self.module = card, module

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype)

    def contiguous(self, array: Any, name: str) -> Any:
        raise ArgumentError(f"{name}: expected the samples of a row side by side; make it "
                            "contiguous first")

    def export(self, array: Any, stream: int) -> object:
        return array.__dlpack__(stream=stream)

    def layout(self, array: Any) -> object:
        """Gives all that describes an array of this library on a card, except its address. For
        anything else it gives None."""
        return None

    def address(self, array: Any) -> int:
        """It is asked only of an array that has a layout."""
        return 0

    def ordered(self, stream: int, finish: Callable[[], None]) -> Callable[[], None] | None:
        """Makes weft's stream wait for the caller's, and returns what makes the caller's wait in
        turn. An unknown library has done the first when it exported, and the host waits for it."""
        return None if self.card is None else finish


class Torch(Backend):
    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype=getattr(self.module, dtype),
                                 device="cpu" if self.card is None else self.card)

    def contiguous(self, array: Any, name: str) -> Any:
        return array.contiguous()

    def export(self, array: Any, stream: int) -> object:
        return self.module.to_dlpack(array)

    def layout(self, array: Any) -> object:
        if type(array) is not self.module.Tensor or self.card is None or array.is_sparse:
            return None
        return array.shape, array.stride(), array.dtype, array.device

    def address(self, array: Any) -> int:
        return array.data_ptr()

    def ordered(self, stream: int, finish: Callable[[], None]) -> Callable[[], None] | None:
        if self.card is None:
            return None
        theirs = self.module.cuda.current_stream(self.card)
        if theirs.cuda_stream == DEFAULT_STREAM:
            return None
        ours, event = self.module.cuda.ExternalStream(stream, self.card), self.module.cuda.Event()
        event.record(theirs)
        event.wait(ours)

        def follow() -> None:
            event.record(ours)
            event.wait(theirs)

        return follow


class CuPy(Backend):
    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        with self.module.cuda.Device(self.card):
            return self.module.empty(shape, dtype)

    def contiguous(self, array: Any, name: str) -> Any:
        with array.device:
            return array.copy("C")

    def export(self, array: Any, stream: int) -> object:
        """In DLPack, stream -1 asks for no waiting. `ordered` then waits once for all arrays."""
        return array.__dlpack__(stream=-1)

    def layout(self, array: Any) -> object:
        if type(array) is not self.module.ndarray:
            return None
        return array.shape, array.strides, array.dtype, array.data.device_id

    def address(self, array: Any) -> int:
        return array.data.ptr

    def ordered(self, stream: int, finish: Callable[[], None]) -> Callable[[], None] | None:
        cuda = self.module.cuda

        def wait(first: int, second: int) -> None:
            with cuda.Device(self.card):
                event = cuda.Event(disable_timing=True)
                cuda.runtime.eventRecord(event.ptr, first)
                cuda.runtime.streamWaitEvent(second, event.ptr)

        if (theirs := cuda.get_current_stream(self.card).ptr) == DEFAULT_STREAM:
            return None
        wait(theirs, stream)
        return lambda: wait(stream, theirs)


NUMPY = Backend(None)


@functools.cache
def shared_backend(kind: type[Backend], card: int | None, module: Any) -> Backend:
    return kind(card, module)


def backend_of(array: Any) -> Backend:
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return NUMPY
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        return shared_backend(Torch, array.get_device() if array.is_cuda else None, torch)
    memory, card = array.__dlpack_device__()
    if memory not in (DL_CUDA, DL_CUDA_MANAGED):
        return NUMPY
    if cupy and isinstance(array, cupy.ndarray):
        return shared_backend(CuPy, card, cupy)
    return shared_backend(Backend, card, np)


class Memory(NamedTuple):
    """Where an array's samples lie. It keeps them alive through `owner`. Strides count bytes."""

    owner: object
    backend: Backend
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    itemsize: int

    def has_rows(self, packed: bool) -> bool:
        """Says whether the rows, either way up, are runs of samples. Packed ones have no gaps."""
        return not self.address % self.itemsize and are_rows(self.shape, self.strides,
                                                             self.itemsize, packed)


@functools.lru_cache(64)
def are_rows(shape: tuple[int, ...], strides: tuple[int, ...], itemsize: int, packed: bool) -> bool:
    run = itemsize
    for length, stride in zip(shape[:0:-1], strides[:0:-1]):
        if length > 1 and stride != run:
            return False
        run *= length
    pitch = strides[0] if shape[0] > 1 else run
    return pitch == run if packed else run <= abs(pitch) < 2 ** 31 and not pitch % itemsize


def dtype_refusal(name: str, dtype: object) -> ArgumentError:
    return ArgumentError(f"{name}: expected samples of uint8 or uint16, got {dtype}")


def host_memory(given: Any, backend: Backend, name: str, is_output: bool) -> Memory:
    # Pillow would give a palette's indices or inks as if they were light.
    if hasattr(given, "getbands") and given.mode not in ("L", "I;16", "I;16B", "RGB", "RGBA"):
        raise ArgumentError(f"{name}: expected a picture in L, RGB or RGBA, got {given.mode}; "
                            "convert it first")
    try:
        is_dlpack = hasattr(given, "__dlpack__") and not hasattr(given, "__array__")
        array = np.from_dlpack(given) if is_dlpack else np.asarray(given)
    except (TypeError, ValueError, RuntimeError, BufferError) as cause:
        raise refusal(name, "an array of uint8 or uint16", given) from cause
    if not array.ndim:
        raise refusal(name, "an array of uint8 or uint16", given)
    if array.dtype.kind != "u" or array.itemsize > 2:
        raise dtype_refusal(name, array.dtype)
    is_copy = array.base is None and array is not given
    if is_output and (is_copy or not array.flags.writeable or not array.dtype.isnative):
        raise refusal(name, "an array that can be written, in the machine's byte order", given)
    if not array.dtype.isnative:
        array = array.astype(np.uint16)
    return Memory(array, backend, array.ctypes.data, array.shape, array.strides, array.itemsize)


def card_memory(array: Any, backend: Backend, name: str, stream: int) -> Memory:
    try:
        capsule = backend.export(array, stream)
        tensor = capsule_pointer(capsule, b"dltensor")[0]
    except (TypeError, ValueError, RuntimeError, BufferError) as cause:
        raise ArgumentError(f"{name}: expected an array that DLPack can pass: {cause}") from cause
    if tensor.code != DL_UINT or tensor.bits not in (8, 16) or tensor.lanes != 1:
        raise dtype_refusal(name, getattr(array, "dtype", "another type"))
    itemsize, ndim, steps = tensor.bits // 8, tensor.ndim, tensor.strides
    shape = tuple(tensor.shape[:ndim])
    steps = steps[:ndim] if steps else [math.prod(shape[axis + 1:]) for axis in range(ndim)]
    # A capsule that is never renamed frees its tensor when it goes.
    return Memory((array, capsule), backend, tensor.data + tensor.byte_offset, shape,
                  tuple([step * itemsize for step in steps]), itemsize)


def memory_of(array: Any, name: str, stream: int, is_output: bool = False) -> Memory:
    """`stream` is weft's, on the array's card."""
    backend = backend_of(array)
    if backend.card is None:
        return host_memory(array, backend, name, is_output)
    return card_memory(array, backend, name, stream)


def contiguous(memory: Memory, name: str, stream: int) -> Memory:
    """Copies the samples, where they lie, so that they have no gaps."""
    if isinstance(memory.owner, tuple):
        return memory_of(memory.backend.contiguous(memory.owner[0], name), name, stream)
    return host_memory(np.array(memory.owner, order="C"), memory.backend, name, False)
