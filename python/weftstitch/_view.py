"""Views: which direction each pixel of a panorama shows."""

import dataclasses
import functools
from ctypes import byref
from typing import Any

from . import _structs
from ._arguments import choice, fill, plain
from ._library import call, defaults, lib, names_of

PROJECTIONS = names_of(lib.weft_projection_name)
FLAT_HFOV = 90.0


@functools.cache
def default_hfov(projection: int) -> float:
    view = defaults(_structs.View, lib.weft_view_defaults)
    call(lib.weft_view_set_projection, byref(view), projection)
    return FLAT_HFOV if PROJECTIONS[projection] == "rectilinear" else view.hfov


def brief_repr(value: Any, positional: int) -> str:
    """Shows a dataclass as a call that leaves out the defaults."""
    fields = [(field.name, getattr(value, field.name), field.default)
              for field in dataclasses.fields(value)]
    words = [repr(shown) for _, shown, _ in fields[:positional]] + [
        f"{name}={shown!r}" for name, shown, default in fields[positional:] if shown != default]
    return f"{type(value).__name__}({', '.join(words)})"


@dataclasses.dataclass(frozen=True)
class View:
    """What a panorama shows. Angles are in degrees. `dataclasses.replace` gives a changed copy.

    Attributes:
        projection: "equirect", "rectilinear", "cylindrical", "stereographic", "fisheye", "cubemap",
            "eac", "mercator", "orthographic", "equisolid", "thoby", "panini" or "ground".
        size: The width and the height of the canvas.
        hfov: The canvas's horizontal field of view. By default it is 90 if rectilinear, and
            otherwise as wide as suits the projection.
        yaw, pitch, roll: They turn right, up and clockwise.
        window: The left, top, right and bottom of the part that is output, in pixels of the
            canvas. By default it is all.
        stretch: The vertical scale over the horizontal one. By default pixels are square, unless an
            equirectangular canvas would then pass the poles.
        extent: How many metres of ground a bird's-eye view is wide.
        compression: Panini's parameter d.
    """

    projection: str = "equirect"
    size: tuple[int, int] = (4096, 2048)
    _: dataclasses.KW_ONLY
    hfov: float | None = None
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    window: tuple[int, int, int, int] | None = None
    stretch: float | None = None
    extent: float = 10.0
    compression: float = 1.0

    def __post_init__(self) -> None:
        view = view_struct(self)
        object.__setattr__(self, "hfov", view.hfov)
        if not any(view.window):
            object.__setattr__(self, "window", None)

    @property
    def output_size(self) -> tuple[int, int]:
        """The width and the height of the window, which is the picture that is made."""
        left, top, right, bottom = self.window or (0, 0, *self.size)
        return right - left, bottom - top

    def __repr__(self) -> str:
        return brief_repr(self, 2)


NUMBERS = [field.name for field in dataclasses.fields(View)][1:]


def view_struct(view: View) -> _structs.View:
    struct = defaults(_structs.View, lib.weft_view_defaults)
    struct.projection = choice(view.projection, PROJECTIONS, "projection")
    struct.hfov = default_hfov(struct.projection)
    fill(struct, view, NUMBERS)
    if view.stretch is None and min(struct.size) > 0:
        window = plain(struct.window)
        call(lib.weft_view_resize, byref(struct), *struct.size)
        struct.window = window
    call(lib.weft_view_check, byref(struct))
    return struct


def view_from(struct: _structs.View) -> View:
    """A stretch that follows from the size is left out, so that it follows a new size too."""
    numbers = {name: plain(getattr(struct, name)) for name in NUMBERS}
    del numbers["stretch"]
    view = View(PROJECTIONS[struct.projection], **numbers)
    is_implied = view_struct(view).stretch == struct.stretch
    return view if is_implied else dataclasses.replace(view, stretch=struct.stretch)
