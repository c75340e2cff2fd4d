/* Cameras that lie near each other form a group. A group that is no stack is divided at half the
 * distance, so that closely spaced stacks are found too. */
#include "stitch/stacks.h"

#include "base/error.h"
#include "kernels/tiles/lens.h"
#include "light/radiance.h"
#include "rig/rig.h"
#include "stitch/thumbnail.h"

enum { LANDMARKS = 5, MASK_ROWS = 48, MASK_COLUMNS = 96 };

/* Offsets are angles over the field of view, or over one radian if that is less. The more the
 * exposures differ, the more surely an offset comes from the hand and not from panning. */
#define MOST_OFFSET 0.16
#define OFFSET_A_STOP 0.05
#define TRIPOD_OFFSET 0.03
/* The stops that a stack must span: by its exposure values, and without them by its pixels. */
#define STATED_SPAN 0.6
#define SEEN_SPAN 0.9
/* Exposures within this many stops are alike. */
#define ALIKE 0.2

/* What a camera sees: the rays of its crop's centre and of four points around that. */
typedef struct Footprint {
    double rays[LANDMARKS][3], field;
    bool is_known;
    int link; /* the first camera of the project's stack, or NO_INDEX if it has none */
} Footprint;

typedef struct Finder {
    const Plan *plan;
    const WeftRig *rig;
    const WeftImage *images;
    StackInput *inputs;
    Footprint *footprints;
    Thumbnail *thumbnails; /* for one group */
} Finder;

typedef struct Member {
    int camera;
    double stops;               /* more for a brighter shot */
    const Thumbnail *thumbnail; /* or NULL */
} Member;

bool stack_input_is_linear(const StackInput *input) {
    return image_is_radiance(&input->description) || input->demosaic.params.sensor;
}

static void find_footprint(Footprint *footprint, const CameraMap *map) {
    static const double places[LANDMARKS][2] = {
        {0.5, 0.5}, {0.25, 0.5}, {0.75, 0.5}, {0.5, 0.25}, {0.5, 0.75}};
    const CameraCrop *crop = &map->crop;
    footprint->is_known = !map->disabled;
    for (int index = 0; index < LANDMARKS; index++)
        footprint->is_known &= camera_map_ray(
            map, crop->left + places[index][0] * (crop->right - crop->left),
            crop->top + places[index][1] * (crop->bottom - crop->top), footprint->rays[index]);
    footprint->field = fmin(2 * fmin(vector_angle(footprint->rays[1], footprint->rays[2]),
                                     vector_angle(footprint->rays[3], footprint->rays[4])),
                            1);
}

static void find_footprints(const Finder *finder) {
    for (int camera = 0; camera < finder->plan->scene.count; camera++) {
        Footprint *footprint = &finder->footprints[camera];
        const int earlier = finder->rig->cameras[camera].current.same_stack_as;
        find_footprint(footprint, &finder->plan->scene.maps[camera]);
        footprint->link = NO_INDEX;
        if (earlier >= 0 && finder->footprints[earlier].link == NO_INDEX)
            finder->footprints[earlier].link = earlier;
        if (earlier >= 0)
            footprint->link = finder->footprints[earlier].link;
    }
}

static bool project_splits(const Finder *finder, int a, int b) {
    const int links[2] = {finder->footprints[a].link, finder->footprints[b].link};
    if (links[0] != NO_INDEX && links[1] != NO_INDEX)
        return links[0] != links[1];
    const int first = finder->rig->cameras[links[0] == NO_INDEX ? a : links[0]].stack_number;
    const int second = finder->rig->cameras[links[1] == NO_INDEX ? b : links[1]].stack_number;
    return first >= 0 && second >= 0 && first != second;
}

static bool covers_point(const Lens *layer, double x, double y) {
    const int column = (int)floor(x + layer->to_frame[0][2]);
    const int row = (int)floor(y + layer->to_frame[1][2]);
    return column >= 0 && column < layer->width && row >= 0 && row < layer->height &&
           !(layer->mask_offset && is_masked(layer, (float)column, (float)row));
}

