#!/usr/bin/env python3
"""What optical flow mends and what it costs, beside no flow and OpenCV's DIS flow."""

import argparse
import contextlib
import itertools
import sys
import tempfile
from dataclasses import astuple
from pathlib import Path

import cv2
import nearsim
import numpy as np
import rigsim
import scenes
import seamscore
from rigsim import Array
from scenes import FOLDER, SAMPLES, WEFT, output_of

MODES = ("none", "flow")
SEEDS = (1, 2, 3)
REAL_PAIRS = {"railtracks": "pano_railtracks/*", "gym": "pairs/gym_*",
              "worktable": "pairs/worktable_*", "guardbar": "pairs/guardbar_*",
              "temple": "pairs/temple/*"}


def film_near(scene: nearsim.Scene, photo: Path) -> Path:
    folder = FOLDER / "-".join(map(str, ["near", photo.stem, *astuple(scene)]))
    if not (folder / "cam1.png").exists() or "figures" not in (folder / "scene.json").read_text():
        nearsim.make(scene, photo, folder, False)
    return folder


def stitch(folder: Path, mode: str, *options: object) -> Path:
    """`mode` is one of --parallax, or "peer"."""
    videos = scenes.cameras(folder, "mp4")
    output = folder / ("weft.mkv" if videos else "weft.png")
    if mode == "peer":
        output_of(sys.executable, Path(__file__).with_name("flow_peer.py"), folder, output)
    else:
        output_of(WEFT, "stitch", folder / "rig.pto", *videos, "--parallax", mode, *options,
                  *(["--codec", "ffvhuff"] if videos else []), "-o", output)
    return output


def means(runs: list[dict[str, float]], *names: str) -> str:
    return " / ".join(f"{np.mean([run.get(name, 0) for run in runs]):.2f}" for name in names)


def tears() -> None:
    print("| torn / torn_figure / flicker | Without flow | With flow | OpenCV's flow |")
    print("|---" * 4 + "|")
    for layout, frames in itertools.product(("dual", "cube6", "ring4"), (1, 12)):
        folders = [film_near(nearsim.Scene(layout, 2048, frames, 2, 2, seed), photo)
                   for photo in scenes.photos() for seed in SEEDS]
        names = ["torn", "torn_figure"] + ["flicker"] * (frames > 1)
        cells = [means([nearsim.score(folder, stitch(folder, mode)) for folder in folders], *names)
                 for mode in MODES + ("peer",) * (frames == 1)]
        print(f"| {layout}, {'video' if frames > 1 else 'still'} | {' | '.join(cells)} |",
              flush=True)


def broken(project: Path, mode: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        output_of(WEFT, "stitch", project, "--width", 1600, "--parallax", mode.replace(
            "peer", "none"), "--dump", folder, "-o", Path(folder, "pano.png"))
        return seamscore.score(Path(folder), mode == "peer")["broken"]


def real_pairs() -> None:
    print("\n| broken | Without flow | With flow | OpenCV's flow |")
    print("|---" * 4 + "|")
    for name, pattern in REAL_PAIRS.items():
        if pictures := sorted(SAMPLES.glob(pattern)):
            project = FOLDER / f"{name}.pto"
            output_of(WEFT, "calibrate", *pictures, "-o", project)
            cells = [str(broken(project, mode)) for mode in MODES + ("peer",)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def aligned() -> None:
    losses = []
    for layout, photo in itertools.product(rigsim.LAYOUTS, scenes.photos()):
        folder = scenes.film(scenes.still(layout), photo)
        plain, bent = (rigsim.score(folder, stitch(folder, mode))["psnr"] for mode in MODES)
        losses.append(plain - bent)
    print(f"\nAn aligned still loses at most {max(losses):.3f} dB.", flush=True)


def matches_when_moved(view: Array, seen: Array, ball: Array) -> bool:
    """Whether some affine warp of the panorama shows the ball as this camera's view does."""
    left, top, width, height = cv2.boundingRect(ball.astype(np.uint8))
    box = np.s_[top:top + height, left:left + width]
    errors = cv2.matchTemplate(seen, view[box], cv2.TM_SQDIFF, mask=ball[box].astype(np.uint8))
    x, y = cv2.minMaxLoc(errors)[2]
    warps = [np.array([[1, 0, x], [0, 1, y]], np.float32)]
    with contextlib.suppress(cv2.error):  # If it does not converge, the shift alone counts.
        warps.append(cv2.findTransformECC(view[box], seen, warps[0].copy(), cv2.MOTION_AFFINE,
                                          (3, 30, 1e-4), None, 1)[1])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return any(rigsim.psnr(cv2.warpAffine(seen, warp, (width, height), flags=flags)[ball[box]],
                           view[ball]) >= rigsim.CUT_BELOW_DB for warp in warps)


def broken_balls(scene: rigsim.Scene, folder: Path, panorama: Path) -> float:
    """rigsim's `cut`, except that a ball may be moved and stretched, as flow is meant to do."""
    photo, rays = cv2.imread(str(folder / "truth.png")), rigsim.panorama_rays(scene.width)
    reach, verdicts = np.arange(-scene.width // 48, scene.width // 48), []
    for frame, picture in enumerate(rigsim.read_frames(panorama, scene.width)):
        for centre in rigsim.ball_centres(scene, frame):
            y, x = np.unravel_index(np.argmax(rays @ centre), rays.shape[:2])
            box = np.ix_(y + reach, (x + reach) % scene.width)
            whole = []
            for camera in rigsim.cameras(scene):
                ball = rigsim.ball_hits(camera.origin, rays[box], centre)
                if ball.any() and camera.sees(rays[box][ball]).all():
                    view = rigsim.backdrop(photo, camera.origin, rays[box], scene.distance)
                    rigsim.paint_ball(view, camera.origin, rays[box], centre)
                    whole.append(
                        matches_when_moved(rigsim.luma(view), rigsim.luma(picture[box]), ball))
            verdicts += [not any(whole)] * (len(whole) > 1)
    return float(np.mean(verdicts))


def balls() -> None:
    print("\n| cut / broken balls / flicker | Centre seams | Without flow | With flow |")
    print("|---" * 4 + "|")
    for layout in ("dual", "cube6"):
        cells = []
        for options in (("none", "--seam", "centre"), ("none",), ("flow",)):
            runs = []
            for photo in scenes.photos():
                scene = scenes.moving(layout, 1536)
                folder = scenes.film(scene, photo)
                panorama = stitch(folder, *options)
                runs.append(rigsim.score(folder, panorama)
                            | {"broken": broken_balls(scene, folder, panorama)})
            cells.append(means(runs, "cut", "broken", "flicker"))
        print(f"| {layout} | {' | '.join(cells)} |", flush=True)


def speed() -> None:
    scenes.print_variant("flow", "Without flow", "With flow")


def main() -> int:
    parts = {part.__name__: part for part in (tears, real_pairs, aligned, balls, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    for name in parser.parse_args().parts or parts:
        parts[name]()
    return 0


if __name__ == "__main__":
    sys.exit(main())
