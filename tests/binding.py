"""The Python package as it lies in the build folder, and what its tests share."""

import functools
import os
import sys

import numpy as np
import pytest
import ring
import shots
from cache import made_once
from harness import BUILD, drivers_for, run

FOLDER = BUILD / "python"
sys.path.insert(0, str(FOLDER))
ws = pytest.importorskip("weftstitch")


class OnlyDLPack:
    """An array of a library that weft does not know."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def python(*words, **options):
    """Runs a Python that finds the package, with the options of run()."""
    environment = os.environ | drivers_for(words) | {"PYTHONPATH": str(FOLDER)}
    return run(sys.executable, *words, env=environment, **options)


def ring_rig():
    """The rig of ring.py."""
    return ws.Rig([ws.Camera((ring.CAMERA_WIDTH, ring.HEIGHT), "equirect", hfov=225, yaw=yaw)
                   for yaw in (-90, 90)], ws.View("equirect", (ring.WIDTH, ring.HEIGHT)))


def ring_frames(seed=1):
    return [frame.copy() for frame in ring.cameras(ring.scene(seed=seed))]


def stitched(frames, out=None, **options):
    """The first panorama of a new stitcher for the ring."""
    return ws.Stitcher(ring_rig(), **{"device": "cpu"} | options)(frames, out)


@made_once
def photographed(folder):
    sphere = shots.sphere(2048)
    shots.save([shots.take(sphere, shots.camera((yaw, 0, 0), size=(320, 240)))
                for yaw in (0, 30, 60)], folder)


@functools.cache
def photos():
    """Three pictures in BGR, of 60 degrees each and 30 apart."""
    return [ring.read(path) for path in sorted(photographed().glob("*.png"))]


def noise(shape, dtype=np.uint8, seed=0):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max, shape, dtype, True)