/* A shift by some share of a layer's width leaves twice that share to one layer alone. */
static double offset_of_layers(const Scene *scene, int one, int other) {
    const Lens *a = &scene->lenses[one], *b = &scene->lenses[other];
    if (scene->changing[one].mask || scene->changing[other].mask)
        return INFINITY;
    const int sizes[2][2] = {{a->width, b->width}, {a->height, b->height}};
    double start[2], size[2], covered = 0, differing = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double first = -a->to_frame[axis][2], second = -b->to_frame[axis][2];
        start[axis] = fmin(first, second);
        size[axis] = fmax(first + sizes[axis][0], second + sizes[axis][1]) - start[axis];
        if (size[axis] >= sizes[axis][0] + sizes[axis][1])
            return INFINITY;
    }
    for (int row = 0; row < MASK_ROWS; row++)
        for (int column = 0; column < MASK_COLUMNS; column++) {
            const double x = start[0] + (column + 0.5) * size[0] / MASK_COLUMNS;
            const double y = start[1] + (row + 0.5) * size[1] / MASK_ROWS;
            const bool in_a = covers_point(a, x, y), in_b = covers_point(b, x, y);
            covered += in_a + in_b;
            differing += in_a != in_b;
        }
    return covered ? differing / covered : INFINITY;
}

static double offset_between(const Finder *finder, int a, int b) {
    if (stack_input_is_linear(&finder->inputs[a]) != stack_input_is_linear(&finder->inputs[b]))
        return INFINITY;
    if (!finder->rig)
        return offset_of_layers(&finder->plan->scene, a, b);
    const Footprint *first = &finder->footprints[a], *second = &finder->footprints[b];
    if (!first->is_known || !second->is_known || project_splits(finder, a, b))
        return INFINITY;
    double least = 1;
    for (int index = 0; index < LANDMARKS; index++)
        least = fmin(least, vector_dot(first->rays[index], second->rays[index]));
    return sqrt(2 - 2 * least) / fmin(first->field, second->field);
}

static int compare_members(const void *first, const void *second) {
    const Member *a = first, *b = second;
    if (a->stops != b->stops)
        return a->stops < b->stops ? -1 : 1;
    if (a->thumbnail && a->thumbnail->mean != b->thumbnail->mean)
        return a->thumbnail->mean < b->thumbnail->mean ? -1 : 1;
    return a->camera - b->camera;
}

static bool read_thumbnails(const Finder *finder, Member *members, int count) {
    for (int index = 0; index < count; index++) {
        const WeftImage *image = &finder->images[members[index].camera];
        if (!image->planes[0].data || image->memory != WEFT_MEMORY_HOST)
            return false;
    }
    for (int index = 0; index < count; index++) {
        const int camera = members[index].camera;
        thumbnail_read(&finder->thumbnails[index], &finder->images[camera],
                       finder->rig ? &finder->plan->scene.maps[camera].crop : NULL,
                       finder->inputs[camera].demosaic.params.sensor);
        weft_spool_trim(finder->plan->params.spool);
        members[index].thumbnail = &finder->thumbnails[index];
    }
    return true;
}

