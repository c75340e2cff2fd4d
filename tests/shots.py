"""Pictures taken inside a known sphere, and how far a project is from the truth about them."""

import re
from pathlib import Path

import cv2
import landscape
import numpy as np
import rigsim
from cache import made_once

RECTILINEAR, CIRCULAR, FISHEYE = 0, 2, 3


@made_once
def painted(folder, width):
    landscape.paint(folder / "landscape.png", width)


def sphere(width):
    return cv2.imread(str(painted(width) / "landscape.png"))


def camera(pose, lens=RECTILINEAR, hfov=60, size=(480, 360)):
    return rigsim.Camera(rigsim.Layout(lens, hfov, (0, 0), ()), *size, tuple(pose))


def rig(layout, width, seed=1):
    return rigsim.cameras(rigsim.Scene(layout, width, 1, 0, 0, 0, 0, seed))


def hand_held(rows, seed, shuffled=True, **lens):
    """Cameras in rows of (pitch, count), each some degrees off."""
    random = np.random.default_rng(seed)
    poses = [np.array([360 * index / count, pitch, 0]) + random.uniform(-4, 4, 3)
             for pitch, count in rows for index in range(count)]
    return [camera(pose, **lens) for pose in (random.permutation(poses) if shuffled else poses)]


def take(sphere, view, distance=0):
    rays, lit = view.rays()
    return rigsim.backdrop(sphere, view.origin, rays, distance) * lit[..., None]


def save(pictures, folder, extension="png"):
    paths = [Path(folder, f"shot{index}.{extension}") for index in range(len(pictures))]
    for path, picture in zip(paths, pictures):
        cv2.imwrite(str(path), picture)
    return paths


def lines(project, kind):
    """The numbers on each line of a kind; a link such as v=0 is followed."""
    found = []
    for line in Path(project).read_text().splitlines():
        if line.startswith(kind + " "):
            words = re.findall(r" ([A-Za-z]+)(=?)(-?[\d.]+(?:e-?\d+)?)", line.split(' n"')[0])
            found.append({key: found[int(value)][key] if link else float(value)
                          for key, link, value in words})
    return found


def rotations(project):
    return [camera((line["y"], line["p"], line["r"])).rotation for line in lines(project, "i")]


def worst_error(project, cameras):
    """The most degrees by which a relative rotation is wrong; a camera that is None is skipped."""
    turns = [np.float64(found) @ np.float64(view.rotation).T
             for found, view in zip(rotations(project), cameras, strict=True) if view]
    return max(np.degrees(2 * np.arcsin(min(np.linalg.norm(a - b) / 8**0.5, 1)))
               for a in turns for b in turns)


def tilt(project, cameras):
    """The degrees by which the horizon leans."""
    turn = rotations(project)[0] @ cameras[0].rotation.T
    return np.degrees(np.arctan2(np.hypot(turn[0, 1], turn[2, 1]), turn[1, 1]))


def worst_aim(project, cameras):
    """The most degrees by which a camera looks the wrong way, however it is rolled."""
    found = rotations(project)
    turn = found[0] @ cameras[0].rotation.T
    return max(np.degrees(np.arccos(min(ours[:, 2] @ turn @ view.rotation[:, 2], 1)))
               for ours, view in zip(found, cameras, strict=True))
