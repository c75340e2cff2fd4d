"""The Python package gives the command's bytes, through the names that the manual shows."""

import copy
import ctypes
import dataclasses
import inspect
import pickle
import re
import warnings

import car
import cv2
import edges_model
import formats_model
import numpy as np
import pytest
import ring
import shots
from binding import noise, photographed, photos, ring_frames, ring_rig, stitched, ws
from filming import film
from harness import ROOT, weft
from importing import camchain
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(autouse=True)
def strict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


@pytest.fixture(scope="module")
def found():
    return ws.calibrate(photos(), format="bgr")


def test_the_structs_are_laid_out_as_the_headers_have_them():
    recorded = {name: list(map(int, numbers.split())) for name, numbers in re.findall(
        r"^(Weft\w+\.\w+) (.*)", (ROOT / "tests/abi.txt").read_text(), re.M)}
    structs = {name: kind for name, kind in vars(ws._structs).items()
               if isinstance(kind, type) and hasattr(kind, "_fields_") and name != "DLTensor"}
    assert len(structs) > 20
    for name, kind in structs.items():
        for field in {field for field, _ in kind._fields_} - {"reserved"}:
            theirs = {"struct_size": "size", "size": "width"}.get(field, field)
            offset, size, _ = recorded[f"Weft{name}.{theirs}"]
            ours = getattr(kind, field)
            assert (ours.offset, ours.size) == (offset, size * (1 + (field == "size"))), field
        end = max(place[2] for key, place in recorded.items() if key.startswith(f"Weft{name}."))
        assert ctypes.sizeof(kind) >= end, name


def test_all_that_is_public_has_a_docstring_and_types():
    for name in ws.__all__:
        thing = getattr(ws, name)
        methods = [method for key, method in inspect.getmembers(thing, inspect.isfunction)
                   if not key.startswith("_")] if isinstance(thing, type) else [thing]
        assert thing.__doc__ and all(
            method.__doc__ and "return" in method.__annotations__ for method in methods), name


@pytest.mark.parametrize("options", [
    {}, {"fill": True, "width": 300}, {"projection": "equirect", "crop": "auto"}])
def test_photos_give_the_commands_panorama(options):
    words = [word for key, value in options.items() for word in (f"--{key}", value)
             if word is not True]
    weft("stitch", *sorted(photographed().glob("*.png")), *words, "-o", "pano.png")
    assert_array_equal(ws.stitch([photo[..., ::-1] for photo in photos()], **options),
                       ring.read("pano.png")[..., 2::-1])


def test_calibration_finds_the_poses_from_several_moments_and_with_known_lenses(found):
    lenses = [ws.Camera((320, 240), hfov=60)] * 3
    for rig in (found, ws.calibrate(photos(), photos(), format="bgr", lenses=lenses)):
        assert_allclose(np.diff([camera.yaw for camera in rig.cameras]), 30, atol=0.5)
    assert {camera.hfov for camera in rig.cameras} == {60}


def test_subsampled_photos_get_even_sides():
    frames = [cv2.cvtColor(photo, cv2.COLOR_BGR2YUV_I420) for photo in photos()]
    assert cv2.cvtColor(ws.stitch(frames, format="i420", width=301),
                        cv2.COLOR_YUV2BGR_I420).shape[1] == 300


def test_a_stray_photo_is_a_warning_at_the_callers_line():
    with pytest.warns(ws.StitchWarning, match="input 3") as caught:
        rig = ws.calibrate([*photos(), noise((240, 320, 3))], format="bgr")
    assert caught[0].filename == __file__
    assert [camera.disabled for camera in rig.cameras] == [False, False, False, True]


