"""weft/seam.h on numpy arrays."""

import ctypes
from ctypes import byref, c_int

import numpy as np
from structs import structs

NONE = 0xffff


class Params(ctypes.Structure):
    _fields_ = [("size", ctypes.c_size_t), ("reach", c_int), ("outside", c_int),
                ("constant", c_int)]


class Corner(ctypes.Structure):
    _fields_ = [("x", c_int), ("y", c_int)]


class Line(ctypes.Structure):
    _fields_ = [("layers", c_int * 2), ("corners", ctypes.POINTER(Corner)), ("count", c_int),
                ("cost", ctypes.c_uint64)]

    def plain(self):
        return tuple(self.layers), [(at.x, at.y) for at in self.corners[:self.count]], self.cost


class Seams:
    """`layers` has an RGBA array and its left and top for each."""

    def __init__(self, device, size, wrap, layers, reach=2):
        self.device, self.size, self.handle = device, size, ctypes.c_void_p()
        self.pixels = [np.ascontiguousarray(picture) for picture, _, _ in layers]
        self.images = (structs.Image * len(layers))(
            *(self.wrap(one, "rgba")._obj for one in self.pixels))
        positions = (c_int * (2 * len(layers)))(*(at for layer in layers for at in layer[1:]))
        canvas = structs.Canvas(ctypes.sizeof(structs.Canvas), tuple(size), wrap, positions)
        device.call("weft_seams_create", device.handle, byref(canvas), self.images,
                    len(layers), byref(Params(ctypes.sizeof(Params), reach, 600, 8)),
                    byref(self.handle))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.device.library.weft_seams_destroy(self.handle)

    def wrap(self, array, name):
        return self.device.wrap(array, name, *array.shape[1::-1])

    def call(self, name, *arguments):
        self.device.call(f"weft_seams_{name}", self.handle, *arguments)

    def picture(self, name, *arguments):
        kind, channels, form = {
            "labels": ("u2", (), "gray16le"),
            "composite": ("u1", (4, ), "rgba")}.get(name, ("u1", (), "gray"))
        target = np.full(self.size[::-1] + channels, 7, kind)
        self.call(name, *arguments, self.wrap(target, form))
        return target

    def costs(self, one, other):
        right, down = np.empty((2, self.size[1] + 1, self.size[0] + 1), "u2")
        self.call("costs", one, other, self.wrap(right, "gray16le"), self.wrap(down, "gray16le"))
        return right, down

    def lines(self):
        found, line = [], Line()
        while self.device.library.weft_seams_line(self.handle, len(found), byref(line)) & 1:
            found.append(line.plain())
        return found

    def path(self, one, other, start, end):
        line = Line()
        self.call("find_path", one, other, Corner(*start), Corner(*end), byref(line))
        return line.plain()

    def pin(self, *pins):
        """Each is two layers, x and y."""
        self.call("set_pins", (c_int * (4 * len(pins)))(*sum(pins, ())), len(pins))
