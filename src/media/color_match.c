/* Brings readers into one colour space, and names those that stay apart. */
#include "base/h273.h"
#include "media/backends.h"
#include "media/mosaic.h"
#include "media/report.h"

#include <stdlib.h>
#include <weft/rig.h>

/* Headerless frames have no tags, so they may well be in the space of the other inputs. */
static bool states_color(const Source *source) {
    const WeftColor color = source->info.picture.color;
    return !source->params.headerless.format || color.primaries || color.transfer;
}

static const char *name_space(const Source *source, char text[COLOR_NAME_BYTES]) {
    const WeftColor color = source->info.picture.color;
    return source->info.profile && !color.primaries ? source->info.profile
                                                    : color_name(color, text);
}

static void warn_if_unlike(const Source *source, const Source *first) {
    const WeftColor own = source->info.picture.color, other = first->info.picture.color;
    char own_name[COLOR_NAME_BYTES], other_name[COLOR_NAME_BYTES];
    if (color_is_hdr(own) != color_is_hdr(other))
        SOURCE_WARN(source,
                    "is %s (%s) and %s is %s (%s), and neither is tone-mapped, so one will look "
                    "wrong; convert one of them first",
                    color_is_hdr(own) ? "HDR" : "SDR", name_space(source, own_name),
                    first->info.name, color_is_hdr(other) ? "HDR" : "SDR",
                    name_space(first, other_name));
    else if (!colors_are_alike(own, other))
        SOURCE_WARN(source,
                    "its colour primaries or transfer (%s) differ from those of %s (%s), and are "
                    "not converted; convert one of them first",
                    name_space(source, own_name), first->info.name, name_space(first, other_name));
}

static bool share(Blob *level, Blob given, void **owner) {
    if (level->bytes || !given.bytes)
        return true;
    if (!(*owner = malloc(given.bytes)))
        return false;
    *level = (Blob){memcpy(*owner, given.data, given.bytes), given.bytes};
    return true;
}

/* An output takes its HDR levels from the reader that gives its tags, which may be a later one. */
static bool share_levels(Source *source, const Source *first) {
    return source->info.picture.color.transfer != first->info.picture.color.transfer ||
           (share(&source->mastering_display, first->mastering_display,
                  &source->shared_levels[0]) &&
            share(&source->light_level, first->light_level, &source->shared_levels[1]));
}

static WeftStatus check_unread(WeftReader *const *readers, int count, WeftError *error) {
    if (!readers || count < 1)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there are no readers to match");
    for (int index = 0; index < count; index++) {
        if (!readers[index])
            return FAIL(error, WEFT_ERROR_ARGUMENT, "reader %d is NULL", index);
        const Source *source = reader_source(readers[index]);
        if (source->has_moved || source->still)
            return FAIL(error, WEFT_ERROR_ARGUMENT, "%s: has been read; match it before that",
                        source->info.name);
    }
    return WEFT_OK;
}

WeftStatus weft_reader_match_white_balance(WeftReader *const *readers, int count, int anchor,
                                           WeftError *error) {
    TRY(check_unread(readers, count, error));
    if (count > WEFT_MAX_CAMERAS || anchor < 0 || anchor > count)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "there are %d readers and the anchor is %d; expected one of at most %d, or 0",
                    count, anchor, WEFT_MAX_CAMERAS);
    CameraSensor *cameras[WEFT_MAX_CAMERAS], *fixed = NULL;
    int found = 0;
    for (int index = 0; index < count; index++) {
        const Source *source = reader_source(readers[index]);
        CameraSensor *camera = mosaic_sensor(source);
        if (!camera || gives_white_balance(&source->params))
            continue;
        cameras[found++] = camera;
        fixed = index + 1 == anchor ? camera : fixed;
    }
    if (found > 1)
        camera_color_match(cameras, found, fixed);
    return WEFT_OK;
}

WeftStatus weft_reader_match_profiles(WeftReader *const *readers, int count, WeftError *error) {
    TRY(check_unread(readers, count, error));
    TRY(recolor_readers(readers, count, error));
    const Source *first = NULL;
    for (int index = 0; index < count; index++) {
        Source *source = reader_source(readers[index]);
        if (!share_levels(source, reader_source(readers[0])))
            return FAIL_MEMORY(error);
        if (states_color(source))
            warn_if_unlike(source, first = first ? first : source);
    }
    return WEFT_OK;
}
