"""What is read from cameras' own files: their layout, their lenses and their sensors."""

import json
import os
import struct
from pathlib import Path

import camera_files as files
import numpy as np
import pytest
from camera_files import X5, gpmf, gpmf_device, insta360, jpeg, mp4, with_gpmf, with_track
from harness import Refused, weft
from pytest import approx
from telemetry import read

pytestmark = pytest.mark.usefixtures("in_own_folder")
G = 9.81
FIRST, SECOND = "VID_20260101_120000_00_001.insv", "VID_20260101_120000_10_001.insv"
SPHERE_TAGS = '<x GPano:ProjectionType="equirectangular" GPano:PosePitchDegrees="{}"/>'


def write(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data)
    return name


def clean(name, data=None, **options):
    found = read(name if data is None else write(name, data), **options)
    assert found.warnings == []
    return found


def turn(axis, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], axis, (0, 1))


def insta360_pose(x, y, z, lens=0):
    return turn(2, 90 - z) @ turn(1, y) @ turn(0, x) @ turn(1, 180 * lens)


X5_POSE = insta360_pose(-0.002, 0.377, 90.524)


def radius(rig, degrees, pose=np.eye(3), camera=0):
    """Half of the distance across the circle, in which tangential terms cancel."""
    ends = [rig.pixel(camera, pose.T @ turn(1, side * degrees)[:, 2]) for side in (-1, 1)]
    return np.linalg.norm(ends[1] - ends[0]) / 2


def down(found, pose=None):
    """In the upright camera's axes."""
    mean = (turn(2, -found.roll) if pose is None else pose).T @ -found.forces[:, 1:].mean(axis=0)
    return mean / np.linalg.norm(mean)


def x5_canvas(metadata):
    """Reads a photo that is a 64th of the canvas."""
    return read(write("a.insp", insta360(jpeg(168, 84), metadata)))


def x5_clip(metadata=None, first=5_000_000, pace=1.0, **options):
    """Its gyro's first component grows by 100 degrees a second in each second of its clock."""
    motion = b"".join(files.packed_sample(first + 10_000 * step, (-1, 0, 0), (step, 20, 30))
                      for step in range(-20, 120))
    frames = [first + round(1e6 * pace * frame / 30) for frame in range(-3, 33)]
    return insta360(mp4(16, 16, **{"tracks": 2} | options),
                    X5 | {24: first, 25: 21.2, 28: 1.6, 29: 1} | (metadata or {}),
                    {3: motion + b"\0", 4: files.exposures(frames, 0.004), 9: b""}, directory=True)


def test_ordinary_files_have_none():
    os.mkfifo("pipe")
    names = [write("a.jpg", jpeg(32, 16)), write("a.mp4", mp4(16, 16, tracks=2)),
             write("take_00_1.mp4", mp4(16, 16)), write("take_10_1.mp4", mp4(16, 16)),
             write("GF010001.jpg", jpeg(16, 16)), write("empty.insv", b""), "pipe", "-", ".",
             "missing.mp4", "a.mp4+missing.mp4", "%04d.jpg"]
    assert [read(name) for name in names] == [None] * len(names)


@pytest.mark.parametrize("fields, radii", [([5], [758.6, 1566.2, 2408.2]),
                                           ([5, 53], [752.4, 1561.0, 2415.2]),
                                           ([5, 53, 54], [755.1, 1558.2, 2419.3])])
def test_the_newest_string_gives_the_lens(fields, radii):
    rig = x5_canvas({field: X5[field] for field in fields}).rig
    assert [64 * radius(rig, angle, X5_POSE) for angle in (30, 60, 90)] == approx(radii, abs=0.06)
    for lens, pose, centre in [(0, X5_POSE, [2689.89, 2681.94]),
                               (1, insta360_pose(0.289, 0.043, 89.987, 1), [8082.1, 2679.47])]:
        assert 64 * (rig.pixel(lens, pose[2]) + 0.5) - 0.5 == approx(centre, abs=0.01)
        right = rig.pixel(lens, pose[0]) - rig.pixel(lens, -pose[0])
        assert right[0] > 0 and right[1] == approx(0, abs=1e-6)
        assert rig.sees(lens, pose.T @ turn(1, 97)[:, 2])
        assert not rig.sees(lens, pose.T @ turn(2, 45) @ turn(1, 102)[:, 2])
    assert "#weft view y180" in rig.text() and " w168 h84 v360" in rig.text()


