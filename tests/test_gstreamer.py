"""weftstitch makes what the command makes, in any format and size that the caps ask for."""

import os
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import rigsim
import ring
from filming import film
from harness import run, tool, weft
from importing import camchain
from pipelines import (PERIOD, RING_CAPS, SYSTEM_PLUGINS, Failed, Fed, Gst, GstVideo, Pipeline,
                       file_source, picture, play)

SIZE = (ring.CAMERA_WIDTH, ring.HEIGHT)
# GStreamer's name for each format, the command's, and the bytes of a pixel.
FORMATS = [("i420", "yuv420p", 1.5), ("nv12", "nv12", 1.5), ("yv12", "yv12", 1.5),
           ("y42b", "yuv422p", 2), ("yuy2", "yuyv422", 2), ("uyvy", "uyvy422", 2),
           ("y444", "yuv444p", 3), ("i420_10le", "yuv420p10le", 3), ("p010_10le", "p010le", 3),
           ("i422_10le", "yuv422p10le", 4), ("y444_10le", "yuv444p10le", 6),
           ("y444_16le", "yuv444p16le", 6), ("rgb", "rgb24", 3), ("bgr", "bgr24", 3),
           ("rgba", "rgba", 4), ("bgra", "bgra", 4), ("rgba64_le", "rgba64le", 8),
           ("gray8", "gray", 1), ("gray16_le", "gray16le", 2)]


def command_bytes(rig, paths, raw, *options):
    return weft("stitch", "--rig", rig, *paths, "--raw", raw, "--device", "cpu", "--threads", 1,
                *options, "-o", "-").stdout


def joined(frames):
    return b"".join(frame.data for frame in frames)


@pytest.fixture
def filmed(tmp_path, monkeypatch):
    """Moves into a folder with four moving NV12 cameras of 128x128, and gives their sources."""
    monkeypatch.chdir(film(tmp_path, "ring4", 256, frames=4, balls=4, distance=3, exposure=0.4,
                           raw=True))
    return [file_source(f"cam{index}.yuv", index, (128, 128)) for index in (2, 0, 3, 1)]


def command_on_film(rig, *options):
    return command_bytes(rig, [f"cam{index}.yuv" for index in range(4)], "nv12:128x128", *options)


@pytest.mark.parametrize("properties", [
    "", "width=200 yaw=30 pitch=-10 roll=5 parallax=flow seam=hold",
    "projection=rectilinear hfov=100 width=160 height=90 interp=cubic blend=feather",
    "projection=cubemap width=192 seam=centre exposure=none blend=none",
    "width=192 height=128 exposure=rig"])
def test_it_gives_the_commands_bytes(filmed, properties):
    options = re.sub(r"width=(\d+) height=", r"size=\1x", properties).split()
    frames = play(f"rig=rig.pto {properties}", *filmed)
    assert [frame.time for frame in frames] == [index * PERIOD for index in range(4)]
    assert joined(frames) == command_on_film("rig.pto", *(f"--{one}" for one in options))


def test_an_imported_rig_gets_its_circles_and_flow(filmed):
    Path("chain.yaml").write_text(camchain(rigsim.cameras(rigsim.Scene("ring4", 256, 1, 0, 0, 0, 0,
                                                                       1))))
    plain, frames = (joined(play(f"rig=chain.yaml width=256 {more}", *filmed))
                     for more in ("parallax=none", ""))
    assert plain != frames == command_on_film("chain.yaml", "--width", 256)


@pytest.mark.parametrize("properties, options", [
    ("", []), ("width=64 height=64", ["--size", "64x64"])])
def test_a_birds_eye_view(filmed, properties, options):
    with open("rig.pto", "a") as project:
        project.write("#weft stitch ground1.5\n#weft format version2\n")
    frames = play(f"rig=rig.pto projection=ground extent=8x6 yaw=10 {properties}", *filmed)
    assert joined(frames) == command_on_film("rig.pto", "--projection", "ground", "--extent", "8x6",
                                             "--yaw", 10, *options)


