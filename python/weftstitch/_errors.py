"""The exceptions and the warning."""

import sys
import warnings


class Error(Exception):
    """A failure of weft. The message names the cause."""


class ArgumentError(Error, TypeError, ValueError):
    """An argument has the wrong type, shape or value. The message says what was expected."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class StitchWarning(UserWarning):
    """weft has doubted, dropped or guessed something, and has gone on."""


def warn(message: str) -> None:
    """Issues a warning that points at the caller's line, and not into this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, StitchWarning, stacklevel=level)
