/* Chooses the colour space that inputs are brought to. Spaces are compared by how a grid of colours
 * looks in each, since one space has many profiles whose bytes differ. */
#include "base/h273.h"
#include "base/util.h"
#include "media/backends.h"
#include "media/report.h"
#include "media/stills/recolor.h"

#include <math.h>

enum { GRID = 9, PROBES = GRID * GRID * GRID };

/* These are distances in CIELAB. The first cannot be seen, and the second is more than rounding to
 * 8 bits can cause. */
#define SAME_DISTANCE 1.0
#define CLIPPED_DISTANCE 3.0

/* A group is the inputs that are in one space. */
typedef struct Group {
    ColorSpace space;
    cmsHPROFILE profile;
    cmsCIELab looks[PROBES];
    bool has_color, is_deep;
} Group;

typedef struct Loss {
    double mean, most;
} Loss;

static ColorSpace space_of(const Source *source) {
    /* A picture that is converted to stand beside radiance takes only its primaries. */
    WeftColor color = source->info.picture.color;
    color.transfer = color_is_radiance(color) ? TRANSFER_SRGB : color.transfer;
    return (ColorSpace){source->icc, source->info.profile, color};
}

static bool are_identical(const ColorSpace *a, const ColorSpace *b) {
    return a->icc.bytes == b->icc.bytes &&
           (a->icc.bytes ? !memcmp(a->icc.data, b->icc.data, a->icc.bytes)
                         : colors_are_alike(a->color, b->color));
}

static bool transform(cmsHPROFILE from, cmsUInt32Number from_layout, const void *colors,
                      cmsHPROFILE to, cmsUInt32Number to_layout, void *result) {
    cmsHTRANSFORM step = cmsCreateTransform(from, from_layout, to, to_layout,
                                            INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE);
    if (!step)
        return false;
    cmsDoTransform(step, colors, result, PROBES);
    cmsDeleteTransform(step);
    return true;
}

static void close_group(void *pointer) {
    Group *group = pointer;
    if (group->profile)
        cmsCloseProfile(group->profile);
    g_free(group);
}

/* Returns NULL if nothing can be converted from this space. */
static Group *open_group(const ColorSpace *space) {
    uint16_t grid[PROBES][3];
    for (int probe = 0; probe < PROBES; probe++)
        for (int channel = 0, rest = probe; channel < 3; channel++, rest /= GRID)
            grid[probe][channel] = (uint16_t)(rest % GRID * UINT16_MAX / (GRID - 1));
    Group *group = g_new0(Group, 1);
    group->space = *space;
    group->profile = color_is_hdr(space->color) ? NULL : profile_open(space->icc, space->color);
    cmsHPROFILE lab = cmsCreateLab4Profile(NULL);
    const bool is_open =
        group->profile && lab &&
        transform(group->profile, TYPE_RGB_16, grid, lab, TYPE_Lab_DBL, group->looks);
    if (lab)
        cmsCloseProfile(lab);
    if (is_open)
        return group;
    close_group(group);
    return NULL;
}

static Loss distance(const cmsCIELab *a, const cmsCIELab *b) {
    Loss loss = {0};
    for (int probe = 0; probe < PROBES; probe++) {
        const double apart = cmsDeltaE(&a[probe], &b[probe]);
        loss = (Loss){loss.mean + apart / PROBES, fmax(loss.most, apart)};
    }
    return loss;
}

/* Measures how far one group's colours move when they are stored as another's are. */
static Loss loss_between(const Group *from, const Group *to) {
    if (from == to)
        return (Loss){0};
    const cmsUInt32Number layout = from->is_deep || to->is_deep ? TYPE_RGB_16 : TYPE_RGB_8;
    uint16_t stored[PROBES][3];
    cmsCIELab looks[PROBES];
    cmsHPROFILE lab = cmsCreateLab4Profile(NULL);
    const bool is_possible =
        lab && transform(lab, TYPE_Lab_DBL, from->looks, to->profile, layout, stored) &&
        transform(to->profile, layout, stored, lab, TYPE_Lab_DBL, looks);
    if (lab)
        cmsCloseProfile(lab);
    return !is_possible      ? (Loss){INFINITY, INFINITY}
           : from->has_color ? distance(from->looks, looks)
                             : (Loss){0};
}

static Loss loss_of_all(const GPtrArray *groups, const Group *to) {
    Loss total = {0};
    for (guint index = 0; index < groups->len; index++) {
        const Loss loss = loss_between(groups->pdata[index], to);
        total = (Loss){total.mean + loss.mean, fmax(total.most, loss.most)};
    }
    return total;
}

