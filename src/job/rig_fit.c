#include "job/rig_fit.h"

#include "job/calibration.h"
#include "job/job.h"
#include "job/named_files.h"
#include "job/picture_kind.h"

#include <math.h>
#include <sys/stat.h>

/* What the cameras that read one input take it to be. */
typedef struct Expected {
    bool fisheye, panorama;
    bool two_lenses; /* Their centres lie in different parts of the frame. */
    bool one_half;   /* Their crops all lie in one half of the frame, such as one eye's. */
} Expected;

/* Returns a bit for each half of the frame that holds the camera's whole crop. */
static int halves_holding(const WeftCamera *camera) {
    const WeftRect crop = camera->crop;
    const double across = 0.55 * camera->width, down = 0.55 * camera->height;
    if (crop.right <= crop.left)
        return 0;
    return (crop.right <= across) | (crop.left >= camera->width - across) << 1 |
           (crop.bottom <= down) << 2 | (crop.top >= camera->height - down) << 3;
}

static Expected expected_of(const WeftJob *job, int input) {
    Expected expected = {0};
    WeftCamera first = {0}, camera;
    int halves = ~0;
    for (int index = 0; weft_rig_get_camera(job->rig, index, &camera, sizeof camera); index++) {
        if (job->position.sources[index] != input || camera.disabled)
            continue;
        first = first.width ? first : camera;
        const bool panorama =
            camera.lens == WEFT_LENS_EQUIRECT || camera.lens == WEFT_LENS_CYLINDRICAL;
        expected.panorama |= panorama;
        expected.fisheye |= !panorama && camera.lens != WEFT_LENS_RECTILINEAR;
        expected.two_lenses |= fabs(camera.shift[0] - first.shift[0]) > camera.width / 4.0 ||
                               fabs(camera.shift[1] - first.shift[1]) > camera.height / 4.0;
        halves &= halves_holding(&camera);
    }
    expected.one_half = halves;
    return expected;
}

WeftStatus rig_fit_judge(WeftJob *job, int input, WeftPictureKind *kind, WeftError *error) {
    const WeftMediaInfo *info = job->inputs.infos[input];
    const int threads = job->settings.params.threads;
    TRY(calibration_judge(job->info.device, &job->inputs.frames[input], 1, WEFT_LENS_HINT_AUTO,
                          threads, kind, error));
    if (*kind != WEFT_PICTURE_UNKNOWN || info->still || !info->seekable)
        return WEFT_OK;
    WeftReaderParams params = inputs_reader_params(job);
    params.warn = NULL;
    WeftReader *reader = NULL;
    TRY(weft_reader_open(info->name, &params, &reader, error));
    const WeftStatus status = picture_kind_read(reader, threads, kind, NULL, error);
    weft_reader_close(reader);
    return status;
}

/* These marks are too weak to overrule a project. */
static WeftStatus doubt_fisheye(WeftJob *job, int input, Expected expected, WeftPictureKind kind,
                                WeftError *error) {
    const char *seems = NULL;
    if (kind == WEFT_PICTURE_STEREO && !expected.one_half) {
        seems = "stereo, as its halves show the same scene";
    } else if (kind == WEFT_PICTURE_RING) {
        seems = "a 360-degree panorama that is stitched already";
    } else if (kind == WEFT_PICTURE_ORDINARY && expected.two_lenses) {
        /* A dual fisheye whose circles cannot be seen looks ordinary too, unless it is hinted. */
        TRY(calibration_judge(job->info.device, &job->inputs.frames[input], 1,
                              WEFT_LENS_HINT_DUAL_FISHEYE, job->settings.params.threads, &kind,
                              error));
        if (kind == WEFT_PICTURE_ORDINARY)
            seems = "one ordinary picture, as it has no circles and its halves join";
    }
    if (seems)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: it seems to be %s, but the rig expects %s; give the camera's original "
                 "pictures",
                 job->inputs.infos[input]->name, seems,
                 expected.two_lenses ? "a dual fisheye" : "a fisheye");
    return WEFT_OK;
}

