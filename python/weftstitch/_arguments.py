"""Turns Python's values into those of C. ctypes alone would let a large number wrap round."""

import ctypes
import itertools
import numbers
import operator
import os
import reprlib
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import numpy as np

from ._errors import ArgumentError

Kind = TypeVar("Kind")
# No list that weft takes is longer than that of the cameras.
MAX_CAMERAS = 1024


def refusal(name: str, expected: str, value: object) -> ArgumentError:
    shape = getattr(value, "shape", None)
    given = f"an array of shape {tuple(shape)}" if shape else reprlib.repr(value)
    return ArgumentError(f"{name}: expected {expected}, got {given}")


def instance(value: object, kind: type[Kind], name: str) -> Kind:
    if not isinstance(value, kind):
        raise refusal(name, f"a {kind.__name__}", value)
    return value


def integer(value: Any, name: str, least: int = -2 ** 31, most: int = 2 ** 31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise refusal(name, "a whole number", value) from None
    if not least <= number <= most:
        raise refusal(name, f"{least} to {most}", number)
    return number


def real(value: object, name: str) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, int) and abs(value) > 1e300:
        raise refusal(name, "a number", value)
    return float(value)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, (int, np.bool_)):
        raise refusal(name, "True or False", value)
    return bool(value)


def choice(value: object, names: Sequence[str | None], name: str) -> int:
    """Returns the number of a C enum whose names are given in order."""
    if not isinstance(value, str | None) or value not in names:
        raise refusal(name, "one of " + ", ".join(map(repr, names)), value)
    return names.index(value)


def items(value: Any, name: str, expected: str) -> list[Any]:
    if isinstance(value, (str, bytes, dict, set)):
        raise refusal(name, expected, value)
    try:
        iterator = iter(value)
    except TypeError:
        raise refusal(name, expected, value) from None
    members = list(itertools.islice(iterator, MAX_CAMERAS + 1))
    if len(members) > MAX_CAMERAS:
        raise ArgumentError(f"{name}: expected {expected}, got more than {MAX_CAMERAS}")
    return members


SCALARS: dict[Any, Callable[[Any, str], object]] = {
    ctypes.c_int: integer, ctypes.c_double: real, ctypes.c_bool: flag}


def field(value: Any, kind: Any, name: str) -> Any:
    """Returns the value as a field of that ctypes type takes it. An array becomes a tuple."""
    if not issubclass(kind, ctypes.Array):
        return SCALARS[kind](value, name)
    expected = f"{kind._length_} values"
    members = items(value, name, expected)
    if len(members) != kind._length_:
        raise refusal(name, expected, value)
    return tuple(field(member, kind._type_, name) for member in members)


def fill(struct: ctypes.Structure, source: object, names: Collection[str]) -> None:
    """Copies the named fields of a dataclass into the struct, and leaves them in the dataclass as
    plain values. None keeps the struct's value, in a field whose default it is."""
    for name, kind, *_ in struct._fields_:
        if name in names and not (getattr(source, name) is getattr(type(source), name, 0) is None):
            value = field(getattr(source, name), kind, name)
            setattr(struct, name, value)
            object.__setattr__(source, name, value)


def plain(value: Any) -> Any:
    """Returns a field of a struct, with tuples for its arrays."""
    return tuple(map(plain, value)) if isinstance(value, ctypes.Array) else value


def floats(value: Any, name: str, expected: str, dtype: Any = np.float64) -> np.ndarray:
    try:
        return np.asarray(value, dtype).copy()
    except (TypeError, ValueError, OverflowError, RuntimeError) as cause:
        raise refusal(name, f"{expected}, in host memory", value) from cause


def file_name(path: Any, name: str) -> bytes:
    try:
        encoded = os.fsencode(path)
    except (TypeError, UnicodeError):
        encoded = b"\0"
    if b"\0" in encoded:
        raise refusal(name, "the name of a file", path)
    return encoded
