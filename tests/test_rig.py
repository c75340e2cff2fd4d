"""Rigs against Hugin's own tools, and projects as people have them."""

import ctypes
import locale
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from harness import ROOT, library, tool, weft
from structs import structs

COMMON = "w1600 h1200 y30 p10 r5 a0.01 b-0.03 c0.02 d12 e-8 g3 t-2"
# Printed by pano_trafo -r, for (2600, 700) and (2100, 1100) of an equirectangular 4000x2000.
VECTORS = {
    "f0 v90": (1116.1261, 285.3970, 516.9080, 905.5662),
    "f1 v120": (1089.5958, 318.1843, 541.8129, 873.0749),
    "f3 v170": (1000.0720, 402.0005, 629.0449, 786.0026),
    "f4 v170": (1007.9638, 406.0067, 620.9627, 782.1410),
    "f8 v140": (1096.9844, 304.6294, 535.2374, 886.0229),
    "f10 v170": (967.3214, 434.9061, 660.7422, 752.2060),
    "f20 v170": (1035.6949, 366.2089, 594.5619, 822.7694),
    "f21 v170": (1016.4335, 385.5615, 613.2072, 802.8892),
    "f0 v90 TrX0.1 TrY-0.05 TrZ0.2 Tpy10 Tpp5": (990.0174, 358.9023, 408.9605, 938.6358)}


class Rig:
    def __init__(self, text):
        self.handle, self.view = ctypes.c_void_p(), ctypes.pointer(structs.View())
        error = structs.Error()
        status = library().weft_rig_parse(text.encode(), ctypes.c_size_t(len(text.encode())), None,
                                          ctypes.byref(self.handle), ctypes.byref(error))
        assert status == 0, error.message
        library().weft_rig_get_view(self.handle, self.view,
                                    ctypes.c_size_t(ctypes.sizeof(structs.View)))

    def position(self, x, y, camera=0):
        """Where a pixel of the panorama lies in a picture; None if the camera does not see it."""
        direction, found = (ctypes.c_double * 3)(), [ctypes.c_double(), ctypes.c_double()]
        if (library().weft_view_to_direction(self.view, ctypes.c_double(x), ctypes.c_double(y),
                                             direction) & 1
                and library().weft_rig_camera_sees(self.handle, camera, direction) & 1):
            library().weft_rig_from_direction(self.handle, camera, direction,
                                              *map(ctypes.byref, found))
            return [value.value for value in found]

    def text(self):
        text = ctypes.c_char_p()
        assert library().weft_rig_format(self.handle, None, ctypes.byref(text), None) == 0
        return text.value.decode()


@pytest.mark.parametrize("lens", VECTORS)
def test_vectors(lens):
    rig = Rig(f"p f2 w4000 h2000 v360\ni {COMMON} {lens}\n")
    assert np.allclose(rig.position(2600, 700) + rig.position(2100, 1100), VECTORS[lens], atol=1e-3)


def test_random_lenses_and_poses_agree_with_pano_trafo(tmp_path):
    random, compared = np.random.default_rng(1), 0
    panoramas = [0, 1, 2, 3, 4, 5, 14, 15, 16, 19, '19 P"40 0 0"', '19 P"125 0 0"', '19 P"0 0 0"']
    for turn in range(39):
        lens = [0, 1, 2, 3, 4, 8, 10, 20, 21][turn % 9]
        panorama = panoramas[turn % len(panoramas)]
        limits = dict(y=50, p=40, r=180, a=0.02, b=0.04, c=0.02, d=30, e=30, g=5, t=5)
        limits |= dict(TrX=0.2, TrY=0.2, TrZ=0.2, Tpy=20, Tpp=20) if turn % 5 == 0 else {}
        fields = " ".join(f"{key}{random.uniform(-most, most):.5f}" for key, most in limits.items())
        size = "w{} h{}".format(*random.permutation([1600, 1000]))
        text = (f'p f{panorama} w2000 h1200 v{random.uniform(100, 160):.2f} n"TIFF"\n'
                f'i {size} f{lens} v{random.uniform(70, 130):.2f} {fields} n"a.png"\n')
        (tmp_path / "rig.pto").write_text(text)
        points = random.uniform(0, (2000, 1200), (60, 2)).round(2)
        printed = tool("pano_trafo", "-r", tmp_path / "rig.pto", 0,
                       stdin="".join(f"{x} {y}\n" for x, y in points).encode()).stdout
        rig = Rig(text)
        for point, theirs in zip(points,
                                 np.array(printed.split(), float).reshape(-1, 2), strict=True):
            if ours := rig.position(*point):
                assert np.allclose(ours, theirs, atol=0.01), (text, point)
                compared += 1
    assert compared > 500


