"""Cube faces as input: the GoPro MAX's two tracks, and finished cube maps."""

import cv2
import numpy as np
import pytest
from clips import ffmpeg
from harness import weft
from spheres import equirect_rays, flat_rays, planes_of, positions, unit, waves

pytestmark = pytest.mark.sanitize

X, Y, Z = np.eye(3)
# The outward, right and down directions of each track's faces.
TRACKS = [[(-X, Z, Y), (Z, X, Y), (X, -Z, Y)], [(Y, -Z, -X), (-Z, -Y, -X), (-Y, Z, -X)]]
# This is the mode of 5.6K, at an eighth of its size.
HEIGHT, OUTER, REPEAT = 168, 172, 8
WIDTH = HEIGHT + 2 * OUTER
RATE = 4


def track_rays(track, chroma):
    x, y = (axis + 0.5 for axis in positions(WIDTH, HEIGHT, chroma))
    face = (x > OUTER).astype(int) + (x > OUTER + HEIGHT)
    within = x - np.choose(face, [0, OUTER, OUTER + HEIGHT])
    across = np.where(face == 1, within / HEIGHT,
                      (within - REPEAT * (within > OUTER / 2)) / (OUTER - REPEAT))
    s, t = (np.tan((side - 0.5) * np.pi / 2)[..., None] for side in (across, y / HEIGHT))
    out, right, down = np.moveaxis(np.array(TRACKS[track])[face], 2, 0)
    return unit(out + s * right + t * down)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Sound lies between its two tracks."""
    folder = tmp_path_factory.mktemp("max")
    words = []
    for track in range(2):
        planes = [waves(track_rays(track, component), component, RATE) for component in range(3)]
        frame = b"".join(plane.round().astype(np.uint8).tobytes() for plane in planes)
        (folder / f"{track}.yuv").write_bytes(3 * frame)
        words += ["-s", f"{WIDTH}x{HEIGHT}", "-i", folder / f"{track}.yuv"]
    ffmpeg(*words, "-f", "lavfi", "-i", "sine=d=0.12", "-map", 0, "-map", 2, "-map", 1, "-qp", 0,
           "-preset", "ultrafast", "-f", "mp4", folder / "GS010001.360")
    return folder / "GS010001.360"


def worst_error(data, width, height, rays_of):
    planes = planes_of(data, width, height)
    return max(abs(plane[frame] - waves(rays_of(frame, component), component, RATE)).max()
               for component, plane in enumerate(planes) for frame in range(len(plane)))


@pytest.mark.parametrize("width, options, most", [
    (672, [], 4), (672, ["--interp", "cubic", "--parallax", "flow"], 4),
    (100, ["--width", 100], 14)])
def test_the_faces_of_a_max_join_cleanly(recording, width, options, most):
    data = weft("stitch", recording, "--frames", 1, "-o", "-", *options).stdout
    assert worst_error(data, width, width // 2,
                       lambda _, chroma: equirect_rays(width, width // 2, chroma)) < most


def test_they_join_in_a_view_that_flies_over_a_corner(recording, tmp_path):
    (tmp_path / "keys.csv").write_text("t,yaw,pitch\n0,45,35\n0.04,90,-45\n0.08,135,-35\n")
    data = weft("reframe", recording, "--path", tmp_path / "keys.csv", "--hfov", 20, "--size",
                "96x64", "-o", "-").stdout
    poses = [{"yaw": 45, "pitch": 35}, {"yaw": 90, "pitch": -45}, {"yaw": 135, "pitch": -35}]
    assert len(data) == 3 * 96 * 64 * 3 // 2
    assert worst_error(data, 96, 64,
                       lambda at, chroma: flat_rays(96, 64, 20, chroma, **poses[at])) < 4


# The track, the column and the row of some directions in the mode of 3K.
VECTORS = {(1, 0.2, -0.5): (0, 2120.74, 459.99), (0.3, -1, 0.4): (1, 2081.79, 230.94),
           (0.2, 0.1, -1): (1, 1088.80, 275.01)}


@pytest.fixture(scope="module")
def dots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dots")
    tracks = np.zeros((2, 736, 2272), np.uint8)
    for track, x, y in VECTORS.values():
        shares = np.outer([1 - y % 1, y % 1], [1 - x % 1, x % 1])
        tracks[track, int(y):int(y) + 2, int(x):int(x) + 2] = (255 * shares).round()
    for track in range(2):
        cv2.imwrite(str(folder / f"{track}.png"), tracks[track])
    ffmpeg("-i", folder / "0.png", "-i", folder / "1.png", "-map", 0, "-map", 1, "-c", "copy",
           folder / "dots.mov")
    return folder / "dots.mov"


@pytest.mark.parametrize("direction", VECTORS)
def test_a_direction_lies_at_its_pixel(dots, direction):
    x, y, z = direction
    data = weft("reframe", dots, "--yaw", np.degrees(np.arctan2(x, z)), "--pitch",
                np.degrees(np.arctan2(-y, np.hypot(x, z))), "--hfov", 3, "--size", "64x64",
                "--pix-fmt", "gray", "-o", "-").stdout
    dot = np.frombuffer(data, np.uint8).reshape(64, 64) / sum(data)
    # A pixel of the track is 2.6 of these.
    assert all(abs((dot * axis).sum() - 31.5) < 0.15 for axis in positions(64, 64))


def test_its_rig_can_be_saved(recording, tmp_path):
    weft("calibrate", recording, "-o", tmp_path / "max.pto")
    assert (tmp_path / "max.pto").read_text().count('model"eac-face"') == 10
    saved, own = (weft("stitch", name, "--width", 128, "--frames", 1, "-o", "-").stdout
                  for name in (tmp_path / "max.pto", recording))
    assert saved == own


@pytest.mark.parametrize("layout, size, name, options", [
    ("cubemap", "192x128", "tagged.mkv", []), ("eac", "192x128", "told.png", ["--lens", "eac"]),
    ("cubemap", "189x126", "odd.png", ["--lens", "cubemap"])])
def test_a_cube_map_turns_back_into_its_sphere(tmp_path, layout, size, name, options):
    rays = equirect_rays(256, 128)
    sphere = np.dstack([waves(rays, color, 8) for color in range(3)]).round().astype(np.uint8)
    cv2.imwrite(str(tmp_path / "sphere.png"), sphere)
    codec = ["--codec", "ffv1", "--pix-fmt", "yuv444p"] if name.endswith(".mkv") else []
    weft("reframe", tmp_path / "sphere.png", "--lens", "equirect", "--projection", layout, "--size",
         size, "-o", tmp_path / name, *codec)
    weft("reframe", tmp_path / name, "--projection", "equirect", "--size", "256x128", "-o",
         tmp_path / "again.png", *options)
    errors = abs(cv2.imread(str(tmp_path / "again.png")).astype(int) - sphere)
    assert errors.max() < 12 and errors.mean() < 1


@pytest.mark.parametrize("layout", ["cubemap", "eac"])
def test_a_cube_map_is_known_by_how_its_faces_join(tmp_path, layout):
    noise = np.random.default_rng(1).integers(0, 256, (128, 256), np.uint8)
    cv2.imwrite(str(tmp_path / "sphere.png"), noise)
    weft("reframe", tmp_path / "sphere.png", "--lens", "equirect", "--projection", layout, "--size",
         "768x512", "-o", tmp_path / "cube.pgm")
    seen, told = (weft("reframe", tmp_path / "cube.pgm", "--width", 64, "-o", "-", *lens).stdout
                  for lens in ([], ["--lens", layout]))
    assert seen == told


@pytest.fixture
def real_clip(samples, tmp_path):
    frames = samples / "max_eac_3k_frames"
    ffmpeg("-i", frames / "track0/GS018423_1.jpg", "-i", frames / "track5/GS018423_1.jpg",
           "-map", 0, "-map", 1, "-c", "copy", "-f", "mov", tmp_path / "GS018423.360")
    return tmp_path / "GS018423.360"


def test_a_real_frame_matches_max2sphere(samples, real_clip, tmp_path):
    theirs = cv2.imread(str(samples / "max_eac_3k_frames/STITCHED/GS018423_1.jpg"))
    weft("stitch", real_clip, "--width", theirs.shape[1], "-o", tmp_path / "ours.png")
    assert cv2.PSNR(cv2.imread(str(tmp_path / "ours.png")), theirs) >= 30
