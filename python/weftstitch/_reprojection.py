"""A finished panorama in another view."""

import dataclasses
from ctypes import byref
from typing import Any

from ._arguments import choice, instance
from ._device import Shelf, borrowed_device, device_name, thread_count
from ._errors import ArgumentError, warn
from ._formats import family_of
from ._library import Handle, call, lib
from ._pictures import Frame, card_of, picture_of
from ._plan import INTERPS, has_alpha_on_card
from ._rig import Rig
from ._stitcher import Stitcher
from ._view import View, view_struct

SOURCES = ("equirect", "cubemap", "eac")

# Planning takes longer than drawing, and a program mostly draws many pictures of one size.
IDLE_STITCHERS: Shelf[Stitcher] = Shelf()


def source_view(source: object, width: int, height: int) -> View:
    if source is None and abs(width / height - 2) > 0.02:
        warn(f"the sphere is {width}x{height}, and not twice as wide as high; it is taken for "
             f"{'a band round the horizon' if width > 2 * height else 'one that is squeezed'}. "
             "Pass `source` to say what it is")
    if isinstance(source, str) and source == "cubemap" and abs(width / height - 1.5) > 0.02:
        raise ArgumentError("sphere: expected a cube's faces in 3x2, as right, left and up over "
                            f"down, front and back, got {width}x{height}; rearrange a cross or a "
                            "strip, or pass a View as `source` if the faces are not square")
    if not isinstance(source, View):
        return View(SOURCES[0 if source is None else choice(source, SOURCES, "source")],
                    (width, height))
    if source.output_size != (width, height):
        raise ArgumentError("sphere: expected {}x{}, the size of `source`, got {}x{}".format(
            *source.output_size, width, height))
    return source


def reproject(sphere: Frame, view: View, *, source: View | str | None = None, format: str = "rgb",
              interp: str = "bilinear", out: Frame | None = None, device: str | None = None,
              threads: int | None = None) -> Any:
    """Draws a finished panorama in another view, as an array of the same kind.

    A view that is coarser than the sphere is filtered, so it does not alias. The plans for the last
    few sizes are kept, and serve for any yaw, pitch and roll.

    Args:
        source: What `sphere` is: "equirect", the default, "cubemap" or "eac". For a part of a
            sphere, it is the View in which that was made.
        format, interp, out, threads: They are as for a Stitcher.
        device: By default it is where the array lies.
    """
    instance(view, View, "view")
    card, family = card_of([sphere, out]), family_of(format)
    with borrowed_device(None, card, 1) as reader:
        picture = picture_of(sphere, family, "sphere", reader.stream, "describe")
    stored = source_view(source, *picture.image.size)
    key = (stored, dataclasses.replace(view, yaw=0, pitch=0, roll=0), picture.image.format,
           family, choice(interp, INTERPS, "interp"), device_name(device, card),
           thread_count(threads))
    stitcher = IDLE_STITCHERS.take(key)
    if not stitcher:
        handle = Handle(lib.weft_rig_destroy)
        call(lib.weft_rig_create_for_panorama, byref(view_struct(stored)), None, handle.place)
        stitcher = Stitcher(Rig._of(handle), view, format=format, device=device, interp=interp,
                            seam="hold", exposure="none", threads=threads)
    stitcher._show(view)
    result = stitcher([sphere], out)
    # Such a plan holds this picture's transparency.
    if not has_alpha_on_card(picture):
        IDLE_STITCHERS.put(key, stitcher)
    return result