def test_a_decimal_comma_locale_changes_no_number(tmp_path, monkeypatch):
    tool("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    text = f"p f2 w4000 h2000 v360\ni {COMMON} f0 v90\n"
    plain = Rig(text)
    locale.setlocale(locale.LC_NUMERIC, "de_DE")
    try:
        assert locale.localeconv()["decimal_point"] == ","
        rig = Rig(text)
        assert rig.position(2600, 700) == plain.position(2600, 700)
        pin = np.array([(0, 0, 0.25, 0.5, 1.5)], "i4,i4,f8,f8,f8")
        rig = Rig(ring.PROJECT)
        pin["f1"] = 1
        assert library().weft_rig_add_pin(rig.handle, ctypes.c_void_p(pin.ctypes.data), None) == 0
        assert "," not in rig.text() and rig.text() != ring.PROJECT
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")


@pytest.mark.sanitize
@pytest.mark.parametrize("named, lies", [("C:\\pics\\a.png", "a.png"), ("img\\a.png", "img/a.png"),
                                         ("mon été à 2.png", "mon été à 2.png"),
                                         ("/Users/someone/shoot/a.png", "shoot/a.png")])
def test_pictures_are_found_beside_the_project(panorama, tmp_path, named, lies):
    Path(lies).parent.mkdir(exist_ok=True)
    shutil.move("a.png", lies)
    Path("rig.pto").write_bytes(ring.PROJECT.replace("a.png", named).replace("\n", "\r\n").encode())
    weft("stitch", tmp_path / "rig.pto", "-o", tmp_path / "out.png", cwd="/")
    assert ring.distance(ring.read("out.png"), panorama) <= 1


@pytest.mark.sanitize
def test_crops_and_masks_cover_what_nonas_do(panorama):
    Path("rig.pto").write_text(
        'p f2 w512 h256 v360 n"TIFF"\ni w160 h128 f2 v150 y-80 p10 r20 S20,140,4,124 n"a.png"\n'
        'i w160 h128 f0 v90 y70 p0 r0 S10,150,20,100 n"b.png"\n'
        'k i1 t0 p"30 30 90 40 50 90"\n')
    tool("nona", "-o", "nona", "rig.pto")
    weft("stitch", "rig.pto", "--pix-fmt", "rgba", "-o", "ours.png")
    theirs, ours = (np.uint8(ring.read(name)[..., 3] > 0) for name in ("nona.tif", "ours.png"))
    assert theirs.sum() > 20000 and not cv2.erode(theirs ^ ours, np.ones((3, 3))).any()


def test_the_rigs_photometry_is_nonas(panorama):
    Path("rig.pto").write_text(
        'p f2 w256 h128 v360 E0.2 n"TIFF"\ni w160 h128 f4 v225 y-90 Eev-0.3 Er1.1 Eb0.9 Rt1 Vm5 '
        'Va1 Vb-0.3 Vc0.1 Vx5 Vy-3 n"a.png"\n')
    tool("nona", "-o", "nona", "rig.pto")
    weft("stitch", "rig.pto", "--exposure", "rig", "-o", "ours.png")
    assert ring.distance(ring.read("nona.tif")[4:-4, 4:140, :3],
                         ring.read("ours.png")[4:-4, 4:140]) <= 2


def test_the_first_releases_rig_file_opens_whole(panorama):
    stored = (ROOT / "tests/rigs/version1.pto").read_text()
    rig = Rig(stored)
    count = ctypes.c_int()
    library().weft_rig_pins(rig.handle, ctypes.byref(count))
    assert rig.text() == stored and count.value == 1
    weft("stitch", "--rig", ROOT / "tests/rigs/version1.pto", "a.png", "b.png", "-o", "out.png")
    assert ring.distance(ring.read("out.png"), panorama) <= 2


def test_a_rig_file_of_version_2_opens_whole():
    stored = (ROOT / "tests/rigs/version2.pto").read_text()
    rig = Rig(stored)
    assert rig.text() == stored
    assert np.allclose(rig.position(140, 70), (62.1230, 56.7818), atol=1e-3)
    assert rig.position(110, 50) is None


def test_each_camera_of_a_real_rig_lies_where_nona_puts_it(samples, tmp_path):
    """Each picture is a ramp, so that a pixel's value says where it came from."""
    text = (samples / "pano_pirig/template.pto").read_text()
    y, x = np.indices((1944, 2592))
    for number in range(1, 5):
        ring.write(tmp_path / f"capture_{number}.png",
                   np.uint16(np.dstack([20 * x, 20 * y, x * 0 + 9999])))
    lines = [" ".join(word for word in line.split() if word[0] not in "EVR")
             for line in text.replace(".jpg", ".png").splitlines() if line[:1] in ("p", "i")]
    for camera in range(4):
        project = "\n".join([lines[0], "m i5", *lines[1:]]) + "\n"
        (tmp_path / "rig.pto").write_text(project)
        tool("nona", "-m", "TIFF", "-i", camera, "-p", "UINT16", "-o", tmp_path / "nona",
             tmp_path / "rig.pto")
        if not camera:
            weft("stitch", tmp_path / "rig.pto", "--interp", "bilinear", "--exposure", "none",
                 "--dump", tmp_path, "-o", tmp_path / "ours.tif")
        theirs, ours = ring.read(tmp_path / "nona.tif"), ring.read(tmp_path / f"layer{camera}.png")
        inner = cv2.erode(np.uint8(theirs[..., 3] > 0), np.ones((9, 9)), borderValue=0) > 0
        assert ours.shape[:2] == theirs.shape[:2] and inner.mean() > 0.2
        assert ring.distance(ours[inner][:, :2], theirs[inner][:, :2]) / 20 <= 0.25


def test_other_real_projects_stitch(samples, tmp_path):
    frame = ring.read(samples / "dualfish_library/fishcam1.jpg")
    for name, half in zip(("left.png", "right.png"), np.hsplit(frame, 2)):
        ring.write(tmp_path / name, half)
    for words in ([samples / "pano_cemetery/hugin.pto"],
                  [*(samples / "dualfish_library").glob("*.pto"), "left.png", "right.png"]):
        weft("stitch", *words, "--pix-fmt", "rgba", "-o", "out.png", cwd=tmp_path)
        assert (ring.read(tmp_path / "out.png")[..., 3] > 0).mean() > 0.6
