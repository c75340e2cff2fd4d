"""Scenes of a wide range of light, and a camera that brackets them."""

import functools
from pathlib import Path

import cv2
import lightsim
import numpy as np
import rigsim
import shots
from harness import weft

SIZE, HFOV = (320, 240), 60
AHEAD = 20, 0, 0


@functools.cache
def sphere():
    """The logarithm of the landscape's light, with its bright parts made far brighter."""
    light = (np.float32(shots.sphere(2048)) / 255) ** 2.2
    return np.log(0.01 + light * (0.4 + 7 * rigsim.luma(light)[..., None] ** 1.5))


def seen(pose=AHEAD, **lens):
    view = shots.camera(pose, **{"size": SIZE, "hfov": HFOV} | lens)
    return np.float32(np.exp(shots.take(sphere(), view)) * view.rays()[1][..., None])


def developed(light, stops=0, noise=0, seed=0):
    values = lightsim.respond(light * 2.0**stops)
    values += noise * np.random.default_rng([seed, 1]).standard_normal(values.shape)
    return np.uint8(np.clip(values + 0.5, 0, 255))


def line(name, stops=None, pose=AHEAD, more=""):
    """A camera's line in a project. Its exposure is not stated without `stops`."""
    exposure = "" if stops is None else f"Eev{10 - stops}"
    return (f"i w{SIZE[0]} h{SIZE[1]} f0 v{HFOV} y{pose[0] - AHEAD[0]} p{pose[1]} r{pose[2]} "
            f'{exposure} {more} n"{name}"\n')


def save(name, picture, stops=None, pose=AHEAD, more=""):
    cv2.imwrite(name, picture)
    return line(name, stops, pose, more)


def bracket(lights, exposures=(0, -2, 2), stated=True, noise=0, prefix="shot", pose=AHEAD, more=""):
    """Saves a shot of each light, or several of one, and returns their lines."""
    lights = lights if isinstance(lights, list) else [lights] * len(exposures)
    return [save(f"{prefix}{index}.png", developed(light, stops, noise, index),
                 stops if stated else None, pose, more)
            for index, (light, stops) in enumerate(zip(lights, exposures))]


def stitch(lines, *options, output="out.png", panorama=f"f0 w{SIZE[0]} h{SIZE[1]} v{HFOV}"):
    """Returns the picture and the messages. The default panorama is the view straight ahead."""
    Path("rig.pto").write_text(f"p {panorama} E10\n" + "".join(lines))
    said = weft("stitch", "rig.pto", "-o", output, *options).stderr
    picture = cv2.imread(output, cv2.IMREAD_UNCHANGED)
    return picture[..., :3] if picture.ndim == 3 else picture, said


def fused(lines, *options, **more):
    picture, said = stitch(lines, *options, **more)
    assert said == ""
    return picture


def stacks_of(lines, *options, **more):
    """The cameras that were fused into another, each with that one's file."""
    words = [text.split() for text in stitch(lines, "-v", *options, **more)[1].splitlines()]
    return {int(found[3]): found[-1] for found in words if "fused" in found}


def stops_off(result, truth, slack=0.15):
    """Each pixel's error, where the darkest usual shot holds the light. The border is left out,
    and so is a small common factor, since no shot shows how bright the last step to white is."""
    error = np.log2(rigsim.luma(result) / rigsim.luma(truth))[12:-12, 12:-12]
    error = error[truth.max(axis=2)[12:-12, 12:-12] < 3.5]
    assert abs(np.median(error)) < slack
    return error - np.median(error)


def disc(centre, radius=14):
    y, x = np.indices(SIZE[::-1])
    return np.hypot(x - centre[0], y - centre[1]) < radius
