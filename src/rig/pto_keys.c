#include "rig/pto_keys.h"

#define AT(member) offsetof(WeftCamera, member)
#define ANY -1e9, 1e9

const CameraKey camera_keys[CAMERA_NUMBERS] = {
    {"v", AT(hfov), KEY_OF_LENS, 1e-6, 3600},
    {"y", AT(yaw), KEY_OF_SHOT, ANY},
    {"p", AT(pitch), KEY_OF_SHOT, ANY},
    {"r", AT(roll), KEY_OF_SHOT, ANY},
    {"a", AT(distortion[0]), KEY_OF_LENS, ANY},
    {"b", AT(distortion[1]), KEY_OF_LENS, ANY},
    {"c", AT(distortion[2]), KEY_OF_LENS, ANY},
    {"d", AT(shift[0]), KEY_OF_LENS, ANY},
    {"e", AT(shift[1]), KEY_OF_LENS, ANY},
    {"g", AT(shear[0]), KEY_OF_LENS, ANY},
    {"t", AT(shear[1]), KEY_OF_LENS, ANY},
    {"TrX", AT(translation[0]), KEY_OF_SHOT, ANY},
    {"TrY", AT(translation[1]), KEY_OF_SHOT, ANY},
    {"TrZ", AT(translation[2]), KEY_OF_SHOT, ANY},
    {"Tpy", AT(plane[0]), KEY_OF_SHOT, ANY},
    {"Tpp", AT(plane[1]), KEY_OF_SHOT, ANY},
    {"Eev", AT(exposure), KEY_OF_SHOT, -100, 100},
    {"Er", AT(balance[0]), KEY_OF_SHOT, 1e-6, 1e6},
    {"Eb", AT(balance[1]), KEY_OF_SHOT, 1e-6, 1e6},
    {"Va", AT(vignetting[0]), KEY_OF_VIGNETTING, ANY},
    {"Vb", AT(vignetting[1]), KEY_OF_VIGNETTING, ANY},
    {"Vc", AT(vignetting[2]), KEY_OF_VIGNETTING, ANY},
    {"Vd", AT(vignetting[3]), KEY_OF_VIGNETTING, ANY},
    {"Vx", AT(vignetting_shift[0]), KEY_OF_LENS, ANY},
    {"Vy", AT(vignetting_shift[1]), KEY_OF_LENS, ANY},
};
