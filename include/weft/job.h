/* libweft-job: all that the weft command does, behind one handle.
 *
 * A job opens its inputs, synchronises them, finds their rig if it is given none, and plans the
 * work. It then writes files, with the inputs' sound and metadata:
 *
 *     WeftJobParams params;
 *     weft_job_defaults(&params, sizeof params);
 *     params.outputs[0] = "pano.mp4";
 *     weft_job_open((const char *[]){"a.mp4", "b.mp4"}, 2, &params, &job, &error);
 *     weft_job_run(job, &error);
 *     weft_job_close(job);
 *
 * Or it gives one picture at a time, through weft_job_step and weft_job_render. FFmpeg and libvips
 * print messages of their own unless weft_media_set_verbose turns them off.
 *
 * Inputs and outputs are named as in media.h, and times are in seconds. Inputs, outputs and
 * parameters that are each valid but do not go together, such as three inputs for a rig of two
 * cameras, give WEFT_ERROR_USAGE. One thread at a time may use a job and its device, and it need
 * not be the same thread each time. */
#ifndef WEFT_JOB_H
#define WEFT_JOB_H

#include <weft/calibrate.h>
#include <weft/edges.h>
#include <weft/media.h>
#include <weft/path.h>
#include <weft/scale.h>
#include <weft/stitch.h>
#include <weft/telemetry.h>

/* The main output, and its smaller copies. */
#define WEFT_MAX_OUTPUTS (1 + WEFT_MAX_COPIES)

typedef struct WeftJob WeftJob;

/* The first three kinds take several inputs, and the others take one. From WEFT_JOB_COPY to
 * WEFT_JOB_EDGES they are filters. */
typedef enum WeftJobKind {
    WEFT_JOB_STITCH = 0, /* joins cameras' photos or videos into a panorama */
    WEFT_JOB_CALIBRATE =
        1, /* only finds or imports the rig; it has no frames, and its output is a project */
    WEFT_JOB_BLEND = 2,      /* joins layers that are already warped, placed as their tags say */
    WEFT_JOB_COPY = 3,       /* gives the frames as they are, except that a mosaic becomes RGB24 */
    WEFT_JOB_DEMOSAIC = 4,   /* as weft_demosaic; an input that is no mosaic is refused */
    WEFT_JOB_SCALE_DOWN = 5, /* as weft_scale_down */
    WEFT_JOB_SCALE_UP = 6,   /* as weft_scale_up */
    WEFT_JOB_EDGES = 7,      /* as weft_edges */
    /* Draws a finished sphere, or one camera whose lens is known, in another view. It takes all
     * that a stitch does, and its projection is rectilinear by default. A 360 camera's own
     * file is stitched straight into the view. */
    WEFT_JOB_REFRAME = 8,
} WeftJobKind;

/* How several videos are synchronised. */
typedef enum WeftSync {
    WEFT_SYNC_DEFAULT = 0, /* by the rig's time offsets; without a rig, they start together */
    WEFT_SYNC_OFFSETS = 1, /* by the `offsets` that are given */
    WEFT_SYNC_SOUND = 2,   /* as weft_sync_by_sound finds */
} WeftSync;

/* With which of several videos the job ends. */
typedef enum WeftUntil {
    WEFT_UNTIL_LONGEST = 0, /* the others keep their last frame */
    WEFT_UNTIL_SHORTEST = 1,
} WeftUntil;

/* What replaces a camera or a layer whose input has ended, disconnected or stalled. A filter always
 * holds its frame. */
typedef enum WeftOnLoss {
    WEFT_ON_LOSS_HOLD = 0,    /* its last frame */
    WEFT_ON_LOSS_EXCLUDE = 1, /* its neighbours, as far as they see its part */
} WeftOnLoss;

/* Whether an output is tagged as a panorama, where its projection and its file type have tags. */
typedef enum WeftTagging {
    /* It is, unless it is a stitched video that does not go all the way round, which many players
     * would stretch. */
    WEFT_TAGGING_AUTO = 0,
    WEFT_TAGGING_ALWAYS = 1,
    WEFT_TAGGING_NONE = 2,
} WeftTagging;

