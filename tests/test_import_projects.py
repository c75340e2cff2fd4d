"""The projects of PTGui and VideoStitch, whose cameras are converted to Hugin's."""

import math
import re
from pathlib import Path

import pytest
from importing import Imported, Refused, describe, load, mask, resaved, write
from pytest import approx

pytestmark = pytest.mark.usefixtures("in_own_folder")
ABC = (0.02, -0.06, 0.03)
# The left half is red, and the top right corner is green.
MASK = mask([[1] * 40 + [0] * 39 + [2 * (row == 0)] for row in range(60)])


def check_lens(read, rho, focal, unit, centre, stretch=1, within=1e-6):
    """Compares the first camera, which looks ahead, with the formula of those tools."""
    a, b, c = ABC
    for theta in 0.1, 0.5, 0.9:
        q = focal * rho(theta) / unit
        distance = unit * (a * q ** 4 + b * q ** 3 + c * q ** 2 + (1 - a - b - c) * q)
        direction = 0.6 * math.sin(theta), 0.8 * math.sin(theta), math.cos(theta)
        assert read.pixel(direction) == approx(
            (centre[0] + 0.6 * distance - 0.5, centre[1] * stretch + 0.8 * distance - 0.5),
            abs=within)


def ptgui_text(lens="f2 v180", more=""):
    return f"""# ptGui project file
#-outputcrop 0 1 0.25 0.75
p w200 h100 f2 v360 u0 n"JPEG g0 q100"
#-dummyimage
o w1 h1 y0 r0 p0 {lens} a{ABC[0]} b{ABC[1]} c{ABC[2]} d2 e-1 g0 t0
#-imgfile 80 60 "C:\\my pictures\\a b.jpg"
{more}
o {lens[:2]} y0 r0 p0 v=0 a=0 b=0 c=0 d=0 e=0 g=0 t=0 C6,76,-4,66
#-imgfile 80 60 "b.jpg"
o {lens[:2]} y120 r3 p-2 v=0 a=0 b=0 c=0 d=0 e=0 g=0 t=0
c n1 N2 x1 y2 X3 Y4 t0
"""


def test_ptgui_text():
    Path("a b.jpg").touch()
    text = ptgui_text(more=f"#-sourcemask {MASK}")
    read = load(text)
    check_lens(read, float, 70 / math.pi, 35, (43, 30))
    assert not read.sees(30, 30) and read.sees(50, 30) and read.sees(30, 30, camera=1)
    assert "green" in read.warnings[0] and read.lines("c") == ["c n0 N1 x1 y2 X3 Y4 t0"]
    assert load(resaved(text)).text == read.text
    facts = describe("file")
    first, second = facts["cameras"]
    assert first["picture"] == "a b.jpg" and first["mask"]
    assert (second["yaw"], second["pitch"], second["roll"]) == (120, -2, 3)
    assert facts["view"]["window"] == {"left": 0, "top": 25, "right": 200, "bottom": 75}
    check_lens(load(ptgui_text("f0 v90")), math.tan, 35, 35, (43, 30))


def ptgui_json(group={}, size=(80, 60), panorama={}, **params):
    """The diagonal is 100 pixels and 50 mm."""
    lens = {"projection": "circularfisheye", "focallength": 10, "sensordiagonal": 50,
            "cropcircleradius": 17, "cropcenteroffset": {"longside": 0.02, "shortside": 0.01}}
    return {"assets": [{"id": "m", "data": MASK}], "project": {
        "portraitcameraorientation": "counterclockwise",
        "globallenses": [{"lens": {"params": lens | dict(zip("abc", ABC)) | params},
                          "shift": {"params": {"longside": 0.01, "shortside": -0.03}}}],
        "imagegroups": [{"size": size, "globallens": 0, "images": [{"filename": "in\\a.jpg"}],
                         "position": {"params": {"yaw": 0, "pitch": 0, "roll": 0}}} | group],
        "controlpoints": [{"t": 0, "0": [0, 0, 1, 2], "1": [0, 1, 3, 4]}],
        "panoramaparams": {"projection": "equirectangular", "hfov": 360, "vfov": 180} | panorama}}


