"""The calibrator's calls for known lenses and masks, through ctypes."""

import ctypes
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np
from harness import Refused, library
from structs import structs

RECTILINEAR, CIRCULAR_FISHEYE, FISHEYE = range(3)
HUGIN, PINHOLE, KANNALA_BRANDT, MEI, DOUBLE_SPHERE, EUCM, OCAMCALIB = range(7)
KNOWN, REFINED = 3, 4
DUAL_FISHEYE_HINT = 3


class Report(Structure):
    _fields_ = [("input", c_int), ("placed", c_bool), ("matches", c_int), ("neighbours", c_int),
                ("residual", c_double), ("lens", c_int), ("origin", c_int), ("fov", c_double),
                ("model", c_int), ("group", c_int)]


def call(name, *arguments):
    error = structs.Error()
    if getattr(library("weft-calib"), name)(*arguments, byref(error)):
        raise Refused(error.message.decode())


def defaults(kind, name, **fields):
    made = kind()
    getattr(library("weft-calib"), name)(byref(made), c_size_t(ctypes.sizeof(made)))
    for field, value in fields.items():
        setattr(made, field, value)
    return made


def lens(size, model=HUGIN, focal=(0, 0), centre=(0, 0), terms=(), **fields):
    intrinsics = structs.Intrinsics(model, focal, centre, (0, 0), tuple(terms))
    return defaults(structs.Camera, "weft_camera_defaults", size=tuple(size), intrinsics=intrinsics,
                    **fields)


def image(grey):
    """A WeftImage of a contiguous array of bytes, which must outlive it."""
    made = ctypes.pointer(structs.Image(1, grey.shape[::-1]))
    library().weft_image_wrap(made, c_void_p(grey.ctypes.data))
    return made


def find_circle(camera, grey):
    """The centre and the radii of the crop that is found, or None."""
    found, grey = structs.Camera.from_buffer_copy(camera), np.ascontiguousarray(grey)
    call("weft_camera_find_circle", byref(found), image(grey))
    if bytes(found) == bytes(camera):
        return None
    assert found.lens == CIRCULAR_FISHEYE
    low, high = np.reshape(found.crop, (2, 2))
    return (low + high) / 2, (high - low) / 2


def describe(calibrator, rig):
    calib = library("weft-calib")
    calib.weft_calibrator_report.restype = POINTER(Report)
    calib.weft_calibrator_warning.restype = c_char_p
    calib.weft_rig_has_mask.restype = c_bool
    result = SimpleNamespace(cameras=[], rotations=[], reports=[], masked=[], warnings=[])
    for index in range(calib.weft_rig_camera_count(rig)):
        camera, pose = structs.Camera(), (c_double * 12)()
        calib.weft_rig_get_camera(rig, index, byref(camera), c_size_t(ctypes.sizeof(camera)))
        calib.weft_camera_get_pose(byref(camera), pose)
        result.cameras.append(camera)
        result.rotations.append(np.reshape(pose, (3, 4))[:, :3])
        result.reports.append(
            Report.from_buffer_copy(calib.weft_calibrator_report(calibrator, index).contents))
        result.masked.append(calib.weft_rig_has_mask(rig, index))
    while warning := calib.weft_calibrator_warning(calibrator, len(result.warnings)):
        result.warnings.append(warning.decode())
    text = c_char_p()
    call("weft_rig_format", rig, None, byref(text))
    result.project = text.value.decode()
    calib.weft_free(text)
    return result


def solve(pictures, lenses=(), masks=(), size=(0, 0), **params):
    """Calibrates grey pictures. Each rotation in the result takes a camera's axes to the rig's."""
    calibrator, rig = c_void_p(), c_void_p()
    chosen = defaults(structs.CalibrateParams, "weft_calibrate_defaults", **params)
    call("weft_calibrator_create", byref(chosen), byref(calibrator))
    try:
        for index in range(len(pictures)):
            described = defaults(structs.CalibrateInput, "weft_calibrate_input_defaults", size=size)
            if index < len(lenses):
                described.lens = ctypes.pointer(lenses[index])
            if index < len(masks):
                described.mask = image(masks[index])
            call("weft_calibrator_add_input", calibrator, byref(described))
        for index, picture in enumerate(pictures):
            call("weft_calibrator_add_frame", calibrator, index, image(picture))
        call("weft_calibrator_solve", calibrator, byref(rig))
        return describe(calibrator, rig)
    finally:
        library().weft_rig_destroy(rig)
        library("weft-calib").weft_calibrator_destroy(calibrator)
