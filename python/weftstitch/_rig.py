"""Rigs: cameras that look out from about one point."""

import ctypes
import functools
import math
import os
from collections.abc import Iterable, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._arguments import choice, file_name, floats, instance, integer, items, real, refusal
from ._camera import Camera, camera_from, camera_struct
from ._errors import ArgumentError, warn
from ._formats import family_of
from ._library import Handle, Warnings, call, defaults, lib
from ._pictures import Frame, Picture, card_of, picture_of
from ._view import PROJECTIONS, View, view_from, view_struct

LENS_HINTS = {"auto": 0, "rectilinear": 1, "fisheye": 2, "dual-fisheye": 3, "flat": 7}
PARALLAXES = (None, "flow", "none")
CROPS = (None, "auto", "bounds", "none")

Path = str | os.PathLike[str]


def lens_hint(lens: object) -> int:
    return list(LENS_HINTS.values())[choice(lens, list(LENS_HINTS), "lens")]


def listed(values: Any, kind: type, name: str, count: int | None = None) -> list[Any]:
    expected = f"a list of {'' if count is None else f'{count} '}{kind.__name__}s"
    members = items(values, name, expected)
    if not members or count not in (None, len(members)):
        raise refusal(name, expected, members)
    return [instance(member, kind, f"{name}[{index}]") for index, member in enumerate(members)]


def masks_of(masks: Any, count: int) -> list[Picture | None]:
    """A mask may also be an array of bool."""
    members = [None] * count if masks is None else items(masks, "masks", "a list of pictures")
    if len(members) != count:
        raise ArgumentError(f"masks: expected {count}, each a picture or None, got {len(members)}")
    if card_of(members) is not None:
        raise ArgumentError("masks: expected arrays in host memory")
    return [None if mask is None else picture_of(
        mask * np.uint8(255) if isinstance(mask, np.ndarray) and mask.dtype == bool else mask,
        family_of("rgb"), f"masks[{index}]") for index, mask in enumerate(members)]


