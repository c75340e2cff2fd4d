#!/usr/bin/env python3
"""Film a scene with strong parallax, and count the tears in a panorama stitched from it.

    nearsim.py make PHOTO DIR [options]    cameras' files and rig.pto in DIR
    nearsim.py score DIR PANORAMA          one line of JSON

The photo is painted on a lumpy room, 0.7 to 6 m away. Figures, each wider than an overlap and
painted with a part of the photo, walk round the rig at 0.6 m. The rigs are rigsim.py's.

A small window of the true scene, as seen from the rig's centre, is whole if the panorama shows some
affine warp of it. So a smooth stretch costs nothing, while a break, a ghost or a lost strip does.

Scores, of the windows in overlaps that have detail:
  torn         per cent that are not whole, away from the figures
  torn_figure  the same, inside the figures
  flicker      pixels per million that jump by over 16 levels between frames, away from the figures
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Iterator

import cv2
import numpy as np

import rigsim
import sim_command
from rigsim import Array, Camera

NEAREST, FARTHEST = 0.7, 6.0
FIGURE_DISTANCE, FIGURE_RADIUS, FIGURE_DEGREES_PER_FRAME = 0.9, 0.3, 3.0
FIGURE_ANGLE = float(np.arcsin(FIGURE_RADIUS / FIGURE_DISTANCE))
WINDOW_DEGREES, SEARCH_DEGREES = 4.5, 6.0
LEAST_DETAIL = 4.0  # RMS of a window's luma, once its slope is taken out
WHOLE_ABOVE = 0.9  # correlation
FRAMES_JUDGED = 4


@dataclass(frozen=True)
class Scene:
    layout: str
    width: int
    frames: int
    figures: int
    noise: float
    seed: int

    @property
    def cameras(self) -> list[Camera]:
        return rigsim.cameras(rigsim.Scene(self.layout, self.width, 1, 0, 0, 0, 0, self.seed))

    def figure_centres(self, frame: int) -> list[Array]:
        yaws = np.radians(80 + 360 * np.arange(self.figures) / max(self.figures, 1)
                          + frame * FIGURE_DEGREES_PER_FRAME)
        return [np.array([np.sin(yaw), 0, np.cos(yaw)], np.float32) * FIGURE_DISTANCE
                for yaw in yaws]


def room_distance(scene: Scene, directions: Array) -> Array:
    waves = np.random.default_rng(scene.seed + 2).normal(0, 2.5, (4, 4)).astype(np.float32)
    lumps = np.tanh(np.sin(directions @ waves[:3] + waves[3]).sum(axis=-1) / 1.5)
    return 1 / (1 / FARTHEST + (lumps + 1) / 2 * (1 / NEAREST - 1 / FARTHEST))


def room(scene: Scene, photo: Array, origin: Array, rays: Array) -> Array:
    directions = rays
    for _ in range(4):
        points = origin + rays * room_distance(scene, directions)[..., None]
        directions = points / np.linalg.norm(points, axis=-1, keepdims=True)
    return rigsim.backdrop(photo, origin, directions, 0)


def with_figures(scene: Scene, photo: Array, behind: Array, origin: Array, rays: Array,
                 frame: int) -> Array:
    image = behind.copy()
    height, width = photo.shape[:2]
    for index, centre in enumerate(scene.figure_centres(frame)):
        offset = centre - origin
        along = rays @ offset
        inside = np.maximum(along, 0) ** 2 - offset @ offset + FIGURE_RADIUS**2
        hit = inside > 0
        normal = (rays[hit] * (along[hit] - np.sqrt(inside[hit]))[:, None] - offset) / FIGURE_RADIUS
        across = normal @ np.cross([0, 1, 0], centre / FIGURE_DISTANCE)
        reach = 1.2 * FIGURE_ANGLE * width / (2 * np.pi)
        x, y = (np.zeros(hit.shape, np.float32) for _ in "xy")
        x[hit] = width * (0.3 + 0.37 * index) % width + across * reach
        y[hit] = height * 0.52 + normal[:, 1] * reach
        image[hit] = cv2.remap(photo, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)[hit]
    return image


def film(scene: Scene, photo: Array, camera: Camera, index: int) -> Iterator[Array]:
    rng = np.random.default_rng([scene.seed, index])
    rays, lit = camera.rays()
    behind = room(scene, photo, camera.origin, rays)
    for frame in range(scene.frames):
        image = with_figures(scene, photo, behind, camera.origin, rays, frame)
        noise = scene.noise * rng.standard_normal(lit.shape, np.float32)[..., None]
        yield (np.clip(image + noise + 0.5, 0, 255) * lit[..., None]).astype(np.uint8)


def make(scene: Scene, source: Path, folder: Path, raw: bool) -> None:
    rigsim.make(rigsim.Scene(scene.layout, scene.width, 1, 0, 0, 0, 0, scene.seed), source,
                folder, False)
    photo = cv2.imread(str(folder / "truth.png"))
    for index, camera in enumerate(scene.cameras):
        cv2.imwrite(str(folder / f"cam{index}.png"), next(film(scene, photo, camera, index)))
        if raw:
            rigsim.write_nv12(folder / f"cam{index}.yuv", film(scene, photo, camera, index))
        elif scene.frames > 1:
            rigsim.write_video(folder / f"cam{index}.mp4", camera,
                               film(scene, photo, camera, index))
    (folder / "scene.json").write_text(json.dumps(asdict(scene)))


def detail(window: Array) -> float:
    y, x = np.indices(window.shape)
    plane = np.stack([x.ravel(), y.ravel(), np.ones(x.size)], axis=1)
    slope = np.linalg.lstsq(plane, window.ravel(), rcond=None)[0]
    return float(np.std(window.ravel() - plane @ slope))


def is_whole(window: Array, surroundings: Array) -> bool:
    best = cv2.matchTemplate(surroundings, window, cv2.TM_CCOEFF_NORMED).max()
    if best > WHOLE_ABOVE:
        return True
    for stretch in (1, 0.8, 1.25):  # the search for a warp needs a start near it
        wide = cv2.resize(window, None, fx=stretch, fy=1)
        x, y = cv2.minMaxLoc(cv2.matchTemplate(surroundings, wide, cv2.TM_CCOEFF_NORMED))[3]
        try:
            best, _ = cv2.findTransformECC(window, surroundings,
                                           np.array([[stretch, 0, x], [0, 1, y]], np.float32),
                                           cv2.MOTION_AFFINE, (3, 30, 1e-3), None, 1)
        except cv2.error:  # it did not converge
            continue
        if best > WHOLE_ABOVE:
            return True
    return False


def judge(scene: Scene, seen: Array, truth: Array, where: Array) -> list[bool]:
    """Whether each window with detail, centred on a pixel of `where`, is whole."""
    half, search = (round(degrees * scene.width / 360)
                    for degrees in (WINDOW_DEGREES / 2, SEARCH_DEGREES))
    pad = half + search
    seen, truth = (np.pad(cv2.GaussianBlur(picture, (0, 0), scene.width / 2048), pad, "wrap")
                   for picture in (seen, truth))

    def around(picture: Array, y: int, x: int, reach: int) -> Array:
        return picture[y + pad - reach:y + pad + reach, x + pad - reach:x + pad + reach]

    return [is_whole(around(truth, y, x, half), around(seen, y, x, pad))
            for y, x in np.argwhere(where[::half, ::half]) * half
            if detail(around(truth, y, x, half)) > LEAST_DETAIL]


def score(folder: Path, panorama: Path) -> dict[str, float]:
    scene = Scene(**json.loads((folder / "scene.json").read_text()))
    photo, rays = cv2.imread(str(folder / "truth.png")), rigsim.panorama_rays(scene.width)
    overlap = np.sum([camera.sees(rays) for camera in scene.cameras], axis=0) > 1
    overlap &= abs(rays[..., 1]) < 0.8
    verdicts: dict[str, list[bool]] = {"torn": [], "torn_figure": []}
    jumps: list[float] = []
    previous, count = None, 0
    for count, frame in enumerate(rigsim.read_frames(panorama, scene.width), 1):
        seen, nearness = rigsim.luma(frame), np.full(overlap.shape, -1, np.float32)
        for centre in scene.figure_centres(count - 1):
            nearness = np.maximum(nearness, rays @ centre / FIGURE_DISTANCE)
        calm = nearness < np.cos(FIGURE_ANGLE + np.radians(12))
        if previous is not None:
            jumps.append(1e6 * np.mean((abs(seen - previous) > 16) & calm))
        previous = seen
        if (scene.frames - count) % -(-scene.frames // FRAMES_JUDGED) == 0:
            truth = rigsim.luma(with_figures(scene, photo, photo, np.zeros(3, np.float32), rays,
                                             count - 1))
            inside = nearness > np.cos(FIGURE_ANGLE - np.radians(6))
            verdicts["torn_figure"] += judge(scene, seen, truth, overlap & inside)
            if count == scene.frames:
                verdicts["torn"] += judge(scene, seen, truth, overlap & calm)
    if count != scene.frames:
        raise SystemExit(f"{panorama} has {count} frames, not {scene.frames}")
    result = {name: 100 * (1 - float(np.mean(whole)))
              for name, whole in verdicts.items() if whole}
    result |= {"flicker": float(np.mean(jumps))} if jumps else {}
    return {"windows": sum(map(len, verdicts.values()))} | {
        name: round(value, 2) for name, value in result.items()}


def main() -> None:
    parser, maker = sim_command.parsers(__doc__, rigsim.LAYOUTS, "dual", 2048)
    maker.add_argument("--frames", type=int, default=1, help="over 1: also camN.mp4")
    maker.add_argument("--figures", type=int, default=2)
    maker.add_argument("--noise", type=float, default=2, help="sensor noise, 8-bit levels")
    maker.add_argument("--raw", action="store_true",
                       help="camN.yuv (NV12, BT.601); needs no ffmpeg")
    args = parser.parse_args()
    if args.verb == "make":
        make(Scene(**{name: getattr(args, name) for name in Scene.__annotations__}),
             args.photo, args.folder, args.raw)
    else:
        print(json.dumps(score(args.folder, args.panorama)))


if __name__ == "__main__":
    main()
