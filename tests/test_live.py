"""Live sources and sinks, against servers on this machine's loopback."""

import socket
import statistics
import subprocess
import threading
import time
from pathlib import Path

import clips
import numpy as np
import pytest
from clips import clip, frames_of, free_port, stamps
from harness import WEFT, need, weft

QUICK = ["-c:v", "libx264", "-tune", "zerolatency", "-g", 5]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    need("ffmpeg")
    clips.enter(tmp_path, monkeypatch)


def serve(*connections):
    """For each connection, a list of pauses and transport streams, with their seconds."""
    server = socket.create_server(("127.0.0.1", 0))

    def send():
        for steps in connections:
            with server.accept()[0] as client:
                for name, seconds in steps:
                    data, start = Path(name).read_bytes() if name else bytes(), time.monotonic()
                    for part in range(100):
                        try:
                            first, end = len(data) * part // 100, len(data) * (part + 1) // 100
                            client.sendall(data[first:end])
                        except OSError:
                            return
                        time.sleep(max(start + seconds * (part + 1) / 100 - time.monotonic(), 0))
        server.close()

    threading.Thread(target=send, daemon=True).start()
    return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_camera_that_stalls_and_whose_clock_jumps_rejoins(hangs_up):
    steady = serve([(clip("a.ts", 14, options=QUICK), 14)])
    before = clip("before.ts", 3, options=QUICK), 3
    after = clip("after.ts", 8, start=30, options=[*QUICK, "-output_ts_offset", 5000]), 8
    pause = (None, 1.5)
    shaky = serve([before], [pause, after]) if hangs_up else serve([before, pause, after])
    said = weft("stitch", "rig.pto", steady, shaky, "--frames", 240, "-o", "out.mkv").stderr
    times = stamps(frames_of("out.mkv"))
    assert f"{shaky}: stalled" in said and f"{shaky}: is back" in said
    assert len(times) == 240 and (np.diff(times, axis=0) >= 0).all()
    held = times[times[:, 1] == statistics.mode(times[:, 1])]
    assert len(held) > 15 and np.ptp(held[:, 0]) > 0.5 and np.ptp(times[times[:, 1] >= 30, 1]) > 1


@pytest.mark.parametrize("scheme", ["srt", "rtmp", "rtsp"])
def test_a_stream_goes_from_one_weft_to_another(scheme):
    port = free_port(socket.SOCK_DGRAM if scheme == "srt" else socket.SOCK_STREAM)
    url = f"{scheme}://127.0.0.1:{port}" + {"srt": "", "rtmp": "/live/a", "rtsp": "/a"}[scheme]
    camera = clip("a.ts", 12, sound=clips.clicks(0, 12), options=[*QUICK, "-c:a", "aac"])
    words = [WEFT, "scale", f"{url}?listen", "--down", "1", "--frames", "45", "-o", "out.mp4"]
    receiver = subprocess.Popen(words)
    try:
        for _ in range(10):
            sender = weft("scale", serve([(camera, 12)]), "--down", 1, "--frames", 200, "-o", url,
                          status=None)
            if "cannot connect" not in sender.stderr:
                break
        assert receiver.wait(30) == 0
    finally:
        receiver.kill()
    times = stamps(frames_of("out.mp4", clips.WIDTH))[:, 0]
    assert len(times) == 45 and np.ptp(times) > 0.5 and len(clips.click_times("out.mp4")) >= 1


def test_nobody_there_is_an_error_that_names_the_url():
    url = f"tcp://127.0.0.1:{free_port()}"
    assert f"{url}: cannot connect" in weft("scale", url, "--down", 1, "-o", "out.mp4",
                                            status=1).stderr