/* Returns the stops that the exposure values span, or 0 if one is not known. */
static double stated_span(const Finder *finder, const Member *members, int count) {
    double least = INFINITY, most = -INFINITY;
    for (const Member *member = members; member < members + count; member++) {
        const double value = finder->inputs[member->camera].exposure_value;
        if (isnan(value))
            return 0;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most - least;
}

/* Sorts the members from dark to bright, and returns whether they are a bracket. Where there are
 * pixels they give the order, since exposure values know nothing of filters or flashes. */
static bool sort_by_exposure(const Finder *finder, Member *members, int count) {
    const bool is_stated = stated_span(finder, members, count) >= STATED_SPAN;
    const bool has_pixels = read_thumbnails(finder, members, count);
    if (!is_stated && !has_pixels)
        return false;
    for (Member *member = members; !has_pixels && member < members + count; member++)
        member->stops = -finder->inputs[member->camera].exposure_value;
    qsort(members, count, sizeof *members, compare_members);
    if (!has_pixels)
        return true;
    for (Member *member = members + 1; member < members + count; member++) {
        if (!is_stated && !thumbnails_correlate(member[-1].thumbnail, member->thumbnail))
            return false;
        member->stops =
            member[-1].stops + thumbnails_stops(member[-1].thumbnail, member->thumbnail);
    }
    return members[count - 1].stops >= (is_stated ? ALIKE : SEEN_SPAN);
}

/* An exposure that comes twice suggests that the camera has moved on to the next view. */
static double allowed_offset(const Member *members, int count) {
    for (int index = 1; index < count; index++)
        if (members[index].stops - members[index - 1].stops < ALIKE)
            return TRIPOD_OFFSET;
    return CLAMP(OFFSET_A_STOP * (members[count - 1].stops - members[0].stops), TRIPOD_OFFSET,
                 MOST_OFFSET);
}

/* It is the middle shot. Of two, it is the one nearer to middle grey. */
static int choose_reference(const Member *members, int count) {
    const Member *lower = &members[(count - 1) / 2], *upper = &members[count / 2];
    const bool is_dark = lower->thumbnail && lower->thumbnail->mean + upper->thumbnail->mean < 0.9;
    return is_dark ? upper->camera : lower->camera;
}

static bool accept_stack(const Finder *finder, const int *cameras, int count) {
    Member members[MOST_SHOTS];
    double widest = 0;
    if (count > MOST_SHOTS)
        return false;
    for (int index = 0; index < count; index++) {
        members[index] = (Member){.camera = cameras[index]};
        for (int other = 0; other < index; other++)
            widest = fmax(widest, offset_between(finder, cameras[index], cameras[other]));
    }
    if (widest > MOST_OFFSET || !sort_by_exposure(finder, members, count) ||
        widest > allowed_offset(members, count))
        return false;
    const int reference = choose_reference(members, count);
    for (int index = 0; index < count; index++) {
        finder->inputs[members[index].camera].reference = reference;
        finder->inputs[members[index].camera].rank = index;
    }
    return true;
}

/* Moves the cameras that are connected with the first one to the front, and counts them. */
static int gather_group(const Finder *finder, int *cameras, int count, double reach) {
    int size = 1;
    for (int member = 0; member < size; member++)
        for (int other = size; other < count; other++)
            if (offset_between(finder, cameras[member], cameras[other]) <= reach) {
                const int found = cameras[other];
                cameras[other] = cameras[size];
                cameras[size++] = found;
            }
    return size;
}

static void divide(const Finder *finder, int *cameras, int count, double reach) {
    for (int start = 0, size; start < count; start += size) {
        size = gather_group(finder, cameras + start, count - start, reach);
        if (size > 1 && !accept_stack(finder, cameras + start, size) && reach > TRIPOD_OFFSET / 2)
            divide(finder, cameras + start, size, reach / 2);
    }
}

/* The anchor becomes its stack's reference. Every other reference moves by as many shots, so that
 * the whole panorama takes the anchor's exposure. */
static void follow_anchor(StackInput *inputs, int count, int anchor) {
    const int shift = inputs[anchor].rank - inputs[inputs[anchor].reference].rank;
    int moved[WEFT_MAX_CAMERAS];
    for (int camera = 0; camera < count; camera++)
        moved[camera] = camera;
    for (int camera = 0; camera < count; camera++) {
        const int reference = inputs[camera].reference, wanted = inputs[reference].rank + shift;
        if (abs(inputs[camera].rank - wanted) < abs(inputs[moved[reference]].rank - wanted))
            moved[reference] = camera;
    }
    for (int camera = 0; camera < count; camera++)
        inputs[camera].reference = moved[inputs[camera].reference];
}

WeftStatus stacks_find(const Plan *plan, const WeftRig *rig, const WeftImage *images,
                       StackInput *inputs, WeftError *error) {
    const int count = plan->scene.count;
    const Finder finder = {plan,
                           rig,
                           images,
                           inputs,
                           calloc(count, sizeof(Footprint)),
                           malloc(MOST_SHOTS * sizeof(Thumbnail))};
    const bool has_memory = finder.footprints && finder.thumbnails;
    int cameras[WEFT_MAX_CAMERAS];
    for (int camera = 0; camera < count; camera++)
        cameras[camera] = camera;
    if (has_memory && rig)
        find_footprints(&finder);
    if (has_memory)
        divide(&finder, cameras, count, MOST_OFFSET);
    if (plan->params.anchor)
        follow_anchor(inputs, count, plan->params.anchor - 1);
    free(finder.footprints);
    free(finder.thumbnails);
    return has_memory ? WEFT_OK : FAIL_MEMORY(error);
}
