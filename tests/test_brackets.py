"""Stacks are found, aligned, merged and tone-mapped, and so is radiance."""

import itertools
from pathlib import Path

import cv2
import floats
import numpy as np
import pytest
import rigsim
import shots
from brackets import (AHEAD, SIZE, bracket, developed, disc, fused, line, save, seen, stacks_of,
                      stitch, stops_off)
from exiftool import exiftool
from harness import weft
from mosaics import dng, mosaic_of

WIDE = "f1 w480 h200 v96"
RIGHT = AHEAD[0] + 18, 0, 0
LEFT = AHEAD[0] - 18, 0, 0


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def worst(errors, share=95):
    return np.percentile(abs(errors), share)


def two_stacks(right_stops=1):
    return (bracket(seen(LEFT), prefix="left", pose=LEFT)
            + bracket(seen(RIGHT), [right_stops + step for step in (0, -2, 2)], prefix="right",
                      pose=RIGHT))


def test_the_scene_needs_a_bracket():
    light = seen().max(axis=2)
    assert np.mean(light > 1.2) > 0.1 and np.mean(light < 0.15) > 0.1


@pytest.mark.sanitize
@pytest.mark.parametrize("exposures",
                         [(0, -2, 2), (0, -2), (-4, -2, 0, 2, 4), (0, -1.3, -2.7, 1, 3)])
def test_radiance_is_the_scenes_light(exposures):
    result = fused(bracket(seen(), exposures, noise=1), output="out.hdr")
    assert worst(stops_off(result, seen(), slack=2.2 if len(exposures) == 2 else 0.15)) < 0.08


def test_true_ratios_prevail_over_stated_ones():
    lines = [save(f"{stated}.png", developed(seen(), true), stated)
             for stated, true in ((0, 0), (-2, -2.4), (2, 1.6))]
    assert worst(stops_off(fused(lines, output="out.hdr"), seen())) < 0.1


def test_linear_shots_of_16_bits_need_not_say_so():
    lines = [save(f"{stops}.png", np.uint16(np.clip(seen() * 2.0**stops, 0, 1) * 65535), stops)
             for stops in (0, -2, 2)]
    assert worst(stops_off(fused(lines, output="out.hdr"), seen())) < 0.08


def test_highlights_keep_their_detail_and_what_every_shot_clips_is_white():
    light = seen()
    light[disc((60, 40))] = 50
    light[100:130, 200:260] = np.where(np.arange(60) % 10 < 5, 1.5, 2.5)[:, None]
    result = fused(bracket(light))
    assert result[disc((60, 40), 12)].min() >= 250
    assert result[110, 207, 1] - result[110, 202, 1] in range(12, 60)
    assert np.mean(result[light.max(axis=2) < 3].min(axis=1) >= 250) < 0.001


def test_midtones_look_like_the_middle_shot():
    midtones = abs(np.log2(seen().max(axis=2) / 0.18)) < 0.5
    assert abs(np.median((fused(bracket(seen())) - np.float32(developed(seen())))[midtones])) < 4


def test_the_order_of_the_shots_does_not_matter():
    results = [fused(order) for order in itertools.permutations(bracket(seen(), stated=False))]
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_tripods_shots_are_not_resampled_and_average_their_noise():
    light = seen() * np.random.default_rng(1).uniform(0.5, 1, SIZE[::-1] + (1,)).astype("f4")
    lines = bracket(light, noise=2)
    lines[1] = line("shot1.png", -2, (AHEAD[0] + 0.3, 0.2, 0))
    shadows = light.max(axis=2) < 0.1
    merged, alone = fused(lines, output="out.hdr"), developed(light, noise=2)
    assert worst(stops_off(merged, light)) < 0.12
    assert (np.std((developed(merged) - np.float32(developed(light)))[shadows])
            < 0.75 * np.std((alone - np.float32(developed(light)))[shadows]))


@pytest.mark.sanitize
@pytest.mark.parametrize("turn", [(0.13, -0.09, 0), (1, -0.7, 0.5), (-3, 2.5, -2)])
def test_hand_held_shots_are_aligned(turn):
    lights = [seen(np.add(AHEAD, np.multiply(turn, side))) for side in (0, 1, -1)]
    result = fused(bracket(lights, noise=0.5), output="out.hdr")
    inner = np.s_[20:-20, 20:-20]
    assert worst(stops_off(result[inner], lights[0][inner]), 80) < 0.08


def test_alignment_takes_up_a_wrong_focal_length():
    lights = [seen(np.add(AHEAD, (2 * side, side, 0)), hfov=85) for side in (0, 1, -1)]
    result = fused(bracket(lights), output="out.hdr")
    assert worst(stops_off(result, lights[0]), 85) < 0.08


