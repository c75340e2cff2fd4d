"""Raw files keep their headroom and their brightness, and a panorama has one white balance."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from exiftool import exiftool
from harness import weft
from mosaics import LONG, PATTERNS, RATIO, SHORT, SIGNED_RATIO, TEXT, XYZ_TO_SRGB, dng, mosaic_of
from test_camera_raw import srgb
from test_demosaic import load, scene

GAINS = np.array([2.0, 1.0, 1.5])
KINDS = ["mosaic", "linear"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shoot(light, name="a.dng", kind="mosaic", clip=16000, gains=GAINS, **settings):
    """Films light, where 1 is white, with a sensor for which GAINS are the right balance."""
    light = np.broadcast_to(light, (32, 64, 3)) if np.ndim(light) < 3 else light
    samples = np.minimum(np.rint(light / GAINS * 16000), clip) + 100
    Path(name).write_bytes(dng(mosaic_of(samples) if kind == "mosaic" else samples,
                               black=[100] * 4, white=16100, gains=gains, **settings))
    return name


def made(command, *words, output="out.png"):
    assert weft(command, *words, "--device", "cpu", "-o", output).stderr == ""
    picture = load(output)
    return picture / np.iinfo(picture.dtype).max


def ramp(top, colour=(1, 1, 1)):
    return np.tile(np.linspace(0, top, 256)[:, None] * colour, (32, 1, 1))


def side_by_side(*names, options=(), output="out.png", size="w64 h32"):
    """Stitches pictures that do not overlap, and returns the colour in the middle of each."""
    step = 360 / len(names)
    lines = [f"i {size} f4 v{step} y{(index + 0.5) * step - 180}" for index in range(len(names))]
    Path("ring.pto").write_text("\n".join([f"p f2 w{64 * len(names)} h16 v360", *lines]))
    return made("stitch", "--rig", "ring.pto", *names, *options, output=output)[8, 32::64]


@pytest.mark.sanitize
@pytest.mark.parametrize("kind", KINDS)
def test_a_lower_exposure_recovers_the_headroom(kind):
    light = ramp(1.9)
    got = made("demosaic", shoot(light, kind=kind), "--ev", -1, "--linear")
    assert abs(got - light / 2)[:, 4:-4].max() < 0.01
    assert abs(made("demosaic", "a.dng", "--ev", -1) - srgb(light / 2))[:, 8:-4].max() < 0.01


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_of_floats_holds_the_radiance(kind):
    shoot([1.8, 0.6, 0.1], kind=kind)
    for command in ["demosaic"], ["scale", "--down", 2]:
        weft(*command, "a.dng", "--ev", 2, "-o", "out.hdr")
        assert abs(load("out.hdr") - [7.2, 2.4, 0.4]).max() < 0.06


def test_a_higher_exposure_rolls_off_with_the_hue_kept():
    got = made("demosaic", shoot(ramp(1, (1, 0.5, 0.1))), "--ev", 2)[16, 8:-4]
    light = np.where(got < 0.04045, got / 12.92, ((got + 0.055) / 1.055) ** 2.4)
    assert abs(light[:20] - 4 * ramp(1, (1, 0.5, 0.1))[16, 8:28]).max() < 0.005
    assert (np.diff(light[::4, 0]) > 0).all() and 0.9 < light[-1, 0] < 0.99
    red, green, blue = light.T
    assert abs((green - blue) / (red - blue) - 4 / 9).max() < 0.01


@pytest.mark.parametrize("clip", [16000, 14000])
@pytest.mark.parametrize("ev", [-3, -0.5, 0, 0.01, 2])
def test_clipped_light_stays_neutral_and_white(ev, clip):
    got = made("demosaic", shoot(ramp(3), clip=clip), "--ev", ev)[16, 8:]
    assert np.ptp(got, axis=1).max() < 0.02 and got[-1].min() > 0.997
    assert np.diff(got[::2, 1]).min() > -0.004


@pytest.mark.parametrize("clip", [16000, 13000, 12500])
def test_brightness_does_not_follow_the_content(clip):
    for peak in 0.2, 0.77, 0.95, 5:
        spot = peak * np.exp(-((np.indices((32, 64)) - 16) ** 2).sum(axis=0) / 60)
        shoot(np.maximum(spot, 0.2)[..., None] * np.ones(3), clip=clip)
        assert abs(made("demosaic", "a.dng", "--linear")[:, 48:] - 0.2).max() < 0.001


@pytest.mark.parametrize("kind", KINDS)
def test_a_white_balance_replaces_the_cameras(kind):
    shoot([0.4, 0.3, 0.3], kind=kind, gains=(1.1, 1, 3))
    wanted = srgb(np.array([0.4, 0.3, 0.3]))
    for command in ["demosaic"], ["scale", "--down", 2]:
        assert abs(made(*command, "a.dng", "--white-balance", "4,2,3") - wanted).max() < 0.002
    assert abs(side_by_side("a.dng", "a.dng", options=["--white-balance", "2,1,1.5"])
               - wanted).max() < 0.004
    assert np.array_equal(made("demosaic", "a.dng", "--white-balance", "camera"),
                          made("demosaic", "a.dng"))


def test_a_white_balance_develops_a_headerless_mosaic():
    mosaic_of(np.full((16, 16, 3), [500, 1000, 250], "<u2"), "gbrg").tofile("a.raw")
    words = ["--raw", "bayer_gbrg16le:16x16", "--bits", 12, "a.raw", "--frames", 1]
    got = made("demosaic", *words, "--white-balance", "2,1,4")
    assert abs(got - srgb(1000 / 4095)).max() < 0.001
    assert "--white-balance R,G,B" in weft("demosaic", *words, "--ev", 1, "-o", "b.png").stderr


@pytest.mark.parametrize("value", ["2,1", "1,1,1,1", "0,1,1", "100,1,1", "nan,1,1", "sun"])
def test_a_wrong_white_balance_is_explained(value):
    result = weft("demosaic", "a.dng", f"--white-balance={value}", "-o", "b.png", status=2)
    assert "such as 2.1,1,1.5" in result.stderr


def test_options_for_raw_files_are_said_to_have_no_effect_on_others():
    cv2.imwrite("a.png", np.zeros((8, 8, 3), "u1"))
    for option in "--ev=1", "--white-balance=2,1,1":
        assert "has no effect" in weft("scale", "a.png", "--down", 2, option, "-o", "b.png").stderr


@pytest.mark.sanitize
@pytest.mark.parametrize("kind", KINDS)
def test_a_panorama_has_the_median_white_balance_or_the_anchors(kind):
    choices = [(3.2, 1, 1.1), (2, 1, 1.5), (1.9, 1, 1.6)]
    names = [shoot(0.3, f"{index}.dng", kind, gains=gains) for index, gains in enumerate(choices)]
    assert abs(side_by_side(*names, options=["--exposure", "none"]) - srgb(0.3)).max() < 0.004
    anchored = side_by_side(*names, options=["--anchor", 1])
    assert abs(anchored - srgb(0.3 * np.array(choices[0]) / GAINS)).max() < 0.004


def test_unlike_cameras_are_balanced_for_the_same_light():
    """The second camera chose daylight, where the others rightly chose a lamp."""
    lamp = np.array([0.4, 0.3, 0.15])
    other = np.array([[0.4, 0.1, 0.0], [0.1, 0.8, 0.1], [0.0, 0.2, 0.5]])
    for name, to_camera, white in ("a.dng", np.eye(3), lamp), ("b.dng", other, np.ones(3)):
        samples = mosaic_of(np.full((32, 64, 3), to_camera @ lamp * 65535))
        matrix = {50721: (SIGNED_RATIO, list((to_camera @ XYZ_TO_SRGB).flat))}
        Path(name).write_bytes(dng(samples, gains=1 / (to_camera @ white), more=matrix))
    colours = side_by_side("a.dng", "b.dng", "a.dng", options=["--exposure", "none"])
    assert np.ptp(colours, axis=1).max() < 0.004


@pytest.mark.sanitize
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_linear_dng_is_developed_pixel_by_pixel(device, orientation):
    light = np.random.default_rng(1).random((45, 301, 3))
    shoot(light, kind="linear", orientation=orientation)
    weft("demosaic", "a.dng", "--linear", "--device", device, "-o", "out.png")
    assert abs(load("out.png") / 65535 - np.rot90(light, -(orientation == 6))).max() < 0.001


def crop_tags(left, top, width, height):
    return {50719: (RATIO, [left, top]), 50720: (SHORT, [width, height])}


@pytest.mark.sanitize
@pytest.mark.parametrize("pattern, left, top, margin, orientation", [
    *zip(PATTERNS, (8, 3, 4, 5), (8, 2, 1, 7), (0, 2, 3, 1), (1, 6, 3, 8)), ("rggb", 0, 0, 1, 1),
    (None, 3, 5, 2, 6)])
def test_the_default_crop_is_applied(pattern, left, top, margin, orientation):
    picture = scene(80, 64).astype(float) // 4
    black = [100, 900, 500, 300] if margin % 2 == 0 else [200] * 4
    samples = (mosaic_of(picture, pattern) + np.tile(np.reshape(black, (2, 2)), (32, 40))
               if pattern else picture + black[:3])
    settings = {"pattern": pattern or "rggb", "black": black, "gains": GAINS}
    Path("whole.dng").write_bytes(dng(samples, **settings))
    padded = np.pad(samples, [(margin, 2), (margin, 2), (0, 0)][:samples.ndim])
    tags = crop_tags(left, top, 61, 50)
    tags[50829] = LONG, [margin, margin, margin + 64, margin + 80]
    Path("a.dng").write_bytes(dng(padded, **settings, orientation=orientation, more=tags))
    wanted = made("demosaic", "whole.dng")[top:top + 50, left:left + 61]
    wanted = np.rot90(wanted, {1: 0, 8: 1, 3: 2, 6: 3}[orientation])
    got = made("demosaic", "a.dng")
    assert got.shape == wanted.shape and np.array_equal(got[6:-6, 6:-6], wanted[6:-6, 6:-6])


@pytest.mark.parametrize("crop, shape", [((8, 8, 999, 999), (24, 56)), ((99, 0, 8, 8), (32, 64))])
def test_a_crop_is_kept_within_the_picture(crop, shape):
    assert made("demosaic", shoot(0.3, more=crop_tags(*crop))).shape[:2] == shape


@pytest.mark.sanitize
def test_a_project_for_either_size_keeps_its_geometry():
    light = cv2.resize(scene(16, 8) / 65535, (64, 32))
    shoot(light, more=crop_tags(16, 4, 40, 24))
    for size, twin in ("w64 h32", light), ("w40 h24", light[4:28, 16:56]):
        side_by_side(shoot(twin, "twin.dng"), "twin.dng", size=size, output="twin.png")
        side_by_side("a.dng", "a.dng", size=size)
        assert np.array_equal(load("out.png"), load("twin.png"))


@pytest.mark.parametrize("extension", ["tif", "jpg", "png", "webp"])
def test_a_developed_photos_exif_is_valid(extension):
    shoot(0.3, more={306: (TEXT, b"    :  :     :  :  \0"), 33434: (RATIO, [0.01])})
    weft("demosaic", "a.dng", "-o", f"out.{extension}")
    said = exiftool("-validate", "-warning", "-a", "-s3", f"out.{extension}")
    assert said == b"OK\n"
    groups = exiftool("-a", "-G1", "-s", "-Strip*", "-RowsPerStrip", "-ExposureTime",
                      f"out.{extension}").decode()
    assert groups.count("[IFD0]") == 3 * (extension == "tif") and groups.count("[ExifIFD]") == 1
