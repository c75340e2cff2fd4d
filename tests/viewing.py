"""What the tests of the viewer share."""

import numpy as np
import ring
from desktop import until
from harness import weft


def expect(viewer, picture, tolerance=0):
    picture = picture if picture.ndim == 3 else np.dstack([picture] * 3)
    until(lambda: ring.distance(viewer.screenshot(), picture) <= tolerance, seconds=10)
    assert ring.distance(viewer.screenshot(), picture) <= tolerance, viewer.title()


def quit_with(viewer, *keys):
    viewer.press(*keys)
    assert viewer.process.wait(20) == 0, viewer.close()


def made(*words):
    weft(*words, "-o", "made.png")
    return ring.read("made.png")
