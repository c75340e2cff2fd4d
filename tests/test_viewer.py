"""The viewer, in a real window under Xvfb with no window manager, judged by its screenshots."""

import os
import re
import shutil
import signal
from pathlib import Path

import cv2
import harness
import numpy as np
import pytest
import ring
from desktop import is_pin, is_seam, until
from harness import WEFT, tool, weft
from viewing import expect, made, quit_with

SIZE = ring.WIDTH, ring.HEIGHT
BACKDROP = 32
# The ring, flat and four times enlarged. Its front overlap is the columns 448 to 576.
EDITING = 4 * ring.WIDTH, 4 * ring.HEIGHT


def noise(width, height, seed=1):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def perspective(sphere, size, yaw=0.0, pitch=0.0, zoom=1.0):
    y, x = np.indices(size[::-1]) + 0.5 - np.reshape(size[::-1], (2, 1, 1)) / 2
    z = zoom * max(size) / 2
    y, z = y * np.cos(pitch) - z * np.sin(pitch), y * np.sin(pitch) + z * np.cos(pitch)
    height, width = sphere.shape[:2]
    across = ((np.arctan2(x, z) + yaw) / (2 * np.pi) + 0.5) * width - 0.5
    down = (np.arctan2(y, np.hypot(x, z)) / np.pi + 0.5) * height - 0.5
    return cv2.remap(sphere, np.float32(across), np.float32(down.clip(0, height - 1)),
                     cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def test_each_stage_is_the_librarys(view):
    ring.write("in.png", cv2.blur(noise(600, 200), (3, 3)))
    viewer = view("in.png", size=(600, 200))
    expect(viewer, ring.read("in.png"))
    for key, options in [("g", "--stage gray"), ("b", "--stage blur"), ("e", ""),
                         ("n", "--no-blur")]:
        viewer.press(key)
        expect(viewer, made("edges", "in.png", *options.split()))
    viewer.press("c")
    expect(viewer, ring.read("in.png"))
    quit_with(viewer, "q")


def test_a_sphere_turns_across_its_join_and_zooms(view):
    fade = np.sin(np.linspace(0, np.pi, 600))[:, None, None]  # a pole is one point, of one colour
    sphere, size = np.uint8(ring.scene(1200, 600) * fade), (480, 300)
    ring.write("sphere.png", sphere)
    viewer = view("sphere.png", size=size)
    expect(viewer, perspective(sphere, size), 4)
    for _ in range(2):
        viewer.drag((460, 100), (100, 160))
    viewer.await_title("yaw 172, pitch 29")
    expect(viewer, perspective(sphere, size, 3, 0.5), 6)
    viewer.drag((400, 100), (340, 280))
    viewer.await_title("yaw -174, pitch 72")
    expect(viewer, perspective(sphere, size, 3.25, 1.25), 6)
    viewer.press("r", *["plus"] * 4)
    expect(viewer, perspective(sphere, size, zoom=2), 4)
    viewer.resize(600, 300)
    viewer.press("f")
    expect(viewer, cv2.resize(sphere, (600, 300), interpolation=cv2.INTER_AREA), 1)
    quit_with(viewer, "Escape")


def test_a_resized_window_fits_the_picture_again(view):
    picture = noise(300, 100)
    ring.write("in.png", picture)
    viewer = view("in.png", size=(300, 100))
    expect(viewer, picture)
    viewer.resize(900, 500)
    large = picture.repeat(3, 0).repeat(3, 1)
    expect(viewer, np.pad(large, ((100, 100), (0, 0), (0, 0)), constant_values=BACKDROP))


def test_a_picture_wider_than_any_texture_pans_and_zooms_to_its_pixels(view):
    picture = noise(40000, 100)
    picture.tofile("wide.raw")
    viewer = view("--raw", "bgr24:40000x100", "wide.raw", size=(800, 100))
    viewer.press("p")
    expect(viewer, picture[:, 19600:20400])
    viewer.drag((700, 50), (100, 50))
    expect(viewer, picture[:, 20200:21000])
    viewer.desktop.xdotool("mousemove", 0, 0, "click", "--repeat", 8, "--delay", 5, 4)
    viewer.await_title("400%")
    # What was under the pointer, the middle of the first pixel, is there still.
    large = picture[:26, 20200:20401].repeat(4, 0).repeat(4, 1)
    assert any(np.array_equal(viewer.screenshot(), large[y:y + 100, x:x + 800])
               for x in (1, 2) for y in (1, 2))


@pytest.mark.parametrize("name", ["nv12", "yuyv422", "yuv420p10le", "bayer_grbg8"])
def test_tiles_join_in_every_layout(view, name):
    samples = np.random.default_rng(2).integers(0, 256, 1000 * 520 * 2)
    count = {"nv12": 3, "yuyv422": 4, "yuv420p10le": 3, "bayer_grbg8": 2}[name] * 1000 * 520 // 2
    (np.uint16(4 * samples) if "10" in name else np.uint8(samples))[:count].tofile("in.raw")
    words = "--raw", f"{name}:1000x520", "in.raw"
    command = ["demosaic"] if "bayer" in name else ["scale", "--down", 1]
    expect(view(*words, size=(1000, 520)), made(*command, *words, "--pix-fmt", "rgb24"))


def test_help_is_shown_but_not_saved(view, panorama):
    Path("weft-view-1.png").write_text("older")
    viewer = view("pano.png", size=(480, 300))
    expect(viewer, perspective(panorama, (480, 300)), 8)
    plain = viewer.screenshot()
    viewer.press("h")
    assert until(lambda: (viewer.screenshot() == 255).all(axis=2).sum() > 3000)
    quit_with(viewer, "s", "shift+s", "q")
    assert Path("weft-view-1.png").read_text() == "older"
    assert ring.distance(ring.read("weft-view-2.png"), plain) == 0
    assert ring.distance(ring.read("weft-view-3.png"), panorama) == 0


def stitched_labels(*options):
    """Which camera owns each pixel of the editing window in `weft stitch`."""
    weft("stitch", "rig.pto", "-o", "out.png", "--dump", "dump", *options)
    labels = ring.read("dump/labels.png") // 127 - 1
    return cv2.resize(labels, EDITING, interpolation=cv2.INTER_NEAREST)


def seam_column(marks, row):
    """Of the front seam."""
    columns = np.flatnonzero(marks[row, 400:624])
    return 400 + int(columns.mean()) if len(columns) else 0


def test_a_rigs_stages(view, panorama):
    ring.write("b.png", ring.read("b.png") // 2 + noise(ring.CAMERA_WIDTH, ring.HEIGHT) // 4)
    options = "--exposure", "none"
    labels = stitched_labels(*options)[::4, ::4]
    stitched = ring.read("out.png")
    viewer = view("rig.pto", "--flat", *options)
    expect(viewer, stitched)

    viewer.press("l")
    viewer.await_title("colour, seams")
    drawn = is_seam(viewer.screenshot())
    borders = (labels != np.roll(labels, 1, 1)) | (labels != np.vstack([labels[:1], labels[:-1]]))
    assert drawn[borders].mean() > 0.95
    assert cv2.dilate(np.uint8(borders), np.ones((5, 5)))[drawn][1:].mean() > 0.95

    viewer.press("l", "a")
    viewer.await_title("areas |")
    overlay = viewer.screenshot() - stitched * (1 - 112 / 255)
    first, second = overlay[labels == 0], overlay[labels == 1]
    assert first.std(axis=0).max() < 1 and second.std(axis=0).max() < 1
    assert np.abs(first[0] - second[0]).max() > 50

    viewer.press("k")
    cost = ring.read("dump/cost.png")
    assert cost.max() > 50
    expect(viewer, cv2.resize(cost, SIZE, interpolation=cv2.INTER_NEAREST))

    for key, name, start in [("0", "a.png", -16), ("Tab", "b.png", 112)]:
        viewer.press(key)
        alone = np.pad(ring.read(name), ((0, 0), (0, ring.WIDTH - ring.CAMERA_WIDTH), (0, 0)))
        expect(viewer, np.roll(alone, start, axis=1), 1)
    viewer.press("Tab")
    expect(viewer, stitched)


def test_flow_is_switched_on_and_off(view):
    scene = cv2.GaussianBlur(noise(*SIZE), (0, 0), 1)
    for name, shift, side in ("a.png", 0, 0), ("b.png", -3, 1):
        ring.write(name, ring.cameras(np.roll(scene, shift, 1))[side])
    words = "rig.pto", "--exposure", "none"
    plain, bent = (made("stitch", *words, "--parallax", mode) for mode in ("none", "flow"))
    assert ring.distance(plain, bent) > 20
    viewer = view(*words, "--flat")
    for picture in bent, plain:
        viewer.press("o")
        expect(viewer, picture)


def edit(view, *words):
    viewer = view(*words or ["rig.pto"], "--flat", size=EDITING)
    viewer.press("l")
    viewer.await_title("seams")
    return viewer


def await_seam(viewer, x, y):
    """The seam is on a grid of 16 pixels of this window."""
    assert until(lambda: is_seam(viewer.screenshot()[y - 9:y + 9, x - 9:x + 9]).any(), seconds=10)


def drag_seam(viewer, x, y, drop=True):
    start = seam_column(is_seam(viewer.screenshot()), y)
    assert abs(start - x) > 24
    viewer.drag((start, y), (x, y), drop)
    await_seam(viewer, x, y)


def test_a_dragged_pin_is_saved_and_stitched_at_any_size(view):
    ring.write("b.png", ring.read("b.png") + 30)
    project = ("# mine\n" + ring.PROJECT + "v y1\n#hugin_blender enblend\n").replace("\n", "\r\n")
    Path("rig.pto").write_bytes(project.replace('n"a.png"', r'n"C:\pics\a.png"').encode())
    before = Path("rig.pto").read_bytes()
    options = "--exposure", "none", "--blend", "none"
    viewer = edit(view, "rig.pto", "--input-aspect", "5:4", *options)
    drag_seam(viewer, 464, 256, drop=False)
    viewer.desktop.xdotool("mousemove", 560, 256)
    await_seam(viewer, 560, 256)
    viewer.desktop.xdotool("mouseup", 1)
    viewer.await_title("1 pin, unsaved")
    assert is_pin(viewer.screenshot()[246:266, 550:570]).any()
    viewer.press("ctrl+s")
    viewer.await_title("1 pin |")

    after = Path("rig.pto").read_bytes()
    assert after.startswith(before)
    assert re.fullmatch(rb"#weft pin n0 N1 .*\r\n#weft format version1\r\n", after[len(before):])
    for width, cell in (256, 16), (1024, 4), (3000, 2):
        labels = stitched_labels("--width", width)
        near = labels[256 - cell:257 + cell, 560 - cell:561 + cell]
        assert set(near.flat) == {0, 1}, width

    viewer.resize(*SIZE)
    viewer.press("l")
    stitched = made("stitch", "rig.pto", *options)
    expect(viewer, stitched)  # once the notice has gone
    quit_with(viewer, "q")


def test_pins_are_moved_removed_and_undone(view):
    viewer = edit(view)
    states = [viewer.screenshot()]
    drag_seam(viewer, 560, 256)
    states.append(viewer.screenshot())
    viewer.drag((560, 256), (464, 240))
    await_seam(viewer, 464, 240)
    states.append(viewer.screenshot())
    drag_seam(viewer, 560, 384)
    viewer.await_title("2 pins")
    states.append(viewer.screenshot())
    assert is_seam(states[-1][231:249, 455:473]).any()
    viewer.desktop.xdotool("mousemove", 464, 240, "click", 3)
    viewer.await_title("1 pin,")
    assert until(lambda: not is_seam(viewer.screenshot()[231:249, 455:473]).any())
    for state in reversed(states):
        viewer.press("ctrl+z")
        expect(viewer, state, 2)
    quit_with(viewer, "q")
    assert Path("rig.pto").read_text() == ring.PROJECT


def test_a_pin_follows_the_pointer_in_perspective_on_a_turned_view(view):
    viewer = view("rig.pto", "--yaw", 170, "--width", 1024, size=EDITING)
    viewer.press("l")
    viewer.await_title("seams")
    viewer.drag((seam_column(is_seam(viewer.screenshot()), 256), 256), (511, 255))
    await_seam(viewer, 511, 255)
    quit_with(viewer, "w", "q")
    pin = re.search(r"#weft pin .* x(\S+) y(\S+) z(\S+)", Path("rig.pto").read_text())
    direction = [float(number) for number in pin.groups()]
    assert np.allclose(direction, (np.sin(np.radians(170)), 0, np.cos(np.radians(170))), atol=0.003)


@pytest.mark.parametrize("answer, pins", [("y", 1), ("n", 0)])
def test_quitting_with_unsaved_pins_asks(view, answer, pins):
    viewer = edit(view)
    drag_seam(viewer, 560, 256)
    viewer.press("q")
    viewer.await_title("save the pins?")
    assert (viewer.screenshot()[-40:] == 255).all(axis=2).sum() > 500
    viewer.press("Escape")
    viewer.await_title("unsaved", "H for help")
    viewer.process.send_signal(signal.SIGINT)
    viewer.await_title("save the pins?")
    quit_with(viewer, answer)
    assert Path("rig.pto").read_text().count("#weft pin") == pins


def test_pins_outlive_a_failed_save(view):
    viewer = edit(view)
    drag_seam(viewer, 560, 256)
    os.rename("rig.pto", "away.pto")
    viewer.press("q", "y", "Escape", "g")
    viewer.await_title("grey", "unsaved")
    os.rename("away.pto", "rig.pto")
    quit_with(viewer, "q", "y")
    assert "#weft pin" in Path("rig.pto").read_text()
    assert "weft: rig.pto: cannot open it" in viewer.close()


def test_a_video_pauses_steps_seeks_and_ends(view):
    frames = np.array([noise(60, 40, seed) for seed in range(120)])
    frames.tofile("in.raw")
    tool("ffmpeg", "-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "60x40", "-r", 10, "-i", "in.raw",
         "-c:v", "libx264rgb", "-qp", 0, "-g", 25, "in.mp4")
    viewer = view("in.mp4", "--paused", "--device", "cpu:scalar", size=(60, 40))
    viewer.await_title("frame 0 ", "paused", "cpu:scalar", " ms a frame")
    for keys, index in [("Right Right", 2), ("Up", 52), ("Left", 51), ("Down", 1), ("Down", 0),
                        ("End", 119), ("Left Left Left", 116)]:
        viewer.press(*keys.split())
        viewer.await_title(f"frame {index} ")
        expect(viewer, frames[index])
    viewer.press("space")
    viewer.await_title("frame 119 at 0:11.90, the end")
    viewer.press("space")
    viewer.await_title("playing")
    viewer.press("g")
    viewer.await_title("grey", "playing")
    viewer.press("c", "space")
    index = int(viewer.await_title("colour", "paused").split("frame ")[1].split()[0])
    assert index < 119
    expect(viewer, frames[index])
    quit_with(viewer, "q")


def test_a_rigs_videos_keep_their_offsets_and_pins_as_they_run(view):
    scenes = [ring.scene(seed=seed) for seed in range(60)]
    for index, name in enumerate(("a.raw", "b.raw")):
        np.array([ring.cameras(scene)[index] for scene in scenes[:2 * index] + scenes]).tofile(name)
    Path("rig.pto").write_text(ring.PROJECT + "#weft camera i1 offset0.2\n")
    viewer = edit(view, "rig.pto", "a.raw", "b.raw", "--raw", "bgr24:160x128@10", "--paused",
                  "--exposure", "none")
    drag_seam(viewer, 560, 256)
    viewer.press("Up", "Left")
    viewer.await_title("frame 49 ")
    await_seam(viewer, 560, 256)
    viewer.press("space")
    viewer.await_title("frame 59 ", "the end")
    await_seam(viewer, 560, 256)
    viewer.resize(*SIZE)
    viewer.press("l")
    expect(viewer, scenes[59], 2)


def test_a_stalled_pipe_holds_up_neither_the_window_nor_the_end(view):
    picture = noise(60, 40)
    source, sink = os.pipe()
    os.write(sink, 3 * picture.tobytes())
    viewer = view("--raw", "bgr24:60x40", "-", size=(60, 40), stdin=source)
    viewer.resize(180, 120)
    expect(viewer, picture.repeat(3, 0).repeat(3, 1))
    quit_with(viewer, "q")
    os.close(source), os.close(sink)


def test_a_calibrated_rig_is_saved_as_a_new_project(view, samples):
    for path in sorted((samples / "pano_railtracks").glob("*.[jJ][pP][gG]")):
        shutil.copy(path, f"shot-{path.name}")
    viewer = view(*sorted(Path().glob("shot-*")), "--width", 800, size=EDITING)
    viewer.press("l")
    viewer.await_title("seams")
    column = int(is_seam(viewer.screenshot())[256].argmax())
    viewer.drag((column, 256), (column + 20, 256))
    quit_with(viewer, "q", "y")
    assert "#weft pin" in Path("weft-view-1.pto").read_text()
    assert made("stitch", "weft-view-1.pto", "--width", 800).shape[1] == 800


@pytest.mark.parametrize("words, status, said", [
    ("", 2, "no input"),
    ("missing.png", 1, "missing.png: "),
    ("rig.pto a.png", 2, "it takes 2 inputs"),
    ("a.png --width 100", 2, "a.png: one input is shown as it is"),
])
def test_what_cannot_be_shown_is_named(desktop, panorama, words, status, said):
    assert said in weft("view", *words.split(), status=status, env=desktop.environment).stderr


def test_without_a_display_it_names_the_way_to_a_file(desktop, panorama):
    bare = {"PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": os.getcwd()}
    said = weft("view", "rig.pto", status=1, env=bare).stderr
    assert "no display" in said and "weft stitch" in said


def test_weft_needs_neither_the_viewer_nor_its_libraries(panorama):
    needed = tool("ldd", WEFT).stdout.decode()
    assert "libc.so" in needed and "libSDL" not in needed and "libGL" not in needed
    alone = shutil.copy(WEFT, "./weft")
    harness.run(alone, "stitch", "rig.pto", "-o", "out.png")
    assert "weft-view: " in harness.run(alone, "view", "rig.pto", status=1).stderr