@pytest.mark.parametrize("theirs, ours, pixel_bytes", FORMATS)
def test_each_format(panorama, theirs, ours, pixel_bytes):
    noise = np.random.default_rng(1)
    for name in "ab":
        samples = noise.integers(0, 256, int(SIZE[0] * SIZE[1] * pixel_bytes) * 2, np.uint8)
        samples[1::2] &= 3 if ours.endswith("p10le") else 255
        Path(f"{name}.raw").write_bytes(samples.tobytes())
    frames = play("rig=rig.pto", *(file_source(f"{name}.raw", index, SIZE, theirs)
                                   for index, name in enumerate("ab")))
    assert joined(frames) == command_bytes("rig.pto", ["a.raw", "b.raw"], f"{ours}:160x128")


def padded(planes, pixel_format, width, height):
    """A buffer whose rows have gaps, and whose planes come in reverse order."""
    strides = [plane.shape[1] + 37 + index for index, plane in enumerate(planes)]
    data, offsets = bytes(11), [0] * 4
    for index in reversed(range(len(planes))):
        offsets[index] = len(data)
        data += np.pad(planes[index], ((0, 1), (0, 37 + index))).tobytes()
    buffer = Gst.Buffer.new_wrapped(data)
    GstVideo.buffer_add_video_meta_full(buffer, 0, pixel_format, width, height, len(planes),
                                        offsets, (strides + [0] * 3)[:4])
    return buffer


def yuv_planes(bgr, red, blue, is_full):
    """Y, U and V by a matrix with these weights."""
    b, g, r = np.moveaxis(bgr.astype(float), 2, 0)
    luma = red * r + (1 - red - blue) * g + blue * b
    scale, chroma_scale, black = (1, 1, 0) if is_full else (219 / 255, 224 / 255, 16)
    return [np.uint8(np.round(plane)) for plane in (
        black + scale * luma, 128 + chroma_scale * (b - luma) / (2 - 2 * blue),
        128 + chroma_scale * (r - luma) / (2 - 2 * red))]


@pytest.mark.parametrize("colorimetry, red, blue, is_full", [
    ("bt709", 0.2126, 0.0722, False), ("1:4:7:1", 0.299, 0.114, True),
    ("2:6:5:1", 0.2627, 0.0593, False)])
def test_each_pad_has_its_own_size_format_strides_and_colorimetry(panorama, colorimetry, red, blue,
                                                                  is_full):
    left, right = ring.cameras(panorama)
    right = cv2.resize(right, (320, 256), interpolation=cv2.INTER_CUBIC)
    with Fed("rig=rig.pto exposure=none", output="format=BGR") as pipeline:
        pipeline.describe(0, RING_CAPS.replace("BGR", "RGBx"))
        pipeline.describe(1, f"format=Y444,width=320,height=256,colorimetry={colorimetry}")
        query = Gst.Query.new_allocation(pipeline.pads[1].get_current_caps(), True)
        assert pipeline.pads[1].peer_query(query)
        assert query.find_allocation_meta(GstVideo.video_meta_api_get_type())[0]
        rgbx = np.pad(left[..., ::-1], ((0, 0), (0, 0), (0, 1))).reshape(ring.HEIGHT, -1)
        frame = pipeline.step(0, padded([rgbx], GstVideo.VideoFormat.RGBX, *SIZE), padded(
            yuv_planes(right, red, blue, is_full), GstVideo.VideoFormat.Y444, 320, 256))
    assert ring.distance(picture(frame), panorama) <= 4 and not pipeline.warnings


def test_the_output_has_the_colorimetry_of_the_cameras_or_of_downstream(panorama):
    def stitched(output):
        with Fed("rig=rig.pto exposure=none", output=output) as pipeline:
            for camera in (0, 1):
                pipeline.describe(camera, RING_CAPS.replace("BGR", "Y444") + ",colorimetry=bt709")
            frame = pipeline.step(0, *(np.array(yuv_planes(one, 0.2126, 0.0722, False))
                                       for one in ring.cameras(panorama)))
        planes = np.frombuffer(frame.data, np.uint8).reshape(3, ring.HEIGHT, ring.WIDTH)
        return planes, frame.caps.colorimetry.to_string(), pipeline.warnings

    planes, name, _ = stitched("")
    assert name == "bt709"
    assert ring.distance(planes, np.array(yuv_planes(panorama, 0.2126, 0.0722, False))) <= 1
    planes, name, warnings = stitched("colorimetry=1:4:7:1")
    assert name == "1:4:7:1" and not warnings
    assert ring.distance(planes, np.array(yuv_planes(panorama, 0.299, 0.114, True))) <= 3
    assert "sink_0: its transfer function" in stitched("colorimetry=bt2100-pq")[2][0]


