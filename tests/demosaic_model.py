"""The arithmetic of docs/demosaic.md on whole pictures, sharing nothing with the kernels."""

import numpy as np

HALO = 16


def at(plane, dx, dy):
    """Wraps round, which spoils only the halo."""
    return np.roll(plane, (-dy, -dx), (0, 1))


def mean(a, b):
    return (a + b + 1) >> 1


def across(plane, dx, dy):
    return mean(at(plane, -dx, -dy), at(plane, dx, dy))


def clamp(plane):
    return np.clip(plane, 0, 65535)


def nearest(plane, measured):
    """The mean over the nearest sites that measured red, or blue."""
    diagonal = mean(across(plane, 1, 1), across(plane, 1, -1))
    return np.select([measured, at(measured, 1, 0), at(measured, 0, 1)],
                     [plane, across(plane, 1, 0), across(plane, 0, 1)], diagonal)


def bilinear(mosaic, sites):
    green = np.where(sites[1], mosaic, mean(across(mosaic, 1, 0), across(mosaic, 0, 1)))
    return np.dstack([nearest(mosaic, sites[0]), green, nearest(mosaic, sites[2])])


def candidate(mosaic, sites, dx, dy):
    estimate = across(mosaic, dx, dy) + mosaic // 2 - across(mosaic, 2 * dx, 2 * dy) // 2
    green = np.where(sites[1], mosaic, clamp(estimate))
    red, blue = (clamp(green + nearest(mosaic, own) - nearest(green, own)) for own in sites[::2])
    return np.dstack([red, green, blue])


def lab(picture):
    weights = np.array([[6966, 23436, 2366], [10152, -15552, 5400], [3576, 11115, -14691]])
    return (np.sign(weights) * (picture[:, :, None, :] * abs(weights) >> 16)).sum(-1)


def distances(colours, dx, dy):
    apart = colours - at(colours, dx, dy)
    return np.dstack([abs(apart[..., 0]), apart[..., 1] ** 2 + apart[..., 2] ** 2])


def square(radius):
    return [(dx, dy) for dx in range(-radius, radius + 1) for dy in range(-radius, radius + 1)]


def ahd(mosaic, sites, radius, stages):
    h, v = candidate(mosaic, sites, 1, 0), candidate(mosaic, sites, 0, 1)
    labs = lab(h), lab(v)
    tolerance = np.minimum(np.maximum(distances(labs[0], -1, 0), distances(labs[0], 1, 0)),
                           np.maximum(distances(labs[1], 0, -1), distances(labs[1], 0, 1)))
    slight = labs[0][..., 0] * 655 >> 16
    tolerance = np.maximum(tolerance, np.dstack([slight, slight ** 2]))
    counts = [sum((distances(colours, *step) <= tolerance).all(-1) for step in square(radius))
              for colours in labs]
    lead = sum(at(counts[0] - counts[1], *step) for step in square(1))
    unit = 65535 // len(square(radius))
    stages.update(green_h=h[..., 1], green_v=v[..., 1], candidate_h=h, candidate_v=v,
                  homogeneity_h=counts[0] * unit, homogeneity_v=counts[1] * unit,
                  direction=np.select([lead > 8, lead < -8], [0, 65535], 32768))
    return np.select([lead[..., None] > 8, lead[..., None] < -8], [h, v], mean(h, v))


def median_pass(picture, sites):
    result = picture.copy()
    for channel in 0, 2:
        halves = (picture[..., channel] - picture[..., 1]) >> 1
        way = np.sort([at(halves, *step) for step in square(1)], 0)[4] - halves
        result[..., channel] += np.where(sites[channel], 0, 2 * way)
        result[..., 1] -= np.where(sites[channel], way, 0)
    return clamp(result)


def stages_of(mosaic, pattern, method="ahd", radius=1, passes=1):
    """The result for a 16-bit mosaic, and each intermediate picture by its name."""
    padded = np.pad(mosaic.astype(np.int64), HALO, "reflect")
    rows, columns = np.indices(padded.shape) % 2
    colours = np.array(list(pattern))[2 * rows + columns]
    sites = [colours == colour for colour in "rgb"]
    stages = {}
    picture = ahd(padded, sites, radius, stages) if method == "ahd" else bilinear(padded, sites)
    stages["before_median"] = picture
    for _ in range(passes):
        picture = median_pass(picture, sites)
    stages["result"] = picture
    return {name: stage[HALO:-HALO, HALO:-HALO] for name, stage in stages.items()}
