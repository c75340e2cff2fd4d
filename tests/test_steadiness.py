"""--level, --stabilise and --motion, on a tiny dual fisheye that is carried through a room."""

import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import rigsim
import ring
import shakesim
from cache import made_once
from harness import weft
from shots import camera, lines

pytestmark = pytest.mark.sanitize

WIDTH, SIDE, FRAMES, READOUT = 256, 192, 56, 0.03
LENSES = [camera((yaw, 0, 0), 2, 200, (SIDE, SIDE)) for yaw in (0, 180)]
RAW = ["--raw", f"gray:{2 * SIDE}x{SIDE}"]
PROJECT = f"p f2 w{WIDTH} h{WIDTH // 2} v360\n" + "".join(
    f'i w{2 * SIDE} h{SIDE} f2 v400 y{180 * lens} d{(lens - 0.5) * SIDE} '
    f'S{lens * SIDE},{(lens + 1) * SIDE},0,{SIDE} n"in.raw"\n' for lens in (0, 1))


def room(width=1024):
    """A sphere of walls with upright panels, under a bright ceiling."""
    lon, lat = np.meshgrid((np.arange(width) + 0.5) * 2 * np.pi / width - np.pi,
                           (np.arange(width // 2) + 0.5) * 2 * np.pi / width - np.pi / 2)
    rays = np.dstack([np.sin(lon) * np.cos(lat), np.sin(lat), np.cos(lon) * np.cos(lat)])
    points = rays / np.abs(rays / [3, 2, 2.6]).max(axis=2, keepdims=True)
    cells = np.floor((points + 3.01) / [0.7, 1.3, 0.7]).astype(int)
    shades = np.random.default_rng(1).uniform(30, 170, (9, 9, 9))[tuple(cells.transpose(2, 0, 1))]
    return cv2.GaussianBlur(np.uint8(shades + 70 * (points[..., 1] < -1.99)), (0, 0), 1.2)


def take(sphere, poses):
    """`poses` take the rig to the world, one for each row or one for all."""
    turned = [np.float32(lens.rays()[0] @ np.swapaxes(poses, -1, -2)) for lens in LENSES]
    return rigsim.backdrop(sphere[..., None], np.zeros(3, np.float32), np.hstack(turned), 0)


@made_once
def carried(folder):
    sphere = room()
    rows = np.linspace(-READOUT / 2, READOUT / 2, SIDE)
    frames, rolled = [], []
    for time in np.arange(FRAMES) / 30:
        frames.append(take(sphere, shakesim.orientation(1, time)))
        poses = np.reshape([shakesim.orientation(1, time + row) for row in rows[::19]], (-1, 9))
        by_row = np.array([np.interp(rows, rows[::19], entry) for entry in poses.T]).T
        rolled.append(take(sphere, by_row.reshape(-1, 3, 3)))
    np.array(frames).tofile(folder / "in.raw")
    np.array(rolled).tofile(folder / "rolled.raw")
    ring.write(folder / "tilted.png", take(sphere, cv2.Rodrigues(np.r_[0.6, 0, 0.3])[0]))
    ring.write(folder / "truth.png",
               cv2.resize(sphere, (WIDTH, WIDTH // 2), interpolation=cv2.INTER_AREA))
    scene = rigsim.Scene("dual", WIDTH, FRAMES, 0, 0, 0, 0, 1)
    shakesim.write_motion(folder / "motion.csv", scene, 0.07)
    (folder / "rig.pto").write_text(PROJECT)


@pytest.fixture(autouse=True)
def among_files(tmp_path, monkeypatch):
    shutil.copytree(carried(), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def steadied(*options, name="in.raw", **more):
    result = weft("stitch", "--rig", "rig.pto", name, *RAW, "--seam", "centre", "--blend", "none",
                  "--exposure", "none", *options, "-o", "-", **more)
    return np.frombuffer(result.stdout, np.uint8).reshape(-1, WIDTH // 2, WIDTH), result.stderr


def difference(one, other):
    return np.abs(np.float32(one) - other).mean()


def unrest(frames):
    """One degree of turn gives about 3, and sampling alone under 1."""
    return max(difference(frame, frames[-1]) for frame in frames)


def off_level(frame):
    """How unlike the level room a frame is, at the whole pixel of heading that suits it best."""
    truth = ring.read("truth.png")
    return min(difference(np.roll(frame, shift, axis=1), truth) for shift in range(WIDTH))


def rewrite_log(name, change, heading="t,gx,gy,gz,ax,ay,az"):
    rows = change(np.loadtxt("motion.csv", delimiter=",", skiprows=1))
    np.savetxt(name, rows, "%.6f", ",", header=heading, comments="")
    return name


def test_a_gyro_locks_the_picture_and_a_part_is_as_in_the_whole():
    frames, said = steadied("--motion", "motion.csv", "--stabilise", "lock")
    assert abs(float(re.search(r"offset of (\S+) s", said)[1]) - 0.07) < 0.001
    assert unrest(frames) < 1.5 and off_level(frames[-1]) < 3
    part, said = steadied("--motion", "motion.csv", "--stabilize", "lock", "--start", 1,
                          "--frames", 2)
    assert (part == frames[30:32]).all() and "afresh" not in said


@pytest.mark.plain
def test_a_gyro_with_other_axes_is_followed():
    log = rewrite_log("turned.csv", lambda rows: rows[:, [0, 3, 1, 2, 6, 4, 5]])
    frames, said = steadied("--motion", log)
    assert "other axes" in said
    assert unrest(frames) > 10 and max(map(off_level, frames[::11])) < 3


def test_gaps_and_wild_readings_are_bridged_and_zeros_are_no_gravity():
    def damage(rows):
        rows[300, 2] = 35
        return rows[(abs(rows[:, 0] - 0.9) > 0.15) & (rows[:, 0] < 1.6)] * [1, 1, 1, 1, 0, 0, 0]

    frames, said = steadied("--motion", rewrite_log("gaps.csv", damage), "--stabilise", "lock")
    assert "wild" in said and "from 0.67 to 1.00 s and later" in said
    assert unrest(frames) < 1.5 and off_level(frames[-1]) < 3


@pytest.mark.plain
def test_a_gyro_that_does_not_fit_gives_way_to_the_pictures():
    log = rewrite_log("other.csv", lambda rows: rows * [3, 1, 1, 1, 1, 1, 1])
    frames, said = steadied("--motion", log, "--stabilise", "lock", "--frames", 12)
    assert "does not fit" in said and unrest(frames) < 1.5


def test_the_pictures_alone_and_only_their_past():
    frames, _ = steadied("--stabilise", "lock", "--frames", 16)
    assert unrest(frames) < 1.5 and off_level(frames[-1]) < 3
    piped, _ = steadied("--stabilise", "lock", name="-",
                        stdin=Path("in.raw").read_bytes()[:4 * 2 * SIDE * SIDE])
    assert (piped == frames[:4]).all()


@pytest.mark.plain
def test_a_stream_goes_over_to_its_gyro():
    frames, said = steadied("--motion", "motion.csv", "--stabilise", "lock", name="-",
                            stdin=Path("in.raw").read_bytes())
    assert "offset of 0.0" in said and unrest(frames) < 2


@pytest.mark.plain
def test_a_later_start_without_a_sensor_says_that_the_heading_is_new():
    assert "afresh" in steadied("--stabilise", "follow", "--start", 1, "--frames", 1)[1]


@pytest.mark.plain
def test_a_rolling_shutter_is_undone_by_the_log_beside_the_video():
    def with_readout(milliseconds):
        heading = ("GYROFLOW IMU LOG\norientation,yxz\ntscale,1\ngscale,1\n"
                   f"frame_readout_time,{milliseconds}\nt,gx,gy,gz")
        rewrite_log("rolled.gcsv", lambda rows: rows[:, :4], heading)
        return steadied("--stabilise", "lock", "--frames", 10, name="rolled.raw")[0]

    frames = with_readout(1000 * READOUT)
    assert unrest(frames) < 0.7 * unrest(with_readout(0)) and off_level(frames[-1]) < 3
    Path("rig.pto").write_text(PROJECT + f'#weft camera i0 readout"0 {READOUT}"\n')
    assert (with_readout(0) == frames).all()


def still(*options, name="tilted.png"):
    said = weft("stitch", "--rig", "rig.pto", name, *options, "-o", "out.png").stderr
    return ring.read("out.png"), said


def test_verticals_level_a_still_wherever_the_view_looks():
    level, said = still("--level", "auto", "--yaw", 90)
    assert "levelled by 38" in said and off_level(level) < 3 < off_level(still()[0]) / 4


@pytest.mark.plain
def test_verticals_overrule_a_resting_sensor_with_wrong_axes():
    Path("rest.raw").write_bytes(Path("in.raw").read_bytes()[:2 * SIDE * SIDE] * 2)
    log = rewrite_log("rest.csv", lambda rows: rows * [1, 0, 0, 0, 0, 0, 0] + [0, 0, 0, 0, 9, 0, 0])
    frames, said = steadied("--motion", log, name="rest.raw")
    assert "far from the scene's verticals" in said and off_level(frames[0]) < 3


@pytest.mark.plain
def test_a_level_is_given_saved_and_turned_off_by_a_roll():
    given = np.roll(still("--level", "-35,10", "--yaw", 90)[0], WIDTH // 4, axis=1)
    assert difference(given, still("--pitch", -35, "--roll", 10)[0]) < 1
    assert (still("--stabilise", "lock", "--roll", 5)[0] == still("--roll", 5)[0]).all()
    weft("calibrate", "--rig", "rig.pto", "tilted.png", "--level", "auto", "-o", "level.pto")
    weft("stitch", "level.pto", "-o", "out.png")
    assert off_level(ring.read("out.png")) < 3


@pytest.mark.plain
def test_it_says_when_nothing_settles_the_level():
    ring.write("plain.png", np.random.default_rng(1).integers(90, 110, (SIDE, 2 * SIDE), np.uint8))
    picture, said = still("--level", "auto", name="plain.png")
    assert "do not settle" in said and (picture == still(name="plain.png")[0]).all()


@pytest.mark.parametrize("name, down", [
    ("insta360_onex_sdk_photo/img2.jpg", (0.075, 0.974, 0.213)),
    ("theta_s_video_m20/m20.MP4", (0.122, 0.978, -0.171)),
    ("fusion_photo_desert/GF075169.JPG", (0, 0.995, -0.096))])
def test_real_cameras_are_levelled(samples, name, down):
    """`down` is in the upright camera's axes. The Fusion's makes its trees and poles upright."""
    def first_lens(level):
        weft("calibrate", samples / name, "--level", level, "-o", "rig.pto")
        pose = lines("rig.pto", "i")[0]
        return camera([pose[key] for key in "ypr"]).rotation

    upright, levelled = first_lens("none"), first_lens("auto")
    found = (upright @ levelled.T)[:, 1]
    # An Insta360's sphere faces away from its first lens.
    found[::2] *= np.sign(upright[2, 2])
    assert np.degrees(np.arccos(min(found @ down / np.linalg.norm(down), 1))) < 3


@pytest.mark.parametrize("options, message", [
    (["--level", "35"], "PITCH,ROLL"), (["--motion", "absent.csv"], "absent.csv"),
    (["--motion-offset", "soon"], "seconds"),
    (["--motion", "motion.csv", "--stats=motion.csv"], "both an input and an output")])
def test_refusals(options, message):
    result = weft("stitch", "--rig", "rig.pto", "in.raw", *RAW, *options, "-o", "out.raw",
                  status=None)
    assert result.returncode and message in result.stderr and not Path("out.raw").exists()
