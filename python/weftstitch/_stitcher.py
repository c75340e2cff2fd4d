"""The stitcher: planned once for a rig, and then called for each set of frames."""

import dataclasses
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager
from ctypes import byref, pointer
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._arguments import choice, flag, floats, instance, integer, real, refusal
from ._device import Device, device_name, thread_count
from ._errors import ArgumentError
from ._formats import Family, described, family_of, format_of
from ._library import Process, check_process, lib
from ._pictures import Frame, Picture, card_of, frames_of, is_like, picture_of
from ._plan import INTERPS, Plan, stitch_params
from ._progress import Progress
from ._repeat import Repeat
from ._rig import PARALLAXES, Rig
from ._view import View, view_struct


class Maps(NamedTuple):
    """One camera's part in the panorama.

    Attributes:
        map: For each pixel, the x and y in the camera's frame, or -1. cv2.remap takes it as it is.
        weights: The camera's share of each pixel, out of 255.
    """

    map: np.ndarray
    weights: np.ndarray


def points_of(points: ArrayLike) -> np.ndarray:
    array = floats(points, "points", "pairs of x and y", np.float32)
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.shape[-1:] != (2,) or array.size >= 2 ** 31:
        raise refusal("points", "pairs of x and y, in an array of shape (..., 2)", array)
    return array