typedef enum WeftCrop {
    WEFT_CROP_DEFAULT = 0, /* to the view's own window */
    WEFT_CROP_AUTO = 1,    /* to the largest rectangle that the cameras cover */
    WEFT_CROP_NONE = 2,
    WEFT_CROP_BOUNDS = 3, /* to the least rectangle that holds all that they cover */
    WEFT_CROP_GIVEN = 4,  /* to `crop_rect` */
} WeftCrop;

/* How the horizon is made level. By default it is WEFT_LEVEL_AUTO for a job that is stabilised or
 * is given a motion, and for a 360 camera's own file that has motion data and no project. It is
 * WEFT_LEVEL_NONE for any other, and wherever a `roll` is given. */
typedef enum WeftLevel {
    WEFT_LEVEL_DEFAULT = 0,
    WEFT_LEVEL_AUTO = 1, /* by gravity, and by the scene's verticals */
    WEFT_LEVEL_NONE = 2,
    WEFT_LEVEL_GIVEN = 3, /* by `level_pitch` and `level_roll` */
} WeftLevel;

/* How a video is stabilised. By default it is WEFT_STABILISE_FOLLOW for a job that is given a
 * motion, and for a 360 camera's own file that has motion data and no project. */
typedef enum WeftStabilise {
    WEFT_STABILISE_DEFAULT = 0,
    WEFT_STABILISE_FOLLOW = 1, /* The heading follows the rig's smoothly. */
    WEFT_STABILISE_LOCK = 2,   /* The heading stays that of the first frame. */
    WEFT_STABILISE_NONE = 3,
} WeftStabilise;

/* Where the rig's motion comes from. The default is as WEFT_MOTION_AUTO, but is not "given". */
typedef enum WeftMotion {
    WEFT_MOTION_DEFAULT = 0,
    /* The first input's own telemetry or the .gcsv beside it, or else the pictures. */
    WEFT_MOTION_AUTO = 1,
    WEFT_MOTION_PICTURES = 2,
    WEFT_MOTION_FILE = 3, /* `motion_file` */
} WeftMotion;

/* ---- Progress and the log ---- */

typedef enum WeftJobStage {
    WEFT_JOB_STAGE_WAITING = 0, /* nothing new is done; the job only asks whether to go on */
    WEFT_JOB_STAGE_READING = 1, /* the frames to calibrate on */
    WEFT_JOB_STAGE_CALIBRATING = 2,
    WEFT_JOB_STAGE_PLANNING = 3,
    WEFT_JOB_STAGE_WRITING = 4, /* reported once for each frame that weft_job_run has made */
    WEFT_JOB_STAGE_DRAWING = 5, /* a large still, strip by strip, before it is reported as made */
} WeftJobStage;

/* Later releases append fields. */
typedef struct WeftJobProgress {
    WeftJobStage stage;
    double done; /* the finished fraction of the stage, 0 to 1; 0 if that is not known */

    /* These are set while writing. */
    int64_t frames;      /* How many frames this run has made so far. */
    int64_t frame_count; /* An estimate of how many it will make, or 0 if unknown. */
    /* How long the job worked on this frame or waited for the device to do so. That leaves out
     * reading and writing, and also what a GPU did meanwhile. On four cores or fewer the codecs
     * interrupt the work and so lengthen this, unless the job has a `report`. */
    double work_seconds;
    double wall_seconds; /* All the time since the run began its first frame. */
    /* Which frame this is, and what it was made of, as in WeftJobFrame. The array is valid during
     * the call. */
    int64_t index;
    int image_count;
    const double *timestamps;
} WeftJobProgress;

/* Return false to cancel. The call that is under way then gives WEFT_ERROR_CANCELLED, unless it has
 * nothing left to do. So does every later step, seek or run of that job.
 *
 * So that a wait for a pipe or a stream can be cancelled, WEFT_JOB_STAGE_WAITING may be reported
 * from the job's own threads, also between calls. Every other stage is reported on the thread that
 * called the job. */
typedef bool (*WeftJobCallback)(void *user, const WeftJobProgress *progress);

typedef enum WeftLogLevel {
    WEFT_LOG_ERROR = 0,   /* more about a failure that a call returns, such as a partial file */
    WEFT_LOG_WARNING = 1, /* the result may not be what was expected */
    WEFT_LOG_INFO = 2,    /* what the job found out, such as lenses and time offsets */
    WEFT_LOG_VERBOSE = 3, /* what the job is doing */
} WeftLogLevel;

