/* Decodes stills with libvips. */
#include "base/util.h"
#include "media/pixels.h"
#include "media/sphere.h"
#include "media/stills/stills.h"

typedef struct Still {
    /* This image has no pixels and no open file. It only keeps the header's metadata. */
    VipsImage *tags;
    WeftView view;
    WeftImage stored;
    int orientation;
} Still;

/* A pipeline is the libvips operations that lead from a file to pixels of a WeftFormat. Nothing is
 * decoded until those pixels are asked for. */
typedef struct Pipeline {
    VipsImage *header, *last;
    const char *loader;
} Pipeline;

static void pipeline_free(Pipeline *pipeline) {
    VIPS_UNREF(pipeline->header);
    VIPS_UNREF(pipeline->last);
}

/* Runs a libvips call that reads `pipeline->last` and writes `next`, and appends it to the
 * pipeline. */
#define STEP(call)                                                                                 \
    do {                                                                                           \
        VipsImage *next;                                                                           \
        if (call)                                                                                  \
            return false;                                                                          \
        g_object_unref(pipeline->last);                                                            \
        pipeline->last = next;                                                                     \
    } while (0)

static bool keep_bands(Pipeline *pipeline, int count) {
    if (pipeline->last->Bands > count)
        STEP(vips_extract_band(pipeline->last, &next, 0, "n", count, NULL));
    return true;
}

/* Converts CMYK that has no profile as browsers do: each channel is (1 - ink) * (1 - black). */
static bool cmyk_to_rgb(Pipeline *pipeline) {
    const VipsBandFormat format = pipeline->last->BandFmt;
    const double white = format == VIPS_FORMAT_USHORT ? 65535 : 255;
    VipsImage **parts = (VipsImage **)vips_object_local_array(VIPS_OBJECT(pipeline->header), 3);
    if (pipeline->last->Bands > 4 && vips_extract_band(pipeline->last, &parts[2], 4, NULL))
        return false;
    STEP(vips_invert(pipeline->last, &next, NULL));
    if (vips_extract_band(pipeline->last, &parts[0], 0, "n", 3, NULL) ||
        vips_extract_band(pipeline->last, &parts[1], 3, NULL))
        return false;
    STEP(vips_multiply(parts[0], parts[1], &next, NULL));
    VIPS_UNREF(parts[0]);
    VIPS_UNREF(parts[1]);
    STEP(vips_linear1(pipeline->last, &next, 1 / white, 0.5, NULL));
    STEP(vips_cast(pipeline->last, &next, format, NULL));
    if (parts[2])
        STEP(vips_bandjoin2(pipeline->last, parts[2], &next, NULL));
    VIPS_UNREF(parts[2]);
    return true;
}

static bool gray_alpha_to_rgba(Pipeline *pipeline) {
    const double choice[] = {1, 0, 1, 0, 1, 0, 0, 1};
    const VipsBandFormat format = pipeline->last->BandFmt;
    VipsImage *matrix = vips_image_new_matrix_from_array(2, 4, choice, COUNT_OF(choice));
    if (!matrix)
        return false;
    vips_object_local(pipeline->header, matrix);
    STEP(vips_recomb(pipeline->last, &next, matrix, NULL));
    STEP(vips_cast(pipeline->last, &next, format, NULL));
    return true;
}

static bool convert_to_gray_or_rgb(Pipeline *pipeline) {
    const VipsInterpretation model = vips_image_guess_interpretation(pipeline->last);
    if (model == VIPS_INTERPRETATION_LAB || model == VIPS_INTERPRETATION_LABS ||
        model == VIPS_INTERPRETATION_LABQ || model == VIPS_INTERPRETATION_XYZ)
        STEP(vips_colourspace(pipeline->last, &next, VIPS_INTERPRETATION_RGB16, NULL));
    if (vips_band_format_isfloat(pipeline->last->BandFmt)) {
        STEP(vips_linear1(pipeline->last, &next, 65535, 0.5, NULL));
        STEP(vips_cast(pipeline->last, &next, VIPS_FORMAT_USHORT, NULL));
    }
    if (model == VIPS_INTERPRETATION_CMYK) {
        const int depth = pipeline->last->BandFmt == VIPS_FORMAT_USHORT ? 16 : 8;
        if (!stills_blob(pipeline->last, VIPS_META_ICC_NAME).bytes)
            return cmyk_to_rgb(pipeline);
        STEP(vips_icc_transform(pipeline->last, &next, "srgb", "embedded", TRUE, "depth", depth,
                                NULL));
    }
    const bool gray = pipeline->last->Bands == 2 ||
                      pipeline->last->Type == VIPS_INTERPRETATION_B_W ||
                      pipeline->last->Type == VIPS_INTERPRETATION_GREY16;
    return keep_bands(pipeline, gray ? 2 : 4) &&
           (pipeline->last->Bands != 2 || gray_alpha_to_rgba(pipeline));
}

