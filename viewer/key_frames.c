#include "key_frames.h"

#include "viewport.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static WeftStatus copy_keys(const WeftKeyFrame *keys, int count, WeftKeyFrame **copy,
                            WeftError *error) {
    if (!(*copy = calloc((size_t)count + 1, sizeof *keys)))
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++)
        (*copy)[index] = keys[index];
    return WEFT_OK;
}

WeftStatus key_frames_load(KeyFrames *keys, const char *name, WeftError *error) {
    snprintf(keys->file, sizeof keys->file, "%s", name);
    if (stat(name, &keys->seen) && errno == ENOENT) {
        log_message(WEFT_LOG_WARNING, "%s: there is no such file, so the path starts empty", name);
        return WEFT_OK;
    }
    WeftKeyFrame *loaded;
    TRY(weft_path_load(name, &loaded, &keys->count, error));
    const WeftStatus status = copy_keys(loaded, keys->count, &keys->items, error);
    weft_free(loaded);
    return status;
}

void key_frames_release(KeyFrames *keys) {
    free(keys->items);
}

bool key_frames_file_has_changed(const KeyFrames *keys) {
    const struct stat *seen = &keys->seen;
    struct stat now;
    return !stat(keys->file, &now) &&
           (!S_ISREG(now.st_mode) || now.st_ino != seen->st_ino || now.st_size != seen->st_size ||
            now.st_mtim.tv_sec != seen->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != seen->st_mtim.tv_nsec);
}

WeftKeyFrame key_frames_look(const KeyFrames *keys, double time) {
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.projection = WEFT_PROJECTION_RECTILINEAR;
    view.yaw = keys->own.yaw;
    view.pitch = keys->own.pitch;
    view.roll = keys->own.roll;
    view.hfov = keys->own.hfov;
    weft_path_view(keys->items, keys->count, time, &view);
    return (WeftKeyFrame){time, view.yaw, view.pitch, view.roll, view.hfov};
}

/* A change of level mixes a key's three angles, so those that it leaves out are filled in. */
static WeftStatus copy_in_level(const KeyFrames *keys, const double from[3], const double to[3],
                                WeftKeyFrame **copy, WeftError *error) {
    TRY(copy_keys(keys->items, keys->count, copy, error));
    if (is_same_level(from, to))
        return WEFT_OK;
    for (int index = 0; index < keys->count; index++) {
        (*copy)[index] = key_frames_look(keys, keys->items[index].time);
        (*copy)[index].hfov = keys->items[index].hfov;
    }
    weft_path_change_level(*copy, keys->count, from, to);
    for (int index = 0; index < keys->count; index++)
        (*copy)[index] = rounded_look((*copy)[index]);
    return WEFT_OK;
}

WeftStatus key_frames_change_level(KeyFrames *keys, const double from[3], const double to[3],
                                   WeftError *error) {
    WeftKeyFrame *changed;
    TRY(copy_in_level(keys, from, to, &changed, error));
    free(keys->items);
    keys->items = changed;
    keys->is_unsaved |= keys->count && !is_same_level(from, to);
    return WEFT_OK;
}

WeftStatus key_frames_save(KeyFrames *keys, const double from[3], const double to[3],
                           WeftError *error) {
    WeftKeyFrame *written;
    TRY(copy_in_level(keys, from, to, &written, error));
    const WeftStatus status = weft_path_save(keys->file, written, keys->count, error);
    free(written);
    TRY(status);
    stat(keys->file, &keys->seen);
    keys->is_unsaved = false;
    return WEFT_OK;
}

int64_t key_frames_index(const KeyFrames *keys, int key) {
    return llround(fmax(INT32_MIN, fmin(keys->items[key].time / keys->period, INT32_MAX)));
}

static int count_before(const KeyFrames *keys, int64_t frame) {
    int count = 0;
    while (count < keys->count && key_frames_index(keys, count) < frame)
        count++;
    return count;
}

int key_frames_find(const KeyFrames *keys, int64_t frame, int direction) {
    const int key = count_before(keys, frame + (direction > 0)) - (direction < 0);
    return key < keys->count && (direction || key_frames_index(keys, key) == frame) ? key : -1;
}

bool key_frames_remove(KeyFrames *keys, int64_t frame) {
    const int first = count_before(keys, frame), end = count_before(keys, frame + 1);
    if (first == end)
        return false;
    memmove(&keys->items[first], &keys->items[end], (keys->count - end) * sizeof *keys->items);
    keys->count -= end - first;
    keys->is_unsaved = keys->count;
    return true;
}

/* A step of 360 degrees or more would make the path go round, as it could beside a key at 350. */
static double beside(double angle, double before, double after) {
    if (fabs(angle - before) < 359 && fabs(angle - after) < 359)
        return angle;
    return angle - 360 * round((angle - (before + after) / 2) / 360);
}

WeftStatus key_frames_set(KeyFrames *keys, int64_t frame, WeftKeyFrame look, WeftError *error) {
    WeftKeyFrame *grown = realloc(keys->items, ((size_t)keys->count + 1) * sizeof *grown);
    if (!grown)
        return FAIL_MEMORY(error);
    keys->items = grown;
    key_frames_remove(keys, frame);
    const int at = count_before(keys, frame);
    if (keys->count) {
        const WeftKeyFrame before = key_frames_look(keys, grown[at ? at - 1 : at].time);
        const WeftKeyFrame after = key_frames_look(keys, grown[at - (at == keys->count)].time);
        look.yaw = beside(look.yaw, before.yaw, after.yaw);
        look.roll = beside(look.roll, before.roll, after.roll);
    }
    look.time = round((double)frame * keys->period * 1e6) / 1e6;
    memmove(&grown[at + 1], &grown[at], (keys->count++ - at) * sizeof *grown);
    grown[at] = rounded_look(look);
    keys->is_unsaved = true;
    return WEFT_OK;
}
