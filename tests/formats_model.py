"""Pixel formats, and the arithmetic of docs/scale.md, in numpy, sharing nothing with the library.

A picture is a list of components, each an array of integers on its own grid: R, G, B, A or Y, U, V.
"""

import numpy as np

# Bits, the components in the order of their bytes, and how much narrower and lower chroma is.
FORMATS = {
    "gray": (8, "y", None), "gray16le": (16, "y", None), "rgb24": (8, "rgb", None),
    "bgr24": (8, "bgr", None), "rgb48le": (16, "rgb", None), "rgba": (8, "rgba", None),
    "bgra": (8, "bgra", None), "rgba64le": (16, "rgba", None), "rgb210": (10, "rgba", None),
    "bgr48le": (16, "bgr", None), "bgra64le": (16, "bgra", None),
    "yuyv422": (8, "yuyv", (2, 1)), "uyvy422": (8, "uyvy", (2, 1)), "yv12": (8, "y v u", (2, 2)),
    "nv12": (8, "y uv", (2, 2)), "p010le": (10, "y uv", (2, 2)),
} | {f"yuv{name}p{suffix}": (bits, "y u v", chroma)
     for name, chroma in {"420": (2, 2), "422": (2, 1), "444": (1, 1)}.items()
     for suffix, bits in {"": 8, "10le": 10, "16le": 16}.items()}


def letters(name):
    return [letter for letter in "rgbayuv" if letter in FORMATS[name][1]]


def shapes(name, width, height):
    narrow, low = FORMATS[name][2] or (1, 1)
    return [(-(-height // low), -(-width // narrow)) if letter in "uv" else (height, width)
            for letter in letters(name)]


def random_picture(random, name, width, height):
    """Alpha is in patches of transparent, opaque and anything."""
    top = 1 << FORMATS[name][0]
    picture = [random.integers(0, top, shape) for shape in shapes(name, width, height)]
    if len(picture) == 4:
        kinds = np.kron(random.integers(0, 3, (height // 9 + 1, width // 70 + 1)), np.ones((9, 70)))
        picture[3] = np.choose(kinds[:height, :width].astype(int), [0, top - 1, picture[3]])
    return [part - 512 for part in picture[:3]] + [picture[3] & 1] if name == "rgb210" else picture


def pack(name, picture):
    bits, order, _ = FORMATS[name]
    parts = dict(zip(letters(name), picture))
    if name == "rgb210":
        words = sum((parts[letter] & 1023) << 10 * at for at, letter in enumerate("rgb"))
        return (words | parts["a"] << 31).astype("<u4").ravel()
    if name.endswith("422"):
        luma = np.pad(parts["y"], ((0, 0), (0, parts["y"].shape[1] % 2)), "edge")
        parts = parts | {"y": luma[:, ::2], "Y": luma[:, 1::2]}
        order = "Y".join(order.rsplit("y", 1))
    planes = [np.dstack([parts[letter] for letter in plane]).ravel() for plane in order.split()]
    return (np.concatenate(planes) << (6 if name == "p010le" else 0)).astype(
        "u1" if bits == 8 else "<u2")


def unpack(name, data, width, height):
    """Finds where pack() puts each sample, by packing their numbers."""
    bits = FORMATS[name][0]
    if name == "rgb210":
        words = np.frombuffer(data, "<u4").reshape(height, width).astype(int)
        return [(((words >> 10 * at) + 512) & 1023) - 512 for at in range(3)] + [words >> 31]
    sizes = shapes(name, width, height)
    ends = np.cumsum([rows * columns for rows, columns in sizes])

    def split(flat):
        return [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), sizes)]

    shift = 6 if name == "p010le" else 0
    layout = sum((pack(name, split(np.arange(ends[-1]) >> byte & 255)).astype(int) >> shift) << byte
                 for byte in (0, 8, 16))
    values = np.zeros(ends[-1], int)
    values[layout] = np.frombuffer(data, "u1" if bits == 8 else "<u2") >> shift
    return split(values)


def divide(sums, weights, rounding):
    weights = np.maximum(weights, 1)
    return np.sign(sums) * ((2 * abs(sums) + weights * (rounding == "nearest")) // (2 * weights))


def block_sums(values, factor):
    rows = np.add.reduceat(values, np.arange(0, values.shape[0], factor), 0)
    return np.add.reduceat(rows, np.arange(0, values.shape[1], factor), 1)


def tap_sums(values, shape, wrap):
    for axis, length in enumerate(shape):
        near = np.arange(length) // 2
        far = near + 2 * (np.arange(length) % 2) - 1
        values = 3 * values.take(near, axis) + values.take(
            far, axis, mode="wrap" if wrap and axis else "clip")
    return values


def scaled(name, picture, factor, rounding="nearest", alpha="weighted", wrap=False, size=None):
    """A factor of 0 scales up, to the width and height in `size`."""
    def sums(values, index):
        return (block_sums(values, factor) if factor
                else tap_sums(values, shapes(name, *size)[index], wrap))

    def mean(index, weights):
        return divide(sums(picture[index] * weights, index), sums(weights, index), rounding)

    plain = [mean(index, np.ones_like(part)) for index, part in enumerate(picture)]
    alpha, full = ("mask", 1) if name == "rgb210" else (alpha, (1 << FORMATS[name][0]) - 1)
    if len(picture) < 4 or alpha == "plain":
        return plain
    if alpha == "strict":
        return plain[:3] + [full * (sums(full - picture[3], 3) == 0)]
    weights = picture[3] if alpha == "weighted" else np.minimum(picture[3], 1)
    return [mean(index, weights) for index in range(3)] + [
        plain[3] if alpha == "weighted" else full * (sums(weights, 3) > 0)]


KR_KB = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}


def yuv_of(rgb, matrix, full_range, bits=8):
    """From R, G and B of 0 to 1 to code values that are not rounded."""
    red, blue = KR_KB[matrix]
    luma = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2]
    chroma = [(rgb[2] - luma) / (2 - 2 * blue), (rgb[0] - luma) / (2 - 2 * red)]
    unit = 1 << bits - 8
    if full_range:
        top = (1 << bits) - 1
        return [luma * top] + [part * top + 128 * unit for part in chroma]
    return [(219 * luma + 16) * unit] + [(224 * part + 128) * unit for part in chroma]
