#!/usr/bin/env python3
"""What each lens model costs beside Hugin's, and what the flow gains from known positions."""

import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path

import nearsim
import numpy as np
import parallax
import rigsim
import scenes
from rigsim import Array

# For each layout, models that come close to its lens: the focal length over that lens's, and terms.
MODELS: dict[str, dict[str, tuple[float, str]]] = {
    "dual": {"kannala-brandt": (1, "1e-4 -1e-5"), "mei": (3.0, "2 0.03 0.63 1e-5 1e-5"),
             "double-sphere": (0.797, "-0.2 0.58"), "eucm": (1, "0.63 1.023"),
             "ocamcalib": (1, "1.5707963 1"), "polynomial": (1, "1 1e-4"),
             "extended-mei": (3.0, "2 0.03 0.63 0 0 0 1e-5 1e-5 1e-5")},
    "flat6": {"pinhole": (1, "1e-4 1e-5 1e-5 1e-5")}}


def with_project(folder: Path, name: str, project: str) -> Path:
    """A folder with the same frames, and this project."""
    copy = folder / name
    copy.mkdir(exist_ok=True)
    for frames in scenes.cameras(folder, "yuv"):
        (copy / frames.name).unlink(missing_ok=True)
        (copy / frames.name).symlink_to(frames)
    (copy / "rig.pto").write_text(project)
    return copy


def rivals(scene: rigsim.Scene, model: str) -> list[Path]:
    """The scene through a model, and through Hugin's nearest lens, which fits it just as well."""
    scale, terms = MODELS[scene.layout][model]
    folder, camera = scenes.film(scene, raw=True), rigsim.cameras(scene)[0]
    project, focal = (folder / "rig.pto").read_text(), scale * camera.focal
    modelled = with_project(folder, "model", project + "".join(
        f'#weft camera i{index} model"{model}" focal"{focal} {focal}" terms"{terms}" '
        f'centre"{(camera.width - 1) / 2} {(camera.height - 1) / 2}"\n'
        for index in range(len(rigsim.cameras(scene)))))
    near = json.loads(scenes.output_of(scenes.WEFT, "info", modelled / "rig.pto", "--json"))
    near = near["cameras"][0]
    lens = "f{} v{} a{:.9f} b{:.9f} c{:.9f}".format(
        0 if model == "pinhole" else camera.layout.lens, near["hfov"], *near["distortion"])
    return [modelled, with_project(folder, "hugin", re.sub(r"f\d v[\d.]+", lens, project))]


def speed(device: str) -> None:
    print(f"| 4K on {device}: the model's ms / Hugin's | Fixed view | Moving view | With flow |")
    print("|---" * 4 + "|")
    columns = [("moving", "ms_per_frame"), ("moving", "variant_ms"), ("flow", "variant_ms")]
    for layout, model in [(layout, model) for layout in MODELS for model in MODELS[layout]]:
        folders = rivals(scenes.moving(layout, 3840, 6), model)
        # The two take turns, so that both meet the same machine.
        runs = [(folder, variant, scenes.stitcher_alone(folder, device, frames=40, variant=variant))
                for _, variant, folder in itertools.product(range(3), ("moving", "flow"), folders)]
        cells = [" / ".join(f"{min(run[2][key] for run in runs if run[:2] == (one, variant)):.2f}"
                            for one in folders) for variant, key in columns]
        print(f"| {layout}, {model} | {' | '.join(cells)} |", flush=True)


@dataclass(frozen=True)
class StaggeredCamera(rigsim.Camera):
    rise: float

    @property
    def origin(self) -> Array:
        return super().origin + np.array([0, self.rise * rigsim.RIG_RADIUS, 0], np.float32)


class StaggeredScene(nearsim.Scene):
    """Every second camera stands higher, so that baselines run at a slant to the overlaps."""

    @property
    def cameras(self) -> list[rigsim.Camera]:
        return [StaggeredCamera(camera.layout, camera.width, camera.height, camera.pose,
                                index % 2 * 2 - 1) for index, camera in enumerate(super().cameras)]


def position_lines(scene: nearsim.Scene) -> str:
    return "".join(f'#weft camera i{index} position"{" ".join(map(str, camera.origin))}"\n'
                   for index, camera in enumerate(scene.cameras))


def scores(scene: nearsim.Scene, photo: Path) -> list[dict[str, float]]:
    """The scores with flow, without the positions and with them."""
    folder = scenes.FOLDER / "positions"
    nearsim.make(scene, photo, folder, False)
    found = [nearsim.score(folder, parallax.stitch(folder, "flow"))]
    with open(folder / "rig.pto", "a") as project:
        project.write(position_lines(scene))
    found.append(nearsim.score(folder, parallax.stitch(folder, "flow")))
    for video in folder.glob("cam*"):
        video.unlink()
    return found


def positions(_: str) -> None:
    print("\n| torn / torn_figure / flicker | Positions unknown | Known |\n" + "|---" * 3 + "|")
    for kind, layout, frames in itertools.product((nearsim.Scene, StaggeredScene),
                                                  ("dual", "ring4"), (1, 12)):
        runs = [scores(kind(layout, 2048, frames, 2, 2, seed), photo)
                for seed, photo in enumerate(scenes.photos(), 1)]
        cells = [parallax.means(list(side), "torn", "torn_figure", "flicker")
                 for side in zip(*runs)]
        print(f"| {layout}{', staggered' * (kind is StaggeredScene)}, "
              f"{'video' if frames > 1 else 'still'} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    scenes.run_parts(__doc__, speed, positions)