/* Receives one line, on any thread, until the job is closed. */
typedef void (*WeftLog)(void *user, WeftLogLevel level, const char *message);

/* ---- Opening ---- */

/* A field that the job's kind has no use for is ignored, but must still be in range. The job copies
 * all that these point to, except that it keeps a reference to `device`, and that `user` must
 * outlive it. */
typedef struct WeftJobParams {
    size_t size;
    WeftJobKind kind;
    /* By default the job opens the "auto" device for itself. WEFT_JOB_CALIBRATE opens none, since
     * it works on the host; it only decodes on a device that it is given. */
    WeftDevice *device;
    int threads; /* for codecs and calibration; 0, the default, means the cores that may be used */

    /* Reading. Of `reading`, only `headerless`, `rate`, `forces_rate`, `pattern`, `bits`,
     * `options`, `white_balance`, `ev`, `stride` and `black` count. A stitch applies the `ev` of
     * `stitch` as well. */
    const WeftReaderParams *reading;
    WeftSync sync;
    const double *offsets; /* of WEFT_SYNC_OFFSETS, as a timeline's; NULL means all 0 */
    int offset_count;      /* This must be the number of inputs. */
    double start;          /* the first frame is the one nearest to this time */
    int64_t frame_count;   /* the most frames from the start or a seek; 0, the default, means all */
    WeftUntil until;
    /* Flow, seams and exposure depend on earlier frames. So up to this many frames before the
     * start, 60 by default, are stitched and dropped. Parts of a recording that are stitched apart
     * then join with no visible step. */
    int lead_in;

    /* The rig: a file that weft_import reads, a rig in memory, or neither. The inputs are one for
     * each camera, or one for each of the rig's sources; without any, the rig's own pictures are
     * opened. */
    const char *project;
    const WeftRig *rig;
    /* With neither, the rig is found from a few frames, and these are the hints of
     * WeftCalibrateParams. A stitch takes the frames from the whole recording, so that every part
     * of it gets the same rig; WEFT_JOB_CALIBRATE keeps to `start` and `frame_count`. If an input
     * cannot be read twice, the first frames serve, and there is no lead-in. */
    WeftLensHint lens;
    double fov;
    double input_aspect; /* the true width over height of frames whose pixels are not square */

    /* The view starts as that of `stitch`, or else the rig's. These change it, in this order.
     * WEFT_JOB_CALIBRATE saves the result. */
    int projection;                  /* a WeftProjection; -1, the default, keeps it */
    double hfov, yaw, pitch, roll;   /* NAN, the default, keeps each */
    int canvas_width, canvas_height; /* as weft_view_resize takes them */
    WeftCrop crop;
    int width; /* of the output, which keeps its shape */

    /* Stitching and blending. If there is an output, the format and colour are those that it will
     * store. `still` is also set for stills, in or out. `demosaic` and `progress` do not count.
     * A rig that the job finds is given this `parallax`, or by default WEFT_PARALLAX_FLOW. */
    const WeftStitchParams *stitch;
    WeftRect area; /* the part of the layers' canvas to blend; all zeros means all of it */
    bool wrap;     /* the left and right edges of that area join */

    /* For mosaics, in a job of any kind. The sensor is each input's own, and `keep_values` holds
     * only for WEFT_JOB_DEMOSAIC, if the output stores 16-bit RGB. */
    const WeftDemosaicParams *demosaic;
    const WeftScaleParams *scale;
    int factor; /* of WEFT_JOB_SCALE_DOWN; 2 by default */
    const WeftEdgesParams *edges;

    /* What weft_job_run writes; all are NULL for a job that is only stepped through. A stitch or a
     * blend has a further output for each of its `copy_factors`. An output that holds one picture
     * limits the job to one frame. A project's name ends in ".pto", or is "-".
     *
     * If `projection` is WEFT_PROJECTION_CUBEMAP, "%s" in the name makes six outputs: right, left,
     * up, down, front and back. A size is then that of a face. A reframe needs only the name. */
    const char *outputs[WEFT_MAX_OUTPUTS];
    /* Only `format`, `codec`, `codec_options`, `format_options`, `quality`, `compression`,
     * `pyramid`, `title` and `profile` count. Camera raw files are developed with the colours that
     * this profile holds. The rate, the tags of a panorama and the first input's metadata are
     * carried over by the job. */
    const WeftWriterParams *writing;
    WeftTagging tagging;
    /* A video gets every sound track of this input, counted from 1; -1 means none. 0, the default,
     * means the first input that has any. */
    int sound;
    /* A file that the caller will write itself, such as a report. It is checked as an output is.
     * On four cores or fewer, the codecs then wait while the CPU works on a frame, so that
     * `work_seconds` is the work's own. The run takes up to a tenth longer. */
    const char *report;
    /* Calibration and weft_job_dump write their pictures there, as PNG. The job creates it. */
    const char *dump_folder;

    /* The callbacks never run at the same time, and must not use the job. */
    WeftJobCallback progress;
    WeftLog log;
    /* This is asked when a run that is not live has been cancelled. If it returns true, the run has
     * failed, and so leaves older outputs alone. By default it completes its outputs. */
    WeftStop is_aborted;
    void *user;

    WeftOnLoss on_loss;
    /* Each is a list of files that ends in NULL: one for all cameras, or one for each. A lens is
     * read by weft_import, and a mask is a picture as weft_rig_set_mask takes it. They replace a
     * given rig's, or else are known to the calibration. */
    const char *const *lens_files, *const *masks;
    bool refines_lenses; /* as in WeftCalibrateParams */
    /* A CSV file under the heading camera,u,v,x,y, from which the poses are solved as by
     * weft_rig_solve_ground. The lenses are those of `lens_files` or of the rig. */
    const char *ground_points;
    double distance;  /* as weft_rig_set_distance takes it; 0, the default, keeps the rig's */
    double extent[2]; /* of a bird's-eye view in metres, across and down; zeros keep the view's */

    /* The level comes before the view's angles, which then turn in the level world. A level that is
     * given is the pitch and the roll of a view that shows the horizon straight. */
    WeftLevel level;
    double level_pitch, level_roll;
    WeftStabilise stabilise;
    WeftMotion motion;
    const char *motion_file; /* a .gcsv, or CSV under the heading t,gx,gy,gz,ax,ay,az */
    /* The sensor's time at the first frame. NAN, the default, finds it from the pictures. */
    double motion_offset;
    /* A CSV file of key frames, under the heading t,yaw,pitch,roll,hfov. The view flies through
     * them, and keeps its own value for a column that is left out. Stills last from time 0 to
     * the last key. If it has an hfov, always under 180, the view is by default a reframe's. */
    const char *path;
    /* A picture that is laid over the level world's nadir, as by weft_stitcher_set_nadir, but in
     * the output's colours; and how many degrees it spans, where 0 means 40. */
    const char *nadir;
    double nadir_degrees;

    WeftRect crop_rect; /* of WEFT_CROP_GIVEN, in pixels of the canvas */
    /* The most bytes of memory that the whole process may take while the job calibrates and writes,
     * and likewise of a GPU's. Stills are then kept in a spool and written in strips, as far as
     * that is needed, and the bytes do not depend on it. A limit that cannot be kept gives
     * WEFT_ERROR_LIMIT. With 0, the default, there is none, but large stills are spooled too. */
    uint64_t memory_limit;
} WeftJobParams;

