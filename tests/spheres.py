"""Scenes that are a formula of the direction, so that any view of them is known exactly."""

import numpy as np


def rotation(yaw=0, pitch=0, roll=0):
    """Its rows are the axes of a camera with this pose."""
    (cy, cp, cr), (sy, sp, sr) = (f(np.radians([yaw, pitch, roll])) for f in (np.cos, np.sin))
    return (np.array([[cr, sr, 0], [-sr, cr, 0], [0, 0, 1]])
            @ np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
            @ np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]]))


def positions(width, height, chroma=False):
    """The pixels' coordinates, or those of 4:2:0 chroma that is sited as in H.264."""
    if chroma:
        return np.meshgrid(np.arange(0, width, 2.0), np.arange(0.5, height, 2))
    return np.meshgrid(np.arange(float(width)), np.arange(float(height)))


def unit(rays):
    return rays / np.linalg.norm(rays, axis=-1, keepdims=True)


def equirect_rays(width, height, chroma=False, **pose):
    x, y = positions(width, height, chroma)
    across, down = ((x + 0.5) / width - 0.5) * 2 * np.pi, ((y + 0.5) / height - 0.5) * np.pi
    rays = np.dstack([np.cos(down) * np.sin(across), np.sin(down), np.cos(down) * np.cos(across)])
    return rays @ rotation(**pose)


def flat_rays(width, height, hfov, chroma=False, **pose):
    x, y = positions(width, height, chroma)
    focal = np.full_like(x, width / 2 / np.tan(np.radians(hfov / 2)))
    return unit(np.dstack([x - (width - 1) / 2, y - (height - 1) / 2, focal])) @ rotation(**pose)


def waves(rays, component, rate):
    """Smooth, and unlike in each component and in opposite directions."""
    axes = np.roll([[0.8, 0.5, 0.3], [-0.4, 0.7, 0.6]], component, axis=1)
    return 128 + 50 * np.sin(rate * rays @ axes[0] + 1) + 50 * np.sin(rate * rays @ axes[1] + 2)


def planes_of(data, width, height, dtype=np.uint8):
    """Splits 4:2:0 frames into their three planes."""
    frames = np.frombuffer(data, dtype).reshape(-1, width * height * 3 // 2).astype(float)
    luma, u, v = np.split(frames, [width * height, width * height * 5 // 4], axis=1)
    return [luma.reshape(-1, height, width)] + [
        plane.reshape(-1, height // 2, width // 2) for plane in (u, v)]
