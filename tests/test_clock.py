"""Frame rates, clocks that jump, long last frames and interlacing."""

from pathlib import Path

import clips
import numpy as np
import pytest
from clips import HEIGHT, WIDTH, click_times, clicks, clip, copy, ffmpeg, frames_of, probe, stamps
from harness import weft

pytestmark = pytest.mark.usefixtures("among_clips")
H264 = ["-c:v", "libx264"]


def times_of(path):
    return stamps(frames_of(path, WIDTH))[:, 0]


@pytest.mark.parametrize("name, rate, wanted", [("a.mp4", 30, "30/1"), ("a.ts", 30, "30/1"),
                                                ("a.mov", 30000 / 1001, "30000/1001"),
                                                ("a.mkv", 25, "25/1")])
def test_a_late_frame_does_not_change_the_rate(name, rate, wanted):
    late = f"settb=1/120000,setpts='(N+eq(N,7)/4)/{rate}/TB'"
    clip(name, 2, rate, options=[*H264, "-vf", late, "-vsync", "passthrough", "-enc_time_base",
                                 "1/120000", "-x264-params", "force-cfr=0"])
    copy(name, "out.mp4")
    times = times_of("out.mp4")
    assert probe("out.mp4")["r_frame_rate"] == wanted
    assert len(times) == round(2 * rate) and abs(times - np.arange(len(times)) / rate).max() < 0.002


def test_a_video_that_starts_slowly_keeps_its_frames_or_says_so():
    for name in "a.mp4", "a.mkv":
        clip(name, 20, options=[*H264, "-vf", "select='gt(t,12)+not(mod(n,2))'", "-vsync", "vfr"])
        assert copy(name, "out.mp4").stderr == "" and probe("out.mp4")["r_frame_rate"] == "30/1"
    # This copy states its mean rate, and nothing in its first frames tells that it is wrong.
    ffmpeg("-i", "a.mp4", "-c", "copy", "b.mkv")
    assert "so some are dropped; give a higher --fps" in copy("b.mkv", "out.mp4").stderr


def test_a_given_rate_resamples_a_video_and_keeps_its_sound():
    copy(clip("a.mp4", 3, 60, sound=clicks(0.5, 3)), "out.mp4", "--fps", 20)
    assert abs(times_of("out.mp4") - np.arange(60) / 20).max() < 0.002
    assert abs(click_times("out.mp4") - (0.5, 1.5, 2.5)).max() < 0.02


@pytest.mark.parametrize("name, options", [("a.hevc", ["-x265-params", "vui-timing-info=0"]),
                                           ("a.mjpeg", ["-pix_fmt", "yuvj420p"])])
def test_a_stream_without_a_rate_takes_the_given_one_or_says_its_guess(name, options):
    clip(name, 1, 40, options=options)
    assert "25 a second is assumed; give --fps" in copy(name, "out.mp4").stderr
    assert copy(name, "out.mp4", "--fps", 40).stderr == ""
    made = probe("out.mp4")
    assert (made["r_frame_rate"], made["nb_frames"]) == ("40/1", "40")


def joined_stream(clocks, seconds=3):
    """Its parts continue one scene, and their clocks start at these times."""
    for part, clock in enumerate(clocks):
        clip(f"{part}.ts", seconds, start=part * seconds, sound=clicks(0.5, seconds),
             options=[*H264, "-c:a", "aac", "-output_ts_offset", clock])
    data = b"".join(Path(f"{part}.ts").read_bytes() for part in range(len(clocks)))
    Path("a.ts").write_bytes(data)
    return data


@pytest.mark.parametrize("clocks, name, start", [
    ((0, 0, 0), "a.ts", 0), ((0, 103, 7), "a.ts", 0), ((0, 103, 7), "-", 0),
    ((500, 0, 0), "a.ts", 7), ((0, 103, 5000), "a.ts", 4)])
def test_picture_and_sound_go_on_together_where_the_clock_jumps(clocks, name, start):
    said = copy(name, "out.mp4", "--start", start, stdin=joined_stream(clocks)).stderr
    times = times_of("out.mp4")
    assert len(times) == (9 - start) * 30
    assert abs(times - start - np.arange(len(times)) / 30).max() < 0.002
    assert abs(click_times("out.mp4") - np.arange(0.5, 9 - start)).max() < 1 / 30
    assert said.count("has a break") == 2 - start // 3


def join(*parts):
    """Each part is the options of three seconds with sound."""
    for number, options in enumerate(parts):
        clip(f"{number}.ts", 3, sound=clicks(0.5, 3), options=[*H264, "-c:a", "aac", *options])
    Path("a.ts").write_bytes(b"".join(Path(f"{n}.ts").read_bytes() for n in range(len(parts))))
    return "a.ts"


def test_sound_stays_in_step_across_a_silent_part():
    copy(join([], ["-an"], []), "out.mp4")
    ffmpeg("-i", "out.mp4", "-af", "aresample=async=1", "heard.wav")
    assert abs(click_times("heard.wav") - (0.5, 1.5, 2.5, 6.5, 7.5, 8.5)).max() < 1 / 30


