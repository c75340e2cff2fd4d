#include "motion_options.h"

#include <math.h>
#include <strings.h>

static WeftStatus parse_level(const Option *option, const char *text, void *field,
                              WeftError *error) {
    (void)option;
    WeftJobParams *job = &((Options *)field)->job;
    job->level = !strcasecmp(text, "auto")   ? WEFT_LEVEL_AUTO
                 : !strcasecmp(text, "none") ? WEFT_LEVEL_NONE
                                             : WEFT_LEVEL_GIVEN;
    if (job->level == WEFT_LEVEL_GIVEN &&
        (!take_number(&text, -360, 360, &job->level_pitch) || *text++ != ',' ||
         !take_number(&text, -360, 360, &job->level_roll) || *text))
        return FAIL_USAGE(error, "expected auto, none, or PITCH,ROLL in degrees, such as 35,-2.5");
    return WEFT_OK;
}

const Option level_options[] = {
    COMPOUND_OPTION("--level", "auto|none|PITCH,ROLL", parse_level,
                    "straighten the horizon: auto goes by gravity and the scene's verticals; or "
                    "give the pitch and roll of a level view"),
    {0},
};

static WeftStatus parse_motion(const Option *option, const char *text, void *field,
                               WeftError *error) {
    WeftJobParams *job = &((Options *)field)->job;
    job->motion = !strcasecmp(text, "auto")       ? WEFT_MOTION_AUTO
                  : !strcasecmp(text, "pictures") ? WEFT_MOTION_PICTURES
                                                  : WEFT_MOTION_FILE;
    job->motion_file = NULL;
    if (job->motion != WEFT_MOTION_FILE)
        return WEFT_OK;
    return parse_text(option, text, (void *)&job->motion_file, error);
}

static WeftStatus parse_offset(const Option *option, const char *text, void *field,
                               WeftError *error) {
    *(double *)field = NAN;
    if (strcasecmp(text, "auto") != 0 && parse_number(option, text, field, error))
        return FAIL_USAGE(error, "expected auto, or a number of seconds");
    return WEFT_OK;
}

const Option motion_options[] = {
    OPTION("--stabilise, --stabilize", "follow|lock|none", parse_choice, Options, job.stabilise,
           "stabilise a video: follow smooths the heading, and lock holds it; by default follow "
           "for a 360 camera's own file with motion data",
           .low = WEFT_STABILISE_FOLLOW),
    COMPOUND_OPTION("--motion", "auto|pictures|FILE", parse_motion,
                    "what to stabilise by: auto takes the camera's gyro if there is one; FILE is a "
                    ".gcsv or CSV log"),
    OPTION("--motion-offset", "auto|SECONDS", parse_offset, Options, job.motion_offset,
           "the gyro's time at the first frame; by default it is found from the pictures",
           .low = -1e10, .high = 1e10),
    OPTION("--path", "FILE", parse_text, Options, job.path,
           "move the view through key frames: CSV under the heading t,yaw,pitch,roll,hfov"),
    {0},
};
