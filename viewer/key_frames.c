#include "key_frames.h"

#include "viewport.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { YAW, PITCH, ROLL, HFOV, COLUMNS };

static double *cell(WeftKeyFrame *key, int column) {
    return (double *[]){&key->yaw, &key->pitch, &key->roll, &key->hfov}[column];
}

static bool is_whole_turn(double step) {
    return fabs(step) >= 360 - 1e-9;
}

/* There is room for one more key in the copy. */
static WeftStatus copy_keys(const WeftKeyFrame *keys, int count, WeftKeyFrame **copy,
                            WeftError *error) {
    if (!(*copy = calloc((size_t)count + 1, sizeof *keys)))
        return FAIL_MEMORY(error);
    for (int index = 0; index < count; index++)
        (*copy)[index] = keys[index];
    return WEFT_OK;
}

static bool is_column_name(const char *word) {
    static const char *const names[] = {"t", "yaw", "pitch", "roll", "hfov"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++)
        if (!strcasecmp(word, names[index]))
            return true;
    return false;
}

/* Counts the words and numbers, but for the names of a path's columns. */
static int count_words(FILE *file) {
    char *line = NULL, *rest;
    const char *gaps = ",; \t\r\n\"";
    int count = 0;
    for (size_t room = 0, number = 0; getline(&line, &room, file) >= 0; number++) {
        char *text = line + (strncmp(line, "\xEF\xBB\xBF", 3) ? 0 : 3);
        /* Under a heading without commas, they are decimal. */
        gaps += !number && strcspn(text, ",") > strcspn(text, "\r\n");
        for (char *word = strtok_r(text, gaps, &rest); word; word = strtok_r(NULL, gaps, &rest))
            count += !is_column_name(word);
    }
    free(line);
    return count;
}

/* Whether the file has anything that did not end up in the keys that were loaded from it. */
static bool file_has_more(const KeyFrames *keys) {
    FILE *file = S_ISREG(keys->seen.st_mode) ? fopen(keys->file, "r") : NULL;
    if (!file)
        return false;
    int others = count_words(file) - keys->count;
    fclose(file);
    for (int index = 0; index < keys->count; index++)
        for (int column = 0; column < COLUMNS; column++)
            others -= !isnan(*cell(&keys->items[index], column));
    return others > 0;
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
    keys->file_has_more = !status && file_has_more(keys);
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
    keys->file_has_more = false;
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

/* Whether this value makes a whole turn or more between the keys that give it on either side of
 * `time`. A value in between could leave a step of less than that, which would go the short way. */
static bool goes_round(const KeyFrames *keys, double time, int column) {
    double before = NAN;
    for (WeftKeyFrame *key = keys->items; key < keys->items + keys->count; key++) {
        const double value = *cell(key, column);
        if (isnan(value))
            continue;
        if (key->time >= time)
            return key->time > time && is_whole_turn(value - before);
        before = value;
    }
    return false;
}

static bool may_go_round(int column) {
    return column == YAW || column == ROLL;
}

/* An empty cell follows the other keys, so it is given the value that it has now. */
static void fill_in(const KeyFrames *keys, WeftKeyFrame *key) {
    WeftKeyFrame shown = rounded_look(key_frames_look(keys, key->time));
    for (int column = 0; column < COLUMNS; column++)
        if (isnan(*cell(key, column)) &&
            !(may_go_round(column) && goes_round(keys, key->time, column)))
            *cell(key, column) = *cell(&shown, column);
}

/* Moves each angle by whole turns to the one in `near`, and returns how far apart they remain. */
static double bring_near(WeftKeyFrame *look, WeftKeyFrame near) {
    double distance = 0;
    for (int column = YAW; column <= ROLL; column++) {
        const double step = remainder(*cell(look, column) - *cell(&near, column), 360);
        *cell(look, column) = *cell(&near, column) + step;
        distance += fabs(step);
    }
    return distance;
}

/* The same view can also be reached over a pole, from the other side and upside down. */
static WeftKeyFrame nearest_equivalent(WeftKeyFrame look, WeftKeyFrame near) {
    WeftKeyFrame over = {look.time, look.yaw + 180, 180 - look.pitch, look.roll + 180, look.hfov};
    const double distance = bring_near(&look, near);
    return bring_near(&over, near) < distance - 1e-3 ? over : look;
}

/* A step of 360 degrees or more would make the path go round, as it could beside a key at 350. */
static double beside(double angle, double before, double after) {
    if (fabs(angle - before) < 359 && fabs(angle - after) < 359)
        return angle;
    return angle - 360 * round((angle - (before + after) / 2) / 360);
}

/* Words a look so that the path makes no detour to it, and keeps the turns that it has. The look
 * is to replace the keys from `first` to before `end`. */
static WeftKeyFrame fit_to_path(const KeyFrames *keys, int first, int end, WeftKeyFrame look) {
    const double time = first < end ? keys->items[first].time : look.time;
    WeftKeyFrame own = key_frames_look(keys, time);
    WeftKeyFrame before = first ? key_frames_look(keys, keys->items[first - 1].time) : own;
    WeftKeyFrame after = end < keys->count ? key_frames_look(keys, keys->items[end].time) : own;
    look = nearest_equivalent(look, own);
    for (int column = YAW; column <= ROLL; column += ROLL - YAW) {
        double *angle = cell(&look, column);
        const double from = *cell(&before, column), was = *cell(&own, column);
        const double to = *cell(&after, column);
        if (goes_round(keys, time, column))
            *angle = fabs(*angle - was) < 1e-3 ? NAN : *angle;
        else if (!is_whole_turn(was - from) && !is_whole_turn(to - was))
            *angle = beside(*angle, from, to);
    }
    return look;
}

WeftStatus key_frames_set(KeyFrames *keys, int64_t frame, WeftKeyFrame look, WeftError *error) {
    WeftKeyFrame *grown;
    TRY(copy_keys(keys->items, keys->count, &grown, error));
    for (int index = 0; index < keys->count; index++)
        fill_in(keys, &grown[index]);
    const int first = count_before(keys, frame), end = count_before(keys, frame + 1);
    look.time = round((double)frame * keys->period * 1e6) / 1e6;
    memmove(&grown[first + 1], &grown[end], (keys->count - end) * sizeof *grown);
    grown[first] = rounded_look(keys->count ? fit_to_path(keys, first, end, look) : look);
    free(keys->items);
    keys->items = grown;
    keys->count += 1 - (end - first);
    keys->is_unsaved = true;
    return WEFT_OK;
}