def test_squeezed_frames_need_their_pixel_aspect(panorama):
    def stitched(more):
        with Fed("rig=rig.pto") as pipeline:
            pipeline.describe(1, "format=BGR,width=80,height=128" + more)
            left, right = ring.cameras(panorama)
            return picture(pipeline.step(0, left, cv2.resize(right, (80, 128))))

    assert ring.distance(stitched(",pixel-aspect-ratio=2/1"), panorama) <= 12
    with pytest.raises(Failed, match="rig.pto: camera 1 .* another shape.*pixel-aspect-ratio"):
        stitched("")


def sources(*formats):
    return [f"videotestsrc num-buffers=1 ! video/x-raw,format={name} ! s.sink_{index}"
            for index, name in enumerate(formats)]


@pytest.mark.parametrize("inputs, output, chosen", [
    (["NV12", "I420"], "", "NV12"), (["GRAY8", "YUY2"], "", "YUY2"), (["I420", "BGR"], "", "BGR"),
    (["YUY2", "P010_10LE"], "", "I422_10LE"), (["I420", "I420"], "format={GRAY8,BGRx}", "BGRx"),
    (["YUY2", "YUY2"], "format={Y444_16LE,I420,Y42B}", "Y42B")])
def test_the_output_loses_the_least_that_downstream_allows(panorama, inputs, output, chosen):
    assert play("rig=rig.pto", *sources(*inputs), output=output)[0].caps.finfo.name == chosen


@pytest.mark.parametrize("properties, output, size", [
    ("height=50", "", (200, 50)), ("", "width=128", (128, 32)), ("", "height=32", (128, 32)),
    ("", "width=[16,100]", (100, 25)), ("width=100", "height=[2,4096,2]", (100, 24)),
    ("", "width=90,height=90", (90, 90))])
def test_the_size_follows_the_properties_and_downstream(panorama, properties, output, size):
    Path("rig.pto").write_text(ring.PROJECT.replace("v360", "v360 S0,256,32,96"))
    with Fed(f"rig=rig.pto {properties}", output=output) as pipeline:
        shown = picture(pipeline.step(0, *ring.cameras(panorama)))
    wanted = cv2.resize(panorama if size == (90, 90) else panorama[32:96], size,
                        interpolation=cv2.INTER_AREA)
    assert shown.shape == wanted.shape and np.abs(shown - wanted.astype(int)).mean() < 6


@pytest.mark.parametrize("properties, output, size", [
    ("", "format=I420", (250, 62)), ("", "format=YUY2", (250, 63)), ("", "format=Y444", (251, 63)),
    ("", "", (251, 63)), ("height=63", "format=I420", (250, 63))])
def test_free_sides_are_even_for_an_encoder_of_subsampled_chroma(panorama, properties, output,
                                                                 size):
    Path("rig.pto").write_text(ring.PROJECT.replace("v360", "v360 S0,251,32,95"))
    [frame] = play(f"rig=rig.pto {properties}", *sources("I420", "I420"), output=output)
    assert (frame.caps.width, frame.caps.height) == size


