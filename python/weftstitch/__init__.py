"""Seamless panoramas from numpy arrays and CUDA tensors.

    import weftstitch as ws
    panorama = ws.stitch([a, b, c])

`calibrate` finds a `Rig` once, and a `Stitcher` then stitches frame after frame. `reproject` draws
a finished sphere in another `View`. The stages also stand alone: `demosaic`, `scale_down`,
`scale_up`, `edges` and `blend`. Every device gives the same bytes.
"""

from . import _library
from ._calibration import calibrate, stitch
from ._camera import Camera, Intrinsics
from ._device import devices
from ._errors import ArgumentError, Error, FileError, StitchWarning
from ._reprojection import reproject
from ._rig import Rig
from ._stages import blend, demosaic, edges, scale_down, scale_up
from ._stitcher import Maps, Stitcher
from ._view import View

__all__ = ["ArgumentError", "Camera", "Error", "FileError", "Intrinsics", "Maps", "Rig",
           "StitchWarning", "Stitcher", "View", "blend", "calibrate", "demosaic", "devices",
           "edges", "reproject", "scale_down", "scale_up", "stitch"]
__version__: str = _library.lib.weft_version().decode()

# Pickles and tracebacks then hold the public names, and outlast a move between private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
