"""What automatic exposure estimates: lens shading, the camera's response and the levels."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest
import rigsim
import ring
from filming import film, flat, project
from harness import weft

RIM = {"rim": 0.8, "exposure": 0.3, "noise": 1}
KNOTS = 33
UPRIGHT = rigsim.Layout(2, 200, (1 / 2, 1 / 2), ((0, 90, 0), (0, -90, 0)))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(rigsim.LAYOUTS, "upright", UPRIGHT)


def stitched(*words):
    weft("stitch", *words, "-o", "out.png")
    return ring.read("out.png")


def banding(*words):
    stitched(*words)
    return rigsim.score(Path(), Path("out.png"))["banding"]


def rim_losses(rim):
    """What the simulator's lenses lose of red, green and blue at each knot."""
    edge = np.clip(np.sqrt(np.linspace(0, 1, KNOTS)) * 5 - 4, 0, 1)
    return 1 - (1 - rim * np.outer([1, 0.8, 0.7], edge**1.5)) ** (1 / 2.2)


def add_shading(losses, name="saved.pto"):
    """Writes rig.pto again, with this shading for both cameras."""
    fields = " ".join(f'{key}"{" ".join(f"{loss:.4f}" for loss in row)}"'
                      for key, row in zip(("red", "green", "blue"), losses))
    lines = "".join(f"#weft camera i{camera} {fields}\n" for camera in range(2))
    Path(name).write_text(Path("rig.pto").read_text() + lines)
    return name


@pytest.mark.parametrize("layout, light", [
    ("dual", RIM), ("dual", RIM | {"rim": 0.4, "seed": 2}), ("upright", RIM), ("ring4", RIM),
    ("dual", {"vignette": 0.3, "tint": 0.1})])
def test_shading_is_taken_out(tmp_path, layout, light):
    film(tmp_path, layout, 768, **light)
    assert banding("rig.pto") <= 1.5


@pytest.mark.parametrize("layout", [*rigsim.LAYOUTS, "upright"])
def test_clean_lenses_are_left_alone(tmp_path, layout):
    film(tmp_path, layout)
    assert np.array_equal(stitched("rig.pto"), stitched("rig.pto", "--exposure", "none"))


def test_rings_in_the_scene_are_not_taken_for_shading():
    """Both lenses see a target round their axes, and agree where they overlap."""
    angle = np.hypot(*(np.indices((256, 256)) - 127.5)) / 128 * np.radians(100)
    target = np.uint8(np.dstack([150 + 50 * np.cos(8 * angle)] * 3) + 0.5)
    project([(f"f2 v200 y{yaw} S0,256,0,256", target) for yaw in (0, 180)])
    assert np.array_equal(stitched("rig.pto"), stitched("rig.pto", "--exposure", "none"))


def test_a_circle_in_half_a_frame_is_shaded_round_its_own_centre(tmp_path):
    film(tmp_path, "dual", 768, **RIM)
    ring.write("both.png", np.hstack([ring.read(f"cam{camera}.png") for camera in range(2)]))
    text = Path("rig.pto").read_text().replace("w384 h384 f2 v200", "w768 h384 f2 v400")
    text = text.replace('S0,384,0,384 n"cam0.png"', 'd-192 S0,384,0,384 n"both.png"')
    Path("both.pto").write_text(
        text.replace('S0,384,0,384 n"cam1.png"', 'd192 S384,768,0,384 n"both.png"'))
    assert banding("both.pto") <= 1.5


def test_calibration_saves_the_shading(tmp_path):
    film(tmp_path, "dual", 1024, **RIM)
    weft("calibrate", "--lens", "dual-fisheye", "cam0.png", "cam1.png", "-o", "found.pto")
    text = Path("found.pto").read_text()
    fields = re.findall(r' (?:red|green|blue)"(.*?)"', text)
    found = np.array([field.split() for field in fields], float).reshape(2, 3, KNOTS)
    # The crop that is found is a little smaller than the circle, which shifts the last knots.
    assert abs(found - rim_losses(RIM["rim"]))[..., :-3].max() < 0.04
    assert "#weft format version1" in text


def test_saved_shading_is_used_with_the_rigs_exposure(tmp_path):
    film(tmp_path, "dual", 768, rim=0.8)
    assert banding("rig.pto", "--exposure", "rig") > 4
    assert banding(add_shading(rim_losses(0.8)), "--exposure", "rig") <= 1
    assert np.array_equal(stitched("saved.pto", "--exposure", "none"),
                          stitched("rig.pto", "--exposure", "none"))


def test_saved_shading_gives_what_no_overlap_shows(tmp_path):
    film(tmp_path, "dual", 768)
    losses = 0.2 * np.clip(np.linspace(0, 2, KNOTS), 0, 1)
    share = np.square(np.indices((384, 384)) - 192).sum(axis=0) / 192**2
    left = 1 - np.interp(share, np.linspace(0, 1, KNOTS), losses)[..., None]
    for name in "cam0.png", "cam1.png":
        ring.write(name, np.uint8(ring.read(name) * left + 0.5))
    assert banding("rig.pto") > 4
    assert banding(add_shading([losses] * 3)) <= 1


