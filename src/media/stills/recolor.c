#include "media/stills/recolor.h"

#include "base/pool.h"
#include "media/backends.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

typedef struct Recoloring {
    WeftStatus (*read)(Source *source, Frame **frame, WeftError *error);
    Recolorer recolorer;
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
    case WEFT_FORMAT_BGR48:
        return TYPE_BGR_16;
    case WEFT_FORMAT_RGBA:
        return TYPE_RGBA_8;
    case WEFT_FORMAT_BGRA:
        return TYPE_BGRA_8;
    case WEFT_FORMAT_RGBA64:
        return TYPE_RGBA_16;
    case WEFT_FORMAT_BGRA64:
        return TYPE_BGRA_16;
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

typedef struct Rows {
    const Recolorer *recolorer;
    const WeftImage *from, *to;
} Rows;

static void convert_row(void *context, int y, int worker) {
    (void)worker;
    const Rows *rows = context;
    if (rows->recolorer->levels)
        convert_gray(rows->recolorer->levels, rows->from, rows->to, y);
    else if (rows->recolorer->shaper)
        matrix_shaper_apply(rows->recolorer->shaper, (const uint16_t *)image_row(rows->from, 0, y),
                            (uint16_t *)image_row(rows->to, 0, y), rows->to->width,
                            weft_format_info(rows->to->format)->component_count);
    else
        cmsDoTransform(rows->recolorer->transform, image_row(rows->from, 0, y),
                       image_row(rows->to, 0, y), (cmsUInt32Number)rows->to->width);
}

WeftStatus recolorer_apply(const Recolorer *recolorer, const WeftImage *from, const WeftImage *to,
                           int threads, WeftError *error) {
    return pool_run_once(threads, to->height, convert_row, &(Rows){recolorer, from, to}, error);
}

static WeftStatus read_recolored(Source *source, Frame **frame, WeftError *error) {
    const Recoloring *stage = source->recoloring;
    Frame *given = NULL;
    WeftStatus status = stage->read(source, &given, error);
    if (given && !(status = frame_alloc(&stage->picture, frame, error))) {
        (*frame)->time = given->time;
        (*frame)->duration = given->duration;
        /* The readers of a panorama are read at once, each on its own thread. */
        if ((status =
                 recolorer_apply(&stage->recolorer, &given->image, &(*frame)->image, 1, error)))
            frame_unref(frame);
    }
    frame_unref(&given);
    return status;
}

static void tabulate_levels(Recolorer *recolorer) {
    recolorer->levels = g_new(uint16_t, UINT16_MAX + 1);
    for (int level = 0; level <= UINT16_MAX; level++) {
        uint16_t rgb[3] = {(uint16_t)level, (uint16_t)level, (uint16_t)level};
        cmsDoTransform(recolorer->transform, rgb, rgb, 1);
        recolorer->levels[level] = rgb[1];
    }
}

static void create_transform(Recolorer *recolorer, cmsHPROFILE from, WeftFormat from_format,
                             cmsHPROFILE to, WeftFormat to_format) {
    const bool is_gray = weft_format_info(from_format)->component_count == 1;
    const cmsUInt32Number from_layout = is_gray ? TYPE_RGB_16 : layout_of(from_format);
    const cmsUInt32Number to_layout = is_gray ? TYPE_RGB_16 : layout_of(to_format);
    /* lcms2 would speed up 16 bits with a coarse table, which is off by whole 8-bit levels. */
    const cmsUInt32Number flags =
        cmsFLAGS_COPY_ALPHA | (T_BYTES(to_layout) == 2 ? cmsFLAGS_NOOPTIMIZE : 0);
    recolorer->transform =
        cmsCreateTransform(from, from_layout, to, to_layout, INTENT_RELATIVE_COLORIMETRIC, flags);
    if (recolorer->transform && is_gray)
        tabulate_levels(recolorer);
    else if (recolorer->transform && from_layout == to_layout && T_BYTES(to_layout) == 2)
        recolorer->shaper = matrix_shaper_create(from, to);
}

bool recolorer_open(Recolorer *recolorer, const ColorSpace *from, WeftFormat from_format,
                    const ColorSpace *to, WeftFormat to_format) {
    cmsHPROFILE own = profile_open(from->icc, from->color);
    cmsHPROFILE wanted = profile_open(to->icc, to->color);
    *recolorer = (Recolorer){0};
    if (own && wanted)
        create_transform(recolorer, own, from_format, wanted, to_format);
    if (own)
        cmsCloseProfile(own);
    if (wanted)
        cmsCloseProfile(wanted);
    return recolorer->transform;
}

void recolorer_close(Recolorer *recolorer) {
    if (recolorer->transform)
        cmsDeleteTransform(recolorer->transform);
    g_free(recolorer->shaper);
    g_free(recolorer->levels);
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
    const ColorSpace own = {.icc = source->icc, .color = info->picture.color};
    if (!recolorer_open(&stage->recolorer, &own, info->picture.format, space, picture.format))
        return FAIL(error, WEFT_ERROR_DATA, "%s: its ICC profile cannot be converted", info->name);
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
    recolorer_close(&stage->recolorer);
    g_ptr_array_unref(stage->arena);
    free(stage);
    source->recoloring = NULL;
}
