"""PyTorch's and CuPy's tensors in the Python package. These need the library, and most a card."""

import contextlib

import numpy as np
import pytest
import ring
from binding import OnlyDLPack, noise, photos, ring_frames, ring_rig, stitched, ws
from numpy.testing import assert_array_equal

SLOW_CYCLES = 100_000_000


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")

    def to_card(self, array):
        return self.module.from_numpy(array).cuda()

    def to_host(self, tensor):
        assert isinstance(tensor, self.module.Tensor) and tensor.is_cuda
        return tensor.cpu().numpy()

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def dawdle(self):
        self.module.cuda._sleep(SLOW_CYCLES)


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")

    def to_card(self, array):
        return self.module.asarray(array)

    def to_host(self, array):
        assert isinstance(array, self.module.ndarray)
        return array.get()

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def dawdle(self):
        self.module.RawKernel(f"""extern "C" __global__ void dawdle() {{
            for (long long start = clock64(); clock64() - start < {SLOW_CYCLES};);
        }}""", "dawdle")((1,), (1,), ())


@pytest.fixture(params=[Torch, CuPy])
def library(request):
    if "cuda:0" not in ws.devices():
        pytest.skip("there is no CUDA card")
    return request.param()


@pytest.mark.parametrize("format, shape, dtype", [
    ("rgb", (128, 160, 3), np.uint8), ("bgr", (128, 160, 3), np.uint16),
    ("bgr", (128, 160, 4), np.uint8), ("gray", (128, 160), np.uint8),
    ("nv12", (192, 160), np.uint8), ("rggb", (128, 160), np.uint16)])
def test_tensors_stay_on_the_card_and_give_the_cpus_bytes(library, format, shape, dtype):
    options = {"format": format, "parallax": "flow"}
    on_cpu, on_card = (ws.Stitcher(ring_rig(), device=name, **options) for name in ("cpu", "auto"))
    for step in range(6):
        frames = [noise(shape, dtype, 2 * step + index) for index in (0, 1)]
        for frame in frames * (shape[2:] == (4,)):
            frame[..., 3] = 255
            frame[40:60, 130:150] = 0
        frames[1] = None if step == 3 else frames[1]
        for stitcher in (on_cpu, on_card):
            stitcher.look(yaw=10 * step)
        made = on_card([frame if frame is None else library.to_card(frame) for frame in frames])
        points = [(10, 20), (128, 64), (250, 100)]
        wanted = on_cpu(frames)
        assert_array_equal(on_card.to_source(points)[1], on_cpu.to_source(points)[1])
        assert_array_equal(library.to_host(made), wanted)
    assert on_card.device == "cuda:0"


def test_strides_and_out(library):
    frames, wanted = ring_frames(), stitched(ring_frames())
    both = library.to_card(np.hstack(frames))
    columns = [library.to_card(frame.swapaxes(0, 1).copy()).swapaxes(0, 1) for frame in frames]
    for given in ([both[:, :160], both[:, 160:]], columns, library.to_card(np.stack(frames)),
                  [frames[0], both[:, 160:]]):
        assert_array_equal(library.to_host(stitched(given, device="auto")), wanted)
    out = library.to_card(np.zeros((128, 300, 3), np.uint8))[:, 7:263]
    assert stitched(frames, out, device="auto") is out
    assert_array_equal(library.to_host(out), wanted)
    assert_array_equal(stitched(columns, np.zeros_like(wanted), device="cuda"), wanted)


def test_the_layout_may_change_between_calls(library):
    on_cpu, on_card = (ws.Stitcher(ring_rig(), device=name) for name in ("cpu", "auto"))
    for step, kind in enumerate("pppsspccpoopp"):
        frames = ring_frames(step)
        both = library.to_card(np.hstack(frames))
        given = {"s": [both[:, :160], both[:, 160:]],
                 "c": [library.to_card(one.swapaxes(0, 1).copy()).swapaxes(0, 1) for one in frames]
                 }.get(kind, [library.to_card(one) for one in frames])
        out = library.to_card(noise((128, 300, 3)))[:, step:step + 256] if kind == "o" else None
        assert_array_equal(library.to_host(on_card(given, out)), on_cpu(frames))
    with pytest.raises(ws.ArgumentError, match="as before"):
        on_card([given[0], given[1][:64, :80]])


@pytest.mark.parametrize("on_the_side", [False, True])
def test_the_work_comes_after_the_callers_and_before_what_follows(library, on_the_side):
    """Held seams need no wait on the host, so only the streams keep the order."""
    options = {"seam": "hold", "exposure": "none"}
    on_cpu, on_card = (ws.Stitcher(ring_rig(), device=name, **options) for name in ("cpu", "cuda"))
    scenes = [np.stack(ring_frames(seed)) for seed in range(1, 6)]
    with library.side_stream() if on_the_side else contextlib.nullcontext():
        sources = [library.to_card(scene) for scene in scenes]
        frames, results = library.to_card(np.zeros_like(scenes[0])), []
        for source in sources:
            library.dawdle()
            frames[...] = source
            results.append(ws.scale_down(on_card(list(frames)) + 1) + 1)
            frames[...] = 0
        for scene, result in zip(scenes, results):
            assert_array_equal(library.to_host(result), ws.scale_down(on_cpu(scene) + 1) + 1)


def test_the_functions(library):
    layers = [np.dstack([ring.scene(seed=seed), np.full((128, 256), 255, np.uint8)])
              for seed in (1, 2)]
    layers[0][:, 160:], layers[1][:, :100] = 0, 0
    view = ws.View("rectilinear", (96, 54), yaw=45)
    for call in [lambda to: ws.stitch([to(photo) for photo in photos()]),
                 lambda to: ws.blend([to(layer) for layer in layers]),
                 lambda to: ws.reproject(to(ring.scene()), view),
                 *(lambda to, layer=layer: ws.reproject(to(layer), view) for layer in layers),
                 lambda to: ws.demosaic(to(noise((50, 70), np.uint16)), "bggr"),
                 lambda to: ws.edges(to(noise((50, 70, 3), np.uint16)), format="bgr"),
                 lambda to: ws.scale_up(to(layers[0]))]:
        assert_array_equal(library.to_host(call(library.to_card)), call(np.asarray))


def test_wrong_tensors_are_named(library):
    frame = library.to_card(ring_frames()[0])
    for frames, device, message in [
            ([frame / 255] * 2, "auto", "expected samples of uint8 or uint16, got .*float"),
            ([frame.swapaxes(0, 2)] * 2, "auto", "put the channels last"),
            ([frame[0, 0, 0], frame], "auto", "expected uint8 or uint16 of shape"),
            ([frame] * 2, "cpu", "expected arrays on the host, got some on cuda:0")]:
        with pytest.raises(ws.ArgumentError, match=message):
            stitched(frames, device=device)
    with pytest.raises(ws.ArgumentError, match="in host memory"):
        ws.Stitcher(ring_rig()).to_source(frame[0, :, :2])


def test_another_librarys_tensor_passes_by_dlpack_alone(library):
    frames = ring_frames()
    tensors = [OnlyDLPack(library.to_card(frame)) for frame in frames]
    assert_array_equal(stitched(tensors, device="auto"), stitched(frames))


def test_pytorchs_host_tensors_give_one():
    torch = pytest.importorskip("torch")
    made = stitched([torch.from_numpy(frame) for frame in ring_frames()])
    assert isinstance(made, torch.Tensor)
    assert_array_equal(made.numpy(), stitched(ring_frames()))
