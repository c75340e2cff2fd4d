"""Calibration, on pictures taken inside the project's own sphere, and on real sets."""

import ctypes
import re
import struct
from pathlib import Path

import calibrator as api
import cv2
import numpy as np
import pytest
import shots
from harness import library, tool, weft
from mosaics import dng, mosaic_of
from shots import camera, lines, save, take, worst_error
from structs import structs

pytestmark = pytest.mark.usefixtures("in_own_folder")


@pytest.fixture(scope="module")
def sphere():
    return shots.sphere(2560)


@pytest.fixture(scope="module")
def row(sphere, tmp_path_factory):
    """Three views side by side, and their files."""
    views = [camera(pose) for pose in ((0, 2, 1), (33, -1, -1), (68, 1, 0))]
    return views, save([take(sphere, view) for view in views], tmp_path_factory.mktemp("row"))


@pytest.fixture(scope="module")
def solved(row):
    """The row's project, with its matches drawn beside it, and the report."""
    project = row[1][0].with_name("row.pto")
    result = weft("calibrate", *row[1], "--threads", 3, "--dump", project.parent, "-o", project)
    return project, result.stderr


@pytest.fixture(scope="module")
def dual(sphere):
    views = shots.rig("dual", 1280)
    return views, [take(sphere, view) for view in views]


def calibrate(*arguments, **options):
    return weft("calibrate", *arguments, "-o", "rig.pto", **options).stderr


def stitched(*arguments, **options):
    return weft("stitch", *arguments, "-o", "-", **options).stdout


def stitch_to(name, *options):
    weft("stitch", "rig.pto", *options, "-o", name)
    return name


def hugin_error(project):
    tool("pano_modify", "--projection=2", "--fov=360x180", "--canvas=AUTO", "-o", "all.pto",
         project)
    report = tool("checkpto", "all.pto").stdout.decode()
    assert "All images are connected" in report
    return float(re.search(r"Mean error\s*: (\S+)", report)[1])


@pytest.mark.parametrize("layout, lens", [("dual", "circular fisheye lens of 200"),
                                          ("cube6", ": fisheye lens of 140.0")])
@pytest.mark.slow
def test_a_rig_is_found_to_a_tenth_of_a_degree_with_no_hint(sphere, layout, lens):
    views = shots.rig(layout, 3840)
    assert lens in calibrate(*save([take(sphere, view) for view in views], ".", "bmp"))
    assert worst_error("rig.pto", views) < 0.1


def test_a_shuffled_ring_of_wide_views_is_closed_and_level(sphere):
    views = shots.hand_held([(8, 6)], seed=1, hfov=95, size=(640, 360))
    calibrate(*save([take(sphere, view) for view in views], "."))
    assert worst_error("rig.pto", views) < 0.1 and shots.tilt("rig.pto", views) < 3
    assert len({(point["n"], point["N"]) for point in lines("rig.pto", "c")}) >= 6
    assert lines("rig.pto", "p")[0]["v"] == 360


def under_clear_sky(sphere, skyline):
    """A row of ground, a row of sky and the zenith: the views, and their pictures."""
    height = np.linspace(90, -90, 512)[:, None, None]
    yaw = np.linspace(0, 360, 1024)[None, :, None]
    sky = np.uint8(np.array([230, 170, 120]) - height / 2 + 8 * np.sin(np.radians(yaw)))
    ground = cv2.resize(sphere, (1024, 512), interpolation=cv2.INTER_AREA)
    clear = np.where(height > np.where(abs(yaw - 210) < 40, skyline, -5), sky, ground)
    views = shots.hand_held([(-12, 6), (42, 6), (90, 1)], 2, False, hfov=80, size=(240, 240))
    return [(view, take(clear, view)) for view in views]


def test_a_stray_picture_of_sky_is_not_taken_for_the_floor(sphere):
    taken = under_clear_sky(sphere, -5)
    paths = save([picture for _, picture in taken[:6] + taken[11:12]], ".")
    assert "shot6.png: left out" in calibrate(*paths)


