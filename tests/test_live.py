"""Live sources and sinks, against servers on this machine's loopback.

A live run leaves out what a busy machine cannot handle in time. So the cameras here never end, and
each test waits for what it expects to see, instead of counting frames or seconds.
"""

import contextlib
import itertools
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import clips
import numpy as np
import pytest
from clips import HEIGHT, SAMPLES_A_SECOND, WIDTH, clip, free_port, stamps
from harness import need, run, weft
from running import HANG_SECONDS, start, wait_until

QUICK = ["-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-g", 5]
CLIP_SECONDS = 20


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    need("ffmpeg")
    clips.enter(tmp_path, monkeypatch)


class Camera:
    """Sends a transport stream over TCP in real time, over and over, to whoever connects.

    It starts each connection with `backlog` seconds at once. While `playing` is None it sends
    nothing, and hangs up if it is told to.
    """

    def __init__(self, cleanup, name, backlog=0, hangs_up=False):
        self.playing, self.backlog, self.hangs_up = name, backlog, hangs_up
        self.server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        cleanup.callback(self.server.shutdown, socket.SHUT_RDWR)
        self.url = f"tcp://127.0.0.1:{self.server.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.server.accept()[0]
                threading.Thread(target=self.stream, args=[client], daemon=True).start()

    def stream(self, client):
        with client, contextlib.suppress(OSError):
            while self.playing or not self.hangs_up:
                if name := self.playing:
                    self.send(client, name)
                else:
                    time.sleep(0.05)

    def send(self, client, name):
        packets = np.fromfile(name, np.uint8).reshape(-1, 188)
        start = time.monotonic() - self.backlog
        parts = np.array_split(packets, 30 * CLIP_SECONDS)
        client.sendall(np.concatenate(parts[:30 * self.backlog + 1]).tobytes())
        for index in range(30 * self.backlog + 1, len(parts)):
            time.sleep(max(start + index / 30 - time.monotonic(), 0))
            if self.playing != name:
                return
            client.sendall(parts[index].tobytes())


def interrupt(process):
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=HANG_SECONDS)
    assert process.returncode == 0


def shown_times(process, width):
    """Yields the times that each grey frame on the process's standard output shows."""
    deadline = time.monotonic() + HANG_SECONDS
    while True:
        frame = process.stdout.read(HEIGHT * width)
        assert frame and time.monotonic() < deadline, "it never happened"
        yield stamps(np.frombuffer(frame, np.uint8).reshape(1, HEIGHT, width))[0]


@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_camera_that_stalls_and_whose_clock_jumps_rejoins(cleanup, hangs_up):
    steady = Camera(cleanup, clip("a.ts", CLIP_SECONDS, options=QUICK))
    shaky = Camera(cleanup, "a.ts", hangs_up=hangs_up)
    clip("after.ts", CLIP_SECONDS, start=30, options=[*QUICK, "-output_ts_offset", 5000])
    with open("said", "w") as log:
        process = start(cleanup, "stitch", "rig.pto", steady.url, shaky.url, "--device", "cpu",
                        "--pix-fmt", "gray", "-o", "-", stdout=subprocess.PIPE, stderr=log)
    frames, seen = shown_times(process, 2 * WIDTH), []

    def watch_until(condition):
        while not (seen and condition(np.array(seen))):
            seen.append(next(frames))

    def is_held(times):
        held = list(itertools.takewhile(lambda pair: pair[1] == times[-1, 1], times[::-1]))
        return len(held) > 15 and np.ptp(np.array(held)[:, 0]) > 0.5

    def has_said(words):
        return f"{shaky.url}: {words}" in Path("said").read_text()

    watch_until(lambda times: np.ptp(times, axis=0).min() > 0.3)
    shaky.playing = None
    watch_until(lambda times: is_held(times) and has_said("stalled"))
    shaky.playing = "after.ts"
    watch_until(lambda times: len(set(times[times[:, 1] >= 30, 1])) > 15 and has_said("is back"))
    interrupt(process)
    # Time runs forward, except where a camera starts its clip again.
    steps = np.diff(seen, axis=0)
    assert ((steps >= 0) | (steps < -1)).all()


def test_a_run_starts_at_the_present_and_not_with_what_was_buffered(cleanup):
    """The pictures are enlarged, so that decoding the backlog takes more than one frame's time."""
    larger = [*QUICK, "-vf", "scale=8*iw:8*ih:flags=neighbor"]
    camera = Camera(cleanup, clip("a.ts", CLIP_SECONDS, options=larger), backlog=8)
    process = start(cleanup, "scale", camera.url, "--down", 8, "--device", "cpu", "--pix-fmt",
                    "gray", "--frames", 1, "-o", "-", stdout=subprocess.PIPE)
    assert next(shown_times(process, WIDTH))[0] > 7.5


