/* Collects what the parsers find in a recording's files, and makes a WeftTelemetry of it. */
#ifndef WEFT_MEDIA_TELEMETRY_FINDINGS_H
#define WEFT_MEDIA_TELEMETRY_FINDINGS_H

#include "base/readings.h"
#include "base/rotation.h"
#include "media/report.h"
#include "media/telemetry/camera_file.h"

/* A log of each sensor holds this many readings, which is 4.6 hours at 1 kHz. */
enum { MAX_READINGS = 1 << 24, MAX_STORED_CAMERAS = 12 };

/* Where a 360 camera's unstitched pictures are. */
typedef enum Layout {
    LAYOUT_NONE,
    LAYOUT_ONE_FRAME,
    LAYOUT_TWO_TRACKS,
    LAYOUT_REVERSED_TRACKS, /* The first lens has the second track. */
    LAYOUT_TWO_FILES,
} Layout;

typedef struct Log {
    WeftReading *readings;
    int count, room;
    int earlier; /* This many are from earlier chapters. */
} Log;

typedef struct Findings {
    /* Parsers set its source, roll, readout and is_stabilised. It comes first, since it is what the
     * caller gets and frees. */
    WeftTelemetry telemetry;
    Layout layout;
    int own_lens; /* Of two files, the one that is being parsed is this lens's, or -1 if unknown. */
    bool has_fusion_partner; /* It and another file are named as a GoPro Fusion names a pair. */

    /* The stored calibration. Each camera reads the first or the second input. */
    WeftCamera cameras[MAX_STORED_CAMERAS];
    int camera_inputs[MAX_STORED_CAMERAS], camera_count;
    int sphere_width;
    double sphere_yaw;

    Log rates, forces;
    const CameraFile *file; /* This is the chapter that is being parsed. */
    int chapter;            /* Later ones only add readings. */
    double start;           /* This is when it starts in the recording. */
    bool is_log_damaged, is_too_long, lacks_memory;

    char *inputs[2];
    WeftRig *rig;
    WeftWarn warn;
    void *user;
} Findings;

#define FINDINGS_WARN(findings, ...)                                                               \
    report_warning((findings)->warn, (findings)->user, (findings)->file->path, __VA_ARGS__)

/* Returns NULL if memory ran out. Release it with weft_telemetry_free(&findings->telemetry). */
Findings *findings_create(WeftWarn warn, void *user);

/* Joins the readings of the chapter that has been parsed to the earlier ones. */
void findings_end_chapter(Findings *findings);

/* Adds a reading to one of the two logs. `time` counts from the chapter's first frame, and `axes`
 * takes the value to the axes of the first lens's picture as it is stored. Readings may come in any
 * order. One that is impossible, or far outside the chapter, is left out. */
void findings_add(Findings *findings, Log *log, double time, const Matrix3 *axes,
                  const double value[3]);

/* Adds the direction of gravity, of any length, as a force at the chapter's start. */
void findings_add_down(Findings *findings, const Matrix3 *axes, const double down[3]);

/* Some cameras log this, and not what their gyro reads. The rotation takes the camera's axes to the
 * world's. */
typedef struct Orientation {
    bool is_set;
    double time;
    Matrix3 rotation;
} Orientation;

/* Adds the turning rate between the last orientation and the next, which then becomes the last. */
void findings_add_turn(Findings *findings, const Matrix3 *axes, Orientation *last, double time,
                       const Matrix3 *rotation);

/* Tells whether a parser has found readings in this chapter. */
static inline bool log_has_grown(const Log *log) {
    return log->count > log->earlier;
}

/* Visits the packets of the chapter's track of this format, if it has one. */
void findings_read_track(Findings *findings, const char *format, PacketVisitor *visit,
                         void *context);

/* Keeps a readout time, unless it is impossible. */
void findings_set_readout(Findings *findings, double seconds);

/* Returns a new camera with the defaults and the size of the file's picture. */
WeftCamera *findings_add_camera(Findings *findings, int input);

/* Completes the telemetry. `names` are those of the recording, or for LAYOUT_TWO_FILES those of
 * each lens's files, of which one may be NULL. */
WeftStatus findings_finish(Findings *findings, const char *const names[2], WeftError *error);

#endif
