"""The structs of weft's headers, and of DLPack's.

A pair of `width` and `height` is one field, `size`, and the size of a struct is `struct_size`.
"""

from ctypes import (CFUNCTYPE, POINTER, Structure, c_bool, c_char, c_char_p, c_double, c_int,
                    c_int64, c_size_t, c_ssize_t, c_uint8, c_uint16, c_uint64, c_void_p)
from typing import Any

MAX_LENS_TERMS = 32
SHADING_STEPS = 32
GROUND_TOLERANCE = 0.005
MEMORY_CUDA = 1

ProgressCallback = CFUNCTYPE(c_bool, c_void_p, c_double)
WarnCallback = CFUNCTYPE(None, c_void_p, c_char_p)


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Error(Structure):
    _fields_ = fields(status=c_int, message=c_char * 1020)


class Component(Structure):
    _fields_ = fields(plane=c_int, offset=c_int, step=c_int)


class FormatInfo(Structure):
    _fields_ = fields(
        name=c_char_p, model=c_int, depth=c_int, sample_bytes=c_int, shift=c_int,
        chroma_shift_x=c_int, chroma_shift_y=c_int, plane_count=c_int, component_count=c_int,
        components=Component * 4, group_samples=c_int)


class Color(Structure):
    _fields_ = fields(matrix=c_int, range=c_int, siting=c_int, transfer=c_int, primaries=c_int)


class Plane(Structure):
    _fields_ = fields(data=c_void_p, offset=c_size_t, stride=c_ssize_t)


class Image(Structure):
    _fields_ = fields(format=c_int, size=c_int * 2, bits=c_int, color=Color, memory=c_int,
                      planes=Plane * 4, reserved=c_uint64 * 8)


class DeviceInfo(Structure):
    _fields_ = fields(name=c_char * 32, description=c_char * 160, memory=c_int, is_gpu=c_bool,
                      memory_bytes=c_uint64, reserved=c_uint64 * 4)


class DeviceParams(Structure):
    _fields_ = fields(struct_size=c_size_t, name=c_char_p, threads=c_int, queue=c_void_p,
                      asynchronous=c_bool, warn=WarnCallback, user=c_void_p)


class View(Structure):
    _fields_ = fields(
        struct_size=c_size_t, projection=c_int, size=c_int * 2, window=c_int * 4, hfov=c_double,
        yaw=c_double, pitch=c_double, roll=c_double, stretch=c_double, extent=c_double,
        compression=c_double)


class Intrinsics(Structure):
    _fields_ = fields(model=c_int, focal=c_double * 2, centre=c_double * 2, skew=c_double * 2,
                      terms=c_double * MAX_LENS_TERMS, max_angle=c_double)


class Camera(Structure):
    _fields_ = fields(
        struct_size=c_size_t, size=c_int * 2, lens=c_int, crop=c_int * 4, hfov=c_double,
        yaw=c_double, pitch=c_double, roll=c_double, distortion=c_double * 3, shift=c_double * 2,
        shear=c_double * 2, translation=c_double * 3, plane=c_double * 2, exposure=c_double,
        balance=c_double * 2, vignetting=c_double * 4, vignetting_shift=c_double * 2,
        input_aspect=c_double, time_offset=c_double, same_lens_as=c_int, same_stack_as=c_int,
        linear=c_bool, disabled=c_bool, shading=c_double * (SHADING_STEPS + 1) * 3,
        intrinsics=Intrinsics, position=c_double * 3, readout=c_double * 2)


class GroundPoint(Structure):
    _fields_ = fields(camera=c_int, u=c_double, v=c_double, x=c_double, y=c_double)


class ImportParams(Structure):
    _fields_ = fields(struct_size=c_size_t, lens=c_int, warn=WarnCallback, user=c_void_p)


class ImportInfo(Structure):
    _fields_ = fields(file_type=c_char_p, has_poses=c_bool, has_size=c_bool, offset_rate=c_double)


class CalibrateParams(Structure):
    _fields_ = fields(
        struct_size=c_size_t, lens=c_int, fov=c_double, threads=c_int, progress=ProgressCallback,
        dump=c_void_p, user=c_void_p, refines_lenses=c_bool, stored=c_void_p, roll=c_double,
        memory_limit=c_uint64)


class CalibrateInput(Structure):
    _fields_ = fields(
        struct_size=c_size_t, name=c_char_p, camera=c_char_p, orientation=c_int, focal_mm=c_double,
        focal_35mm=c_double, sensor_width_mm=c_double, aspect=c_double, time_offset=c_double,
        exposure_value=c_double, lens=POINTER(Camera), mask=POINTER(Image), size=c_int * 2)


class StitchParams(Structure):
    _fields_ = fields(
        struct_size=c_size_t, view=POINTER(View), format=c_int, color=Color, still=c_bool,
        interp=c_int, seam=c_int, blend=c_int, exposure=c_int, demosaic=c_void_p,
        copy_factors=c_int * 8, progress=ProgressCallback, user=c_void_p, follows_alpha=c_bool,
        ev=c_double, exposure_values=c_void_p, anchor=c_int, stacks=c_int, parallax=c_int,
        fills=c_bool, in_strips=c_bool, spool=c_void_p, memory_limit=c_uint64,
        memory_taken=c_uint64, memory_for_rows=c_uint64)


class Canvas(Structure):
    _fields_ = fields(struct_size=c_size_t, size=c_int * 2, wrap=c_bool, positions=POINTER(c_int))


class DemosaicParams(Structure):
    _fields_ = fields(
        struct_size=c_size_t, method=c_int, radius=c_int, median=c_int, sensor=c_void_p,
        linear=c_bool, keep_values=c_bool, memory_limit=c_uint64, dump=c_void_p, user=c_void_p)


class ScaleParams(Structure):
    _fields_ = fields(struct_size=c_size_t, rounding=c_int, alpha=c_int, wrap=c_bool)


class EdgesParams(Structure):
    _fields_ = fields(struct_size=c_size_t, stage=c_int, border=c_int, blur=c_bool, dump=c_void_p,
                      user=c_void_p)


class DLTensor(Structure):
    """It comes first in what a capsule named "dltensor" holds. Strides count elements."""

    _fields_ = fields(
        data=c_size_t, device_type=c_int, device_id=c_int, ndim=c_int, code=c_uint8, bits=c_uint8,
        lanes=c_uint16, shape=POINTER(c_int64), strides=POINTER(c_int64), byte_offset=c_uint64)
