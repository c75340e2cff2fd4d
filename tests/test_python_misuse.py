"""Wrong arguments, threads, signals, forks and the collector, in the Python package."""

import gc
import inspect
import itertools
import os
import pickle
import signal
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import car
import numpy as np
import pytest
from binding import noise, photos, python, ring_frames, ring_rig, stitched, ws
from numpy.testing import assert_array_equal

FRAME = ring_frames()[0]
READ_ONLY = np.broadcast_to(np.uint8(0), (128, 256, 3))


def second_call(frames):
    stitcher = ws.Stitcher(ring_rig(), device="cpu")
    stitcher(ring_frames())
    stitcher(frames)


@pytest.mark.parametrize("action, message", [
    (lambda: stitched([FRAME]), "frames: expected 2, one for each camera, got 1"),
    (lambda: stitched(FRAME), "expected a list of pictures, got an array of shape (128, 160, 3)"),
    (lambda: stitched([FRAME, FRAME / 255]), "frames[1]: expected samples of uint8 or uint16"),
    (lambda: stitched([FRAME, "b.png"]), "expected an array of uint8 or uint16, got 'b.png'"),
    (lambda: stitched([FRAME.transpose(2, 0, 1)] * 2), "(3, 128, 160); put the channels last"),
    (lambda: stitched([FRAME] * 2, format="nv12"), "uint8 of shape (height * 3 / 2, width), got"),
    (lambda: stitched([(FRAME[..., 0],) * 2] * 2, format="nv12"), "plane 1 to be uint8 in 64 rows"),
    (lambda: stitched([FRAME[:, :99]] * 2), "99x128"),
    (lambda: stitched([FRAME] * 2, format="hsv"), "format: expected 'rgb', 'bgr'"),
    (lambda: stitched([FRAME] * 2, seam="soft"), "seam: expected one of 'auto', 'hold', 'centre'"),
    (lambda: stitched([FRAME] * 2, FRAME.copy()), "out: expected 256x128 rgb24, which is uint8 of"),
    (lambda: stitched([FRAME] * 2, READ_ONLY), "out: expected an array that can be written"),
    (lambda: stitched([FRAME] * 2, READ_ONLY.copy()[:, ::-1]), "out: expected contiguous rows"),
    (lambda: ws.scale_down(FRAME, out=FRAME[9:73, :80]), "shares memory with an input"),
    (lambda: ws.scale_down(noise((9, 6)), format="nv12"), "3x3 nv12 has an odd side"),
    (lambda: second_call([FRAME, FRAME[..., 0]]), "expected 160x128 rgb24, which is uint8 of shape "
     "(128, 160, 3), as before, got 160x128 gray"),
    (lambda: ws.View("equirect", 2048), "size: expected 2 values, got 2048"),
    (lambda: ws.View("equirect", (2 ** 32 + 64, 32)), "got 4294967360"),
    (lambda: ws.View("rectilinear", (64, 48), hfov=200), "the field of view is 200 degrees"),
    (lambda: ws.Stitcher("rig.pto"), "rig: expected a Rig, got 'rig.pto'"),
    (lambda: ws.Stitcher(ring_rig()).from_source(2, [0, 0]), "camera: expected 0 to 1, got 2"),
    (lambda: ws.Stitcher(ring_rig()).to_source([1, 2, 3]), "of shape (..., 2), got"),
    (lambda: pickle.dumps(ws.Stitcher(ring_rig())), "pass its Rig and its View"),
    (lambda: ws.demosaic(FRAME, "rggb"), "expected uint8 or uint16 of shape (height, width), got"),
    (lambda: ws.Camera.from_opencv((8, 8), np.eye(3), [1] * 5, fisheye=True), "up to 4 coeff"),
    (lambda: ws.blend([FRAME], positions=[(-1, 0)]), "would be cut off"),
    (lambda: ws.reproject(FRAME[:120], ws.View(), source="cubemap"), "faces in 3x2"),
    (lambda: stitched([FRAME] * 2, bits=10), "bits: only a mosaic takes it"),
    (lambda: ws.Camera((8, 8)).with_pose(np.eye(4) + np.eye(4, k=-3)), "ends in 0, 0, 0, 1"),
    (lambda: ws.Rig(ring_rig().cameras, sources=(1, 0)), "2 numbers that count up from 0"),
    (lambda: ws.Rig.load("a\0b"), "expected the name of a file"),
], ids=itertools.count())
def test_a_wrong_argument_says_what_was_expected(action, message):
    with pytest.raises(ws.Error) as caught:
        action()
    assert message in str(caught.value)


