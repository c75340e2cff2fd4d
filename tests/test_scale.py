"""Scaling and conversion on every device against the numpy model, and `weft scale`."""

import itertools

import formats_model as model
import harness
import numpy as np
import pytest
from harness import weft
from library import ALPHA_RULES, ROUNDINGS, Device
from numpy.testing import assert_array_equal

LIMITED, FULL = 1, 2
LEFT, CENTRE, TOP_LEFT = 1, 2, 3


@pytest.fixture
def opened(device):
    with Device(device, threads=3) as handle:
        yield handle


def blank(name, width, height):
    return model.pack(name, [np.ones(shape, int) for shape in model.shapes(name, width, height)])


def scale(opened, name, picture, factor, size=None, **options):
    height, width = picture[0].shape
    size = size or (-(-width // factor), -(-height // factor))
    source, target = model.pack(name, picture), blank(name, *size)
    opened.scale(opened.wrap(source, name, width, height), opened.wrap(target, name, *size), factor,
                 **options)
    return target


def convert(opened, picture, one, other, colors=((), ())):
    size = picture[0].shape[::-1]
    source, target = model.pack(one, picture), blank(other, *size)
    opened.call("weft_convert", opened.handle, opened.wrap(source, one, *size, colors[0]),
                opened.wrap(target, other, *size, colors[1]))
    return model.unpack(other, target, *size)


def rules(name):
    alphas = ALPHA_RULES if len(model.letters(name)) == 4 else ["weighted"]
    return [{"rounding": one, "alpha": other}
            for one, other in itertools.product(ROUNDINGS, alphas)]


def test_the_model_knows_every_format_but_the_mosaics():
    find = harness.library().weft_format_find
    assert sorted(find(name.encode()) for name in model.FORMATS) == [
        *range(1, find(b"bayer_rggb8")), *range(find(b"bayer_gbrg12p") + 1, harness.format_end())]


def test_the_model_gives_the_worked_examples():
    picture = [np.array([[100, 200], [40, 0]])] * 3 + [np.array([[255, 0], [255, 255]])]
    assert [model.scaled("rgba", picture, 0, "down", rule, size=(4, 4))[0][1, 1]
            for rule in ("plain", "mask")] == [101, 78]
    assert model.pack("rgb210", [np.array([[value]]) for value in (1, -1, 255, 1)]) == 0x8FFFFC01


def test_down_equals_the_model(opened):
    random = np.random.default_rng(1)
    for name in model.FORMATS:
        picture = model.random_picture(random, name, 331, 67)
        for factor, options in itertools.product((1, 2, 3, 4, 7, 64), rules(name)):
            assert_array_equal(scale(opened, name, picture, factor, **options),
                               model.pack(name, model.scaled(name, picture, factor, **options)),
                               f"{name} by {factor}, {options}")


def test_up_equals_the_model(opened):
    random = np.random.default_rng(2)
    for name in model.FORMATS:
        for size, wrap in [((263, 37), False), ((262, 38), True), ((193, 3), True),
                           ((1, 1), False)]:
            picture = model.random_picture(random, name, (size[0] + 1) // 2, (size[1] + 1) // 2)
            for options in rules(name):
                wanted = model.scaled(name, picture, 0, **options, wrap=wrap, size=size)
                assert_array_equal(scale(opened, name, picture, 0, size, **options, wrap=wrap),
                                   model.pack(name, wanted), f"{name} to {size}, {options}")


def test_at_every_factor_opaque_stays_opaque_flat_stays_flat_and_nothing_gives_0(opened):
    def flat(name, values, size):
        return [np.full(shape, value) for shape, value in zip(model.shapes(name, *size), values)]

    cases = [("rgba", (255, 1, 128, 255), None), ("rgba64le", (65535, 1, 9, 65535), None),
             ("yuyv422", (200, 30, 99), None), ("uyvy422", (200, 30, 99), None),
             ("rgba", (9, 9, 9, 0), (0,) * 4), ("rgb210", (-5, 9, 9, 0), (0,) * 4)]
    for factor, (name, values, wanted) in itertools.product(range(1, 65), cases):
        size = -(-139 // factor), -(-67 // factor)
        assert_array_equal(scale(opened, name, flat(name, values, (139, 67)), factor),
                           model.pack(name, flat(name, wanted or values, size)))


def test_a_change_of_layout_changes_no_value(opened):
    random = np.random.default_rng(3)
    for family in [("nv12", "yv12", "yuv420p"), ("p010le", "yuv420p10le"), ("rgba", "bgra"),
                   ("yuyv422", "uyvy422", "yuv422p"), ("rgb24", "bgr24"), ("rgb48le", "bgr48le"),
                   ("rgba64le", "bgra64le")]:
        for one, other in itertools.permutations(family, 2):
            picture = model.random_picture(random, one, 75, 9)
            for got, wanted in zip(convert(opened, picture, one, other), picture, strict=True):
                assert_array_equal(got, wanted)


def test_matrices_and_ranges_are_within_a_rounding_of_a_float_model(opened):
    rgb = np.random.default_rng(4).integers(0, 256, (3, 20, 50))
    for (number, matrix), code in itertools.product(enumerate(model.KR_KB, 1), (LIMITED, FULL)):
        yuv = convert(opened, list(rgb), "rgb24", "yuv444p10le", ((), (number, code)))
        wanted = np.minimum(model.yuv_of(rgb / 255, matrix, code == FULL, 10), 1023)
        assert abs(yuv - wanted).max() <= 0.501
        assert_array_equal(convert(opened, yuv, "yuv444p10le", "rgb24", ((number, code), ())), rgb)
        other = convert(opened, yuv, "yuv444p10le", "yuv444p", ((number, code), (2, LIMITED)))
        assert abs(other - np.array(model.yuv_of(rgb / 255, "bt709", False))).max() <= 0.8


def test_every_pair_of_formats_keeps_a_flat_colour_to_the_last_row_and_column(opened):
    coloured = [name for name in model.FORMATS if "gray" not in name]
    for size in (1, 1), (3, 3), (35, 5):
        rgb = [np.full(size[::-1], value) for value in (200, 60, 120)]
        for one, other in itertools.product(coloured, coloured):
            made = convert(opened, convert(opened, rgb, "rgb24", one), one, other)
            back = np.array(convert(opened, made, other, "rgb24"))
            assert abs(back - rgb).max() <= 2, (one, other)


@pytest.mark.parametrize("one, other", itertools.permutations([LEFT, CENTRE, TOP_LEFT], 2))
def test_a_coloured_spot_stays_where_it_is_whatever_the_siting(opened, one, other):
    y, x = np.indices((40, 40))
    spot = 100 * np.exp(-((x - 20.3) ** 2 + (y - 18.6) ** 2) / 8)
    yuv = [np.full(x.shape, 128), np.full(x.shape, 128), 128 + np.rint(spot).astype(int)]
    halved = convert(opened, yuv, "yuv444p", "nv12", ((), (0, 0, one)))
    moved = convert(opened, halved, "nv12", "yuv420p", ((0, 0, one), (0, 0, other)))
    red = convert(opened, moved, "yuv420p", "yuv444p", ((0, 0, other), ()))[2] - 128
    assert np.allclose([np.average(x, weights=red), np.average(y, weights=red)], [20.3, 18.6],
                       atol=0.1)


def test_wrong_arguments_give_both_values():
    with Device("cpu") as cpu:
        source, target = (cpu.wrap(blank("gray", *size), "gray", *size)
                          for size in [(9, 9), (4, 5)])
        for factor, said in [(2, "is 4x5; expected 5x5"), (65, "is 65; expected 1 to 64"),
                             (0, "is 4x5; expected 18x18")]:
            with pytest.raises(RuntimeError, match=said):
                cpu.scale(source, target, factor)
        with pytest.raises(RuntimeError, match="is 0; expected 1 to 64"):
            cpu.call("weft_scale_down", cpu.handle, source, target, 0, None)


@pytest.mark.sanitize
@pytest.mark.parametrize("name, words, options", [
    ("yv12", "--down 3 --round down", {"factor": 3, "rounding": "down"}),
    ("bgra", "--down 2 --alpha mask", {"factor": 2, "alpha": "mask"}),
    ("rgb210", "--up 2 --wrap", {"factor": 0, "wrap": True, "size": (642, 482)})])
def test_the_command_scales_each_frame(name, words, options):
    frames = [model.random_picture(np.random.default_rng(seed), name, 321, 241) for seed in (1, 2)]
    made = weft("scale", "--raw", f"{name}:321x241", "-", *words.split(), "-o", "-",
                stdin=b"".join(model.pack(name, frame).tobytes() for frame in frames))
    assert made.stdout == b"".join(
        model.pack(name, model.scaled(name, frame, **options)).tobytes() for frame in frames)


@pytest.mark.parametrize("words, data, status, said", [
    ("--down 0", 16, 2, "--down 0: expected a whole number from 1 to 64"),
    ("--down 65", 16, 2, "--down 65: expected a whole number from 1 to 64"),
    ("--up 3", 16, 2, "--up 3: expected one of 2"), ("", 16, 2, "give --down"),
    ("--down 2", 21, 1, "ends 5 bytes into frame 1, at 0.033 s, and a frame of gray:4x4 has 16")])
def test_the_command_explains(words, data, status, said):
    assert said in weft("scale", "--raw", "gray:4x4", "-", *words.split(), "-o", "-",
                        stdin=bytes(data), status=status).stderr