@pytest.mark.parametrize("factor", [0, -0.5, 0.5, -0.37, 0.2, -1])
def test_ptgui_fisheyes_keep_their_formula_and_their_circle(factor):
    def rho(theta):
        return (math.sin if factor < 0 else math.tan)(factor * theta) / factor if factor else theta

    read = load(ptgui_json(fisheyefactor=factor, focallength=20))
    check_lens(read, rho, 40, 34, (43, 28), within=1e-6 if factor in (0, -0.5, 0.5) else 0.01)
    assert read.sees(70, 31) and not read.sees(68, 54) and not read.warnings


def test_ptgui_json():
    check_lens(load(ptgui_json(projection="rectilinear")), math.tan, 20, 30, (43, 28))
    check_lens(load(ptgui_json(size=(60, 80))), float, 20, 34, (28, 37))
    check_lens(load(ptgui_json({"individualshift": {"params": {}}})), float, 20, 34, (42, 31))
    images = [{"filename": "a.jpg"}, {"filename": "b.jpg", "include": False}]
    read = load(ptgui_json({"images": images, "maskbitmap": "m"},
                           panorama={"projection": "rectilinear", "hfov": 90, "vfov": 53.13}))
    assert not read.sees(30, 30) and read.sees(50, 30) and len(read.lines("c")) == 1
    assert "j=0" in read.lines("i")[1]
    facts = describe("file")
    assert [camera["disabled"] for camera in facts["cameras"]] == [False, True]
    assert [facts["view"][key] for key in ("projection", "width", "height")] == [
        "rectilinear", 40, 20]


def videostitch(geometry={}, pano={}, **more):
    values = {"yaw": 0, "pitch": 0, "roll": 0, "horizontalFocal": 24, "center_x": 2, "center_y": -1}
    values |= {f"distort_{name}": value for name, value in zip("abc", ABC)} | geometry
    camera = {"reader_config": "a.mp4", "width": 80, "height": 60, "proj": "circular_fisheye",
              "crop_left": 6, "crop_right": 76, "crop_top": -4, "crop_bottom": 66,
              "geometries": values} | more
    return {"pano": {"width": 200, "height": 100, "hfov": 360, "proj": "equirectangular",
                     "inputs": [{"video_enabled": False}, camera]} | pano}


def test_videostitch_lenses():
    def half_tangent(theta):
        return math.tan(theta / 2)

    check_lens(load(videostitch()["pano"]), float, 24, 35, (43, 30))
    check_lens(load(videostitch(proj="rectilinear")), math.tan, 24, 35, (43, 30))
    check_lens(load(videostitch(proj="ff_fisheye_opt", useMeterDistortion=True)), half_tangent, 24,
               24, (43, 30))
    squeezed = load(videostitch({"verticalFocal": 16}))
    check_lens(squeezed, float, 24, 35, (43, 30), stretch=1.5)
    assert "w80 h90" in squeezed.text and "aspect0.888" in squeezed.text
    old = dict(zip(["lens_dist_a", "lens_dist_b", "lens_dist_c"], ABC), geometries=None, hfov=180,
               yaw=0, pitch=0, roll=0, dist_center_x=2, dist_center_y=-1)
    check_lens(load(videostitch(**old)), float, 70 / math.pi, 35, (43, 30))


def test_videostitch_poses_and_offsets():
    quarter = [0.5 ** 0.5, 0, 0.5 ** 0.5, 0]
    point = {"input_index0": 1, "x0": 1, "y0": 2, "input_index1": 1, "x1": 3, "y1": 4}
    facts = describe(write(videostitch(
        {"yaw": 30, "translation_z": -0.1}, frame_offset=15,
        pano={"global_orientation": [0, 9, quarter], "spherescale": 3,
              "calibration_control_points": {"matched_control_points": [point]}})))
    camera, = facts["cameras"]
    assert camera["yaw"] == approx(-60) and camera["offset"] * facts["offset_rate"] == 15
    assert camera["position"] == approx([-0.05 * 3 ** 0.5, 0, 0.05], abs=1e-9)
    assert (facts["distance"], facts["control_points"]) == (3, 1) and "warnings" not in facts


