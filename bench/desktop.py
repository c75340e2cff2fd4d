"""A screen without a window manager, and a viewer on it: for the viewer's tests and benchmark."""

import os
import struct
import subprocess
import time
from pathlib import Path
from typing import Callable, TypeVar

import numpy as np

Result = TypeVar("Result")


def until(probe: Callable[[], Result], seconds: float = 30, pause: float = 0.01) -> Result:
    """The probe's first true result, or its last one."""
    deadline = time.monotonic() + seconds
    while not (result := probe()) and time.monotonic() < deadline:
        time.sleep(pause)
    return result


class Desktop:
    """An Xvfb of its own. `pixels` is its screen as it changes, in BGR."""

    def __init__(self, folder: Path, width: int, height: int) -> None:
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor",
             "-fbdir", str(folder), "-screen", "0", f"{width}x{height}x24"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self.server.stdout
        self.environment = os.environ | {"DISPLAY": f":{int(self.server.stdout.readline())}",
                                         "SDL_VIDEODRIVER": "x11"}
        dump = np.memmap(folder / "Xvfb_screen0", mode="r")
        header = struct.unpack(">20I", bytes(dump[:80]))  # of an XWD file
        start, stride = header[0] + 12 * header[19], header[12]
        self.pixels = dump[start:start + height * stride].reshape(height, -1, 4)[:, :width, :3]

    def xdotool(self, *words: object) -> str:
        return subprocess.run(["xdotool", *map(str, words)], env=self.environment, text=True,
                              errors="replace", capture_output=True, timeout=30).stdout.strip()

    def close(self) -> None:
        self.server.terminate()
        self.server.communicate()


class Viewer:
    """Runs a command that opens the viewer, and puts its window in the screen's corner."""

    def __init__(self, desktop: Desktop, *command: object, size: tuple[int, int],
                 stdin: int = subprocess.DEVNULL) -> None:
        self.desktop, self.size = desktop, size
        self.said: str | None = None
        self.process = subprocess.Popen(
            [*map(str, command), "--window", "{}x{}".format(*size)], stdin=stdin, text=True,
            stderr=subprocess.PIPE, env=desktop.environment)
        until(lambda: self.process.poll() is not None or self.find(), seconds=120)
        self.window = self.find()
        if not self.window:
            raise RuntimeError(f"no window came: {self.close()}")
        desktop.xdotool("windowmove", self.window, 0, 0, "mousemove", 1, 1)

    def find(self) -> str:
        return self.desktop.xdotool("search", "--name", "ms a frame")

    def title(self) -> str:
        return self.desktop.xdotool("getwindowname", self.window)

    def await_title(self, *parts: str) -> str:
        """A title is set after the picture that it describes is on the screen."""
        if not until(lambda: all(part in self.title() for part in parts)):
            raise AssertionError(f"the title lacks {parts}: {self.title()}")
        return self.title()

    def screenshot(self) -> np.ndarray:
        return np.array(self.desktop.pixels[:self.size[1], :self.size[0]])

    def press(self, *keys: str) -> None:
        self.desktop.xdotool("key", *keys)

    def drag(self, start: tuple[int, int], end: tuple[int, int], drop: bool = True) -> None:
        self.desktop.xdotool("mousemove", *start, "mousedown", 1, "mousemove", *end,
                             *(("mouseup", 1) if drop else ()))

    def resize(self, width: int, height: int) -> None:
        self.size = width, height
        self.desktop.xdotool("windowsize", self.window, width, height)

    def close(self) -> str:
        """Ends it if it still runs, and returns what it has said."""
        self.process.kill()
        self.said = self.said if self.said is not None else self.process.communicate()[1]
        return self.said


def is_seam(pixels: np.ndarray) -> np.ndarray:
    return (pixels == (0, 0, 255)).all(axis=-1)


def is_pin(pixels: np.ndarray) -> np.ndarray:
    return (pixels == (0, 255, 255)).all(axis=-1)
