"""A short way for CUDA tensors that are laid out as those of the call before.

A GPU stitches a 4K frame in half a millisecond, and describing each tensor afresh would add a
quarter to that. Here only the addresses change.
"""

from collections.abc import Sequence
from ctypes import byref
from typing import Any

from . import _structs
from ._arrays import DTYPES
from ._device import Device
from ._library import Handle, lib
from ._pictures import Picture, images_of


class Repeat:
    def __init__(self, device: Device, handle: Handle, arrays: Sequence[Any], numbers: list[int],
                 pictures: Sequence[Picture]) -> None:
        """`arrays` and `pictures` end with the output. `numbers` gives each camera's array."""
        self.device, self.handle = device, handle
        result = pictures[-1].planes[0]
        self.backend, self.shape, self.dtype = result.backend, result.shape, DTYPES[result.itemsize]
        self.layouts = [self.backend.layout(array) for array in arrays]
        self.images = images_of(pictures)
        self.output = byref(self.images[-1])
        self.planes: list[tuple[_structs.Plane, int]] = []
        for image, picture, number in zip(self.images, pictures, [*numbers, -1]):
            for plane in (plane for plane in image.planes if plane.data):
                plane.offset = plane.data + plane.offset - picture.planes[0].address
                self.planes.append((plane, number))

    @staticmethod
    def suits(arrays: Sequence[Any], pictures: Sequence[Picture | None]) -> bool:
        """Each picture must be one whole tensor of one library, as it was given."""
        backends = {picture and picture.planes[0].backend for picture in pictures}
        return len(backends) == 1 and all(
            picture and picture.planes[0].backend.layout(array)
            and picture.planes[0].backend.address(array) == picture.planes[0].address
            for array, picture in zip(arrays, pictures))

    def __call__(self, frames: Sequence[Any], out: Any) -> Any:
        """Returns the panorama, or None if the arrays are not as before."""
        backend, device = self.backend, self.device
        arrays = [*frames, backend.empty(self.shape, self.dtype) if out is None else out]
        if list(map(backend.layout, arrays)) != self.layouts:
            return None
        addresses = list(map(backend.address, arrays))
        for plane, number in self.planes:
            plane.data = addresses[number]
        device.run_for([backend], lib.weft_stitcher_run, self.handle, self.images, self.output)
        return arrays[-1]
