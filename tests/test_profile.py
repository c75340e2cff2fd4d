"""--profile converts an output's colours, and a developed photo says which space it is in."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from harness import weft
from mosaics import SIGNED_RATIO, XYZ_TO_SRGB, dng, mosaic_of
from stills import ADOBE, P3, SRGB, copy, tags_of
from test_camera_raw import srgb
from test_color import BRICK, HD, HLG, PROFILES, WIDE, looks, still, video, video_tags
from test_demosaic import load
from test_raw_light import made, side_by_side

NAME = "ICC_Profile:ProfileDescription"

# A green in linear sRGB that lies outside it, but within Display P3 and Adobe RGB.
VIVID = np.array([-0.06, 0.5, 0.05])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in PROFILES.items():
        Path(f"{name}.icc").write_bytes(content)


def in_space(light, colorants):
    return np.linalg.solve(np.transpose(colorants), np.transpose(SRGB) @ light)


def vivid_dng(is_mosaic=True):
    to_camera = np.array([[0.6, 0.35, 0.05], [0.1, 0.8, 0.1], [0.05, 0.35, 0.6]])
    samples = np.full((32, 64, 3), to_camera @ VIVID * 65535)
    matrix = {50721: (SIGNED_RATIO, list((to_camera @ XYZ_TO_SRGB).flat))}
    Path("a.dng").write_bytes(dng(mosaic_of(samples) if is_mosaic else samples, more=matrix))
    return "a.dng"


@pytest.mark.sanitize
@pytest.mark.parametrize("is_mosaic", [True, False])
@pytest.mark.parametrize("profile, name, wanted", [
    ("srgb", "sRGB", srgb(VIVID.clip(0))), ("p3", "Display P3", srgb(in_space(VIVID, P3))),
    ("adobe.icc", "Adobe", in_space(VIVID, ADOBE) ** (1 / 2.2))], ids=["srgb", "p3", "file"])
def test_a_raw_file_keeps_the_colours_that_the_profile_holds(is_mosaic, profile, name, wanted):
    options = ["--profile", profile]
    assert abs(made("demosaic", vivid_dng(is_mosaic), *options) - wanted).max() < 0.005
    assert abs(made("scale", "a.dng", *options, output="b.tif") - wanted).max() < 0.005
    stitched = side_by_side("a.dng", "a.dng", options=options, output="c.jpg")
    assert abs(stitched - wanted).max() < 0.01
    assert [tags[NAME] for tags in tags_of("out.png", "b.tif", "c.jpg")] == [name] * 3


def test_a_developed_photo_always_carries_a_profile():
    names = [f"b.{extension}" for extension in ("jpg", "png", "tif", "webp")]
    for name in names:
        made("demosaic", vivid_dng(), output=name)
    side_by_side("a.dng", "a.dng")
    for tags in tags_of(*names, "out.png"):
        assert (tags[NAME], tags["EXIF:ColorSpace"]) == ("sRGB", 1)
    made("demosaic", "a.dng", "--linear", output="c.tif")
    got = made("demosaic", "a.dng", "--linear", "--profile", "p3", output="d.tif")
    assert abs(got - in_space(VIVID, P3)).max() < 0.002
    assert [(tags[NAME], tags["EXIF:ColorSpace"]) for tags in tags_of("c.tif", "d.tif")] == [
        ("BT.709 linear", 65535), ("Display P3 linear", 65535)]


@pytest.mark.sanitize
@pytest.mark.parametrize("own, profile, name, colour, kind", [
    (None, "p3", "Display P3", BRICK, "u1"), ("adobe", "srgb", "sRGB", BRICK, "u2"),
    ("p3", "adobe.icc", "Adobe", BRICK, "u1"), (None, "linear.icc", "Linear", BRICK, "u2"),
    ("gray", "srgb", "Grey", (90,), "u1")])
def test_a_still_is_converted_and_looks_the_same(own, profile, name, colour, kind):
    assert copy(still("a.png", own, colour, kind), "b.png", "--profile", profile) == ""
    assert abs(looks("b.png") - looks("a.png")).max() < 1.2
    assert load("b.png").dtype == kind and not np.array_equal(load("b.png"), load("a.png"))
    assert tags_of("b.png")[0].get(NAME) == name


def test_sixteen_bits_are_converted_with_their_precision():
    picture = (np.random.default_rng(3).random((64, 64, 3)) ** 2 * 65535).astype("u2")
    cv2.imwrite("a.png", picture[..., ::-1])
    copy("a.png", "b.png", "--profile", "adobe.icc")
    coded = picture.reshape(-1, 3).T / 65535
    light = np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    got = (load("b.png").reshape(-1, 3).T / 65535) ** 2.2
    assert (abs(got - in_space(light, ADOBE)) < 1e-6 + 0.001 * light.max(axis=0)).all()


def test_a_still_in_the_profile_already_keeps_its_values():
    picture = np.random.default_rng(2).integers(0, 65536, (8, 8, 4), "u2")
    cv2.imwrite("a.png", picture)
    assert copy("a.png", "b.png", "--profile", "sRGB") == "" and tags_of("b.png")[0][NAME] == "sRGB"
    assert np.array_equal(load("b.png"), load("a.png"))
    copy("a.png", "c.png", "--profile", "p3")
    assert np.array_equal(cv2.imread("c.png", -1)[..., 3], picture[..., 3])


@pytest.mark.sanitize
def test_a_video_is_converted_and_tagged():
    assert weft("demosaic", vivid_dng(), "--profile", "p3", "-o", "raw.mp4").stderr == ""
    assert copy(video("a.mp4", WIDE), "b.mp4", "--profile", "srgb") == ""
    assert video_tags("raw.mp4")[:2] == ("smpte432", "iec61966-2-1")
    assert video_tags("b.mp4")[:2] == ("bt709", "iec61966-2-1")
    copy("a.mp4", "a.png"), copy("b.mp4", "b.png")
    assert abs(looks("b.png") - looks("a.png")).max() < 2.5
    copy(video("c.mp4", HD), "c.yuv"), copy("c.mp4", "d.yuv", "--profile", "srgb")
    assert Path("c.yuv").read_bytes() == Path("d.yuv").read_bytes()


@pytest.mark.sanitize
@pytest.mark.parametrize("options, words", [
    ("--profile none.icc -o b.png", "none.icc: cannot read this profile; name srgb, p3"),
    ("--profile . -o b.png", "cannot read this profile"),
    ("--profile a.png -o b.png", "a.png: is not an RGB profile"),
    ("--profile cut.icc -o b.png", "cut.icc: is not an RGB profile"),
    ("--profile gray.icc -o b.png", "gray.icc: is not an RGB profile"),
    ("--profile adobe.icc -o b.mp4", "a video cannot hold the ICC profile"),
    ("--profile p3 -o b.exr", "linear light, which is not converted")])
def test_a_profile_that_cannot_serve_is_refused_before_calibration(options, words):
    Path("cut.icc").write_bytes(PROFILES["adobe"][:200])
    said = weft("stitch", still("a.png", None), "a.png", *options.split(), status=1).stderr
    assert words in said and said.count("\n") == 1 and not list(Path().glob("b.*"))


def test_what_does_not_go_with_a_profile_is_named():
    said = weft("demosaic", vivid_dng(), "--linear", "--profile", "adobe.icc", "-o", "b.tif",
                status=2).stderr
    assert "cannot be linear as well" in said
    assert "HDR video is not" in copy(video("a.mkv", HLG), "b.mkv", "--profile", "p3", status=1)
    assert "cannot say that its colours are Display P3" in copy(
        still("a.png", None), "b.ppm", "--profile", "p3")
    assert "cannot hold the profile" in copy("a.png", "b.ppm", "--profile", "adobe.icc")
