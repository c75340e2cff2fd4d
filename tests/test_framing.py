"""Panini's projection, the crops, and what weft says of its default crop."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from harness import tool, weft
from spheres import equirect_rays, flat_rays, positions, unit, waves

CAMERAS = ('i w160 h128 f0 v60 y-35 p12 r10 n"a.png"\n'
           'i w160 h128 f0 v60 y10 p-8 r-25 n"b.png"\n')


def covered(*words):
    weft("stitch", "rig.pto", *words, "--pix-fmt", "rgba", "-o", "out.png")
    return ring.read("out.png")[..., 3] > 0


def saved_view(*words):
    """The fields of the `p` line that weft calibrate writes."""
    text = weft("calibrate", "--rig", "rig.pto", *words, "-o", "-").stdout.decode()
    return dict(re.findall(r' ([A-Za-z])("[^"]*"|\S+)', re.search("^p .*", text, re.M)[0]))


def window_of(view):
    left, right, top, bottom = map(int, view["S"].split(","))
    return left, top, right, bottom


def test_panini_shows_each_ray_where_its_formula_says(tmp_path):
    ring.write(tmp_path / "sphere.pgm", np.uint8(waves(equirect_rays(512, 256), 0, 5).round()))
    weft("reframe", "sphere.pgm", "--projection", "panini", "--hfov", 200, "--size", "240x120",
         "-o", "out.pgm", cwd=tmp_path)
    x, y = positions(240, 120)
    x, y = (np.array([x - 119.5, y - 59.5]) * 2 * np.tan(np.radians(50)) / 120)
    longitude = 2 * np.arctan(x / 2)
    rays = unit(np.dstack([np.sin(longitude), y * (1 + np.cos(longitude)) / 2, np.cos(longitude)]))
    assert ring.distance(ring.read(tmp_path / "out.pgm"), waves(rays, 0, 5).round()) <= 2


@pytest.mark.parametrize("fields", ["f16", 'f19 P"45 0 0"', 'f19 P"130 0 0"'])
def test_panini_projects_give_nonas_picture(panorama, fields):
    Path("rig.pto").write_text(f'p {fields} w200 h100 v170 n"TIFF"\n'
                               'i w160 h128 f4 v225 y0 p0 r0 n"a.png"\n')
    tool("nona", "-o", "nona", "rig.pto")
    weft("stitch", "rig.pto", "-o", "ours.png")
    assert ring.distance(ring.read("nona.tif")[..., :3], ring.read("ours.png")) <= 4


@pytest.mark.sanitize
def test_panini_is_written_to_projects_and_unlike_kinds_are_refused(panorama):
    assert saved_view("--projection", "panini")["f"] == "16"
    Path("rig.pto").write_text('p f19 w200 h100 v170 P"45 0 0"\n' + CAMERAS)
    assert saved_view("--width", 100)["P"] == '"45 0 0"'
    assert "P" not in saved_view("--projection", "cylindrical")
    for fields, said in (("f12", "f16 or f19"), ('f19 P"100 30 0"', "set Tops and Bots to 0"),
                         ('f19 P"151 0 0"', "0 to 150")):
        Path("rig.pto").write_text(f"p {fields} w200 h100 v170\n" + CAMERAS)
        assert said in weft("stitch", "rig.pto", "-o", "out.png", status=1).stderr


@pytest.mark.sanitize
@pytest.mark.parametrize("projection", [1, 2, 4, 16])
def test_the_bounds_hold_all_that_is_covered_even_beyond_the_canvas(panorama, projection):
    Path("rig.pto").write_text(f"p f{projection} w60 h20 v40 S10,30,5,15\n" + CAMERAS)
    view = saved_view("--crop", "bounds")
    inside = covered("--crop", "bounds")
    # A canvas that is larger by 40 pixels each way has the same rays, and holds nothing more.
    scale, hfov = 1 + 40 / int(view["w"]), float(view["v"])
    hfov = (hfov * scale if projection in (1, 2)
            else 4 * np.degrees(np.arctan(scale * np.tan(np.radians(hfov / 4)))))
    Path("rig.pto").write_text(
        f"p f{projection} w{int(view['w']) + 40} h{int(view['h']) + 40} v{hfov}\n" + CAMERAS)
    whole = covered()
    _, _, width, height = cv2.boundingRect(np.uint8(whole))
    assert inside.sum() == pytest.approx(whole.sum(), abs=4) and int(view["w"]) > 150
    assert np.allclose(inside.shape, (height, width), atol=1)


def test_the_bounds_close_a_sphere_and_say_what_a_projection_cannot_show(panorama):
    Path("rig.pto").write_text(ring.PROJECT.replace("w256 h128 v360", "w70 h31 v99"))
    inside = covered("--crop", "bounds")
    assert inside.shape == (128, 256) and inside.all()
    said = weft("stitch", "rig.pto", "--projection", "rectilinear", "--crop", "bounds", "-o",
                "out.png").stderr
    assert "beyond what the rectilinear projection can show" in said


@pytest.mark.sanitize
def test_a_given_crop_is_cut_from_the_canvas_before_the_width_is_set(panorama):
    weft("stitch", "rig.pto", "--crop", "30,11,201,90", "-o", "out.png")
    assert ring.distance(ring.read("out.png"), panorama[11:90, 30:201]) <= 1
    assert window_of(saved_view("--size", "512x256", "--crop", "0,10,500,20")) == (0, 10, 500, 20)
    assert window_of(saved_view("--width", 50, "--crop", "20,10,120,90")) == (10, 5, 60, 45)
    for crop, said in (("0,0,257,128", "which is 256x128"), ("9,0,9,5", "no rectangle"),
                       ("1,2,3", "LEFT,TOP,RIGHT,BOTTOM")):
        assert said in weft("stitch", "rig.pto", "--crop", crop, "-o", "no.png", status=2).stderr


def test_filling_implies_the_bounds_unless_the_project_has_a_crop(panorama):
    Path("rig.pto").write_text("p f2 w400 h200 v360\n" + CAMERAS)
    assert covered("--fill").shape == covered("--crop", "bounds").shape != (200, 400)
    Path("rig.pto").write_text("p f2 w400 h200 v360 S150,210,80,120\n" + CAMERAS)
    assert covered("--fill").shape == (40, 60)
    # A sphere that lacks only its zenith stays whole.
    Path("rig.pto").write_text(
        'p f2 w128 h64 v360\ni w160 h128 f2 v330 p-90 S16,144,0,128 n"a.png"\n')
    assert covered("--fill").shape == (64, 128) != covered("--crop", "bounds").shape


def test_tiles_of_a_plane_are_cropped_by_their_own_edges(panorama):
    Path("rig.pto").write_text("p f0 w400 h400 v90\n" + "".join(
        f"i w200 h100 f0 v{2 * np.degrees(np.arctan(0.5))} TrX{x} TrY{y}\n"
        for x, y in ((-0.25, 0.05), (0.6, 0.1))))
    assert window_of(saved_view("--crop", "auto")) == (50, 170, 400, 260)
    grown = saved_view("--crop", "bounds")
    assert (grown["w"], window_of(grown)) == ("440", (70, 160, 440, 270))


def test_a_vast_canvas_is_cropped_to_the_pixel(panorama):
    """Its 4 gigapixels are only sampled. The two cameras' edges are whole pixels of it."""
    Path("rig.pto").write_text("p f2 w90000 h45000 v360\n"
                               "i w10001 h7001 f4 v40.004 y-20.002 e0.5\n"
                               "i w10001 h7001 f4 v40.004 y19.002 e300.5\n")
    assert window_of(saved_view("--crop", "auto")) == (34999, 18999, 54751, 25700)
    assert window_of(saved_view("--crop", "bounds")) == (34999, 18699, 54751, 26001)


