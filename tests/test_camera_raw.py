"""Camera raw files, from DNGs that the tests write and from real cameras."""

import cv2
import numpy as np
import pytest
from exiftool import exiftool
from harness import tool, weft
from mosaics import (LONG, PATTERNS, RATIO, SHORT, SIGNED_RATIO, XYZ_TO_SRGB, dng, mosaic_of)
from test_demosaic import load, scene

pytestmark = pytest.mark.sanitize

X_TRANS = "ggrggbggbggrbrgrbgggbggrggrggbrbgbrg"


@pytest.fixture
def develop(tmp_path):
    def run(content, *options, command="demosaic", name="photo.dng"):
        (tmp_path / name).write_bytes(content)
        result = weft(command, tmp_path / name, "-o", tmp_path / "out.png", *options)
        assert not result.stderr
        return load(tmp_path / "out.png")
    return run


def field(colour, pattern="rggb"):
    return mosaic_of(np.full((48, 64, 3), colour, np.uint16), pattern)


def srgb(linear):
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def patch_means(picture):
    return cv2.resize(picture.astype(np.float32), (16, 12), interpolation=cv2.INTER_AREA)


def assert_like_dcraw(path, tmp_path, levels):
    tool("dcraw_emu", "-w", "-W", "-c", 0, "-g", 2.4, 12.92, "-Z", tmp_path / "dcraw.ppm", path)
    weft("demosaic", path, "--pix-fmt", "rgb24", "-o", tmp_path / "ours.png")
    theirs, ours = load(tmp_path / "dcraw.ppm"), load(tmp_path / "ours.png")
    assert ours.shape == theirs.shape and ours.dtype == np.uint8
    assert abs(patch_means(ours) - patch_means(theirs)).max() <= levels


@pytest.mark.parametrize("pattern", PATTERNS)
def test_levels_balance_and_curve(develop, pattern):
    light, black, gains = np.array([0.5, 0.2, 0.002]), np.array([250, 256, 260, 270]), (2, 1, 1.5)
    mosaic = field(np.rint(light / gains * 16000), pattern) + np.tile(black.reshape(2, 2), (24, 32))
    content = dng(mosaic, pattern, black, 16270, gains)
    assert abs(develop(content, "--linear") / 65535 - light).max() < 0.001
    assert abs(develop(content) / 65535 - srgb(light)).max() < 0.002


def test_the_cameras_matrix_leads_to_srgb(develop):
    to_camera = np.array([[0.7, 0.25, 0.05], [0.1, 0.8, 0.1], [0.05, 0.35, 0.6]])
    light = np.array([0.6, 0.1, 0.3])
    matrix = {50721: (SIGNED_RATIO, list((to_camera @ XYZ_TO_SRGB).flat))}
    made = develop(dng(field(to_camera @ light * 65535), more=matrix), "--linear")
    assert abs(made / 65535 - light).max() < 0.002


def test_a_black_pattern_larger_than_the_mosaics(develop):
    black = np.random.default_rng(3).integers(100, 900, (4, 4))
    tags = {50713: (SHORT, [4, 4]), 50714: (LONG, list(black.flat))}
    made = develop(dng(field(1000) + np.tile(black, (12, 16)), more=tags), "--linear")
    assert 1000 <= made.min() and made.max() <= 1015 and np.ptp(made) <= 2


@pytest.mark.parametrize("pattern, top, left", zip(PATTERNS, (1, 0, 3, 2), (1, 3, 0, 2)))
def test_odd_crop_offsets_keep_the_colour(develop, device, pattern, top, left):
    """A DNG's pattern starts at the corner of its active area."""
    colour = np.roll([30000, 0, 0], top + left)
    mosaic = np.pad(field(colour, pattern), ((top, 2), (left, 2)), constant_values=9999)
    area = {50829: (LONG, [top, left, top + 48, left + 64])}
    made = develop(dng(mosaic, pattern, more=area), "--linear", "--device", device)
    assert abs(made - colour).max() < 40


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(develop, orientation):
    mosaic = mosaic_of(scene(66, 48))
    stored = develop(dng(mosaic))
    turned = stored.swapaxes(0, 1) if orientation > 4 else stored
    upright = [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]][(orientation - 1) % 4]
    assert np.array_equal(develop(dng(mosaic, orientation=orientation)), upright)