def test_a_dual_fisheye_is_one_frame_for_two_cameras(tmp_path):
    film(tmp_path, "dual", 1024)
    frame = np.hstack([ring.read(f"cam{index}.png") for index in (0, 1)])
    rig = pickle.loads(pickle.dumps(ws.calibrate([frame], format="bgr")))
    assert rig.sources == (0, 0)
    assert ws.Rig(rig.cameras, sources=rig.sources, masks=[frame]).sources == (0, 0)
    view = rig.fit_view(width=256)
    assert_array_equal(ws.Stitcher(rig, view)([frame]), ws.Stitcher(rig, view)([frame, frame]))


def test_a_rig_survives_pickling_and_saving(found):
    mask = np.ones((240, 320), bool)
    mask[100:140, 140:180] = False
    rig = found.replace(masks=[mask, None, None])
    rig.save("rig.pto", sorted(photographed().glob("*.png")))
    wanted = ws.Stitcher(rig, format="bgr", still=True)(photos())
    assert (wanted == 0).all(axis=2).sum() > 500
    for other in (pickle.loads(pickle.dumps(rig)), copy.deepcopy(rig), ws.Rig.load("rig.pto")):
        assert (other.cameras, other.view) == (rig.cameras, rig.view)
        assert_array_equal(ws.Stitcher(other, format="bgr", still=True)(photos()), wanted)
    weft("stitch", "rig.pto", "-o", "pano.png")
    assert_array_equal(ring.read("pano.png")[..., :3], wanted)


def test_a_pickle_holds_only_public_names(found):
    assert b"._" not in pickle.dumps([found, found.view, found.cameras], protocol=0)


def test_a_repr_rebuilds_its_value(found):
    lens = ws.Intrinsics("mei", (300, 301), (160, 120), [1.1, 0.1])
    for value in (found.view, *found.cameras, ws.Camera([320, 240], intrinsics=lens, yaw=9)):
        assert eval(repr(value), vars(ws)) == value and hash(value) == hash(copy.copy(value))
    assert repr(ws.View("rectilinear", (64, 48))) == "View('rectilinear', (64, 48), hfov=90.0)"
    assert repr(ws.Stitcher(ring_rig(), format="bgr", device="cpu:scalar")) == (
        "<Stitcher of 2 cameras, bgr to equirect 256x128, on cpu:scalar>")
    assert repr(ring_rig()) == "<Rig of 2 cameras (2 equirect), equirect 256x128>"


def test_a_kalibr_file_gives_its_poses(tmp_path):
    cameras = shots.rig("ring4", 640)
    (tmp_path / "camchain.yaml").write_text(camchain(cameras))
    rig = ws.Rig.load(tmp_path / "camchain.yaml")
    for ours, theirs in zip(rig.cameras, cameras, strict=True):
        assert ours.intrinsics.model == "kannala-brandt"
        assert_allclose(ours.pose[:, :3], cameras[0].rotation.T @ theirs.rotation, atol=1e-6)
        assert_allclose(ws.Camera((8, 8)).with_pose(ours.pose).pose, ours.pose, atol=1e-9)


@pytest.mark.parametrize("fisheye", [False, True])
def test_opencvs_intrinsics_project_as_in_opencv(fisheye):
    matrix = np.array([[200.0, 0, 161], [0, 205, 118], [0, 0, 1]])
    terms = np.array([[0.05, -0.01, 0.002, 0.001]])
    camera = ws.Camera.from_opencv((320, 240), matrix, terms, fisheye=fisheye)
    stitcher = ws.Stitcher(ws.Rig([camera]), ws.View("rectilinear", (201, 201), hfov=40))
    points = np.random.default_rng(1).uniform(0, 200, (20, 2))
    rays = np.c_[points - 100, np.full(20, 100.5 / np.tan(np.radians(20)))]
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    wanted = project(rays[:, None], np.zeros(3), np.zeros(3), matrix, terms)[0][:, 0]
    assert_allclose(stitcher.to_source(points)[1], wanted, atol=0.02)


