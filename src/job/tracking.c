#include "job/tracking.h"

#include "base/error.h"
#include "base/rotation.h"

#include <string.h>

static FrameTurn *append_turn(Tracking *tracking) {
    if (tracking->turn_count == MOST_FRAME_TURNS)
        memmove(tracking->turns, tracking->turns + 1,
                --tracking->turn_count * sizeof *tracking->turns);
    return &tracking->turns[tracking->turn_count++];
}

WeftStatus tracking_add(Tracking *tracking, const WeftJob *job, const WeftImage *frames,
                        double time, const Gyro *gyro, const FrameTurn **turn, WeftError *error) {
    Proxy *proxy = &tracking->proxy;
    *turn = NULL;
    if (tracking->has_frame && !(time > tracking->time))
        return WEFT_OK;
    const bool rolls = gyro && gyro->log->readout_time > 0;
    double shutter[6];
    if (rolls)
        gyro_shutter(gyro, time, shutter);
    proxy->choose_view = tracker_choose_view;
    proxy->is_busy = true;
    TRY(proxy_draw(proxy, job, frames, rolls ? shutter : NULL, error));
    if (!tracking->tracker)
        TRY(tracker_create(&proxy->view, &proxy->seen, &tracking->tracker, error));
    const Tracked tracked = tracker_add(tracking->tracker, &proxy->picture);
    if (tracking->has_frame && tracked.is_found) {
        FrameTurn *found = append_turn(tracking);
        *found = (FrameTurn){tracking->found_time, time, {0}};
        rotation_between(&tracking->to_first, &tracked.to_first, found->turn);
        *turn = found;
    }
    if (tracked.is_found || !tracking->has_frame)
        tracking->found_time = time;
    tracking->has_frame = true;
    tracking->time = time;
    tracking->to_first = tracked.to_first;
    return WEFT_OK;
}

void tracking_interrupt(Tracking *tracking) {
    if (tracking->tracker)
        tracker_reset(tracking->tracker);
    tracking->has_frame = false;
}

void tracking_close(Tracking *tracking) {
    tracker_destroy(tracking->tracker);
    proxy_close(&tracking->proxy);
}