/* Only the loaders of photos are allowed, since libvips would also pass a file to PDF or SVG
 * renderers. */
static bool is_photo_loader(const char *loader) {
    static const char *const kinds[] = {"Jpeg", "Png", "Spng", "Tiff", "Webp",
                                        "Heif", "Jxl", "Jp2k", "Gif",  "Nsgif"};
    for (int index = 0; loader && index < COUNT_OF(kinds); index++)
        if (strstr(loader, kinds[index]))
            return true;
    return false;
}

static WeftStatus pipeline_open(Pipeline *pipeline, const char *name, VipsFailOn strictness,
                                WeftImage *picture, WeftError *error) {
    /* libvips searches a file name for options and may answer it from a cache. It does neither with
     * a VipsSource. */
    VipsSource *file = vips_source_new_from_file(name);
    if (!file)
        return stills_fail(error, WEFT_ERROR_IO, name, "cannot open it");
    pipeline->loader = vips_foreign_find_load_source(file);
    const bool known = is_photo_loader(pipeline->loader);
    if (known)
        pipeline->header = vips_image_new_from_source(file, "", "access", VIPS_ACCESS_SEQUENTIAL,
                                                      "fail_on", strictness, NULL);
    g_object_unref(file);
    if (!known) {
        vips_error_clear();
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is not a JPEG, PNG, TIFF, WebP, HEIF or JPEG XL picture; it may be "
                    "damaged, or have the wrong extension",
                    name);
    }
    const int bits =
        !pipeline->header && strstr(pipeline->loader, "Tiff") ? tiff_sample_bits(name) : 0;
    if (bits > 8 && bits % 8) {
        vips_error_clear();
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: a TIFF of %d bits a sample cannot be read; save it with 16", name, bits);
    }
    if (!pipeline->header)
        return stills_fail(error, WEFT_ERROR_DATA, name, "cannot read this picture");

    *picture = (WeftImage){.format = WEFT_FORMAT_GRAY,
                           .width = pipeline->header->Xsize,
                           .height = pipeline->header->Ysize};
    TRY(image_check_description(picture, "the picture", error));
    pipeline->last = g_object_ref(pipeline->header);
    if (!convert_to_gray_or_rgb(pipeline))
        return stills_fail(error, WEFT_ERROR_UNSUPPORTED, name, "cannot read these colours");
    const VipsBandFormat samples = pipeline->last->BandFmt;
    if (samples != VIPS_FORMAT_UCHAR && samples != VIPS_FORMAT_USHORT)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: has signed or 32-bit whole samples; save it with 8 or 16 bits", name);
    picture->format = format_of_channels(pipeline->last->Bands, samples == VIPS_FORMAT_USHORT);
    return WEFT_OK;
}

/* Decodes on this thread alone, since decoders work row by row and callers read several files at
 * once. */
static bool pull_rows(VipsImage *image, const WeftImage *target) {
    enum { STRIP = 16 };
    VipsRegion *region = vips_region_new(image);
    bool pulled = region;
    for (int top = 0; pulled && top < target->height; top += STRIP) {
        const VipsRect strip = {0, top, target->width, MIN(STRIP, target->height - top)};
        pulled = !vips_region_prepare(region, &strip);
        for (int y = top; pulled && y < top + strip.height; y++)
            memcpy(image_row(target, 0, y), VIPS_REGION_ADDR(region, 0, y),
                   weft_image_row_bytes(target, 0));
    }
    VIPS_UNREF(region);
    return pulled;
}

