/* Decodes stills with libvips. */
#include "base/util.h"
#include "media/pixels.h"
#include "media/stills/tags.h"

typedef struct Still {
    FileType type;
    StillTags *tags;
    WeftImage stored;
    int orientation, shrink;
} Still;

/* A pipeline is the libvips operations that lead from a file to pixels of a WeftFormat. Nothing is
 * decoded until those pixels are asked for. */
typedef struct Pipeline {
    VipsImage *header, *last;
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

typedef struct Loader {
    const char *file_type, *operation;
} Loader;

/* libvips is not left to choose. It would pass a file to PDF or SVG renderers, and newer releases
 * pass an Ultra HDR JPEG to a loader that decodes all of it at once. */
static const Loader loaders[] = {
    [FILE_JPEG] = {"jpeg", "jpegload_source"}, [FILE_PNG] = {"png", "pngload_source"},
    [FILE_TIFF] = {"tiff", "tiffload_source"}, [FILE_WEBP] = {"webp", "webpload_source"},
    [FILE_HEIF] = {"heif", "heifload_source"}, [FILE_AVIF] = {"avif", "heifload_source"},
    [FILE_JXL] = {"jxl", "jxlload_source"},    [FILE_JP2] = {"jp2", "jp2kload_source"},
    [FILE_GIF] = {"gif", "gifload_source"}};

/* Releases of libvips differ in which loaders have limits, such as 50 MiB for a TIFF's strip. weft
 * has its own limit of size. A JPEG's limit is on its count of flaws, and stays. */
static bool has_limits(FileType type, GType operation) {
    GObjectClass *class = g_type_class_ref(operation);
    const bool has_option = g_object_class_find_property(class, "unlimited");
    g_type_class_unref(class);
    return has_option && type != FILE_JPEG;
}

static WeftStatus pipeline_open(Pipeline *pipeline, const char *name, const Still *still,
                                VipsFailOn strictness, WeftImage *picture, WeftError *error) {
    const FileType type = still->type;
    const Loader *loader = &loaders[type];
    const GType operation = vips_type_find("VipsOperation", loader->operation);
    if (!operation)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: the installed libvips has no decoder for %s files; install its module for "
                    "them, or convert the file to PNG",
                    name, loader->file_type);
    /* libvips searches a file name for options and may answer it from a cache. It does neither with
     * a VipsSource. */
    VipsSource *file = vips_source_new_from_file(name);
    if (!file)
        return stills_fail(error, WEFT_ERROR_IO, name, "cannot open it");
    const bool shrinks = still->shrink > 1;
    const char *option = shrinks ? "shrink" : has_limits(type, operation) ? "unlimited" : NULL;
    vips_call(loader->operation, file, &pipeline->header, "access", VIPS_ACCESS_SEQUENTIAL,
              "fail_on", strictness, option, shrinks ? still->shrink : TRUE, NULL);
    g_object_unref(file);
    const int bits = !pipeline->header && type == FILE_TIFF ? tiff_sample_bits(name) : 0;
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
static bool pull_rows(VipsImage *image, const WeftImage *target, WeftSpool *spool) {
    enum { STRIP = 16, TRIMMED_ROWS = 16 * STRIP };
    VipsRegion *region = vips_region_new(image);
    bool pulled = region;
    for (int top = 0; pulled && top < target->height; top += STRIP) {
        const VipsRect strip = {0, top, target->width, MIN(STRIP, target->height - top)};
        pulled = !vips_region_prepare(region, &strip);
        for (int y = top; pulled && y < top + strip.height; y++)
            memcpy(image_row(target, 0, y), VIPS_REGION_ADDR(region, 0, y),
                   weft_image_row_bytes(target, 0));
        if (top % TRIMMED_ROWS == 0)
            weft_spool_trim(spool);
    }
    VIPS_UNREF(region);
    return pulled;
}

static WeftStatus decode(Source *source, VipsFailOn strictness, const WeftImage *target,
                         WeftError *error) {
    const Still *still = source->state;
    const char *name = source->info.name;
    Pipeline pipeline = {0};
    WeftImage picture;
    WeftStatus status = pipeline_open(&pipeline, name, still, strictness, &picture, error);
    if (!status && !pictures_match(&picture, target))
        status = FAIL(error, WEFT_ERROR_DATA, "%s: changed while it was being read", name);
    if (!status && !pull_rows(pipeline.last, target, source->params.spool))
        status = stills_fail(error, WEFT_ERROR_DATA, name, "is damaged or cut off");
    if (!status && vips_band_format_isfloat(pipeline.header->BandFmt))
        SOURCE_WARN(source, "holds floats, and any above 1 are clipped; an EXR would keep them");
    pipeline_free(&pipeline);
    return status;
}

static WeftStatus decode_with_warning(Source *source, const WeftImage *target, WeftError *error) {
    WeftError first = {0};
    /* libjpeg gives a mere warning both for harmless stray bytes and for a truncated file, so only
     * the message tells them apart. */
    if (!decode(source, VIPS_FAIL_ON_WARNING, target, &first) ||
        strcasestr(first.message, "premature end"))
        return report_stored(&first, error);
    TRY(decode(source, VIPS_FAIL_ON_ERROR, target, error));
    SOURCE_WARN(source, "has flaws, and may not look as it should");
    return WEFT_OK;
}

static WeftStatus read_still(Source *source, Frame **frame, WeftError *error) {
    const Still *still = source->state;
    TRY(frame_alloc_in(source->params.spool, &still->stored, frame, error));
    WeftStatus status = decode_with_warning(source, &(*frame)->image, error);
    if (!status)
        status = frame_orient(frame, still->orientation, error);
    if (status)
        frame_unref(frame);
    return status;
}

static void close_still(Source *source) {
    Still *still = source->state;
    still_tags_free(still->tags);
    free(still);
}

static WeftStatus describe(Source *source, const Pipeline *pipeline, WeftError *error) {
    Still *still = source->state;
    WeftMediaInfo *info = &source->info;
    const int orientation = vips_image_get_orientation(pipeline->header);
    still->orientation = source->params.as_stored ? 1 : orientation;
    info->orientation = source->params.as_stored ? orientation : 1;
    info->picture = picture_oriented(&still->stored, still->orientation);
    info->still = true;
    info->file_type = loaders[still->type].file_type;
    if (still->type == FILE_TIFF)
        tiff_describe(info->name, info);
    TRY(still_tags_read(source, still->type, pipeline->header, &still->tags, error));
    still->stored.color = info->picture.color;
    return WEFT_OK;
}

/* libvips would drop the last rows and columns of sides that the factor does not divide. The tags
 * have been read by now, since some of them count the picture's own pixels. */
static void choose_shrink(Source *source) {
    Still *still = source->state;
    still->shrink = MAX(source->params.shrink, 1);
    while (still->stored.width % still->shrink || still->stored.height % still->shrink)
        still->shrink /= 2;
    still->stored.width /= still->shrink;
    still->stored.height /= still->shrink;
    source->info.picture.width /= still->shrink;
    source->info.picture.height /= still->shrink;
}

WeftStatus still_open(Source *source, FileType type, WeftError *error) {
    TRY(stills_start(error));
    Still *still = source->state = calloc(1, sizeof *still);
    if (!still)
        return FAIL_MEMORY(error);
    still->type = type;
    source->read = read_still;
    source->close = close_still;
    Pipeline pipeline = {0};
    WeftStatus status = pipeline_open(&pipeline, source->info.name, still, VIPS_FAIL_ON_ERROR,
                                      &still->stored, error);
    if (!status)
        status = describe(source, &pipeline, error);
    if (!status && type == FILE_JPEG)
        choose_shrink(source);
    pipeline_free(&pipeline);
    return status;
}
