/* Reads a file of floats as radiance, or as a picture that is tone-mapped from that. */
#include "base/host_device.h"
#include "media/floats/float_packer.h"
#include "media/pixels.h"
#include "media/stills/tags.h"
#include "media/tiff_directory.h"

#include <tiff.h>
#include <weft/convert.h>

typedef struct FloatSource {
    const FloatReader *reader;
    FloatHeader header;
    Gamut gamut;
    StillTags *tags;
    WeftImage stored, given; /* These are before any turn, and before and after tone mapping. */
    int orientation;
} FloatSource;

static WeftStatus decode(Source *source, const WeftImage *target, WeftError *error) {
    const FloatSource *file = source->state;
    g_autofree FloatPacker *packer = float_packer_new(&file->header, &file->gamut, target);
    if (!packer)
        return FAIL_MEMORY(error);
    TRY(file->reader->decode(source->info.name, &file->header, packer, error));
    float_packer_warn(packer, source);
    return WEFT_OK;
}

static WeftStatus tone_map(const Source *source, Frame **frame, WeftError *error) {
    const FloatSource *file = source->state;
    WeftDevice *device;
    TRY(host_device_open(source->params.threads, &device, error));
    Frame *radiance = *frame;
    *frame = NULL;
    WeftStatus status = frame_alloc(&file->given, frame, error);
    if (!status)
        status = weft_convert(device, &radiance->image, &(*frame)->image, error);
    frame_unref(&radiance);
    weft_device_close(device);
    return status;
}

static WeftStatus read_floats(Source *source, Frame **frame, WeftError *error) {
    const FloatSource *file = source->state;
    TRY(frame_alloc(&file->stored, frame, error));
    WeftStatus status = decode(source, &(*frame)->image, error);
    if (!status && picture_needs_conversion(&file->stored, &file->given))
        status = tone_map(source, frame, error);
    if (!status)
        status = frame_orient(frame, file->orientation, error);
    if (status)
        frame_unref(frame);
    return status;
}

static void close_floats(Source *source) {
    FloatSource *file = source->state;
    still_tags_free(file->tags);
    free(file);
}

/* libvips cannot open every TIFF of floats, so the tags are read with a header that has none. */
static WeftStatus read_tiff_tags(Source *source, FloatSource *file, WeftError *error) {
    const Blob mapped = blob_map(source->info.name);
    const TiffDirectory first = tiff_first_directory(mapped);
    file->gamut = gamut_choose(&file->header, tiff_find(&first, TIFFTAG_ICCPROFILE).value);
    blob_unmap(mapped);
    tiff_describe(source->info.name, &source->info);
    VipsImage *header = vips_image_new();
    header->Xsize = file->header.width;
    header->Ysize = file->header.height;
    const WeftStatus status = still_tags_read(source, FILE_TIFF, header, &file->tags, error);
    g_object_unref(header);
    /* The mark of Adobe RGB in EXIF is about the photo that the file was made from. */
    source->icc = (Blob){0};
    source->info.profile = NULL;
    return status;
}

/* A mosaic's values are a sensor's, so they stay linear. */
static void choose_colors(Source *source, FloatSource *file) {
    const WeftReaderParams *params = &source->params;
    if (params->pattern)
        file->gamut = (Gamut){0};
    else
        file->stored.color =
            (WeftColor){.transfer = WEFT_TRANSFER_RADIANCE, .primaries = file->gamut.primaries};
    file->given = file->stored;
    if (!params->keeps_radiance)
        file->given.color.transfer = file->gamut.primaries ? TRANSFER_SRGB : 0;
    source->info.picture.color = file->given.color;
}

static WeftStatus describe(Source *source, FloatSource *file, WeftError *error) {
    WeftMediaInfo *info = &source->info;
    const FloatHeader *header = &file->header;
    file->stored =
        (WeftImage){.format = format_of_channels(header->alpha_at ? 4 : header->colors, true),
                    .width = header->width,
                    .height = header->height};
    TRY(image_check_description(&file->stored, "the picture", error));
    const int orientation =
        header->orientation >= 1 && header->orientation <= 8 ? header->orientation : 1;
    file->orientation = source->params.as_stored ? 1 : orientation;
    info->orientation = source->params.as_stored ? orientation : 1;
    info->picture = picture_oriented(&file->stored, file->orientation);
    info->still = true;
    info->file_type = file->reader->file_type;
    info->placement = header->placement;
    if (file->reader == &float_tiff_reader)
        TRY(read_tiff_tags(source, file, error));
    else
        file->gamut = gamut_choose(header, (Blob){0});
    choose_colors(source, file);
    return WEFT_OK;
}

WeftStatus float_open(Source *source, FileType type, WeftError *error) {
    TRY(stills_start(error));
    FloatSource *file = source->state = calloc(1, sizeof *file);
    if (!file)
        return FAIL_MEMORY(error);
    source->read = read_floats;
    source->close = close_floats;
    file->reader = type == FILE_EXR        ? &exr_reader
                   : type == FILE_PFM      ? &pfm_reader
                   : type == FILE_RADIANCE ? &rgbe_reader
                                           : &float_tiff_reader;
    TRY(file->reader->describe(source->info.name, &file->header, error));
    return describe(source, file, error);
}
