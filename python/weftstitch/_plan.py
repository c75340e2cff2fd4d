"""A stitcher of the C library, planned for frames of known formats and sizes."""

from collections.abc import Sequence
from ctypes import byref
from typing import Any, Literal

import numpy as np

from . import _structs
from ._arguments import choice
from ._arrays import NUMPY
from ._device import Device
from ._formats import format_of
from ._library import Handle, defaults, lib
from ._pictures import Picture, images_of, output_for
from ._progress import Progress, Report, interruptibly

INTERPS = (None, "bilinear", "cubic")
SEAMS = ("auto", "hold", "centre")
BLENDS = ("multiband", "feather", "none")
EXPOSURES = ("auto", "rig", "none")


def stitch_params(seam: object, blend: object, exposure: object) -> _structs.StitchParams:
    params = defaults(_structs.StitchParams, lib.weft_stitch_defaults)
    params.seam = choice(seam, SEAMS, "seam")
    params.blend = choice(blend, BLENDS, "blend")
    params.exposure = choice(exposure, EXPOSURES, "exposure")
    return params


def has_alpha_on_card(picture: Picture) -> bool:
    return bool(picture.image.memory) and format_of(picture.image.format).channels == 4


def blank(image: _structs.Image) -> np.ndarray:
    """Points the image at a new array of one colour, which is opaque and valid at any depth."""
    array = np.full(lib.weft_image_packed_bytes(byref(image)),
                    255 if format_of(image.format).channels == 4 else 1, np.uint8)
    lib.weft_image_wrap(byref(image), array.ctypes)
    return array


class Plan:
    def __init__(self, device: Device, create: Any, geometry: object, pictures: list[Picture],
                 params: _structs.StitchParams, progress: Progress | None = None) -> None:
        """`geometry` is the rig or the canvas that `create` takes. `params` is changed."""
        self.device = device
        self.handle = Handle(lib.weft_stitcher_destroy)
        self.inputs = [_structs.Image(one.image.format, one.image.size) for one in pictures]
        # Alpha is read only on the host, so the first frames' serves for all that lie on a card.
        params.follows_alpha &= not any(map(has_alpha_on_card, pictures))
        pictures = [device.download(one) if has_alpha_on_card(one) else one for one in pictures]

        def work(report: Report) -> None:
            params.progress = _structs.ProgressCallback(lambda user, done: report(done))
            device.call(create, device.handle, geometry, images_of(pictures), len(pictures),
                        byref(params), self.handle.place)

        interruptibly(work, progress)
        self.output = _structs.Image.from_buffer_copy(lib.weft_stitcher_output(self.handle, 0)[0])
        self.is_still = params.still
        self.last_frame: Literal["real", "blank"] | None = None

    def call(self, function: Any, *arguments: object) -> None:
        self.device.call(function, self.handle, *arguments)

    def reset(self) -> None:
        self.call(lib.weft_stitcher_reset)
        self.last_frame = None

    def ensure_frame(self) -> None:
        """The seams exist only after a frame. A blank one stands in, until a real one comes."""
        if not self.last_frame:
            images = images_of([Picture(image, []) for image in (*self.inputs, self.output)])
            arrays = [blank(image) for image in images]
            self.call(lib.weft_stitcher_run, images, byref(images[len(arrays) - 1]))
            self.last_frame = "blank"

    def run(self, pictures: Sequence[Picture | None], out: Any) -> tuple[Any, Picture]:
        """Returns the result's array and picture. A new array is of the inputs' kind, and on a card
        if any of them is."""
        present = [picture for picture in pictures if picture]
        backend = max((picture.planes[0].backend for picture in present), default=NUMPY,
                      key=lambda backend: backend.card is not None)
        array, output = output_for(self.output, out, backend, present, self.device.stream)
        used = [*present, output]
        if self.last_frame == "blank":
            self.reset()
        self.last_frame = "real"

        def work(report: Report | None = None) -> None:
            self.device.run(used, lib.weft_stitcher_run, self.handle, images_of(pictures),
                            byref(output.image))

        # A still may take seconds. It can be left to end unseen only in an array that the caller
        # never gets, and a CUDA stream belongs to the caller's thread.
        if self.is_still and out is None and backend.card is None:
            interruptibly(work)
        else:
            work()
        return array, output
