"""EXR, Radiance, PFM and TIFF files of floats hold linear light, both in and out."""

import json

import cv2
import floats
import numpy as np
import pytest
import stills
from harness import tool, weft
from stills import copy

LIGHT = floats.light()
ALPHA = np.float32(np.arange(LIGHT.shape[1]) % 5 / 4 * np.ones(LIGHT.shape[:2]))[..., None]
STRAIGHT, PREMULTIPLIED = np.dstack([LIGHT, ALPHA]), np.dstack([LIGHT * ALPHA, ALPHA])
GRAY = LIGHT[..., 0]
FLOAT, CODING = (cv2.IMWRITE_EXR_TYPE, cv2.IMWRITE_EXR_TYPE_FLOAT), cv2.IMWRITE_EXR_COMPRESSION


def assert_light(found, expected, tolerance=0.003):
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=1e-7)


def info(path):
    return json.loads(weft("info", path, "--json").stdout)


FILES = {
    "half.tif": (LIGHT, lambda path: floats.tiff(path, np.float16(LIGHT))),
    "double.tif": (LIGHT, lambda path: floats.tiff(path, np.float64(LIGHT), order=">")),
    "gray.tif": (GRAY, lambda path: floats.tiff(path, GRAY)),
    "planar.tif": (LIGHT, lambda path: floats.tiff(path, LIGHT, planar=True, tile=16)),
    "alpha.tif": (PREMULTIPLIED, lambda path: floats.tiff(path, STRAIGHT, tile=32)),
    "associated.tif": (PREMULTIPLIED, lambda path: floats.tiff(path, PREMULTIPLIED, tags={338: 1})),
    "gray_alpha.tif": (PREMULTIPLIED[..., [0, 0, 0, 3]],
                       lambda path: floats.tiff(path, STRAIGHT[..., [0, 3]])),
    "turned.tif": (np.rot90(LIGHT, -1), lambda path: floats.tiff(path, LIGHT, tags={274: 6})),
    "half.exr": (PREMULTIPLIED, lambda path: floats.exr(path, np.float16(PREMULTIPLIED), "RGBA")),
    "float.exr": (PREMULTIPLIED, lambda path: floats.exr(path, PREMULTIPLIED, "RGBA", (-3, -7))),
    "depth.exr": (LIGHT, lambda path: floats.exr(path, STRAIGHT, "RGBZ")),
    "gray.exr": (GRAY, lambda path: floats.exr(path, GRAY, "Y")),
    "tiled.exr": (LIGHT, lambda path: floats.exr(path, LIGHT, tile=16)),
    "tiled_half.exr": (LIGHT, lambda path: floats.exr(path, np.float16(LIGHT), tile=16)),
    "piz.exr": (LIGHT, lambda path: floats.write(path, LIGHT, *FLOAT, CODING, 4)),
    "b44.exr": (LIGHT, lambda path: floats.write(path, LIGHT, *FLOAT, CODING, 6)),
    "sun.exr": (200 * LIGHT, lambda path: floats.write(path, 200 * LIGHT, *FLOAT)),
    "color.pfm": (LIGHT, lambda path: floats.write(path, LIGHT)),
    "gray.pfm": (GRAY, lambda path: floats.write(path, GRAY)),
}


@pytest.mark.sanitize
@pytest.mark.parametrize("name", FILES)
def test_a_file_of_floats_keeps_its_light(tmp_path, name):
    expected, make = FILES[name]
    assert copy(make(tmp_path / name), tmp_path / "out.exr") == ""
    assert_light(floats.read(tmp_path / "out.exr"), expected)


def test_a_pfm_may_have_a_comment(tmp_path):
    path = floats.write(tmp_path / "in.pfm", LIGHT)
    path.write_bytes(path.read_bytes().replace(b"PF\n", b"PF\n#vips2ppm - 2026\n", 1))
    assert copy(path, tmp_path / "out.exr") == ""
    assert_light(floats.read(tmp_path / "out.exr"), LIGHT)


def test_floats_in_a_jpeg_xl_are_not_clipped_in_silence(tmp_path):
    tool("vips", "copy", floats.write(tmp_path / "in.pfm", LIGHT), tmp_path / "in.jxl",
         "--interpretation", "scrgb")
    assert "above 1 are clipped" in copy(tmp_path / "in.jxl", tmp_path / "out.png")


def test_a_radiance_file_comes_back_exactly(tmp_path):
    source = floats.write(tmp_path / "in.hdr", LIGHT)
    assert copy(source, tmp_path / "out.hdr") == ""
    assert np.array_equal(floats.read(tmp_path / "out.hdr"), floats.read(source))


