"""GStreamer pipelines round weftstitch, run in this process. Importing it may skip the tests."""

import os
import time
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import ring
from harness import BUILD, tool

gi = pytest.importorskip("gi")
if not (BUILD / "gstreamer/libgstweft.so").exists():
    pytest.skip("the GStreamer element is not built", allow_module_level=True)
for module in ("Gst", "GstApp", "GstCheck", "GstController", "GstVideo"):
    gi.require_version(module, "1.0")
from gi.repository import Gst, GstApp, GstCheck, GstVideo  # noqa: E402, F401

# Only a test that fails waits this long.
TIMEOUT = 60
RATE, PERIOD = 10, Gst.SECOND // 10
RING_CAPS = f"format=BGR,width={ring.CAMERA_WIDTH},height={ring.HEIGHT}"
Frame = namedtuple("Frame", "data caps time")


def start_gstreamer():
    """Loads only the plugins that the tests use, since scanning them all takes seconds."""
    os.environ.update(GST_PLUGIN_SYSTEM_PATH_1_0="", GST_PLUGIN_PATH_1_0="",
                      GST_REGISTRY_DISABLE="yes")
    Gst.init(None)
    found = tool("pkg-config", "--variable=pluginsdir", "gstreamer-1.0")
    folder = Path(found.stdout.decode().strip())
    for name in ("coreelements", "app", "debug", "rawparse", "videotestsrc"):
        Gst.Plugin.load_file(str(folder / f"libgst{name}.so"))
    Gst.Plugin.load_file(str(BUILD / "gstreamer/libgstweft.so"))
    return folder


SYSTEM_PLUGINS = start_gstreamer()


class Failed(Exception):
    """The pipeline has posted this error."""


def until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, "the pipeline is stuck"
        time.sleep(0.001)
    return result


@contextmanager
def stopped_system_clock():
    """A wait on GStreamer's system clock lasts until the block ends, however long that takes."""
    clock = GstCheck.TestClock.new()
    Gst.SystemClock.set_default(clock)
    try:
        yield clock
    finally:
        Gst.SystemClock.set_default(None)
        while clock.peek_id_count():
            clock.crank()


def file_source(path, pad, size, pixel_format="nv12"):
    """Headerless frames, with the colorimetry that the command assumes for them."""
    is_yuv = not pixel_format.startswith(("gray", "rgb", "bgr"))
    color = "capssetter caps=video/x-raw,colorimetry=bt601,chroma-site=mpeg2 ! " if is_yuv else ""
    return (f"filesrc location={path} ! rawvideoparse format={pixel_format.replace('_', '-')} "
            f"width={size[0]} height={size[1]} framerate={RATE}/1 ! {color}s.sink_{pad}")


class Pipeline:
    """The element `s` with these properties, its sources, and a sink for the caps `output`."""

    def __init__(self, properties, *sources, output=""):
        self.pipeline = Gst.parse_launch(
            f"weftstitch name=s device=cpu threads=1 {properties} ! video/x-raw,{output} ! "
            f"appsink name=sink sync=false {' '.join(sources)}".replace(", !", " !"))
        self.element, self.sink = map(self.pipeline.get_by_name, ("s", "sink"))
        self.warnings, self.messages = [], []

    def __enter__(self):
        self.pipeline.set_state(Gst.State.PLAYING)
        return self

    def __exit__(self, *exception):
        self.pipeline.set_state(Gst.State.NULL)

    def read_bus(self):
        while message := self.pipeline.get_bus().pop():
            if message.type == Gst.MessageType.ERROR:
                raise Failed(message.parse_error()[0].message)
            if message.type == Gst.MessageType.WARNING:
                self.warnings.append(message.parse_warning()[0].message)
            if message.type == Gst.MessageType.ELEMENT:
                self.messages.append(message.get_structure().copy())

    def losses(self):
        """The messages about cameras, as their names' last word and their fields."""
        return [(one.get_name().split("-")[-1],
                 *(one.get_value(one.nth_field_name(index)) for index in range(one.n_fields())))
                for one in self.messages if one.get_name().startswith("weft-camera")]

    def poll(self):
        sample = self.sink.try_pull_sample(5 * Gst.MSECOND)
        has_ended = (not sample and self.sink.is_eos() and
                     self.sink.get_static_pad("sink").get_sticky_event(Gst.EventType.EOS, 0))
        self.read_bus()
        return sample or has_ended

    def pull(self):
        """The next panorama, or None at the end."""
        sample = until(self.poll)
        if not isinstance(sample, Gst.Sample):
            return None
        buffer = sample.get_buffer()
        return Frame(buffer.extract_dup(0, buffer.get_size()),
                     GstVideo.VideoInfo.new_from_caps(sample.get_caps()), buffer.pts)

    def pull_all(self):
        return list(iter(self.pull, None))