def test_each_lens_of_a_dual_fisheye_is_a_stack():
    lines, lens = [], {"lens": shots.CIRCULAR, "hfov": 190, "size": (256, 256)}
    for stops in (2, 0, -2):
        halves = [seen((yaw + stops / 2, 0, 0), **lens) for yaw in (0, 180)]
        cv2.imwrite(f"{stops}.png", developed(np.hstack(halves), stops))
        lines += [f"i w512 h256 f2 v380 y{180 * side} d{256 * side - 128} Eev{-stops} "
                  f'S{256 * side},{256 * side + 256},0,256 n"{stops}.png"\n' for side in (0, 1)]
    sphere = {"panorama": "f2 w512 h256 v360"}
    assert stacks_of(lines, **sphere) == dict.fromkeys((0, 1, 4, 5), "0.png")
    result, middle = (fused(part, output="out.hdr", **sphere) for part in (lines, lines[2:4]))
    fair = (middle.max(axis=2) < 0.7) & (middle.min(axis=2) > 0.05)
    assert worst(np.log2(result / middle)[fair], 90) < 0.35


@pytest.mark.plain
@pytest.mark.parametrize("behind", [0.004, 0.2, 2.5], ids=["dark", "middle", "clipped"])
@pytest.mark.parametrize("color", [(0.02, 0.02, 0.02), (0.1, 0.2, 0.6), (0.7, 0.7, 0.7)])
def test_what_moved_shows_once(behind, color):
    places, lights = [(160, 60), (100, 60), (220, 60)], []
    for place in places:
        lights.append(seen())
        lights[-1][20:100, 50:270] = behind
        lights[-1][disc(place)] = color
    result = fused(bracket(lights, noise=1))
    expected = fused(bracket(lights[0], noise=1))
    for place in places:
        assert abs(cv2.blur(result - np.float32(expected), (5, 5))[disc(place, 20)]).max() < 6


def test_something_white_that_moved_stays_white():
    lights = [seen() for _ in range(3)]
    for light, x in zip(lights, (160, 60, 260)):
        light[150:230, 20:300] = 0.1
        light[disc((x, 190), 24)] = 20
    result = fused(bracket(lights))
    assert result[disc((160, 190), 10)].min() > 240 and result[disc((60, 190), 24)].max() < 140


def test_a_shot_of_something_else_is_left_out_with_a_warning():
    lines = bracket([seen(), seen()[::-1], seen()])
    result, said = stitch(lines)
    assert said.startswith("weft: shot1.png: does not line up") and said.count("\n") == 1
    assert np.array_equal(result, fused([lines[0], lines[2]], "--anchor", 1))


@pytest.mark.parametrize("stated", [True, False])
def test_stacks_are_found_by_pose_and_exposure(stated):
    lines = [text for name, pose in (("left", LEFT), ("right", RIGHT))
             for text in bracket(seen(pose), (2, 0, -2), stated, prefix=name, pose=pose, more="j0")]
    assert stacks_of(lines, panorama=WIDE) == {0: "left1.png", 2: "left1.png",
                                               3: "right1.png", 5: "right1.png"}
    assert stacks_of(lines, "--stacks", "none", panorama=WIDE) == {}


def test_closely_spaced_stacks_stay_apart():
    poses = [(AHEAD[0] + 4 * index, 0, 0) for index in range(3)]
    lines = [text for index, pose in enumerate(poses)
             for text in bracket(seen(pose), prefix=f"view{index}-", pose=pose)]
    assert stacks_of(lines) == {3 * view + shot: f"view{view}-0.png"
                                for view in range(3) for shot in (1, 2)}


@pytest.mark.parametrize("numbers, expected", [
    (["j0", "j0", "j1", "j1"], {1: "shot0.png", 3: "shot2.png"}),
    (["j0", "j=0", "j0", "j=2"], {1: "shot0.png", 3: "shot2.png"}),
    (["j0", "j1", "j2", "j3"], {})])
def test_a_project_may_split_a_stack(numbers, expected):
    lines = [save(f"shot{index}.png", developed(seen(), stops), stops, more=number)
             for index, (stops, number) in enumerate(zip((-1, -3, -1, -3), numbers))]
    assert stacks_of(lines) == expected


def test_what_is_no_stack():
    assert stacks_of(bracket(seen(), (0, 0.2))) == {}
    assert stacks_of([save(f"{stops}.png", developed(seen()), stops) for stops in (0, 2)]) == {}
    for step in (4, 12):
        poses = [(AHEAD[0] + step * index, 0, 0) for index in range(5)]
        assert stacks_of([save(f"{index}.png", developed(seen(pose), stops), stops, pose, "j0")
                          for index, (pose, stops) in enumerate(zip(poses, (0, -1, -0.3, 0.7, 0)))],
                         panorama=WIDE) == {}


