#!/usr/bin/env python3
"""Film a known scene with a virtual camera rig, and score a panorama stitched from it.

    rigsim.py make PHOTO DIR [options]    cameras' files, rig.pto and truth.png in DIR
    rigsim.py score DIR PANORAMA          one line of JSON

PHOTO is a full 360x180 equirectangular picture. The score looks at the panorama's pixels
alone, so it judges any stitcher. Needs numpy, OpenCV's Python module and ffmpeg.

Scores (on luma, except banding):
  psnr     dB against the scene seen from the rig's centre (meaningful without parallax)
  banding  RMS of the slowly varying error once each colour's overall gain is taken out
  holes    pixels that are black in the panorama and bright in the scene
  cut      fraction of the balls inside an overlap that match no single camera's view of them
  flicker  pixels per million that jump by over 16 levels between frames, balls left out
"""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Callable, Iterator

import cv2
import numpy as np
import sim_command

Array = np.ndarray


@dataclass(frozen=True)
class Layout:
    lens: int  # Hugin's lens type: 0 rectilinear, 2 circular fisheye, 3 full-frame fisheye
    hfov: float
    size: tuple[float, float]  # of one camera, as a fraction of the panorama's width
    poses: tuple[tuple[float, float, float], ...]  # yaw, pitch, roll in degrees


LAYOUTS = {
    "dual": Layout(2, 200, (1 / 2, 1 / 2), ((0, 0, 0), (180, 0, 0))),
    "ring4": Layout(2, 190, (1 / 2, 1 / 2), tuple((y, 0, 0) for y in (0, 90, 180, -90))),
    "cube6": Layout(3, 140, (1 / 2, 3 / 8), ((0, 0, 0), (90, 0, 90), (180, 0, 0),
                                             (-90, 0, 90), (0, 90, 90), (0, -90, 90))),
    "flat6": Layout(0, 115, (1 / 2, 1 / 2), ((0, 0, 0), (90, 0, 0), (180, 0, 0),
                                             (-90, 0, 0), (0, 90, 0), (0, -90, 0))),
}
RIG_RADIUS = 0.04  # metres from the rig's centre to each lens
BALL_DISTANCE, BALL_RADIUS = 1.6, 0.09
BALL_DEGREES_PER_FRAME = 1.5
CUT_BELOW_DB = 23.0  # resampling alone leaves a whole ball above 24 dB


@dataclass(frozen=True)
class Scene:
    layout: str
    width: int
    frames: int
    balls: int
    distance: float
    exposure: float
    noise: float
    seed: int
    tint: float = 0
    vignette: float = 0
    rim: float = 0


@dataclass(frozen=True)
class Camera:
    layout: Layout
    width: int
    height: int
    pose: tuple[float, ...]  # yaw, pitch, roll

    @property
    def rotation(self) -> Array:
        """Camera to world; x is right, y is down, z is forward."""
        turns = np.radians(self.pose)[:, None] * [[0, 1, 0], [1, 0, 0], [0, 0, 1]]
        yaw, pitch, roll = (cv2.Rodrigues(turn)[0] for turn in turns)
        return (yaw @ pitch @ roll).astype(np.float32)

    @property
    def origin(self) -> Array:
        return self.rotation[:, 2] * RIG_RADIUS

    @property
    def focal(self) -> float:
        half = np.radians(self.layout.hfov) / 2
        return float(self.width / 2 / (np.tan(half) if self.layout.lens == 0 else half))

    def rays(self) -> tuple[Array, Array]:
        """Each pixel's direction in the world, and whether the lens lights that pixel."""
        y, x = np.indices((self.height, self.width), np.float32)
        x, y = x - (self.width - 1) / 2, y - (self.height - 1) / 2
        r = np.hypot(x, y)
        angle = np.arctan(r / self.focal) if self.layout.lens == 0 else r / self.focal
        rays = np.dstack([x / r * np.sin(angle), y / r * np.sin(angle), np.cos(angle)])
        lit = (r <= self.width / 2 + 2) | (self.layout.lens != 2)
        return rays.astype(np.float32) @ self.rotation.T, lit

    def sees(self, rays: Array) -> Array:
        local = rays @ self.rotation
        angle = np.arccos(np.clip(local[..., 2], -1, 1))
        if self.layout.lens == 2:
            return angle < np.radians(self.layout.hfov) / 2
        r = self.focal * (np.tan(np.minimum(angle, 1.5)) if self.layout.lens == 0 else angle)
        scale = r / np.maximum(np.hypot(local[..., 0], local[..., 1]), 1e-9)
        return (abs(local[..., 0]) * scale < self.width / 2) & (
            abs(local[..., 1]) * scale < self.height / 2)


