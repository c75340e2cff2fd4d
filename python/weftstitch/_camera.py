"""Cameras and their lenses."""

import dataclasses
from ctypes import byref, c_double
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._arguments import choice, fill, flag, floats, instance, plain, refusal
from ._errors import ArgumentError
from ._library import call, defaults, lib, names_of
from ._view import brief_repr

LENSES = ("rectilinear", "circular-fisheye", "fisheye", "equisolid", "stereographic",
          "orthographic", "thoby", "cylindrical", "equirect")
MODELS = names_of(lib.weft_lens_model_name)
OPENCV_PINHOLE_TERMS, OPENCV_FISHEYE_TERMS = 12, 4


@dataclasses.dataclass(frozen=True)
class Intrinsics:
    """A lens as computer vision describes it, in pixels whose centres are whole numbers.

    Attributes:
        model: "pinhole", "kannala-brandt", "mei", "double-sphere", "eucm", "ocamcalib",
            "polynomial" or "extended-mei".
        focal, centre, skew: The camera matrix, as x and y.
        terms: The model's own numbers, in the order of weft/lens.h.
        max_angle: The lens ends this many degrees from its axis. 0 sets no such limit.
    """

    model: str
    focal: tuple[float, float]
    centre: tuple[float, float]
    terms: tuple[float, ...] = ()
    _: dataclasses.KW_ONLY
    skew: tuple[float, float] = (0.0, 0.0)
    max_angle: float = 0.0

    def __post_init__(self) -> None:
        terms = floats(self.terms, "terms", "numbers").ravel()
        if terms.size > _structs.MAX_LENS_TERMS:
            raise refusal("terms", f"up to {_structs.MAX_LENS_TERMS} numbers", terms)
        object.__setattr__(self, "terms", tuple(np.trim_zeros(terms.tolist(), "b")))
        intrinsics_struct(self)

    def __repr__(self) -> str:
        return brief_repr(self, 4)


def intrinsics_struct(lens: Intrinsics) -> _structs.Intrinsics:
    struct = _structs.Intrinsics(1 + choice(lens.model, MODELS[1:], "model"), terms=lens.terms)
    fill(struct, lens, ("focal", "centre", "skew", "max_angle"))
    return struct


