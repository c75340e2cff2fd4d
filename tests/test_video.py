"""Colour, tags, and what happens when a long run goes wrong."""

import itertools
import json
import signal
import subprocess
import time
from pathlib import Path

import clips
import cv2
import formats_model as model
import numpy as np
import pytest
import ring
from clips import clip, ffmpeg, frames_of, probe, stamps
from exiftool import exiftool
from harness import WEFT, run, tool, weft

pytestmark = pytest.mark.sanitize
SIZE = f"{ring.CAMERA_WIDTH}x{ring.HEIGHT}"


def encode(name, form, picture, *tags):
    ffmpeg("-f", "rawvideo", "-pix_fmt", form, "-s", "{1}x{0}".format(*picture[0].shape), *tags,
           "-i", "-", "-c:v", "ffv1", *tags, name, stdin=model.pack(form, picture).tobytes() * 2)
    return name


def first_frame(data, form, *size):
    return model.unpack(form, data[:len(data) // 2], *size)


def test_ranges_and_matrices_meet_without_a_step(panorama, device):
    rgb = np.moveaxis(panorama[..., ::-1], 2, 0) / 255
    codings = [("bt709", False, "bt709", "tv"), ("bt601", True, "smpte170m", "pc")]
    for index, (matrix, is_full, space, levels) in enumerate(codings):
        yuv = np.rint(model.yuv_of(rgb, matrix, is_full)).astype(int)
        encode(f"{index}.mkv", "yuv444p", [ring.cameras(part)[index] for part in yuv],
               "-colorspace", space, "-color_range", levels)
    made = weft("stitch", "rig.pto", "0.mkv", "1.mkv", "--device", device, "-o", "-").stdout
    error = np.array(first_frame(made, "yuv444p", 256, 128)) - model.yuv_of(rgb, "bt709", False)
    assert abs(error).max() <= 1.1


@pytest.mark.parametrize("transfer, output", [("arib-std-b67", "out.mp4"),
                                              ("smpte2084", "out.mkv")])
def test_ten_bits_and_their_tags_survive(panorama, transfer, output):
    ramp = 64 + np.arange(128 * 256).reshape(128, 256) % 1024 * 876 // 1024
    for name, luma in zip("ab", ring.cameras(ramp)):
        encode(f"{name}.mkv", "yuv420p10le", [luma, *np.full((2, 64, 80), 512)], "-colorspace",
               "bt2020nc", "-color_trc", transfer, "-color_primaries", "bt2020")
    weft("stitch", "rig.pto", "a.mkv", "b.mkv", "-o", output)
    tags = probe(output)
    keys = "pix_fmt", "color_transfer", "color_primaries", "color_space"
    assert [tags[key] for key in keys] == ["yuv420p10le", transfer, "bt2020", "bt2020nc"]
    assert len(np.unique(np.frombuffer(ffmpeg("-i", output, "-f", "rawvideo", "-"), "<u2"))) > 700
    made = weft("stitch", "rig.pto", "a.mkv", "b.mkv", "-o", "-").stdout
    assert ring.distance(first_frame(made, "yuv420p10le", 256, 128)[0], ramp) <= 1


@pytest.mark.parametrize("sitings", [("left", "center"), ("center", "left")])
def test_thin_coloured_lines_stay_where_they_are(panorama, device, sitings):
    """The panorama has the first input's siting, and is turned by a fraction of a pixel."""
    def chroma(siting, columns, at):
        x = 2 * np.arange(columns) + (siting == "center") / 2
        return np.tile(np.rint(128 + 90 * np.exp(-(x - at) ** 2 / 6)).astype(int), (64, 1))

    for name, siting in zip("ab", sitings):
        encode(f"{name}.mkv", "yuv420p",
               [np.full((128, 160), 128), chroma(siting, 80, 60), chroma(siting, 80, 101)],
               "-chroma_sample_location", siting)
    made = weft("stitch", "rig.pto", "a.mkv", "b.mkv", "--yaw", 1, "--device", device, "-o",
                "-").stdout
    x = 2 * np.arange(128) + (sitings[0] == "center") / 2
    for plane, at in zip(first_frame(made, "yuv420p", 256, 128)[1:], (60, 101)):
        for half, start in (np.s_[:64], -16), (np.s_[64:], 112):
            centre = np.average(x[half], weights=plane[30, half] - 128)
            assert abs(centre - (start + at - 256 / 360)) < 0.1


def tag_turned(name, degrees):
    """Writes turned.mp4. FFmpeg's releases differ in how they take this tag."""
    exiftool(f"-Rotation={-degrees % 360}", name, "-o", "turned.mp4")


@pytest.mark.parametrize("degrees, form", [(90, "yuv420p"), (180, "yuv420p"), (270, "yuv422p")])
def test_a_rotation_tag_turns_the_clip_once(panorama, degrees, form):
    ffmpeg("-loop", 1, "-i", "a.png", "-frames", 2, "-pix_fmt", form, "-crf", 0, "plain.mp4")
    tag_turned("plain.mp4", degrees)
    assert probe("turned.mp4")["side_data_list"][0]["rotation"] % 360 == degrees
    weft("scale", "turned.mp4", "--down", 1, "-o", "out.mp4")
    for name in ("turned", "out"):
        ffmpeg("-i", f"{name}.mp4", "-frames", 1, f"{name}.png")
    assert "side_data_list" not in probe("out.mp4")
    assert cv2.PSNR(ring.read("out.png"), ring.read("turned.png")) > 32


@pytest.mark.parametrize("codec, form, tags, turn", [
    ("libx264", "yuv420p", ("pc", "bt709", "bt709", "center"), 0),
    ("libx264", "yuv420p", ("tv", "smpte170m", "smpte170m", "left"), 180),
    ("libx265", "yuv420p10le", ("tv", "bt2020nc", "arib-std-b67", "topleft"), 0)])
def test_every_device_and_its_decoder_heed_the_tags(panorama, device, codec, form, tags, turn):
    """These are videos that NVDEC takes, and the last input has none of the tags."""
    names = ("-color_range", "-colorspace", "-color_trc", "-chroma_sample_location")
    for name, words in ("a", itertools.chain(*zip(names, tags))), ("b", []):
        filters = "scale=320:256" + f",setparams=color_trc={tags[2]}" * (name == "a")
        ffmpeg("-loop", 1, "-i", f"{name}.png", "-frames", 2, "-vf", filters, "-c:v", codec,
               "-preset", "ultrafast", "-pix_fmt", form, *words, f"{name}.mp4")
    tag_turned("a.mp4", turn)
    words = ("stitch", "rig.pto", "turned.mp4", "b.mp4", "--device")
    weft(*words, device, "--codec", "ffv1", "-o", "out.mkv")
    made = probe("out.mkv")
    assert (made["color_range"], made["color_space"], made["color_transfer"]) == tags[:3]
    wanted = weft(*words, "cpu:scalar", "-o", "-").stdout
    assert ffmpeg("-i", "out.mkv", "-f", "rawvideo", "-") == wanted


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.mkv"])
@pytest.mark.parametrize("words, wanted", [
    ([], {"projection": "equirectangular"}),
    (["--projection", "cubemap"], {"projection": "cubemap"}),
    (["--hfov", 180, "--size", "128x64", "--sphere-tag", "always"],
     {"projection": "tiled equirectangular", "bound_left": 64, "bound_top": 32})])
def test_players_see_a_sphere(panorama, output, words, wanted):
    weft("stitch", "rig.pto", *words, "-o", output)
    weft("scale", output, "--down", 1, "-o", "copy.mp4")
    for name in (output, "copy.mp4"):
        tags = probe(name)
        assert all(tags["side_data_list"][0][key] in (value, isinstance(value, int) and value + 1)
                   for key, value in wanted.items()), tags["side_data_list"]
        assert (tags["codec_name"], tags["pix_fmt"]) == ("h264", "yuv420p")
    assert ffmpeg("-i", output, "-f", "rawvideo", "-")
    assert b"Projection" in exiftool(output) or "cubemap" in words or "mkv" in output


@pytest.mark.parametrize("output", ["out.jpg", "out.tif", "out.png"])
def test_a_still_gets_gpano_and_the_first_inputs_exif_and_profile(panorama, output):
    tool("vips", "icc_export", "a.png", "a.jpg", "--output-profile", "srgb")
    exiftool("-Make=Acme & <Sons>", "-Orientation#=6", "a.jpg")
    weft("stitch", "rig.pto", "a.jpg", "b.png", "--hfov", 180, "--size", "128x64", "-o", output)
    tags = json.loads(exiftool("-json", "-n", output))[0]
    names = [
        "FullPanoWidth", "FullPanoHeight", "CroppedAreaLeft", "CroppedAreaTop",
        "CroppedAreaImageWidth", "CroppedAreaImageHeight"]
    assert [tags[f"{name}Pixels"] for name in names] == [256, 128, 64, 32, 128, 64]
    assert tags["ProjectionType"] == "equirectangular" and "ProfileDescription" in tags
    assert tags.get("Orientation", 1) == 1
    assert tags.get("Make") == "Acme & <Sons>" or output != "out.jpg"


@pytest.mark.parametrize("words, said", [
    ("--width 20000", "--width"), ("--codec nonesuch", "nonesuch"), ("--codec ffvhuff", ".mkv"),
    ("--codec-opt nonesuch=1", "nonesuch"), ("--codec-opt video_size=16x16", "video_size"),
    ("--pix-fmt rgba", "rgba"), ("--pix-fmt yuv420p16le", "yuv420p12le")])
def test_what_an_encoder_cannot_do_is_refused_with_a_way_out(panorama, words, said):
    assert said in weft("stitch", "rig.pto", *words.split(), "-o", "out.mp4", status=1).stderr
    assert not list(Path().glob("*out.*"))


def test_an_odd_size_is_padded_with_its_own_edge(panorama):
    ring.write("flat.png", np.full((241, 321, 3), (40, 90, 200), np.uint8))
    assert "322x242" in weft("scale", "flat.png", "--down", 1, "-o", "out.mp4").stderr
    ffmpeg("-i", "out.mp4", "out.png")
    assert abs(ring.read("out.png") - np.array((40, 90, 200))).max() <= 4


def test_ctrl_c_finishes_a_playable_file(tmp_path):
    words = [WEFT, "scale", "--raw", "gray:64x32", "-", "--down", "1", "-o", tmp_path / "out.mp4"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than the pipe holds, so some have been taken.
        process.stdin.write(clips.stamped(np.arange(900) / 30).tobytes())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0 and b"interrupted" in process.stderr.read()
    times = stamps(frames_of(tmp_path / "out.mp4", 64))[:, 0]
    assert len(times) > 100 and abs(times - np.arange(len(times)) / 30).max() < 0.001


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv"])
def test_a_full_disk_keeps_what_was_made(tmp_path, monkeypatch, output):
    clips.enter(tmp_path, monkeypatch)
    Path(output).write_text("older")
    clip("a.mp4", 30, sound=clips.clicks(0, 30))
    said = run("bash", "-c", 'ulimit -f 200; exec "$@"', "-", WEFT, "stitch", "rig.pto", "a.mp4",
               "a.mp4", "-o", output, status=1).stderr
    kept = output.replace(".", ".partial.")
    assert f"{output}: at " in said and kept in said and Path(output).read_text() == "older"
    times = stamps(frames_of(kept))[:, 0]
    assert 50 < len(times) < 900 and (np.diff(times) > 0).all()


@pytest.mark.parametrize("name, codec, is_cut", [("a.mp4", "libx264", False),
                                                 ("a.mp4", "libx264", True),
                                                 ("a.mkv", "libx264", True),
                                                 ("a.mp4", "libx265", False)])
def test_a_damaged_stretch_is_named_with_its_time(tmp_path, monkeypatch, name, codec, is_cut):
    clips.enter(tmp_path, monkeypatch)
    data = bytearray(
        Path(clip(name, 20, options=["-c:v", codec, "-movflags", "faststart"])).read_bytes())
    middle = len(data) * 3 // 4
    if is_cut:
        del data[middle:]
    else:
        data[middle:middle + 600] = np.random.default_rng(1).bytes(600)
    Path(name).write_bytes(data)
    Path("out.mp4").write_text("older")
    said = weft("stitch", "rig.pto", name, clip("b.mp4", 20), "-o", "out.mp4", status=1).stderr
    time_said = float(said.split(f"{name}: is ")[1].split(" at ")[1].split()[0])
    times = stamps(frames_of("out.partial.mp4"))
    assert 5 < time_said < 19 and abs(len(times) / 30 - time_said) < 0.2
    assert np.ptp(times[:-6], axis=1).max() == 0 and Path("out.mp4").read_text() == "older"


@pytest.mark.plain
def test_memory_stays_flat_into_a_slow_pipe(panorama):
    """The input never ends, so only the queues' bounds hold it back."""
    words = [
        WEFT, "stitch", "rig.pto", "--raw", f"gray:{SIZE}", "/dev/zero", "/dev/zero", "--width",
        "64", "--frames", "11000", "-o", "-"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        pages = []
        for _ in range(10):
            assert len(process.stdout.read(1000 * 64 * 32)) == 1000 * 64 * 32
            time.sleep(0.05)
            pages.append(int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]))
        process.stdout.read()
    assert process.returncode == 0 and pages[-1] - pages[1] < 128