@pytest.mark.parametrize("skyline, by_columns", [(25, False), (-5, False), (-5, True)])
def test_plain_sky_is_placed_by_its_order(sphere, skyline, by_columns):
    """A part of a row has no match, or all of it; the names sort as 1, 10, 2."""
    taken = under_clear_sky(sphere, skyline)
    if by_columns:
        taken[:12] = [taken[column + row] for column in range(6) for row in (0, 6)]
    views, pictures = zip(*taken)
    paths = save(pictures, ".")
    report = calibrate(*sorted(paths))
    assert "13 of 13" in report and "shot12.png: too plain to match" in report
    cover = cv2.imread(stitch_to("sky.png", "--width", 256))
    assert cover[:cover.shape[0] // 2].max(axis=2).min() > 0
    assert shots.worst_aim("rig.pto", [views[paths.index(path)] for path in sorted(paths)]) < 15


@pytest.mark.sanitize
def test_with_no_lens_data_it_says_the_lens_and_the_residual(row, solved):
    (views, paths), (project, report) = row, solved
    for path in paths:
        assert re.search(rf"{path}: camera \d: rectilinear lens of (59.9|60.[01]) degrees "
                         r"\(found\), \d+ matches, residual 0\.\d+ pixels", report)
    assert worst_error(project, views) < 0.1
    assert (cv2.imread(str(project.with_name("matches_0_1.png"))) == (0, 255, 0)).all(axis=2).any()


def test_a_wrong_hint_gives_way_to_the_matches(row):
    calibrate(*row[1][:2], "--fov", 90)
    assert abs(lines("rig.pto", "i")[0]["v"] - 60) < 0.5


def test_a_blank_and_an_unrelated_picture_are_named_with_their_matches(sphere, row):
    views, paths = row
    cv2.imwrite("blank.png", np.full((360, 480, 3), 128, np.uint8))
    noise = np.random.default_rng(1).integers(0, 256, (45, 60, 3), np.uint8)
    cv2.imwrite("other.png", cv2.resize(noise, (480, 360), interpolation=cv2.INTER_CUBIC))
    report = calibrate("blank.png", *paths[:2], "other.png")
    assert re.findall(r"(\S+): left out.*\(\d+ matches", report) == ["blank.png", "other.png"]
    assert worst_error("rig.pto", [None, *views[:2], None]) < 0.1
    assert stitched("rig.pto")


@pytest.mark.sanitize
@pytest.mark.parametrize("size, cause", [((3, 500), "it is 500x3"), ((16, 16), "no other picture"),
                                         ((16, 500), "no other picture"),
                                         ((120, 160), "no other picture")])
def test_pictures_that_do_not_join_are_refused(tmp_path, size, cause):
    paths = save([np.full(size, grey, np.uint8) for grey in (0, 200)], ".")
    assert f"shot0.png: {cause}" in calibrate(*paths, status=1)
    assert not (tmp_path / "rig.pto").exists()


@pytest.mark.parametrize("period", [64, 160])
def test_a_repeating_texture_is_refused(period):
    noise = np.random.default_rng(2).integers(0, 256, (period // 8, period // 8, 3), np.uint8)
    tile = cv2.resize(noise, (period, period), interpolation=cv2.INTER_CUBIC)
    wall = np.tile(tile, (1280 // period, 2560 // period, 1))
    paths = save([take(wall, camera((yaw, 0, 0))) for yaw in (0, 35)], ".")
    assert re.search("its detail repeats|no other picture joins", calibrate(*paths, status=1))


def test_the_same_picture_twice_lies_on_itself(row):
    views, paths = row
    assert "(assumed)" in calibrate(paths[0], paths[0])
    assert worst_error("rig.pto", views[:1] * 2) < 0.01


def test_the_file_is_always_the_same_and_stitches_to_the_same_bytes(row, solved):
    again = solved[0].with_name("again.pto")
    weft("calibrate", *row[1], "--threads", 1, "-o", again)
    assert again.read_bytes() == solved[0].read_bytes()
    assert stitched(again) == stitched(*row[1])


@pytest.mark.parametrize("kind", ["row", "dual"])
def test_hugin_accepts_the_project_and_renders_it_where_we_do(row, dual, kind):
    calibrate(*row[1] if kind == "row" else save([np.hstack(dual[1])], "."))
    assert hugin_error("rig.pto") < 0.3
    tool("nona", "-m", "PNG", "-o", "nona", "rig.pto")
    ours, theirs = (np.float32(cv2.imread(name, cv2.IMREAD_GRAYSCALE))
                    for name in (stitch_to("weft.png"), "nona.png"))
    assert ours.shape == theirs.shape and abs(ours - theirs).mean() < 3
    assert np.hypot(*cv2.phaseCorrelate(ours, theirs)[0]) < 0.1


BORDER = ((40, 40), (40, 40), (0, 0))


def on_grey(picture):
    padded = np.pad(picture, BORDER)
    return np.where(padded.any(axis=2, keepdims=True), padded, 100)


def with_barrel(picture):
    """Shrinks the circle, and lights a ring round it as a lens's barrel does."""
    inner = np.pad(picture, BORDER)
    radius = np.hypot(*(np.indices(inner.shape[:2]) - 359.5))
    return inner + np.uint8(25 * ((radius > 324) & (radius < 355)))[..., None]


FRAMES = {
    "stacked": np.vstack,
    "squeezed": lambda lenses: cv2.resize(np.hstack(lenses), (1280, 720)),
    "grey": lambda lenses: np.hstack([on_grey(lens) for lens in lenses]),
    "dark": lambda lenses: np.hstack([np.pad(lens // 12, BORDER) for lens in lenses]),
    "barrel": lambda lenses: np.hstack([with_barrel(lens) for lens in lenses]),
}


@pytest.mark.parametrize("frame", FRAMES)
def test_both_lenses_in_one_frame(dual, frame):
    views, lenses = dual
    paths = save([FRAMES[frame](lenses)], ".")
    fov = re.search(r"circular fisheye lens of (\S+)", calibrate(*paths))[1]
    assert abs(float(fov) - 200) < 3 and worst_error("rig.pto", views) < 0.2
    assert shots.tilt("rig.pto", views) < 4 and not lines("rig.pto", "k")


@pytest.mark.sanitize
def test_lenses_stored_on_their_sides_are_stood_upright(sphere):
    views = [camera(pose, shots.CIRCULAR, 195, (512, 512)) for pose in ((0, 0, 90), (181, 1, -90))]
    assert "turned upright" in calibrate(*save([np.hstack([take(sphere, v) for v in views])], "."))
    assert worst_error("rig.pto", views) < 0.2 and shots.tilt("rig.pto", views) < 3


def test_a_dual_fisheyes_own_body_is_masked_and_leaves_no_hole(sphere):
    """The body is dark red here, which nothing in the scene is."""
    views = [camera(pose, shots.CIRCULAR, 195, (400, 400)) for pose in ((0, 0, 0), (181, 1, 0))]
    ground = np.indices(sphere.shape[:2])[0][..., None] > 0.65 * len(sphere)
    scene = np.where(ground, sphere // 8 + 40, np.maximum(sphere, 40))
    lenses = [take(scene, view) for view in views]
    y, x = np.indices((400, 400)) - 199.5
    for lens in lenses:
        lens[(np.hypot(x, y + 22) > 211) & lens.any(axis=2)] = 20, 20, 60
    calibrate(*save([np.hstack(lenses)], "."))
    weft("stitch", "rig.pto", "--exposure", "none", "--dump", ".", "-o", "out.png")
    for layer in map(cv2.imread, ("layer0.png", "layer1.png")):
        assert not ((layer[..., 1] < 30) & (layer[..., 2] > 50)).any()
    assert cv2.imread("out.png").max(axis=2).min() > 10


def test_a_dual_fisheye_without_texture_keeps_the_nominal_rig(dual):
    noise = np.random.default_rng(3).normal(150, 3, (640, 1280, 1))
    paths = save([np.uint8(noise * (np.hstack(dual[1]).max(axis=2, keepdims=True) > 0))], ".")
    report = calibrate("--rig", "dual-fisheye", *paths)
    assert "too little detail" in report and "195.0 degrees (assumed)" in report
    assert worst_error("rig.pto", [camera((0, 0, 0)), camera((180, 0, 0))]) < 0.01


def test_a_video_with_a_stream_for_each_lens(dual):
    first, second = save(dual[1], ".")
    tool("ffmpeg", "-loop", 1, "-i", first, "-loop", 1, "-i", second, "-map", 0, "-map", 1, "-t",
         0.08, "-pix_fmt", "yuv420p", "-c:v", "ffv1", "both.mkv")
    assert "both.mkv#1: camera 1" in calibrate("--rig", "dual-fisheye", "both.mkv")
    assert worst_error("rig.pto", dual[0]) < 0.1
    at_once = stitched("--rig", "dual-fisheye", "both.mkv")
    assert at_once == stitched("rig.pto") == stitched("--rig", "rig.pto", "both.mkv")


def test_videos_are_matched_over_several_moments_after_syncing(sphere):
    """The cameras pan together, start in the dark, and the second started 3 frames earlier."""
    views = [camera((yaw, 0, 0), size=(200, 150)) for yaw in (0, 30)]
    for index, view in enumerate(views):
        frames = np.array([take(sphere, camera((view.pose[0] + 2 * time, 0, 0), size=(200, 150)))
                           * (time > 0) for time in range(-3 * index, 3)])
        tool("ffmpeg", "-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "200x150", "-r", 10, "-i", "-",
             "-pix_fmt", "yuv420p", "-c:v", "ffv1", f"{index}.mkv", stdin=frames.tobytes())
    calibrate("0.mkv", "1.mkv", "--sync", "0,0.3")
    assert worst_error("rig.pto", views) < 0.3
    assert stitched("rig.pto") == stitched("0.mkv", "1.mkv", "--sync", "0,0.3")


def panning_videos(sphere, folder="."):
    """Two cameras that pan fast, so that frames of different moments do not fit their rig."""
    for index, yaw in enumerate((0, 30)):
        frames = np.array([take(sphere, camera((yaw + 5 * time, -10, 0), size=(200, 150)))
                           for time in range(10)])
        tool("ffmpeg", "-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "200x150", "-r", 2, "-i", "-",
             "-c:v", "png", f"{folder}/{index}.mkv", stdin=frames.tobytes())
    return [camera((yaw, -10, 0)) for yaw in (0, 30)]


@pytest.mark.parametrize("fault", ["cut off", "damaged", "claims too much"])
def test_moments_that_cannot_be_read_are_skipped(sphere, fault):
    views = panning_videos(sphere)
    for path in [Path("1.mkv")] + [Path("0.mkv")] * (fault == "claims too much"):
        data = bytearray(path.read_bytes())
        if fault == "cut off":
            del data[len(data) // 2:]
        elif fault == "damaged":
            at = [found.start() for found in re.finditer(b"IHDR", data)][5]
            data[at:at + 200] = bytes(200)
        else:
            data = data.replace(struct.pack(">d", 5000), struct.pack(">d", 3605000))
            data = data.replace(b"00:00:05.0", b"01:00:05.0")
        path.write_bytes(data)
    report = calibrate("0.mkv", "1.mkv")
    assert fault == "claims too much" or "calibrating on other moments" in report
    assert worst_error("rig.pto", views) < 0.5


def test_chapters_are_saved_relative_to_the_project(sphere):
    for folder in ("card", "rigs"):
        Path(folder).mkdir()
    panning_videos(sphere, "card")
    weft("calibrate", "card/0.mkv+card/0.mkv", "card/1.mkv+card/1.mkv#0", "--frames", 2, "-o",
         "rigs/rig.pto")
    assert re.findall(r'\ni .* n"(.*)"', Path("rigs/rig.pto").read_text()) == [
        "../card/0.mkv+../card/0.mkv", "../card/1.mkv+../card/1.mkv#0"]
    assert stitched("rigs/rig.pto", "--frames", 1)


def test_every_stage_asks_often_whether_to_stop_and_stops_at_once(sphere):
    calib, pictures = library("weft-calib"), []
    for yaw in (0, 30, 60):
        grey = np.ascontiguousarray(take(sphere, camera((yaw, -10, 0), size=(160, 120)))[..., 1])
        pictures.append((grey, api.image(grey)))

    def solve(limit):
        asked, calibrator, rig = [], ctypes.c_void_p(), ctypes.c_void_p()
        progress = structs.ProgressCallback(
            lambda _, done: asked.append(done) or len(asked) <= limit)
        params = structs.CalibrateParams(ctypes.sizeof(structs.CalibrateParams), threads=1,
                                         progress=progress)
        assert calib.weft_calibrator_create(ctypes.byref(params), ctypes.byref(calibrator),
                                            None) == 0
        for index, (_, image) in enumerate(pictures):
            assert calib.weft_calibrator_add_input(calibrator, None, None) == 0
            assert calib.weft_calibrator_add_frame(calibrator, index, image, None) == 0
        status = calib.weft_calibrator_solve(calibrator, ctypes.byref(rig), None)
        calib.weft_calibrator_destroy(calibrator)
        library().weft_rig_destroy(rig)
        return status, asked

    status, asked = solve(10 ** 9)
    assert status == 0 and all(asked.count(stage) > 3 for stage in (0, 0.05, 0.3, 0.85))
    for limit in [asked.index(stage) + 2 for stage in (0, 0.05, 0.3, 0.85)] + [len(asked) // 2]:
        assert solve(limit) == (8, asked[:limit + 1])


def test_a_video_of_pixels_that_are_not_square(row):
    views, paths = row
    for index, path in enumerate(paths[:2]):
        tool("ffmpeg", "-i", path, "-vf", "scale=360:360,setsar=4/3", "-c:v", "ffv1",
             f"{index}.mkv")
    calibrate("0.mkv", "1.mkv")
    first = lines("rig.pto", "i")[0]
    assert first["w"] / first["h"] == pytest.approx(4 / 3)
    assert worst_error("rig.pto", views[:2]) < 0.2


def test_piped_frames_are_calibrated_and_none_is_lost(dual):
    frames = np.hstack(dual[1]).tobytes() * 3
    piped = ("--rig", "dual-fisheye", "--raw", "bgr24:1280x640", "-")
    assert len(stitched(*piped, stdin=frames)) == len(frames)
    calibrate(*piped, stdin=frames)
    assert worst_error("rig.pto", dual[0]) < 0.1


@pytest.mark.parametrize("kind", ["raw", "png", "dng"])
def test_mosaics_need_no_project(sphere, tmp_path, kind):
    views = [camera((yaw, 0, 0), size=(640, 480)) for yaw in (0, 33)]
    for index, view in enumerate(views):
        mosaic = mosaic_of(np.uint16((take(sphere, view)[..., ::-1] / 255) ** 2.2 * 4095))
        content = {"raw": mosaic.tobytes(), "png": cv2.imencode(".png", mosaic)[1].tobytes(),
                   "dng": dng(mosaic, white=4095)}
        (tmp_path / f"{index}.{kind}").write_bytes(content[kind])
    options = {"raw": ("--raw", "bayer_rggb16le:640x480", "--bits", 12),
               "png": ("--pattern", "rggb", "--bits", 12), "dng": ()}[kind]
    calibrate(f"0.{kind}", f"1.{kind}", *options)
    assert worst_error("rig.pto", views) < 0.5
    for name, inputs in ("saved", ["rig.pto"]), ("at_once", [f"0.{kind}", f"1.{kind}"]):
        weft("stitch", *inputs, *options, "-o", f"{name}.tif")
    saved, at_once = cv2.imread("saved.tif"), cv2.imread("at_once.tif")
    assert saved.shape[1] > 900 and saved[-9:, :, 2].mean() > 1.2 * saved[-9:, :, 0].mean()
    assert np.array_equal(saved, at_once)


# The bounds are 1.5 times the errors of Hugin's own solutions.
@pytest.mark.parametrize("name, links, bound", [
    ("pano_parrington", 18, 0.45), ("pano_boat", 5, 7.6), ("rig_six", 6, 3.15),
    ("pano_pirig", 4, 14), ("pano_cemetery", 4, None), ("pano_exposure", 1, None),
    ("pano_railtracks", 1, None), ("video_ucla2", 1, None), ("video_karthik2", 1, None),
    ("dualfish_library", 1, None), ("dualfish_gear360_video", 1, None)])
def test_real_sets_keep_every_picture(samples, name, links, bound):
    paths = sorted(path for path in (samples / name).iterdir()
                   if path.suffix.lower() in (".jpg", ".mp4"))
    report = calibrate(*paths, *["--rig", "dual-fisheye"] * name.startswith("dual"))
    assert re.search(r"calibrated (\d+) of \1 ", report)
    assert all(re.search(r": (camera|calibrated|the crop leaves out) \d", line)
               for line in report.splitlines())
    assert len({(point["n"], point["N"]) for point in lines("rig.pto", "c")}) >= links
    assert stitched("rig.pto", "--width", 256, "--frames", 1)
    assert not bound or hugin_error("rig.pto") <= bound


def test_a_real_unrelated_picture_is_named(samples):
    report = calibrate(*sorted((samples / "pano_weir").glob("*.jpg")))
    assert "weir_noise.jpg: left out" in report and "3 of 4" in report