def test_the_anchor_is_its_stacks_reference():
    assert stacks_of(bracket(seen()), "--anchor", 2) == {0: "shot1.png", 2: "shot1.png"}


def test_every_stack_follows_the_anchor():
    assert stacks_of(two_stacks(), "--anchor", 3, panorama=WIDE) == {
        0: "left2.png", 1: "left2.png", 3: "right2.png", 4: "right2.png"}


def test_shots_that_are_white_or_black_join_their_stack_without_exposure_values():
    assert stacks_of(bracket(seen(), (0, -2, 2, 9, -14), stated=False)).keys() == {1, 2, 3, 4}


def test_a_mask_takes_out_one_shot_and_a_stacks_mask_all():
    lights = [seen() for _ in range(3)]
    lights[0][disc((160, 190))] = 0.9, 0, 0.9
    lines = bracket(lights)
    lines[1:] = [line(f"shot{index}.png", stops, more="j=0") for index, stops in ((1, -2), (2, 2))]
    box, inside = 'p"130 160 190 160 190 220 130 220"\n', disc((160, 190), 20)
    filled = fused(lines + ["k i0 t0 " + box], output="out.hdr")
    assert worst(np.log2(filled / seen())[inside]) < 0.2
    assert fused(lines + ["k i0 t2 " + box])[inside].max() == 0


@pytest.mark.parametrize("exposure", ["auto", "rig", "none"])
def test_ev_is_applied_once(exposure):
    lines = two_stacks()
    plain, brighter = (fused(lines, "--exposure", exposure, "--ev", ev, output="out.hdr",
                             panorama=WIDE) for ev in (0, 1.5))
    assert np.median(brighter[plain > 0.01] / plain[plain > 0.01]) == pytest.approx(2**1.5, 0.02)
    plain, brighter = (np.float32(fused(lines, "--exposure", exposure, "--ev", ev, panorama=WIDE))
                       for ev in (0, 1))
    midtones = (plain > 70) & (plain < 100)
    assert 1.2 < np.median(brighter[midtones] / plain[midtones]) < 1.6


@pytest.mark.parametrize("exposure", ["auto", "rig"])
def test_stacks_and_lone_pictures_get_one_scale(exposure):
    lines = two_stacks(right_stops=-2)[:4]
    result = fused(lines, "--exposure", exposure, "--anchor", 1, output="out.hdr", panorama=WIDE)
    floats.write(Path("left.hdr"), seen(LEFT)[..., ::-1])
    floats.write(Path("right.hdr"), seen(RIGHT)[..., ::-1])
    truth = fused([line("left.hdr", pose=LEFT), line("right.hdr", pose=RIGHT)],
                  "--exposure", "none", output="out.hdr", panorama=WIDE)
    assert worst(stops_off(result[30:-30], truth[30:-30]), 90) < 0.1


def test_the_rigs_vignetting_applies_to_radiance():
    y, x = np.indices(SIZE[::-1])
    falloff = 1 - 0.5 * (np.hypot(x - 159.5, y - 119.5) / 200) ** 2
    lines = bracket(seen() * falloff[..., None], more="Vm5 Va1 Vb-0.5")
    assert worst(stops_off(fused(lines, "--exposure", "rig", output="out.hdr"), seen())) < 0.08


def test_16_bits_keep_the_precision_of_all_shots():
    lines = bracket(seen())
    deep = fused(lines, "--pix-fmt", "rgb48le")
    assert len(np.unique(deep)) > 10000 and abs(deep / 257 - fused(lines)).max() < 1


@pytest.mark.sanitize
@pytest.mark.parametrize("output", ["out.png", "out.hdr"])
def test_every_device_and_thread_count_gives_the_same_bytes(device, output):
    lines = two_stacks()
    lines[1] = save("left1.png", developed(seen(np.add(LEFT, 0.7)), -2), -2, LEFT)
    results = [fused(lines, "--device", name, "--threads", threads, output=output, panorama=WIDE)
               for name, threads in (("cpu", 1), (device, 3))]
    assert np.array_equal(*results)


@pytest.mark.sanitize
@pytest.mark.parametrize("size", [(1, 1), (2, 3), (17, 5), (259, 33)])
def test_tiny_grey_and_transparent_shots(size):
    picture = cv2.resize(seen(), size) / 3
    for stops, code in ((0, cv2.COLOR_BGR2GRAY), (-2, cv2.COLOR_BGR2BGRA), (2, cv2.COLOR_BGR2GRAY)):
        cv2.imwrite(f"{stops}.png", cv2.cvtColor(developed(picture, stops), code))
    lines = [f'i w{size[0]} h{size[1]} f0 v60 Eev{-stops} n"{stops}.png"\n' for stops in (0, -2, 2)]
    result = stitch(lines, panorama=f"f0 w{size[0]} h{size[1]} v60")[0]
    assert abs(np.median(result) - np.median(developed(picture))) < 40