static WeftStatus check_input(WeftJob *job, int input, WeftPictureKind *kind, WeftError *error) {
    const WeftMediaInfo *info = job->inputs.infos[input];
    const Expected expected = expected_of(job, input);
    const bool is_alone = job->inputs.count == 1;
    if (info->stereo && !expected.one_half)
        return picture_kind_check_finished(info, *kind, is_alone, &job->log, error);
    if (info->stereo || expected.panorama)
        return WEFT_OK;
    if (!expected.fisheye) {
        /* A cube's faces, for one, are cut from a panorama by rectilinear cameras with crops. */
        if (picture_kind_tag_fits(info) && !expected.one_half)
            log_line(&job->log, WEFT_LOG_WARNING,
                     "%s: it is tagged as a panorama that is stitched already, but its camera is "
                     "rectilinear; give the camera's original pictures",
                     info->name);
        return WEFT_OK;
    }
    /* A 360 camera's files are easily mistaken for each other. A larger rig is spared the time. */
    if (job->inputs.count <= 2 || info->view)
        TRY(rig_fit_judge(job, input, kind, error));
    if (expected.two_lenses && *kind == WEFT_PICTURE_CIRCULAR_FISHEYE)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it shows one fisheye circle, and the rig expects two in each frame; "
                    "calibrate on it and the other lens's file",
                    info->name);
    TRY(picture_kind_check_finished(info, *kind, is_alone, &job->log, error));
    return info->view && is_alone ? WEFT_OK : doubt_fisheye(job, input, expected, *kind, error);
}

/* A project may take a copy of one file for each of its lenses, and copies have the same size. */
static bool may_be_copies(const char *first, const char *second) {
    struct stat files[2];
    return stat(first, &files[0]) || stat(second, &files[1]) ||
           files[0].st_size == files[1].st_size;
}

WeftStatus rig_fit_check_kinds(WeftJob *job, WeftError *error) {
    const Inputs *inputs = &job->inputs;
    int dual_fisheyes = 0, circles = 0;
    for (int input = 0; input < inputs->count; input++) {
        WeftPictureKind kind = WEFT_PICTURE_UNKNOWN;
        TRY(check_input(job, input, &kind, error));
        dual_fisheyes += kind == WEFT_PICTURE_DUAL_FISHEYE;
        circles += kind == WEFT_PICTURE_CIRCULAR_FISHEYE;
    }
    if (inputs->count == 2 && circles == 2 && weft_rig_source_count(job->rig) == 2 &&
        named_inputs_are_same(inputs->infos[0]->name, inputs->infos[1]->name))
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: the same picture is given for both lenses; name the other lens's file",
                 inputs->infos[1]->name);
    if (dual_fisheyes == 2 && weft_rig_source_count(job->rig) == 1 &&
        !may_be_copies(inputs->infos[0]->name, inputs->infos[1]->name))
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: it seems to be another shot of a dual fisheye than %s, and the rig would "
                    "take one lens from each; stitch one shot at a time",
                    inputs->infos[1]->name, inputs->infos[0]->name);
    return WEFT_OK;
}

void rig_fit_check_offsets(WeftJob *job) {
    const Inputs *inputs = &job->inputs;
    const char *other = NULL;
    double largest = 0;
    for (int camera = 0; camera < weft_rig_camera_count(job->rig); camera++) {
        const int input = job->position.sources[camera];
        const WeftMediaInfo *info = inputs->infos[input];
        const char *named = weft_rig_camera_path(job->rig, camera);
        if (info->still)
            continue;
        largest = fmax(largest, fabs(inputs->offsets[input]));
        if (!other && named && !named_files_are_same(named, info->name))
            other = info->name;
    }
    if (other && largest > 0 && job->settings.params.sync == WEFT_SYNC_DEFAULT)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: its time offsets, of up to %g s, were saved for other recordings than %s, "
                 "and are used all the same; if these started differently, say how to put them in "
                 "step",
                 job->info.name, largest, other);
}

/* Tells whether the input of the camera `reader` is the file that the rig names for `owner`. */
static bool reads_file_of(const WeftJob *job, int reader, int owner) {
    const char *named = weft_rig_camera_path(job->rig, owner);
    return named &&
           named_inputs_are_same(named, job->inputs.infos[job->position.sources[reader]]->name);
}

void rig_fit_check_order(WeftJob *job) {
    const int count = weft_rig_camera_count(job->rig);
    int camera = 0, owner = -1;
    while (camera < count && reads_file_of(job, camera, camera))
        camera++;
    bool is_given = false;
    for (int other = camera + 1; other < count; other++) {
        is_given |= reads_file_of(job, other, camera);
        owner = owner < 0 && reads_file_of(job, camera, other) ? other : owner;
    }
    if (is_given && owner >= 0)
        log_line(&job->log, WEFT_LOG_WARNING,
                 "%s: %s names it for camera %d, but it is given for camera %d; give the inputs in "
                 "the project's order, or leave them out",
                 job->inputs.infos[job->position.sources[camera]]->name, job->info.name, owner,
                 camera);
}
