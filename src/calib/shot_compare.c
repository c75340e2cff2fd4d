/* Tells from their detail whether two shots have one view. */
#include "calib/picture.h"
#include "calib/stack_search.h"
#include "calib/track.h"

enum { TRACKED_CORNERS = 96, LEAST_MATCHES = 8, LONGEST_COPY = 1280, NEARLY_WHITE = 235 };

#define SEARCH_REACH 0.04 /* This is a fraction of the diameter. */
/* These are shares of the corners that both shots show. */
#define HARDLY_FOUND 0.1
#define LEAST_FOUND 0.25
#define SURELY_FOUND 0.75

/* Returns how many of the corners that are tracked should be found, if the shift is right. */
static double count_shared(const Picture *from, const Picture *to, const double shift[2]) {
    const PyramidLevel level = picture_level(to, 0, to->diameter / 200);
    int count = 0;
    for (const Corner *corner = from->corners; corner < from->corners + from->corner_count;
         corner++) {
        const double at[2] = {corner->at[0] + shift[0], corner->at[1] + shift[1]};
        const float value = level_sample(&level, at[0], at[1]);
        count += corner->strength > TEXTURED && picture_margin(to, at) > 0 &&
                 value > CLIPPED_BLACK && value < CLIPPED_WHITE;
    }
    return count * MIN((double)TRACKED_CORNERS / MAX(from->corner_count, 1), 1);
}

/* A turn moves neighbouring points alike. Specks and noise also match, but each in its own way. */
static int count_coherent(const Matches *matches, double diameter) {
    int count = 0;
    const Match *end = matches->items + matches->count;
    for (const Match *one = matches->items; one < end; one++) {
        int balance = 0;
        for (const Match *other = matches->items; other < end; other++) {
            const double apart = distance_2d(one->at[0], other->at[0]);
            const double strain =
                length_2d(one->at[1][0] - one->at[0][0] - other->at[1][0] + other->at[0][0],
                          one->at[1][1] - one->at[0][1] - other->at[1][1] + other->at[0][1]);
            if (other != one && apart < 0.2 * diameter)
                balance += strain < 0.002 * diameter + 0.1 * apart ? 1 : -1;
        }
        count += balance > 0;
    }
    return count;
}

static void swap_sides(Comparison *comparison) {
    const int *inputs = comparison->pair.inputs;
    const ShotOffset *offset = &comparison->offset;
    *comparison = (Comparison){.pair.inputs = {inputs[1], inputs[0]},
                               .offset = {{-offset->shift[0], -offset->shift[1]}, -offset->stops}};
}

/* Finds for each level of one picture the level of the other that has the same rank. */
static void match_levels(const Gray *from, const Gray *to, uint8_t levels[UINT8_MAX + 1]) {
    int counts[2][UINT8_MAX + 1] = {{0}};
    for (int at = 0; at < from->width * from->height; at++) {
        counts[0][from->pixels[at]]++;
        counts[1][to->pixels[at]]++;
    }
    for (int level = 1; level <= UINT8_MAX; level++) {
        counts[0][level] += counts[0][level - 1];
        counts[1][level] += counts[1][level - 1];
    }
    for (int level = 0; level <= UINT8_MAX; level++) {
        const int rank = (counts[0][level] + (level ? counts[0][level - 1] : 0)) / 2;
        int found = 0;
        while (found < UINT8_MAX && counts[1][found] <= rank)
            found++;
        levels[level] = (uint8_t)found;
    }
}

