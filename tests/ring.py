"""A small rig whose right panorama is known to the pixel, for the tests of the commands."""

import cv2
import numpy as np

WIDTH, HEIGHT, CAMERA_WIDTH = 256, 128, 160
# Equirectangular lenses that differ only in yaw: each picture is a cut from the panorama.
PROJECT = f"""p f2 w{WIDTH} h{HEIGHT} v360 n"TIFF_m c:LZW r:CROP"
m i0
i w{CAMERA_WIDTH} h{HEIGHT} f4 v225 y-90 p0 r0 n"a.png"
i w{CAMERA_WIDTH} h{HEIGHT} f4 v=0 y90 p0 r0 n"b.png"
"""


def scene(width=WIDTH, height=HEIGHT, seed=1):
    """Soft blobs in BGR, far from black and white, that continue across the join."""
    blobs = np.random.default_rng(seed).uniform(60, 200, (height // 16, width // 16, 3))
    wide = cv2.resize(np.tile(blobs, (1, 3, 1)), (3 * width, height), interpolation=cv2.INTER_CUBIC)
    return wide[:, width:2 * width].round().astype(np.uint8)


def cameras(panorama):
    margin = (CAMERA_WIDTH - WIDTH // 2) // 2
    return [
        np.roll(panorama, margin - start, axis=1)[:, :CAMERA_WIDTH] for start in (0, WIDTH // 2)]


def make(folder):
    """Writes rig.pto, a.png and b.png, and returns the panorama."""
    panorama = scene()
    (folder / "rig.pto").write_text(PROJECT)
    for name, picture in zip("ab", cameras(panorama)):
        write(folder / f"{name}.png", picture)
    return panorama


def write(path, picture):
    assert cv2.imwrite(str(path), picture)


def read(path):
    picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    assert picture is not None, f"{path} is not a picture"
    return picture


def distance(one, other):
    """The largest difference between two pictures of one shape."""
    assert one.shape == other.shape
    return int(np.abs(one.astype(int) - other).max())
