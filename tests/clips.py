"""Clips whose every frame says when it is, and ways to look into them."""

import json
import shutil
import socket
import wave
from pathlib import Path

import numpy as np
from cache import made_once
from harness import tool, weft

WIDTH, HEIGHT, SAMPLES_A_SECOND = 64, 32, 48000
# Two cameras side by side that do not overlap: each half of the panorama is one input.
PROJECT = (f"p f2 w{2 * WIDTH} h{HEIGHT} v180\n"
           + "".join(f"i w{WIDTH} h{HEIGHT} f4 v90 y{yaw}\n" for yaw in (-45, 45)))
BITS = 16


def ffmpeg(*words, **options):
    return tool("ffmpeg", "-v", "error", "-y", *words, **options).stdout


def stamped(times):
    """Grey frames that show a time in milliseconds, as bars."""
    bits = np.rint(np.array(times) * 1000).astype(int)[:, None] >> np.arange(BITS) & 1
    return np.uint8(40 + 160 * bits).repeat(WIDTH // BITS, 1)[:, None].repeat(HEIGHT, 1)


def stamps(frames):
    """The time in each half of each frame of a panorama, or in each frame of one clip."""
    bars = frames[:, HEIGHT // 2, WIDTH // BITS // 2::WIDTH // BITS] > 120
    return bars.reshape(len(frames), -1, BITS) @ (1 << np.arange(BITS)) / 1000


def write_sound(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLES_A_SECOND, 0, "NONE", ""))
        file.writeframes(np.int16(np.clip(samples, -1, 1) * 32767).tobytes())


def clicks(start, seconds):
    """A click at each whole second of the scene."""
    time = start + np.arange(round(seconds * SAMPLES_A_SECOND)) / SAMPLES_A_SECOND
    return 0.8 * np.sin(2 * np.pi * 2000 * time) * (time % 1 < 0.004)


@made_once
def encoded_clip(folder, extension, seconds, rate, start, sound, options):
    frames = stamped(start + np.arange(round(seconds * rate)) / rate)
    wav = folder / "sound.wav"
    if sound is not None:
        write_sound(wav, sound)
    ffmpeg("-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{WIDTH}x{HEIGHT}", "-r", rate, "-i", "-",
           *([] if sound is None else ["-i", wav]), "-pix_fmt", "yuv420p", "-g", 25,
           *options, folder / f"clip{extension}", stdin=frames.tobytes())
    wav.unlink(missing_ok=True)


def clip(name, seconds, rate=30, start=0, sound=None, options=()):
    """Its frames show the scene's time, which is `start` at the first. It must be a single file."""
    extension = Path(name).suffix
    folder = encoded_clip(extension, seconds, rate, start, sound, list(options))
    shutil.copyfile(folder / f"clip{extension}", name)
    return name


def frames_of(path, width=2 * WIDTH):
    data = ffmpeg("-i", path, "-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "gray", "-")
    return np.frombuffer(data, np.uint8).reshape(-1, HEIGHT, width)


def sound_of(path):
    data = ffmpeg("-i", path, "-vn", "-ac", 1, "-ar", SAMPLES_A_SECOND, "-f", "f32le", "-")
    return np.frombuffer(data, np.float32)


def click_times(path):
    loud = np.flatnonzero(abs(sound_of(path)) > 0.3)
    first = float(probe(path, "a").get("start_time", 0))
    return first + loud[np.diff(loud, prepend=-10 ** 6) > 5000] / SAMPLES_A_SECOND


def probe(path, kind="v"):
    found = tool("ffprobe", "-v", "error", "-of", "json", "-show_streams", "-select_streams", kind,
                 path)
    return (json.loads(found.stdout)["streams"] or [{}])[0]


def copy(name, output, *words, **options):
    """Passes a clip through weft."""
    return weft("scale", name, "--down", 1, "--device", "cpu", *words, "-o", output, **options)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probing:
        probing.bind(("127.0.0.1", 0))
        return probing.getsockname()[1]


def enter(folder, monkeypatch):
    monkeypatch.chdir(folder)
    Path("rig.pto").write_text(PROJECT)
