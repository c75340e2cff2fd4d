"""weftstitch while it plays: moving views, seeks, new caps, and cameras that end or are late."""

import cv2
import numpy as np
import pytest
import ring
from filming import film
from pipelines import (PERIOD, Failed, Fed, Gst, Pipeline, file_source, picture,
                       stopped_system_clock, until)

from gi.repository import GstController

PLAIN = "rig=rig.pto exposure=none"
# The columns of the ring's panorama that only its second camera sees.
RIGHT = np.s_[:, 150:234]


def test_the_view_moves_by_properties_and_by_a_controller(panorama):
    cameras = ring.cameras(panorama)
    with Fed(PLAIN) as pipeline:
        element = pipeline.element
        assert ring.distance(picture(pipeline.step(0, *cameras)), panorama) <= 1
        assert element.get_property("hfov") == 360
        element.set_property("roll", 180)
        assert ring.distance(picture(pipeline.step(1, *cameras)), panorama[::-1, ::-1]) <= 1
        element.set_property("roll", 0)
        source = GstController.InterpolationControlSource(mode="linear")
        source.set(2 * PERIOD, 0)
        source.set(4 * PERIOD, 90)
        element.add_control_binding(
            GstController.DirectControlBinding.new_absolute(element, "yaw", source))
        for index in (2, 3, 4):
            assert ring.distance(picture(pipeline.step(index, *cameras)),
                                 np.roll(panorama, -32 * (index - 2), axis=1)) <= 1


def test_a_change_while_playing_gives_what_starting_with_it_gives(panorama):
    cameras = ring.cameras(panorama)
    properties = f"{PLAIN} seam=centre"
    with Fed(properties) as pipeline:
        before = picture(pipeline.step(0, *cameras))
        for index, change in enumerate(["projection=rectilinear", "width=100", "hfov=60",
                                        "pitch=20", "interp=cubic"], 1):
            Gst.util_set_object_arg(pipeline.element, *change.split("="))
            properties += f" {change}"
            with Fed(properties) as fresh:
                after = picture(pipeline.step(index, *cameras))
                assert np.array_equal(after, picture(fresh.step(0, *cameras)))
            assert not np.array_equal(after, before)
            before = after
        pipeline.element.set_property("hfov", 200)
        for index in (6, 7):
            assert np.array_equal(picture(pipeline.step(index, *cameras)), before)
        assert len(pipeline.warnings) == 1 and "hfov=200 is not applied" in pipeline.warnings[0]