class Rig:
    """Where each camera points and what its lens does, with a default view.

    A rig never changes, so threads may share it. It can be pickled.
    """

    _handle: Handle

    def __init__(self, cameras: Iterable[Camera], view: View | None = None, *,
                 masks: Sequence[Frame | None] | None = None, distance: float | None = None,
                 ground: float | None = None, sources: Sequence[int] | None = None) -> None:
        """Makes a rig from known cameras.

        Args:
            view: The default view. Without one it is the whole sphere, 4096 wide.
            masks: For each camera or source None, or a picture whose dark part is left out.
            distance: Cameras that have positions meet this many metres away. By default that is
                infinity.
            ground: How many metres the ground lies below the origin, for a bird's-eye view.
            sources: For each camera, the number of its picture, such as (0, 0) for a dual fisheye.
                They count up from 0, in the order of their first use.
        """
        given = listed(cameras, Camera, "cameras")
        numbers = [integer(source, "sources", 0, len(given)) for source in
                   items(range(len(given)) if sources is None else sources, "sources", "numbers")]
        if len(numbers) != len(given) or list(dict.fromkeys(numbers)) != [*range(max(numbers) + 1)]:
            raise refusal("sources", f"{len(given)} numbers that count up from 0", sources)
        handle = Handle(lib.weft_rig_destroy)
        call(lib.weft_rig_create, handle.place)
        for camera, source in zip(given, numbers):
            name = None if sources is None else f"input {source}".encode()
            call(lib.weft_rig_add_camera, handle, byref(camera_struct(camera)), name)
        self._adopt(handle)._change(view, masks, distance, ground)

    def _adopt(self, handle: Handle) -> "Rig":
        if hasattr(self, "_handle"):
            raise ArgumentError("a rig never changes; Rig.replace gives a changed copy")
        self._handle = handle
        return self

    @classmethod
    def _of(cls, handle: Handle) -> "Rig":
        return cls.__new__(cls)._adopt(handle)

    def _copied_handle(self) -> Handle:
        handle = Handle(lib.weft_rig_destroy)
        call(lib.weft_rig_copy, self._handle, handle.place)
        return handle

    @classmethod
    def load(cls, path: Path, *, lens: str = "auto") -> "Rig":
        """Reads a Hugin project, or a file of Kalibr, Basalt, OpenCV, ROS, OCamCalib, Gyroflow,
        PTGui or VideoStitch. `lens` is "fisheye" or "rectilinear" if the file leaves that open."""
        name, handle = file_name(path, "path"), Handle(lib.weft_rig_destroy)
        params = defaults(_structs.ImportParams, lib.weft_import_defaults)
        params.lens = lens_hint(lens)
        info = POINTER(_structs.ImportInfo)()
        with Warnings() as params.warn:
            call(lib.weft_import, name, byref(params), handle.place, byref(info))
        rig = cls._of(handle)
        if not info[0].has_size:
            warn(f"{path}: it names no picture size, so that of each camera is a guess; replace it")
        if not info[0].has_poses and len(rig.cameras) > 1:
            warn(f"{path}: it holds only lenses, so all cameras look ahead; give them poses, or "
                 "pass them to calibrate as `lenses`")
        return rig

    def save(self, path: Path, pictures: Sequence[Path] | None = None) -> None:
        """Writes a Hugin project, which the weft command and GStreamer's element read too.
        `pictures` names a file for each camera, or for each source."""
        handle = self._handle
        if pictures is not None:
            handle = self._copied_handle()
            names = [file_name(name, "pictures")
                     for name in self._spread(items(pictures, "pictures", "a list"), "pictures")]
            call(lib.weft_rig_set_camera_paths, handle, (c_char_p * len(names))(*names))
        call(lib.weft_rig_save, handle, file_name(path, "path"))

    @functools.cached_property
    def cameras(self) -> tuple[Camera, ...]:
        struct, size = _structs.Camera(), c_size_t(ctypes.sizeof(_structs.Camera))
        return tuple(camera_from(struct) for index in range(len(self))
                     if lib.weft_rig_get_camera(self._handle, index, byref(struct), size))

    @functools.cached_property
    def sources(self) -> tuple[int, ...]:
        """For each camera, the number of the picture that it reads. The two lenses of a dual
        fisheye share one."""
        return tuple(lib.weft_rig_camera_source(self._handle, index) for index in range(len(self)))

    @property
    def view(self) -> View:
        """The default view."""
        struct = _structs.View()
        lib.weft_rig_get_view(self._handle, byref(struct), c_size_t(ctypes.sizeof(struct)))
        return view_from(struct)

    @property
    def distance(self) -> float:
        """How many metres away cameras with positions meet."""
        return lib.weft_rig_get_distance(self._handle)

    @property
    def ground(self) -> float | None:
        """How many metres the ground lies below the origin, if that is known."""
        depth = lib.weft_rig_get_ground(self._handle)
        return None if math.isnan(depth) else depth

    def replace(self, *, cameras: Iterable[Camera] | None = None, view: View | None = None,
                masks: Sequence[Frame | None] | None = None, distance: float | None = None,
                ground: float | None = None) -> "Rig":
        """Returns a copy with these changes. Its control points and pins stay."""
        handle = self._copied_handle()
        given = [] if cameras is None else listed(cameras, Camera, "cameras", len(self))
        for index, camera in enumerate(given):
            call(lib.weft_rig_set_camera, handle, index, byref(camera_struct(camera)))
        return self._of(handle)._change(view, masks, distance, ground)

    def _change(self, view: View | None, masks: Any, distance: float | None,
                ground: float | None) -> "Rig":
        """It is only for a rig that the caller has not got yet."""
        handle = self._handle
        if distance is not None:
            call(lib.weft_rig_set_distance, handle, c_double(real(distance, "distance")))
        if ground is not None:
            call(lib.weft_rig_set_ground, handle, c_double(real(ground, "ground")))
        if view is not None:
            call(lib.weft_rig_set_view, handle, byref(view_struct(instance(view, View, "view"))))
        if masks is not None:
            spread = self._spread(items(masks, "masks", "a list of pictures"), "masks")
            for index, mask in enumerate(masks_of(spread, len(self))):
                call(lib.weft_rig_set_mask, handle, index, byref(mask.image) if mask else None)
        return self

    def fit_view(self, projection: str | None = None, *, width: int | None = None,
                 crop: str | None = None) -> View:
        """Returns the default view in another projection, crop or width.

        `crop` is "auto" for the largest rectangle that the cameras cover, "bounds" for the least
        that holds all that they cover, or "none". A new projection has none by default.
        """
        view = view_struct(self.view)
        if projection is not None:
            call(lib.weft_view_set_projection, byref(view),
                 choice(projection, PROJECTIONS, "projection"))
        if choice(crop, CROPS, "crop"):
            view.window = (0, 0, 0, 0)
        if crop == "auto":
            call(lib.weft_rig_crop_view, self._handle, byref(view))
        elif crop == "bounds":
            call(lib.weft_rig_bound_view, self._handle, byref(view), True)
        if width is not None:
            call(lib.weft_view_resize, byref(view), integer(width, "width"), 0)
        return view_from(view)

    def solve_ground(self, points: ArrayLike) -> "Rig":
        """Returns the rig with the poses that fit marks on flat ground, for View("ground", ...).

        Each row of `points` is a camera's number, the mark's pixel u and v there, and its x and y
        in metres. A camera needs four. Points that fit badly are named in a warning.
        """
        expected = "rows of camera, u, v, x and y"
        rows = floats(points, "points", expected)
        if rows.shape[1:] != (5,) or not np.isin(rows[:, 0], range(len(self))).all():
            raise refusal("points", f"{expected}, with cameras 0 to {len(self) - 1}", rows)
        marks = (_structs.GroundPoint * len(rows))()
        marks[:] = [_structs.GroundPoint(int(row[0]), *row[1:]) for row in rows]
        handle, errors = self._copied_handle(), np.zeros(len(rows))
        call(lib.weft_rig_solve_ground, handle, marks, len(rows), errors.ctypes)
        diagonals = np.array([math.hypot(*self.cameras[mark.camera].size) for mark in marks])
        if misses := [f"point {row} by {errors[row]:.1f} pixels"
                      for row in np.flatnonzero(errors > _structs.GROUND_TOLERANCE * diagonals)]:
            warn(f"the poses miss {', '.join(misses)}; check those points, and the lenses")
        return self._of(handle)

    def _spread(self, values: list[Any], name: str) -> list[Any]:
        """Gives each camera its value, from a list for the cameras or for their sources."""
        cameras, sources = len(self.sources), max(self.sources) + 1
        if len(values) not in (cameras, sources):
            shared = f", or {sources} for the pictures that they share" * (sources < cameras)
            raise ArgumentError(f"{name}: expected {cameras}, one for each camera{shared}, "
                                f"got {len(values)}")
        return values if len(values) == cameras else [values[source] for source in self.sources]

    def __len__(self) -> int:
        return lib.weft_rig_camera_count(self._handle)

    def __getstate__(self) -> bytes:
        """The state is a project's text, so it opens in every later release."""
        text = c_void_p()
        call(lib.weft_rig_format, self._handle, None, byref(text))
        try:
            return ctypes.string_at(text)
        finally:
            lib.weft_free(text)

    def __setstate__(self, state: bytes) -> None:
        text, handle = instance(state, bytes, "state"), Handle(lib.weft_rig_destroy)
        call(lib.weft_rig_parse, text, c_size_t(len(text)), None, handle.place)
        self._adopt(handle)

    def __repr__(self) -> str:
        lenses = [camera.intrinsics.model if camera.intrinsics else camera.lens
                  for camera in self.cameras]
        kinds = ", ".join(f"{lenses.count(lens)} {lens}" for lens in dict.fromkeys(lenses))
        view = self.view
        return (f"<Rig of {len(self)} camera{'s' * (len(self) > 1)} ({kinds}), "
                f"{view.projection} {view.output_size[0]}x{view.output_size[1]}>")
