"""weft_telemetry_read, through ctypes."""

import ctypes
import os
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_void_p
from types import SimpleNamespace

import numpy as np
from harness import Refused, library
from structs import structs


class Telemetry(ctypes.Structure):
    _fields_ = [("source", c_char_p), ("is_unstitched", c_bool), ("input_count", c_int),
                ("inputs", POINTER(c_char_p)), ("rig", c_void_p), ("roll", c_double),
                ("rate_count", c_int), ("force_count", c_int), ("rates", POINTER(c_double)),
                ("forces", POINTER(c_double)), ("readout_time", c_double), ("readout", c_int),
                ("is_stabilised", c_bool)]


class Rig:
    def __init__(self, stored):
        self.pointer = c_void_p()
        assert library().weft_rig_copy(c_void_p(stored), byref(self.pointer), None) == 0

    def pixel(self, camera, direction):
        x, y = c_double(), c_double()
        assert library().weft_rig_from_direction(self.pointer, camera, (c_double * 3)(*direction),
                                                 byref(x), byref(y))
        return np.array([x.value, y.value])

    def sees(self, camera, direction):
        return library().weft_rig_camera_sees(self.pointer, camera,
                                              (c_double * 3)(*direction)) & 0xff == 1

    def text(self):
        text = c_char_p()
        assert library().weft_rig_format(self.pointer, None, byref(text), None) == 0
        return text.value.decode()


def read(name, alone=False):
    """Returns the fields and the `warnings`, or None. A reading is a row of its time and value."""
    media, warnings, found = library("weft-media"), [], POINTER(Telemetry)()
    error = structs.Error()
    warn = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)(
        lambda _, text: warnings.append(text.decode()))
    if media.weft_telemetry_read(os.fsencode(name), c_bool(alone), warn, None, byref(found),
                                 byref(error)):
        raise Refused(error.message.decode())
    if not found:
        assert warnings == []
        return None
    stored = found.contents
    result = SimpleNamespace(
        **{key: getattr(stored, key) for key in ("is_unstitched", "roll", "readout_time", "readout",
                                                 "is_stabilised")},
        source=stored.source.decode(), warnings=warnings, rig=stored.rig and Rig(stored.rig),
        inputs=[os.fsdecode(one) for one in stored.inputs[:stored.input_count]],
        rates=np.reshape(stored.rates[:4 * stored.rate_count], (-1, 4)),
        forces=np.reshape(stored.forces[:4 * stored.force_count], (-1, 4)))
    media.weft_telemetry_free(found)
    for log in result.rates, result.forces:
        assert np.isfinite(log).all() and (np.diff(log[:, 0]) > 0).all()
    return result
