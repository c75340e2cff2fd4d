"""The files that a project names: where they are sought, and what it may not name."""

import os
import pty
import socket
import subprocess
from pathlib import Path

import clips
import numpy as np
import pytest
from harness import WEFT, weft

pytestmark = pytest.mark.sanitize


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("day+1").mkdir()


def project(name, path="day+1/r.pto"):
    Path(path).write_text(f'p f2 w64 h32 v90\ni w64 h32 f4 v90 n"{name}"\n')
    return path


def times(*words):
    frames = weft("stitch", *words, "--pix-fmt", "gray", "-o", "-").stdout
    return list(clips.stamps(np.frombuffer(frames, np.uint8).reshape(-1, 32, 64)).ravel())


@pytest.mark.parametrize("name", ["a1.mp4+a+2.mp4", r"C:\clips\a1.mp4+C:\clips\a+2.mp4",
                                  "/gone/a1.mp4+/gone/a+2.mp4#0"])
def test_every_chapter_is_sought_beside_the_project(name):
    for path, start in ("day+1/a1.mp4", 1), ("day+1/a+2.mp4", 2), ("a+2.mp4", 9):
        clips.clip(path, 0.1, rate=10, start=start)
    assert times(project(name)) == [1, 2]
    os.remove("day+1/a1.mp4")
    said = weft("stitch", project(name), "-o", "-", status=1).stderr
    assert "a1.mp4" in said and "cannot open" in said


def test_moved_numbered_pictures_are_found():
    clips.clip("a.mp4", 0.2, rate=10)
    clips.ffmpeg("-i", "a.mp4", "day+1/shot%03d.png")
    assert times(project(r"D:\card\shot%03d.png")) == [0, 0.1]


@pytest.fixture
def terminal():
    ends = pty.openpty()
    yield os.ttyname(ends[1])
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("name, link", [
    ("{}", None), ("a.mp4+{}", None), ("{}#1", None),
    ("a.mp4+link.mp4", "link.mp4"), ("shot%02d.png", "shot07.png"),
    ("GH010042.MP4", "GH020042.MP4")])
def test_a_device_is_refused(terminal, name, link):
    for file in ("a.mp4", "GH010042.MP4"):
        Path("day+1", file).write_text("never opened")
    if link:
        Path("day+1", link).symlink_to(terminal)
    said = weft("stitch", project(name.format(terminal)), "-o", "o.png", status=1, timeout=60)
    assert "is not a file, but a device" in said.stderr


def test_a_socket_and_standard_input_are_refused():
    with socket.socket(socket.AF_UNIX) as listening:
        listening.bind("day+1/s.mp4")
        assert "but a socket" in weft("stitch", project("s.mp4"), "-o", "o.png", status=1).stderr
    for path in ("r.pto", "day+1/r.pto"):
        said = weft("stitch", project("-", path), "-o", "o.png", status=1).stderr
        assert "cannot name standard input" in said


FFCONCAT = "ffconcat version 1.0\nfile a.mp4\n"


@pytest.mark.parametrize("name, text", [
    ("list.mp4", FFCONCAT), ("a.mp4+list.mp4", FFCONCAT),
    ("list.mp4", "ID3\3\0\0\0\0\0\2\0\0" + FFCONCAT),
    ("list.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.mp4\n#EXT-X-ENDLIST\n"),
    ("list.mp4", '<?xml version="1.0"?>\n<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"/>')])
def test_a_playlist_is_refused(name, text):
    Path("day+1/a.mp4").write_text("never opened")
    Path("day+1/list.mp4").write_text(text)
    assert "is a playlist" in weft("stitch", project(name), "-o", "o.png", status=1).stderr


def test_a_playlist_may_be_named_after_the_project():
    clips.clip("a.mp4", 0.2, rate=10)
    Path("list.ffconcat").write_text(FFCONCAT)
    assert times(project("b.mp4"), "list.ffconcat") == [0, 0.1]


def test_a_fifo_is_read():
    os.mkfifo("day+1/pipe")
    words = ["stitch", project("pipe"), "--raw", "gray:64x32", "--device", "cpu", "-o", "o.raw"]
    with subprocess.Popen(["sh", "-c", "head -c 4096 /dev/zero >day+1/pipe"]) as feeder:
        try:
            assert subprocess.run([WEFT, *words], timeout=60).returncode == 0
        finally:
            feeder.kill()
    assert Path("o.raw").stat().st_size == 4096


def test_saved_offsets_on_other_recordings_get_a_warning():
    for name in "abcd":
        clips.clip(f"{name}.mp4", 0.3, rate=10)
    Path("r.pto").write_text('p f2 w128 h32 v180\ni w64 h32 f4 v90 y-45 n"a.mp4"\n'
                             'i w64 h32 f4 v90 y45 n"b.mp4"\n#weft camera i1 offset0.1\n')

    def said(*words):
        return weft("stitch", "r.pto", *words, "--frames", 1, "-o", "-").stderr

    assert said() == said("./a.mp4", Path("b.mp4").resolve()) == ""
    assert said("c.mp4", "d.mp4", "--sync", "timestamps") == ""
    for names in (("c.mp4", "d.mp4"), ("b.mp4", "a.mp4")):
        assert f"other recordings than {names[0]}" in said(*names)
    assert "--sync audio" in said("a.mp4", "d.mp4")


def test_a_projects_own_files_in_another_order_get_a_warning(panorama):
    def said(*names):
        return weft("stitch", "rig.pto", *names, "-o", "out.png").stderr

    assert "b.png: rig.pto names it for camera 1, but it is given for camera 0" in said(
        "b.png", "a.png")
    Path("c.png").write_bytes(Path("a.png").read_bytes())
    assert said("./a.png", "b.png") == said("b.png", "c.png") == said("b.png", "b.png") == ""


def test_a_message_keeps_accents_and_shows_other_bytes():
    Path("r.pto").write_bytes("i w64 h32 f0 v9é".encode() + b"\xe9\xc2\x9b\n")
    assert r"`v9é\xe9\xc2\x9b`" in weft("stitch", "r.pto", "-o", "o.png", status=1).stderr
