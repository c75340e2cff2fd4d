/* The points that tie two of a rig's cameras together: control points and pins. */
#include "base/error.h"
#include "rig/rig.h"

#include <string.h>

const WeftControlPoint *weft_rig_control_points(const WeftRig *rig, int *count) {
    if (count)
        *count = rig ? rig->point_count : 0;
    return rig ? rig->points : NULL;
}

WeftStatus weft_rig_add_control_point(WeftRig *rig, const WeftControlPoint *point,
                                      WeftError *error) {
    if (!point)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a control point is needed");
    /* The point may lie in the array that is about to be reallocated. */
    const WeftControlPoint added = *point;
    for (int end = 0; end < 2; end++) {
        TRY(rig_need_camera(rig, added.cameras[end], error));
        if (!isfinite(added.x[end]) || !isfinite(added.y[end]) || added.type < 0)
            return FAIL(error, WEFT_ERROR_ARGUMENT,
                        "a control point of type %d cannot be at %g, %g", added.type, added.x[end],
                        added.y[end]);
    }
    if (!array_grow(&rig->points, rig->point_count, sizeof added))
        return FAIL_MEMORY(error);
    rig->points[rig->point_count++] = added;
    return WEFT_OK;
}

const WeftPin *weft_rig_pins(const WeftRig *rig, int *count) {
    if (count)
        *count = rig ? rig->pin_count : 0;
    return rig ? rig->pins : NULL;
}

static WeftStatus pin_read(const WeftRig *rig, WeftPin *pin, const WeftPin *theirs,
                           WeftError *error) {
    if (!theirs || theirs->cameras[0] == theirs->cameras[1])
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a pin lies between two different cameras");
    *pin = *theirs;
    TRY(rig_need_camera(rig, pin->cameras[0], error));
    TRY(rig_need_camera(rig, pin->cameras[1], error));
    if (!direction_read(pin->direction, theirs->direction))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the pin has no direction");
    return WEFT_OK;
}

static WeftStatus need_pin(const WeftRig *rig, int index, WeftError *error) {
    return rig && index >= 0 && index < rig->pin_count
               ? WEFT_OK
               : FAIL(error, WEFT_ERROR_ARGUMENT, "the rig has no pin %d", index);
}

WeftStatus weft_rig_add_pin(WeftRig *rig, const WeftPin *pin, WeftError *error) {
    WeftPin added;
    TRY(pin_read(rig, &added, pin, error));
    if (rig->pin_count == WEFT_MAX_PINS)
        return FAIL(error, WEFT_ERROR_LIMIT, "a rig has at most %d pins", WEFT_MAX_PINS);
    if (!array_grow(&rig->pins, rig->pin_count, sizeof added))
        return FAIL_MEMORY(error);
    rig->pins[rig->pin_count++] = added;
    return WEFT_OK;
}

WeftStatus weft_rig_set_pin(WeftRig *rig, int index, const WeftPin *pin, WeftError *error) {
    WeftPin next;
    TRY(need_pin(rig, index, error));
    TRY(pin_read(rig, &next, pin, error));
    rig->pins[index] = next;
    return WEFT_OK;
}

WeftStatus weft_rig_remove_pin(WeftRig *rig, int index, WeftError *error) {
    TRY(need_pin(rig, index, error));
    rig->pin_count--;
    memmove(&rig->pins[index], &rig->pins[index + 1], (rig->pin_count - index) * sizeof(WeftPin));
    return WEFT_OK;
}
