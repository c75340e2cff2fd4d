"""What a video says about itself is carried on, and nothing is made up."""

import json
from pathlib import Path

import numpy as np
import pytest
from clips import clip, copy, ffmpeg, probe
from exiftool import exiftool
from harness import tool, weft

pytestmark = [pytest.mark.sanitize, pytest.mark.usefixtures("among_clips")]
TAGS = {"location": "+12.3400+056.7800/", "make": "Açme & <Sons>", "model": "One=1",
        "artist": "José", "copyright": "© 2021", "title": "a;b", "com.acme.serial": "X17"}


def tags_of(name):
    found = json.loads(tool("ffprobe", "-v", "error", "-of", "json", "-show_format",
                            "-show_streams", name).stdout)
    return {key.lower(): value for part in (*found["streams"], found["format"])
            for key, value in part.get("tags", {}).items()}


def tagged(name, tags, *options, rate=30):
    pairs = [word for pair in tags.items() for word in ("-metadata", "=".join(pair))]
    return clip(name, 3, rate, options=[*pairs, *options])


@pytest.mark.parametrize("source, output", [("a.mkv", "out.mp4"), ("a.mkv", "out.mov"),
                                            ("a.mov", "out.mkv"), ("a.mov", "out.m4v")])
def test_tags_pass_between_file_types_and_times_move_with_the_start(source, output):
    tagged(source, TAGS | {"creation_time": "2021-03-04T23:59:59Z", "timecode": "01:02:03:04"},
           "-movflags", "use_metadata_tags")
    assert copy(source, output, "--start", 2).stderr == ""
    made = tags_of(output)
    assert {key: made.get(key) for key in TAGS} == TAGS
    assert made["creation_time"].startswith("2021-03-05T00:00:01")
    assert made["timecode"] == "01:02:05:04"
    if "mkv" not in output:
        read = json.loads(exiftool("-json", "-n", output))[0]
        assert (read["GPSLatitude"], read["Model"]) == (12.34, "One=1") and "Warning" not in read


def test_a_phones_keys_and_a_drop_frame_timecode():
    apple = {"com.apple.quicktime.make": "Apple",
             "com.apple.quicktime.location.ISO6709": "+48.8577+002.2950+035.000/",
             "com.apple.quicktime.creationdate": "2021-03-04T05:06:07+0100"}
    tagged("a.mov", apple | {"timecode": "00:00:59;00"}, "-movflags", "use_metadata_tags",
           rate=30000 / 1001)
    copy("a.mov", "out.mp4", "--start", 2.002)
    made = tags_of("out.mp4")
    assert made["make"] == made["com.apple.quicktime.make"] == "Apple"
    assert made["location"].startswith("+48.8577+002.2950") and made["timecode"] == "00:01:01;02"
    assert made["com.apple.quicktime.creationdate"] == "2021-03-04T05:06:09.002000+01:00"
    assert made["creation_time"].startswith("2021-03-04T04:06:09")


def test_what_is_left_out_is_named():
    Path("a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nGPS\n")
    ffmpeg("-i", tagged("b.mkv", TAGS), "-i", "a.srt", "-c", "copy", "a.mkv")
    said = copy("a.mkv", "out.ts").stderr
    assert "cannot hold the place, make, model, artist, copyright of a.mkv" in said
    assert "other tracks of a.mkv (subrip)" in said


def side_data(name):
    """The side data of the stream and of the first frame."""
    found = json.loads(tool("ffprobe", "-v", "error", "-of", "json", "-show_streams",
                            "-show_frames", "-read_intervals", "%+#1", name).stdout)
    return [{key: value for data in found[part][0].get("side_data_list", [])
             for key, value in data.items()} for part in ("streams", "frames")]