def test_a_radiance_file_may_be_stored_from_the_bottom_up(tmp_path):
    source = floats.write(tmp_path / "in.hdr", LIGHT)
    expected = floats.read(source)[::-1]
    source.write_bytes(source.read_bytes().replace(b"-Y ", b"+Y ", 1))
    copy(source, tmp_path / "out.exr")
    assert_light(floats.read(tmp_path / "out.exr"), expected)


def test_ffmpeg_reads_the_same_light(tmp_path):
    copy(floats.exr(tmp_path / "in.exr", LIGHT), tmp_path / "out.exr")
    planes = tool("ffmpeg", "-i", tmp_path / "out.exr", "-f", "rawvideo", "-pix_fmt", "gbrpf32le",
                  "-").stdout
    assert_light(np.frombuffer(planes, "f4").reshape(3, *GRAY.shape),
                 np.moveaxis(LIGHT, 2, 0)[[1, 2, 0]])


@pytest.mark.parametrize("extension", ["hdr", "exr", "pfm"])
def test_light_up_to_1_is_only_encoded(tmp_path, extension):
    source = floats.write(tmp_path / f"in.{extension}", np.minimum(LIGHT, 1))
    assert copy(source, tmp_path / "out.png") == ""
    assert abs(floats.read(tmp_path / "out.png") / 65535 -
               floats.srgb(floats.read(source))).max() < 0.001


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_brighter_light_is_tone_mapped(tmp_path, extension):
    steps = np.float32(2.0 ** (np.arange(160) // 16 - 5) * np.ones((32, 1)))
    assert copy(floats.tiff(tmp_path / "in.tif", steps), tmp_path / f"out.{extension}") == ""
    shown = floats.read(tmp_path / f"out.{extension}")
    assert shown.dtype.kind == "u"
    assert np.diff(shown[16, 8::16] / np.iinfo(shown.dtype).max).min() > 0.01


@pytest.mark.parametrize("extension, tolerance", [("exr", 0.002), ("hdr", 0.02)])
def test_an_ordinary_picture_is_linearised(tmp_path, extension, tolerance):
    picture = np.uint8(np.arange(256).reshape(16, 16, 1) * np.ones(3))
    assert copy(floats.write(tmp_path / "in.png", picture), tmp_path / f"out.{extension}") == ""
    assert_light(floats.srgb(floats.read(tmp_path / f"out.{extension}")), picture / 255, tolerance)


def test_values_that_cannot_be_kept_are_named(tmp_path):
    picture = np.full((8, 8), 0.5, "f4")
    picture[0, :5] = np.nan, np.inf, -np.inf, 1e9, -4
    said = copy(floats.tiff(tmp_path / "in.tif", picture), tmp_path / "out.exr")
    assert said.count("\n") == 1 and all(word in said for word in ("NaN", "above 262144"))
    picture[0, :5] = 0, 262144, 0, 262144, 0
    assert_light(floats.read(tmp_path / "out.exr"), picture)


def test_only_much_negative_light_is_named(tmp_path):
    assert copy(floats.tiff(tmp_path / "ringing.tif", LIGHT - 0.01), tmp_path / "out.exr") == ""
    assert "negative" in copy(floats.tiff(tmp_path / "in.tif", LIGHT - 100), tmp_path / "out.exr")


@pytest.mark.sanitize
@pytest.mark.parametrize("name", ["a.hdr", "a.exr", "a.pfm"])
def test_a_file_that_is_cut_off_is_refused(tmp_path, name):
    source = floats.write(tmp_path / name, LIGHT)
    source.write_bytes(source.read_bytes()[:source.stat().st_size // 2])
    assert "cut off" in copy(source, tmp_path / "out.png", status=1)


def test_known_primaries_are_carried_and_others_converted(tmp_path):
    profile = {34675: stills.profile("P3", stills.P3)}
    assert copy(floats.tiff(tmp_path / "p3.tif", LIGHT, tags=profile), tmp_path / "p3.exr") == ""
    assert copy(tmp_path / "p3.exr", tmp_path / "p3.hdr") == ""
    assert copy(tmp_path / "p3.hdr", tmp_path / "p3.jpg") == ""
    assert info(tmp_path / "p3.jpg")["color"]["primaries"] == "smpte432"
    adobe = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, 0.3127, 0.329)
    green = np.float32([0, 1, 0] * np.ones((4, 4, 1)))
    copy(floats.exr(tmp_path / "adobe.exr", green, chromaticities=adobe), tmp_path / "out.exr")
    assert info(tmp_path / "out.exr")["color"]["primaries"] == "bt2020"
    copy(tmp_path / "out.exr", tmp_path / "out.hdr")
    assert floats.read(tmp_path / "out.hdr")[0, 0] == pytest.approx([0.077, 0.892, 0.043], abs=0.01)


def test_lost_tags_are_named(tmp_path):
    (tmp_path / "in.jpg").write_bytes(stills.encoded(".jpg"))
    stills.set_tags(tmp_path / "in.jpg", "-Artist=Ada")
    assert "a .exr cannot hold the input's artist" in copy(tmp_path / "in.jpg", tmp_path / "a.exr")


def test_scaling_down_keeps_the_light_of_a_small_sun(tmp_path):
    picture = np.full((8, 8, 3), 0.25, "f4")
    picture[1, 1] = 16000
    weft("scale", floats.exr(tmp_path / "in.exr", picture), "--down", 4, "-o", tmp_path / "o.exr")
    assert_light(floats.read(tmp_path / "o.exr"), picture.reshape(2, 4, 2, 4, 3).mean(axis=(1, 3)))


def test_numbered_pictures_hold_light(tmp_path):
    for number in range(2):
        floats.exr(tmp_path / f"in{number}.exr", LIGHT * (number + 1))
    assert copy(tmp_path / "in%d.exr", tmp_path / "out%d.exr") == ""
    assert_light(floats.read(tmp_path / "out1.exr"), 2 * LIGHT)


@pytest.mark.parametrize("tags, value", [
    (["-ExposureTime=0.0078125", "-FNumber=8", "-ISO=400"], 11),
    (["-ShutterSpeedValue=4", "-ApertureValue=4"], 2),
    (["-ExposureTime=1", "-FNumber=0"], 4.97),
    (["-FNumber=8", "-ISO=100"], None)])
def test_the_exposure_value_comes_from_exif(tmp_path, tags, value):
    (tmp_path / "in.jpg").write_bytes(stills.encoded(".jpg"))
    stills.set_tags(tmp_path / "in.jpg", *tags)
    assert info(tmp_path / "in.jpg").get("exposure_value") == pytest.approx(value, abs=0.01)


SCENE = np.float32(cv2.resize(floats.light(6, 10), (160, 96), interpolation=cv2.INTER_LINEAR))


def layers(folder, extension):
    """The scene in two parts that overlap, on a canvas that is higher than they are."""
    for left in (0, 60):
        path, part = folder / f"{left}.{extension}", SCENE[:, left:left + 100]
        part = np.dstack([part, np.ones(part.shape[:2], "f4")])
        if extension == "exr":
            yield floats.exr(path, part, "RGBA", (left, 8), (0, 0, 159, 103))
        else:
            yield floats.tiff(path, part, tags={282: (150, 1), 283: (150, 1), 286: (left, 150),
                                                287: (8, 150), 33300: 160, 33301: 104})


@pytest.mark.parametrize("given, made", [("exr", "tif"), ("tif", "exr")])
def test_layers_of_floats_are_blended_as_light(tmp_path, given, made):
    output = tmp_path / f"out.{made}"
    assert weft("blend", *layers(tmp_path, given), "-o", output).stderr == ""
    copy(output, tmp_path / "plain.exr")
    blended = floats.read(tmp_path / "plain.exr")
    assert_light(blended[8:, :, :3], SCENE, 0.03)
    assert blended[8:, :, 3].min() == 1 and blended[:8].max() == 0


def test_a_pixel_format_makes_a_blended_tiff_ordinary(tmp_path):
    weft("blend", *layers(tmp_path, "exr"), "--pix-fmt", "rgb24", "-o", tmp_path / "out.tif")
    shown = floats.read(tmp_path / "out.tif")
    assert shown.dtype == np.uint8 and np.mean(shown == 255) < 0.1


def test_a_copy_of_floats_has_the_light_that_the_main_output_lacks(tmp_path):
    floats.exr(tmp_path / "in.exr", SCENE)
    (tmp_path / "rig.pto").write_text('p f0 w160 h96 v50\ni w160 h96 f0 v50 y0 p0 r0 n"in.exr"\n')
    assert weft("stitch", tmp_path / "rig.pto", "-o", tmp_path / "out.png", "--also",
                f"1:{tmp_path / 'copy.exr'}", "--dump", tmp_path / "dump").stderr == ""
    assert_light(floats.read(tmp_path / "copy.exr"), SCENE, 0.01)
    assert np.mean(floats.read(tmp_path / "out.png") == 65535) < 0.1
