"""The web page, in one headless Chromium, against views that weft itself makes."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import ring
from browser import Browser
from exiftool import exiftool
from harness import need, tool, weft
from spheres import equirect_rays, flat_rays, waves

WIDTH, HEIGHT = 160, 100


def paint(rays):
    return np.dstack([waves(rays, component, 9) for component in range(3)]).round().astype(np.uint8)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    need("chromium")
    opened = Browser(tmp_path_factory.mktemp("profile"))
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def sphere(tmp_path_factory):
    """It is wider than one tile."""
    path = tmp_path_factory.mktemp("web") / "sphere.ppm"
    ring.write(path, paint(equirect_rays(1024, 512)))
    return path


@pytest.fixture
def show(browser, tmp_path, monkeypatch):
    """Runs weft to make page.html, and opens that."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        weft(*words)
        browser.open("page.html", WIDTH, HEIGHT)
        browser.hide_controls()
        return browser
    return run


def assert_shows(browser, hfov, size=(WIDTH, HEIGHT), **pose):
    assert ring.distance(browser.screenshot(), paint(flat_rays(*size, hfov, **pose))) <= 8


def test_a_sphere_is_shown_as_it_is_reframed_and_follows_the_controls(show, sphere):
    page = show("reframe", sphere, "-o", "page.html")
    assert_shows(page, 90)
    # These are the join, with the edge between two tiles, and each pole.
    for yaw, pitch, hfov in (176, 10, 40), (-60, 90, 30), (100, -75, 110):
        page.look(yaw=yaw, pitch=pitch, hfov=hfov)
        weft("reframe", sphere, "--yaw", yaw, "--pitch", pitch, "--hfov", hfov, "--size",
             f"{WIDTH}x{HEIGHT}", "-o", "flat.ppm")
        assert ring.distance(page.screenshot(), ring.read("flat.ppm")) <= 8

    page.look(yaw=0, pitch=0, hfov=90)
    for kind, x in ("mousePressed", 120), ("mouseMoved", 80), ("mouseReleased", 80):
        page.call("Input.dispatchMouseEvent", type=kind, x=x, y=50, button="left")
    page.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowUp")
    page.call("Input.dispatchMouseEvent", type="mouseWheel", x=80, y=50, deltaX=0, deltaY=-100)
    for kind, reach in ("touchStart", 20), ("touchMove", 40):
        page.call("Input.dispatchTouchEvent", type=kind,
                  touchPoints=[{"x": 80 + side * reach, "y": 50} for side in (-1, 1)])
    page.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    page.resize(200, 60)
    assert_shows(page, np.degrees(2 * np.arctan(1 / 2.5)), (200, 60),
                 yaw=np.degrees(np.arctan(0.5)), pitch=np.degrees(10 / 80))
    assert {request["request"]["url"].split(":")[0]
            for request in page.reported("Network.requestWillBeSent")} == {"file", "data"}
    assert not page.reported("Log.entryAdded")


@pytest.mark.parametrize("projection", ["equirect", "cylindrical", "mercator"])
def test_a_part_of_a_panorama_lies_where_it_belongs_and_has_limits(show, sphere, projection):
    page = show("reframe", sphere, "--projection", projection, "--size", "1200x500", "--crop",
                "600,60,1000,300", "-o", "whole.ppm", "--also", "2:page.html")
    page.look(yaw=50, pitch=20, hfov=50)
    assert_shows(page, 50, yaw=50, pitch=20)
    page.look(yaw=-90, pitch=-80, hfov=30)
    assert page.screenshot()[2:-2, 2:-2].min() > 10


def test_a_scaled_sphere_keeps_its_tilt_first_view_and_colours(show, sphere):
    weft("reframe", sphere, "--projection", "equirect", "--pitch", 20, "--profile", "p3", "-o",
         "tilted.jpg")
    exiftool("-PosePitchDegrees=20", "-InitialViewHeadingDegrees=70", "-Title=Own",
             "-InitialHorizontalFOVDegrees=60", "-GPSLatitude=48.85", "-Artist=A & B", "tilted.jpg")
    page = show("scale", "--down", 2, "tilted.jpg", "-o", "page.html")
    assert np.abs(page.screenshot() - paint(flat_rays(WIDTH, HEIGHT, 60, yaw=70)).astype(int)
                  ).mean() < 2
    assert page.evaluate("[document.title, document.querySelector('[name=author]').content]") == [
        "Own", "A & B"]


def test_a_flat_picture_of_several_rows_of_tiles_is_shown_whole_with_and_without_webgl(show):
    small = ring.scene(WIDTH, HEIGHT)
    ring.write("scan.ppm", cv2.resize(small, (1600, 1000), interpolation=cv2.INTER_CUBIC))
    title = b'</title></script><script>alert(1)</script> {{tiles}} "a" &amp; \'b\'\ncaf\xe9'
    page = show("scale", "--down", 1, "scan.ppm", "-o", "page.html", "--title",
                title.decode(errors="surrogateescape"))
    assert ring.distance(page.screenshot(), small) <= 8
    assert page.evaluate("[document.title, document.querySelector('h1').textContent, "
                         "document.scripts.length, document.images.length]") == [
        *[title.decode("latin-1").replace("\n", " ")] * 2, 1, 4]

    script = page.call("Page.addScriptToEvaluateOnNewDocument",
                       source="HTMLCanvasElement.prototype.getContext = () => null")
    page.open("page.html", WIDTH, HEIGHT)
    page.call("Page.removeScriptToEvaluateOnNewDocument", **script)
    page.hide_controls()
    assert np.abs(page.screenshot() - small.astype(int)).mean() < 2


@pytest.mark.sanitize
def test_a_page_is_named_after_its_file_and_refuses_what_it_cannot_show(panorama):
    weft("stitch", "rig.pto", "-o", "a<b.html")
    assert "<title>a&#60;b</title>" in Path("a<b.html").read_text()
    for words, said in ((["--width", 16400], "pixels; ask for a smaller one with --width"),
                        (["--projection", "cubemap"], "give --projection equirect")):
        assert said in weft("stitch", "rig.pto", *words, "-o", "no.html", status=1).stderr
    assert not list(Path().glob("*no*"))


def test_other_outputs_store_the_title_or_refuse_it(panorama):
    weft("stitch", "rig.pto", "--title", "Old", "-o", "old.jpg")
    weft("scale", "--down", 1, "old.jpg", "--title", "<New> & é", "-o", "new.png")
    weft("stitch", "rig.pto", "--title", "<New> & é", "-o", "new.mkv")
    printed = tool("exiftool", "-q", "-a", "-s3", "-Title", "new.png", "new.mkv").stdout
    assert printed.decode().splitlines() == ["<New> & é"] * 2
    for name in "no.ppm", "no.y4m":
        assert "holds no title" in weft("stitch", "rig.pto", "--title", "A", "-o", name,
                                        status=1).stderr
