"""libweft-job: the cases of unit/test_job.c, and frames in flight in the command."""

import json
import os
import select
import subprocess
from pathlib import Path

import clips
import harness
import numpy as np
import pytest
import ring
from harness import WEFT, run, weft

pytestmark = pytest.mark.sanitize
FRAMES = 12
RAW = ("--raw", f"bgr24:{ring.CAMERA_WIDTH}x{ring.HEIGHT}@10")


@pytest.fixture(autouse=True)
def videos(panorama):
    """The second camera grows darker, so that each frame's exposure depends on earlier ones."""
    os.rename("rig.pto", "ring.pto")
    shots = [ring.cameras(ring.scene(seed=seed)) for seed in range(FRAMES)]
    np.array([shot[0] for shot in shots]).tofile("a.raw")
    np.uint8([shot[1] * (0.95 - 0.03 * index) for index, shot in enumerate(shots)]).tofile("b.raw")


@pytest.fixture(params=["cpu", "opencl", "cuda"])
def backend(request):
    if not any(name.startswith(request.param) for name in harness.devices()):
        pytest.skip(f"there is no {request.param} device")
    return request.param


def case(name, device="cpu"):
    result = run(WEFT.parent / "tests/unit/test_job", name, device)
    assert f"OK ] {name}".encode() in result.stdout


@pytest.mark.parametrize("name", [
    "a_run_writes_what_steps_render", "a_seek_gives_what_a_start_gives",
    "the_frame_outlasts_the_end_and_a_failed_seek", "cancelling_keeps_the_frames_so_far",
    "another_thread_may_close_it"])
def test_on_each_back_end(name, backend):
    case(name, backend)


@pytest.mark.parametrize("name", ["a_wait_for_a_pipe_can_be_cancelled",
                                  "an_output_that_nobody_reads_can_be_cancelled",
                                  "a_seek_just_past_the_end_fails",
                                  "wrong_arguments_are_refused"])
def test_on_the_host(name):
    case(name)


def test_a_rig_in_memory(panorama):
    case("a_rig_in_memory_is_copied")
    assert ring.distance(ring.read("from_memory.png"), panorama) <= 1


def test_calibration():
    from filming import film
    film(Path("dual"), "dual", 1024)
    case("it_calibrates_without_a_rig")
    weft("calibrate", "--lens", "dual-fisheye", "dual/cam0.png", "dual/cam1.png", "-o", "same.pto")
    assert Path("found.pto").read_text() == Path("same.pto").read_text()


def test_sound(tmp_path, monkeypatch):
    clips.enter(tmp_path, monkeypatch)
    clips.clip("early.mp4", 2.5, sound=clips.clicks(0, 2.5))
    clips.clip("late.mp4", 2, start=0.5)
    case("sound_follows_a_seek_and_steps")
    start = 0.5 + 0.1 + 6 / 30
    times = clips.stamps(clips.frames_of("sound.mp4"))
    assert len(times) == 51 and abs(times - (start + np.arange(51) / 30)[:, None]).max() < 0.002
    assert abs(clips.click_times("sound.mp4") + start - (1, 2)).max() < 1 / 60


def test_frames_in_flight_give_the_bytes_of_the_cpu(backend):
    words = ("stitch", "ring.pto", *RAW, "a.raw", "b.raw", "--start", 0.2)
    for name, device in [("blocking", "cpu:scalar"), ("overlapped", backend)]:
        weft(*words, "--device", device, "-o", f"{name}.raw", "--also", f"2:{name}_small.raw",
             "--stats", "stats.json", "--dump", name)
    for end in (".raw", "_small.raw", *(f"/{path.name}" for path in Path("blocking").iterdir())):
        assert Path(f"blocking{end}").read_bytes() == Path(f"overlapped{end}").read_bytes()
    stats = json.loads(Path("stats.json").read_text())
    assert stats["frames"] == FRAMES - 2
    assert 0 < stats["ms_per_frame"] <= stats["wall_ms_per_frame"]


def test_a_pipe_gets_each_frame_back_while_it_waits(backend):
    """A frame's successor tells where its time ends, so the reader itself is one frame behind."""
    frames = np.fromfile("a.raw", np.uint8).reshape(FRAMES, -1)
    words = [WEFT, "stitch", "ring.pto", *RAW, "-", "b.raw", "--device", backend, "-o", "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        received = 0
        for index, frame in enumerate(frames):
            process.stdin.write(frame.tobytes())
            process.stdin.flush()
            while received < index * ring.WIDTH * ring.HEIGHT * 3:
                assert select.select([process.stdout], [], [], 300)[0], f"frame {index} is held"
                data = os.read(process.stdout.fileno(), 1 << 20)
                assert data
                received += len(data)
        process.communicate()
    assert process.returncode == 0


def test_frames_in_flight_are_salvaged_when_an_input_fails(backend):
    for index in range(7):
        ring.write(f"shot{index}.png", ring.read("a.png"))
    Path("shot7.png").write_bytes(Path("a.png").read_bytes()[:200])
    counts = []
    for device in ("cpu:scalar", backend):
        said = weft("stitch", "ring.pto", "shot%d.png", "b.png", "--device", device, "-o",
                    "out.mp4", status=1).stderr
        assert "out.partial.mp4: it has the frames" in said and not Path("out.mp4").exists()
        counts.append(int(clips.probe("out.partial.mp4")["nb_frames"]))
        Path("out.partial.mp4").unlink()
    assert counts[0] == counts[1] >= 6


def test_a_failed_write_ends_the_frames_in_flight(backend):
    os.symlink("/dev/full", "full.raw")
    said = weft("stitch", "ring.pto", *RAW, "a.raw", "b.raw", "--device", backend, "-o", "full.raw",
                status=1).stderr
    assert said.startswith("weft: full.raw: ") and "No space" in said and said.count("\n") == 1
