/* Pictures: a format, a size and planes over memory that the caller owns. */
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H

#include <weft/core.h>

#define WEFT_MAX_SIDE 262144
#define WEFT_MAX_PIXELS ((int64_t)1 << 30)
#define WEFT_MAX_PLANES 4

/* Samples of 16 bits are little-endian. Subsampled chroma has ceil(width / 2) columns and, in
 * 4:2:0, ceil(height / 2) rows. */
typedef enum WeftFormat {
    WEFT_FORMAT_NONE = 0,
    WEFT_FORMAT_GRAY = 1,
    WEFT_FORMAT_GRAY16 = 2,
    WEFT_FORMAT_RGB24 = 3,
    WEFT_FORMAT_BGR24 = 4,
    WEFT_FORMAT_RGB48 = 5,
    WEFT_FORMAT_RGBA = 6,
    WEFT_FORMAT_BGRA = 7,
    WEFT_FORMAT_RGBA64 = 8,
    /* An odd width is padded to a whole pair, by repeating the last luma. */
    WEFT_FORMAT_YUYV422 = 9,
    WEFT_FORMAT_UYVY422 = 10,
    WEFT_FORMAT_YUV420P = 11,
    WEFT_FORMAT_YV12 = 12, /* planes[1] is V and planes[2] is U */
    WEFT_FORMAT_NV12 = 13,
    WEFT_FORMAT_YUV422P = 14,
    WEFT_FORMAT_YUV444P = 15,
    WEFT_FORMAT_YUV420P10 = 16,
    WEFT_FORMAT_P010 = 17, /* the value is in the top ten bits */
    WEFT_FORMAT_YUV422P10 = 18,
    WEFT_FORMAT_YUV444P10 = 19,
    WEFT_FORMAT_YUV420P16 = 20,
    WEFT_FORMAT_YUV422P16 = 21,
    WEFT_FORMAT_YUV444P16 = 22,
    WEFT_FORMAT_RGB210 = 23, /* signed R, G, B in bits 0-9, 10-19, 20-29; coverage in bit 31 */
    WEFT_FORMAT_BAYER_RGGB8 = 24,
    WEFT_FORMAT_BAYER_BGGR8 = 25,
    WEFT_FORMAT_BAYER_GRBG8 = 26,
    WEFT_FORMAT_BAYER_GBRG8 = 27,
    WEFT_FORMAT_BAYER_RGGB16 = 28,
    WEFT_FORMAT_BAYER_BGGR16 = 29,
    WEFT_FORMAT_BAYER_GRBG16 = 30,
    WEFT_FORMAT_BAYER_GBRG16 = 31,
    /* MIPI CSI-2's RAW10, as in V4L2_PIX_FMT_SRGGB10P: four samples in five bytes. */
    WEFT_FORMAT_BAYER_RGGB10P = 32,
    WEFT_FORMAT_BAYER_BGGR10P = 33,
    WEFT_FORMAT_BAYER_GRBG10P = 34,
    WEFT_FORMAT_BAYER_GBRG10P = 35,
    /* Its RAW12, as in V4L2_PIX_FMT_SRGGB12P: two samples in three bytes. */
    WEFT_FORMAT_BAYER_RGGB12P = 36,
    WEFT_FORMAT_BAYER_BGGR12P = 37,
    WEFT_FORMAT_BAYER_GRBG12P = 38,
    WEFT_FORMAT_BAYER_GBRG12P = 39,
    WEFT_FORMAT_BGR48 = 40,
    WEFT_FORMAT_BGRA64 = 41,
} WeftFormat;

typedef enum WeftModel {
    WEFT_MODEL_GRAY = 0,
    WEFT_MODEL_RGB = 1,
    WEFT_MODEL_YUV = 2,
    WEFT_MODEL_BAYER = 3,
    WEFT_MODEL_DETAIL = 4, /* The model of rgb210, whose components are not whole bytes. */
} WeftModel;

/* Sample x of a component's row starts `offset + x * step` bytes into that row of `plane`, unless
 * the format has groups. */
typedef struct WeftComponent {
    int plane, offset, step;
} WeftComponent;

/* Later releases append fields. */
typedef struct WeftFormatInfo {
    const char *name; /* It is FFmpeg's name, if FFmpeg has the format. */
    WeftModel model;
    int depth;        /* The significant bits of a sample. */
    int sample_bytes; /* 1, 2, or 4 for rgb210 */
    int shift;        /* The unused bits below them. */
    int chroma_shift_x, chroma_shift_y;
    int plane_count, component_count;
    WeftComponent components[4]; /* R, G, B, A or Y, U, V */
    /* In a MIPI-packed format, a row is made of whole groups of this many samples; otherwise it is
     * 0. A group has a byte with the top eight bits of each sample, and then one byte with the
     * other bits of them all, the first sample's lowest. `sample_bytes` and `step` are 1. */
    int group_samples;
} WeftFormatInfo;