def play(properties, *sources, **options):
    with Pipeline(properties, *sources, **options) as pipeline:
        return pipeline.pull_all()


def picture(frame):
    """A frame of a packed 8-bit format, as an array."""
    caps, channels = frame.caps, frame.caps.finfo.pixel_stride[0]
    rows = np.frombuffer(frame.data, np.uint8).reshape(caps.height, -1)
    return rows[:, :caps.width * channels].reshape(caps.height, caps.width, channels)


class Fed(Pipeline):
    """The test pushes each buffer and event itself, so their order is certain. A live pipeline has
    a clock that only the test moves."""

    def __init__(self, properties, cameras=2, live=False, **options):
        super().__init__(properties, *(
            f"appsrc name=in{index} format=time is-live={live} min-latency=0 ! s.sink_{index}"
            for index in range(cameras)), **options)
        self.pads = [self.pipeline.get_by_name(f"in{index}").get_static_pad("src")
                     for index in range(cameras)]
        self.clock = GstCheck.TestClock.new()
        self.pipeline.use_clock(self.clock)
        self.sink.set_property("async", False)

    def __enter__(self):
        # Until a source asks for data, its own thread may send the pad's events too. Old caps could
        # then arrive after the new ones.
        waiting = set()
        for pad in self.pads:
            pad.get_parent().connect("need-data", lambda source, _: waiting.add(source.get_name()))
        super().__enter__()
        until(lambda: self.read_bus() or len(waiting) == len(self.pads))
        return self

    def describe(self, camera, caps=RING_CAPS, rate=RATE):
        self.pads[camera].push_event(
            Gst.Event.new_caps(Gst.Caps(f"video/x-raw,framerate={rate}/1,{caps}")))

    def push(self, camera, index, data, periods=1):
        """`data` is a buffer, or an array of its bytes."""
        if not self.pads[camera].has_current_caps():
            self.describe(camera)
        if not self.pads[camera].get_sticky_event(Gst.EventType.SEGMENT, 0):
            segment = Gst.Segment()
            segment.init(Gst.Format.TIME)
            self.pads[camera].push_event(Gst.Event.new_segment(segment))
        buffer = data if isinstance(data, Gst.Buffer) else Gst.Buffer.new_wrapped(data.tobytes())
        buffer.pts, buffer.duration = index * PERIOD, periods * PERIOD
        self.pads[camera].push(buffer)

    def flush(self, *cameras):
        for event in (Gst.Event.new_flush_start(), Gst.Event.new_flush_stop(True)):
            for camera in cameras:
                self.pads[camera].push_event(event)

    def end(self, *cameras):
        for camera in cameras:
            self.pads[camera].push_event(Gst.Event.new_eos())

    def poll(self):
        self.clock.process_next_clock_id()
        return super().poll()

    def step(self, index, *pictures):
        """Pushes each picture that is not None, lets that frame's time run out, and pulls."""
        for camera, data in enumerate(pictures):
            if data is not None:
                self.push(camera, index, data)
        if any(data is None for data in pictures):
            self.clock.set_time((index + 1) * PERIOD)
        return self.pull()