def test_a_v6_string():
    k, p, s = [0.2, 2, -3, 0.5, -0.4], [0.01, -0.02, 0.03, 0.04], [0.011, -0.012, 0.013, 0.014]
    lenses = [[2, 4300, 4290, 2680 + 5376 * lens, 2690, 0, 0, 90, 0, 0, -0.03 * lens, *k, *p, *s,
               10752, 5376, 193] for lens in (0, 1)]
    rig = x5_canvas(X5 | {111: "_".join(map(str, [2, *lenses[0], *lenses[1], 6 << 16]))}).rig
    x, y = np.array([0.6, 0.64]) / (0.48 + 2)
    q = x * x + y * y
    g, a, b = np.polyval([*k[::-1], 1], q), p[0] + p[2] * q, p[1] + p[3] * q
    assert 64 * (rig.pixel(0, [0.6, 0.64, 0.48]) + 0.5) - 0.5 == approx([
        2680 + 4300 * (x * g + a * (q + 2 * x * x) + 2 * b * x * y + s[0] * q + s[2] * q * q),
        2690 + 4290 * (y * g + b * (q + 2 * y * y) + 2 * a * x * y + s[1] * q + s[3] * q * q)])
    assert 'position"0 0 0.015"' in rig.text() and 'position"0 0 -0.015"' in rig.text()


def test_the_window_and_accessories():
    window = x5_canvas(X5 | {27: {1: 5376, 2: 5376, 3: 5312, 4: 5312}}).rig
    assert 64 * radius(window, 90, X5_POSE) == approx(2419.3 * 5376 / 5312, abs=0.1)
    guarded = x5_canvas(X5 | {68: 5})
    assert 64 * radius(guarded.rig, 90, X5_POSE) == approx(2477, abs=1) and not guarded.warnings
    assert "dive case" in x5_canvas(X5 | {68: 10}).warnings[0]
    assert "a guess" in x5_canvas({5: files.X5_V1.replace("_1137", "_1124")}).warnings[0]


def test_json_metadata():
    text = json.dumps({"info": {"offset": files.NANO_V1,
                                "gyro": {"gx": 0.137, "gy": 0.918, "gz": -0.372}}}, indent=1)
    for data in files.insta360_nano(jpeg(152, 76), text), insta360(jpeg(152, 76), text):
        found = clean("a.jpg", data)
        assert 20 * radius(found.rig, 90) == approx(688.4, abs=0.06)
        assert found.forces == approx(-G * np.array([[0, -0.137, 0.918, 0.372]]), abs=0.01)


@pytest.mark.parametrize("fields, order", [({80: 1}, ["#1", ""]), ({80: 2}, ["", "#1"]),
                                           ({131: 4}, ["#1", ""]), ({}, ["", "#1"])])
def test_the_order_of_two_tracks(fields, order):
    found = clean("a.mp4", x5_clip(fields))
    assert found.is_unstitched and found.inputs == ["a.mp4" + suffix for suffix in order]
    assert clean("a.mp4#1").inputs == found.inputs


def test_two_files():
    first, second = f"a [1]/{FIRST}", f"a [1]/{SECOND[:-4]}INSV"
    for name, data, lacking in (first, x5_clip(tracks=1), SECOND), (second, mp4(16, 16), "_00_"):
        with pytest.raises(Refused, match=f"{lacking}.* is missing"):
            read(write(name, data))
        assert clean(name, alone=True).inputs == [name]
        os.rename(name, name[6:])
    for name in first, second:
        os.rename(name[6:], name)
    for name in first, second:
        found = clean(name)
        assert found.inputs == [first, second] and found.rig and len(found.rates) == 140
    with pytest.raises(Refused, match="name both files"):
        read(write("renamed.mp4", x5_clip(tracks=1)))


