"""Unlike colour spaces are brought together, and an output says which one it holds."""

import json
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from clips import ffmpeg
from harness import tool, weft
from stills import (ADOBE, P3, SRGB, copy, described, encoded, profile, set_tags, tags_of,
                    with_chunk)

PROFILES = {"srgb": profile("Plain", SRGB), "p3": profile("Écran P3", P3),
            "adobe": profile("Adobe", ADOBE, 2.2), "linear": profile("Linear", SRGB, 1),
            "gray": profile("Gray", [], 1.8)}
HLG = "-pix_fmt yuv420p10le -color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc"
HD = "-color_primaries bt709 -color_trc bt709 -colorspace bt709"
SD = "-color_primaries smpte170m -color_trc smpte170m -colorspace smpte170m"
WIDE = "-color_primaries smpte432 -color_trc iec61966-2-1 -colorspace bt709"
GREEN, BRICK = (0, 255, 0), (190, 70, 50)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def still(name, space, color=BRICK, kind="u1"):
    """A PNG of one colour, which is given as that space's own 8-bit numbers."""
    samples = np.array(color[::-1]) * (np.iinfo(kind).max // 255)
    png = encoded(".png", np.full((32, 64, len(color)), samples, kind))
    Path(name).write_bytes(
        with_chunk(png, b"iCCP", b"icc\0\0" + zlib.compress(PROFILES[space])) if space else png)
    return name


def video(name, options, size="64x32"):
    ffmpeg("-f", "lavfi", "-i", f"color=0xbe4632:s={size}", "-frames", 1, "-pix_fmt", "yuv420p",
           "-preset", "ultrafast", *options.split(), name)
    return name


def stitch(left, right, output="out.png"):
    """Puts two pictures side by side, and returns what weft says."""
    lines = [f"i w64 h32 f4 v90 y{yaw}" for yaw in (-45, 45)]
    Path("two.pto").write_text("\n".join(["p f2 w128 h32 v180", *lines]))
    return weft("stitch", "--rig", "two.pto", left, right, "--device", "cpu", "-o", output).stderr


def looks(name):
    """The CIELAB colours at a picture's left and right, as libvips finds them."""
    tool("vips", "icc_import", name, "lab.raw", "--embedded", "--input-profile", "srgb")
    return np.fromfile("lab.raw", "f4").reshape(32, -1, 3)[16, [8, -8]]


def video_tags(name):
    stream = json.loads(tool("ffprobe", "-show_streams", "-of", "json", name).stdout)["streams"][0]
    return stream.get("color_primaries"), stream.get("color_transfer"), stream.get("color_space")


@pytest.mark.sanitize
@pytest.mark.parametrize("left, right, chosen", [
    (("p3", GREEN), (None, BRICK), "Écran P3"),
    (("srgb", BRICK), ("p3", GREEN, "u2"), "Écran P3"),
    (("linear", (120, 60, 30)), (None, (20, 12, 8)), None),
    (("p3", (255, 40, 20)), ("adobe", GREEN), "BT.2020"),
    (("gray", (90,)), ("adobe", GREEN), "Adobe"),
])
def test_unlike_profiles_meet_in_the_one_that_loses_least(left, right, chosen):
    assert stitch(still("a.png", *left), still("b.png", *right)) == ""
    wanted = [looks("a.png")[0], looks("b.png")[0]]
    assert np.linalg.norm(looks("out.png") - wanted, axis=1).max() < 1.5
    assert tags_of("out.png")[0].get("ICC_Profile:ProfileDescription") == chosen


def test_one_space_under_other_names_is_not_converted():
    tool("vips", "icc_export", still("b.png", None), "named.png", "--output-profile", "srgb")
    wanted = cv2.imread("named.png")[0, 0]
    assert stitch(still("a.png", "srgb"), "named.png") == "" == stitch("b.png", "a.png", "two.png")
    assert (cv2.imread("out.png")[16, [8, -8]] == [BRICK[::-1], wanted]).all()
    assert b"iCCP" not in Path("two.png").read_bytes()


@pytest.mark.sanitize
def test_numbered_pictures_take_the_first_ones_profile():
    still("a0.png", "p3"), still("a1.png", None), still("a2.png", "adobe", GREEN)
    said = copy("a%d.png", "b%d.png")
    assert said.count("\n") == 1 and "a2.png has colours" in said
    assert abs(looks("b1.png") - looks("a1.png")).max() < 1


def test_a_cameras_adobe_rgb_gets_a_profile():
    Path("a.jpg").write_bytes(encoded(".jpg", np.full((32, 64, 3), BRICK[::-1], "u1")))
    set_tags("a.jpg", "-EXIF:ColorSpace=65535", "-InteropIndex=R03")
    assert copy("a.jpg", "b.tif") == ""
    assert abs(looks("b.tif") - looks(still("c.png", "adobe"))).max() < 1.5


@pytest.mark.sanitize
def test_a_grey_profile_holds_in_a_colour_file():
    assert copy(still("a.png", "gray", (90,)), "b.png", "--pix-fmt", "rgb24") == ""
    assert abs(looks("b.png") - looks("a.png")).max() < 1


@pytest.mark.parametrize("kind", ["jpg", "tif", "webp", "avif", "jxl", "jp2"])
def test_a_profile_passes_through_each_type(kind):
    tool("vips", "icc_export", still("plain.png", None), "a.png", "--output-profile", "p3")
    assert copy("a.png", f"b.{kind}", "--quality", 85) == ""
    assert copy(f"b.{kind}", "c.png") == "" and abs(looks("c.png") - looks("a.png")).max() < 2


def test_a_frame_of_wide_video_has_its_profile():
    assert copy(video("a.mp4", WIDE + " -vf scale=out_color_matrix=bt709"), "b.jpg") == ""
    assert abs(looks("b.jpg") - looks(still("c.png", "p3"))).max() < 2
    assert "Display P3" in copy("a.mp4", "b.ppm")
    assert copy(video("hd.mp4", HD), "hd.jpg") == "" and b"ICC_" not in Path("hd.jpg").read_bytes()


@pytest.mark.parametrize("transfer, name, code", [("arib-std-b67", "HLG", 18),
                                                  ("smpte2084", "PQ", 16)])
def test_a_frame_of_hdr_says_what_it_holds(transfer, name, code):
    video("a.mp4", f"{HLG} -color_trc {transfer}")
    assert f"HDR (BT.2020 {name})" in copy("a.mp4", "b.jpg") and copy("a.mp4", "b.png") == ""
    assert b"cICP" + bytes([9, code, 0, 1]) in Path("b.png").read_bytes()
    copy("b.jpg", "c.mkv", "--codec", "libx264")
    assert video_tags("c.mkv") == ("bt2020", transfer, "bt2020nc")


@pytest.mark.sanitize
def test_the_codes_of_an_hdr_still_are_read():
    Path("a.png").write_bytes(with_chunk(encoded(".png"), b"cICP", bytes([9, 16, 0, 1])))
    video("a.avif", f"{HLG} -c:v libaom-av1 -cpu-used 8", "64x64")
    assert "BT.2020 PQ" in copy("a.png", "b.jpg") and "BT.2020 HLG" in copy("a.avif", "b.jpg")


def test_a_video_of_stills_is_tagged_or_warned_of():
    assert copy(still("a0.png", "p3"), "a.mp4") == "" == copy("a%d.png", "b.mp4")
    assert video_tags("a.mp4") == video_tags("b.mp4") == ("smpte432", "iec61966-2-1", "bt709")
    assert 'cannot hold the ICC profile "Adobe"' in copy(still("c.png", "adobe"), "c.mp4")
    assert video_tags("c.mp4")[:2] == (None, None) and copy("c.png", "c%d.png") == ""


def test_a_still_is_converted_to_the_video_beside_it():
    said = stitch(still("a.png", "p3"), video("b.mp4", HD))
    assert said.count("\n") == 1 and "a.png: is converted" in said and "clips" in said
    assert abs(looks("out.png")[0] - looks("a.png")[0]).max() < 1
    assert stitch(still("c.png", None), video("d.mp4", WIDE), "out.mp4") == ""
    assert video_tags("out.mp4")[0] == "smpte432"


@pytest.mark.parametrize("left, right, words", [
    (HLG, HD, "b.mp4: is SDR (BT.709) and a.mp4 is HDR (BT.2020 HLG)"),
    (HLG, f"{HLG} -color_trc smpte2084", "(BT.2020 PQ) differ"), (HD, WIDE, "(Display P3) differ"),
    (HD, SD, None), (SD, "", None), (HLG, HLG, None)])
def test_videos_that_stay_apart_are_named(left, right, words):
    said = stitch(video("a.mp4", left), video("b.mp4", right), "out.yuv")
    assert words in said and said.count("\n") == 1 if words else said == ""


def test_the_guess_of_a_matrix_is_named_where_it_changes_pixels():
    video("a.mp4", "", "1280x640"), video("hd.mp4", HD)
    for said in copy("a.mp4", "b.jpg"), stitch("a.mp4", "hd.mp4", "out.yuv"):
        assert said.count("\n") == 1 and "a.mp4: " in said and "colorspace=bt709" in said
    assert copy("a.mp4", "a.yuv") == "" == stitch("a.mp4", "a.mp4", "out.yuv")
    assert copy("a.yuv", "b.jpg", "--raw", "yuv420p:1280x640") == ""
    assert copy(video("small.mp4", ""), "b.jpg") == ""


def test_the_output_takes_the_matrix_that_an_input_names():
    said = stitch(video("a.mp4", ""), video("b.mp4", HD), "out.mp4")
    assert said.count("\n") == 1 and "a.mp4: names no colour matrix" in said
    assert video_tags("out.mp4")[2] == "bt709"


@pytest.mark.parametrize("output", ["b.gif", "b.y4m"])
def test_a_wide_gamut_that_a_video_cannot_state_is_named(output):
    assert "cannot say that its colours are Display P3" in copy(still("a.png", "p3"), output)
    assert copy(video("a.mp4", HD), output) == ""


def test_a_guessed_matrix_is_not_written():
    assert stitch(video("a.mp4", ""), "a.mp4", "out.mp4") == ""
    assert video_tags("out.mp4") == (None, None, None)
    stitch(video("b.mp4", SD), "b.mp4", "out.mp4")
    assert video_tags("out.mp4") == ("smpte170m",) * 3


@pytest.mark.sanitize
def test_alpha_that_is_dropped_is_named():
    for number, alpha in enumerate([255, 254, 0]):
        still(f"a{number}.png", None, (alpha, *BRICK))
    assert copy("a%d.png", "b%d.jpg").count("cannot hold the alpha") == 1
    assert copy("a0.png", "b.jpg") == "" == copy("a2.png", "b.png")
    assert copy("a2.png", "b.png", "--pix-fmt", "rgb24") == ""


def test_a_profiles_name_is_given():
    assert described(still("a.png", "p3"))["profile"] == "Écran P3"
    assert described(still("b.png", None))["profile"] is None