/* The Y'CbCr matrix. The default is BT.601, as in FFmpeg and JPEG. */
typedef enum WeftMatrix {
    WEFT_MATRIX_DEFAULT = 0,
    WEFT_MATRIX_BT601 = 1,
    WEFT_MATRIX_BT709 = 2,
    WEFT_MATRIX_BT2020 = 3,
} WeftMatrix;

/* YUV has limited range by default. Every other model always has full range. */
typedef enum WeftRange {
    WEFT_RANGE_DEFAULT = 0,
    WEFT_RANGE_LIMITED = 1,
    WEFT_RANGE_FULL = 2,
} WeftRange;

/* Chroma siting: where a subsampled chroma sample lies among its luma samples. The default is left,
 * as in H.264. */
typedef enum WeftSiting {
    WEFT_SITING_DEFAULT = 0,
    WEFT_SITING_LEFT = 1,
    WEFT_SITING_CENTRE = 2,
    WEFT_SITING_TOP_LEFT = 3,
} WeftSiting;

/* A transfer for scene-referred light with headroom, in GRAY16, RGB48 or RGBA64. A colour sample v
 * stands for the linear light (v / 8192)^6, where 1 is an ordinary picture's white. That reaches
 * from 0 to 262144, about as finely as a half float does. */
#define WEFT_TRANSFER_RADIANCE 256

typedef struct WeftColor {
    WeftMatrix matrix;
    WeftRange range;
    WeftSiting siting;
    /* ITU-T H.273 codes, or 0 if unknown. They are passed on, and only WEFT_TRANSFER_RADIANCE is
     * ever applied. */
    int transfer, primaries;
} WeftColor;

typedef enum WeftMemory {
    WEFT_MEMORY_HOST = 0,         /* `data` is a pointer; every device accepts it */
    WEFT_MEMORY_CUDA = 1,         /* `data` is a device pointer */
    WEFT_MEMORY_OPENCL = 2,       /* `data` is a cl_mem buffer */
    WEFT_MEMORY_CUDA_ARRAY = 3,   /* `data` is a CUarray; only for calls that say so */
    WEFT_MEMORY_OPENCL_IMAGE = 4, /* `data` is a cl_mem image; only for calls that say so */
} WeftMemory;

/* Row y starts `offset + y * stride` bytes into `data`. All three are multiples of the format's
 * sample_bytes, and the stride's magnitude is at least a row's length and under 2^31.
 *
 * A bottom-up plane has a negative stride, which is passed as (size_t)-n. Row 0 is still the top of
 * the picture, and so lies last in memory. */
typedef struct WeftPlane {
    void *data;
    size_t offset, stride;
} WeftPlane;

/* The size of this struct is fixed, so that it can be kept in arrays. Initialise it to zeros. An
 * image with no planes serves as a description of frames. A call that writes to a const image
 * changes its pixels, and never the struct. */
typedef struct WeftImage {
    WeftFormat format;
    int width, height;
    /* The significant low bits of a Bayer sample, or 0 for all. Other formats ignore it. */
    int bits;
    WeftColor color;
    WeftMemory memory;
    WeftPlane planes[WEFT_MAX_PLANES];
    uint64_t reserved[8]; /* These must be 0. */
} WeftImage;

/* Returns NULL if there is no such format. Formats are numbered from 1 without gaps. */
WEFT_API const WeftFormatInfo *weft_format_info(WeftFormat format);

/* Returns WEFT_FORMAT_NONE if there is no such name. Case is ignored, and a final "le" may be left
 * out. */
WEFT_API WeftFormat weft_format_find(const char *name);

/* These return the bytes in a row of a plane, and its number of rows, or 0 if the format has no
 * such plane. */
WEFT_API size_t weft_image_row_bytes(const WeftImage *image, int plane);
WEFT_API int weft_image_rows(const WeftImage *image, int plane);

/* Returns the size of the image with its planes packed one after another, without padding. */
WEFT_API size_t weft_image_packed_bytes(const WeftImage *image);

/* Points the planes of an image whose format and size are set at `data`, packed without padding.
 * `memory` stays as it is. */
WEFT_API void weft_image_wrap(WeftImage *image, void *data);

/* Allocates packed, uninitialised planes in host memory, for an image whose format and size are
 * set. */
WEFT_API WeftStatus weft_image_alloc(WeftImage *image, WeftError *error);

/* Frees what weft_image_alloc allocated, and clears the planes. An image without planes is
 * allowed. */
WEFT_API void weft_image_free(WeftImage *image);

#endif