@dataclasses.dataclass(frozen=True)
class Camera:
    """One lens of a rig. x is right, y is down and z is ahead; angles are in degrees.

    The fields are those of WeftCamera in weft/rig.h, and of a Hugin project's `i` line.
    `dataclasses.replace` gives a changed copy.

    Attributes:
        size: The width and the height that the other lengths refer to. Frames may be scaled.
        lens: "rectilinear", "fisheye", "circular-fisheye", "equisolid", "stereographic",
            "orthographic", "thoby", "cylindrical" or "equirect".
        hfov: The field of view across the whole width.
        yaw, pitch, roll: They turn right, up and clockwise.
        position: Where the lens is, in metres from the rig's origin.
        intrinsics: If given, it is the lens, in place of `lens`, `hfov`, `distortion`, `shift` and
            `shear`.
        crop: The left, top, right and bottom of the part to use, or of a fisheye's circle.
        disabled: The camera keeps its number, but covers nothing.
    """

    size: tuple[int, int]
    lens: str = "rectilinear"
    _: dataclasses.KW_ONLY
    hfov: float = 51.0
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    position: tuple[float, float, float] = (0.0, 0.0, 0.0)
    intrinsics: Intrinsics | None = None
    crop: tuple[int, int, int, int] | None = None
    disabled: bool = False
    distortion: tuple[float, float, float] = (0.0, 0.0, 0.0)
    shift: tuple[float, float] = (0.0, 0.0)
    shear: tuple[float, float] = (0.0, 0.0)
    translation: tuple[float, float, float] = (0.0, 0.0, 0.0)
    plane: tuple[float, float] = (0.0, 0.0)
    exposure: float = 0.0
    balance: tuple[float, float] = (1.0, 1.0)
    vignetting: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)
    vignetting_shift: tuple[float, float] = (0.0, 0.0)
    shading: tuple[tuple[float, ...], ...] | None = None
    linear: bool = False
    input_aspect: float = 0.0
    time_offset: float = 0.0
    readout: tuple[float, float] = (0.0, 0.0)
    same_lens_as: int = -1
    same_stack_as: int = -1

    def __post_init__(self) -> None:
        camera_struct(self)
        for name in ("crop", "shading"):
            if not np.any(getattr(self, name)):
                object.__setattr__(self, name, None)

    @classmethod
    def from_opencv(cls, size: tuple[int, int], matrix: ArrayLike, distortion: ArrayLike | None,
                    *, fisheye: bool = False, **fields: Any) -> "Camera":
        """Makes a camera from what cv2.calibrateCamera returns, or with `fisheye` from what
        cv2.fisheye.calibrate does. Further keywords are fields, such as `yaw`."""
        k = floats(matrix, "matrix", "a 3x3 camera matrix")
        if k.shape != (3, 3) or k[1, 0] or k[2].tolist() != [0, 0, 1]:
            raise refusal("matrix", "a 3x3 camera matrix whose last row is 0, 0, 1", k.tolist())
        terms = floats(() if distortion is None else distortion, "distortion", "numbers").ravel()
        most = OPENCV_FISHEYE_TERMS if flag(fisheye, "fisheye") else OPENCV_PINHOLE_TERMS
        if terms[most:].any():
            raise refusal("distortion", f"up to {most} coefficients", terms)
        lens = Intrinsics("kannala-brandt" if fisheye else "pinhole", (k[0, 0], k[1, 1]),
                          (k[0, 2], k[1, 2]), tuple(terms), skew=(k[0, 1], 0))
        return cls(size, intrinsics=lens, **fields)

    @property
    def pose(self) -> np.ndarray:
        """The 3x4 matrix [R | t] that takes a point from the camera's axes to the rig's."""
        pose = (c_double * 12)()
        if not lib.weft_camera_get_pose(byref(camera_struct(self)), pose):
            raise ArgumentError("the camera's angles are not all numbers")
        return np.array(pose).reshape(3, 4)

    def with_pose(self, pose: ArrayLike) -> "Camera":
        """Returns the camera with the angles and the position of a 3x4 or 4x4 matrix, as `pose`
        gives it. OpenCV's extrinsics go the other way, so invert them first."""
        matrix = floats(pose, "pose", "a 3x4 or 4x4 matrix")
        if matrix.shape not in ((3, 4), (4, 4)) or not np.allclose(matrix[3:], [0, 0, 0, 1]):
            raise refusal("pose", "a 3x4 matrix, or a 4x4 one that ends in 0, 0, 0, 1", matrix)
        struct = camera_struct(self)
        call(lib.weft_camera_set_pose, byref(struct), matrix.ctypes)
        return camera_from(struct)

    def __repr__(self) -> str:
        return brief_repr(self, 2)


NUMBERS = {field.name for field in dataclasses.fields(Camera)} - {"lens", "intrinsics"}


def camera_struct(camera: Camera) -> _structs.Camera:
    struct = defaults(_structs.Camera, lib.weft_camera_defaults)
    struct.lens = choice(camera.lens, LENSES, "lens")
    fill(struct, camera, NUMBERS)
    if camera.intrinsics is not None:
        struct.intrinsics = intrinsics_struct(instance(camera.intrinsics, Intrinsics, "intrinsics"))
    return struct


def camera_from(struct: _structs.Camera) -> Camera:
    lens = struct.intrinsics
    intrinsics = None if not lens.model else Intrinsics(
        MODELS[lens.model], plain(lens.focal), plain(lens.centre), plain(lens.terms),
        skew=plain(lens.skew), max_angle=lens.max_angle)
    return Camera(lens=LENSES[struct.lens], intrinsics=intrinsics,
                  **{name: plain(getattr(struct, name)) for name in NUMBERS})
