"""`weft reframe`, against a scene whose colour is a known function of the direction."""

import json
import re
import struct
from pathlib import Path

import clips
import cv2
import numpy as np
import pytest
import ring
from exiftool import exiftool
from harness import weft

pytestmark = pytest.mark.sanitize
WIDTH, HEIGHT = 64, 36
SMALL = f"--size {WIDTH}x{HEIGHT}"
FACES = {"right": (90, 0), "left": (-90, 0), "up": (0, 90), "down": (0, -90), "front": (0, 0),
         "back": (180, 0)}


def turned(rays, yaw=0, pitch=0, roll=0):
    """From a camera's axes, in which x is right, y is down and z is ahead, to the world's."""
    rays = rays.copy()
    for angle, one, other in ((roll, 0, 1), (pitch, 1, 2), (yaw, 2, 0)):
        plane = (rays[..., one] + 1j * rays[..., other]) * np.exp(1j * np.radians(angle))
        rays[..., one], rays[..., other] = plane.real, plane.imag
    return rays


def rays_of(projection, width, height, hfov):
    x, y = np.meshgrid(*[(np.arange(size) + 0.5 - size / 2) / (width / 2)
                         for size in (width, height)])
    half, radius = np.radians(hfov / 2), np.hypot(x, y)
    if projection == "equirect":
        return np.dstack([np.sin(x * half) * np.cos(y * half), np.sin(y * half),
                          np.cos(x * half) * np.cos(y * half)])
    angle = {"rectilinear": np.arctan(radius * np.tan(half)), "fisheye": radius * half,
             "stereographic": 2 * np.arctan(radius * np.tan(half / 2))}[projection]
    return np.dstack([np.sin(angle) * x / radius, np.sin(angle) * y / radius, np.cos(angle)])


def shot(projection="rectilinear", width=WIDTH, height=HEIGHT, hfov=90, **pose):
    rays = turned(rays_of(projection, width, height, hfov), **pose)
    waves = np.array([[2, 1, -3], [-1, 4, 1], [3, 1, 2]])
    return np.uint8(np.round(128 + 90 * np.sin(rays @ waves + [0, 1, 2])))