def test_a_ground_point_that_misses_is_named():
    rig = ws.Rig([ws.Camera((car.WIDTH, car.HEIGHT), "fisheye", hfov=car.FOV)] * 4)
    points = car.points_of()
    points[9, 1] += 20
    with pytest.warns(ws.StitchWarning, match="miss point 9 by 20.0 pixels;"):
        solved = rig.solve_ground(points)
    assert_allclose([solved.ground - one.position[1] for one in solved.cameras], car.HEIGHTS, 1e-3)
    assert rig.ground is None


def test_video_has_the_commands_bytes(device, tmp_path):
    folder = film(tmp_path, "cube6", 256, frames=4, balls=3, distance=4, exposure=0.4, raw=True)
    rig = ws.Rig.load("rig.pto")
    width, height = rig.cameras[0].size
    names = [folder / f"cam{index}.yuv" for index in range(6)]
    wanted = weft("stitch", "rig.pto", "--raw", f"nv12:{width}x{height}", *names, "--parallax",
                  "flow", "--ev", 0.3, "--anchor", 2, "-o", "-").stdout
    stitcher = ws.Stitcher(rig, format="nv12", device=device, parallax="flow", ev=0.3, anchor=1)
    clips = [np.fromfile(name, np.uint8).reshape(4, -1, width) for name in names]
    assert b"".join(stitcher(frames).tobytes() for frames in zip(*clips)) == wanted
    stitcher.reset()
    assert wanted.startswith(stitcher([clip[0] for clip in clips]).tobytes())
    assert stitcher.device == device


def test_an_absent_camera_may_come_later_at_another_size():
    panorama, (left, right) = ring.scene(), ring_frames()
    stitcher = ws.Stitcher(ring_rig(), exposure="none")
    half = stitcher([left, None])
    assert ring.distance(half[:, :140], panorama[:, :140]) <= 1 and not half[:, 150:236].any()
    assert ring.distance(stitcher([left, ws.scale_up(right)]), panorama) <= 4
    assert not stitcher([None, None]).any()


def test_look_turns_the_view_before_and_after_the_first_frame():
    stitcher = ws.Stitcher(ring_rig(), exposure="none")
    for yaw, shift in [(45, 32), (-90, -64)]:
        stitcher.look(yaw=yaw)
        assert ring.distance(stitcher(ring_frames()), np.roll(ring.scene(), -shift, axis=1)) <= 1
    stitcher.look(pitch=10)
    with pytest.raises(ws.ArgumentError, match="field of view is 400"):
        stitcher.look(hfov=400)
    assert (stitcher.view.yaw, stitcher.view.pitch, stitcher.view.hfov) == (-90, 10, 360)


def test_points_map_both_ways_with_or_without_a_frame():
    stitcher = ws.Stitcher(ring_rig())
    for step in ("new", "stitched", "reset"):
        cameras, pixels = stitcher.to_source([[(60, 30), (200, 100.5)]])
        assert cameras.tolist() == [[0, 1]]
        assert_allclose(pixels, [[(76, 30), (88, 100.5)]], atol=0.01)
        assert_allclose(stitcher.from_source(1, (88, 100.5)), (200, 100.5), atol=0.01)
        assert stitcher.to_source([])[1].shape == (0, 2)
        if step == "stitched":
            stitcher.reset()
        else:
            assert_array_equal(stitcher(ring_frames()), stitched(ring_frames()))