static WeftStatus decode(const char *name, VipsFailOn strictness, const WeftImage *target,
                         WeftError *error) {
    Pipeline pipeline = {0};
    WeftImage picture;
    WeftStatus status = pipeline_open(&pipeline, name, strictness, &picture, error);
    if (!status && !pictures_match(&picture, target))
        status = FAIL(error, WEFT_ERROR_DATA, "%s: changed while it was being read", name);
    if (!status && !pull_rows(pipeline.last, target))
        status = stills_fail(error, WEFT_ERROR_DATA, name, "is damaged or cut off");
    pipeline_free(&pipeline);
    return status;
}

static WeftStatus decode_with_warning(Source *source, const WeftImage *target, WeftError *error) {
    WeftError first = {0};
    /* libjpeg gives a mere warning both for harmless stray bytes and for a truncated file, so only
     * the message tells them apart. */
    if (!decode(source->info.name, VIPS_FAIL_ON_WARNING, target, &first) ||
        strcasestr(first.message, "premature end"))
        return report_stored(&first, error);
    TRY(decode(source->info.name, VIPS_FAIL_ON_ERROR, target, error));
    SOURCE_WARN(source, "has flaws, and may not look as it should");
    return WEFT_OK;
}

static WeftStatus read_still(Source *source, Frame **frame, WeftError *error) {
    const Still *still = source->state;
    Frame *stored;
    TRY(frame_alloc(&still->stored, &stored, error));
    WeftStatus status = decode_with_warning(source, &stored->image, error);
    if (!status && still->orientation == 1)
        *frame = frame_ref(stored);
    else if (!status && !(status = frame_alloc(&source->info.picture, frame, error)))
        pixels_orient(&stored->image, &(*frame)->image, still->orientation);
    frame_unref(&stored);
    return status;
}

static void close_still(Source *source) {
    Still *still = source->state;
    VIPS_UNREF(still->tags);
    free(still);
}

static Blob keep_blob(Still *still, VipsImage *header, const char *field) {
    const Blob blob = stills_blob(header, field);
    if (blob.bytes)
        vips_image_set_blob_copy(still->tags, field, blob.data, blob.bytes);
    return stills_blob(still->tags, field);
}

static void describe(Source *source, const Pipeline *pipeline) {
    Still *still = source->state;
    WeftMediaInfo *info = &source->info;
    const int orientation = vips_image_get_orientation(pipeline->header);
    still->orientation = source->params.as_stored ? 1 : orientation;
    info->orientation = source->params.as_stored ? orientation : 1;
    info->picture = picture_oriented(&still->stored, still->orientation);
    info->still = true;
    if (strstr(pipeline->loader, "Tiff"))
        tiff_describe(info->name, info);
    else
        exif_describe(pipeline->header, info);

    still->tags = vips_image_new();
    source->exif = keep_blob(still, pipeline->header, VIPS_META_EXIF_NAME);
    if (pipeline->header->Type != VIPS_INTERPRETATION_CMYK)
        source->icc = keep_blob(still, pipeline->header, VIPS_META_ICC_NAME);
    const Blob xmp = stills_blob(pipeline->header, VIPS_META_XMP_NAME);
    SphereCrop crop;
    if (xmp.bytes &&
        gpano_read(xmp.data, xmp.bytes, info->picture.width, info->picture.height, &crop) &&
        sphere_crop_to_view(&crop, &still->view))
        info->view = &still->view;
}

WeftStatus still_open(Source *source, WeftError *error) {
    TRY(stills_start(error));
    Still *still = source->state = calloc(1, sizeof *still);
    if (!still)
        return FAIL_MEMORY(error);
    source->read = read_still;
    source->close = close_still;
    Pipeline pipeline = {0};
    const WeftStatus status =
        pipeline_open(&pipeline, source->info.name, VIPS_FAIL_ON_ERROR, &still->stored, error);
    if (!status)
        describe(source, &pipeline);
    pipeline_free(&pipeline);
    return status;
}