def test_what_is_not_a_pair_of_circles():
    assert clean("LRV_20260101_120000_11_001.lrv", insta360(mp4(32, 16), X5 | {79: 1})).rig
    for data in (insta360(mp4(32, 16), X5 | {129: 6}), insta360(mp4(32, 18), X5),
                 insta360(mp4(16, 16), {5: "1_1500_2000_1500_0_0_90_4000_3000_1"}),
                 x5_clip({131: 1}, tracks=1)):
        found = clean(FIRST, data)
        assert not found.is_unstitched and not found.rig and not found.inputs


def test_the_axes_and_the_clock_of_packed_samples():
    found = clean(FIRST, x5_clip(pace=1.001))
    assert found.rates[20:22, 0] == approx(np.array([0.0004, 0.0104]) / 1.001, abs=1e-6)
    assert np.degrees(X5_POSE.T @ found.rates[70, 1:]) == approx([-30, 50, -20], abs=0.1)
    assert X5_POSE.T @ found.forces[0, 1:] == approx([0, -G, 0], abs=1e-6)
    assert found.readout_time == approx(0.0212 / 1.001) and found.readout == 0
    slow = clean(FIRST, x5_clip({64: 2}, pace=0.25))
    assert slow.rates[70, 0] == approx(4 * 0.5004, abs=1e-4)
    assert slow.rates[70, 1:] == approx(found.rates[70, 1:] / 4, rel=0.002)


def test_plain_samples_and_unstated_ranges():
    plain = b"".join(struct.pack("<Q6d", 700 + 5 * step, 0, 0, 1, 1, 2, 3) for step in range(9))
    metadata = {2: "Insta360 ONE X2", 5: X5[5], 24: 710}
    found = clean(FIRST, insta360(mp4(32, 16), metadata, {3: plain}))
    assert found.rates[0] == approx([-0.01, -1, -3, -2])
    assert found.forces[2] == approx([0, 0, -G, 0])
    for limit in 8, 16:
        packed = b"".join(files.packed_sample(step, (1, 0, 0), (0, 0, 0), limit) for step in (1, 2))
        found = clean(FIRST, insta360(mp4(32, 16), X5 | {65: {}}, {3: packed}))
        assert np.linalg.norm(found.forces[0, 1:]) == approx(G)


def test_a_photo_has_gravity_only_if_its_axes_are_known():
    sample = {14: files.packed_sample(7, (-0.8, 0, 0.6), (0, 0, 0))}
    assert down(x5_canvas(X5 | sample), X5_POSE) == approx([0.6, 0.8, 0], abs=0.001)
    other = x5_canvas(X5 | sample | {2: "Insta360 One2"})
    assert len(other.forces) == 0 and "not known" in other.warnings[0]


def test_a_log_runs_on_through_named_chapters():
    write("a.insv", x5_clip({80: 1}))
    found = clean("a.insv+" + write("b.insv", x5_clip(first=9_000_000)))
    assert found.inputs == ["a.insv+b.insv#1", "a.insv+b.insv"]
    assert np.diff(found.rates[:, 0]) == approx(0.01, abs=1e-6) and len(found.rates) == 240
    assert found.rates[120, 1:] == approx(found.rates[20, 1:])


def test_a_damaged_trailer():
    whole = x5_clip()
    cases = {"cut off": whole[:-50], "damaged": whole[:-40] + b"\xff" * 4 + whole[-36:],
             "is damaged": whole.replace(b"\x12\x0bInsta360", b"\x17\x0bInsta360"),
             "calibration is damaged": whole.replace(b"_2689.890", b"_9689.890")}
    for cause, data in cases.items():
        found = read(write("a.mp4", data))
        assert found.is_unstitched and len(found.inputs) == 2 and not found.rig
        assert len(found.warnings) == 1 and cause in found.warnings[0]
    bare = read(write("a.insp", jpeg(32, 16)))
    assert bare.inputs == ["a.insp"] and "missing" in bare.warnings[0]
    older = read(write(FIRST, whole.replace(b"4296.660", b"4296.66x")))
    assert "polynomial" in older.rig.text() and "an older one" in older.warnings[0]
    late = read(write(FIRST, x5_clip({24: 99_000_000})))
    assert late.rig and len(late.rates) == 0 and "motion data is damaged" in late.warnings[0]