@pytest.mark.parametrize("parts, said", [
    ([[], ["-streamid", "0:300", "-streamid", "1:301"]], "another that goes on after that"),
    ([[], ["-c:a", "ac3"]], "changes its codec"), ([["-an"], []], "a sound track that starts")])
def test_what_a_joined_stream_loses_is_named(parts, said):
    assert said in copy(join(*parts), "out.mp4").stderr


def test_a_gap_in_the_pictures_alone_is_no_jump():
    clip("a.ts", 16, sound=clicks(0.5, 16),
         options=[*H264, "-c:a", "aac", "-vf", "select='not(between(t,2,13.99))'", "-vsync", "vfr"])
    assert "has a gap" in copy("a.ts", "out.mp4").stderr
    assert abs(times_of("out.mp4")[420:] - 14 - np.arange(60) / 30).max() < 0.002
    assert len(click_times("out.mp4")) == 16


@pytest.mark.parametrize("name", ["a.gif", "a.mkv", "a.mov"])
def test_a_last_frame_that_lasts_long_is_whole(name):
    clip("a.gif", 1, 10, options=["-pix_fmt", "gray", "-final_delay", 300])
    if name != "a.gif":
        clip("b.nut", 1, 10, options=["-c:v", "png", "-pix_fmt", "gray"])
        ffmpeg("-i", "b.nut", "-c", "copy", "-bsf:v",
               "setts=pts=PTS:dts=DTS:duration=DURATION*if(eq(N\\,9)\\,30\\,1)", name)
    assert copy(name, "out.mp4").stderr == ""
    times = times_of("out.mp4")
    assert len(times) == 39 and (times[9:] == 0.9).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_an_end_that_is_destroyed_is_not_taken_for_a_long_last_frame(threads):
    data = Path(clip("a.mkv", 10, options=["-c:v", "ffv1"])).read_bytes()
    Path("a.mkv").write_bytes(data[:len(data) // 2].ljust(len(data), b"\0"))
    assert "a.mkv: is " in copy("a.mkv", "out.mp4", "--threads", threads, status=1).stderr


def test_the_output_can_end_with_the_shortest_input():
    words = ["stitch", "rig.pto", clip("a.mp4", 3), clip("b.mp4", 2), "--until"]
    assert weft(*words, "shortest", "-o", "out.mp4").stderr == ""
    assert len(frames_of("out.mp4")) == 60
    assert "b.mp4: ends at 2.000" in weft(*words, "shortest", "--start", 2.5, "-o", "out.mp4",
                                          status=1).stderr
    assert "ends early" in weft(*words, "longest", "-o", "out.mp4").stderr
    assert len(frames_of("out.mp4")) == 90


@pytest.mark.parametrize("codec, order", [("libx264", "tff"), ("mpeg2video", "bff")])
def test_interlaced_video_comes_out_as_ffmpegs_bwdif_gives_it(codec, order, device):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=128x96:r=50:d=1", "-vf", f"interlace={order}", "-c:v",
           codec, "-g", 6, "-flags", "+ildct+ilme", "a.ts")
    wanted = ffmpeg("-i", "a.ts", "-vf", "bwdif=send_frame", "-f", "rawvideo", "-")
    made = copy("a.ts", "-", "--device", device)
    assert "is interlaced" in made.stderr and made.stdout == wanted
    assert wanted != ffmpeg("-i", "a.ts", "-f", "rawvideo", "-")
    assert copy("a.ts", "-", "--start", 12 / 25).stdout == wanted[12 * len(wanted) // 25:]


def test_a_picture_that_changes_its_size_is_scaled_and_another_shape_is_refused():
    for name, size in ("a.ts", "64:32"), ("b.ts", "128:64"), ("c.ts", "64:64"):
        clip(name, 1, start="abc".index(name[0]),
             options=[*H264, "-vf", f"scale={size}:flags=neighbor"])
    data = b"".join(Path(name).read_bytes() for name in ("a.ts", "b.ts", "c.ts"))
    said = copy("-", "out.mp4", stdin=data, status=1).stderr
    assert "is scaled to 64x32" in said and "another shape" in said
    assert abs(times_of("out.partial.mp4") - np.arange(60) / 30).max() < 0.002


def test_two_different_formats_for_headerless_frames_are_refused():
    Path("a.raw").write_bytes(clips.stamped([0]).tobytes())
    words = ["stitch", "rig.pto", "--raw", f"gray:{WIDTH}x{HEIGHT}", "a.raw", "-o", "-", "a.raw"]
    assert weft(*words, "--raw", f"GRAY:{WIDTH}x{HEIGHT}").stdout
    assert "for all inputs" in weft(*words, "--raw", f"gray16:{HEIGHT}x{HEIGHT}", status=2).stderr