def test_after_a_seek_it_stitches_as_if_it_had_started_there(tmp_path, monkeypatch):
    monkeypatch.chdir(film(tmp_path, "ring4", 256, frames=4, balls=4, distance=3, exposure=0.4,
                           raw=True))

    def pipeline_on(name):
        return Pipeline("rig=rig.pto parallax=flow", *(
            file_source(f"{name}{index}.yuv", index, (128, 128)) for index in range(4)))

    for index in range(4):
        data = (tmp_path / f"cam{index}.yuv").read_bytes()
        (tmp_path / f"half{index}.yuv").write_bytes(data[len(data) // 2:])
    with pipeline_on("half") as pipeline:
        half = [frame.data for frame in pipeline.pull_all()]
    with pipeline_on("cam") as pipeline:
        whole = [frame.data for frame in pipeline.pull_all()]
        assert whole[2:] != half
        for start, wanted in [(2, half), (0, whole)]:
            assert pipeline.pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH,
                                                 start * PERIOD)
            frames = pipeline.pull_all()
            assert [frame.data for frame in frames] == wanted and frames[0].time == start * PERIOD
        for state in (Gst.State.READY, Gst.State.PLAYING):
            pipeline.pipeline.set_state(state)
        assert [frame.data for frame in pipeline.pull_all()] == whole and not pipeline.warnings


def test_new_caps_and_a_flush_of_one_pad(panorama):
    left, right = ring.cameras(panorama)
    with Fed(f"{PLAIN} blend=none", output="format=BGR") as pipeline:
        pipeline.step(0, left, right)
        pipeline.describe(1, "format=RGB,width=320,height=256")
        large = cv2.resize(right, (320, 256), interpolation=cv2.INTER_CUBIC)[..., ::-1]
        # After new caps the base class waits for one more frame before it goes on.
        pipeline.push(0, 1, left)
        pipeline.push(1, 1, large)
        for frame in (pipeline.step(2, left, large), pipeline.pull()):
            assert ring.distance(picture(frame), panorama) <= 3
        pipeline.flush(1)
        frame = pipeline.step(3, left, 0 * large)
        assert frame.time == 3 * PERIOD and not picture(frame)[RIGHT].any()


def test_caps_that_had_no_frame_before_a_restart_are_forgotten(panorama):
    cameras = ring.cameras(panorama)
    with Fed(PLAIN) as pipeline:
        pipeline.step(0, *cameras)
        pipeline.describe(1, "format=GRAY8,width=80,height=64")
        pipeline.pads[1].peer_query(Gst.Query.new_drain())
        pipeline.pipeline.set_state(Gst.State.READY)
        with pipeline:
            for camera in (0, 1):
                pipeline.push(camera, 0, cameras[camera])
            pipeline.end(0, 1)
            assert ring.distance(picture(pipeline.pull()), panorama) <= 1


def test_the_fastest_camera_sets_the_rate(panorama):
    left, right = ring.cameras(panorama)
    with Fed(f"{PLAIN} blend=none") as pipeline:
        pipeline.describe(1, rate=2)
        for index in range(10):
            if index in (0, 1):
                pipeline.push(1, 5 * index, right // (index + 1), periods=5)
            if index == 6:
                pipeline.end(1)
            pipeline.push(0, index, left)
            frame = pipeline.pull()
            assert (frame.time, frame.caps.fps_n) == (index * PERIOD, 10)
            assert ring.distance(picture(frame)[RIGHT], panorama[RIGHT] // (index // 5 + 1)) <= 1
        assert not pipeline.messages


def test_a_fast_camera_with_a_pool_of_two_frames_is_not_starved(panorama):
    left, right = ring.cameras(panorama)
    pool = Gst.BufferPool.new()
    config = pool.get_config()
    Gst.BufferPool.config_set_params(config, None, left.size, 2, 2)
    assert pool.set_config(config) and pool.set_active(True)
    at_once = Gst.BufferPoolAcquireParams()
    at_once.flags = Gst.BufferPoolAcquireFlags.DONTWAIT
    with Fed(PLAIN, output="framerate=5/1") as pipeline:
        for index in range(3):
            pipeline.push(0, index, until(lambda: pool.acquire_buffer(at_once)[1]))
            pipeline.push(1, index, right)
        assert [pipeline.pull().time for _ in range(2)] == [0, 2 * PERIOD]


def assert_right_is(action, frame, panorama):
    wanted = panorama[RIGHT] * (action == "hold")
    assert ring.distance(picture(frame)[RIGHT], wanted) <= 1
    assert ring.distance(picture(frame)[:, :128], panorama[:, :128]) <= 1


@pytest.mark.parametrize("action", ["hold", "exclude"])
@pytest.mark.parametrize("reason", ["ended", "released"])
def test_it_goes_on_without_a_camera(panorama, reason, action):
    left, right = ring.cameras(panorama)
    with Fed(f"{PLAIN} on-loss={action}") as pipeline:
        pipeline.step(0, left, right)
        if reason == "ended":
            pipeline.end(1)
        else:
            pipeline.element.release_request_pad(pipeline.pads[1].get_peer())
        for index in (1, 2):
            assert_right_is(action, pipeline.step(index, left), panorama)
        assert pipeline.losses() == [("lost", "sink_1", reason, action, PERIOD)]
        assert len(pipeline.warnings) == 1 and pipeline.warnings[0].startswith("sink_1: ")
        if reason == "released":
            pipeline.pads[1].link(pipeline.element.request_pad_simple("sink_1"))
            assert ring.distance(picture(pipeline.step(3, left, right)), panorama) <= 1
            assert pipeline.losses()[1:] == [("back", "sink_1", 3 * PERIOD)]
            pipeline.end(1)
        pipeline.end(0)
        assert pipeline.pull() is None


@pytest.mark.parametrize("action", ["hold", "exclude"])
def test_a_live_camera_that_stalls(panorama, action):
    left, right = ring.cameras(panorama)
    with Fed(f"{PLAIN} on-loss={action}", live=True) as pipeline:
        pipeline.step(0, left, right)
        for index in (1, 2, 3):
            assert_right_is("hold", pipeline.step(index, left, None), panorama)
        assert not pipeline.messages
        for index in (4, 5):
            assert_right_is(action, pipeline.step(index, left, None), panorama)
        assert ring.distance(picture(pipeline.step(6, left, right)), panorama) <= 1
    assert pipeline.losses() == [("lost", "sink_1", "late", action, 4 * PERIOD),
                                 ("back", "sink_1", 6 * PERIOD)]
    assert "raise the latency" in pipeline.warnings[0]


def test_a_live_camera_that_starts_late(panorama):
    left, right = ring.cameras(panorama)
    with Fed(PLAIN, live=True) as pipeline:
        for index in range(4):
            assert_right_is("exclude", pipeline.step(index, left, None), panorama)
        assert ring.distance(picture(pipeline.step(4, left, right)), panorama) <= 1
    assert pipeline.losses() == [("lost", "sink_1", "late", "exclude", 3 * PERIOD),
                                 ("back", "sink_1", 4 * PERIOD)]


def test_frames_that_live_cameras_miss_during_planning_are_no_loss(panorama):
    """Planning warns of the colorimetry, and the handler of that makes it take two seconds."""
    with Fed(PLAIN, live=True, output="colorimetry=1:1:14:7") as pipeline:
        bus = pipeline.pipeline.get_bus()
        bus.enable_sync_message_emission()
        bus.connect("sync-message::warning", lambda *_: pipeline.clock.set_time(20 * PERIOD))
        frames = [pipeline.step(index, *ring.cameras(panorama)) for index in (0, 20)]
        frames += [pipeline.pull() for _ in range(3)]
    assert [frame.time // PERIOD for frame in frames] == [0, 1, 2, 3, 20] and not pipeline.messages


def test_a_pads_offset_delays_its_camera(panorama):
    left, right = ring.cameras(panorama)
    with Fed(f"{PLAIN} sink_1::offset={PERIOD}") as pipeline:
        assert_right_is("exclude", pipeline.step(0, left, right), panorama)
        pipeline.end(1)
        assert ring.distance(picture(pipeline.step(1, left)), panorama) <= 1


def test_its_latency_is_a_frame_and_what_the_property_adds(panorama):
    with Fed(f"{PLAIN} latency=7000000", live=True) as pipeline:
        pipeline.step(0, *ring.cameras(panorama))
        query = Gst.Query.new_latency()
        assert pipeline.element.get_static_pad("src").query(query)
        assert query.parse_latency()[:2] == (True, PERIOD + 7000000)


def test_a_pad_that_is_requested_late_is_waited_for(panorama):
    left, right = ring.cameras(panorama)
    with Fed(PLAIN) as pipeline:
        pipeline.element.release_request_pad(pipeline.pads[1].get_peer())
        with stopped_system_clock() as clock:
            pipeline.push(0, 0, left)
            until(clock.peek_id_count)
            pipeline.pads[1].link(pipeline.element.request_pad_simple("sink_1"))
        pipeline.push(1, 0, right)
        assert ring.distance(picture(pipeline.pull()), panorama) <= 1
        pipeline.element.request_pad_simple("sink_5").send_event(Gst.Event.new_eos())
        with pytest.raises(Failed, match="there is a sink_5, but 3 of the pads before it"):
            pipeline.step(1, left, right)
