"""seeds.py NAME FOLDER: writes the first inputs of a fuzzer that needs a start."""

import json
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import camera_files as files  # noqa: E402
from camera_files import (  # noqa: E402
    X5, gpmf, gpmf_device, insta360, jpeg, mp4, with_gpmf, with_track)


def insta360_files():
    times = [10**6 + step * 33333 for step in range(-1, 4)]
    packed = b"".join(files.packed_sample(time, (-1, 0, 0), (1, 2, 3)) for time in times)
    plain = b"".join(struct.pack("<Q6d", time // 1000, 0, 0, 1, 1, 2, 3) for time in times)
    clock = {24: 10**6, 25: 21.2, 27: {1: 5376, 2: 5376, 3: 5312, 4: 5312}, 28: 1.6, 64: 2, 80: 1}
    v6 = "_2_4300_4290_{}_2690_0_0_90_0_0_0_0.2_2_-3" + "_0" * 10 + "_10752_5376_113"
    nano = json.dumps({"offset": files.NANO_V1, "gx": 0.1, "gy": 0.9, "gz": -0.3})
    yield insta360(mp4(4, 4, 3, tracks=2), X5 | clock | {68: 5},
                   {3: packed, 4: files.exposures(times, 0.004)}, directory=True)
    yield insta360(mp4(4, 4, 3), {2: "Insta360 ONE X2", 53: X5[53], 24: 1000}, {3: plain})
    yield insta360(jpeg(16, 8), {2: X5[2], 14: packed[:20], 62: 1,
                                 111: "2" + v6.format(2680) + v6.format(8060) + "_0"})
    yield insta360(jpeg(16, 8), nano)
    yield files.insta360_nano(jpeg(16, 8), nano)


def gopro_files():
    def payloads(**data):
        return [gpmf_device("Hero6", gpmf(STMP=("J", n * 10**6), SHUT=("f", 0.1), SROT=("f", 8)), *(
            gpmf(STMP=("J", n * 10**6), TSMP=("L", 2 * n + 2), SCAL=("s", 9), ORIN="YxZ",
                 **{key: ("s", row, row)}) for key, row in data.items())) for n in range(3)]

    settings = gpmf_device("Settings", gpmf(EISE="Y"))
    yield with_track(with_gpmf(mp4(8, 4, 3), settings), "gpmd",
                     payloads(GYRO=(1, 2, 3), ACCL=(4, 5, 6)), 1)
    yield with_track(mp4(8, 4, 3), "gpmd", payloads(CORI=(9, 1, 2, 3), GRAV=(0, 9, 0)), 1)
    yield with_track(mp4(25, 8, 3, tracks=2), "gpmd", payloads(GYRO=(1, 2, 3)), 1)
    yield with_gpmf(jpeg(16, 16), files.fusion_calibration() + payloads(ACCL=(1, 2, 9))[0])
    yield with_gpmf(mp4(4, 4, 3), files.fusion_calibration((4, 3104)))


def other_files():
    table = files.theta_table([(1, 2, 3, 10**7 * step) for step in range(3)], "<")
    camm = [files.camm(0, 0, 0.1, 0), files.camm(1, 1, 10**7), files.camm(0, 0, 0.2, 0.1)]
    yield files.with_user_data(files.theta(mp4(8, 4, 3), 2, 5, 5), RDTA=table, RDTB=table,
                               RDTG=files.theta_table([(0,), (33333333,)], ">"))
    yield files.with_user_data(files.theta(mp4(8, 4, 3), 3, 5, 5), RDT5=files.words(2) + b"\1" * 68)
    yield files.with_xmp(files.theta(jpeg(16, 8), 1, 5, 5), 'equirectangular PosePitchDegrees="5"')
    yield files.gear360(jpeg(16, 8), 5, 5)
    yield with_track(mp4(8, 4, 3), "camm", camm, 1)
    yield with_track(files.theta(mp4(8, 4, 3), 1, 5, 5), "camm",
                     [files.camm(2, 1, 2, 3) + files.camm(3, 0, 9, 0)], 1)
    yield with_track(mp4(4, 4, 3, tracks=2), "djmd", [files.protobuf({1: {4: {1: 10**7}}})], 1)


def motion_files():
    table = b"t,gx,gy,gz,ax,ay,az\n0,1,2,3,4,5,6\n2,1.5,2,3,,,\n1,1,2,3,4,5,6\n"
    yield table
    yield (b"GYROFLOW IMU LOG\norientation,YxZ\ntscale,0.001\ngscale,0.1\nascale,0.5\n"
           b"frame_readout_time,15\nframe_readout_direction,1\n" + table)


SEEDS = {"telemetry": [insta360_files, gopro_files, other_files], "motion_file": [motion_files]}

if __name__ == "__main__":
    for writer in SEEDS.get(sys.argv[1], []):
        for index, data in enumerate(writer()):
            Path(sys.argv[2], f"{writer.__name__}-{index}").write_bytes(data)