WARNED = [
    (ptgui_text(more="#-viewpoint 0 0.1 0 0 0"), "viewpoint"),
    (ptgui_text().replace("g0 t0", "g1 t0"), "shear"),
    (ptgui_text().replace("h100 f2", "h100 f19"), "line 3: weft cannot make this panorama"),
    (ptgui_json(mirrored=True), "mirrored"),
    (ptgui_json(panorama={"projection": "transverse_mercator"}), "transverse_mercator"),
    (ptgui_json(panorama={"projection": "vedutismo", "hfov": 180, "vfov": 90,
                          "projectioncompression": {"vedutismox": 0.5}}), "compression"),
    (videostitch({"distort_p1": 0.01}), "tangential"),
    (videostitch(ev=[0, 0, 0.5]), "exposure"),
    (videostitch(pano={"stabilization": [0, 0, [1, 0, 0, 0], 1, 9, [0, 1, 0, 0]]}), "with time"),
]


@pytest.mark.parametrize("content, said", WARNED, ids=[said for _, said in WARNED])
def test_what_a_project_loses_is_named(content, said):
    warning, = load(content).warnings
    assert said in warning


REFUSED = [
    ("# ptGui project file\n", "without pictures"),
    (ptgui_text().replace("y120", "y1,5"), "line 10: "),
    (ptgui_text(more=f"#-sourcemask {MASK[:90]}"), "camera 0: its mask is not"),
    (ptgui_json({"maskbitmap": "other"}), "names none of the `assets`"),
    (ptgui_json(focallength=0), "camera 0: its focal length"),
    (videostitch(crop_right=0), "camera 0: its crop is empty"),
    (videostitch(proj="other"), '`pano.inputs[1].proj` is "other"'),
]


@pytest.mark.parametrize("content, said", REFUSED, ids=[said for _, said in REFUSED])
def test_bad_projects_are_refused_with_the_cause(content, said):
    with pytest.raises(Refused, match=f"^file: .*{re.escape(said)}"):
        load(content)


def test_the_control_points_of_a_real_text_project_agree(samples):
    path, = (samples / "formats/pto").glob("*.pts")
    read = Imported(path)
    points = [[float(field[1:]) for field in line.split()[1:7]] for line in read.lines("c")]
    misses = sorted(math.dist(read.direction(x, y, int(one)), read.direction(u, v, int(other)))
                    for one, other, x, y, u, v in points)
    assert len(misses) == 264 and math.degrees(misses[132]) < 0.6


@pytest.mark.parametrize("name, expected", [
    ("Under_the_Bridge_PTGui.pts", "w2700 h2700 f2 v183.1617 y119.3492 p-1.3043 r0.4447 a-0.153098 "
     "b0.289502 c-0.247657 d-6.90 e35.74 S4,2688,32,2716"),
    ("3_Cam_-_Sample.pts", "w3840 h2160 f2 v259.9431 y-2.2270 p-1.6109 r89.6162 a-0.125524 "
     "b0.291845 c-0.231134 d-42.80 e-26.51 S221,3395,-547,2627"),
    ("3_Cam_Sample_-_Project.ptv", "w3840 h2235 f2 v254.0213 y57.3965 p1.0192 r88.3028 a0 "
     "b-0.025000 c0 d-90.64 e-35.47 S248,3308,-530,2633"),
], ids=["json", "text", "ptv"])
def test_the_first_camera_of_a_real_project(samples, name, expected):
    path, = (samples / "calibrations").rglob(name)
    fields = dict(re.findall(r" ([a-zA-Z]+)(\S+)", Imported(path).lines("i")[0].split('n"')[0]))
    for field in expected.split():
        key, value = field[0], field[1:]
        decimals = len(value.partition(".")[2])
        assert (fields[key] if key == "S" else f"{float(fields[key]) + 0:.{decimals}f}") == value