class Stitcher:
    """Turns each set of a rig's frames into a panorama. Seams and exposure carry on between calls.

    The first call plans for the sizes and the type of its frames. Threads that share a stitcher
    take turns, and separate stitchers run at the same time.
    """

    def __init__(self, rig: Rig, view: View | None = None, *, format: str = "rgb",
                 device: str | None = "auto", output_format: str | None = None, still: bool = False,
                 interp: str | None = None, seam: str = "auto", blend: str = "multiband",
                 exposure: str = "auto", parallax: str | None = None, fill: bool = False,
                 ev: float = 0.0, anchor: int | None = None, bits: int | None = None,
                 matrix: str | None = None, full_range: bool = False,
                 threads: int | None = None) -> None:
        """Args:
            view: By default it is the rig's.
            format: What the arrays hold: "rgb" or "bgr" with 1, 3 or 4 channels, "nv12", "i420",
                "yuyv", a Bayer pattern such as "rggb", or another of weft's pixel formats.
            device: "auto" is the card of the first frames, or else the fastest device. Any name of
                `devices()` serves, and so do "cpu", "cuda" and "opencl".
            output_format: By default it is the frames' own, and RGB for mosaics. With "rgba" or
                "bgra", alpha shows what the cameras cover.
            still: Each call stands alone, and quality counts for more than time.
            interp: "bilinear" or "cubic". By default a still is cubic.
            seam: "auto" goes round subjects, "hold" keeps the first seams, and "centre" halves
                each overlap.
            blend: "multiband", "feather" or "none".
            exposure: "auto", "rig" or "none".
            parallax: "flow" or "none". By default it is flow for a rig that weft found or imported.
            fill: What no camera sees is painted, and not left black.
            ev: The panorama is made this many stops brighter.
            anchor: The number of a camera that keeps its brightness and colour.
            bits: The significant bits of a mosaic, such as 12 in uint16.
            matrix, full_range: Those of YUV frames. The matrix is "bt601", the default, "bt709" or
                "bt2020".
            threads: By default there is one for each core.
        """
        self._process, self._own_lock = Process.current, threading.RLock()
        self._rig = instance(rig, Rig, "rig")
        self._view = rig.view if view is None else instance(view, View, "view")
        self._family = family_of(format, bits, matrix, full_range)
        self._output_family = (None if output_format is None else
                               family_of(output_format, name="output_format"))
        self._params = params = stitch_params(seam, blend, exposure)
        params.still, params.fills = flag(still, "still"), flag(fill, "fill")
        params.interp = choice(interp, INTERPS, "interp")
        params.parallax = (choice(parallax, PARALLAXES, "parallax")
                           or lib.weft_rig_get_parallax(rig._handle))
        params.ev, params.follows_alpha = real(ev, "ev"), True
        params.anchor = 0 if anchor is None else 1 + self._camera(anchor, "anchor")
        self._asked_device, self._threads = device, thread_count(threads)
        name = device_name(device, None)
        is_settled = device is not None and name not in ("auto", "cuda")
        self._device = Device(name, self._threads) if is_settled else None
        self._plan: Plan | None = None
        self._repeat: Repeat | None = None
        # The cameras whose frames the plan has met. The others' sizes were taken from the rig.
        self._seen: set[int] = set()

    @property
    def _lock(self) -> AbstractContextManager[Any]:
        """After a fork, the thread that holds the lock may be gone."""
        check_process(self._process)
        return self._own_lock

    @property
    def rig(self) -> Rig:
        """The rig that it was made with."""
        return self._rig

    @property
    def view(self) -> View:
        """The view of the next panorama."""
        return self._view

    @property
    def device(self) -> str:
        """The device's name. "auto" is settled by the first frames."""
        return self._device.name if self._device else str(self._asked_device or "auto")

    def __call__(self, frames: Iterable[Frame | None], out: Frame | None = None) -> Any:
        """Stitches a frame from each camera, or from each source. None leaves a camera out, and its
        neighbours take over.

        Returns `out`, or a new array of the frames' kind. With CUDA tensors the work is ordered in
        the caller's current stream, and the call may return before it is done.
        """
        with self._lock:
            if self._repeat and isinstance(frames, (list, tuple)):
                if (panorama := self._repeat(frames, out)) is not None:
                    return panorama
            return self._stitch(frames, out)

    def _stitch(self, frames: Any, out: Any, progress: Progress | None = None) -> Any:
        given = frames_of(frames, "frames")
        numbers = self._rig._spread(list(range(len(given))), "frames")
        card = card_of([*given, out])
        stream, self._repeat = self._open(card).stream, None
        wrapped = [None if frame is None else
                   picture_of(frame, self._family, f"frames[{index}]", stream)
                   for index, frame in enumerate(given)]
        pictures = [wrapped[number] for number in numbers]
        if not self._plan or not self._fits(self._plan, pictures, numbers):
            self._plan = self._make_plan(pictures, progress)
        self._seen.update(camera for camera, picture in enumerate(pictures) if picture)
        panorama, output = self._plan.run(pictures, out)
        if Repeat.suits([*given, panorama], [*wrapped, output]):
            self._repeat = Repeat(self._plan.device, self._plan.handle, [*given, panorama], numbers,
                                  [*filter(None, pictures), output])
        return panorama

    def _open(self, card: int | None) -> Device:
        name = device_name(self._asked_device, card)
        # Mapping points may have opened a device before the first frames told which card it is.
        if not self._device or not self._seen and card is not None and name != self._device.name:
            self._device, self._plan = Device(name, self._threads), None
        self._device.check(card)
        return self._device

    def _fits(self, plan: Plan, pictures: list[Picture | None], numbers: list[int]) -> bool:
        """Says whether the plan serves, or must be made again since it rested on a guess."""
        fits = bool(self._seen)
        for camera, (picture, planned) in enumerate(zip(pictures, plan.inputs)):
            if picture and not is_like(picture.image, planned):
                if camera in self._seen:
                    raise ArgumentError(
                        f"frames[{numbers[camera]}]: expected {described(planned)}, as before, got "
                        f"{described(picture.image)}; other frames need a new Stitcher")
                fits = False
        return fits

    def _stand_in(self, camera: int, pictures: list[Picture | None]) -> Picture:
        """Describes the frames of an absent camera, as far as they are known."""
        format = next((format_of(one.image.format) for one in pictures if one),
                      self._family.formats[0])
        size = self._rig.cameras[camera].size
        if self._plan and camera in self._seen:
            planned = self._plan.inputs[camera]
            format, size = format_of(planned.format), planned.size
        return Picture(self._family.image(format, *size), [])

    def _make_plan(self, given: list[Picture | None], progress: Progress | None = None) -> Plan:
        pictures = [one or self._stand_in(camera, given) for camera, one in enumerate(given)]
        params = _structs.StitchParams.from_buffer_copy(self._params)
        params.view = pointer(view_struct(self._view))
        if self._output_family:
            params.format = format_as_deep(self._output_family, pictures)
        return Plan(self._open(None), lib.weft_stitcher_create, self._rig._handle, pictures, params,
                    progress)

    def look(self, *, yaw: float | None = None, pitch: float | None = None,
             roll: float | None = None, hfov: float | None = None) -> None:
        """Turns or zooms the view from the next panorama on, and keeps the seams and the exposure.
        The angles are absolute, and those that are not given stay."""
        angles = {"yaw": yaw, "pitch": pitch, "roll": roll, "hfov": hfov}
        with self._lock:
            self._show(dataclasses.replace(
                self._view, **{name: angle for name, angle in angles.items() if angle is not None}))

    def _show(self, view: View) -> None:
        if self._plan and view != self._view:
            self._plan.call(lib.weft_stitcher_set_view, byref(view_struct(view)))
        self._view = view

    def reset(self) -> None:
        """Forgets all frames so far, as is right after a seek or a cut."""
        with self._lock:
            if self._plan:
                self._plan.reset()
            self._repeat = None

    def _mapping_plan(self) -> Plan:
        """Before any frame, pixels are those of the rig's own sizes."""
        if not self._plan:
            self._plan = self._make_plan([None] * len(self._rig))
        self._plan.ensure_frame()
        return self._plan

    def _camera(self, camera: object, name: str = "camera") -> int:
        return integer(camera, name, 0, len(self._rig) - 1)

    def to_source(self, points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """For points of the panorama, of shape (..., 2), returns the camera that shows each and its
        x and y in that camera's frame. Both are -1 where no camera sees the point."""
        array = points_of(points)
        cameras, pixels = np.empty(array.shape[:-1], np.int32), np.empty_like(array)
        with self._lock:
            self._mapping_plan().call(lib.weft_stitcher_to_source, array.ctypes, cameras.size,
                                      cameras.ctypes, pixels.ctypes)
        return cameras, pixels

    def from_source(self, camera: int, points: ArrayLike) -> np.ndarray:
        """For points of a camera's frame, returns where they lie in the panorama, or -1."""
        array = points_of(points)
        found = np.empty_like(array)
        with self._lock:
            self._mapping_plan().call(lib.weft_stitcher_from_source, self._camera(camera),
                                      array.ctypes, array.size // 2, found.ctypes)
        return found

    @overload
    def maps(self) -> list[Maps]: ...

    @overload
    def maps(self, camera: int) -> Maps: ...

    def maps(self, camera: int | None = None) -> list[Maps] | Maps:
        """Returns the map and the blend weights of one camera, or a list of those of all."""
        with self._lock:
            if camera is None:
                return [self.maps(index) for index in range(len(self._rig))]
            plan = self._mapping_plan()
            width, height = plan.output.size
            maps = Maps(np.empty((height, width, 2), np.float32),
                        np.empty((height, width), np.uint8))
            plan.call(lib.weft_stitcher_maps, self._camera(camera), maps.map.ctypes,
                      maps.weights.ctypes)
        return maps

    def __reduce__(self) -> str:
        raise ArgumentError("a Stitcher cannot be copied or pickled; pass its Rig and its View")

    def __repr__(self) -> str:
        width, height = self._view.output_size
        return (f"<Stitcher of {len(self._rig)} camera{'s' * (len(self._rig) > 1)}, "
                f"{self._family.name} to {self._view.projection} {width}x{height}, "
                f"on {self.device}>")


def format_as_deep(family: Family, pictures: list[Picture]) -> int:
    """Picks the family's first format that holds the pictures' bits, or else its first."""
    formats = [format_of(picture.image.format) for picture in pictures]
    itemsize = max(2 if format.group else format.itemsize for format in formats)
    return max(family.formats, key=lambda format: format.itemsize == itemsize).number