def test_the_maps_rebuild_the_panorama_in_opencv():
    stitcher = ws.Stitcher(ring_rig(), seam="centre", blend="none", exposure="none")
    frames = [ring_frames(1)[0], ring_frames(2)[1]]
    panorama = stitcher(frames)
    rebuilt = sum(cv2.remap(frame, points, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
                  * (weights[..., None] / 255)
                  for frame, (points, weights) in zip(frames, stitcher.maps(), strict=True))
    assert ring.distance(panorama, rebuilt.round()) <= 2


@pytest.mark.parametrize("projection, size", [
    ("rectilinear", (96, 54)), ("cubemap", (96, 64)), ("eac", (120, 80))])
def test_reproject_gives_the_commands_bytes_whatever_it_drew_before(projection, size):
    def reframed(name, *words):
        weft("reframe", name, *words, "--interp", "bilinear", "-o", "out.png")
        return ring.read("out.png")[..., :3]

    ring.write("sphere.png", sphere := ring.scene())
    for yaw in (45, -170, 0):
        made = ws.reproject(sphere, ws.View(projection, size, yaw=yaw), format="bgr")
        assert_array_equal(made, reframed(
            "sphere.png", "--lens", "equirect", "--projection", projection, "--size",
            "{}x{}".format(*size), "--yaw", yaw))
    if projection != "rectilinear":
        back = ws.reproject(made, ws.View("equirect", (256, 128)), source=projection, format="bgr")
        assert np.abs(back.astype(int) - sphere)[16:-16].mean() < 3


def test_a_part_of_a_sphere_is_placed_by_its_view_and_a_guess_is_said():
    whole = ws.View("equirect", (256, 128))
    part = ring.scene()[20:100, 40:240]
    placed = ws.reproject(part, whole, source=dataclasses.replace(whole, window=(40, 20, 240, 100)))
    assert ring.distance(placed[21:99, 41:239], part[1:-1, 1:-1]) <= 1 and not placed[:19].any()
    with pytest.warns(ws.StitchWarning, match="200x80, and not twice as wide"):
        ws.reproject(part, whole)


def test_the_stages_follow_their_arithmetic(device):
    image = noise((37, 50, 3))
    channels = list(np.moveaxis(image, 2, 0).astype(int))
    assert_array_equal(ws.scale_down(image, 3, device=device),
                       np.dstack(formats_model.scaled("rgb24", channels, 3)))
    assert_array_equal(ws.scale_up(image, wrap=True, device=device),
                       np.dstack(formats_model.scaled("rgb24", channels, 0, wrap=True,
                                                      size=(100, 74))))
    gray = ws.edges(image, stage="gray", device=device)
    assert ring.distance(gray, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) <= 1
    assert_array_equal(ws.edges(image[..., ::-1], format="bgr", border="wrap", device=device),
                       edges_model.filtered(gray, border="wrap"))


@pytest.mark.parametrize("pattern, name, mosaic", [
    ("rggb", "bayer_rggb8", noise((20, 32))),
    ("gbrg", "bayer_gbrg16", noise((20, 32), np.uint16))])
def test_demosaic_gives_the_commands_bytes(pattern, name, mosaic):
    made = ws.demosaic(mosaic, pattern)
    assert (made.shape, made.dtype) == ((20, 32, 3), mosaic.dtype)
    assert made.tobytes() == weft("demosaic", "--raw", f"{name}:32x20", "-", "-o", "-",
                                  stdin=mosaic.tobytes()).stdout


def test_a_mosaic_of_ten_bits_may_be_packed_or_not():
    values = noise((20, 32), np.uint16) >> 6
    groups = values.reshape(20, 8, 4)
    packed = np.dstack([groups >> 2, ((groups & 3) << [0, 2, 4, 6]).sum(2)]).astype(np.uint8)
    assert_array_equal(ws.demosaic(packed.reshape(20, 40), "bayer_rggb10p"),
                       ws.demosaic(values, "rggb", bits=10))


def test_blend_takes_alpha_or_positions():
    layers = [cv2.cvtColor(ring.scene(seed=seed), cv2.COLOR_BGR2BGRA) for seed in (1, 2)]
    layers[0][:, 160:], layers[1][:, :100] = 0, 0
    for index, layer in enumerate(layers):
        ring.write(f"layer{index}.png", layer)
    weft("blend", "layer0.png", "layer1.png", "-o", "out.png")
    assert_array_equal(ws.blend(layers, format="bgr"), ring.read("out.png"))
    scene = ring.scene()
    joined = ws.blend([scene[:, :160], scene[:, 100:]], positions=[(0, 0), (100, 0)])
    assert ring.distance(joined, scene) <= 1