@pytest.mark.plain  # x265 leaks its copy of the levels.
@pytest.mark.parametrize("output", ["out.mp4", "out.mkv"])
def test_hdr10_levels_reach_the_container_and_the_stream(output):
    levels = ("master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)"
              "L(10000000,50):max-cll=900,300")
    clip("a.ts", 0.2, options=["-c:v", "libx265", "-pix_fmt", "yuv420p10le", "-color_trc",
                               "smpte2084", "-x265-params", levels])
    copy("a.ts", output, "--codec-opt", "x265-params=log-level=none:bframes=0")
    for made in side_data(output):
        assert (made["max_content"], made["max_average"]) == (900, 300)
        red, luminance = (np.divide(*map(int, made[key].split("/")))
                          for key in ("red_x", "max_luminance"))
        assert (round(red, 4), round(luminance)) == (0.68, 1000)


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.m4v", "out.mkv"])
def test_a_sphere_has_both_versions_of_its_tag_unless_it_is_left_off(output):
    Path("rig.pto").write_text("p f2 w64 h32 v360\ni w64 h32 f4 v360\n")
    weft("stitch", "rig.pto", clip("a.mp4", 0.1), "-o", output)
    assert side_data(output)[0]["projection"] == "equirectangular"
    assert b"<GSpherical:ProjectionType>equirectangular" in Path(output).read_bytes()
    if "mkv" not in output:
        assert exiftool("-s3", "-XMP-GSpherical:Stitched", output) == b"true\n"
        assert Path(output).read_bytes().count(b"sv3d") == 1
    for words in ("--sphere-tag", "none"), ("--hfov", 120):
        assert weft("stitch", "rig.pto", "a.mp4", *words, "-o", output).stderr == ""
        assert not side_data(output)[0] and b"Spherical" not in Path(output).read_bytes()


def test_a_sphere_that_players_may_get_wrong_is_named():
    Path("rig.pto").write_text("p f2 w64 h16 v360\ni w64 h32 f4 v360\n")
    said = weft("stitch", "rig.pto", clip("a.mp4", 0.1), "-o", "out.ts").stderr
    assert "90 degrees high" in said and "--sphere-tag none" in said and "cannot hold" in said
    assert "no tag for fisheye" in weft("stitch", "rig.pto", "a.mp4", "--projection", "fisheye",
                                        "--sphere-tag", "always", "-o", "out.mp4").stderr


def test_a_filter_keeps_the_stereo_layout():
    clip("a.mkv", 0.1, options=["-metadata:s:v", "stereo_mode=left_right"])
    copy("a.mkv", "out.mp4")
    assert side_data("out.mp4")[0]["type"] == "side by side"


def test_an_untagged_video_leaves_untagged_unless_its_matrix_is_given():
    words = ["stitch", "rig.pto", clip("a.mp4", 0.1), "a.mp4", "-o", "out.mp4"]
    weft(*words)
    assert "color_space" not in probe("out.mp4")
    assert weft(*words, "--input-opt", "colorspace=bt709").stderr == ""
    assert probe("out.mp4")["color_space"] == "bt709"
    copy(clip("b.mp4", 0.1, options=["-colorspace", "bt470bg"]), "out.mp4")
    assert probe("out.mp4")["color_space"] == "smpte170m"


def test_an_input_option_that_does_nothing_is_named():
    said = copy(clip("a.mp4", 0.1), "out.mp4", "--input-opt", "rtsp_transport=udp").stderr
    assert "a.mp4: has no use for the input option rtsp_transport" in said


def test_the_alpha_of_vp9_is_read():
    ffmpeg("-f", "lavfi", "-i", "color=red@0.5:s=64x32:d=0.04,format=yuva420p", "a.webm")
    pixels = np.frombuffer(copy("a.webm", "-").stdout, np.uint8).reshape(32, 64, 4)
    assert abs(pixels - np.array([255, 0, 0, 127])).max() <= 4


@pytest.mark.parametrize("data, said", [
    (np.random.default_rng(1).bytes(9000), "no picture or video of a known type"),
    (b"\0\0\0\x14ftypisom\0\0\0\0isom\0\0\x10\0mdat" + bytes(99), "moov atom not found")],
    ids=["unknown", "unfinished"])
def test_a_file_that_cannot_be_opened_gets_its_true_cause(data, said):
    Path("a.mp4").write_bytes(data)
    assert said in copy("a.mp4", "out.mp4", status=1).stderr


def test_hdr_in_a_file_type_that_cannot_say_so_is_named():
    clip("a.mkv", 0.1, options=["-c:v", "ffv1", "-color_trc", "arib-std-b67"])
    assert "cannot say that it is HDR" in copy("a.mkv", "out.y4m").stderr
