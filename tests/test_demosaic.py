"""weft demosaic on plain mosaics."""

import cv2
import numpy as np
import pytest
from demosaic_model import stages_of
from demosaic_quality import by_weft, load_photos, mean_psnr
from harness import WEFT, tool, weft
from mosaics import PATTERNS, mosaic_of

METHODS = ("ahd", "fine", "bilinear")


def headerless(mosaic, pattern="rggb"):
    height, width = mosaic.shape[-2:]
    return "--raw", f"bayer_{pattern}{'8' if mosaic.itemsize == 1 else '16le'}:{width}x{height}"


def demosaic(mosaic, *options, pattern="rggb", device="cpu", dtype=None):
    """One mosaic or a stack of them, through pipes."""
    made = weft("demosaic", *headerless(mosaic, pattern), "-", "-o", "-", "--device", device,
                *options, stdin=mosaic.tobytes())
    return np.frombuffer(made.stdout, dtype or mosaic.dtype).reshape(*mosaic.shape, 3)


def load(path):
    picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    return picture[..., ::-1] if picture.ndim == 3 else picture


def save(path, picture):
    assert cv2.imwrite(str(path), picture[..., ::-1] if picture.ndim == 3 else picture)
    return path


def scene(width, height, bits=16, seed=1):
    """Blocks of colour, some at the ends of the range, with a little noise."""
    random = np.random.default_rng(seed)
    blocks = random.uniform(-0.2, 1.2, (height // 5 + 1, width // 7 + 1, 3))
    picture = blocks.repeat(5, 0).repeat(7, 1)[:height, :width]
    picture = np.clip(picture + random.normal(0, 0.01, picture.shape), 0, 1)
    return np.rint(picture * (2 ** bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


@pytest.mark.sanitize
@pytest.mark.parametrize("method, pattern, size, radius, passes", [
    ("ahd", "rggb", (301, 97), 1, 1), ("ahd", "bggr", (66, 41), 2, 0),
    ("ahd", "grbg", (2, 2), 1, 3), ("ahd", "gbrg", (3, 59), 2, 8),
    ("bilinear", "grbg", (67, 43), 1, 0), ("bilinear", "bggr", (9, 2), 1, 2)])
def test_the_arithmetic_is_as_documented(method, pattern, size, radius, passes):
    mosaic = mosaic_of(scene(*size), pattern)
    made = demosaic(mosaic, "--method", method, "--radius", radius, "--median", passes,
                    pattern=pattern)
    assert np.array_equal(made, stages_of(mosaic, pattern, method, radius, passes)["result"])


@pytest.mark.sanitize
def test_each_dump_shows_its_stage(tmp_path):
    mosaic = mosaic_of(scene(71, 45), "gbrg")
    stages = stages_of(mosaic, "gbrg")
    stages["mosaic_padded"] = np.pad(mosaic, 6, "reflect")
    made = demosaic(mosaic, "--dump", tmp_path, pattern="gbrg")
    assert np.array_equal(made, stages.pop("result"))
    assert {path.stem for path in tmp_path.iterdir()} == set(stages)
    for name, stage in stages.items():
        assert np.array_equal(load(tmp_path / f"{name}.png"), stage), name


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bits", [8, 10, 14])
def test_measured_samples_keep_their_values(method, bits):
    mosaic = mosaic_of(scene(37, 23, bits))
    made = demosaic(mosaic, "--method", method, "--bits", bits, "--median", 2)
    assert np.array_equal(mosaic_of(made), mosaic)
    assert made.max() == 2 ** bits - 1


def test_white_stays_white_at_another_depth():
    mosaic = mosaic_of(scene(37, 23, 12))
    stretched = mosaic_of(demosaic(mosaic, "--bits", 12, "--stretch"))
    assert abs(stretched - mosaic * (65535 / 4095)).max() < 1
    narrowed = mosaic_of(demosaic(mosaic, "--bits", 12, "--pix-fmt", "rgb24", dtype=np.uint8))
    assert abs(narrowed - mosaic * (255 / 4095)).max() < 0.51


@pytest.mark.parametrize("pattern", PATTERNS)
def test_pure_fields_keep_their_colour(device, pattern):
    fields = np.broadcast_to(np.eye(3, dtype=np.uint8)[:, None, None] * 255, (3, 7, 9, 3))
    mosaics = np.stack([mosaic_of(field, pattern) for field in fields])
    method = METHODS[PATTERNS.index(pattern) % 3]
    made = demosaic(mosaics, "--method", method, pattern=pattern, device=device)
    assert np.array_equal(made, fields)


@pytest.mark.parametrize("method", ["ahd", "fine"])
def test_unequal_greens_make_no_maze(method):
    """A maze is a choice of direction that wanders, so the result would not repeat every 2x2."""
    mosaic = np.tile([[20000, 30000], [30900, 15000]], (32, 32))
    mosaic = (mosaic + np.random.default_rng(2).normal(0, 30, mosaic.shape)).astype(np.uint16)
    quads = demosaic(mosaic, "--method", method).reshape(32, 2, 32, 2, 3)
    assert quads.std((0, 2)).max() < 900 / 8


@pytest.mark.parametrize("method", ["ahd", "fine"])
@pytest.mark.parametrize("turned", [False, True])
def test_edges_that_touch_the_border_have_no_zipper(method, turned):
    picture = np.full((31, 40, 3), 40, np.uint8)
    picture[:, 13:26] = 220
    picture = picture.swapaxes(0, 1) if turned else picture
    made = demosaic(mosaic_of(picture), "--method", method)
    assert np.array_equal(made, picture)
    coloured = np.where(picture == 40, (200, 60, 40), (30, 90, 210)).astype(np.uint8)
    assert not np.ptp(demosaic(mosaic_of(coloured), "--method", method), axis=int(turned)).any()


def test_tiles_leave_no_trace(device):
    mosaic = mosaic_of(scene(701, 403), "grbg")
    options = "--radius", 2, "--median", 2
    assert np.array_equal(demosaic(mosaic, *options, "--memory", 1, pattern="grbg", device=device),
                          demosaic(mosaic, *options, pattern="grbg"))


@pytest.mark.sanitize
@pytest.mark.parametrize("name, bits", [("grey.pgm", 8), ("grey.png", 16), ("grey.TIF", 16)])
def test_a_grey_still_takes_a_pattern(tmp_path, name, bits):
    mosaic = mosaic_of(scene(33, 21, bits), "grbg")
    weft("demosaic", save(tmp_path / name, mosaic), "--pattern", "GRBG", "-o", tmp_path / "out.png")
    assert np.array_equal(load(tmp_path / "out.png"), demosaic(mosaic, pattern="grbg"))


@pytest.mark.sanitize
@pytest.mark.parametrize("pattern, bits", zip(PATTERNS, (8, 16, 8, 16)))
def test_one_colour_at_each_site_shows_its_pattern(tmp_path, pattern, bits):
    picture = scene(33, 21, bits)
    channels = mosaic_of(np.broadcast_to(np.arange(3), picture.shape), pattern)
    sparse = picture * (channels[..., None] == np.arange(3))
    weft("demosaic", save(tmp_path / "sites.ppm", sparse), "-o", tmp_path / "out.png")
    assert np.array_equal(load(tmp_path / "out.png"),
                          demosaic(mosaic_of(picture, pattern), pattern=pattern))


def test_a_pattern_overrides_the_formats_own():
    mosaic = mosaic_of(scene(33, 21, 8))
    assert np.array_equal(demosaic(mosaic, "--pattern", "rggb", pattern="gbrg"), demosaic(mosaic))


@pytest.mark.sanitize
@pytest.mark.parametrize("stored, codec, name, options", [
    ("bayer_gbrg8", "rawvideo", "clip.nut", []),
    ("bayer_gbrg16le", "rawvideo", "clip.nut", []),
    ("gray16le", "ffv1", "clip.mkv", ["--pattern", "gbrg"])])
def test_bayer_video(tmp_path, stored, codec, name, options):
    bits = 16 if "16" in stored else 8
    frames = np.stack([mosaic_of(scene(34, 22, bits, seed), "gbrg") for seed in range(3)])
    tool("ffmpeg", "-f", "rawvideo", "-pix_fmt", stored, "-s", "34x22", "-i", "-", "-c:v", codec,
         tmp_path / name, stdin=frames.tobytes())
    made = weft("demosaic", tmp_path / name, *options, "-o", "-")
    assert made.stdout == demosaic(frames, pattern="gbrg").tobytes()


def test_a_pgm_of_twelve_bits_has_its_own_white(tmp_path):
    mosaic = mosaic_of(scene(32, 20, 12))
    (tmp_path / "in.pgm").write_bytes(b"P5 32 20 4095\n" + mosaic.astype(">u2").tobytes())
    weft("demosaic", tmp_path / "in.pgm", "--pattern", "rggb", "-o", tmp_path / "out.png")
    assert abs(mosaic_of(load(tmp_path / "out.png")) - mosaic * (65535 / 4095)).max() <= 1


@pytest.mark.sanitize
@pytest.mark.parametrize("picture, options, words", [
    (scene(8, 8, 8)[..., 0], [], "--pattern"),
    (scene(8, 8, 8), [], "--pattern"),
    (np.zeros((8, 8, 3), np.uint8), [], "--pattern"),
    (scene(8, 1, 8)[..., 0], ["--pattern", "rggb"], "2x2"),
    (scene(8, 8, 8)[..., 0], ["--pattern", "rggb", "--bits", 12], "12 bits"),
    (np.full((8, 8), 40000, np.uint16), ["--pattern", "rggb", "--bits", 12], "12 bits")])
def test_what_is_no_usable_mosaic_is_explained(tmp_path, picture, options, words):
    result = weft("demosaic", save(tmp_path / "in.png", picture), *options,
                  "-o", tmp_path / "out.png", status=1)
    assert "in.png" in result.stderr and words in result.stderr
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize("option", [
    "--method vng", "--pattern rgbg", "--bits 7", "--radius 3", "--median 9", "--memory 0"])
def test_a_bad_value_is_wrong_usage(option):
    assert option.split()[0] in weft("demosaic", "-", "-o", "-", *option.split(), status=2).stderr


@pytest.mark.parametrize("method, least", [("ahd", 39.0), ("fine", 40.3)])
def test_quality_on_the_kodak_photos(samples, method, least):
    assert mean_psnr(by_weft(WEFT, f"--method {method}"), load_photos(samples / "kodak")) >= least


def test_one_capture_in_four_patterns_gives_one_picture(samples):
    """The files hold the same samples, moved about within each 2x2 block, so by a pixel."""
    means = []
    for pattern in PATTERNS:
        mosaic = np.fromfile(samples / f"raw/DSC_1339_768x512_{pattern}.raw", "<u2")
        picture = demosaic(mosaic.reshape(512, 768), "--bits", 14, pattern=pattern)
        means.append(picture.reshape(8, 64, 12, 64, 3).mean((1, 3)) * (255 / 16383))
    assert np.ptp(means, axis=0).mean() < 0.5 and np.ptp(means, axis=0).max() < 255 / 64
