"""The arrays that the Python package takes: their formats, their strides, and no copies."""

import tracemalloc

import cv2
import numpy as np
import pytest
import ring
from binding import OnlyDLPack, noise, ring_frames, ring_rig, stitched, ws
from harness import weft
from mosaics import mosaic_of
from numpy.testing import assert_array_equal


def padded(array):
    larger = np.zeros((array.shape[0] + 3, array.shape[1] + 5, *array.shape[2:]), array.dtype)
    larger[1:-2, 2:-3] = array
    return larger[1:-2, 2:-3]


def misaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


AS_THEY_ARE = {"contiguous": np.copy, "padded": padded,
               "bottom-up": lambda array: array[::-1].copy()[::-1],
               "every other row": lambda array: array.repeat(2, axis=0)[::2]}
COPIED = {"mirrored": lambda array: array[:, ::-1].copy()[:, ::-1], "by column": np.asfortranarray,
          "channels reversed": lambda array: array[..., ::-1].copy()[..., ::-1],
          "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
          "misaligned": misaligned, "DLPack": OnlyDLPack, "buffer": memoryview}
SHAPES = {"rgb": (128, 160, 3), "bgr": (128, 160, 4), "gray": (128, 160), "nv12": (192, 160),
          "rggb": (128, 160), "yuyv": (128, 160, 2), "i420": (192, 160)}
CASES = [*((name, np.uint8) for name in SHAPES),
         *((name, np.uint16) for name in ("rgb", "bgr", "gray", "rggb"))]


@pytest.mark.parametrize("format, dtype", CASES)
def test_strides_change_no_byte(format, dtype):
    frames = [noise(SHAPES[format], dtype, seed) | dtype(np.iinfo(dtype).max // 2 + 1)
              for seed in (1, 2)]
    wanted = stitched(frames, format=format)
    for name, lay_out in (AS_THEY_ARE | COPIED).items():
        assert_array_equal(stitched(list(map(lay_out, frames)), format=format), wanted, name)
    for name, lay_out in AS_THEY_ARE.items() if format != "i420" else ():
        out = lay_out(np.zeros_like(wanted))
        assert stitched(frames, out, format=format) is out
        assert_array_equal(out, wanted, name)


@pytest.mark.parametrize("format, dtype", CASES)
def test_rows_pass_without_a_copy(format, dtype):
    rig = ws.Rig([ws.Camera((640, 512))], ws.View("rectilinear", (640, 512)))
    shape = (4 * SHAPES[format][0], 640, *SHAPES[format][2:])
    stitcher = ws.Stitcher(rig, format=format, device="cpu")
    for name, lay_out in list(AS_THEY_ARE.items())[:1 if format == "i420" else None]:
        frame = lay_out(np.full(shape, np.iinfo(dtype).max, dtype))
        out = stitcher([frame])
        tracemalloc.start()
        stitcher([frame], out=out)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < frame.nbytes / 8, name


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [3, 4])
def test_bgr_is_rgb_in_another_order(dtype, channels):
    frames = [np.dstack([ring_frames(seed)[seed - 1], np.full((128, 160), 255)])[..., :channels]
              .astype(dtype) * dtype(np.iinfo(dtype).max // 255) for seed in (1, 2)]
    frames[0][40:60, 130:150, 3:] = 0
    order = [2, 1, 0, 3][:channels]
    assert_array_equal(stitched([frame[..., order] for frame in frames], format="bgr", still=True),
                       stitched(frames, still=True)[..., order])


def test_yuv_is_laid_out_as_opencv_has_it_or_comes_as_planes():
    planar = [cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420) for frame in ring_frames()]
    planes = [(frame[:128], *frame[128:].reshape(2, 64, 80)) for frame in planar]
    pairs = [(padded(y), np.dstack([u, v])) for y, u, v in planes]
    wanted = stitched(planar, format="i420")
    assert ring.distance(cv2.cvtColor(wanted, cv2.COLOR_YUV2BGR_I420), ring.scene()) < 24
    assert_array_equal(stitched(planes, format="i420"), wanted)
    nv12 = stitched(pairs, format="nv12")
    assert_array_equal(cv2.cvtColor(nv12, cv2.COLOR_YUV2BGR_NV12),
                       cv2.cvtColor(wanted, cv2.COLOR_YUV2BGR_I420))
    out = (np.zeros((128, 256), np.uint8), np.zeros((64, 128, 2), np.uint8))
    stitched(pairs, out, format="nv12")
    assert out[0].tobytes() + out[1].tobytes() == nv12.tobytes()


def test_the_matrix_and_the_range_count_for_another_output_format():
    frames = [np.full((192, 160), 100, np.uint8)] * 2
    colours = [stitched(frames, format="nv12", output_format="rgb", **options)[64, 64].tolist()
               for options in ({}, {"matrix": "bt709"}, {"full_range": True})]
    assert ring.distance(np.array(colours), np.array(
        [[53, 132, 41], [48, 119, 39], [61, 130, 50]])) <= 1


def test_mosaics_give_the_commands_bytes(tmp_path):
    mosaics = [mosaic_of(frame, "grbg") * np.uint16(257) for frame in ring_frames()]
    ring.make(tmp_path)
    for name, mosaic in zip("ab", mosaics):
        mosaic.tofile(tmp_path / f"{name}.raw")
    made = stitched(mosaics, format="grbg", output_format="bgr")
    assert (made.shape, made.dtype) == ((128, 256, 3), np.uint16)
    assert made.tobytes() == weft("stitch", "rig.pto", "--raw", "bayer_grbg16:160x128", "a.raw",
                                  "b.raw", "--pix-fmt", "bgr48", "-o", "-", cwd=tmp_path).stdout


def test_a_batch_a_generator_and_grey_with_one_channel_serve():
    frames = [frame[..., 1] for frame in ring_frames()]
    wanted = stitched(frames)
    assert wanted.shape == (128, 256)
    for given in (np.stack(frames), iter(frames), [frame[..., None] for frame in frames]):
        assert_array_equal(stitched(given), wanted)


def test_each_frame_has_its_own_transparency():
    frames = [cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA) for frame in ring_frames()]
    stitcher = ws.Stitcher(ring_rig())
    assert stitcher(frames)[..., 3].all()
    frames[0][50:70, 70:90] = 0
    assert not stitcher(frames)[52:68, 56:72].any()
