"""weft_edges on every device against the numpy model, and the tuning ladder."""

import itertools

import edges_model as model
import harness
import numpy as np
import pytest
import ring
from library import BORDERS, Device
from numpy.testing import assert_array_equal

STAGES = [("edges", True), ("edges", False), ("blur", True), ("gray", True)]


@pytest.fixture
def opened(device):
    with Device(device, threads=3) as handle:
        yield handle


def compare_all_stages(opened, frame, name, gray):
    for (stage, blur), border in itertools.product(STAGES, BORDERS):
        got = opened.edges(frame, name, np.full(gray.shape, 0xa5, np.uint8), stage, blur, border)
        assert_array_equal(got, model.filtered(gray, stage, blur, border),
                           f"{name} {gray.shape}, {stage}, blur {blur}, {border}")


def test_every_format_stage_and_border(opened):
    random = np.random.default_rng(1)
    for name, size in itertools.product(model.FORMATS, [(1, 1), (3, 3), (131, 13), (256, 10)]):
        frame, gray = model.random_frame(random, name, *size)
        compare_all_stages(opened, frame, name, gray)


def test_the_model_knows_every_format_but_the_mosaics():
    find = harness.library().weft_format_find
    assert sorted(find(name.encode()) for name in model.FORMATS) == [
        *range(1, find(b"bayer_rggb8")), *range(find(b"bayer_gbrg12p") + 1, harness.format_end())]


def test_sizes_round_the_filters_strips_and_tiles(opened):
    random = np.random.default_rng(2)
    small = itertools.product(range(1, 10), [1, 2, 4, 5, 9])
    for size in [*small, (239, 33), (240, 17), (241, 65), (487, 70), (4096, 3), (4097, 9)]:
        frame, gray = model.random_frame(random, "rgba", *size)
        compare_all_stages(opened, frame, "rgba", gray)


@pytest.mark.parametrize("size", [(40000, 9), (3, 70000)])
def test_no_coordinate_is_held_in_16_bits(opened, size):
    frame, gray = model.random_frame(np.random.default_rng(3), "gray", *size)
    got = opened.edges(frame, "gray", np.empty(gray.shape, np.uint8), border="wrap")
    assert_array_equal(got, model.filtered(gray, border="wrap"))


def test_the_brightest_and_sharpest_pictures_do_not_overflow(opened):
    blocks = np.random.default_rng(4).integers(0, 2, (8, 30)) * 255
    gray = np.kron(blocks, np.ones((9, 9), int))
    compare_all_stages(opened, np.dstack([gray] * 3).astype(np.uint8), "rgb24", gray)


def test_the_grey_of_every_colour(opened):
    colours = np.arange(1 << 24, dtype="<u4").reshape(4096, 4096)
    got = opened.edges(colours, "rgba", np.empty(colours.shape, np.uint8), "gray")
    assert np.array_equal(got, model.gray_of(colours & 255, colours >> 8 & 255, colours >> 16))


def test_the_root_of_every_square_that_a_picture_can_give(opened):
    """gx + gy is even and at most 1530, and neither passes 1020. Each such pair gets a 3x3 patch;
    the signs, which squaring drops, are left to the other tests."""
    gx, gy = np.mgrid[:1021, :1021].reshape(2, -1)
    possible = ((gx + gy) % 2 == 0) & (gx + gy <= 1530)
    gx, gy = gx[possible], gy[possible]
    # The corners give what the middles of the sides cannot.
    corner_x = np.maximum(gx - 510, gx % 2)
    corner_y = np.minimum(np.maximum(gy - 510, gy % 2), 510 - corner_x)
    patches = np.zeros((len(gx), 3, 3), int)
    patches[:, 1, 2], patches[:, 2, 1] = (gx - corner_x) // 2, (gy - corner_y) // 2
    patches[:, 2, 2] = (corner_x + corner_y) // 2
    patches[:, 0, 2] = np.maximum(corner_x - corner_y, 0) // 2
    patches[:, 2, 0] = np.maximum(corner_y - corner_x, 0) // 2
    along_x = np.outer([1, 2, 1], [-1, 0, 1])
    assert patches.min() == 0 and patches.max() == 255
    assert np.array_equal((patches * along_x).sum((1, 2)), gx)
    assert np.array_equal((patches * along_x.T).sum((1, 2)), gy)

    grid = np.resize(patches.astype(np.uint8), (len(gx) // 640 + 1, 640, 3, 3))
    picture = grid.swapaxes(1, 2).reshape(-1, 3 * 640)
    got = opened.edges(picture, "gray", np.empty_like(picture), blur=False)
    assert_array_equal(got[1::3, 1::3].ravel()[:len(gx)], model.floor_root(gx * gx + gy * gy))


def test_what_makes_no_sense_is_refused():
    frame, target = np.zeros((2, 4, 4), np.uint8)
    with Device("cpu") as cpu:
        with pytest.raises(RuntimeError, match="bayer_rggb8 has no grey; demosaic it first"):
            cpu.edges(frame, "bayer_rggb8", target)
        with pytest.raises(RuntimeError, match="the last stage is the blur, which is turned off"):
            cpu.edges(frame, "gray", target, "blur", blur=False)
        with pytest.raises(RuntimeError, match="the target is gray 2x8; expected gray 4x4"):
            cpu.call("weft_edges", cpu.handle, cpu.wrap(frame, "gray", 4, 4),
                     cpu.wrap(target, "gray", 2, 8), None)


@pytest.mark.slow
def test_every_rung_of_the_ladder_gives_the_same_bytes(monkeypatch):
    # PoCL takes longer to optimise the rungs than this takes to run them.
    monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")
    gpus = [name for name in harness.devices() if not name.startswith("cpu")]
    if not gpus:
        pytest.skip("there is no CUDA or OpenCL device")
    for name in gpus:
        result = harness.run(harness.BUILD / "bench/ladder/edges-ladder", "--check", name)
        assert b"Every rung equals scalar C" in result.stdout


@pytest.mark.sanitize
@pytest.mark.parametrize("words, arguments", [
    ("", ()), ("--stage blur --border zero", ("blur", True, "zero")),
    ("--no-blur --border wrap", ("edges", False, "wrap")), ("--stage gray", ("gray",))])
def test_the_command(words, arguments):
    frame, gray = model.random_frame(np.random.default_rng(5), "bgr24", 41, 23)
    made = harness.weft("edges", "--raw", "bgr24:41x23", "-", *words.split(), "-o", "-",
                        stdin=frame.tobytes() * 2)
    assert made.stdout == model.filtered(gray, *arguments).astype(np.uint8).tobytes() * 2


def test_the_command_dumps_each_stage(tmp_path):
    frame, gray = model.random_frame(np.random.default_rng(6), "nv12", 41, 23)
    harness.weft("edges", "--raw", "nv12:41x23", "-", "--dump", tmp_path, "-o", "-",
                 stdin=frame.tobytes())
    for stage in ("gray", "blur", "edges"):
        assert_array_equal(ring.read(tmp_path / f"{stage}.png"), model.filtered(gray, stage))