def test_saved_shading_gives_way_to_the_pictures(tmp_path):
    film(tmp_path, "dual", 768, **RIM)
    assert banding(add_shading(rim_losses(0.4))) <= 1.5


@pytest.mark.parametrize("field, cause", [
    ('red"0 0.1"', "33 numbers"), ('blue"' + "0 " * 34 + '"', "33 numbers"),
    ('green"' + "1 " * 33 + '"', "from -1 to 0.95")])
def test_bad_shading_is_refused(field, cause):
    project([("f3 v200", flat(100))])
    Path("rig.pto").write_text(Path("rig.pto").read_text() + f"#weft camera i0 {field}\n")
    assert cause in weft("stitch", "rig.pto", "-o", "out.png", status=1).stderr


def exposed(picture, gain, rolloff):
    value = picture / 255
    return np.uint8(255 * gain * value / (1 + rolloff * (gain - 1) * value) + 0.5)


@pytest.mark.parametrize("rolloff, stops", [(0, 1), (0, 4), (0.6, 1), (0.6, 2)])
@pytest.mark.parametrize("anchor", [1, 2])
def test_the_response_is_found_and_the_anchor_keeps_its_level(panorama, rolloff, stops, anchor):
    views = [np.uint8(panorama * 0.9)]
    views.append(exposed(views[0], 2 ** (-stops / 2.2), rolloff))
    for side, name in enumerate(("a.png", "b.png")):
        ring.write(name, ring.cameras(views[side])[side])
    made = stitched("rig.pto", "--anchor", anchor, "--blend", "none")
    assert abs(made - np.float32(views[anchor - 1])).mean() <= 1


def test_wrong_exposure_values_do_no_harm(panorama):
    text = ring.PROJECT.replace("y-90", "y-90 Eev3").replace("y90", "y90 Eev9")
    Path("wrong.pto").write_text(text)
    assert np.array_equal(stitched("wrong.pto"), stitched("rig.pto"))


@pytest.mark.parametrize("hfov", [60, 120])
def test_exposure_values_carry_a_camera_that_no_cell_ties(hfov):
    """The pictures do not overlap, or are black where they do."""
    pictures = [flat(120), flat(round(120 * 2 ** (-1 / 2.2)))]
    pictures[0][:, 80:] = pictures[1][:, :48] = 0
    project([(f"f3 v{hfov} y{yaw} Eev{value}", picture)
             for yaw, value, picture in zip((-45, 45), (10, 11), pictures)])
    made = stitched("rig.pto", "--anchor", 1)
    assert ring.distance(made[128, [256 - 80, 256 + 80]], flat(120)[0, :2]) <= 1


def video(frames, *words):
    """Stitches two fisheyes' frames of BGR."""
    for camera in range(2):
        Path(f"cam{camera}.raw").write_bytes(b"".join(pair[camera].tobytes() for pair in frames))
    made = weft("stitch", "rig.pto", "cam0.raw", "cam1.raw", "--raw", "bgr24:256x256", "--pix-fmt",
                "bgr24", "--seam", "centre", "--blend", "none", *words, "-o", "-")
    return np.frombuffer(made.stdout, np.uint8).reshape(-1, 256, 512, 3).astype(int)


def test_a_passing_subject_does_not_move_the_shading(tmp_path):
    film(tmp_path, "dual", **RIM)
    frames = [[ring.read(f"cam{camera}.png") for camera in range(2)] for _ in range(20)]
    for index in range(4, 18):
        cv2.circle(frames[index][0], (240, 16 * index - 40), 50, (40, 60, 90), -1)
    made = video(frames)
    assert abs(made[:, :, :200] - made[0, :, :200]).max() <= 2


def test_shading_is_found_after_a_start_in_black(tmp_path):
    film(tmp_path, "dual", **RIM)
    lit = [ring.read(f"cam{camera}.png") for camera in range(2)]
    made = video([[0 * picture for picture in lit]] * 2 + [lit] * 70)
    assert np.percentile(abs(made[-1] - video([lit] * 2)[0]), 99.9) <= 2


def test_the_fusions_sky_has_no_stripe(samples):
    back, front = sorted(samples.glob("fusion_photo_desert/*.JPG"))
    sky = stitched("--rig", "dual-fisheye", front, back, "--width", 720)[50:100].mean(axis=(0, 2))
    for seam in 180, 540:
        columns = np.arange(seam - 40, seam + 41)
        smooth = np.polynomial.Polynomial.fit(columns, sky[columns], 3)
        assert abs(sky[columns] - smooth(columns)).max() < 1.2


def test_glare_in_a_blue_sky_tints_no_road(samples):
    made = stitched(*samples.glob("dualfish_gear360_video/*.mp4"), "--input-aspect", "2:1",
                    "--width", 720)
    blue, green, red = made[220:260, :40].mean(axis=(0, 1))
    assert abs(red / green - 1) < 0.05 and abs(blue / green - 1) < 0.05