@pytest.mark.parametrize("has_spire", [False, True])
def test_the_default_crop_is_reported_only_if_it_drops_detail(tmp_path, has_spire):
    """The second photo looks higher, so the crop drops its sky, and the ground of the first."""
    scene = np.full((600, 1000), 200, np.uint8)
    blobs = np.random.default_rng(1).uniform(20, 200, (18, 170))
    scene[260:365] = cv2.resize(blobs, (1000, 105), interpolation=cv2.INTER_CUBIC).clip(0, 255)
    if has_spire:
        cv2.fillConvexPoly(scene, np.array([(585, 260), (615, 260), (600, 115)]), 50)
    for name, yaw, pitch in ("a.pgm", -9, -3), ("b.pgm", 9, 5):
        rays = flat_rays(320, 240, 36, yaw=yaw, pitch=pitch)
        at = np.float32(500 * rays[..., :2] / rays[..., 2:] + (500, 300))
        ring.write(tmp_path / name, cv2.remap(scene, at, None, cv2.INTER_LINEAR))
    words = ["stitch", "a.pgm", "b.pgm", "--lens", "rectilinear", "--fov", 36, "-o", "out.pgm"]
    said = weft(*words, cwd=tmp_path).stderr
    assert ("--crop bounds" in said and "--fill" in said) == has_spire
    if has_spire:
        assert "crop" not in weft(*words, "--crop", "auto", cwd=tmp_path).stderr
