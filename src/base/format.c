/* The table of pixel formats. */
#include "base/util.h"

#include <string.h>
#include <strings.h>
#include <weft/image.h>

/* clang-format off */
#define SINGLE(name, model, depth, bytes) \
    {name, model, depth, bytes, 0, 0, 0, 1, 1, {{0, 0, bytes}}, 0}
#define MIPI(name, depth) \
    {name, WEFT_MODEL_BAYER, depth, 1, 0, 0, 0, 1, 1, {{0, 0, 1}}, 8 / ((depth) - 8)}
#define PACKED_RGB(name, bytes, count, red, blue) \
    {name, WEFT_MODEL_RGB, 8 * (bytes), bytes, 0, 0, 0, 1, count, \
     {{0, (red) * (bytes), (count) * (bytes)}, {0, bytes, (count) * (bytes)}, \
      {0, (blue) * (bytes), (count) * (bytes)}, {0, 3 * (bytes), (count) * (bytes)}}, 0}
#define PACKED_422(name, y, u, v) \
    {name, WEFT_MODEL_YUV, 8, 1, 0, 1, 0, 1, 3, {{0, y, 2}, {0, u, 4}, {0, v, 4}}, 0}
#define PLANAR(name, depth, bytes, shift_x, shift_y, u, v) \
    {name, WEFT_MODEL_YUV, depth, bytes, 0, shift_x, shift_y, 3, 3, \
     {{0, 0, bytes}, {u, 0, bytes}, {v, 0, bytes}}, 0}
#define SEMI_PLANAR(name, depth, bytes) \
    {name, WEFT_MODEL_YUV, depth, bytes, 8 * (bytes) - (depth), 1, 1, 2, 3, \
     {{0, 0, bytes}, {1, 0, 2 * (bytes)}, {1, bytes, 2 * (bytes)}}, 0}
/* clang-format on */

static const WeftFormatInfo formats[] = {
    [WEFT_FORMAT_GRAY] = SINGLE("gray", WEFT_MODEL_GRAY, 8, 1),
    [WEFT_FORMAT_GRAY16] = SINGLE("gray16le", WEFT_MODEL_GRAY, 16, 2),
    [WEFT_FORMAT_RGB24] = PACKED_RGB("rgb24", 1, 3, 0, 2),
    [WEFT_FORMAT_BGR24] = PACKED_RGB("bgr24", 1, 3, 2, 0),
    [WEFT_FORMAT_RGB48] = PACKED_RGB("rgb48le", 2, 3, 0, 2),
    [WEFT_FORMAT_BGR48] = PACKED_RGB("bgr48le", 2, 3, 2, 0),
    [WEFT_FORMAT_RGBA] = PACKED_RGB("rgba", 1, 4, 0, 2),
    [WEFT_FORMAT_BGRA] = PACKED_RGB("bgra", 1, 4, 2, 0),
    [WEFT_FORMAT_RGBA64] = PACKED_RGB("rgba64le", 2, 4, 0, 2),
    [WEFT_FORMAT_BGRA64] = PACKED_RGB("bgra64le", 2, 4, 2, 0),
    [WEFT_FORMAT_YUYV422] = PACKED_422("yuyv422", 0, 1, 3),
    [WEFT_FORMAT_UYVY422] = PACKED_422("uyvy422", 1, 0, 2),
    [WEFT_FORMAT_YUV420P] = PLANAR("yuv420p", 8, 1, 1, 1, 1, 2),
    [WEFT_FORMAT_YV12] = PLANAR("yv12", 8, 1, 1, 1, 2, 1),
    [WEFT_FORMAT_NV12] = SEMI_PLANAR("nv12", 8, 1),
    [WEFT_FORMAT_YUV422P] = PLANAR("yuv422p", 8, 1, 1, 0, 1, 2),
    [WEFT_FORMAT_YUV444P] = PLANAR("yuv444p", 8, 1, 0, 0, 1, 2),
    [WEFT_FORMAT_YUV420P10] = PLANAR("yuv420p10le", 10, 2, 1, 1, 1, 2),
    [WEFT_FORMAT_P010] = SEMI_PLANAR("p010le", 10, 2),
    [WEFT_FORMAT_YUV422P10] = PLANAR("yuv422p10le", 10, 2, 1, 0, 1, 2),
    [WEFT_FORMAT_YUV444P10] = PLANAR("yuv444p10le", 10, 2, 0, 0, 1, 2),
    [WEFT_FORMAT_YUV420P16] = PLANAR("yuv420p16le", 16, 2, 1, 1, 1, 2),
    [WEFT_FORMAT_YUV422P16] = PLANAR("yuv422p16le", 16, 2, 1, 0, 1, 2),
    [WEFT_FORMAT_YUV444P16] = PLANAR("yuv444p16le", 16, 2, 0, 0, 1, 2),
    [WEFT_FORMAT_RGB210] = SINGLE("rgb210", WEFT_MODEL_DETAIL, 10, 4),
    [WEFT_FORMAT_BAYER_RGGB8] = SINGLE("bayer_rggb8", WEFT_MODEL_BAYER, 8, 1),
    [WEFT_FORMAT_BAYER_BGGR8] = SINGLE("bayer_bggr8", WEFT_MODEL_BAYER, 8, 1),
    [WEFT_FORMAT_BAYER_GRBG8] = SINGLE("bayer_grbg8", WEFT_MODEL_BAYER, 8, 1),
    [WEFT_FORMAT_BAYER_GBRG8] = SINGLE("bayer_gbrg8", WEFT_MODEL_BAYER, 8, 1),
    [WEFT_FORMAT_BAYER_RGGB16] = SINGLE("bayer_rggb16le", WEFT_MODEL_BAYER, 16, 2),
    [WEFT_FORMAT_BAYER_BGGR16] = SINGLE("bayer_bggr16le", WEFT_MODEL_BAYER, 16, 2),
    [WEFT_FORMAT_BAYER_GRBG16] = SINGLE("bayer_grbg16le", WEFT_MODEL_BAYER, 16, 2),
    [WEFT_FORMAT_BAYER_GBRG16] = SINGLE("bayer_gbrg16le", WEFT_MODEL_BAYER, 16, 2),
    [WEFT_FORMAT_BAYER_RGGB10P] = MIPI("bayer_rggb10p", 10),
    [WEFT_FORMAT_BAYER_BGGR10P] = MIPI("bayer_bggr10p", 10),
    [WEFT_FORMAT_BAYER_GRBG10P] = MIPI("bayer_grbg10p", 10),
    [WEFT_FORMAT_BAYER_GBRG10P] = MIPI("bayer_gbrg10p", 10),
    [WEFT_FORMAT_BAYER_RGGB12P] = MIPI("bayer_rggb12p", 12),
    [WEFT_FORMAT_BAYER_BGGR12P] = MIPI("bayer_bggr12p", 12),
    [WEFT_FORMAT_BAYER_GRBG12P] = MIPI("bayer_grbg12p", 12),
    [WEFT_FORMAT_BAYER_GBRG12P] = MIPI("bayer_gbrg12p", 12),
};

const WeftFormatInfo *weft_format_info(WeftFormat format) {
    return (int)format > 0 && (int)format < COUNT_OF(formats) ? &formats[format] : NULL;
}

WeftFormat weft_format_find(const char *name) {
    const size_t length = name ? strlen(name) : 0;
    for (int format = 1; length && format < COUNT_OF(formats); format++) {
        const char *own = formats[format].name;
        if (!strncasecmp(name, own, length) && (!own[length] || !strcmp(own + length, "le")))
            return (WeftFormat)format;
    }
    return WEFT_FORMAT_NONE;
}