def sphere(width=256, **pose):
    return shot("equirect", width, width // 2, 360, **pose)


def reframe(words, **options):
    return weft("reframe", *words.split(), **options).stderr


def frames_of(name):
    return np.fromfile(name, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)[..., ::-1]


def tag(name, **values):
    exiftool("-overwrite_original", "-XMP-GPano:ProjectionType=equirectangular",
             *[f"-XMP-GPano:{key}={value}" for key, value in values.items()], name)


@pytest.fixture(autouse=True)
def among_a_sphere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ring.write("in.png", sphere())


@pytest.mark.parametrize("view", [
    {"yaw": 175, "pitch": 20, "roll": 30, "hfov": 70}, {"pitch": 90},
    {"projection": "stereographic", "pitch": -90, "hfov": 200},
    {"projection": "equirect", "hfov": 180, "yaw": -120, "roll": 50}], ids=str)
def test_views_of_the_join_and_the_poles(view):
    options = " ".join(f"--{key} {value}" for key, value in view.items())
    assert reframe(f"in.png {SMALL} {options} -o out.png") == ""
    assert ring.distance(ring.read("out.png"), shot(**view)) <= 2


def test_the_default_view_is_flat_and_loses_the_tag():
    tag("in.png")
    reframe("in.png -o flat.png")
    assert ring.distance(ring.read("flat.png"), shot(width=640, height=360)) <= 2
    assert b"GPano" not in Path("flat.png").read_bytes()
    weft("stitch", "in.png", "--lens", "equirect", "-o", "same.png")
    assert ring.distance(ring.read("same.png"), sphere()) == 0
    assert b"GPano" in Path("same.png").read_bytes()


def test_a_flat_picture_of_two_to_one_is_doubted():
    ring.write("in.png", shot(width=256, height=128))
    assert "edges do not seem to join" in reframe(f"in.png {SMALL} -o out.png")


def test_fine_detail_does_not_alias():
    stripes = np.uint8(np.round(128 + 100 * np.sin(np.arange(1024) * 2 * np.pi * 300 / 1024)))
    ring.write("in.png", np.tile(stripes, (512, 1)))
    reframe("in.png --lens equirect --size 32x18 --hfov 70 --yaw 170 -o out.png")
    assert ring.read("out.png").std() < 12


def test_a_tagged_part_with_a_pose():
    ring.write("in.png", sphere(pitch=10, roll=-15)[20:100, 60:240])
    tag("in.png", FullPanoWidthPixels=256, FullPanoHeightPixels=128, CroppedAreaLeftPixels=60,
        CroppedAreaTopPixels=20, PosePitchDegrees=10, PoseRollDegrees=-15, PoseHeadingDegrees=77)
    reframe(f"in.png {SMALL} --yaw 30 --hfov 60 -o out.png")
    assert ring.distance(ring.read("out.png"), shot(yaw=30, hfov=60)) <= 2


def test_a_pose_is_kept_as_far_as_it_holds():
    def pose_of(name):
        return re.findall(rb'GPano:(?:Pose|Initial)(\w+)Degrees="(.*?)"', Path(name).read_bytes())

    tag("in.png", PosePitchDegrees=10, PoseRollDegrees=-1.5, PoseHeadingDegrees=77,
        InitialViewHeadingDegrees=120)
    weft("scale", "in.png", "--down", 2, "-o", "half.png")
    initial = (b"ViewHeading", b"120")
    assert pose_of("half.png") == [(b"Heading", b"77"), (b"Pitch", b"10"), (b"Roll", b"-1.5"),
                                   initial]
    assert reframe("half.png --projection equirect --yaw -90 -o out.png") == ""
    assert pose_of("out.png") == [(b"Heading", b"347"), initial]
    log = reframe("half.png --projection equirect --pitch 5 -o out.png")
    assert "heading and initial view are left out" in log and not pose_of("out.png")


def test_a_tagged_sphere_that_is_mostly_black_is_no_fisheye():
    picture = sphere(512)
    picture[np.hypot(*np.ogrid[-127.5:128, -255.5:256]) > 120] = 0
    ring.write("in.png", picture)
    assert "one fisheye circle" in reframe(f"in.png {SMALL} -o out.png", status=1)
    tag("in.png")
    reframe(f"in.png {SMALL} -o out.png")
    assert ring.distance(ring.read("out.png"), shot()) <= 2


def test_a_path_that_zooms_makes_a_flat_picture():
    Path("keys.csv").write_text("t,yaw,hfov\n0,20,80")
    stitch = f"stitch in.png --lens equirect --path keys.csv {SMALL} -o out.png".split()
    log = weft(*stitch, "--yaw", 5).stderr
    assert "the view is rectilinear" in log and "it sets the yaw" in log
    assert ring.distance(ring.read("out.png"), shot(yaw=20, hfov=80)) <= 2
    assert "not tagged" in weft(*stitch, "--projection", "equirect").stderr
    assert b"GPano" not in Path("out.png").read_bytes()


def test_only_the_paths_views_need_to_be_seen():
    ring.write("in.png", shot(width=160, height=120, hfov=110))
    Path("keys.csv").write_text("t,yaw\n1,180\n0,0")
    log = reframe(f"in.png --lens rectilinear --fov 110 {SMALL} --hfov 60 --yaw 180 --fps 1 "
                  "--path keys.csv -o out.raw")
    assert "line 2: the key at 1 s looks where no camera sees" in log
    first, second = frames_of("out.raw")
    assert ring.distance(first, shot(hfov=60)) <= 3 and not second.any()


def test_a_mask_and_a_change_of_exposure():
    ring.write("in.png", shot("fisheye", 160, 120, 170))
    ring.write("mask.png", np.uint8(255 * (np.indices((120, 160))[1] < 80)))
    reframe(f"in.png --lens fisheye --fov 170 --mask mask.png --ev -2 {SMALL} --hfov 90 -o out.png")
    out = ring.read("out.png")[..., :3]
    assert not out[:, 36:].any() and 0.5 < out[:, :28].mean() / shot()[:, :28].mean() < 0.7


@pytest.mark.parametrize("picture, options", [
    (sphere(512)[:, ::4] // 2 + sphere(512)[:, 3::4] // 2, "--lens equirect"),
    (shot("equirect", 128, 128, 180), "--lens equirect --fov 180"),
    (shot("fisheye", 160, 120, 170), "--lens fisheye --fov 170"),
    (shot("rectilinear", 160, 120, 110), "--lens rectilinear --fov 110")],
    ids=["squeezed", "half", "fisheye", "flat"])
def test_a_lens_that_is_given(picture, options):
    ring.write("in.png", picture)
    reframe(f"in.png {options} {SMALL} --yaw 10 --hfov 60 -o out.png")
    assert ring.distance(ring.read("out.png"), shot(yaw=10, hfov=60)) <= 3


def test_a_camera_keeps_its_size_and_gets_no_black_border():
    ring.write("in.png", shot("fisheye", 96, 54, 100))
    reframe("in.png --lens fisheye --fov 100 -o out.png")
    assert ring.distance(ring.read("out.png"), shot(width=96, height=54, hfov=88.2)) <= 4


def test_a_lens_file_with_a_dark_surround_and_a_slight_squeeze():
    picture = shot("fisheye", 420, 420, 200)
    picture[np.hypot(*np.ogrid[-209.5:210, -209.5:210]) > 189] = 0
    ring.write("in.png", cv2.resize(picture, (416, 420)))
    Path("lens.pto").write_text("p f2 w8 h4 v360\ni w420 h420 f3 v200\n")
    view = f"{SMALL} --yaw 30 --hfov 90 -o out.png"
    assert "slightly squeezed" in reframe(f"in.png --lens-file lens.pto {view}")
    assert ring.distance(ring.read("out.png"), shot(yaw=30)) <= 3
    ring.write("in.png", picture)
    reframe(f"in.png --lens fisheye --fov 180 {view}")
    assert ring.distance(ring.read("out.png"), shot(yaw=30)) <= 4


def test_six_faces():
    assert "no effect on the cubemap" in reframe("in.png --width 16 --hfov 70 -o %s.png")
    for name, (yaw, pitch) in FACES.items():
        assert ring.distance(ring.read(f"{name}.png"),
                             shot(width=16, height=16, yaw=yaw, pitch=pitch)) <= 3
    reframe("in.png --width 16 --pix-fmt yuv420p -o %s.yuv")
    reframe("in.png --projection cubemap --width 48 --pix-fmt yuv420p -o cube.yuv")
    chroma = np.fromfile("cube.yuv", np.uint8)[-24 * 16:].reshape(16, 24)
    assert Path("back.yuv").read_bytes()[-64:] == chroma[8:, 16:].tobytes()
    assert "even size" in reframe("in.png --width 15 --pix-fmt yuv420p -o %s.yuv", status=2)
    assert "both an input and an output" in reframe("up.png -o %s.png", status=2)


def test_a_flight_through_a_still():
    Path("keys.csv").write_text("T;Yaw;hfov;fov\n2;-170;60\n0;170;120\n0,5;;;3\n0:00:02,0;-170;\n")
    flight = f"in.png {SMALL} --pitch 10 --path keys.csv --fps 1"
    assert 'its column "fov" is ignored' in reframe(f"{flight} -o out.raw")
    frames = frames_of("out.raw")
    assert len(frames) == 3
    for frame, yaw, hfov in zip(frames, (170, 180, -170), (120, 90, 60)):
        assert ring.distance(frame, shot(yaw=yaw, pitch=10, hfov=hfov)) <= 2
    reframe(f"{flight} --start 1 -o rest.raw")
    assert np.array_equal(frames_of("rest.raw"), frames[1:])
    assert "only the view at 1 s" in reframe(f"{flight} --start 1 -o one.png")
    assert np.array_equal(ring.read("one.png"), frames[1])
    assert "before the start" in reframe(f"{flight} --start 3 -o rest.raw", status=1)


def test_a_video_keeps_its_sound_and_depth_and_is_tagged_only_as_a_sphere():
    clips.ffmpeg("-loop", 1, "-i", "in.png", "-f", "lavfi", "-i", "sine", "-t", 0.12, "-pix_fmt",
                 "yuv420p10le", "-c:v", "ffv1", "-metadata", "title=Lake", "in.mkv")
    reframe("in.mkv --projection equirect --codec ffv1 -o sphere.mkv")
    reframe(f"sphere.mkv {SMALL} --codec ffv1 -o flat.mkv")
    assert "spherical" in str(clips.probe("sphere.mkv")).lower()
    assert "spherical" not in str(clips.probe("flat.mkv")).lower()
    info = json.loads(weft("info", "flat.mkv", "--json").stdout)
    assert info["pixel_format"] == "yuv420p10le" and "Lake" in str(info)
    assert clips.probe("flat.mkv", "a")


def test_a_videos_pose():
    ring.write("in.png", sphere(pitch=10, roll=-15))
    reframe("in.png --projection equirect --codec-opt crf=1 -o in.mp4")
    head, box, tail = Path("in.mp4").read_bytes().rpartition(b"prhd")
    pose = struct.pack(">4i", 0, 77 << 16, 10 << 16, -15 << 16)
    Path("in.mp4").write_bytes(head + box + pose + tail[len(pose):])
    weft("scale", "in.mp4", "--down", 2, "--codec-opt", "crf=1", "-o", "half.mov")
    assert box + pose in Path("half.mov").read_bytes()
    Path("keys.csv").write_text("t,yaw\n1:00,0")
    assert "first key is at 60 s" in reframe(f"in.mp4 {SMALL} --path keys.csv -o out.png")
    assert ring.distance(ring.read("out.png"), shot()) <= 10


def test_a_cameras_own_file_is_stitched_into_the_view(samples):
    photo = samples / "insta360_onex_sdk_photo/img2.jpg"
    view = f"{SMALL} --projection rectilinear --hfov 90 --yaw 90".split()
    for command in ("reframe", "stitch"):
        weft(command, photo, *view, "-o", f"{command}.png")
    assert ring.distance(ring.read("reframe.png"), ring.read("stitch.png")) == 0


@pytest.mark.parametrize("keys, message", [
    ("t,hfov\n0,90\n1,200", "keys.csv: line 3: the field of view is 200 degrees; the rectilinear"),
    ("t,yaw\n1,0\n0,5\n1,20", "keys.csv: line 4: it has the time of line 2, but another yaw"),
    ("t,yaw\n1:75,0", 'line 2: t is "1:75", which is not a number of seconds, or a time'),
    ("t,pan\n0,1", "keys.csv: it gives no yaw, pitch, roll or hfov")])
def test_a_bad_path_is_refused(keys, message):
    Path("keys.csv").write_text(keys)
    assert message in reframe("in.png --path keys.csv -o out.raw", status=1)


@pytest.mark.parametrize("words, status, message", [
    ("stitch in.png", 1, "use weft reframe"),
    ("reframe flat.png", 1, "picture, give --lens-file"),
    ("reframe flat.png --lens fisheye", 2, "give --fov"),
    ("reframe in.png --fov 70", 2, "--hfov for the view's own"),
    ("reframe in.png flat.png", 2, "use weft stitch")])
def test_a_refusal_names_the_way_on(words, status, message):
    ring.write("flat.png", shot())
    assert message in weft(*words.split(), "-o", "out.png", status=status).stderr