@pytest.mark.parametrize("hot_pixel", [False, True])
def test_highlights_stay_neutral_if_the_sensor_clips_early(develop, hot_pixel):
    gains = 2.0, 1.0, 1.4
    light = np.linspace(0, 3, 128)[None, :, None] / np.broadcast_to(gains, (64, 1, 3))
    mosaic = mosaic_of(np.minimum(light * 16383, 15200).astype(np.uint16))
    if hot_pixel:
        mosaic[0, 0] = 16383
    made = develop(dng(mosaic, white=16383, gains=gains), "--pix-fmt", "rgb24")
    assert (made[:, 48:] == 255).all()
    assert np.ptp(made[8:, 8:], axis=2).max() <= 2


def test_a_pattern_overrides_the_files_own(develop):
    mosaic, gains = mosaic_of(scene(64, 48), "grbg"), (2, 1, 1.5)
    assert np.array_equal(develop(dng(mosaic, "bggr", gains=gains), "--pattern", "grbg"),
                          develop(dng(mosaic, "grbg", gains=gains)))


def test_other_commands_take_the_developed_photo(develop):
    content = dng(mosaic_of(scene(64, 48)), gains=(2, 1, 1.5), orientation=6)
    assert np.array_equal(develop(content, "--down", 1, command="scale", name="PHOTO.DNG"),
                          develop(content))


def test_numbered_files_are_a_video_that_does_not_flicker(tmp_path):
    for number, peak in enumerate([1000, 52000, 60000]):
        mosaic = field(20000)
        mosaic[:8, :8] = peak
        (tmp_path / f"{number}.dng").write_bytes(dng(mosaic))
    made = weft("demosaic", tmp_path / "%d.dng", "--linear", "-o", "-").stdout
    assert (np.frombuffer(made, np.uint16).reshape(3, 48, 64, 3)[:, 20:] == 20000).all()


@pytest.mark.parametrize("content, words", [
    (dng(field(9), X_TRANS), "not a Bayer mosaic but an X-Trans"),
    (dng(field(9), "rgbg"), "not a Bayer mosaic"),
    (dng(np.ones((48, 64, 3)), more={258: (SHORT, [32] * 3), 339: (SHORT, [3] * 3),
                                     259: (SHORT, [9999])}), "floating-point DNG"),
    (dng(field(9), black=[5000] * 4, white=4095), "black"),
    (dng(field(9), more={50728: (RATIO, [0.01, 1, 1])}), "gains"),
    (dng(field(9), more={257: (LONG, [4800]), 278: (LONG, [4800])}), "cut off"),
    (dng(field(9), more={256: (LONG, [60000]), 257: (LONG, [60000])}), "too large"),
    (dng(field(9))[:3000], "damaged"), (b"not a photo" * 99, "damaged"), (b"", "empty")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_what_cannot_be_developed_is_explained(tmp_path, content, words):
    (tmp_path / "in.dng").write_bytes(content)
    (tmp_path / "out.png").write_bytes(b"older")
    message = weft("demosaic", "in.dng", "-o", "out.png", cwd=tmp_path, status=1).stderr
    assert message.startswith("weft: in.dng: ") and words in message and message.count("\n") == 1
    assert (tmp_path / "out.png").read_bytes() == b"older"


@pytest.mark.parametrize("neutral", [None, "0.7 1 0.35"])
@pytest.mark.parametrize("name", ["colorchart.dng", "pi_pidng_10bit_image.dng"])
def test_real_files_have_dcraws_colours(samples, tmp_path, name, neutral):
    path = samples / "raw" / name
    if neutral:
        exiftool(f"-AsShotNeutral={neutral}", "-o", tmp_path / name, path)
        path = tmp_path / name
    assert_like_dcraw(path, tmp_path, 2)


def test_a_real_linear_dng_has_dcraws_colours(samples, tmp_path):
    assert_like_dcraw(samples / "raw/sample_1mp.dng", tmp_path, 2)
