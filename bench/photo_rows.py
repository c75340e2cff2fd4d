#!/usr/bin/env python3
"""Film rows of JPEG photos of a generated scene, in any number and size.

The photos overlap by a quarter, and each is aimed a little off, as by hand. The scene has detail
at every scale, and does not repeat. The folder gets photo0000.jpg and so on, row by row from the
top, and the true rig as truth.pto.
"""

import argparse
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from rigsim import Array, Camera, Layout

OVERLAP = 0.25
WIDEST_LENS = 30
WIDEST_TEXTURE = 18000
TILE = 1024


def plan(count: int, size: tuple[int, int], rows: int = 0, seed: int = 1) -> list[Camera]:
    """The lens is as long as it must be for a row to fit into a ring, which it then closes."""
    rows = rows or max(round(math.sqrt(count / 3)), 1)
    columns = math.ceil(count / rows)
    step = min(WIDEST_LENS * (1 - OVERLAP), 360 / columns, 120 / rows * size[0] / size[1])
    layout = Layout(0, step / (1 - OVERLAP), (0, 0), ())
    random = np.random.default_rng(seed)
    cameras = []
    for row, column in (divmod(index, columns) for index in range(count)):
        aim = [column - (columns - 1) / 2, ((rows - 1) / 2 - row) * size[1] / size[0], 0]
        pose = step * np.array(aim) + random.uniform(-1, 1, 3) * [step / 50, step / 50, 1]
        cameras.append(Camera(layout, *size, tuple(np.round(pose, 4))))
    return cameras


def noise(random: np.random.Generator, width: int, height: int, octaves: int) -> Array:
    """Grey noise about 128, with as much contrast in each octave from two pixels up."""
    size = (width + 1) // 2, (height + 1) // 2
    half = random.integers(100, 157, size[::-1], np.uint8)
    if octaves > 1:
        half = cv2.addWeighted(half, 1, noise(random, *size, octaves - 1), 1, -128)
    return cv2.resize(half, (width, height), interpolation=cv2.INTER_CUBIC)


class Scenery:
    """A band of the sphere. Where the photos are finer than its texture, a tile adds the rest."""

    def __init__(self, cameras: list[Camera], seed: int) -> None:
        random, first = np.random.default_rng(seed), cameras[0]
        self.factor = math.ceil(2 * math.pi * first.focal / WIDEST_TEXTURE)
        width = round(2 * math.pi * first.focal / self.factor)
        self.scale = width / (2 * math.pi)
        reach = max(abs(camera.pose[1]) for camera in cameras) + first.layout.hfov * max(
            first.height / first.width, 1)
        height = 2 * math.ceil(math.radians(min(reach, 90)) * self.scale)
        self.grey = noise(random, width, height, 6)
        self.tints = cv2.merge([noise(random, width // 16, height // 16, 4) for _ in range(3)])
        self.tile = noise(random, TILE, TILE, max(self.factor.bit_length() - 1, 1))
        self.tile_scale = round(width * self.factor / TILE) * TILE / (2 * math.pi)

    def angles(self, camera: Camera) -> tuple[Array, Array]:
        """The longitude and latitude of blocks of `factor` pixels, with a margin of one block."""
        x, y = ((np.arange(-1, side // self.factor + 2) + 0.5) * self.factor - side / 2
                for side in (camera.width, camera.height))
        tilt = Camera(camera.layout, 0, 0, (0, *camera.pose[1:])).rotation
        right, down, ahead = (row[0] * x + row[1] * y[:, None] + row[2] * camera.focal
                              for row in tilt)
        return (np.arctan2(right, ahead) + math.radians(camera.pose[0]),
                np.arctan2(down, np.hypot(right, ahead)))

    def enlarge(self, blocks: Array, camera: Camera) -> Array:
        factor = self.factor
        return cv2.resize(blocks, None, fx=factor, fy=factor)[factor:, factor:][
            :camera.height, :camera.width]

    def photograph(self, camera: Camera) -> Array:
        longitude, latitude = self.angles(camera)

        def look_up(texture: Array) -> Array:
            x = (longitude / (2 * math.pi) % 1) * texture.shape[1]
            y = (latitude * self.scale / len(self.grey) + 0.5) * len(texture)
            return cv2.remap(texture, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR,
                             borderMode=cv2.BORDER_WRAP)

        grey = cv2.cvtColor(look_up(self.grey), cv2.COLOR_GRAY2BGR)
        photo = self.enlarge(cv2.addWeighted(grey, 1, look_up(self.tints), 0.6, -77), camera)
        if self.factor == 1:
            return photo
        maps = [angle * self.tile_scale for angle in (longitude, latitude)]
        maps = [(at - at.min() // TILE * TILE).astype(np.float32) for at in maps]
        tiles = np.tile(self.tile, [int(at.max()) // TILE + 1 for at in maps[::-1]])
        fine = cv2.remap(tiles, *(self.enlarge(at, camera) for at in maps), cv2.INTER_LINEAR)
        return cv2.addWeighted(photo, 1, cv2.cvtColor(fine, cv2.COLOR_GRAY2BGR), 0.5, -64)


def project(cameras: list[Camera], paths: list[Path]) -> str:
    """Its view is equirectangular, at the photos' resolution, and cropped to what they cover."""
    first = cameras[0]
    width = 2 * round(math.pi * first.focal)
    yaws, pitches = (np.radians([camera.pose[axis] for camera in cameras]) * first.focal
                     for axis in (0, 1))
    crop = (max(width / 2 + yaws.min() - 0.45 * first.width, 0),
            min(width / 2 + yaws.max() + 0.45 * first.width, width),
            width / 4 - pitches.max() - 0.4 * first.height,
            width / 4 - pitches.min() + 0.4 * first.height)
    lines = [f"p f2 w{width} h{width // 2} v360 S{','.join(str(round(at)) for at in crop)}"]
    for camera, path in zip(cameras, paths):
        yaw, pitch, roll = camera.pose
        lines.append(f"i w{camera.width} h{camera.height} f0 v{camera.layout.hfov} "
                     f'y{yaw:.4f} p{pitch:.4f} r{roll:.4f} n"{path.name}"')
    return "\n".join(lines) + "\n"


def film(folder: Path, count: int, size: tuple[int, int], rows: int = 0, seed: int = 1,
         threads: int = 1) -> list[Path]:
    """Returns the photos. They are filmed again only if the folder holds another rig."""
    cameras = plan(count, size, rows, seed)
    paths = [folder / f"photo{index:04}.jpg" for index in range(count)]
    truth, text = folder / "truth.pto", project(cameras, paths)
    if truth.exists() and truth.read_text() == text:
        return paths
    folder.mkdir(parents=True, exist_ok=True)
    scenery = Scenery(cameras, seed)

    def take(camera: Camera, path: Path) -> None:
        path.write_bytes(cv2.imencode(".jpg", scenery.photograph(camera),
                                      [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(take, cameras, paths))
    truth.write_text(text)
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--size", default="6000x4000", help="of each photo, as WxH")
    parser.add_argument("--rows", type=int, default=0, help="by default, a third of the columns")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    width, height = map(int, args.size.split("x"))
    film(args.folder, args.count, (width, height), args.rows, args.seed, args.threads)


if __name__ == "__main__":
    main()
