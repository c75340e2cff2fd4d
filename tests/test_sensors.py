"""Frames as a sensor's driver gives them: MIPI-packed, with padded rows, and with a black level."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from harness import weft
from mosaics import PATTERNS, dng, mosaic_of
from test_camera_raw import srgb
from test_demosaic import demosaic

pytestmark = pytest.mark.usefixtures("panorama")


def mipi(mosaic, bits):
    """The rows of bytes, in V4L2's SRGGB10P or SRGGB12P layout."""
    spare = bits - 8
    count = 8 // spare
    groups = np.pad(mosaic, [(0, 0), (0, -mosaic.shape[1] % count)]).reshape(len(mosaic), -1, count)
    low = (groups % (1 << spare) << spare * np.arange(count)).sum(2, keepdims=True)
    return np.concatenate([groups >> spare, low], 2).reshape(len(mosaic), -1).astype("u1")


def padded(rows, stride):
    return np.pad(rows, [(0, 0), (0, stride - rows.shape[1])], constant_values=0xA5).tobytes()


def noise(height, width, bits=8):
    return np.random.default_rng(1).integers(0, 1 << bits, (height, width), "<u2")


@pytest.mark.sanitize
@pytest.mark.parametrize("pattern, bits, width", zip(PATTERNS, (10, 10, 12, 12), (301, 2, 67, 64)))
def test_packed_samples_give_what_words_give(pattern, bits, width):
    mosaic = noise(6, width, bits)
    made = weft("demosaic", "--raw", f"bayer_{pattern}{bits}p:{width}x6", "-", "-o", "-",
                stdin=mipi(mosaic, bits).tobytes())
    assert made.stdout == demosaic(mosaic, "--bits", bits, pattern=pattern).tobytes()


@pytest.mark.parametrize("options", [[], ["--black", 64, "--white-balance", "2,1,1.5"]])
def test_packed_and_padded_frames_are_stitched_as_words_are(panorama, options):
    for name, picture in zip("ab", ring.cameras(panorama)):
        mosaic = np.minimum(mosaic_of(picture.astype("<u2"), "grbg") * 6, 1023)
        mosaic.tofile(f"{name}.raw")
        Path(f"{name}.mipi").write_bytes(padded(mipi(mosaic, 10), 224))
    words = ["stitch", "--rig", "rig.pto", "-o", "-", *options]
    plain = weft(*words, "--raw", "bayer_grbg16le:160x128", "--bits", 10, "a.raw", "b.raw")
    packed = weft(*words, "--raw", "bayer_grbg10p:160x128", "--stride", 224, "a.mipi", "b.mipi")
    assert len(plain.stdout) == 256 * 128 * 6 and packed.stdout == plain.stdout


def test_packed_frames_are_calibrated_as_words_are():
    wall = cv2.resize(noise(30, 60, 11), (480, 240), interpolation=cv2.INTER_CUBIC)
    projects = []
    for raw, pack in ("bayer_rggb16le", np.array), ("bayer_rggb12p", lambda rows: mipi(rows, 12)):
        pack(wall[:, :320]).tofile("a.raw")
        pack(wall[:, 160:]).tofile("b.raw")
        projects.append(weft("calibrate", "--raw", f"{raw}:320x240", "--bits", 12, "a.raw", "b.raw",
                             "--fov", 10, "-o", "-").stdout)
    assert b"\nc n0 N1" in projects[0] and projects[1] == projects[0]


@pytest.mark.sanitize
@pytest.mark.parametrize("name, planes", [
    ("yuv420p", [(5, 7, 11), (3, 4, 6), (3, 4, 6)]),
    ("p010le", [(5, 14, 32), (3, 16, 32)]),
    ("rgb24", [(5, 21, 23)]),
])
def test_chroma_is_padded_in_proportion(name, planes):
    """Each plane is given by its rows, the bytes of a row, and its stride."""
    frames = [[(noise(rows, length) + frame).astype("u1") & 0xC0 for rows, length, _ in planes]
              for frame in (0, 64)]
    Path("a.raw").write_bytes(b"".join(
        padded(rows, plane[2]) for frame in frames for rows, plane in zip(frame, planes)))
    made = weft("scale", "--raw", f"{name}:7x5", "--stride", planes[0][2], "a.raw", "--down", 1,
                "-o", "-")
    assert made.stdout == b"".join(rows.tobytes() for frame in frames for rows in frame)


@pytest.mark.parametrize("command", [["demosaic"], ["scale", "--down", 1]])
def test_the_black_level_is_taken_off_before_the_white_balance(command):
    mosaic = mosaic_of(np.full((8, 8, 3), [256 + 500, 256 + 1000, 256 + 250], "<u2"))
    made = weft(*command, "--raw", "bayer_rggb12p:8x8", "--black", 256, "--white-balance", "2,1,4",
                "-", "-o", "-", stdin=mipi(mosaic, 12).tobytes())
    assert abs(np.frombuffer(made.stdout, "<u2") / 65535 - srgb(1000 / (4095 - 256))).max() < 0.001
    assert "no effect" not in made.stderr


def test_a_black_level_that_is_not_used_is_named():
    Path("a.dng").write_bytes(dng(noise(32, 32, 12)))
    for name, cause in ("a.dng", "states its own black level"), ("a.png", "is no mosaic"):
        assert cause in weft("scale", name, "--down", 2, "--black", 64, "-o", "c.ppm").stderr


@pytest.mark.parametrize("words, status, cause", [
    ("--stride 32 -o c.png", 2, "only for headerless frames; give their format and size (--raw"),
    ("--raw bayer_rggb10p:18x4 --stride 24 -o c.png", 2, "a row of bayer_rggb10p:18x4 has 25"),
    ("--raw bayer_rggb16le:8x4 --stride 31 -o c.png", 2, "needs a multiple of 2"),
    ("--raw bayer_rggb10p:18x4 -o c.png", 1, "--stride if its rows are padded"),
    ("--raw bayer_rggb10p:18x4 --stride 32 --black 4096 -o c.png", 1, "are white at 1023"),
    ("--raw bayer_rggb8:32x4 --pix-fmt bayer_rggb10p -o c.raw", 1, "as bayer_rggb10p"),
    ("--raw bayer_rggb8:32x4 --pix-fmt bayer_rggb12p -o c.nut --codec rawvideo", 1, "no video can"),
])
def test_what_cannot_be_done_is_explained(words, status, cause):
    Path("a.raw").write_bytes(bytes(128))
    assert cause in weft("demosaic", "a.raw", *words.split(), status=status).stderr