def test_failures_are_pythons_kinds_too(tmp_path):
    with pytest.raises(OSError, match="missing.pto"):
        ws.Rig.load(tmp_path / "missing.pto")
    with pytest.raises(ws.Error, match="cuda:9: no such device"):
        ws.Stitcher(ring_rig(), device="cuda:9")
    with pytest.raises(ws.Error) as caught:
        ws.stitch([noise((64, 64), seed=seed) for seed in (1, 2)])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert issubclass(ws.ArgumentError, ValueError) and issubclass(ws.ArgumentError, TypeError)


ODD_VALUES = [
    None, True, 0, -1, 3, 2 ** 31 - 1, 10 ** 400, 0.5, float("nan"), float("inf"), 1j, "", "\ud800",
    "nv12", b"rgb", (), (1, 2), (-2 ** 31, 2 ** 31 - 1), [None, None], [[1], [2, 3]], {}, object(),
    print, np.zeros(0, np.uint8), np.zeros((0, 4, 3), np.uint8), np.zeros((1, 1), np.uint16),
    np.full((3, 4), np.nan), FRAME, (FRAME, FRAME), [FRAME[:1, :1]] * 2, [(2 ** 31 - 1, 5)] * 2,
    np.broadcast_to(np.uint8(1), (2, 300000)), ws.View("cubemap", (6, 4)), ws.Camera((1, 1))]


def valid_calls():
    stitcher, rig = ws.Stitcher(ring_rig(), device="cpu"), ring_rig()
    fisheyes = ws.Rig([ws.Camera((car.WIDTH, car.HEIGHT), "fisheye", hfov=car.FOV)] * 4)
    view, small = ws.View("equirect", (32, 16)), FRAME[:16, :32]
    return [
        (ws.View, {}), (ws.Camera, {"size": (8, 8)}), (ws.Rig, {"cameras": rig.cameras}),
        (ws.Intrinsics, {"model": "mei", "focal": (1, 1), "centre": (0, 0)}),
        (ws.Camera.from_opencv, {"size": (8, 8), "matrix": np.eye(3), "distortion": None}),
        (rig.cameras[0].with_pose, {"pose": np.eye(4)}), (ws.Rig.load, {"path": "saved.pto"}),
        (rig.save, {"path": "saved.pto"}), (rig.replace, {}), (rig.fit_view, {}),
        (fisheyes.solve_ground, {"points": car.points_of()}), (ws.Stitcher, {"rig": rig}),
        (stitcher, {"frames": ring_frames()}), (stitcher.look, {}), (stitcher.maps, {}),
        (stitcher.to_source, {"points": [1, 2]}),
        (stitcher.from_source, {"camera": 0, "points": [1, 2]}),
        (ws.calibrate, {"frames": [small]}), (ws.stitch, {"frames": [small]}),
        (ws.reproject, {"sphere": small, "view": view}), (ws.blend, {"layers": [small, small]}),
        (ws.demosaic, {"mosaic": small[..., 0], "pattern": "rggb"}), (ws.edges, {"image": small}),
        (ws.scale_down, {"image": small}), (ws.scale_up, {"image": small})]


def use(result):
    if isinstance(result, ws.Camera):
        result = ws.Rig([result], ring_rig().view)
    if isinstance(result, ws.Rig):
        result = ws.Stitcher(pickle.loads(pickle.dumps(result)), ring_rig().view, device="cpu")
    if isinstance(result, ws.Stitcher):
        result([FRAME] * len(result.rig))
    return repr(result)