/* Makes a small copy of a frame that is exposed like another of its size. */
static bool expose_like(const Pyramid *frame, const Pyramid *model, Pyramid *copy) {
    int first = 0;
    while (first + 1 < frame->count && frame->levels[first].width > LONGEST_COPY)
        first++;
    uint8_t levels[UINT8_MAX + 1];
    match_levels(&frame->levels[first], &model->levels[first], levels);
    *copy = (Pyramid){.count = frame->count - first,
                      .factor = frame->factor * (1 << first),
                      .factor_down = frame->factor_down * (1 << first)};
    for (int level = 0; level < copy->count; level++) {
        const Gray *own = &frame->levels[first + level];
        Gray *gray = &copy->levels[level];
        *gray = (Gray){malloc((size_t)own->width * own->height), own->width, own->height};
        if (!gray->pixels)
            return false;
        for (int y = 0, at = 0; y < own->height; y++)
            for (int x = 0; x < own->width; x++, at++)
                gray->pixels[at] = level
                                       ? (uint8_t)gray_sample(gray - 1, 2 * x + 0.5F, 2 * y + 0.5F)
                                       : levels[own->pixels[at]];
    }
    return true;
}

static void track_shifted(Calibration *calib, const int pictures[2], const double shift[2],
                          Matches *matches) {
    const Picture *from = &calib->pictures[pictures[0]];
    const Camera first = {.rotation = IDENTITY, .lens = picture_lens(from, false, from->diameter)};
    Camera second = first;
    lens_set(&second.lens, CENTRE_X, from->centre[0] + shift[0]);
    lens_set(&second.lens, CENTRE_Y, from->centre[1] + shift[1]);
    track(calib, pictures, &first, &second, (TrackParams){SEARCH_REACH, TRACKED_CORNERS}, matches);
}

/* Detail that is partly white looks unlike itself in a darker shot, unless that is clipped too. */
static void track_clipped(Calibration *calib, const Picture *from, const Picture *to,
                          const double shift[2], Matches *matches) {
    Calibration *both = calibration_alloc(calib, 1, sizeof *both);
    Input clipped = {.width = to->width, .height = to->height, .frame_count = 1};
    if (both && expose_like(to->input->frames, from->input->frames, clipped.frames)) {
        both->pictures[0] = *from;
        picture_of_whole(&clipped, 1, &both->pictures[1]);
        track_shifted(both, (const int[]){0, 1}, shift, matches);
    }
    if (!both || both->out_of_memory || !both->pictures[1].input)
        calib->out_of_memory = true;
    pyramid_free(clipped.frames);
    free(both);
}

static bool have_one_scale(const Pyramid *a, const Pyramid *b) {
    return a->levels[0].width == b->levels[0].width && a->levels[0].height == b->levels[0].height;
}

static bool is_much_white(const StackSearch *search, int input) {
    return thumbnail_quantile(&search->thumbnails[input], 0.75) >= NEARLY_WHITE;
}

/* What the shot with less detail shows, the other one mostly shows too. */
void shots_compare_detail(StackSearch *search, Comparison *comparison) {
    const Picture *pictures = search->calib.pictures;
    ShotPair *pair = &comparison->pair;
    const bool is_second_brighter = comparison->offset.stops > 0;
    const bool is_burnt = is_much_white(search, pair->inputs[is_second_brighter]);
    if (is_burnt ? is_second_brighter
                 : corners_count_textured(&pictures[pair->inputs[0]]) >
                       corners_count_textured(&pictures[pair->inputs[1]]))
        swap_sides(comparison);
    const Picture *from = &pictures[pair->inputs[0]], *to = &pictures[pair->inputs[1]];
    const double shift[2] = {comparison->offset.shift[0] * from->width,
                             comparison->offset.shift[1] * from->height};
    if (is_burnt && have_one_scale(from->input->frames, to->input->frames))
        track_clipped(&search->calib, from, to, shift, &pair->matches);
    else
        track_shifted(&search->calib, pair->inputs, shift, &pair->matches);
    const double shared = count_shared(from, to, shift);
    const int found = pair->matches.count ? count_coherent(&pair->matches, from->diameter) : 0;
    comparison->agrees = found >= MAX(LEAST_FOUND * shared, LEAST_MATCHES);
    comparison->disagrees =
        shared >= 2 * LEAST_MATCHES && pair->matches.count < HARDLY_FOUND * shared;
    comparison->may_repeat = found >= MAX(SURELY_FOUND * shared, 4 * LEAST_MATCHES);
}
