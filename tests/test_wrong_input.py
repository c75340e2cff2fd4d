"""Inputs of the wrong kind are refused, doubtful ones get a warning, and good ones get neither."""

import shutil
from pathlib import Path

import clips
import cv2
import numpy as np
import pytest
import shots
from harness import weft
from shots import camera, save, take

DUAL = ("--rig", "dual-fisheye")
DUAL_PROJECT = ('p f2 w128 h64 v360\ni w768 h384 f2 v400 d-192 S0,384,0,384 n"in.png"\n'
                'i w768 h384 f2 v400 y180 d192 S384,768,0,384 n"in.png"\n')


@pytest.fixture(scope="module")
def sphere():
    """It is turned, since a joint of the paving would otherwise run along each edge of a cube."""
    return np.roll(cv2.resize(shots.sphere(2560), (1536, 768), interpolation=cv2.INTER_AREA), 70, 1)


@pytest.fixture(scope="module")
def files(sphere, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")

    def lenses(*yaws):
        return [take(sphere, camera((yaw, 0, 0), shots.CIRCULAR, 200, (384, 384))) for yaw in yaws]

    view = take(sphere, camera((0, -15, 0), hfov=90, size=(768, 384)))
    pictures = {"sphere": cv2.resize(sphere, (768, 384), interpolation=cv2.INTER_AREA),
                "dual": np.hstack(lenses(0, 180)), "later": np.hstack(lenses(20, 200)),
                "lens": lenses(0)[0], "eyes": np.hstack(lenses(0, 1)), "view": view,
                "band": sphere[300:600],
                "other": take(sphere, camera((90, -40, 0), size=(768, 384)))}
    for name, picture in pictures.items():
        cv2.imwrite(str(folder / f"{name}.png"), picture)
    for layout in ("c3x2", "eac"):
        clips.ffmpeg("-i", folder / "sphere.png", "-vf", f"v360=e:{layout}:w=768:h=512",
                     folder / f"{layout}.png")
    (folder / "dual.pto").write_text(DUAL_PROJECT)
    return folder


@pytest.fixture(autouse=True)
def among_the_files(files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def refusal(*words):
    said = weft("stitch", *words, "--width", 128, "-o", "out.png", status=1).stderr
    assert not Path("out.png").exists() and said.count("\n") == 1
    return said


def warnings(*words):
    said = weft("stitch", *words, "--width", 128, "--frames", 1, "-o", "out.png").stderr
    return [line for line in said.splitlines() if not line.startswith("weft: calibrated ")]


@pytest.mark.sanitize
@pytest.mark.parametrize("words, cause", [
    ("--rig dual-fisheye lens.png", "lens.png: it shows one fisheye circle"),
    ("dual.pto lens.png", "lens.png: it shows one fisheye circle"),
    ("--rig dual-fisheye sphere.png", "sphere.png: it seems to be an equirectangular sphere"),
    ("view.png sphere.png", "sphere.png: it seems to be an equirectangular sphere"),
    ("dual.pto sphere.png", "sphere.png: it seems to be an equirectangular sphere"),
    ("--rig dual-fisheye band.png", "360-degree panorama that is stitched already"),
    ("--rig dual-fisheye c3x2.png", "a cube map that is stitched already"),
    ("eac.png", "a cube map that is stitched already"),
    ("--rig dual-fisheye view.png", "one ordinary picture"),
    ("eyes.png", "eyes.png: it seems to be stereo"),
    ("dual.png later.png", "stitch one shot at a time"),
    ("--rig dual-fisheye dual.png later.png", "stitch one shot at a time"),
    ("--rig dual-fisheye lens.png lens.png", "the same picture is given for both lenses"),
    ("--rig dual-fisheye view.png other.png", "view.png: it seems to be no dual fisheye"),
    ("dual.pto dual.png later.png", "later.png: it seems to be another shot"),
])
def test_the_wrong_kind_is_refused(words, cause):
    assert cause in refusal(*words.split())


def test_a_project_takes_the_kind_that_it_describes():
    Path("sphere.pto").write_text('p f0 w64 h64 v90\ni w768 h384 f4 v360 n"sphere.png"\n')
    shutil.copy("dual.png", "copy.png")
    for words in ("sphere.pto", "dual.pto dual.png", "dual.pto dual.png copy.png"):
        assert warnings(*words.split()) == []


@pytest.mark.sanitize
@pytest.mark.parametrize("name, cause", [
    ("view.png", "one ordinary picture"), ("eyes.png", "stereo"),
    ("strip.png", "a 360-degree panorama")])
def test_a_project_warns_of_a_doubtful_kind(name, cause):
    cv2.imwrite("strip.png", cv2.resize(cv2.imread("band.png"), (768, 384)))
    [line] = warnings("dual.pto", name)
    assert f"{name}: it seems to be {cause}" in line


def test_a_dual_fisheye_with_filled_corners_is_taken():
    clips.ffmpeg("-i", "sphere.png", "-vf", "v360=e:dfisheye:w=768:h=384", "filled.png")
    assert warnings("dual.pto", "filled.png") == []
    assert "may be no dual fisheye" in warnings(*DUAL, "filled.png")[-1]


def test_one_file_for_both_lenses_of_a_project_gets_a_warning():
    Path("two.pto").write_text('p f2 w128 h64 v360\ni w384 h384 f2 v200 n"a.png"\n'
                               'i w384 h384 f2 v200 y180 n"b.png"\n')
    [line] = warnings("two.pto", "lens.png", "./lens.png")
    assert "the same picture is given for both lenses" in line
    clips.ffmpeg("-i", "dual.png", "-filter_complex", "crop=384:384:0:0;[0]crop=384:384:384:0",
                 "-c:v", "ffv1", "both.mkv")
    assert warnings("two.pto", "both.mkv") == warnings("dual.pto", "dual.png", "dual.png") == []


def tag(name, full_size):
    """Says that the picture is the top left of a sphere of that size, as an editor may leave it."""
    height, width = cv2.imread(name).shape[:2]
    values = {"ProjectionType": "equirectangular", "FullPanoWidthPixels": full_size[0],
              "FullPanoHeightPixels": full_size[1], "CroppedAreaImageWidthPixels": width,
              "CroppedAreaImageHeightPixels": height, "CroppedAreaLeftPixels": 0,
              "CroppedAreaTopPixels": 0}
    xmp = ('http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf='
           '"http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description xmlns:GPano='
           '"http://ns.google.com/photos/1.0/panorama/" '
           + " ".join(f'GPano:{key}="{value}"' for key, value in values.items())
           + "/></rdf:RDF></x:xmpmeta>").encode()
    jpeg = Path(name).read_bytes()
    segment = b"\xff\xe1" + (len(xmp) + 2).to_bytes(2, "big") + xmp
    Path(name).write_bytes(jpeg[:2] + segment + jpeg[2:])


@pytest.mark.parametrize("full_size, kind, count", [
    ((400, 300), b"ordinary", 0), ((2000, 1000), b"equirectangular", 2)])
def test_a_tag_alone_does_not_refuse_parts_of_a_scene(sphere, full_size, kind, count):
    for name, yaw in ("a.jpg", 0), ("b.jpg", 25):
        cv2.imwrite(name, take(sphere, camera((yaw, -15, 0), size=(400, 300))))
        tag(name, full_size)
    described = weft("info", "a.jpg").stdout
    assert b"panorama:" in described and b"kind: " + kind in described
    said = warnings("a.jpg", "b.jpg")
    assert len(said) == count and all("tagged as a panorama" in line for line in said)


def test_a_cylinder_is_no_sphere():
    """Its first and last rows have little detail, but are not of one shade."""
    picture = cv2.imread("band.png")
    picture[0] = picture[-1] = 128 + 100 * np.sin(np.linspace(0, 4 * np.pi, 1536))[:, None]
    picture[1:4], picture[-4:] = picture[0], picture[0]
    cv2.imwrite("cylinder.png", picture)
    assert b"kind: 360-degree panorama" in weft("info", "cylinder.png").stdout


def test_a_tag_is_believed_where_the_pixels_say_nothing():
    cv2.imwrite("in.png", np.full((384, 768, 3), 90, np.uint8))
    weft("stitch", "dual.pto", "--width", 768, "-o", "tagged.jpg")
    for rig in (DUAL, ["dual.pto"]):
        assert "tagged.jpg: it is tagged as an equirectangular" in refusal(*rig, "tagged.jpg")


def test_two_circles_outweigh_a_tag():
    Path("copy.pto").write_text('p f2 w768 h384 v360\ni w768 h384 f4 v360 n"dual.png"\n')
    weft("stitch", "copy.pto", "-o", "tagged.jpg")
    assert b"projection: equirect" in weft("info", "tagged.jpg").stdout
    assert warnings("dual.pto", "tagged.jpg") == []


def test_a_sphere_is_known_after_a_black_start():
    clips.ffmpeg("-loop", 1, "-i", "sphere.png", "-vf", "fade=in:1:2", "-frames", 6, "-preset",
                 "ultrafast", "faded.mp4")
    assert "equirectangular sphere" in refusal("dual.pto", "faded.mp4", "--frames", 1)


def test_a_video_that_is_tagged_as_stereo_is_refused():
    clips.ffmpeg("-i", "dual.png", "-c:v", "ffv1", "-metadata:s:v", "stereo_mode=left_right",
                 "eyes.mkv")
    for rig in (DUAL, ["dual.pto"]):
        assert "eyes.mkv: it is tagged as stereo" in refusal(*rig, "eyes.mkv")
    Path("left.pto").write_text("".join(DUAL_PROJECT.splitlines(True)[:2]))
    assert warnings("left.pto", "eyes.mkv") == []


@pytest.mark.parametrize("change", [
    lambda frame: frame * 0, lambda frame: frame // 40,
    lambda frame: np.uint8(frame > 0) * 255,
    lambda frame: np.hstack([frame[56:328, 56:328], frame[56:328, 440:712]]),
    lambda frame: cv2.resize(frame, (448, 448)),
], ids=["black", "dark", "overexposed", "overflowing", "squeezed"])
def test_a_poor_frame_of_a_dual_fisheye_is_still_stitched(change):
    cv2.imwrite("poor.png", change(cv2.imread("dual.png")))
    warnings(*DUAL, "poor.png")
    assert cv2.imread("out.png").shape == (64, 128, 3)


def test_lenses_of_two_shots_get_a_warning(sphere):
    cv2.imwrite("floor.png", take(sphere, camera((50, -50, 0), shots.CIRCULAR, 200, (384, 384))))
    said = warnings(*DUAL, "lens.png", "floor.png")
    assert "check that they are the two lenses of one shot" in said[-1]


@pytest.mark.parametrize("second, cause", [
    (camera((2, 1, 0)), "duplicates, a burst or a stereo pair"),
    (camera((1, 0, 0), hfov=50), "moved forward or zoomed"),
])
def test_pictures_that_overlap_almost_wholly_get_a_warning(sphere, second, cause):
    [line] = warnings(*save([take(sphere, view) for view in (camera((0, 0, 0)), second)], "."))
    assert cause in line


def test_a_large_residual_gets_a_warning(sphere):
    """The second picture is bent as if parts of the scene were near."""
    first, second = (take(sphere, camera((yaw, -15, 0))) for yaw in (0, 25))
    assert warnings(*save([first, second], ".")) == []
    y, x = np.indices(second.shape[:2], np.float32)
    bent = cv2.remap(second, x + 16 * np.sin(y / 25), y, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
    [line] = warnings(*save([first, bent], "."))
    assert "is large" in line and "(--lens, --fov)" in line


def test_real_inputs_of_the_wrong_kind(samples):
    for path in (samples / "equirect").iterdir():
        cv2.imwrite("untagged.jpg", cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_2))
        assert "equirectangular sphere" in refusal(*DUAL, "untagged.jpg")
    cv2.imwrite("lens.jpg", cv2.imread(str(samples / "fusion_photo_desert/GF075169.JPG")))
    assert "one fisheye circle" in refusal(*DUAL, "lens.jpg")


def test_a_real_sphere_with_a_seam_is_known_behind_black_bars(samples):
    whole = cv2.resize(cv2.imread(str(samples / "equirect/durlach_saumarkt.jpg")), (1024, 512),
                       interpolation=cv2.INTER_AREA)
    cv2.imwrite("boxed.png", np.pad(whole, ((32, 32), (0, 0), (0, 0))))
    whole[440:] = 0
    cv2.imwrite("nadir.png", whole)
    for name in ("boxed.png", "nadir.png"):
        assert b"kind: equirectangular" in weft("info", name).stdout


def test_real_faint_rims_are_seen(samples):
    text = weft("info", samples / "insta360_onex_sdk_photo/img2.jpg").stdout
    assert b"kind: dual fisheye" in text


def test_a_real_stereo_clip(samples):
    assert "tagged as stereo" in refusal(*DUAL, samples / "camm_vr180_gvr/sphericalv2.mp4")


def test_a_real_camera_that_moved_forward(samples):
    assert "moved forward" in warnings(*sorted((samples / "pairs/desk").iterdir()))[0]


def test_a_real_pair_with_some_parallax_is_silent(samples):
    assert warnings(*sorted(samples.glob("pairs/temple/*"))) == []


def test_one_large_circle_is_not_taken_for_two(samples):
    text = weft("info", samples / "kaist_four_fisheye/cam2/0.jpg").stdout
    assert b"kind: circular fisheye" in text
