"""The arithmetic of docs/edges.md in numpy, sharing nothing with the library."""

import numpy as np

# A format's sample type, the channels of a packed RGB pixel, and which of them is red.
RGB = {"rgb24": ("u1", 3, 0), "bgr24": ("u1", 3, 2), "rgba": ("u1", 4, 0), "bgra": ("u1", 4, 2),
       "rgb48le": ("<u2", 3, 0), "rgba64le": ("<u2", 4, 0), "bgr48le": ("<u2", 3, 2),
       "bgra64le": ("<u2", 4, 2)}
# A format's bits as stored, and the pixels across and down that share a pair of chroma samples.
PLANAR = {"gray": (8, None), "gray16le": (16, None), "yv12": (8, (2, 2)), "nv12": (8, (2, 2)),
          "p010le": (16, (2, 2))} | {
    f"yuv{name}p{suffix}": (bits, chroma)
    for name, chroma in {"420": (2, 2), "422": (2, 1), "444": (1, 1)}.items()
    for suffix, bits in {"": 8, "10le": 10, "16le": 16}.items()}
FORMATS = [*RGB, *PLANAR, "yuyv422", "uyvy422", "rgb210"]


def gray_of(red, green, blue):
    return (9792 * red + 19229 * green + 3747 * blue) >> 15


def random_frame(random, name, width, height):
    """A frame of the format, packed tight, and its grey."""
    if name in RGB:
        kind, channels, red = RGB[name]
        frame = random.integers(0, np.iinfo(kind).max + 1, (height, width, channels))
        top = frame >> 8 * (np.dtype(kind).itemsize - 1)
        return frame.astype(kind), gray_of(top[..., red], top[..., 1], top[..., 2 - red])
    if name in PLANAR:
        bits, chroma = PLANAR[name]
        extra = 2 * -(-width // chroma[0]) * -(-height // chroma[1]) if chroma else 0
        frame = random.integers(0, 1 << bits, width * height + extra)
        luma = frame[:width * height].reshape(height, width)
        return frame.astype("u1" if bits == 8 else "<u2"), luma >> bits - 8
    if name == "rgb210":
        rgb = random.integers(-512, 512, (3, height, width))
        words = rgb[0] & 1023 | (rgb[1] & 1023) << 10 | (rgb[2] & 1023) << 20 | 1 << 31
        return words.astype("<u4"), gray_of(*rgb.clip(0, 255))
    frame = random.integers(0, 256, (height, width + width % 2, 2))
    return frame.astype("u1"), frame[:, :width, int(name == "uyvy422")]


def correlate(picture, weights, border):
    reach = len(weights) // 2
    rows = np.pad(picture, ((reach, reach), (0, 0)), "constant" if border == "zero" else "edge")
    padded = np.pad(rows, ((0, 0), (reach, reach)),
                    {"clamp": "edge", "zero": "constant", "wrap": "wrap"}[border])
    height, width = picture.shape
    return sum(weight * padded[y:y + height, x:x + width]
               for (y, x), weight in np.ndenumerate(weights))


def floor_root(square):
    """Counts the whole numbers from 1 to 255 whose squares fit: no float takes part."""
    return np.searchsorted(np.arange(1, 256) ** 2, square, side="right")


def filtered(gray, stage="edges", blur=True, border="clamp"):
    picture = gray.astype(np.int64)
    if blur and stage != "gray":
        taps = [1, 2, 3, 4, 3, 2, 1]
        picture = correlate(picture, np.outer(taps, taps), border) >> 8
    if stage == "edges":
        along_x = np.outer([1, 2, 1], [-1, 0, 1])
        gx, gy = correlate(picture, along_x, border), correlate(picture, along_x.T, border)
        picture = floor_root(gx * gx + gy * gy)
    return picture.astype(np.uint8)
