/* The seam finder: plan once, then update once a frame.
 *
 * A buffer of cells holds every layer at its offset. A cell of the pictures is four bytes:
 * lightness, two chroma values and one that is not looked at; nor is any colour where only one
 * layer covers the canvas. A cell of the weights is one byte: the layer's share, out of 255. */
#ifndef WEFT_SEAM_SEAMER_H
#define WEFT_SEAM_SEAMER_H

#include "seam/pins.h"
#include "seam/shares.h"

typedef struct SeamerParams {
    WeftSeamMode mode;
    int feather; /* cells that a ramp reaches to each side of a seam; 0 for hard labels */
    bool still;  /* each frame stands alone */
    WeftSeamParams costs;
    bool shuns_subjects; /* steps near one cost more */
    int toll;            /* for each step that a first search takes off the seams of the geometry */
} SeamerParams;

/* Start from zeros. */
typedef struct Seamer {
    Arena arena;
    SeamerParams params;
    Layout layout;
    Sharing shares;
    u16 *labels;        /* the owner of each cell of the canvas, or SEAM_NO_LAYER */
    u8 *wanted, *shown; /* weights on the host: those of the labels, and those on their way there */
    DeviceRef weights;  /* those shown */
    Fence uploaded;
    bool has_weave; /* centre seams need one only for pins and pictures */
    Weave weave;
    Snapshot centred; /* for stills, each of which starts from there */
    Unpinned unpinned;
    WeftSeamPin *pins;
    int pin_count;
    i64 frames;
    bool is_measured, is_fading, has_news;
} Seamer;

/* `coverage` is a buffer of cells on the host, one byte each, 0 where the layer has nothing. The
 * seams start as `centre` has them. Release the seamer even after a failure. */
WeftStatus seamer_plan(Seamer *seamer, WeftDevice *device, const SeamCanvas *canvas,
                       const SeamLayer *layers, int count, const u8 *coverage,
                       const SeamerParams *params, WeftError *error);
void seamer_release(Seamer *seamer);

/* Whether the next update reads the pictures. If not, they need not be made. */
bool seamer_wants_cells(const Seamer *seamer);

/* Call once a frame, after the work that writes `cells` is queued and before composing. It waits
 * for that work if it wants the cells, and allocates nothing. `changed` says whether the weights
 * differ from those of the last update; the first time it is true. */
WeftStatus seamer_update(Seamer *seamer, DeviceRef cells, bool *changed, WeftError *error);

/* Makes sure of the network, and of costs from `cells` if there are none yet. */
WeftStatus seamer_prepare(Seamer *seamer, DeviceRef cells, WeftError *error);

/* The weights that another feather would give. */
WeftStatus seamer_feather(const Seamer *seamer, int reach, u8 *weights, WeftError *error);

/* Replaces the pins. They show in the labels at once if there are costs, or else after an update.
 */
WeftStatus seamer_set_pins(Seamer *seamer, const WeftSeamPin *pins, int count, WeftError *error);

#endif
