/* Optical flow mends parallax. In each frame it matches every pair of neighbouring cameras on a
 * strip of their overlap, and turns the result into a field that bends each camera towards the
 * others. All of that runs on the device, and the host waits for none of it. */
#ifndef WEFT_FLOW_FLOW_H
#define WEFT_FLOW_FLOW_H

#include "flow/field.h"
#include "flow/strips.h"

/* Start from zeros. It then bends nothing, as it does if no cameras overlap. */
typedef struct Flow {
    WeftDevice *device;
    FlowScale scale;
    FlowArgs args; /* what all launches have in common */
    bool still;
    Strips strips;
    FieldTables tables;
    DeviceRef lenses, luma, details, volume, matches, nodes, activities;
    i64 frames;      /* since the last reset */
    int turn;        /* which of each two buffers the last frame used */
    DeviceRef field; /* of the frame that was measured last; it has no handle without flow */
} Flow;

/* The memory is the arena's, and a failure is recorded there. `lenses` are on the device. */
void flow_plan(Flow *flow, Arena *arena, const FlowRig *rig, DeviceRef lenses);

/* Queues a frame's work. The field of the frame before stays as it is. A pair with an `absent`
 * camera bends nothing, and starts afresh when that is back. */
void flow_measure(Flow *flow, DeviceRef frames, DeviceRef cameras, const bool *absent);

/* A list of probes, and a copy in which they have been moved to where their cells are bent. */
typedef struct BentProbes {
    DeviceRef given, places, moved;
    int count;
} BentProbes;

/* Queues the moving, and returns the list to read. Without flow, that is the given one. */
DeviceRef flow_bend_probes(const Flow *flow, const BentProbes *probes);

#endif
