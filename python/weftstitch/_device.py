"""Devices, and calls that are ordered with the caller's CUDA stream."""

import contextlib
import os
import threading
from collections.abc import Iterable, Iterator
from ctypes import byref
from typing import Any, Generic, TypeVar

from . import _structs
from ._arguments import integer, refusal
from ._arrays import NUMPY, Backend
from ._errors import ArgumentError
from ._library import Handle, Warnings, call, check_process, defaults, lib, text_of
from ._pictures import Picture, output_for

Kept = TypeVar("Kept")


def devices() -> dict[str, str]:
    """Returns this machine's devices: each name that `device=` takes, with a description."""
    infos = (_structs.DeviceInfo * 64)()
    count = lib.weft_device_list(infos, len(infos))
    return {text_of(info.name): text_of(info.description) for info in infos[:count]}


def device_name(name: object, card: int | None) -> str:
    """Settles "auto", and None, which means where the arrays lie."""
    if name is None or isinstance(name, str) and name in ("auto", "cuda"):
        return f"cuda:{card}" if card is not None else name or "cpu"
    # This takes torch.device too.
    text = str(name) if isinstance(name, str) or hasattr(name, "type") else ""
    if not text or not text.isprintable():
        raise refusal("device", "a name such as 'auto', 'cpu' or 'cuda:0'", name)
    return text


def thread_count(threads: object) -> int:
    return 0 if threads is None else integer(threads, "threads", 0)


class Device:
    def __init__(self, name: str, threads: int = 0) -> None:
        self.handle = Handle(lib.weft_device_close)
        self.lock = threading.RLock()
        params = defaults(_structs.DeviceParams, lib.weft_device_defaults)
        params.name, params.threads, params.asynchronous = name.encode(), threads, True
        with Warnings() as params.warn:
            call(lib.weft_device_open, byref(params), self.handle.place)
        info = lib.weft_device_info(self.handle)[0]
        self.name = text_of(info.name)
        is_cuda = info.memory == _structs.MEMORY_CUDA
        self.card = int(self.name.partition(":")[2]) if is_cuda else None
        self.stream: int = lib.weft_device_queue(self.handle) if is_cuda else 0

    def check(self, card: int | None) -> None:
        """Fails unless the device can work on arrays that lie on that card."""
        if card is not None and card != self.card:
            raise ArgumentError(f"the device is {self.name}; expected arrays on the host"
                                f"{f' or on {self.name}' * (self.card is not None)}, "
                                f"got some on cuda:{card}")

    def call(self, function: Any, *arguments: object) -> None:
        """One thread at a time may use a device, and an interrupted call may still be running."""
        check_process(self.handle.process)
        with self.lock:
            call(function, *arguments)

    def run(self, pictures: Iterable[Picture], function: Any, *arguments: object) -> None:
        self.run_for({plane.backend for picture in pictures for plane in picture.planes}, function,
                     *arguments)

    def run_for(self, backends: Iterable[Backend], function: Any, *arguments: object) -> None:
        """Makes the call after the work in the caller's stream, and before its later work."""
        follows = [backend.ordered(self.stream, self.finish) for backend in backends]
        try:
            self.call(function, *arguments)
        finally:
            for follow in filter(None, follows):
                follow()

    def finish(self) -> None:
        self.call(lib.weft_device_finish, self.handle)

    def download(self, picture: Picture) -> Picture:
        """Gives the picture in host memory."""
        if not picture.image.memory:
            return picture
        _, copy = output_for(picture.image, None, NUMPY, (), 0)
        copy.image.bits = picture.image.bits
        self.run([picture], lib.weft_device_copy_image, self.handle, byref(picture.image),
                 byref(copy.image))
        return copy


class Shelf(Generic[Kept]):
    """Keeps a few idle things that are slow to make. One that is taken belongs to one thread."""

    CAPACITY = 8

    def __init__(self) -> None:
        self.clear()
        os.register_at_fork(after_in_child=self.clear)

    def clear(self) -> None:
        self.lock = threading.RLock()
        self.idle: list[tuple[object, Kept]] = []

    def take(self, key: object) -> Kept | None:
        with self.lock:
            keys = [idle_key for idle_key, _ in self.idle]
            return self.idle.pop(keys.index(key))[1] if key in keys else None

    def put(self, key: object, thing: Kept) -> None:
        with self.lock:
            self.idle = [(key, thing), *self.idle[:self.CAPACITY - 1]]


IDLE_DEVICES: Shelf[Device] = Shelf()


@contextlib.contextmanager
def borrowed_device(name: object, card: int | None, threads: object = None) -> Iterator[Device]:
    key = device_name(name, card), thread_count(threads)
    device = IDLE_DEVICES.take(key) or Device(*key)
    try:
        device.check(card)
        yield device
    finally:
        IDLE_DEVICES.put(key, device)
