"""Every track and channel is kept, and ambisonic sound turns with the view."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from clips import SAMPLES_A_SECOND, clicks, clip, copy, ffmpeg
from harness import tool, weft

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("among_clips")]
TIME = np.arange(SAMPLES_A_SECOND) / SAMPLES_A_SECOND


def tones(count, first=300):
    return 0.2 * np.sin(2 * np.pi * TIME[:, None] * (first + 100 * np.arange(count)))


def mux(name, *tracks):
    """Each track is its samples, its codec and its layout."""
    words, options = ["-i", clip("silent.mp4", 1)], ["-map", "0", "-c:v", "copy"]
    for index, (samples, codec, layout) in enumerate(tracks):
        np.float32(samples).tofile(f"{index}.f32")
        words += ["-guess_layout_max", 0, "-f", "f32le", "-ar", SAMPLES_A_SECOND, "-ac",
                  samples.shape[1], *(["-ch_layout", layout] if layout else []), "-i",
                  f"{index}.f32"]
        options += ["-map", index + 1, f"-c:a:{index}", codec, f"-metadata:s:a:{index}",
                    "language=" + ["fra", "eng"][index]]
    ffmpeg(*words, *options, name)
    return name


def mark_ambisonic(name, order):
    """Adds an SA3D box to the last track. The index is last in the file, so no offset moves."""
    data, count = bytearray(Path(name).read_bytes()), (order + 1) ** 2
    box = struct.pack(f">I4s2xI2xI{count}I", 20 + 4 * count, b"SA3D", order, count, *range(count))
    starts = [data.rindex(kind) - 4 for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl")]
    starts += [data.rindex(b"stsd") - 4, data.rindex(b"stsd") + 12]
    for start in starts:
        size = int.from_bytes(data[start:start + 4], "big")
        data[start:start + 4] = (size + len(box)).to_bytes(4, "big")
    Path(name).write_bytes(data[:start + size] + box + data[start + size:])
    return name


def tracks_of(name):
    found = tool("ffprobe", "-v", "error", "-of", "json", "-show_streams", "-select_streams", "a",
                 name)
    return json.loads(found.stdout)["streams"]


def samples_of(name, track=0):
    channels = tracks_of(name)[track]["channels"]
    data = ffmpeg("-i", name, "-map", f"0:a:{track}", "-f", "f32le", "-")
    return np.frombuffer(data, np.float32).reshape(-1, channels)[12000:36000]


def pitches(name, track=0):
    return list(2 * abs(np.fft.rfft(samples_of(name, track), axis=0)).argmax(0))


def is_marked(name):
    layout = tracks_of(name)[-1].get("channel_layout", "")
    return b"SA3D" in Path(name).read_bytes() or "ambisonic" in layout


@pytest.mark.plain
@pytest.mark.parametrize("output", ["out.mov", "out.mp4", "out.mkv", "out.webm"])
@pytest.mark.parametrize("channels, layout", [(4, None), (4, "quad"), (9, None)])
def test_every_track_and_channel_is_kept(output, channels, layout):
    mux("a.mov", (tones(2, 2000), "aac", "stereo"), (tones(channels), "pcm_s16le", layout))
    assert copy("a.mov", output).stderr == ""
    assert pitches(output) == [2000, 2100]
    assert pitches(output, 1) == [300 + 100 * channel for channel in range(channels)]
    made = tracks_of(output)
    assert [track["tags"]["language"] for track in made] == ["fra", "eng"]
    if not layout:
        assert "channels" in made[1].get("channel_layout", "channels")


def test_what_a_file_type_cannot_hold_is_named():
    mux("a.mov", (tones(2), "aac", "stereo"), (tones(4), "pcm_s16le", None))
    assert "sound track 2 of a.mov" in copy("a.mov", "out.flv").stderr
    assert "4 unlabelled channels of sound track 2 for loudspeakers" in copy("a.mov",
                                                                             "out.ts").stderr
    assert "sound track 1 of a.mov" in copy("a.mov", "out.gif").stderr
    assert copy("a.mov", "out.gif", "--sound", "none").stderr == ""


@pytest.mark.parametrize("output", ["out.mpg", "out.mxf"])
def test_older_file_types_get_a_codec_of_their_own(output):
    assert copy(mux("a.mov", (tones(2), "aac", "stereo")), output).stderr == ""
    assert pitches(output) == [300, 400]


def test_the_default_track_stays_the_default():
    mux("a.mov", (tones(2), "aac", "stereo"), (tones(2), "aac", "stereo"))
    ffmpeg("-i", "a.mov", "-map", 0, "-c", "copy", "-disposition:a:0", 0, "-disposition:a:1",
           "default", "a.mkv")
    copy("a.mkv", "out.mkv")
    assert [track["disposition"]["default"] for track in tracks_of("out.mkv")] == [0, 1]


def test_each_output_gets_all_the_sound_of_a_pipe():
    Path("rig.pto").write_text("p f2 w64 h32 v360\ni w64 h32 f4 v360\n")
    data = Path(clip("a.ts", 3, sound=clicks(0.5, 3), options=["-c:a", "aac"])).read_bytes()
    weft("stitch", "rig.pto", "-", "-o", "out.mp4", "--also", "2:small.mp4", stdin=data)
    sounds = [ffmpeg("-i", name, "-f", "s16le", "-") for name in ("out.mp4", "small.mp4")]
    assert sounds[0] == sounds[1] and len(sounds[0]) > 2.9 * 2 * SAMPLES_A_SECOND


def levels_from(azimuth, elevation, order):
    """AmbiX's levels for a source at these degrees to the left and up."""
    a, e = np.radians([azimuth, elevation])
    x, y, z, root = np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e), 3 ** 0.5
    return np.array([1, y, z, x, root * x * y, root * y * z, (3 * z * z - 1) / 2, root * x * z,
                     root * (x * x - y * y) / 2][:(order + 1) ** 2])


