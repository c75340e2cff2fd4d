"""Calibrations of other tools: Kalibr, Basalt, OpenCV, ROS, OCamCalib and Gyroflow."""

import json
import locale
import math
import os
import re
from pathlib import Path

import pytest
from harness import tool, weft
from importing import (FISHEYE, RECTILINEAR, Imported, Refused, describe, load, resaved,
                       reversed_keys, write, yaml)
from pytest import approx

pytestmark = pytest.mark.usefixtures("in_own_folder")
DIRECTION = (0.6, -0.48, 0.64)
K = [400, 0, 640, 0, 400, 480, 0, 0, 1]
FOCAL = [400, 400, 640, 480]
RADTAN, KB = [-0.2, 0.05, 0.001, -0.002], [-0.01, 0.04, -0.04, 0.008]
# Where each model puts DIRECTION.
PINHOLE_PIXEL, KB_PIXEL, MEI_PIXEL = (942.7286, 237.4712), (913.8675, 260.906), (729.218, 408.6052)
DS_PIXEL, EUCM_PIXEL, PLAIN_PIXEL = (979.3365, 208.5308), (914.7699, 260.1841), (1015, 180)
OCAMCALIB = ("#direct\n\n3 -300 0 1e-3\n#inverse\n3 450.5 300 8\n\n480.5 640.25\n"
             "1.01 0.02 -0.03\n960 1280\n")


def kalibr(model="pinhole", leading=(), distortion="equidistant", terms=KB, **more):
    return {"camera_model": model, "intrinsics": [*leading, *FOCAL], "distortion_model": distortion,
            "distortion_coeffs": terms, "resolution": [1280, 960]} | more


def basalt(kind, poses=({},), **terms):
    lens = {"camera_type": kind, "intrinsics": dict(zip(["fx", "fy", "cx", "cy"], FOCAL)) | terms}
    still = dict.fromkeys(["px", "py", "pz", "qx", "qy", "qz"], 0) | {"qw": 1}
    return {"value0": {"intrinsics": [lens] * len(poses), "resolution": [[1280, 960]] * len(poses),
                       "T_imu_cam": [still | pose for pose in poses]}}


def opencv(terms, **more):
    return yaml({"K": K, "D": terms, "image_width": 1280, "image_height": 960} | more)


def gyroflow(terms, **more):
    lens = {"camera_matrix": [[400, 0, 650], [0, 400, 470], [0, 0, 1]], "distortion_coeffs": terms}
    return {"calib_dimension": {"w": 1280, "h": 960}, "fisheye_params": lens} | more


