"""Scenes filmed by bench/rigsim.py, and flat ones whose right panorama is plain."""

import shutil
from pathlib import Path

import numpy as np
import rigsim
import ring
from cache import made_once
from shots import painted


@made_once
def filmed(folder, scene, raw):
    rigsim.make(scene, painted(scene.width) / "landscape.png", folder, raw)


def film(folder, layout, width=512, frames=1, balls=0, distance=0, exposure=0, noise=0, seed=1,
         raw=False, **light):
    """Returns the folder, which gets rig.pto, truth.png and camN.png."""
    scene = rigsim.Scene(layout, width, frames, balls, distance, exposure, noise, seed, **light)
    return shutil.copytree(filmed(scene, raw), folder, dirs_exist_ok=True)


def project(cameras, panorama="f2 w512 h256 v360"):
    """Writes rig.pto and its pictures, from the fields of each `i` line and a picture."""
    lines = [f"p {panorama}"]
    for index, (fields, picture) in enumerate(cameras):
        ring.write(f"cam{index}.png", picture)
        lines.append(f'i w{picture.shape[1]} h{picture.shape[0]} {fields} n"cam{index}.png"')
    Path("rig.pto").write_text("\n".join(lines) + "\n")
    return "rig.pto"


def flat(value, width=128, height=128):
    return np.full((height, width, 3), value, np.uint8)


def cube(pictures):
    poses = ["y0", "y90", "y180", "y-90", "p90", "p-90"]
    return [(f"f3 v130 {pose}", picture) for pose, picture in zip(poses, pictures)]
