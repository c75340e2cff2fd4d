#include "media/video/spherical.h"

#include "base/util.h"
#include "media/sphere.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/spherical.h>
#include <unistd.h>

bool spherical_read(const AVStream *stream, const WeftImage *picture, WeftView *view) {
    const AVSphericalMapping *tags = stream_side_data(stream, AV_PKT_DATA_SPHERICAL);
    if (!tags)
        return false;
    if (tags->projection == AV_SPHERICAL_CUBEMAP) {
        weft_view_defaults(view, sizeof *view);
        view->projection = WEFT_PROJECTION_CUBEMAP;
        view->width = picture->width;
        view->height = picture->height;
        return !weft_view_check(view, NULL);
    }
    const double across = 1 - ((double)tags->bound_left + tags->bound_right) / 0x1p32;
    const double down = 1 - ((double)tags->bound_top + tags->bound_bottom) / 0x1p32;
    if (tags->projection > AV_SPHERICAL_EQUIRECTANGULAR_TILE ||
        picture->width > across * WEFT_MAX_CANVAS_SIDE ||
        picture->height > down * WEFT_MAX_CANVAS_SIDE)
        return false;
    const double width = picture->width / across, height = picture->height / down;
    const SphereCrop crop = {(int)lround(width),
                             (int)lround(height),
                             (int)lround(width * tags->bound_left / 0x1p32),
                             (int)lround(height * tags->bound_top / 0x1p32),
                             picture->width,
                             picture->height};
    return sphere_crop_to_view(&crop, view);
}

static uint32_t fraction(int crop, int whole) {
    return (uint32_t)(((uint64_t)crop << 32) / (uint64_t)whole);
}

int spherical_write(AVStream *stream, const Sink *sink) {
    const WeftView *view = sink->params.view;
    SphereCrop crop;
    if (view && view->projection == WEFT_PROJECTION_EAC)
        SINK_WARN(sink, "there is no tag for eac, so a player has to be told; cubemap has one");
    if (!view || (view->projection != WEFT_PROJECTION_CUBEMAP &&
                  !sphere_crop_of_view(view, sink->picture.width, sink->picture.height, &crop)))
        return 0;
    size_t bytes;
    AVSphericalMapping *tags = av_spherical_alloc(&bytes);
    if (!tags)
        return AVERROR(ENOMEM);
    tags->projection = AV_SPHERICAL_CUBEMAP;
    if (view->projection != WEFT_PROJECTION_CUBEMAP) {
        const bool is_whole = crop.width == crop.full_width && crop.height == crop.full_height;
        tags->projection =
            is_whole ? AV_SPHERICAL_EQUIRECTANGULAR : AV_SPHERICAL_EQUIRECTANGULAR_TILE;
        tags->bound_left = fraction(crop.left, crop.full_width);
        tags->bound_right = fraction(crop.full_width - crop.left - crop.width, crop.full_width);
        tags->bound_top = fraction(crop.top, crop.full_height);
        tags->bound_bottom = fraction(crop.full_height - crop.top - crop.height, crop.full_height);
    }
    return stream_add_side_data(stream, AV_PKT_DATA_SPHERICAL, tags, bytes);
}

enum { BOX_HEADER = 8, FULL_BOX_HEADER = 12, MAX_SV3D_BYTES = 128 };

static uint8_t *start_box(uint8_t *at, const char *type, int bytes) {
    AV_WB32(at, bytes);
    memcpy(at + 4, type, 4);
    return at + BOX_HEADER;
}

/* Builds the sv3d box in `box`, which must be zeroed, and returns its size. */
static int make_sv3d(const AVSphericalMapping *tags, uint8_t *box) {
    static const char maker[] = "weft";
    const bool is_cube = tags->projection == AV_SPHERICAL_CUBEMAP;
    const int header = FULL_BOX_HEADER + (int)sizeof maker, pose = FULL_BOX_HEADER + 12;
    const int layout = FULL_BOX_HEADER + (is_cube ? 8 : 16);
    const int projection = BOX_HEADER + pose + layout, total = BOX_HEADER + header + projection;
    uint8_t *at = start_box(box, "sv3d", total);
    memcpy(start_box(at, "svhd", header) + 4, maker, sizeof maker);
    at = start_box(at + header, "proj", projection);
    start_box(at, "prhd", pose);
    at = start_box(at + pose, is_cube ? "cbmp" : "equi", layout) + 4;
    const uint32_t bounds[] = {tags->bound_top, tags->bound_bottom, tags->bound_left,
                               tags->bound_right};
    for (size_t side = 0; side < 4 && !is_cube; side++)
        AV_WB32(at + 4 * side, bounds[side]);
    return total;
}

/* Moves `at` to the next box of this type, or of any type if that is NULL. Returns the box's size,
 * or 0 if there is none. */
static uint64_t find_box(int descriptor, const char *type, off_t *at) {
    for (uint8_t header[16]; pread(descriptor, header, sizeof header, *at) == sizeof header;) {
        const uint64_t bytes = AV_RB32(header) == 1 ? AV_RB64(header + 8) : AV_RB32(header);
        if (!type || !memcmp(header + 4, type, 4) || bytes < BOX_HEADER)
            return bytes;
        *at += (off_t)bytes;
    }
    return 0;
}

/* Inserts a box into the sample entry of the first track, which is the video, and enlarges each box
 * round it. The new box goes after the entry's first child, since QuickTime may end the children
 * with a zero word. */
static bool insert_box(int descriptor, const uint8_t *box, int bytes) {
    static const char *const path[] = {"moov", "trak", "mdia", "minf", "stbl", "stsd", NULL};
    enum { STSD_HEADER = 16, SAMPLE_ENTRY_HEADER = 86 };
    off_t at = 0;
    for (int depth = 0; depth < COUNT_OF(path); depth++) {
        uint8_t grown[4];
        const uint64_t size = find_box(descriptor, path[depth], &at);
        AV_WB32(grown, size + (uint64_t)bytes);
        if (!size || pwrite(descriptor, grown, sizeof grown, at) != sizeof grown)
            return false;
        at += !path[depth] ? SAMPLE_ENTRY_HEADER : path[depth + 1] ? BOX_HEADER : STSD_HEADER;
    }
    at += (off_t)find_box(descriptor, NULL, &at);
    const ssize_t rest = lseek(descriptor, 0, SEEK_END) - at;
    uint8_t *tail = rest >= 0 ? malloc((size_t)(bytes + rest)) : NULL;
    const bool done = tail && pread(descriptor, tail + bytes, (size_t)rest, at) == rest &&
                      pwrite(descriptor, memcpy(tail, box, (size_t)bytes), (size_t)(bytes + rest),
                             at) == bytes + rest;
    free(tail);
    return done;
}

WeftStatus spherical_patch_mov(const AVStream *stream, OutputFile *file, WeftError *error) {
    const AVSphericalMapping *tags = stream_side_data(stream, AV_PKT_DATA_SPHERICAL);
    uint8_t box[MAX_SV3D_BYTES] = {0};
    if (tags && file->temporary && !insert_box(file->descriptor, box, make_sv3d(tags, box)))
        return FAIL_SYSTEM(error, file->name, "tag it as a panorama");
    return WEFT_OK;
}