def test_a_dump_shows_each_shot_as_its_stack():
    result = fused(bracket(seen()), "--dump", "dump")
    layers = [cv2.imread(str(path)) for path in sorted(Path("dump").glob("*layer[0-9].*"))]
    assert len(layers) == 3 and all(np.array_equal(layer, result) for layer in layers)


def test_layers_that_coincide_are_a_stack():
    lines = bracket(seen())
    assert weft("blend", "shot0.png", "shot1.png", "shot2.png", "-o", "blend.png").stderr == ""
    assert np.mean(abs(cv2.imread("blend.png") - np.float32(fused(lines)))) < 4


def test_cropped_layers_that_lie_a_little_apart_are_a_stack():
    whole = fused(bracket(seen()))
    for index, (left, top, right, bottom) in enumerate([(4, 4, 316, 236), (0, 7, 311, 240),
                                                        (9, 0, 320, 231)]):
        cv2.imwrite(f"{index}.tif", cv2.imread(f"shot{index}.png")[top:bottom, left:right])
        exiftool("-overwrite_original", "-XResolution=1", "-YResolution=1",
                 f"-XPosition={left}", f"-YPosition={top}", f"{index}.tif")
    said = weft("blend", "0.tif", "1.tif", "2.tif", "-o", "blend.png", "-v").stderr
    assert said.count("is fused with 0.tif") == 2
    assert np.mean(abs(cv2.imread("blend.png") - np.float32(whole))[12:-12, 12:-12]) < 4


def tone_mapped(light):
    floats.tiff(Path("light.tif"), np.float32(light[..., ::-1]))
    return fused([line("light.tif")], "--pix-fmt", "rgb24")


def test_floats_look_the_same_at_any_scale_and_are_only_encoded_up_to_1():
    usual = np.float32(tone_mapped(seen() * 4))
    assert 80 < np.median(usual) < 170 and abs(tone_mapped(seen() * 4000) - usual).max() <= 2
    low = np.clip(seen() / 4, 0, 1)
    assert abs(tone_mapped(low) - 255 * floats.srgb(low)).max() < 1


def test_a_bracket_of_floats_is_a_stack():
    for stops in (0, -2, 2):
        floats.tiff(Path(f"{stops}.tif"), np.float32(np.minimum(seen() * 2.0**stops, 1)[..., ::-1]))
    result = fused([line(f"{stops}.tif") for stops in (2, 0, -2)], output="out.hdr")
    assert worst(stops_off(result, seen())) < 0.05


def test_a_bracket_of_raw_files_is_a_stack():
    light = cv2.GaussianBlur(seen(), (0, 0), 1.5)
    for stops in (0, -2, 2):
        samples = np.minimum(mosaic_of(light[..., ::-1]) * 2.0**stops, 1)
        Path(f"{stops}.dng").write_bytes(dng(np.uint16(samples * 65535)))
    lines = [line(f"{stops}.dng") for stops in (2, 0, -2)]
    merged, darkest = (stitch(part, output="out.hdr")[0] for part in (lines, lines[2:]))
    assert worst(stops_off(merged, 4 * darkest)) < 0.05
    white = fused(lines, "--pix-fmt", "rgb24").min(axis=2) >= 250
    assert np.mean(white) < np.mean(light.min(axis=2) > 1) / 4


def test_tone_mapping_has_no_halos_and_reverses_no_gradient():
    edge = np.clip((np.arange(SIZE[0]) - 160) / 8, 0, 1)
    light = np.tile((0.05 * 2 ** (7 * edge))[None, :, None], (SIZE[1], 1, 3))
    light[:8, :40] = 100
    row = np.int32(tone_mapped(light)[120, :, 1])
    assert np.ptp(row[:160]) <= 3 and np.ptp(row[168:]) <= 3 and np.diff(row[158:170]).min() >= 0


def test_the_shoulder_keeps_hue():
    light = seen()
    light[100:140] = np.float32([0.1, 0.4, 1]) * np.geomspace(0.05, 2.5, SIZE[0])[:, None]
    row = tone_mapped(light)[120:121]
    hues = cv2.cvtColor(np.float32(row), cv2.COLOR_BGR2HSV)[0, :, 0]
    assert np.ptp(hues) < 4 and rigsim.luma(row)[0, -1] > rigsim.luma(row)[0, -60] + 10
