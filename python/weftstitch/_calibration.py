"""A rig from its pictures, and a panorama from pictures alone."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from ctypes import byref, pointer
from typing import Any

from . import _structs
from ._arguments import choice, flag, integer, real
from ._camera import Camera, camera_struct
from ._device import borrowed_device, thread_count
from ._errors import ArgumentError, warn
from ._formats import Family, family_of
from ._library import Handle, call, defaults, lib, text_of
from ._pictures import Frame, Picture, card_of, frames_of, picture_of
from ._progress import Progress, Report, checked_progress, interruptibly, part_of
from ._rig import CROPS, PARALLAXES, Rig, lens_hint, listed, masks_of
from ._stitcher import Stitcher
from ._view import PROJECTIONS, View

# The overall progress at the end of reading, and in `stitch` at the end of solving and planning.
READING_END, SOLVING_END, PLANNING_END = 0.15, 0.7, 0.85


def on_host(frame: Any, family: Family, name: str) -> Picture:
    if (card := card_of([frame])) is None:
        return picture_of(frame, family, name)
    with borrowed_device(None, card) as device:
        return device.download(picture_of(frame, family, name, device.stream))


def calibrate(frames: Iterable[Frame], *more: Iterable[Frame], format: str = "rgb",
              lens: str = "auto", fov: float | None = None, lenses: Sequence[Camera] | None = None,
              refine_lenses: bool = False, masks: Sequence[Frame | None] | None = None,
              bits: int | None = None, threads: int | None = None,
              progress: Progress | None = None) -> Rig:
    """Finds a rig from overlapping pictures, which may come in any order.

    A picture that joins no other becomes a disabled camera, with a warning. A lone picture must be
    a dual fisheye. Calibration works on the host, so CUDA tensors are copied there.

    Args:
        frames: An upright picture from each camera.
        more: Up to 15 further moments of the same cameras, some seconds apart.
        format, bits, threads: They are as for a Stitcher.
        lens: "auto", "rectilinear", "fisheye", "dual-fisheye", or "flat" for a flat subject.
        fov: The field of view in degrees, across a picture's width or a fisheye's circle.
        lenses: For each picture, a Camera whose lens is known. Only the poses are then found.
        refine_lenses: The matches may adjust those lenses too.
        masks: For each picture None, or a picture whose dark part is left out.
        progress: It is called with the finished fraction, on the caller's thread. An exception that
            it raises cancels the work.
    """
    family, show = family_of(format, bits), checked_progress(progress)
    moments = [frames_of(moment, "frames") for moment in (frames, *more)]
    count = len(moments[0])
    if not count or any(len(moment) != count for moment in moments):
        raise ArgumentError("frames: expected at least one picture, and as many in each moment, "
                            f"got {' and '.join(str(len(moment)) for moment in moments)}")
    known = None if lenses is None else listed(lenses, Camera, "lenses", count)
    known_masks = masks_of(masks, count)
    params = defaults(_structs.CalibrateParams, lib.weft_calibrate_defaults)
    params.lens, params.fov = lens_hint(lens), 0 if fov is None else real(fov, "fov")
    params.threads = thread_count(threads)
    params.refines_lenses = flag(refine_lenses, "refine_lenses")
    reports: list[Report] = []
    params.progress = _structs.ProgressCallback(lambda user, done: reports[0](done))
    calibrator, handle = Handle(lib.weft_calibrator_destroy), Handle(lib.weft_rig_destroy)
    call(lib.weft_calibrator_create, byref(params), calibrator.place)
    for index, mask in enumerate(known_masks):
        described = defaults(_structs.CalibrateInput, lib.weft_calibrate_input_defaults)
        described.lens = pointer(camera_struct(known[index])) if known else None
        described.mask = pointer(mask.image) if mask else None
        call(lib.weft_calibrator_add_input, calibrator, byref(described))
    for done, frame in enumerate(itertools.chain(*moments)):
        show(READING_END * done / count / len(moments))
        picture = on_host(frame, family, f"frames[{done % count}]")
        call(lib.weft_calibrator_add_frame, calibrator, done % count, byref(picture.image))

    # The work holds the callback, since it may outlast this call.
    def work(report: Report, callback: object = params.progress) -> None:
        reports.append(report)
        call(lib.weft_calibrator_solve, calibrator, handle.place)

    interruptibly(work, part_of(show, READING_END, 1))
    for index in itertools.count():
        if not (warning := lib.weft_calibrator_warning(calibrator, index)):
            break
        warn(text_of(warning))
    call(lib.weft_rig_set_parallax, handle, PARALLAXES.index("flow"))
    return Rig._of(handle)


def with_even_sides(view: View) -> View:
    """One array holds subsampled chroma only at an even size."""
    (left, top, *_), (width, height) = view.window or (0, 0), view.output_size
    return dataclasses.replace(view, window=(left, top, left + width // 2 * 2,
                                             top + height // 2 * 2))


def stitch(frames: Iterable[Frame], *, format: str = "rgb", lens: str = "auto",
           fov: float | None = None, projection: str | None = None, width: int | None = None,
           crop: str | None = None, fill: bool = False, bits: int | None = None,
           device: str | None = None, threads: int | None = None,
           progress: Progress | None = None) -> Any:
    """Returns the panorama of overlapping pictures, level and cropped, as an array of their kind.

    It is `calibrate`, then `Rig.fit_view`, and then a `Stitcher` for a still; each describes its
    own arguments. With `fill`, the crop is "bounds" by default. The device is by default where the
    arrays lie.
    """
    given, show = frames_of(frames, "frames"), checked_progress(progress)
    # A wrong argument should not have to wait for the calibration.
    choice(projection, (None, *PROJECTIONS), "projection")
    choice(crop, CROPS, "crop")
    integer(1 if width is None else width, "width", 1)
    fill = flag(fill, "fill")
    rig = calibrate(given, format=format, lens=lens, fov=fov, bits=bits, threads=threads,
                    progress=part_of(show, 0, SOLVING_END))
    view = rig.fit_view(projection, width=width, crop=crop or ("bounds" if fill else None))
    if any(family_of(format).formats[0].chroma_shifts):
        view = with_even_sides(view)
    stitcher = Stitcher(rig, view, format=format, device=device, still=True, fill=fill, bits=bits,
                        threads=threads)
    panorama = stitcher._stitch(given, None, part_of(show, SOLVING_END, PLANNING_END))
    show(1.0)
    return panorama
