#include "pins.h"

#include <stdlib.h>
#include <string.h>

void pin_list_copy(PinList *target, const PinList *source) {
    target->count = source->count;
    memcpy(target->items, source->items, (size_t)source->count * sizeof *source->items);
}

static bool is_same_pin(const WeftPin *one, const WeftPin *other) {
    return one->cameras[0] == other->cameras[0] && one->cameras[1] == other->cameras[1] &&
           one->direction[0] == other->direction[0] && one->direction[1] == other->direction[1] &&
           one->direction[2] == other->direction[2];
}

bool pin_lists_match(const PinList *one, const PinList *other) {
    for (int index = 0; index < one->count && index < other->count; index++)
        if (!is_same_pin(&one->items[index], &other->items[index]))
            return false;
    return one->count == other->count;
}

static void insert(PinList *list, int index, const WeftPin *pin) {
    WeftPin *place = &list->items[index];
    memmove(place + 1, place, (size_t)(list->count++ - index) * sizeof *place);
    *place = *pin;
}

static void erase(PinList *list, int index) {
    WeftPin *place = &list->items[index];
    memmove(place, place + 1, (size_t)(--list->count - index) * sizeof *place);
}

void pins_init(Pins *pins, const WeftRig *rig) {
    int count = 0;
    const WeftPin *given = rig ? weft_rig_pins(rig, &count) : NULL;
    for (int index = 0; index < count; index++)
        insert(&pins->now, index, &given[index]);
    pin_list_copy(&pins->saved, &pins->now);
}

void pins_release(Pins *pins) {
    while (pins_undo(pins))
        continue;
}

static WeftStatus remember(Pins *pins, PinEdit edit, WeftError *error) {
    PinEdit *kept = malloc(sizeof *kept);
    if (!kept)
        return FAIL_MEMORY(error);
    *kept = edit;
    kept->earlier = pins->history;
    pins->history = kept;
    return WEFT_OK;
}

WeftStatus pins_add(Pins *pins, const WeftPin *pin, WeftError *error) {
    if (pins->now.count == WEFT_MAX_PINS)
        return FAIL(error, WEFT_ERROR_LIMIT, "a rig has %d pins at most", WEFT_MAX_PINS);
    TRY(remember(pins, (PinEdit){.kind = PIN_ADDED, .index = pins->now.count}, error));
    insert(&pins->now, pins->now.count, pin);
    return WEFT_OK;
}

WeftStatus pins_remove(Pins *pins, int index, WeftError *error) {
    TRY(remember(pins, (PinEdit){PIN_REMOVED, index, pins->now.items[index], NULL}, error));
    erase(&pins->now, index);
    return WEFT_OK;
}

WeftStatus pins_begin_move(Pins *pins, int index, WeftError *error) {
    return remember(pins, (PinEdit){PIN_MOVED, index, pins->now.items[index], NULL}, error);
}

bool pins_undo(Pins *pins) {
    PinEdit *edit = pins->history;
    if (!edit)
        return false;
    if (edit->kind != PIN_REMOVED)
        erase(&pins->now, edit->index);
    if (edit->kind != PIN_ADDED)
        insert(&pins->now, edit->index, &edit->pin);
    pins->history = edit->earlier;
    free(edit);
    return true;
}

bool pins_are_saved(const Pins *pins) {
    return pin_lists_match(&pins->now, &pins->saved);
}
