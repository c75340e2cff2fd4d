#!/usr/bin/env python3
"""Paint the project's own test scene: a town square among hills, as an equirectangular sphere."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from rigsim import Array, panorama_rays


def single(values: object) -> Array:
    return np.array(values, np.float32)


def noise(x: Array, y: Array, seed: int, octaves: int = 5) -> Array:
    """Smooth noise of about -1 to 1, with features one unit wide and finer."""
    grid = np.random.default_rng(seed).uniform(-1, 1, (256, 256)).astype(np.float32)
    total = np.zeros(x.shape, np.float32)
    for octave in range(octaves):
        across, down = (single((axis * 2 ** octave + 17 * octave) % 256) for axis in (x, y))
        total += cv2.remap(grid, across, down, cv2.INTER_CUBIC,
                           borderMode=cv2.BORDER_WRAP) / 1.7**octave
    return total


def mix(under: Array, colour: object, alpha: Array) -> Array:
    return under + (single(colour) - under) * np.clip(alpha, 0, 1)[..., None]


def paint_sky(rays: Array) -> Array:
    up = np.maximum(-rays[..., 1], 0)
    sky = mix(np.full(rays.shape, (235, 215, 190), np.float32), (190, 120, 60), up ** 0.5)
    clouds = noise(2 * rays[..., 0] / (up + 0.2), 2 * rays[..., 2] / (up + 0.2), 1)
    return mix(sky, (245, 243, 240), 1.5 * clouds - 0.2)


def paint_ground(rays: Array) -> Array:
    down = np.maximum(rays[..., 1], 0.01)
    x, z = 4 * rays[..., 0] / down + 0.5, 4 * rays[..., 2] / down + 0.5
    x = x + np.floor(z) / 2
    stones = np.random.default_rng(2).uniform(0.75, 1.1, (64, 64, 1)) * (125, 150, 175)
    ground = single(stones[np.int32(np.floor(x)) % 64, np.int32(np.floor(z)) % 64])
    ground *= 1 + 0.1 * noise(3 * x, 3 * z, 3, 4)[..., None]
    ground = mix(ground, (60, 75, 80), 3 - 50 * np.minimum(x % 1, z % 1))
    return mix(ground, (110, 135, 155), 1.5 - 10 * down)


def paint_town(picture: Array, rays: Array) -> Array:
    level = np.hypot(rays[..., 0], rays[..., 2]) + 1e-6
    east, north, height = rays[..., 0] / level, rays[..., 2] / level, -rays[..., 1] / level
    for ridge, colour in enumerate([(170, 140, 120), (80, 120, 70)]):
        crest = 0.34 - 0.14 * ridge + 0.1 * noise(2 * east + 9, 2 * north + 9, 4 + ridge, 6)
        rock = 1 + 0.12 * noise(40 * east + 30 * height, 40 * north + 50 * height, 6, 4)
        hills = single(colour) * rock[..., None]
        picture = mix(picture, hills, single((height > -0.08) & (height < crest)))
    random, houses = np.random.default_rng(7), 26
    turn = (np.arctan2(east, north) / (2 * np.pi) + 0.5) * houses
    house, across = np.int32(turn) % houses, turn % 1
    floors = (random.integers(2, 7, houses) * (random.random(houses) > 0.2))[house]
    storey = (height + 0.09) / 0.075
    is_house = (storey > 0) & (floors > 0) & (abs(across - 0.5) < 0.46)
    walls = single(random.uniform(90, 235, (houses, 3)) * (0.8, 0.9, 1))[house]
    walls *= 1 + 0.06 * noise(25 * turn, 12 * storey, 8, 3)[..., None]
    pane = np.maximum(abs(across * 4.4 % 1 - 0.7) * 1.3, abs(storey % 1 - 0.55))
    pane = pane + 4 * (across < 0.08)
    walls = mix(mix(walls, (235, 235, 235), single(pane < 0.33)), (85, 60, 45), single(pane < 0.27))
    picture = mix(picture, walls, single(is_house & (storey < floors)))
    tiles = single((50, 75, 165)) * (1 + 0.15 * np.sin(50 * storey))[..., None]
    is_roof = is_house & (storey >= floors) & (storey - floors < 1.4 - 3 * abs(across - 0.5))
    return mix(picture, tiles, single(is_roof))


def paint(path: Path, width: int) -> None:
    rays = panorama_rays(width)
    down = rays[:, 0, 1]
    picture = np.vstack([paint_sky(rays[down <= 0]), paint_ground(rays[down > 0])])
    town = (down > -0.6) & (down < 0.1)
    picture[town] = paint_town(picture[town], rays[town])
    cv2.imwrite(str(path), np.clip(cv2.GaussianBlur(picture, (3, 3), 0.6), 0, 255).astype(np.uint8))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--width", type=int, default=2048)
    arguments = parser.parse_args()
    paint(arguments.output, arguments.width)