def has_motion_and_sound(path):
    """Whether a file that is still growing has 15 pictures and half a second of the tone."""
    def decode(*words):
        return run("ffmpeg", "-v", "quiet", "-i", path, *words, "-", status=None).stdout

    pictures = np.frombuffer(decode("-f", "rawvideo", "-pix_fmt", "gray"), np.uint8)
    if not pictures.size or len(np.unique(stamps(pictures.reshape(-1, HEIGHT, WIDTH)))) < 15:
        return False
    samples = np.frombuffer(decode("-ar", SAMPLES_A_SECOND, "-f", "f32le"), np.float32)
    return np.sum(abs(samples) > 0.1) > SAMPLES_A_SECOND / 2


@pytest.mark.parametrize("scheme", ["srt", "rtmp", "rtsp"])
def test_a_stream_goes_from_one_weft_to_another(cleanup, scheme):
    port = free_port(socket.SOCK_DGRAM if scheme == "srt" else socket.SOCK_STREAM)
    url = f"{scheme}://127.0.0.1:{port}" + {"srt": "", "rtmp": "/live/a", "rtsp": "/a"}[scheme]
    tone = 0.5 * np.sin(np.arange(CLIP_SECONDS * SAMPLES_A_SECOND) / 10)
    camera = Camera(cleanup, clip("a.ts", CLIP_SECONDS, sound=tone,
                                  options=[*QUICK, "-c:a", "aac", "-aac_coder", "fast"]))
    # Through a pipe, the receiver's output can be watched while it is written.
    os.mkfifo("pipe.ts")
    with open("out.ts", "wb") as output:
        copier = cleanup.enter_context(subprocess.Popen(["cat", "pipe.ts"], stdout=output))
        cleanup.callback(copier.kill)
    words = ["--down", 1, "--device", "cpu", "--codec-opt", "tune=zerolatency", "-o"]
    receiver, sender = start(cleanup, "scale", f"{url}?listen", *words, "pipe.ts"), None

    def has_arrived():
        nonlocal sender
        assert receiver.poll() is None
        # The sender fails to connect until the receiver listens.
        if not sender or sender.poll() is not None:
            assert not sender or b"cannot connect" in sender.stderr.read()
            sender = start(cleanup, "scale", camera.url, *words, url, stderr=subprocess.PIPE)
        return Path("out.ts").stat().st_size and has_motion_and_sound("out.ts")

    wait_until(has_arrived)
    interrupt(receiver)


def test_a_run_ends_when_its_camera_has_hung_up(cleanup):
    camera = Camera(cleanup, clip("a.ts", CLIP_SECONDS, options=QUICK), hangs_up=True)
    process = start(cleanup, "scale", camera.url, "--down", 1, "--device", "cpu", "--pix-fmt",
                    "gray", "-o", "-", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    next(shown_times(process, WIDTH))
    camera.playing = None
    assert b"has hung up" in process.communicate(timeout=HANG_SECONDS)[1]
    assert process.returncode == 0


def test_nobody_there_is_an_error_that_names_the_url():
    url = f"tcp://127.0.0.1:{free_port()}"
    assert f"{url}: cannot connect" in weft("scale", url, "--down", 1, "-o", "out.mp4",
                                            status=1).stderr


def test_a_camera_that_comes_back_at_another_size_is_used_again(cleanup):
    camera = Camera(cleanup, clip("a.ts", CLIP_SECONDS, options=QUICK), hangs_up=True)
    clip("b.ts", CLIP_SECONDS, start=30, options=[*QUICK, "-vf", "scale=2*iw:2*ih:flags=neighbor"])
    process = start(cleanup, "scale", camera.url, "--down", 1, "--device", "cpu", "--pix-fmt",
                    "gray", "-o", "-", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    frames, later = shown_times(process, WIDTH), set()
    next(frames)
    camera.playing = "b.ts"
    while len(later) < 10:
        later |= {time for time in next(frames) if time >= 30}
    process.send_signal(signal.SIGINT)
    assert b"changes to 128x64, and is scaled" in process.communicate(timeout=HANG_SECONDS)[1]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_live_run_may_be_ended_by_any_signal_that_asks(cleanup, number):
    camera = Camera(cleanup, clip("a.ts", CLIP_SECONDS, options=QUICK))
    process = start(cleanup, "scale", camera.url, "--down", 1, "--device", "cpu", "-o", "out.mp4",
                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    wait_until(lambda: any(path.stat().st_size for path in Path().glob("out.partial.mp4")))
    process.send_signal(number)
    assert process.wait(HANG_SECONDS) == 0 and int(clips.probe("out.mp4")["nb_frames"]) > 0
    assert not Path("out.partial.mp4").exists()


def test_a_url_that_only_mentions_listening_keeps_its_timeout(cleanup):
    """The server accepts the connection and never answers."""
    server = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    url = f"http://127.0.0.1:{server.getsockname()[1]}/listen.ts?listener=7"
    assert "no answer came" in clips.copy(url, "out.mp4", status=1, timeout=HANG_SECONDS).stderr
