"""A car with four fisheyes over marked ground, whose axes are x right, y forward and z up."""

import cv2
import numpy as np

WIDTH, HEIGHT, FOV = 320, 240, 220
# x, y, height, heading to the right, and tilt downwards
CAR = [(0.1, 2, 0.7, 3, 20), (0, -2, 1, 178, 35), (-1, 0.5, 1.1, -85, 45), (1, 0.4, 1.2, 92, 50)]
HEIGHTS = np.array(CAR)[:, 2]
# Each mark's metres to the right of its camera, and ahead. The last lies past 90 degrees.
MARKS = [(-1.5, 1), (1.4, 0.8), (1, 2.5), (-0.8, 2.2), (0.1, 0.6), (0.3, 1.5), (2.5, -1.4)]


def axes_of(camera):
    """The rows are the camera's right, down and ahead."""
    heading, tilt = np.radians(camera[3:])
    right = [np.cos(heading), -np.sin(heading), 0]
    ahead = [np.sin(heading) * np.cos(tilt), np.cos(heading) * np.cos(tilt), -np.sin(tilt)]
    return np.array([right, np.cross(ahead, right), ahead])


def points_of(cameras=CAR, marks=MARKS, fov=FOV):
    """Rows of camera, u, v, x and y, as equidistant lenses see the marks."""
    rows = []
    for index, camera in enumerate(cameras):
        axes = axes_of(camera)
        for across, ahead in marks:
            offset = across * axes[0] + ahead * np.cross([0, 0, 1], axes[0]) - [0, 0, camera[2]]
            x, y, z = axes @ offset
            scale = np.degrees(np.arctan2(np.hypot(x, y), z)) * WIDTH / fov / np.hypot(x, y)
            rows.append([index, (WIDTH - 1) / 2 + scale * x, (HEIGHT - 1) / 2 + scale * y,
                         *(offset + camera[:3])[:2]])
    return np.array(rows)


def texture(x, y):
    return 128 + 50 * np.sin(2.5 * x + 1) + 40 * np.sin(2 * y + 0.3 * x)


def picture_of(camera):
    v, u = np.mgrid[:HEIGHT, :WIDTH] - np.array([HEIGHT - 1, WIDTH - 1])[:, None, None] / 2
    radius = np.hypot(u, v)
    angle = np.radians(radius * FOV / WIDTH)
    rays = np.dstack([u / radius, v / radius, 1 / np.tan(angle)]) @ axes_of(camera)
    rays *= np.sin(angle)[..., None]
    reach = camera[2] / np.maximum(-rays[..., 2], 1e-3)
    grey = texture(camera[0] + reach * rays[..., 0], camera[1] + reach * rays[..., 1])
    return np.dstack([grey.round().astype(np.uint8)] * 3)


def write_lens(path):
    focal = WIDTH / np.radians(FOV)
    lens = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    lens.write("K", np.array([[focal, 0, WIDTH / 2 - 0.5], [0, focal, HEIGHT / 2 - 0.5],
                              [0, 0, 1]]))
    lens.write("D", np.zeros(4))
    lens.release()


def csv_of(points, heading="camera,u,v,x,y\n", row="{0:.0f},{1},{2},{3},{4}\n"):
    return heading + "".join(row.format(*point) for point in points.round(6))
