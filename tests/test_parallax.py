"""--parallax flow: what it mends, what it must leave alone, and when it is the default."""

import json
from pathlib import Path

import cv2
import nearsim
import numpy as np
import pytest
import rigsim
import ring
import shots
from cache import made_once
from filming import film, project
from harness import weft

pytestmark = pytest.mark.usefixtures("in_own_folder")
# Two equirectangular cameras, of 3 pixels a degree, that share the columns 120 to 240 of the scene.
WIDTH, HEIGHT, CAMERA_WIDTH = 360, 160, 240
CANVAS = f"f2 w{WIDTH} h{HEIGHT} v120"
SEAM = np.s_[24:-24, 168:192]


def texture(seed=1, width=WIDTH, height=HEIGHT):
    noise = np.random.default_rng(seed).normal(0, 1, (height, width))
    grey = 128 + sum(gain * cv2.GaussianBlur(noise, (0, 0), size)
                     for gain, size in [(130, 1.5), (200, 4)])
    return np.dstack([grey.clip(20, 235).astype(np.uint8)] * 3)


def moved(picture, right, down=0):
    return cv2.warpAffine(picture, np.float32([[1, 0, right], [0, 1, down]]), picture.shape[1::-1],
                          flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def pair(left, right):
    """Writes a project in which each camera sees its own version of the scene."""
    return project([("f4 v80 y-20", left[:, :CAMERA_WIDTH]),
                    ("f4 v80 y20", right[:, -CAMERA_WIDTH:])], CANVAS)


def stitched(mode, *options):
    weft("stitch", "rig.pto", "--parallax", mode, "--exposure", "none", *options, "-o", "out.png")
    return ring.read("out.png")


def stitched_video(frames, *options):
    """Each of the frames is a pair of scenes. Returns the panoramas, in grey."""
    pair(*frames[0])
    np.array([left[:, :CAMERA_WIDTH, 0] for left, _ in frames]).tofile("a.raw")
    np.array([right[:, -CAMERA_WIDTH:, 0] for _, right in frames]).tofile("b.raw")
    weft("stitch", "rig.pto", "a.raw", "b.raw", "--raw", f"gray:{CAMERA_WIDTH}x{HEIGHT}",
         "--parallax", "flow", "--exposure", "none", *options, "-o", "out.raw")
    return np.fromfile("out.raw", np.uint8).reshape(-1, HEIGHT, WIDTH).astype(int)


def disagreement():
    """Between the dumped layers, in the middle of their overlap."""
    first, second = (ring.read(f"dump/layer{index}.png")[SEAM].astype(int) for index in (0, 1))
    return np.abs(first - second).mean()


def with_noise(picture, random):
    return (picture + random.normal(0, 2, picture.shape[:2])[..., None]).round().astype(np.uint8)


@made_once
def near_scene(folder, scene):
    nearsim.make(scene, shots.painted(scene.width) / "landscape.png", folder, False)


@pytest.mark.parametrize("layout", ["dual", "cube6"])
@pytest.mark.slow
def test_a_near_room_is_not_torn(layout):
    folder, torn = near_scene(nearsim.Scene(layout, 1024, 1, 2, 2, 1)), {}
    for mode in "none", "flow":
        weft("stitch", folder / "rig.pto", "--parallax", mode, "-o", "out.png")
        torn[mode] = nearsim.score(folder, Path("out.png"))["torn"]
    assert torn["flow"] < 1 and torn["none"] > 3


@pytest.mark.parametrize("layout", ["dual", "ring4", "flat6"])
def test_an_aligned_scene_is_left_alone(layout):
    folder, psnr = film(Path("scene"), layout), {}
    for mode in "none", "flow":
        weft("stitch", folder / "rig.pto", "--parallax", mode, "-o", "out.png")
        psnr[mode] = rigsim.score(folder, Path("out.png"))["psnr"]
    assert psnr["flow"] > psnr["none"] - 0.1


@pytest.mark.sanitize
@pytest.mark.parametrize("right, down", [(-24, 0), (24, 0), (-9.5, 4.25)])
def test_the_layers_meet_across_8_degrees_and_off_the_baseline(right, down):
    pair(texture(), moved(texture(), right, down))
    stitched("none", "--dump", "dump")
    assert disagreement() > 20 and not Path("dump/flow.png").exists()
    stitched("flow", "--dump", "dump")
    assert disagreement() < 3
    left, other = ring.read("dump/flow.png").astype(int)[HEIGHT // 2, [150, 210]]
    # Red is a move to the right, and the two cameras move in opposite ways.
    assert (left[2] - left[:2].mean()) * right > 0 > (other[2] - other[:2].mean()) * right


def test_a_stills_bend_fades_out_beyond_the_overlap():
    pair(texture(), moved(texture(), -15))
    change = np.abs(stitched("flow").astype(int) - stitched("none")).mean(axis=(0, 2))
    assert change[:60].max() == change[-60:].max() == 0
    assert change[116] > 1 and change[-116] > 1


def tiles():
    y, x = np.indices((HEIGHT, WIDTH))
    return np.dstack([np.uint8(128 + 40 * np.sin(x * 0.7) + 40 * np.sin(y * 0.7))] * 3)


@pytest.mark.parametrize("right", [-1.5, -2.5, -3.4])
def test_repeating_tiles_take_the_smallest_disparity(right):
    pair(tiles(), moved(tiles(), right))
    middle = stitched("flow", "--seam", "centre")[SEAM].astype(int)
    assert np.abs(middle - moved(tiles(), right / 2)[SEAM]).mean() < 5


def test_a_thing_that_moved_between_shots_does_not_drag_its_background():
    scenes = texture(), texture()
    for scene, left in zip(scenes, (166, 156)):
        scene[50:110, left:left + 36] = texture(2, 36, 60)
    pair(*scenes)
    change = np.abs(stitched("flow", "--blend", "none").astype(int) - texture())
    assert change[:44].mean() < 0.5 and change[116:].mean() < 0.5


def with_a_walker(left):
    scene = texture()
    scene[60:90, left:left + 14] = texture(2, 14, 30)
    return scene


@pytest.mark.parametrize("scenes", [
    lambda: (np.full((HEIGHT, WIDTH, 3), 120),) * 2, lambda: (tiles(), tiles()),
    lambda: (texture(1), texture(2)), lambda: (with_a_walker(165), with_a_walker(183))],
    ids=["plain", "tiles", "unrelated", "walker"])
def test_what_is_doubtful_is_hardly_bent(scenes):
    random = np.random.default_rng(1)
    pair(*(with_noise(scene, random) for scene in scenes()))
    options = "--seam", "centre", "--blend", "none"
    plain = stitched("none", *options).astype(np.float32)
    third_of_a_pixel = np.abs(moved(plain, 0.33) - plain).mean()
    assert np.abs(stitched("flow", *options) - plain).mean() < third_of_a_pixel


@pytest.mark.sanitize
def test_the_outline_stays_and_masks_stay_hidden():
    pair(texture(), moved(texture(), -18, 5))
    first = ring.read("cam0.png")
    first[:49, 152:] = 0, 0, 255
    ring.write("cam0.png", first)
    with open("rig.pto", "a") as rig:
        rig.write('k i0 t0 p"148 -9 250 -9 250 52 148 52"\nk i1 t0 p"-9 -9 70 -9 70 30 -9 30"\n')
    plain, bent = (stitched(mode, "--pix-fmt", "rgba", "--roll", 5) for mode in ("none", "flow"))
    assert not plain[..., 3].all() and np.array_equal(plain[..., 3], bent[..., 3])
    assert ring.distance(plain, bent) > 50
    assert ring.distance(bent[..., 2], bent[..., 0]) < 3


def test_a_still_background_does_not_swim_as_a_small_subject_passes():
    random, frames = np.random.default_rng(1), []
    for frame in range(24):
        scenes = texture(), moved(texture(), -6)
        for scene, left in zip(scenes, (110 + 6 * frame, 98 + 6 * frame)):
            scene[20:36, left:left + 16] = texture(2, 16, 16)
        frames.append([with_noise(scene, random) for scene in scenes])
    panoramas = stitched_video(frames, "--seam", "hold")
    assert np.abs(panoramas - panoramas[0])[:, 56:].max() < 16


@pytest.mark.sanitize
def test_a_subject_is_aligned_as_soon_as_it_spans_the_overlap():
    frames = []
    for frame in range(8):
        scenes = texture(), moved(texture(), -3)
        for scene, edge in zip(scenes, (120 + 18 * frame, 102 + 18 * frame)):
            scene[:, :edge] = texture(2)[:, -edge:]
        frames.append(scenes)
    stitched_video(frames, "--dump", "dump")
    assert disagreement() < 4


def test_a_mount_that_flexes_is_followed():
    stitched_video([(moved(texture(), frame), moved(texture(), frame - 6, 0.4 * frame))
                    for frame in range(24)], "--dump", "dump")
    assert disagreement() < 4


def test_a_rig_that_weft_finds_has_flow_and_other_projects_do_not():
    sphere = shots.sphere(2048)
    views = [shots.camera((yaw, 0, 0), size=(320, 240)) for yaw in (-15, 15)]
    names = shots.save([shots.take(sphere, view) for view in views], ".")

    def has_flow(*words):
        Path("dump/flow.png").unlink(missing_ok=True)
        weft("stitch", *words, "--dump", "dump", "-o", "out.png")
        return Path("dump/flow.png").exists()

    assert has_flow(*names)
    weft("calibrate", *names, "--parallax", "none", "-o", "none.pto")
    weft("calibrate", *names, "-o", "rig.pto")
    text, line = Path("rig.pto").read_text(), '#weft stitch parallax"flow"\n'
    assert text.count(line) == 1
    Path("other.pto").write_text(text.replace(line, ""))
    assert json.loads(weft("info", "rig.pto", "--json").stdout)["parallax"] == "flow"
    assert has_flow("rig.pto") and not has_flow("rig.pto", "--parallax", "none")
    assert not has_flow("none.pto") and not has_flow("other.pto")
    Path("bad.pto").write_text(text.replace('"flow"', '"depth"'))
    assert "parallax is not" in weft("stitch", "bad.pto", "-o", "out.png", status=1).stderr