def cameras(scene: Scene) -> list[Camera]:
    """The layout's cameras, each mounted up to two degrees off, as on a real rig."""
    layout = LAYOUTS[scene.layout]
    rng = np.random.default_rng(scene.seed)
    width, height = (round(scene.width * fraction / 2) * 2 for fraction in layout.size)
    return [Camera(layout, width, height, tuple(np.round(pose + rng.uniform(-2, 2, 3), 3)))
            for pose in layout.poses]


def ball_centres(scene: Scene, frame: int) -> list[Array]:
    rng = np.random.default_rng(scene.seed + 1)
    centres = []
    for index in range(scene.balls):
        yaw = np.radians(360 * (index + rng.uniform(0, 0.5)) / scene.balls
                         + frame * BALL_DEGREES_PER_FRAME)
        pitch = np.radians(rng.uniform(-20, 20))
        direction = [np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)]
        centres.append(np.array(direction, np.float32) * BALL_DISTANCE)
    return centres


def panorama_rays(width: int) -> Array:
    y, x = (np.indices((width // 2, width), np.float32) + 0.5) * np.float32(2 * np.pi / width)
    lon, lat = x - np.float32(np.pi), y - np.float32(np.pi / 2)
    return np.dstack([np.sin(lon) * np.cos(lat), np.sin(lat), np.cos(lon) * np.cos(lat)])


def backdrop(photo: Array, origin: Array, rays: Array, distance: float) -> Array:
    """The photo, painted on a sphere of this radius (0: infinitely far), seen along the rays."""
    if distance:
        along = rays @ origin
        reach = np.sqrt(along**2 - origin @ origin + distance**2) - along
        rays = (origin + rays * reach[..., None]) / distance
    height, width = photo.shape[:2]
    x = (np.arctan2(rays[..., 0], rays[..., 2]) / (2 * np.pi) + 0.5) * width - 0.5
    y = (np.arcsin(np.clip(rays[..., 1], -1, 1)) / np.pi + 0.5) * height - 0.5
    padded = np.pad(photo, ((4, 4), (0, 0), (0, 0)), "edge")
    return cv2.remap(padded, np.float32(x), np.float32(y + 4), cv2.INTER_LANCZOS4,
                     borderMode=cv2.BORDER_WRAP)


def ball_hits(origin: Array, rays: Array, centre: Array) -> Array:
    offset = centre - origin
    return rays @ offset > np.sqrt(offset @ offset - BALL_RADIUS**2)


def paint_ball(image: Array, origin: Array, rays: Array, centre: Array) -> None:
    hit = ball_hits(origin, rays, centre)
    offset = centre - origin
    along = rays[hit] @ offset
    depth = along - np.sqrt(np.maximum(along**2 - offset @ offset + BALL_RADIUS**2, 0))
    normal = (rays[hit] * depth[:, None] - offset) / BALL_RADIUS
    x, y, z = normal.T
    shade = 0.5 + 0.25 * np.sin(7 * x + 5 * z) + 0.25 * np.sin(6 * y)
    image[hit] = shade[:, None] * [120, 210, 160] + [10, 15, 80]


def ball_window(origin: Array, rays: Array, centre: Array) -> tuple[slice, slice]:
    """The rows and columns that hold every pixel of a ball, found from a coarse grid of rays."""
    step, offset = 4, centre - origin
    coarse = rays[::step, ::step]
    # The ball is widened by three of the grid's largest steps, so that it covers whole cells.
    row = coarse[len(coarse) // 2]
    slack = 3 * np.linalg.norm(np.diff(row, axis=0), axis=1).max()
    distance = np.linalg.norm(offset)
    near = coarse @ offset > distance * np.cos(min(np.arcsin(BALL_RADIUS / distance) + slack, 3))
    rows, columns = (step * np.flatnonzero(near.any(axis)) for axis in (1, 0))
    if not rows.size:
        return slice(0), slice(0)
    return slice(rows[0], rows[-1] + step), slice(columns[0], columns[-1] + step)


def film(scene: Scene, photo: Array, camera: Camera, index: int) -> Iterator[Array]:
    rng = np.random.default_rng([scene.seed, index])
    stops = scene.exposure * (-1) ** index * rng.uniform(0.5, 1)
    gains = 2 ** (stops - scene.exposure) * (1 - 2 * scene.tint * rng.uniform(0, 1, 3))
    y, x = np.indices((camera.height, camera.width), np.float32)
    reach = np.hypot(2 * x - camera.width, 2 * y - camera.height) / np.hypot(*x.shape)
    outward = np.hypot(2 * x - camera.width, 2 * y - camera.height) / camera.width
    edge = np.clip(5 * outward - 4, 0, 1)[..., None] ** 1.5 * [0.7, 0.8, 1]
    shading = (1 - scene.vignette * reach[..., None] ** 2) * (1 - scene.rim * edge)
    # The light only ever darkens, so nothing clips.
    light = np.float32((gains * shading) ** (1 / 2.2))
    rays, lit = camera.rays()
    origin, mask = camera.origin, np.uint8(lit)
    still = backdrop(photo, origin, rays, scene.distance).astype(np.float32)
    image = np.empty_like(still)
    for frame in range(scene.frames):
        np.copyto(image, still)
        for centre in ball_centres(scene, frame):
            window = ball_window(origin, rays, centre)
            paint_ball(image[window], origin, rays[window], centre)
        image *= light
        if scene.noise:
            image += cv2.merge([scene.noise * rng.standard_normal(lit.shape, np.float32)] * 3)
        image += 0.5
        picture = np.clip(image, 0, 255, out=image).astype(np.uint8)
        yield cv2.bitwise_and(picture, picture, mask=mask)


def write_video(path: Path, camera: Camera, frames: Iterator[Array]) -> None:
    command = (f"ffmpeg -v error -y -f rawvideo -pix_fmt bgr24 -s {camera.width}x{camera.height} "
               "-r 30 -i - -vf scale=out_color_matrix=bt709:flags=accurate_rnd -pix_fmt yuv420p "
               "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv "
               "-c:v libx264 -preset ultrafast -crf 12").split()
    with subprocess.Popen([*command, str(path)], stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for frame in frames:
            encoder.stdin.write(frame.tobytes())
    if encoder.returncode:
        raise SystemExit(f"ffmpeg could not write {path}")


def write_nv12(path: Path, frames: Iterator[Array]) -> None:
    with path.open("wb") as file:
        for frame in frames:
            y, u, v = np.split(cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420).ravel(),
                               [frame.size // 3, frame.size * 5 // 12])
            file.write(y.tobytes() + np.stack([u, v], axis=1).tobytes())


Filming = Callable[[Scene, Array, Camera, int], Iterator[Array]]


def record(scene: Scene, photo: Array, folder: Path, raw: bool, filming: Filming,
           index: int) -> None:
    camera = cameras(scene)[index]
    later = filming(scene, photo, camera, index)
    first = next(later)
    cv2.imwrite(str(folder / f"cam{index}.png"), first)
    if raw:
        write_nv12(folder / f"cam{index}.yuv", chain([first], later))
    elif scene.frames > 1:
        write_video(folder / f"cam{index}.mp4", camera, chain([first], later))


def make(scene: Scene, source: Path, folder: Path, raw: bool, filming: Filming = film) -> None:
    photo = cv2.imread(str(source))
    if photo is None:
        raise SystemExit(f"cannot read {source}")
    shrink = cv2.INTER_AREA if photo.shape[1] > scene.width else cv2.INTER_CUBIC
    photo = cv2.resize(photo, (scene.width, scene.width // 2), interpolation=shrink)
    folder.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / "truth.png"), photo)
    lines = [f'p f2 w{scene.width} h{scene.width // 2} v360 n"TIFF_m"', "m i0"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(record, scene, photo, folder, raw, filming),
                      range(len(cameras(scene)))))
    for index, camera in enumerate(cameras(scene)):
        yaw, pitch, roll = camera.pose
        crop = f" S0,{camera.width},0,{camera.height}" if camera.layout.lens == 2 else ""
        lines.append(f"i w{camera.width} h{camera.height} f{camera.layout.lens} "
                     f'v{camera.layout.hfov} y{yaw} p{pitch} r{roll}{crop} n"cam{index}.png"')
    (folder / "rig.pto").write_text("\n".join(lines) + "\n")
    (folder / "scene.json").write_text(json.dumps(asdict(scene)))


def read_frames(path: Path, width: int) -> Iterator[Array]:
    command = ["ffmpeg", "-v", "error", "-i", str(path), "-sws_flags",
               "accurate_rnd+full_chroma_int", "-f", "rawvideo", "-pix_fmt", "bgr24", "-"]
    size = width * (width // 2) * 3
    with subprocess.Popen(command, stdout=subprocess.PIPE) as decoder:
        assert decoder.stdout
        while data := decoder.stdout.read(size):
            if len(data) < size:
                raise SystemExit(f"{path} is not {width}x{width // 2}")
            yield np.frombuffer(data, np.uint8).reshape(-1, width, 3)


def luma(image: Array) -> Array:
    return image.astype(np.float32) @ np.array([0.0722, 0.7152, 0.2126], np.float32)


def psnr(a: Array, b: Array) -> float:
    return float(10 * np.log10(255**2 / max(np.mean((a - b) ** 2), 1e-9)))


def is_cut(scene: Scene, photo: Array, rays: Array, seen: Array, centre: Array) -> bool | None:
    """Whether the pixels around a ball match no one camera; None outside the overlaps."""
    rig = cameras(scene)
    covered = np.any([ball_hits(camera.origin, rays, centre) for camera in rig
                      if camera.sees(centre / BALL_DISTANCE)], axis=0)
    rays, seen = rays[covered][None], seen[covered][None]
    whole = [camera for camera in rig if camera.sees(rays).all()]
    if len(whole) < 2:
        return None
    matches = []
    for camera in whole:
        view = backdrop(photo, camera.origin, rays, scene.distance)
        paint_ball(view, camera.origin, rays, centre)
        matches.append(psnr(luma(view), seen))
    return max(matches) < CUT_BELOW_DB


def score(folder: Path, panorama: Path) -> dict[str, float]:
    scene = Scene(**json.loads((folder / "scene.json").read_text()))
    photo = cv2.imread(str(folder / "truth.png"))
    truth, rays = luma(photo), panorama_rays(scene.width)
    result: dict[str, float] = {}
    jumps: list[float] = []
    cuts, previous, count = [], None, 0
    for count, frame in enumerate(read_frames(panorama, scene.width), 1):
        seen = luma(frame)
        calm = np.ones(seen.shape, bool)
        for centre in ball_centres(scene, count - 1):
            near = rays @ (centre / BALL_DISTANCE) > np.cos(np.radians(9))
            calm &= ~near
            cuts.append(is_cut(scene, photo, rays[near], seen[near], centre))
        if previous is None:
            gains = photo[calm].sum(axis=0) / np.maximum(frame[calm].sum(axis=0), 1)
            error = (frame * gains - photo) * calm[..., None]
            coarse = cv2.resize(error, (64, 32), interpolation=cv2.INTER_AREA)
            result = {"psnr": psnr(seen[calm], truth[calm]),
                      "banding": float(np.sqrt(np.mean(coarse**2))),
                      "holes": int(np.sum((seen < 2) & (cv2.erode(truth, np.ones((9, 9))) > 60)))}
        else:
            jumps.append(1e6 * np.mean((abs(seen - previous) > 16) & calm))
        previous = seen
    if not count:
        raise SystemExit(f"{panorama} holds no picture")
    judged = [cut for cut in cuts if cut is not None]
    if judged:
        result |= {"cut": float(np.mean(judged)), "balls_judged": len(judged)}
    if jumps:
        result["flicker"] = float(np.mean(jumps))
    return {"frames": count} | {name: round(value, 3) for name, value in result.items()}


def main() -> None:
    parser, maker = sim_command.parsers(__doc__, LAYOUTS, "cube6", 2048)
    maker.add_argument("--frames", type=int, default=1, help="over 1: also camN.mp4")
    maker.add_argument("--balls", type=int, default=0, help="near objects that circle the rig")
    maker.add_argument("--distance", type=float, default=0, help="metres to the scene; 0: infinite")
    maker.add_argument("--exposure", type=float, default=0, help="stops each camera may be off")
    maker.add_argument("--tint", type=float, default=0, help="relative error of each colour's gain")
    maker.add_argument("--vignette", type=float, default=0, help="light lost in a corner, 0 to 1")
    maker.add_argument("--rim", type=float, default=0, help="red light lost at a circle's rim")
    maker.add_argument("--raw", action="store_true", help="camN.yuv (NV12, BT.601); no ffmpeg")
    maker.add_argument("--noise", type=float, default=0, help="sensor noise, 8-bit levels")
    args = parser.parse_args()
    if args.verb == "make":
        make(Scene(**{name: getattr(args, name) for name in Scene.__annotations__}),
             args.photo, args.folder, args.raw)
    else:
        print(json.dumps(score(args.folder, args.panorama)))


if __name__ == "__main__":
    main()
