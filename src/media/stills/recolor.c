#include "media/stills/recolor.h"

#include "media/backends.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

typedef struct Recoloring {
    WeftStatus (*read)(Source *source, Frame **frame, WeftError *error);
    cmsHTRANSFORM transform;
    uint16_t *levels; /* Grey is converted by this table of 16-bit levels instead. */
    WeftImage picture;
    Arena *arena;
} Recoloring;

static cmsUInt32Number layout_of(WeftFormat format) {
    switch (format) {
    case WEFT_FORMAT_GRAY:
        return TYPE_GRAY_8;
    case WEFT_FORMAT_GRAY16:
        return TYPE_GRAY_16;
    case WEFT_FORMAT_RGB24:
        return TYPE_RGB_8;
    case WEFT_FORMAT_BGR24:
        return TYPE_BGR_8;
    case WEFT_FORMAT_RGB48:
        return TYPE_RGB_16;
    case WEFT_FORMAT_RGBA:
        return TYPE_RGBA_8;
    case WEFT_FORMAT_BGRA:
        return TYPE_BGRA_8;
    case WEFT_FORMAT_RGBA64:
        return TYPE_RGBA_16;
    default:
        return 0;
    }
}

bool recolor_is_possible(const Source *source) {
    const WeftMediaInfo *info = &source->info;
    return layout_of(info->picture.format) && !source->recoloring &&
           info->picture.color.transfer != WEFT_TRANSFER_RADIANCE &&
           !source->params.headerless.format && (info->still || name_is_numbered(info->name));
}

static void convert_gray(const uint16_t *levels, const WeftImage *from, const WeftImage *to,
                         int y) {
    const uint8_t *source = image_row(from, 0, y);
    uint8_t *target = image_row(to, 0, y);
    for (int x = 0; x < from->width; x++) {
        const int level = levels[from->format == WEFT_FORMAT_GRAY ? source[x] * 257
                                                                  : ((const uint16_t *)source)[x]];
        if (to->format == WEFT_FORMAT_GRAY)
            target[x] = (uint8_t)((level + 128) / 257);
        else
            ((uint16_t *)target)[x] = (uint16_t)level;
    }
}

static WeftStatus read_recolored(Source *source, Frame **frame, WeftError *error) {
    const Recoloring *stage = source->recoloring;
    Frame *given = NULL;
    WeftStatus status = stage->read(source, &given, error);
    if (given && !(status = frame_alloc(&stage->picture, frame, error))) {
        const WeftImage *from = &given->image, *to = &(*frame)->image;
        for (int y = 0; y < to->height; y++)
            if (stage->levels)
                convert_gray(stage->levels, from, to, y);
            else
                cmsDoTransform(stage->transform, image_row(from, 0, y), image_row(to, 0, y),
                               (cmsUInt32Number)to->width);
        (*frame)->time = given->time;
        (*frame)->duration = given->duration;
    }
    frame_unref(&given);
    return status;
}

static void tabulate_levels(Recoloring *stage) {
    GByteArray *table = arena_bytes(stage->arena);
    stage->levels = (uint16_t *)g_byte_array_set_size(table, 2 * (UINT16_MAX + 1))->data;
    for (int level = 0; level <= UINT16_MAX; level++) {
        uint16_t rgb[3] = {(uint16_t)level, (uint16_t)level, (uint16_t)level};
        cmsDoTransform(stage->transform, rgb, rgb, 1);
        stage->levels[level] = rgb[1];
    }
}

static cmsHTRANSFORM create_transform(const Source *source, const ColorSpace *space,
                                      cmsUInt32Number from_layout, cmsUInt32Number to_layout) {
    cmsHPROFILE from = profile_open(source->icc, source->info.picture.color);
    cmsHPROFILE to = profile_open(space->icc, space->color);
    /* lcms2 would speed up 16 bits with a coarse table, which is off by whole 8-bit levels. */
    const cmsUInt32Number flags =
        cmsFLAGS_COPY_ALPHA | (T_BYTES(to_layout) == 2 ? cmsFLAGS_NOOPTIMIZE : 0);
    cmsHTRANSFORM transform = from && to ? cmsCreateTransform(from, from_layout, to, to_layout,
                                                              INTENT_RELATIVE_COLORIMETRIC, flags)
                                         : NULL;
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return transform;
}

WeftStatus recolor_attach(Source *source, const ColorSpace *space, bool deepens, WeftError *error) {
    WeftMediaInfo *info = &source->info;
    const int channels = weft_format_info(info->picture.format)->component_count;
    WeftImage picture = info->picture;
    picture.color.primaries = space->color.primaries;
    picture.color.transfer = space->color.transfer;
    if (deepens)
        picture.format = format_of_channels(channels, true);
    Recoloring *stage = source->recoloring = malloc(sizeof *stage);
    if (!stage)
        return FAIL_MEMORY(error);
    *stage = (Recoloring){.read = source->read, .picture = picture, .arena = arena_new()};
    stage->transform = channels == 1
                           ? create_transform(source, space, TYPE_RGB_16, TYPE_RGB_16)
                           : create_transform(source, space, layout_of(info->picture.format),
                                              layout_of(picture.format));
    if (!stage->transform)
        return FAIL(error, WEFT_ERROR_DATA, "%s: its ICC profile cannot be converted", info->name);
    if (channels == 1)
        tabulate_levels(stage);
    source->read = read_recolored;
    /* The reader that the profile comes from may be closed before this one. */
    source->icc = arena_copy(stage->arena, space->icc);
    info->profile =
        space->name ? arena_copy(stage->arena, (Blob){space->name, strlen(space->name) + 1}).data
                    : NULL;
    info->picture = picture;
    return WEFT_OK;
}

void recolor_detach(Source *source) {
    Recoloring *stage = source->recoloring;
    if (!stage)
        return;
    if (stage->transform)
        cmsDeleteTransform(stage->transform);
    g_ptr_array_unref(stage->arena);
    free(stage);
    source->recoloring = NULL;
}
