"""weftstitch without a rig finds one from its first frames."""

import threading
from pathlib import Path

import numpy as np
import pytest
import shots
from cache import made_once
from harness import weft
from pipelines import PERIOD, TIMEOUT, Failed, Fed, Gst, picture, until

CAMERAS = [shots.camera((yaw, 0, 0), size=(320, 240)) for yaw in (0, 30)]


@made_once
def taken(folder):
    sphere = shots.sphere(2048)
    np.save(folder / "pair", [shots.take(sphere, camera) for camera in CAMERAS])
    np.save(folder / "dual", np.hstack([shots.take(sphere, one) for one in shots.rig("dual", 640)]))


@pytest.fixture
def pair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return np.load(taken() / "pair.npy")


def describe(pipeline, pictures):
    for camera, one in enumerate(pictures):
        pipeline.describe(camera, f"format=BGR,width={one.shape[1]},height={one.shape[0]}")


def push(pipeline, index, pictures, **options):
    for camera, one in enumerate(pictures):
        pipeline.push(camera, index, one, **options)


def record_caps(pipeline):
    """Returns a list that gets all caps that are sent downstream."""
    sent, pad = [], pipeline.element.get_static_pad("src")
    pad.connect("notify::caps", lambda *_: sent.append(pad.get_current_caps()))
    return sent


def test_the_rig_is_found_once_saved_and_reused(pair):
    with Fed("save-rig=found.pto width=400") as pipeline:
        sent = record_caps(pipeline)
        describe(pipeline, pair)
        frames = [pipeline.step(index, *pair) for index in (0, 1)]
        assert len(sent) == 1 and [frame.time for frame in frames] == [0, PERIOD]
        pipeline.flush(0, 1)
        assert pipeline.step(0, *pair).data == frames[0].data
    [message] = pipeline.messages
    assert message.get_name() == "weft-calibrated" and not pipeline.warnings
    assert message.get_value("project") == Path("found.pto").read_text()
    assert shots.worst_error("found.pto", CAMERAS) < 1
    with Fed("rig=found.pto width=400") as pipeline:
        describe(pipeline, pair)
        assert pipeline.step(0, *pair).data == frames[0].data
    for name, one in zip("ab", pair):
        Path(f"{name}.raw").write_bytes(one.tobytes() * 2)
    command = weft("stitch", "--rig", "found.pto", "a.raw", "b.raw", "--raw", "bgr24:320x240",
                   "--width", 400, "--parallax", "flow", "-o", "-")
    assert command.stdout == frames[0].data + frames[1].data


def test_one_pad_feeds_both_lenses_of_a_dual_fisheye(pair):
    dual = np.load(taken() / "dual.npy")
    stitched = []
    for properties, pictures in [("rig=dual-fisheye fov=200 save-rig=dual.pto", [dual]),
                                 ("rig=dual.pto", [dual]), ("rig=dual.pto", [dual, dual])]:
        with Fed(f"{properties} width=256", cameras=len(pictures)) as pipeline:
            describe(pipeline, pictures)
            stitched.append(picture(pipeline.step(0, *pictures)))
    assert stitched[0].shape == (128, 256, 3) and stitched[0].max(axis=2).all()
    assert np.array_equal(stitched[0], stitched[1]) and np.array_equal(stitched[0], stitched[2])
    assert shots.worst_error("dual.pto", shots.rig("dual", 640)) < 1


def test_it_waits_for_a_camera_that_starts_late_and_black(pair):
    with Fed("", live=True) as pipeline:
        describe(pipeline, pair)
        pipeline.push(0, 0, pair[0], periods=4)
        pipeline.clock.set_time(4 * PERIOD)
        until(lambda: pipeline.poll() or len(pipeline.warnings) == 2)
        for index in (4, 5):
            push(pipeline, index, [pair[0], 0 * pair[1]])
        assert pipeline.step(6, *pair).time == 6 * PERIOD
    _, missing, blank = pipeline.warnings
    assert "sink_1: it has sent no frame" in missing and "sink_1: its frames are blank" in blank


def unmatched(pair):
    noise = np.random.default_rng(1).integers(0, 256, pair[:, :64, :64].shape, np.uint8)
    return list(noise)


def test_frames_that_do_not_match_are_tried_again_a_second_later(pair):
    with Fed("") as pipeline:
        describe(pipeline, unmatched(pair))
        push(pipeline, 0, unmatched(pair))
        describe(pipeline, pair)
        push(pipeline, 1, pair, periods=20)
        pipeline.end(0, 1)
        assert pipeline.pull().time == 10 * PERIOD
    assert "no other picture joins it" in pipeline.warnings[0]


@pytest.mark.parametrize("periods, start", [(3, "the stream ended before a rig was found: "),
                                            (100, "")])
def test_it_gives_up_at_the_end_or_after_five_seconds(pair, periods, start):
    with Fed("") as pipeline, pytest.raises(Failed, match=f"^{start}sink_0: no other picture"):
        describe(pipeline, unmatched(pair))
        push(pipeline, 0, unmatched(pair), periods=periods)
        pipeline.end(0, 1)
        pipeline.pull()


def test_a_flush_cancels_calibration(pair):
    """The message that a camera is back holds the element just before it calibrates."""
    is_held, is_flushing = threading.Event(), threading.Event()

    def hold(bus, message):
        if message.has_name("weft-camera-back"):
            is_held.set()
            is_flushing.wait(TIMEOUT)

    def notice(pad, info):
        is_flushing.set()
        return Gst.PadProbeReturn.OK

    with Fed("") as pipeline:
        bus = pipeline.pipeline.get_bus()
        bus.enable_sync_message_emission()
        bus.connect("sync-message::element", hold)
        pipeline.sink.get_static_pad("sink").add_probe(Gst.PadProbeType.EVENT_FLUSH, notice)
        describe(pipeline, pair)
        pipeline.push(0, 0, pair[0], periods=10)
        pipeline.end(0)
        pipeline.push(1, 5, pair[1])
        assert is_held.wait(TIMEOUT)
        pipeline.flush(0, 1)
        pipeline.read_bus()
        assert pipeline.messages[-1].has_name("weft-camera-back")
        assert pipeline.step(0, *pair).time == 0
        assert pipeline.messages[-1].has_name("weft-calibrated")