def gopro_clip(name="Hero7 Black", stamp=None, total=0, order=None, **options):
    """Four seconds of a gyro at 10 Hz in uneven payloads. Its first component counts samples."""
    payloads = []
    for first, end in (0, 8), (8, 21), (21, 28), (28, 40):
        stamps = [{} if stamp is None else {"STMP": ("J", stamp + microseconds)}
                  for microseconds in (100_000 * first - 30_000, 1_000_000 * len(payloads))]
        common = stamps[0] | {"TSMP": ("L", total + end)} | ({"ORIN": order} if order else {})
        payloads.append(gpmf_device(
            name, gpmf(**stamps[1], SHUT=("f", 0.001)), gpmf(SROT=("f", 8.0)),
            gpmf(**common, SCAL=("s", 100),
                 GYRO=("s", *((n, 200, 300) for n in range(first, end)))),
            gpmf(**common, ACCL=("f", *[(1, 2, 3)] * (end - first)))))
    return with_track(mp4(32, 18, 120, **options), "gpmd", payloads, 1)


@pytest.mark.parametrize("name, order, vector", [
    ("Camera", None, [-2, -1, -3]), ("Hero6 Black", None, [2, -3, -1]),
    ("Fusion", None, [-2, -3, 1]), ("GoPro Max", "XzY", [-1, 2, -3])])
def test_gopro_axes(name, order, vector):
    found = clean("a.mp4", gopro_clip(name, order=order))
    assert found.source == "GPMF" and not found.is_unstitched and not found.is_stabilised
    assert found.forces[0, 1:] == approx(vector) and found.readout_time == approx(0.008)


def test_gopro_clocks_and_chapters():
    times = clean("a.mp4", gopro_clip()).rates[:, 0]
    assert times == approx(np.polyval(np.polyfit([8, 21, 28], [1, 2, 3], 1), np.arange(40)))
    write("GH010042.MP4", gopro_clip(stamp=10**6))
    write("GH020042.MP4", gopro_clip(stamp=5 * 10**6, total=40))
    for name in "GH010042.MP4", "GH010042.MP4+GH020042.MP4":
        found = clean(name)
        assert found.rates[:, 0] == approx(np.arange(80) / 10 - 0.03)
        assert found.rates[:, 2] == approx(-np.tile(np.arange(40), 2) / 100)


def test_gopro_settings_rotation_and_damage():
    settings = gpmf_device("Video Global Settings", gpmf(EISE="Y"))
    assert clean("a.mp4", with_gpmf(gopro_clip(), settings)).is_stabilised
    turned = clean("a.mp4", gopro_clip("Camera", quarter_turns=1))
    assert turned.forces[0, 1:] == approx([1, -2, -3]) and turned.readout == 3
    damaged = read(write("a.mp4", gopro_clip().replace(b"DEVC\0\1", b"DEVC\0\7", 1)))
    assert len(damaged.rates) == 32 and "damaged" in damaged.warnings[0]


def test_gopro_orientations_serve_without_a_gyro():
    rows = [(np.cos(step / 20), 0, -np.sin(step / 20), 0) for step in range(10)]
    payload = gpmf_device("Max", gpmf(CORI=("f", *rows)), gpmf(GRAV=("f", *[(0.6, 0.8, 0)] * 10)))
    found = clean("a.mp4", with_track(mp4(32, 18), "gpmd", [payload], 1))
    assert found.rates[3] == approx([0.35, 0, 1, 0], abs=1e-5)
    assert down(found) == approx([0.6, 0.8, 0])


@pytest.mark.parametrize("front, back", [
    ("GF010002.JPG", "gb010002.jpg"), ("100GFRNT/GPFR0002.JPG", "100GBACK/GPBK0002.JPG"),
    ("one/DCIM/100GFRNT/GPFR0002.JPG", "two/DCIM/100GBACK/GPBK0002.JPG")])
