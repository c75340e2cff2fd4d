/* Pictures: a format, a size and planes over memory that the caller owns. */
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H

#include <weft/core.h>

#define WEFT_MAX_SIDE 262144
#define WEFT_MAX_PIXELS ((int64_t)1 << 30)
#define WEFT_MAX_PLANES 4

/* Words are little-endian. Halved chroma has ceil(width / 2) columns, and rows likewise. */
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
    WEFT_FORMAT_YUYV422 = 9, /* an odd width has whole groups; the spare luma repeats the last */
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
} WeftFormat;

typedef enum WeftModel {
    WEFT_MODEL_GRAY = 0,
    WEFT_MODEL_RGB = 1,
    WEFT_MODEL_YUV = 2,
    WEFT_MODEL_BAYER = 3,
    WEFT_MODEL_DETAIL = 4, /* rgb210, whose components are not whole bytes */
} WeftModel;

/* Sample x of a component's row starts `offset + x * step` bytes into that row of `plane`. */
typedef struct WeftComponent {
    int plane, offset, step;
} WeftComponent;

/* Later releases append fields. */
typedef struct WeftFormatInfo {
    const char *name; /* FFmpeg's, where it has one */
    WeftModel model;
    int depth;        /* bits of value */
    int sample_bytes; /* 1, 2, or 4 for rgb210 */
    int shift;        /* unused bits below the value */
    int chroma_shift_x, chroma_shift_y;
    int plane_count, component_count;
    WeftComponent components[4]; /* R, G, B, A or Y, U, V */
} WeftFormatInfo;

/* Y'CbCr coefficients. The default is BT.601, as in FFmpeg and JPEG. */
typedef enum WeftMatrix {
    WEFT_MATRIX_DEFAULT = 0,
    WEFT_MATRIX_BT601 = 1,
    WEFT_MATRIX_BT709 = 2,
    WEFT_MATRIX_BT2020 = 3,
} WeftMatrix;

/* YUV is limited by default. Every other model is always full. */
typedef enum WeftRange {
    WEFT_RANGE_DEFAULT = 0,
    WEFT_RANGE_LIMITED = 1,
    WEFT_RANGE_FULL = 2,
} WeftRange;

/* Where a halved chroma sample lies among its luma samples. The default is left, as in H.264. */
typedef enum WeftSiting {
    WEFT_SITING_DEFAULT = 0,
    WEFT_SITING_LEFT = 1,
    WEFT_SITING_CENTRE = 2,
    WEFT_SITING_TOP_LEFT = 3,
} WeftSiting;

typedef struct WeftColor {
    WeftMatrix matrix;
    WeftRange range;
    WeftSiting siting;
    int transfer, primaries; /* ITU-T H.273 codes, 0 if unknown; carried along, never applied */
} WeftColor;

typedef enum WeftMemory {
    WEFT_MEMORY_HOST = 0,         /* `data` is a pointer; every device accepts it */
    WEFT_MEMORY_CUDA = 1,         /* `data` is a device pointer */
    WEFT_MEMORY_OPENCL = 2,       /* `data` is a cl_mem buffer */
    WEFT_MEMORY_CUDA_ARRAY = 3,   /* `data` is a CUarray; only for calls that say so */
    WEFT_MEMORY_OPENCL_IMAGE = 4, /* `data` is a cl_mem image; only for calls that say so */
} WeftMemory;

/* Row y starts `offset + y * stride` bytes into `data`. All three are multiples of the format's
 * sample_bytes, and the stride is at least a row's length and under 2^31. */
typedef struct WeftPlane {
    void *data;
    size_t offset, stride;
} WeftPlane;

/* The size of this struct is fixed, so that it can be kept in arrays. Start from zeros.
 * One with no planes describes pictures that are yet to come. A call that writes to a const image
 * changes its pixels, and never the struct. */
typedef struct WeftImage {
    WeftFormat format;
    int width, height;
    int bits; /* of a Bayer sample in the low end of its word; 0 means all. Others ignore it. */
    WeftColor color;
    WeftMemory memory;
    WeftPlane planes[WEFT_MAX_PLANES];
    uint64_t reserved[8]; /* must be 0 */
} WeftImage;

/* NULL if there is no such format. Formats are numbered from 1 without gaps. */
WEFT_API const WeftFormatInfo *weft_format_info(WeftFormat format);

/* WEFT_FORMAT_NONE if there is no such name. Case does not count, and "le" may go unsaid. */
WEFT_API WeftFormat weft_format_find(const char *name);

/* The bytes in a row of a plane and the number of its rows; 0 if the format has no such plane. */
WEFT_API size_t weft_image_row_bytes(const WeftImage *image, int plane);
WEFT_API int weft_image_rows(const WeftImage *image, int plane);

/* The size of the image with its planes packed tight, one after another. */
WEFT_API size_t weft_image_packed_bytes(const WeftImage *image);

/* Lays the planes tight over `data`, given the image's format and size. `memory` stays as it is. */
WEFT_API void weft_image_wrap(WeftImage *image, void *data);

/* Gives an image whose format and size are set tight planes of host memory, not cleared. */
WEFT_API WeftStatus weft_image_alloc(WeftImage *image, WeftError *error);

/* Frees what weft_image_alloc gave and clears the planes. An image without planes is fine. */
WEFT_API void weft_image_free(WeftImage *image);

#endif
