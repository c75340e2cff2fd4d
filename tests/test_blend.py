"""`weft blend` on layers as nona writes them, and as Hugin calls its blender."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import ring
from exiftool import exiftool
from harness import BUILD, need, run, tool, weft

pytestmark = pytest.mark.sanitize
WIDE = """p f2 w256 h128 v360 n"TIFF_m c:LZW r:CROP"
i w96 h64 f4 v135 y-45 p0 r0 n"a.png"
i w96 h64 f4 v135 y45 p0 r0 n"b.png"
"""


def tags(path):
    return json.loads(exiftool("-json", "-n", path))[0]


def position(path):
    found = tags(path)
    return [round(found.get(f"{axis}Position", 0) * found[f"{axis}Resolution"]) for axis in "XY"]


def layer(picture, *boxes):
    """Opaque inside the boxes (left, top, right, bottom), and transparent magenta elsewhere."""
    result = np.zeros((*picture.shape[:2], 4), np.uint8) + np.uint8([255, 0, 255, 0])
    for left, top, right, bottom in boxes:
        result[top:bottom, left:right, :3] = picture[top:bottom, left:right]
        result[top:bottom, left:right, 3] = 255
    return result


@pytest.fixture
def part(panorama):
    """Leaves l0000.tif and l0001.tif, which cover the middle of their canvas; gives the mask."""
    ring.write("a.png", panorama[32:96, 48:144])
    ring.write("b.png", panorama[32:96, 112:208])
    Path("rig.pto").write_text(WIDE)
    tool("nona", "-o", "l", "rig.pto")
    assert ring.read("l0001.tif").shape[1] < ring.WIDTH // 2
    covered = np.zeros(panorama.shape[:2], bool)
    covered[32:96, 48:208] = True
    return covered


def test_cropped_layers_keep_their_canvas_and_alpha(panorama, part):
    weft("blend", "l0001.tif", "l0000.tif", "-o", "out.tif")
    result = ring.read("out.tif")
    assert np.array_equal(result[..., 3], part * 255)
    assert ring.distance(result[part][:, :3], panorama[part]) <= 1


def test_an_area_keeps_its_place_and_blends_again(panorama, part):
    weft("blend", "-f100x50+90+40", "--compression=DEFLATE", "-o", "area.tif", "--", "l0000.tif",
         "l0001.tif")
    assert ring.distance(ring.read("area.tif")[..., :3], panorama[40:90, 90:190]) <= 1
    assert position("area.tif") == [90, 40] and tags("area.tif")["Compression"] in (8, 32946)
    weft("blend", "area.tif", "-o", "again.png")
    again = ring.read("again.png")
    assert again.shape[:2] == part.shape and np.count_nonzero(again[..., 3]) == 100 * 50
    assert np.array_equal(again[40:90, 90:190], ring.read("area.tif"))


def test_layers_of_another_canvas_are_refused(part):
    Path("other.pto").write_text(WIDE.replace("w256 h128", "w300 h150"))
    tool("nona", "-o", "other", "other.pto")
    said = weft("blend", "l0000.tif", "other0001.tif", "-o", "out.tif", status=1).stderr
    assert "other0001.tif" in said and "300x150" in said and "256x128" in said


def test_sixteen_bits_and_the_profile_survive(panorama):
    deep = panorama.astype(np.uint16) * 256 + 100
    for name, picture in zip("ab", ring.cameras(deep)):
        ring.write(f"{name}.png", picture)
    tool("nona", "-o", "l", "rig.pto")
    profile = tool("exiftool", "-b", "-ICC_Profile", make_profiled_picture()).stdout
    exiftool("-overwrite_original", "-TagsFromFile", "profiled.tif", "-ICC_Profile",
             "l0000.tif", "l0001.tif")
    weft("blend", "--wrap=horizontal", "l0000.tif", "l0001.tif", "-o", "out.tif")
    result = ring.read("out.tif")
    assert result.dtype == np.uint16 and ring.distance(result[..., :3], deep) <= 32
    assert profile and tool("exiftool", "-b", "-ICC_Profile", "out.tif").stdout == profile


def make_profiled_picture():
    tool("vips", "icc_export", "a.png", "profiled.tif", "--output-profile", "srgb")
    return "profiled.tif"


@pytest.mark.parametrize("boxes", [
    [(10, 10, 60, 60), (100, 70, 250, 120)],
    [(0, 0, 256, 128), (100, 40, 130, 70)],
    [(0, 0, 128, 128), (128, 0, 256, 128)],
    [(20, 20, 200, 100), (20, 20, 200, 100), (0, 0, 0, 0)],
], ids=["apart", "inside", "touching", "same and empty"])
def test_any_arrangement_is_ordinary(panorama, boxes):
    names = [f"layer{index}.png" for index in range(len(boxes))]
    for name, box in zip(names, boxes):
        ring.write(name, layer(panorama, box))
    weft("blend", *names, "-o", "out.png")
    result, wanted = ring.read("out.png"), layer(panorama, *boxes)
    assert np.array_equal(result[..., 3], wanted[..., 3])
    assert ring.distance(result[wanted[..., 3] > 0], wanted[wanted[..., 3] > 0]) <= 1


def test_wrap_hides_the_join(panorama):
    flat = np.full((64, 256, 3), 100, np.uint8)
    ring.write("dark.png", layer(flat, (0, 0, 150, 64), (240, 0, 256, 64)))
    ring.write("light.png", layer(flat + 40, (100, 0, 256, 64), (0, 0, 16, 64)))

    def step_at_the_join(*options):
        weft("blend", *options, "--exposure", "none", "dark.png", "light.png", "-o", "out.png")
        result = ring.read("out.png")
        return ring.distance(result[:, 0], result[:, -1])

    assert step_at_the_join("-w") <= 4 < 20 < step_at_the_join("--wrap=none")


def test_every_device_gives_the_same_bytes(panorama, device):
    ring.write("one.png", layer(panorama, (0, 0, 150, 128)))
    ring.write("two.png", layer(ring.scene(seed=2), (100, 10, 256, 120)))
    wanted, got = (weft("blend", "one.png", "two.png", "--device", name, "-o", "-").stdout
                   for name in ("cpu:scalar", device))
    assert got == wanted


@pytest.mark.parametrize("flag", ["--version", "-V"])
def test_it_tells_hugin_its_version_as_enblend_does(flag):
    version = weft("--version").stdout.split()[1]
    assert run(BUILD / "weft-blend", flag).stdout == b"weft-blend " + version + b"\n"


@pytest.mark.parametrize("kind, compression, tolerance", [("TIF", "LZW", 1), ("JPG", "95", 16)])
def test_hugin_can_name_it_as_its_blender(panorama, tmp_path, kind, compression, tolerance):
    need("hugin_executor", "exiftool")
    tool("pano_modify", "--crop=0,256,16,100", "--output-type=NORMAL", f"--ldr-file={kind}",
         f"--ldr-compression={compression}", "-o", "job.pto", "rig.pto")
    blender = shutil.which("weft-blend", path=BUILD)
    Path(".config").mkdir()
    Path(".config/hugin.conf").write_text(f"[enblend]\nCustom=1\nExe={blender}\n")
    said = tool("hugin_executor", "--stitching", "--dry-run", "--prefix=out", "job.pto",
                env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}).stdout.decode()
    assert blender in said
    tool("hugin_executor", "--stitching", "--prefix=out", "job.pto",
         env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"})
    assert ring.distance(ring.read(f"out.{kind.lower()}")[..., :3], panorama[16:100]) <= tolerance
