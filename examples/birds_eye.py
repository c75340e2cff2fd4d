#!/usr/bin/env python3
"""Makes a car's bird's-eye view from OpenCV's fisheye intrinsics and marks on the ground.

ws.Rig.load would read the lenses' files too. This shows the way from numbers that a program holds.
"""

import argparse
import sys

import cv2
import numpy as np
import weftstitch as ws


def read_camera(lens_file: str, picture: np.ndarray) -> ws.Camera:
    storage = cv2.FileStorage(lens_file, cv2.FILE_STORAGE_READ)
    names = ("K", "D") if storage.getNode("K").isMap() else ("camera_matrix", "dist_coeffs")
    matrix, distortion = (storage.getNode(name).mat() for name in names)
    if matrix is None or distortion is None:
        sys.exit(f"{lens_file}: expected K and D, or camera_matrix and dist_coeffs")
    height, width = picture.shape[:2]
    return ws.Camera.from_opencv((width, height), matrix, distortion, fisheye=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--camera", nargs=2, action="append", required=True,
                        metavar=("LENS", "PICTURE"), help="once for each camera")
    parser.add_argument("--points", required=True, help="CSV under the heading camera,u,v,x,y")
    parser.add_argument("--metres", type=float, default=10, help="how much ground the view spans")
    parser.add_argument("--pixels", type=int, default=1000)
    parser.add_argument("-o", "--output", required=True)
    args = parser.parse_args()

    pictures, cameras = [], []
    for lens_file, name in args.camera:
        if (picture := cv2.imread(name)) is None:
            sys.exit(f"{name}: it cannot be read as a picture")
        pictures.append(picture)
        cameras.append(read_camera(lens_file, picture))
    points = np.loadtxt(args.points, delimiter=",", comments=("#", "camera"), encoding="utf-8-sig")
    rig = ws.Rig(cameras).solve_ground(points)
    for number, camera in enumerate(rig.cameras):
        print(f"camera {number} is {(rig.ground or 0) - camera.position[1]:.2f} m high")

    view = ws.View("ground", (args.pixels, args.pixels), extent=args.metres)
    stitcher = ws.Stitcher(rig, view, format="bgr")
    if not cv2.imwrite(args.output, stitcher(pictures)):
        sys.exit(f"{args.output}: it cannot be written")


if __name__ == "__main__":
    main()