def test_odd_sizes_with_subsampled_chroma(panorama):
    noise = np.random.default_rng(1)
    cameras = [[noise.integers(0, 256, shape, np.uint8) for shape in [(127, 159)] + [(64, 80)] * 2]
               for _ in "ab"]
    with Fed("rig=rig.pto width=201 height=99") as pipeline:
        for index, planes in enumerate(cameras):
            pipeline.describe(index, "format=I420,width=159,height=127,colorimetry=bt601,"
                              "chroma-site=mpeg2")
            Path(f"{index}.raw").write_bytes(b"".join(plane.tobytes() for plane in planes) * 2)
        frame = pipeline.step(0, *(padded(planes, GstVideo.VideoFormat.I420, 159, 127)
                                   for planes in cameras))
    rows = [frame.data[offset + row * stride:][:width] for offset, stride, (width, height) in zip(
        frame.caps.offset, frame.caps.stride, [(201, 99), (101, 50), (101, 50)])
        for row in range(height)]
    both = command_bytes("rig.pto", ["0.raw", "1.raw"], "yuv420p:159x127", "--size", "201x99")
    assert b"".join(rows) == both[:len(both) // 2]


@pytest.mark.parametrize("properties, inputs, output, message", [
    ("rig=absent.pto", ["I420"] * 2, "", "absent.pto: cannot open"),
    ("rig=rig.pto device=abacus", ["I420"] * 2, "", "abacus"),
    ("rig=rig.pto fov=90", ["I420"] * 2, "", "rig.pto: it is a rig already"),
    ("rig=rig.pto", ["I420"] * 3, "", "rig.pto: it takes 2 pads .* not 3"),
    ("rig=rig.pto", ["I420"], "", "rig.pto: it takes 2 pads .* not 1; .* put a queue"),
    ("rig=rig.pto", ["RGBA", "BGRx"], "", "sink_1: BGRx cannot be mixed with the alpha of sink_0"),
    ("rig=rig.pto width=64", ["I420"] * 2, "width=32", "width=64: downstream takes 32"),
    ("rig=rig.pto extent=4x4", ["I420"] * 2, "", "for projection=ground alone"),
    ("rig=rig.pto projection=ground", ["I420"] * 2, "", "set extent"),
    ("rig=rig.pto projection=ground extent=4", ["I420"] * 2, "", "such as 12x8")])
def test_refusals(panorama, properties, inputs, output, message):
    with pytest.raises(Failed, match=message):
        play(properties, *sources(*inputs), output=output)


def test_a_buffer_that_is_too_small_is_refused(panorama):
    with Fed("rig=rig.pto") as pipeline, pytest.raises(Failed, match="sink_1: a buffer of 480 "):
        left, right = ring.cameras(panorama)
        pipeline.step(0, left, right[:1])


@pytest.mark.parametrize("source, message", [
    ("filesrc location=a.png", "its stream is not timed"),
    ("fakesrc format=time sizetype=fixed", "a frame has no timestamp"),
    ("fakesrc format=time sizetype=fixed datarate=40960", "a frame has come without caps")])
def test_a_source_that_is_no_video_is_refused(panorama, source, message):
    with pytest.raises(Failed, match=f"sink_1: {message}"):
        play("rig=rig.pto", *sources("I420"), f"{source} ! s.sink_1")


def test_a_rigs_time_offsets_are_not_dropped_silently(panorama):
    Path("rig.pto").write_text(ring.PROJECT + "#weft camera i1 offset0.04\n")
    with Pipeline("rig=rig.pto", *sources("I420", "I420")) as pipeline:
        assert len(pipeline.pull_all()) == 1 and "time offsets" in pipeline.warnings[0]


def test_the_installed_plugin_with_gstreamers_own_tools(prefix, panorama):
    plugin = next(prefix.rglob("gstreamer-1.0/libgstweft.so"))
    needed = set(re.findall(r"NEEDED.*\[libweft(.*?)\.so",
                            tool("readelf", "--dynamic", plugin).stdout.decode()))
    assert needed == {"", "-calib", "-import"}
    os.mkdir("plugins")
    for name in ("coreelements", "videotestsrc"):
        shutil.copy(SYSTEM_PLUGINS / f"libgst{name}.so", "plugins")
    environment = {"GST_PLUGIN_PATH": str(plugin.parent), "GST_PLUGIN_SYSTEM_PATH": "plugins",
                   "GST_REGISTRY": "registry.bin", "G_DEBUG": "fatal-warnings",
                   "PATH": os.environ["PATH"]}
    described = tool("gst-inspect-1.0", "weftstitch", env=environment).stdout.decode()
    assert "GstVideoAggregator" in described and "'sink_%u'" in described
    for name in ("yaw", "pitch", "roll", "hfov"):
        assert re.search(rf"^  {name} +:.*\n.*controllable.*PLAYING", described, re.MULTILINE)
    usage = weft("stitch", "--help=all").stdout.decode()
    for name in ("seam", "blend", "exposure", "interp", "on-loss"):
        section = re.search(rf"^  {name} +:.*\n(   .*\n)+", described, re.MULTILINE)[0]
        assert f"--{name} " + "|".join(re.findall(r"\(\d+\): (\S+)", section)) in usage
    line = "weftstitch name=s rig=rig.pto width=128 device=cpu ! filesink location=out.raw"
    run("gst-launch-1.0", *" ".join([line, *sources("I420", "NV12")]).split(), env=environment)
    assert os.path.getsize("out.raw") == 128 * 64 * 3 // 2
