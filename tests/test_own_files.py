"""A 360 camera's own files: their tracks and partners, and their stored calibration."""

import functools
import re
from pathlib import Path

import camera_files
import clips
import cv2
import numpy as np
import pytest
from harness import weft

pytestmark = pytest.mark.usefixtures("in_own_folder")
SIDE, RIM, BASELINE = 384, 190, 0.03
LAW = (1, 0, -0.06, 0)  # At the seam it has two thirds of an equidistant lens's slope.
FRONT, BACK = "VID_20260101_120000_00_001.insv", "VID_20260101_120000_10_001.insv"


def radius_at(theta):
    return RIM * np.polyval([*LAW[::-1], 0], theta) / np.polyval([*LAW[::-1], 0], np.radians(100))


def metadata(scale=1, tilt=0, twist=0):
    """With the defaults, it describes the lenses that `circles` films through."""
    lenses = [(scale * RIM, (SIDE - 1) / 2 + SIDE * index, (SIDE - 1) / 2, tilt * index, 0,
               90 + twist * index, 0, 0, -BASELINE * index, *LAW, 2 * SIDE, SIDE, 113)
              for index in (0, 1)]
    return {2: "Insta360 X5", 53: "_".join(map(str, (2, *lenses[0], *lenses[1], 2 << 16)))}


def colours(rays):
    """The scene is a sum of waves, which are finer than anything that could be taken for a rim."""
    random = np.random.default_rng(1)
    waves = np.float32(random.normal(0, 16, (3, 48)))
    grey = np.sin(np.float32(rays) @ waves + np.float32(random.uniform(0, 7, 48))).sum(axis=2)
    return np.clip(140 + 8 * grey, 30, 255)


@functools.cache
def circles(ground=np.inf):
    """Both lenses' pictures, from this many metres above the ground."""
    y, x = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2
    angles, radius = np.linspace(0, 1.9, 500), np.hypot(x, y)
    theta = np.interp(radius, radius_at(angles), angles)
    rays = np.dstack([np.sin(theta) * x / radius, np.sin(theta) * y / radius, np.cos(theta)])
    rays[..., 2] += BASELINE / 2 * np.maximum(rays[..., 1], 0) / ground
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    return [np.uint8(colours(rays * [way, 1, way]) * (radius < RIM + 1)) for way in (1, -1)]


def psnr(name):
    """Compares a panorama with the scene. Its middle is the second lens's."""
    picture = cv2.imread(name, cv2.IMREAD_GRAYSCALE)
    down, round_ = (np.indices(picture.shape) + 0.5) * np.pi / len(picture)
    rays = np.dstack([np.sin(down) * np.sin(round_), -np.cos(down), np.sin(down) * np.cos(round_)])
    return cv2.PSNR(picture, np.uint8(colours(rays)))


def jpeg(picture):
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()


def photo(ground=np.inf, **errors):
    Path("in.insp").write_bytes(
        camera_files.insta360(jpeg(np.hstack(circles(ground))), metadata(**errors)))
    return "in.insp"


@functools.cache
def clip(lenses, frames=1, sound=False):
    """An MP4 with a track for each of these lenses."""
    for lens in lenses:
        cv2.imwrite(f"{lens}.png", circles()[lens])
    inputs = [word for lens in lenses for word in ("-i", f"{lens}.png")]
    inputs += ["-f", "lavfi", "-i", "sine=d=0.1"] * sound
    maps = [word for index in range(len(lenses) + sound) for word in ("-map", index)]
    clips.ffmpeg(*inputs, *maps, "-vf", f"loop={frames - 1}:1,setpts=N/25/TB", "-pix_fmt",
                 "yuv420p", "-preset", "ultrafast", "-qp", 10, "-metadata", "title=Walk", "in.mp4")
    return Path("in.mp4").read_bytes()


def write_pair():
    Path(FRONT).write_bytes(camera_files.insta360(clip((0,), frames=2, sound=True), metadata()))
    Path(BACK).write_bytes(clip((1,)))


def poses(project):
    return np.array(re.findall(r"^i .* y(\S+) p(\S+) r(\S+)", Path(project).read_text(), re.M),
                    float)


def stitch(*words, output="out.png"):
    """Returns the messages."""
    return weft("stitch", *words, "--frames", 1, "-o", output).stderr


def test_near_ground_leaves_an_exact_calibration_as_it_is():
    assert "(stored)," in stitch(photo(ground=1))
    assert psnr("out.png") > 36


def test_overlap_corrects_a_stored_calibration_and_a_project_repeats_that():
    assert "(stored, refined)" in stitch(photo(scale=1.035, tilt=0.8, twist=1.5))
    assert psnr("out.png") > 40
    weft("calibrate", "in.insp", "-o", "rig.pto")
    stitch("rig.pto", output="again.png")
    assert Path("again.png").read_bytes() == Path("out.png").read_bytes()