@pytest.mark.plain
@pytest.mark.parametrize("output, order, pose, words, heard_at", [
    ("out.mp4", 1, "", "", (40, 0)), ("out.mp4", 1, "", "--yaw 90", (130, 0)),
    ("out.mov", 1, "", "--yaw -40 --pitch 30", (0, -30)), ("out.mkv", 1, "", "", (40, 0)),
    ("out.mov", 1, "", "--level 0,90 --yaw 90", (90, -40)),
    ("out.mp4", 2, "", "--roll 90", (0, -40)), ("out.webm", 2, "y25", "", (15, 0))])
def test_ambisonics_keep_their_mark_and_turn_with_the_view(output, order, pose, words, heard_at):
    Path("rig.pto").write_text(f"p f2 w64 h32 v360\ni w64 h32 f4 v360 {pose}\n")
    mux("a.mov", (tones(2), "aac", "stereo"),
        (tones(1) * levels_from(40, 0, order), "pcm_s24le", None))
    said = weft("stitch", "rig.pto", mark_ambisonic("a.mov", order), *words.split(), "-o", output)
    assert said.stderr == "" and is_marked(output)
    samples = samples_of(output, 1)
    levels = samples.T @ samples[:, 0] / (samples[:, 0] @ samples[:, 0])
    assert abs(levels - levels_from(*heard_at, order)).max() < 0.03
    copy(output, "again.mov")
    assert is_marked("again.mov")
    assert "ambisonic channels" in copy("again.mov", "out.nut").stderr


def test_the_sound_turns_the_way_that_the_picture_does():
    """A bright spot lies where the sound comes from, 45 degrees to the left."""
    Path("rig.pto").write_text("p f2 w64 h32 v360\ni w64 h32 f4 v360\n")
    mux("a.mov", (tones(1) * levels_from(45, 0, 1), "pcm_s24le", None))
    ffmpeg("-i", "a.mov", "-vf", "drawbox=c=black:t=fill,drawbox=22:14:4:4:white:t=fill", "-c:a",
           "copy", "b.mov")
    weft("stitch", "rig.pto", mark_ambisonic("b.mov", 1), "--yaw", 20, "--pitch", -25, "--roll",
         35, "-o", "out.mov")
    picture = np.frombuffer(ffmpeg("-i", "out.mov", "-frames", 1, "-f", "rawvideo", "-pix_fmt",
                                   "gray", "-"), np.uint8).reshape(32, 64)
    row, column = np.mean(np.nonzero(picture > 128), axis=1)
    samples = samples_of("out.mov")
    seen = levels_from((31.5 - column) * 360 / 64, (15.5 - row) * 180 / 32, 1)
    assert abs(samples.T @ samples[:, 0] / (samples[:, 0] @ samples[:, 0]) - seen).max() < 0.08


def film_along_path(output, *words):
    """The view faces the sound at first, and then has it on its left."""
    Path("rig.pto").write_text("p f2 w64 h32 v360\ni w64 h32 f3 v180\n")
    Path("keys.csv").write_text("t,yaw\n0.4,-45\n0.6,45\n")
    mux("a.mov", (tones(1) * levels_from(45, 0, 1), "pcm_s24le", None))
    weft("stitch", "rig.pto", mark_ambisonic("a.mov", 1), "--path", "keys.csv", *words, "-o",
         output)
    return samples_of(output)


def test_ambisonics_follow_a_path_without_clicks():
    samples = film_along_path("out.mov")
    for part, azimuth in (samples[:4000], 0), (samples[-4000:], 90):
        assert abs(part - part[:, :1] * levels_from(azimuth, 0, 1)).max() < 1e-4
    # A step would bend the wave far more than the tone itself does.
    bends = abs(np.diff(samples, 2, axis=0)).max(axis=0)
    assert bends.max() < 1.5 * bends[0]
    assert np.array_equal(film_along_path("again.mov", "--threads", 1), samples)


def test_a_flat_clip_gets_stereo_that_faces_its_view():
    samples = film_along_path("out.mp4", "--projection", "rectilinear", "--hfov", 90)
    assert not is_marked("out.mp4") and tracks_of("out.mp4")[0]["channel_layout"] == "stereo"
    for part, gains in (samples[:4000], (0.75, 0.75)), (samples[-4000:], (0.93, 0.07)):
        assert np.allclose(part.std(axis=0) / tones(1).std(), gains, atol=0.03)
    weft("reframe", "a.mov", "--lens", "fisheye", "--fov", 180, "--yaw", -135, "-o", "right.mov")
    assert np.allclose(samples_of("right.mov").std(axis=0) / tones(1).std(), (0.07, 0.93),
                       atol=0.03)