WEFT_API void weft_job_defaults(WeftJobParams *params, size_t size);

/* Opens the inputs, calibrates if that is needed, reads the first frames and plans. A lone video
 * that has a stream for each of two lenses counts as two inputs.
 *
 * No output is touched yet. But the job is refused, before any long work, if an output cannot be
 * written as asked, has another's name, or would replace an input or the project. */
WEFT_API WeftStatus weft_job_open(const char *const *inputs, int input_count,
                                  const WeftJobParams *params, WeftJob **job, WeftError *error);

/* Any thread may close a job, once no other call on it is under way. NULL is fine. */
WEFT_API void weft_job_close(WeftJob *job);

/* It belongs to the job, and lasts as long. Only `finished` ever changes. What the job's kind does
 * not have is 0 or NULL. Later releases append fields. */
typedef struct WeftJobInfo {
    /* Messages call the job by this name, which is the project's, or else the first input's. */
    const char *name;
    WeftDevice *device;
    int input_count;
    const WeftMediaInfo *const *inputs;
    const WeftRig *rig; /* as it is used, whether it was given or found */

    /* The format, size and colour of what each frame becomes: the main picture, then its copies. */
    int picture_count;
    const WeftImage *pictures;
    const WeftView *view; /* of the main picture, if that is known to be a panorama */

    bool still; /* Every input is a still and no path flies through them, so there is one frame. */
    bool live;  /* frames arrive by the clock */
    bool seekable; /* Every input is seekable. */
    WeftRate rate;
    int64_t frame_count; /* an estimate of the frames from `start` on; 0 if unknown */

    /* The job's stitcher, for its seams and pins, and the parameters that it was created with.
     * `view` and the outputs' tags do not follow weft_stitcher_set_view. */
    WeftStitcher *stitcher;
    const WeftStitchParams *stitch;

    double setup_seconds; /* How long calibrating and planning took. */
    bool finished;        /* the last run completed its outputs, even if it was cancelled */

    /* The yaw, pitch and roll by which a fixed level has turned `rig`, as in weft_rig_rotate. */
    double level[3];
    bool stabilises; /* A frame's `to_rig` may differ from the identity. */
    /* It then depends on all frames before, as it does without a gyro. A seek keeps the heading if
     * it goes to a frame that has been reached, or to the next; after any other, it starts afresh.
     */
    bool stabilises_in_order;
} WeftJobInfo;