def test_pictures_that_contradict_it_are_calibrated_alone():
    messages = weft("calibrate", photo(twist=90), "-o", "rig.pto").stderr
    assert "contradict the stored calibration" in messages and "(found)" in messages
    assert np.abs(poses("rig.pto")) == pytest.approx(np.array([[180, 0, 0], [0, 0, 0]]), abs=0.3)


def test_damaged_trailer():
    Path("in.insp").write_bytes(Path(photo()).read_bytes()[:-50])
    messages = weft("calibrate", "in.insp", "-o", "rig.pto").stderr
    assert "trailer" in messages and "(found)" in messages


def test_black_picture_keeps_the_stored_lenses():
    black = jpeg(np.zeros((SIDE, 2 * SIDE), np.uint8))
    Path("in.insp").write_bytes(camera_files.insta360(black, metadata(twist=2)))
    assert "stored calibration is used as it is" in weft(
        "calibrate", "in.insp", "-o", "rig.pto").stderr
    assert abs(poses("rig.pto")[1, 2]) == pytest.approx(2)


def test_theta_stands_by_its_layout():
    front, back = circles()
    Path("in.jpg").write_bytes(camera_files.theta(
        jpeg(np.hstack([np.rot90(front), np.rot90(back, -1)])), content=2, roll=0, pitch=0))
    assert "on its side" not in weft(
        "calibrate", "in.jpg", "--level", "none", "-o", "rig.pto").stderr
    assert poses("rig.pto")[:, 2] == pytest.approx([90, -90], abs=0.3)


def test_partner_is_found_and_may_be_a_frame_shorter():
    write_pair()
    assert "ends early" not in weft("stitch", BACK, "--width", 128, "-o", "out.mp4").stderr
    assert len(clips.sound_of("out.mp4")) and b"Walk" in Path("out.mp4").read_bytes()
    weft("calibrate", BACK, FRONT, "--sync", "0.01,0", "-o", "rig.pto")
    assert re.findall(r'n"(VID.*)"', Path("rig.pto").read_text()) == [FRONT, BACK]
    assert re.search(r"^#weft camera i1 .*offset0.01", Path("rig.pto").read_text(), re.M)
    for names in ([FRONT], [BACK, FRONT]):
        stitch("--rig", "rig.pto", *names, "--sync", "0,0")
        assert psnr("out.png") > 30


def test_partner_is_neither_replaced_nor_left_out():
    write_pair()
    Path("link.mp4").symlink_to(BACK)
    assert "both an input and an output" in weft("stitch", FRONT, "-o", "link.mp4", status=2).stderr
    Path(BACK).unlink()
    assert BACK in weft("stitch", FRONT, "-o", "out.mp4", status=1).stderr


def test_tracks_are_taken_in_the_order_of_the_file_or_the_project():
    Path(FRONT).write_bytes(camera_files.insta360(clip((1, 0)), metadata() | {80: 1}))
    weft("calibrate", "--rig", "dual-fisheye", FRONT, "-o", "rig.pto")
    Path("next.insv").write_bytes(Path(FRONT).read_bytes())
    stitch("--rig", "rig.pto", "next.insv")
    assert psnr("out.png") > 30
    # A project that names the tracks in the file's order keeps that, and so faces backwards here.
    Path("other.pto").write_text(re.sub(r'insv(#1)?"', lambda name: 'insv"' if name[1] else
                                        'insv#1"', Path("rig.pto").read_text()))
    stitch("--rig", "other.pto", "next.insv")
    assert psnr("out.png") < 20


@pytest.mark.parametrize("name, origin, most_pixels, roll", [
    ("fusion_photo_desert/GB075169.JPG", "stored, refined", 2, 0),
    ("insta360_onex_sdk_photo/img2.jpg", "stored, refined", 5, -90),
    ("insvtools/sample.insv", "stored", 0, 90.8),
    ("theta_s_video_m20/m20.MP4", "found", 5, 90),
    ("theta_s_video_handheld/theta1.m4v", "found", 1, 90),
    ("dualfish_gear360_video/1280_720_2500k.mp4", "found", 1, 0)])
def test_real_files(samples, name, origin, most_pixels, roll):
    messages = weft("calibrate", samples / name, "--level", "none", "-o", "rig.pto").stderr
    found = re.search(r"calibrated 2 of 2 .*\((.*)\).* residual (\S+)", messages)
    assert found[1] == origin and float(found[2]) <= most_pixels
    assert poses("rig.pto")[0][1:] == pytest.approx([0, roll], abs=1)
