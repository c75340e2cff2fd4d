/* The pins that are being edited, with undo. */
#ifndef WEFT_VIEWER_PINS_H
#define WEFT_VIEWER_PINS_H

#include "footage.h"

/* One entry of the undo history. Undoing it moves the pin at `index` back to `pin`, removes it, or
 * inserts it again. */
typedef struct PinEdit {
    enum { PIN_MOVED, PIN_ADDED, PIN_REMOVED } kind;
    int index;
    WeftPin pin;
    struct PinEdit *earlier;
} PinEdit;

typedef struct PinList {
    int count;
    WeftPin items[WEFT_MAX_PINS];
} PinList;

typedef struct Pins {
    PinList now, saved;
    PinEdit *history;
} Pins;

/* `rig` may be NULL. */
void pins_init(Pins *pins, const WeftRig *rig);
void pins_release(Pins *pins);

WeftStatus pins_add(Pins *pins, const WeftPin *pin, WeftError *error);
WeftStatus pins_remove(Pins *pins, int index, WeftError *error);

/* Records where a pin is, so that all its moves until the next edit are undone as one. */
WeftStatus pins_begin_move(Pins *pins, int index, WeftError *error);

/* False if there is nothing to undo. */
bool pins_undo(Pins *pins);

bool pins_are_saved(const Pins *pins);

void pin_list_copy(PinList *target, const PinList *source);
bool pin_lists_match(const PinList *one, const PinList *other);

#endif
