"""The C library: its calls, their failures, and the life of its handles.

ctypes releases the GIL for the length of each call.
"""

import ctypes
import itertools
import operator
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_double, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from . import _structs
from ._errors import ArgumentError, Error, FileError, warn

Struct = TypeVar("Struct", bound=Structure)

lib = ctypes.CDLL(str(Path(__file__).with_name("libweftstitch.so")))

# Any other call returns an int. A pointer is always passed as a ctypes object, and never as a
# number, so the arguments need no declaring.
RESULTS: dict[str, Any] = {
    "version": c_char_p, "projection_name": c_char_p, "lens_model_name": c_char_p,
    "format_info": POINTER(_structs.FormatInfo),
    "device_info": POINTER(_structs.DeviceInfo), "device_queue": c_void_p,
    "stitcher_output": POINTER(_structs.Image), "calibrator_warning": c_char_p,
    "image_row_bytes": c_size_t, "image_packed_bytes": c_size_t, "rig_get_distance": c_double,
    "rig_get_ground": c_double, "rig_get_camera": c_bool, "camera_get_pose": c_bool,
}
for _name, _result in RESULTS.items():
    getattr(lib, f"weft_{_name}").restype = _result

EXCEPTIONS = {1: ArgumentError, 4: FileError}


def text_of(message: bytes) -> str:
    return message.decode(errors="replace")


def call(function: Any, *arguments: object) -> None:
    """Makes a call that ends in a WeftError, and raises its failure."""
    error = _structs.Error()
    if status := function(*arguments, byref(error)):
        raise EXCEPTIONS.get(status, Error)(text_of(error.message))


def defaults(kind: type[Struct], function: Any) -> Struct:
    struct = kind()
    function(byref(struct), c_size_t(ctypes.sizeof(kind)))
    return struct


def names_of(function: Callable[[int], bytes | None]) -> tuple[str, ...]:
    """Lists an enum whose names a call gives by number."""
    names = itertools.takewhile(bool, map(function, itertools.count()))
    return tuple(name.decode() for name in names if name)


class Warnings(AbstractContextManager[Any]):
    """Gives a callback for a `with` block, and issues what it was told when the block ends.

    A filter may turn a warning into an exception, which could not pass through the C call.
    """

    def __enter__(self) -> Any:
        messages: list[bytes] = []
        self.messages = messages
        return _structs.WarnCallback(lambda user, message: messages.append(message))

    def __exit__(self, *exception: object) -> None:
        for message in self.messages:
            warn(text_of(message))


class Process:
    """A forked process lacks the threads of the handles that it inherits, so it leaves them be."""

    # It enables the two steps of a handle's finaliser. A fork empties it, and makes a new one.
    current = [True, True]

    @classmethod
    def begin(cls) -> None:
        cls.current.clear()
        cls.current = [True, True]


os.register_at_fork(after_in_child=Process.begin)


def check_process(process: list[bool]) -> None:
    if not process:
        raise Error("this stitcher was made before the process forked; make it in the process that "
                    "uses it")


class Handle:
    """Owns a C handle, and passes for it in a call. `place` is where a call that creates it writes.

    Nothing but the last reference's end destroys it, so no thread can lose a handle that it uses.
    """

    # Python drops a KeyboardInterrupt that is raised in a finaliser, so this one runs no bytecode.
    __del__: Any = property(operator.attrgetter("_finalise"))
    _finalise: Any = list

    def __init__(self, destroy: Any) -> None:
        self._as_parameter_ = pointer = c_void_p()
        self.place = byref(pointer)
        self.process = Process.current
        # Another finaliser of the same cycle may still make a call, which then gets NULL.
        steps = partial(destroy, pointer), partial(setattr, pointer, "value", None)
        self._finalise = partial(list, map(operator.methodcaller("__call__"),
                                           itertools.compress(steps, self.process)))

    def __reduce__(self) -> str:
        raise ArgumentError("a handle of the C library cannot be copied or pickled")