def turned(degrees, shift):
    """The 4x4 matrix that turns about y, and then shifts."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return [[cos, 0, sin, shift[0]], [0, 1, 0, shift[1]], [-sin, 0, cos, shift[2]], [0, 0, 0, 1]]


LENSES = [
    (yaml({"cam0": kalibr()}), "kalibr", KB_PIXEL),
    (yaml({"cam0": kalibr("pinhole", [], "radtan", RADTAN)}), "kalibr", PINHOLE_PIXEL),
    (yaml({"cam0": kalibr("pinhole", [], "none", [])}), "kalibr", PLAIN_PIXEL),
    (yaml({"cam0": kalibr("omni", [2], "radtan", RADTAN)}), "kalibr", MEI_PIXEL),
    (yaml({"cam0": kalibr("ds", [-0.2, 0.6], "none", [])}), "kalibr", DS_PIXEL),
    ("%YAML:1.0\n" + yaml({"cam0": kalibr("eucm", [0.6, 1.1], "none", [])}), "kalibr", EUCM_PIXEL),
    (basalt("ds", xi=-0.2, alpha=0.6), "basalt", DS_PIXEL),
    (basalt("eucm", alpha=0.6, beta=1.1), "basalt", EUCM_PIXEL),
    (basalt("ucm", alpha=0.5), "basalt", (640 + 240 / 0.82, 480 - 192 / 0.82)),
    (basalt("kb4", **dict(zip(["k1", "k2", "k3", "k4"], KB))), "basalt", KB_PIXEL),
    (basalt("pinhole"), "basalt", PLAIN_PIXEL),
    (opencv(RADTAN + [0]), "opencv", PINHOLE_PIXEL),
    (opencv(RADTAN, xi=2), "opencv", MEI_PIXEL),
    (opencv(KB, fisheye_model=1), "opencv", KB_PIXEL),
    (opencv({"rows": 1, "cols": 4, "data": KB}, distortion_model="equidistant"), "ros", KB_PIXEL),
    (opencv([0.1, 0, 0, 0, 0, 0.1, 0, 0], distortion_model="rational_polynomial"), "ros",
     PLAIN_PIXEL),
    (gyroflow(KB, distortion_model=None), "gyroflow", KB_PIXEL),
    (gyroflow([0, 0, 0, 0]), "gyroflow", PLAIN_PIXEL),
    (gyroflow([0, 0, 0, 0], asymmetrical=True, crop=2), "gyroflow", (837.5, 320)),
    (gyroflow(RADTAN + [0] * 8, distortion_model="opencv_standard"), "gyroflow", PINHOLE_PIXEL),
    (gyroflow([-0.2, 0.05, 0, 0.001, -0.002, 2], distortion_model="insta360"), "gyroflow",
     MEI_PIXEL),
]


@pytest.mark.parametrize("content, file_type, pixel", LENSES, ids=range(len(LENSES)))
def test_each_lens_however_it_is_saved(content, file_type, pixel):
    read = load(content)
    assert read.info.file_type.decode() == file_type and not read.warnings
    assert read.pixel(DIRECTION) == approx(pixel, abs=1e-3) and 'parallax"flow"' in read.text
    text = content if isinstance(content, str) else json.dumps(reversed_keys(content), indent=1)
    assert load(resaved(text)).text == read.text


@pytest.mark.parametrize("time, direction, saved", [
    (12.5, None, "0 0.0125"), (-10, None, "0 -0.01"), (10, "RightToLeft", "-0.01 0")])
def test_a_profile_gives_its_readout(time, direction, saved):
    profile = gyroflow(KB, frame_readout_time=time, frame_readout_direction=direction)
    assert f'readout"{saved}"' in load(profile).text


def test_ocamcalib():
    x, y, z = DIRECTION
    angle = math.atan2(-z, math.hypot(x, y))
    rho = (450.5 + 300 * angle + 8 * angle ** 2) / math.hypot(x, y)
    read = load(resaved(OCAMCALIB))
    assert read.pixel(DIRECTION) == approx((rho * (x - 0.03 * y) + 640.25,
                                            rho * (1.01 * y + 0.02 * x) + 480.5))
    assert "w1280 h960" in read.text and not read.info.has_poses


@pytest.mark.parametrize("name", ["a.yml", "a.xml", "a.json"])
def test_what_opencv_writes(name):
    import cv2
    import numpy as np
    matrix = np.reshape(K, (3, 3)).astype(float)
    terms = np.array([-0.2, 0.05, 0.001, -0.002, 0.01, 0.02, 0.01, 0.003, 1e-3, 2e-4, -1e-3, 3e-4])
    storage = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    storage.write("calibration_time", "Mon 1 Jan: 12:00")
    storage.writeComment("flags: +fix_aspectRatio")
    storage.write("cameraMatrix", matrix)
    storage.write("distCoeffs", terms)
    storage.release()
    read = Imported(name)
    expected = cv2.projectPoints(np.array([DIRECTION]), np.zeros(3), np.zeros(3), matrix, terms)[0]
    assert read.pixel(DIRECTION) == approx(expected.ravel()) and not read.info.has_size


def test_four_coefficients():
    assert load(opencv(RADTAN), RECTILINEAR).pixel(DIRECTION) == approx(PINHOLE_PIXEL, abs=1e-3)
    hinted, guessed = load(opencv(KB), FISHEYE), load(opencv(KB))
    assert hinted.text == guessed.text and hinted.pixel(DIRECTION) == approx(KB_PIXEL, abs=1e-3)
    assert not hinted.warnings and "taken for a fisheye's" in guessed.warnings[0]
    ordinary = {"K": [900, 0, 640, 0, 900, 480, 0, 0, 1]}
    barrel = load(opencv([-0.28, 0.07, 2e-4, 2e-5], **ordinary))
    assert "taken for a pinhole's" in barrel.warnings[0]
    for text in opencv(RADTAN), opencv([0] * 4), opencv([-0.03, 0.01, 1e-3, 1e-4], **ordinary):
        with pytest.raises(Refused, match="`D` may be .* a fisheye or rectilinear$"):
            load(text)


# The second camera is 0.2 m to the right of the first, and looks 90 degrees to the right.
TO_SECOND = turned(-90, [0, 0, -0.2])
PAIRS = [
    yaml({"cam0": kalibr(), "cam1": kalibr(T_cn_cnm1=TO_SECOND)}),
    yaml({"cam0": kalibr(T_cam_imu=turned(90, [0, 1, 0])),
          "cam1": kalibr(T_cam_imu=turned(0, [0, 1, -0.2]))}),
    yaml({"cam0": kalibr(T_imu_cam=turned(90, [1, 0, 0])),
          "cam1": kalibr(T_imu_cam=turned(180, [1, 0, -0.2]))}),
    basalt("pinhole", [{"qw": 0.5 ** 0.5, "qy": 0.5 ** 0.5}, {"qw": 0, "qy": 1, "pz": -0.2}]),
    yaml({"M1": K, "D1": [0] * 5, "M2": K, "D2": [0] * 5, "R": [row[:3] for row in TO_SECOND[:3]],
          "T": [0, 0, -0.2]}),
]


@pytest.mark.parametrize("content", PAIRS, ids=range(len(PAIRS)))
def test_a_rig_has_its_first_cameras_axes_and_its_origin_in_the_middle(content):
    facts = describe(write(content))
    assert facts["has_poses"] and facts["kind"] == "project"
    assert [[camera["yaw"], camera["pitch"], camera["roll"], *camera["position"]]
            for camera in facts["cameras"]] == [approx([0, 0, 0, -0.1, 0, 0], abs=1e-9),
                                                approx([90, 0, 0, 0.1, 0, 0], abs=1e-9)]


def test_cam10_follows_cam9_and_a_ring_gets_the_whole_sphere():
    link = json.dumps(turned(-30, [0, 0, 0]))
    text = yaml({"lens": kalibr()}).replace("lens:", "lens: &lens") + "".join(sorted(
        f"cam{index}: {{<<: *lens, T_cn_cnm1: {link}}}\n" for index in range(12)))
    facts = describe(write(text))
    assert [camera["yaw"] % 360 for camera in facts["cameras"]] == approx(range(0, 360, 30))
    assert facts["view"]["width"] == approx(400 * 2 * math.pi, abs=16)
    assert facts["view"]["window"]["right"] == facts["view"]["width"]


def test_a_narrow_rig_is_cropped_to_what_it_sees():
    window = describe(write(basalt("pinhole")))["view"]["window"]
    assert window["right"] - window["left"] == approx(800 * math.atan(640 / 400), rel=0.05)


WARNED = [
    (yaml({"cam0": kalibr(T_cam_imu=turned(0, [0, 0, 0])),
           "cam1": kalibr(T_cam_imu=turned(0, [0, 0, 0]), T_cn_cnm1=TO_SECOND)}), "contradict"),
    (yaml({"cam0": kalibr(timeshift_cam_imu=0), "cam1": kalibr(timeshift_cam_imu=0.1)}), "0.1 s"),
    (opencv(RADTAN + [0] * 8 + [0.1, 0]), "tilt"),
    (opencv(RADTAN + [0], project_matrix=K), "`project_matrix`"),
    (opencv(RADTAN + [0], roi={"x_offset": 8}), "`roi`"),
    (PAIRS[-1].replace("-0.2]", "-200]"), "too long for metres"),
]


@pytest.mark.parametrize("content, said", WARNED, ids=[said for _, said in WARNED])
def test_what_is_not_honoured_is_named(content, said):
    warning, = load(content).warnings
    assert warning.startswith("file: ") and said in warning


REFUSED = [
    ("some notes\n", "nor is it a calibration"),
    ({"name": 1}, "no calibration that weft reads"),
    ('{\n"K": [1,,]}', "line 2: it is not valid JSON"),
    ("K: [1\nD: 2\n", "line 2: it is not valid YAML"),
    ("<a>\n<b></a>", "line 2: it is not valid XML"),
    ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
    (opencv(KB) + "D: 1\n", "line 5: `D` is given twice"),
    (opencv(KB, dist_coeffs=KB), "two names for one thing"),
    (opencv(KB, K=[400, 0, 0, 0, 400, 0, 640, 480, 1]), "transposed"),
    (opencv(KB, K=[0] * 9), "not calibrated"),
    (opencv([0.1] * 6), "`D` has 6 numbers"),
    (yaml({"cam0": kalibr(), "cam2": kalibr()}), "`cam1` is missing"),
    (yaml({"cam0": kalibr(distortion="fov")}), '`cam0.distortion_model` is "fov"'),
    (yaml({"cam0": kalibr("omni", [1])}), "does not go with"),
    (yaml({"cam0": kalibr(terms=[1, "1,5", 0, 0])}), '`cam0.distortion_coeffs[1]` is "1,5"'),
    (yaml({"cam0": kalibr(), "cam1": kalibr(T_cn_cnm1=[[2, 0, 0, 0]] * 3)}), "a rotation"),
    (basalt("ds", xi=0), "`value0.intrinsics[0].intrinsics.alpha` is missing"),
    (basalt("pinhole", [{"qw": 2}]), "quaternion of length 2"),
    (gyroflow(KB, digital_lens="gopro_superview"), "gopro_superview"),
    (gyroflow(KB, distortion_model="poly5"), "poly5"),
    (OCAMCALIB.replace("3 450.5", "4 450.5"), "line 5: OCamCalib's inverse polynomial"),
    ("a: " + "[" * 100000, "nested 64 deep"),
    ("a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "nested"),
    ("a: &a [*a]\n", "no earlier value"),
    ("a0: &a0 1\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(40))
     + "K: *a40\n", "`K[0][0]` is not a number"),
]


@pytest.mark.parametrize("content, said", REFUSED, ids=[said for _, said in REFUSED])
def test_bad_files_are_refused_with_the_cause(content, said):
    with pytest.raises(Refused, match=f"^file: .*{re.escape(said)}"):
        load(content)


def test_numbers_have_a_point_in_any_locale(tmp_path, monkeypatch):
    contents = [LENSES[0][0], LENSES[6][0], OCAMCALIB]
    expected = [load(content).text for content in contents]
    Path("comma").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\n'
                             "END LC_NUMERIC\n")
    tool("localedef", "-c", "-i", "comma", tmp_path / "xx", status=None)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "xx")
        assert locale.localeconv()["decimal_point"] == ","
        assert [load(content).text for content in contents] == expected
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def test_a_pipe_is_read_once():
    reading, writing = os.pipe()
    with open(reading), open(writing, "w") as pipe:
        pipe.write(OCAMCALIB)
        pipe.close()
        assert Imported(f"/dev/fd/{reading}").info.file_type == b"ocamcalib"


@pytest.mark.sanitize
def test_info_shows_a_calibration_by_its_content():
    Path("lens.txt").write_text(opencv(KB))
    result = weft("info", "lens.txt", "--json")
    facts = json.loads(result.stdout)
    camera, = facts["cameras"]
    assert [camera[key] for key in ("model", "focal", "centre", "terms", "mask")] == [
        "kannala-brandt", [400, 400], [640, 480], KB, False]
    assert facts["file_type"] == "opencv" and "names no model" in facts["warnings"][0]
    assert "names no model" in result.stderr
    broken = describe(write(REFUSED[11][0]))
    assert broken["file_type"] == "kalibr" and "`cam1` is missing" in broken["error"]


def reordered(text):
    """Reverses the keys of JSON, or the top-level keys of YAML."""
    if text.startswith("{"):
        return json.dumps(reversed_keys(json.loads(text)), indent=1)
    head, *entries = re.split(r"(?m)^(?=\w+:)", text + "\n")
    return head + "".join(reversed(entries))


def test_every_real_file_however_it_is_saved(samples):
    paths = [path for path in (samples / "calibrations").rglob("*.*")
             if path.suffix not in (".jpg", ".png", ".md")]
    assert len(paths) >= 20
    for path in paths + [samples / "kaist_four_fisheye/calibration.json"]:
        read = Imported(path)
        assert load(resaved(reordered(path.read_text()))).text == read.text, path
        assert "surround" not in str(path) or "kannala-brandt" in read.text