def test_a_fusions_photos(front, back):
    gravity = gpmf_device("Fusion", gpmf(ACCL=("f", (0.4665, -1.9737, 9.2632))))
    write(front, with_gpmf(jpeg(97, 94), files.fusion_calibration() + gravity))
    with pytest.raises(Refused, match="is missing"):
        read(front)
    write(back, with_gpmf(jpeg(97, 94), files.fusion_calibration()))
    for name in front, back:
        found = clean(name)
        assert list(map(os.path.relpath, found.inputs)) == [front, back]
        assert down(found) == approx([-0.208, 0.977, -0.049], abs=0.001)
        assert 32 * radius(found.rig, 90) == approx(1439.9, abs=0.06)
    assert found.rig.pixel(1, [0, 0, -1]) == approx([48, 46.5 + 8.1877 / 32])
    across = found.rig.pixel(1, [-1, 0, 0]) - found.rig.pixel(1, [1, 0, 0])
    assert np.degrees(np.arctan2(across[1], across[0])) == approx(-0.8319)


def test_a_fusions_videos():
    names = [write(name, mp4(32, 31)) for name in ("GPFR0001.MP4", "GPBK0001.MP4")]
    found = clean(names[1])
    assert found.is_unstitched and found.inputs == names and not found.rig
    found = clean(names[0], with_gpmf(mp4(32, 31), files.fusion_calibration((32, 3200))))
    assert 100 * radius(found.rig, 90) == approx(1439.9, abs=0.06)


def test_a_thetas_maker_note():
    for content, roll in (2, 90), (3, 0):
        found = clean("a.mp4", files.theta(mp4(32, 18), content, 354.8, -11.8))
        assert found.inputs == ["a.mp4"] and found.roll == roll and len(found.forces) == 1
        assert down(found) == approx([0.089, 0.975, -0.204], abs=0.001)
    sphere = files.theta(jpeg(32, 16), 1, 354.8, -11.8)
    found = clean("a.jpg", files.with_xmp(sphere, SPHERE_TAGS.format(-11.8)))
    assert not found.is_unstitched and down(found) == approx([-0.089, 0.975, 0.204], abs=0.001)
    assert len(clean("a.jpg", files.theta(jpeg(32, 16), 1, 354.8, -11.8, levelled=1)).forces) == 0


def test_a_note_that_was_copied_to_a_finished_sphere_is_not_believed():
    for data in (files.theta(jpeg(32, 16), 1, 5, 5), files.theta(jpeg(32, 16), 2, 5, 5),
                 files.gear360(jpeg(32, 16), 5, 5)):
        assert read(write("a.jpg", files.with_xmp(data, SPHERE_TAGS.format("0.0")))) is None


@pytest.mark.parametrize("order", "<>")
def test_a_thetas_logs(order):
    rows = [(1, 2, 3, 7 * 10**9 + step * 10**8) for step in range(-1, 10)]
    frames = [(7 * 10**9 + round(frame * 10**9 / 30),) for frame in range(30)]
    found = clean("a.mp4", files.with_user_data(
        files.theta(mp4(32, 16), 1, 0, 0), RDTA=files.theta_table(rows[1:], order),
        RDTB=files.theta_table(rows, order), RDTG=files.theta_table(frames, order)))
    assert found.rates[0] == approx([-0.1, 1, -3, 2])
    assert found.forces[-1] == approx([0.9, 1, -3, 2])


def test_a_gear_360():
    assert clean("a.jpg", files.gear360(jpeg(32, 16), 0, 0)).inputs == ["a.jpg"]
    assert clean("a.mp4", files.with_user_data(mp4(32, 16), vrot=bytes(4))).is_unstitched
    for origin in 0, files.NOTE_AT:
        found = read(write("a.jpg", files.gear360(jpeg(32, 16), -11.8, -5.2, origin)))
        assert down(found) == approx([0.089, 0.975, -0.204], abs=0.001)
        assert "guess" in found.warnings[0]


def test_camm():
    packets = [files.camm(1, 10**6, 12 * 10**6), files.camm(2, 1, 2, 3) + files.camm(3, 4, 5, 6),
               files.camm(0, 1, 0, 0), files.camm(99, 0, 0, 0), files.camm(2, 7, 8, 9)]
    found = clean("a.mp4", with_track(mp4(32, 16), "camm", packets, 0.1))
    assert found.rates == approx(np.array([[0.1, 1, 2, 3], [0.4, 7, 8, 9]]))
    assert found.forces == approx(np.array([[0.1, 4, 5, 6]])) and found.readout_time == 0.012
    # A camera that is rolled by a right angle turns about the vertical, which is its own x.
    third = 2 * np.pi / 3 / np.sqrt(3)
    packets = [files.camm(0, 0, 0, np.pi / 2), files.camm(0, third, third, third)]
    found = clean("a.mp4", with_track(mp4(32, 16), "camm", packets, 0.5))
    assert found.rates == approx(np.array([[0.25, np.pi, 0, 0]]), abs=1e-5)
    assert down(found) == approx([1, 0, 0], abs=1e-5)


