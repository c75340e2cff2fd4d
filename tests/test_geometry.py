"""The lens models beside OpenCV's, and the command's options for lenses, masks and positions."""

import ctypes
import json
import re
from pathlib import Path

import cv2
import geometry
import nearsim
import numpy as np
import pytest
import rigsim
import ring
from filming import film
from harness import library, weft
from importing import camchain
from shots import painted
from test_rig import Rig

K = np.array([[410, 0, 650], [0, 395, 470], [0, 0, 1.0]])
ORIGIN = np.zeros(3)
OPENCV = {
    "pinhole": (12, lambda rays, terms: cv2.projectPoints(rays, ORIGIN, ORIGIN, K, terms)),
    "kannala-brandt": (4, lambda rays, terms: cv2.fisheye.projectPoints(rays, ORIGIN, ORIGIN, K,
                                                                        terms)),
    "mei": (5, lambda rays, terms: cv2.omnidir.projectPoints(rays, ORIGIN, ORIGIN, K, terms[0],
                                                             terms[1:]))}


@pytest.mark.parametrize("model", OPENCV)
def test_a_model_agrees_with_opencv(model):
    random, (count, project) = np.random.default_rng(1), OPENCV[model]
    for _ in range(10):
        terms = random.uniform(-0.01, 0.01, count)
        terms[0] = random.uniform(0.5, 2) if model == "mei" else random.uniform(-0.1, 0.1)
        rig = Rig('i w1280 h960\n#weft camera i0 focal"410 395" centre"650 470" '
                  f'model"{model}" terms"{" ".join(map(repr, terms.tolist()))}"\n')
        rays = random.uniform([-0.7, -0.7, 0.9 if model == "pinhole" else 0.4], [0.7, 0.7, 1],
                              (1, 20, 3))
        for ray, expected in zip(rays[0], project(rays, terms)[0].reshape(-1, 2)):
            found = [ctypes.c_double(), ctypes.c_double()]
            assert library().weft_rig_from_direction(rig.handle, 0, ray.ctypes,
                                                     *map(ctypes.byref, found)) & 1
            assert np.allclose([value.value for value in found], expected, rtol=0, atol=1e-6)


@pytest.fixture
def dual(tmp_path, monkeypatch):
    """Two fisheyes in a room of 1 m, with Kalibr's file. Returns the words that stitch them."""
    monkeypatch.chdir(film(tmp_path, "dual", distance=1))
    cameras = rigsim.cameras(rigsim.Scene("dual", 512, 1, 0, 1, 0, 0, 1))
    Path("chain.yaml").write_text(camchain(cameras))
    yaw, pitch, roll = cameras[0].pose
    return ["cam0.png", "cam1.png", "--size", "512x256", "--parallax", "none", "--yaw", -yaw,
            "--pitch", -pitch, "--roll", -roll]


def psnr(name):
    return rigsim.psnr(ring.read(name)[..., :3], ring.read("truth.png"))


@pytest.mark.sanitize
def test_cameras_meet_at_the_distance_and_a_saved_project_keeps_all(dual):
    weft("stitch", "--rig", "chain.yaml", *dual, "-o", "far.png")
    weft("stitch", "chain.yaml", *dual, "--distance", 1, "-o", "near.png")
    assert psnr("near.png") > psnr("far.png") + 3
    # A mask that keeps the corners does not stand for the circle.
    ring.write("white.png", np.full((8, 8), 255, np.uint8))
    weft("calibrate", "--rig", "chain.yaml", *dual, "--distance", 1, "--mask", "white.png", "-o",
         "saved.pto")
    weft("stitch", "saved.pto", "-o", "saved.png")
    assert ring.distance(ring.read("saved.png"), ring.read("near.png")) == 0
    side = ring.read("cam0.png").shape[0]
    for camera in json.loads(weft("info", "saved.pto", "--json").stdout)["cameras"]:
        assert 0.95 * side < camera["crop"]["right"] - camera["crop"]["left"] < side + 4


@pytest.mark.sanitize
def test_a_mask_leaves_out_what_is_dark_in_it(dual):
    mask = np.full((64, 64), 255, np.uint8)
    ring.write("white.png", mask)
    mask[28:36, 28:36] = 0
    ring.write("hole.png", mask)
    weft("stitch", "rig.pto", "--mask", "white.png", "--mask", "hole.png", "--pix-fmt", "rgba",
         "-o", "out.png")
    alpha = ring.read("out.png")[..., 3]
    assert alpha[128, 0] == 0 and alpha[:, 40:-40].min() == 255


@pytest.mark.parametrize("option", ["--rig", "--lens-file"])
def test_one_lens_without_a_size_looks_ahead(dual, option):
    side = ring.read("cam0.png").shape[0]
    focal, middle = side / np.radians(200), (side - 1) / 2
    Path("lens.yaml").write_text(f"K: {[focal, 0, middle, 0, focal, middle, 0, 0, 1]}\n"
                                 "D: [0, 0, 0, 0]\ndistortion_model: equidistant\n")
    weft("stitch", option, "lens.yaml", "cam0.png", *dual[2:], "-o", "out.png")
    front = np.s_[96:160, 224:288]
    assert rigsim.psnr(ring.read("out.png")[front], ring.read("truth.png")[front]) > 24


@pytest.mark.parametrize("words, status, message", [
    ("--rig chain.yaml --distance 0.01", 2, "from the rig's origin, so the distance must be more"),
    ("--rig rig.pto --distance 2", 0, "no positions, so the distance has no effect"),
    ("--rig chain.yaml --projection ground", 1, "no position above the ground"),
    ("--rig chain.yaml --extent 4x4", 2, "for the ground projection alone"),
    ("--rig rig.pto --mask truth.png", 1, "truth.png: this mask is 512x256"),
    ("--rig rig.pto" + " --mask cam0.png" * 3, 2, "3 masks for 2 cameras"),
    ("--rig rig.pto --mask out.png", 2, "both an input and an output"),
    ("--rig rig.pto --lens-file chain.yaml --lens-file chain.yaml", 2, "4 lenses for 2 cameras"),
    ("--rig chain.yaml --refine-lenses", 2, "refined only from a lens file"),
    ("--ground-points points.csv", 2, "give the lenses")])
def test_options_that_do_not_fit(dual, words, status, message):
    said = weft("stitch", *dual[:2], *words.split(), "-o", "out.png", "--dry-run", status=status)
    assert re.search(message, said.stderr)


def test_the_flow_follows_a_slanted_baseline(tmp_path):
    scene = geometry.StaggeredScene("dual", 768, 1, 0, 0, 1)
    nearsim.make(scene, painted(768) / "landscape.png", tmp_path, False)
    with open(tmp_path / "rig.pto", "a") as project:
        project.write(geometry.position_lines(scene))
    torn = {}
    for mode in "none", "flow":
        weft("stitch", tmp_path / "rig.pto", "--parallax", mode, "-o", tmp_path / "out.png")
        torn[mode] = nearsim.score(tmp_path, tmp_path / "out.png")["torn"]
    assert torn["flow"] < torn["none"] / 3