/* Returns the source's group, which may be a new one, or NULL if it cannot be converted from. */
static Group *join_group(GPtrArray *groups, const Source *source) {
    const ColorSpace space = space_of(source);
    Group *found = NULL;
    for (guint index = 0; !found && index < groups->len; index++)
        if (are_identical(&space, &((Group *)groups->pdata[index])->space))
            found = groups->pdata[index];
    Group *own = found ? NULL : open_group(&space);
    for (guint index = 0; own && !found && index < groups->len; index++)
        if (distance(own->looks, ((Group *)groups->pdata[index])->looks).most < SAME_DISTANCE)
            found = groups->pdata[index];
    if (own && found)
        close_group(own);
    else if (own)
        g_ptr_array_add(groups, found = own);
    const WeftFormatInfo *format = weft_format_info(source->info.picture.format);
    if (found) {
        found->has_color |= format->model != WEFT_MODEL_GRAY;
        found->is_deep |= format->depth > 8;
    }
    return found;
}

/* Returns the inputs' space that loses least. If each of those would clip another's colours, as
 * Adobe RGB and Display P3 do, BT.2020 is tried too. */
static const Group *choose_target(GPtrArray *groups) {
    const Group *best = NULL;
    Loss least = {INFINITY, INFINITY};
    bool has_color = false;
    for (guint index = 0; index < groups->len; index++)
        has_color |= ((const Group *)groups->pdata[index])->has_color;
    for (guint index = 0; index < groups->len; index++) {
        const Group *group = groups->pdata[index];
        const Loss loss = group->has_color == has_color ? loss_of_all(groups, group) : least;
        if (loss.mean < least.mean) {
            best = group;
            least = loss;
        }
    }
    const ColorSpace wide = {.color = {.primaries = PRIMARIES_BT2020, .transfer = TRANSFER_SRGB}};
    Group *spare = least.most > CLIPPED_DISTANCE ? open_group(&wide) : NULL;
    if (!spare)
        return best;
    const bool is_better = loss_of_all(groups, spare).most < least.most;
    g_ptr_array_add(groups, spare);
    return is_better ? spare : best;
}

static WeftStatus convert(Source *source, const Group *group, const Group *target,
                          WeftError *error) {
    if (!group && source->icc.bytes && !color_is_hdr(source->info.picture.color))
        SOURCE_WARN(source, "its ICC profile cannot be converted to that of the other inputs, so "
                            "its colours may be wrong; save it as sRGB");
    if (!group || !target || group == target)
        return WEFT_OK;
    char name[COLOR_NAME_BYTES];
    const ColorSpace *space = &target->space;
    const char *target_name = space->name                       ? space->name
                              : color_is_ordinary(space->color) ? "sRGB"
                                                                : color_name(space->color, name);
    const double loss = loss_between(group, target).most;
    if (!recolor_is_possible(source) || isinf(loss)) {
        /* The caller names the sources whose codes differ. */
        if (colors_are_alike(source->info.picture.color, space->color))
            SOURCE_WARN(source,
                        "cannot be converted to the other inputs' profile (%s); convert all "
                        "of them to one profile first",
                        target_name);
        return WEFT_OK;
    }
    if (loss > CLIPPED_DISTANCE)
        SOURCE_WARN(source,
                    "is converted to the other inputs' profile (%s), which clips its most "
                    "saturated colours; to keep them, convert those inputs instead",
                    target_name);
    return recolor_attach(source, space, target->is_deep, error);
}

WeftStatus recolor_readers(WeftReader *const *readers, int count, WeftError *error) {
    const ColorSpace first = space_of(reader_source(readers[0]));
    bool differ = false;
    for (int index = 1; index < count; index++) {
        const ColorSpace space = space_of(reader_source(readers[index]));
        differ |= !are_identical(&first, &space);
    }
    if (!differ)
        return WEFT_OK;

    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(close_group);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    /* Videos and mosaics are not converted, so the first of those decides. */
    const Group *target = NULL;
    for (int index = 0; index < count; index++) {
        const Source *source = reader_source(readers[index]);
        Group *group = join_group(groups, source);
        g_ptr_array_add(members, group);
        if (!target && !recolor_is_possible(source))
            target = group;
    }
    if (!target)
        target = choose_target(groups);
    for (int index = 0; index < count; index++)
        TRY(convert(reader_source(readers[index]), members->pdata[index], target, error));
    return WEFT_OK;
}

WeftStatus recolor_like(Source *source, const Source *model, bool *is_exact, WeftError *error) {
    const ColorSpace own = space_of(source), wanted = space_of(model);
    if ((*is_exact = are_identical(&own, &wanted)))
        return WEFT_OK;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(close_group);
    const Group *target = join_group(groups, model), *group = join_group(groups, source);
    const double loss = target && group ? loss_between(group, target).most : INFINITY;
    *is_exact = loss <= CLIPPED_DISTANCE;
    return group == target || isinf(loss) || !recolor_is_possible(source)
               ? WEFT_OK
               : recolor_attach(source, &wanted, false, error);
}