def test_dji():
    packet = files.protobuf({1: {1: "oq101", 4: {1: 9_000_000}}})
    found = clean("a.mp4", with_track(mp4(16, 16, tracks=2), "djmd", [packet], 1))
    assert found.inputs == ["a.mp4", "a.mp4#1"] and found.readout_time == 0.009 and not found.rig


@pytest.mark.sanitize
def test_info():
    facts = json.loads(weft("info", "--json", write(FIRST, x5_clip(tracks=1))).stdout)
    stored = facts["telemetry"]
    assert stored["source"] == "Insta360" and stored["unstitched"] and stored["inputs"] == [FIRST]
    assert [camera["model"] for camera in stored["cameras"]] == ["mei", "mei"]
    assert stored["gyro"]["readings"] == 140 and stored["accelerometer"]["rate"] == approx(100)
    assert stored["down"] == approx([0, 1, 0], abs=1e-6) and SECOND in facts["warnings"][0]
    text = weft("info", write("a.mp4", gopro_clip())).stdout.decode()
    assert "source: GPMF\n" in text and "readout_time: 0.008\n" in text


def test_real_insta360_files(samples):
    found = clean(samples / "insvtools/sample.insv")
    assert len(found.rates) == 1178 and found.readout_time == approx(0.022278, abs=1e-5)
    # The first sample is at 309334917 us, the first frame at 309468418, and the exposures are long.
    assert found.rates[0, 0] == approx(-0.135 + 1 / 60, abs=0.001)
    assert found.rates[0, 1:] == approx([-0.0298, -0.1598, -0.4890], abs=1e-4)
    assert found.forces[0, 1:] / G == approx([-0.6904, -0.5908, -0.3857], abs=1e-4)
    assert found.rig.pixel(0, insta360_pose(-0.186949, 0.0336344, -179.227)[2]) == approx(
        (np.array([1517.57, 1520.13]) + 0.5 - 80) * 368 / 2880 - 0.5)
    found = clean(samples / "insta360_onex_sdk_photo/img2.jpg")
    assert radius(found.rig, 90) == approx(1380.0, abs=0.06) and len(found.forces) == 0
    assert found.rig.pixel(0, [0, -1, 0]) == approx([1532.038 + 1380, 1525.182], abs=0.06)
    assert found.rig.pixel(1, insta360_pose(0.034, 0.168, 180.536, 1)[2]) == approx(
        [4560.053, 1531.365])


def test_real_gopro_files(samples):
    pair = [str(samples / f"fusion_photo_desert/G{side}075169.JPG") for side in "FB"]
    found = clean(pair[1])
    assert found.inputs == pair and radius(found.rig, 90) == approx(1439.9, abs=0.06)
    assert down(found) == approx([-0.208, 0.977, -0.049], abs=0.001)
    found = clean(samples / "gopro_gpmf_mp4/hero7.mp4")
    assert len(found.rates) == 2175 and 1 / np.diff(found.rates[:, 0]) == approx(198.5, abs=1)
    assert found.rates[0, 1:] == approx([0.1608, 0.3701, -0.1667], abs=1e-4)
    assert down(found) == approx([-0.013, 1, 0.010], abs=0.001)
    assert found.is_stabilised and found.readout_time == approx(0.008015)


def test_real_theta_and_camm_files(samples):
    found = clean(samples / "theta_s_video_m20/m20.MP4")
    assert found.is_unstitched and found.roll == 90 and len(found.forces) == 76
    assert down(found) == approx([0.115, 0.974, -0.194], abs=0.001)
    found = clean(samples / "camm_vr180_gvr/sphericalv2.mp4")
    assert len(found.rates) == 148 and down(found)[1] > 0.99