WEFT_API const WeftJobInfo *weft_job_info(const WeftJob *job);

/* ---- Writing ---- */

/* Writes the outputs, from the next frame to the last. A GPU works on several frames at once,
 * unless that would hold a frame back while a pipe or a live input is waited for. The bytes are
 * those of weft_job_render.
 *
 * An older file of an output's name is untouched until the new one is complete. If the run is
 * cancelled after its first frame, the outputs are completed with the frames so far, and the info's
 * `finished` says so. If it fails, what a video has so far is kept under the partial name of
 * weft_writer_open, and the log says so. */
WEFT_API WeftStatus weft_job_run(WeftJob *job, WeftError *error);

/* ---- One frame at a time ---- */

/* Later releases append fields. */
typedef struct WeftJobFrame {
    int64_t index; /* counted from time 0; a live job leaves out those that were not read in time */
    double time;
    /* One for each camera of the rig, or else for each input. They are read-only, and lie in host
     * memory or the device's. With WEFT_ON_LOSS_EXCLUDE, a lost camera's has no planes. */
    int image_count;
    const WeftImage *images;
    /* For each image, its timestamp in seconds of its input's own time. It is NAN if the camera is
     * not used, since it is lost or disabled. */
    const double *timestamps;
    /* The view of this frame, with the path's angles, in the level, stabilised world. The rotation
     * takes a direction of that world to the rig's axes, and is given row by row. It is the
     * identity unless the job stabilises, since a fixed level turns the rig itself. */
    const WeftView *view;
    double to_rig[9];
} WeftJobFrame;

/* Moves to the next frame, which is the first one after opening or seeking. It decodes the inputs,
 * and the first step does the lead-in, but it makes no picture of the frame itself.
 *
 * `frame` becomes NULL after the last, and on failure. The job then stays at the frame that it had.
 * That frame is valid until a step or a run reaches another. */
WEFT_API WeftStatus weft_job_step(WeftJob *job, const WeftJobFrame **frame, WeftError *error);

/* Makes the pictures of the frame that the job is at. `pictures` is an array that matches the
 * info's, each in host memory or the device's. To a stitcher each call is one more frame, so render
 * every frame once to get what weft_job_run writes. */
WEFT_API WeftStatus weft_job_render(WeftJob *job, const WeftImage *pictures, WeftError *error);

/* Makes the frame nearest to `time` the next. The stitcher forgets earlier frames and does the
 * lead-in, so the pictures are those of a job with the same rig that was opened with this `start`.
 * Rendering the old frame again before the next step would count as one more frame, as ever.
 *
 * The inputs must be seekable. A time past the end gives WEFT_ERROR_DATA; there is then no next
 * frame until another seek. Stills have their one frame at any time. */
WEFT_API WeftStatus weft_job_seek(WeftJob *job, double time, WeftError *error);

/* Writes the intermediate pictures of the frame that the job is at, which has been rendered or
 * written, to `dump_folder`. It also fails if calibration could not write its own there. */
WEFT_API WeftStatus weft_job_dump(WeftJob *job, WeftError *error);

#endif