def test_any_odd_value_in_any_place_works_or_raises_an_error_of_wefts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    strange, refusals = [], 0
    for function, valid in valid_calls():
        names = [name for name, one in inspect.signature(function).parameters.items()
                 if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
        for name, value in itertools.product(names, ODD_VALUES):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    use(function(**valid | {name: value}))
            except ws.Error:
                refusals += 1
            except Exception as failure:
                strange.append(f"{function} {name}={value!r:.30}: {failure!r:.100}")
    assert not strange, "\n".join(strange)
    assert refusals > 3000


def test_progress_rises_to_one_on_the_callers_thread():
    seen = []
    ws.stitch(photos(), progress=lambda done: seen.append((done, threading.current_thread())))
    assert [done for done, _ in seen] == sorted(done for done, _ in seen) and len(seen) > 5
    assert seen[-1][0] == 1 and {thread for _, thread in seen} == {threading.current_thread()}


@pytest.mark.parametrize("after", [0, 0.3, 0.7])
def test_ctrl_c_ends_the_call_and_then_its_work(after):
    def press(done):
        if done >= after:
            signal.raise_signal(signal.SIGINT)

    # A shell starts a background job with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        ws.stitch(photos(), progress=press)
    signal.signal(signal.SIGINT, before)
    gc.collect()
    for thread in threading.enumerate():
        if thread.name == "weftstitch":
            thread.join()


def test_a_finaliser_runs_no_bytecode_in_which_ctrl_c_could_be_lost():
    stitcher, calls = ws.Stitcher(ring_rig(), device="cpu", threads=3), []
    stitcher(ring_frames())
    gc.collect()
    threads = set(os.listdir("/proc/self/task"))
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code))
    del stitcher
    sys.setprofile(None)
    assert calls == []
    # The kernel lists a thread for a moment after it has been joined.
    assert any(len(threads - set(os.listdir("/proc/self/task"))) >= 2 for _ in range(10 ** 6))


def test_threads_may_be_the_first_to_ask_for_opencl_together():
    python("-c", "import weftstitch as ws; from concurrent.futures import ThreadPoolExecutor\n"
           "lists = [ThreadPoolExecutor().submit(ws.devices) for _ in range(6)]\n"
           "assert all(one.result() == ws.devices() for one in lists)")


def test_another_thread_runs_during_a_frame(cleanup):
    """The other thread can look at the caller only while that has released the GIL."""
    stitcher = ws.Stitcher(ring_rig(), ws.View("equirect", (2048, 1024)), device="cpu", threads=1)
    out, caller, during = stitcher(ring_frames()), threading.get_ident(), threading.Event()

    def watch():
        while not during.wait(0.0005):
            called = sys._current_frames()[caller].f_locals.get("function")
            if getattr(called, "__name__", "") == "weft_stitcher_run":
                during.set()

    # No thread is then made to give up the GIL by the clock.
    cleanup.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(1000)
    threading.Thread(target=watch, daemon=True).start()
    assert any(stitcher(ring_frames(), out) is out and during.is_set() for _ in range(5000))


def test_threads_may_share_a_stitcher_and_the_functions():
    stitcher = ws.Stitcher(ring_rig(), seam="centre", exposure="none", device="cpu")
    view = ws.View("rectilinear", (64, 48))

    def work(seed):
        stitcher.look(yaw=0)
        stitcher.reset()
        stitcher.maps(0)
        panorama = stitcher(ring_frames(1 + seed % 3))
        return np.append(ws.reproject(panorama, view), ws.edges(panorama))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, range(24)))
    for seed, result in enumerate(results):
        assert_array_equal(result, results[seed % 3])


LIFETIMES = """
import gc, itertools, os, threading, numpy as np, weftstitch as ws
frame = np.full((64, 64, 3), 99, np.uint8)

def make():
    rig = ws.Rig([ws.Camera((64, 64))], ws.View("rectilinear", (64, 64), hfov=40))
    stitcher = ws.Stitcher(rig, device="cpu", threads=2)
    stitcher([frame])
    return stitcher

class Late:
    def __del__(self):
        try:
            self.stitcher([frame])
        except ws.Error:
            pass

for order in itertools.permutations(range(3)):
    stitcher = make()
    things = [stitcher, stitcher.rig, stitcher([frame])]
    del stitcher
    for index in order:
        things[index] = None
        gc.collect()
        assert things[0] is None or things[0]([frame])[9, 9, 0] == 99
    stitcher = make()
    late = Late()
    late.stitcher, late.cycle = stitcher, late
    del late, stitcher
    gc.collect()

stitcher = make()
ws.scale_down(frame)
threading.Thread(target=lambda: [stitcher([frame]) for _ in itertools.count()], daemon=True).start()
if not (child := os.fork()):
    try:
        stitcher([frame])
    except ws.Error as error:
        print(error)
    assert ws.Stitcher(stitcher.rig)([frame])[9, 9, 0] == ws.scale_down(frame)[9, 9, 0] == 99
    raise SystemExit
assert os.waitpid(child, 0)[1] == 0

last = Late()
last.stitcher = make()
"""


def test_no_order_of_collection_no_fork_and_no_exit_crashes():
    done = python("-W", "ignore::DeprecationWarning", "-c", LIFETIMES, timeout=60)
    assert b"before the process forked" in done.stdout and not done.stderr
