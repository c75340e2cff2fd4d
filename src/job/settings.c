#include "job/settings.h"

#include "base/error.h"
#include "base/params.h"
#include "job/cube_faces.h"
#include "job/development.h"
#include "job/outputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Text {
    struct Text *next;
    _Alignas(void *) char characters[];
} Text;

void weft_job_defaults(WeftJobParams *params, size_t size) {
    const WeftJobParams defaults = {.lead_in = 60,
                                    .projection = -1,
                                    .hfov = NAN,
                                    .yaw = NAN,
                                    .pitch = NAN,
                                    .roll = NAN,
                                    .factor = 2,
                                    .motion_offset = NAN};
    params_write(params, size, &defaults, sizeof defaults);
}

/* Returns a copy that lasts as long as the settings, or NULL if memory ran out. */
static void *own_bytes(Settings *settings, const void *data, size_t bytes) {
    Text *text = malloc(sizeof *text + bytes);
    if (!text)
        return NULL;
    text->next = settings->texts;
    settings->texts = text;
    return memcpy(text->characters, data, bytes);
}

/* Replaces a string, which may be NULL, by such a copy. */
static WeftStatus own_text(Settings *settings, const char **string, WeftError *error) {
    if (*string && !(*string = own_bytes(settings, *string, strlen(*string) + 1)))
        return FAIL_MEMORY(error);
    return WEFT_OK;
}

/* Copies a list of strings that ends in NULL, or that is NULL itself. */
static WeftStatus own_list(Settings *settings, const char *const *given, const char *const **copy,
                           WeftError *error) {
    if (!given)
        return WEFT_OK;
    size_t count = 0;
    while (given[count])
        count++;
    const char **list =
        (const char **)own_bytes(settings, (const void *)given, (count + 1) * sizeof *list);
    if (!(*copy = list))
        return FAIL_MEMORY(error);
    for (size_t index = 0; index < count; index++)
        TRY(own_text(settings, &list[index], error));
    return WEFT_OK;
}

static WeftStatus check_range(const char *name, double value, double low, double high,
                              WeftError *error) {
    if (!(value >= low && value <= high))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a job's %s is %g; expected %.0f to %.0f", name,
                    value, low, high);
    return WEFT_OK;
}

/* The fields that are missing here are checked by the call that they are passed to. */
static WeftStatus check_params(const WeftJobParams *params, WeftError *error) {
    const double farthest = 2.0 * WEFT_MAX_CANVAS_SIDE;
    TRY(check_range("kind", params->kind, 0, WEFT_JOB_REFRAME, error));
    TRY(check_range("threads", params->threads, 0, WEFT_MAX_THREADS, error));
    TRY(check_range("sync", params->sync, 0, WEFT_SYNC_SOUND, error));
    TRY(check_range("start", params->start, 0, LATEST_START, error));
    TRY(check_range("frame_count", (double)params->frame_count, 0, INFINITY, error));
    TRY(check_range("lead_in", params->lead_in, 0, INFINITY, error));
    TRY(check_range("lens", params->lens, 0, WEFT_LENS_HINT_FLAT, error));
    TRY(check_range("input_aspect", params->input_aspect, 0, INFINITY, error));
    TRY(check_range("crop", params->crop, 0, WEFT_CROP_GIVEN, error));
    const WeftRect crop = params->crop_rect;
    if (params->crop == WEFT_CROP_GIVEN &&
        (crop.left < 0 || crop.top < 0 || crop.right <= crop.left || crop.bottom <= crop.top))
        return FAIL(error, WEFT_ERROR_USAGE,
                    "the crop %d,%d,%d,%d is no rectangle; it is the left, top, right and bottom, "
                    "counted from 0 at the canvas's top left",
                    crop.left, crop.top, crop.right, crop.bottom);
    TRY(check_range("width", params->width, 0, INFINITY, error));
    TRY(check_range("factor", params->factor, 1, WEFT_MAX_SCALE_FACTOR, error));
    TRY(check_range("sound", params->sound, -1, INFINITY, error));
    TRY(check_range("until", params->until, 0, WEFT_UNTIL_SHORTEST, error));
    TRY(check_range("on_loss", params->on_loss, 0, WEFT_ON_LOSS_EXCLUDE, error));
    TRY(check_range("distance", params->distance, 0, INFINITY, error));
    for (int axis = 0; axis < 2; axis++)
        TRY(check_range("extent", params->extent[axis], 0, INFINITY, error));
    TRY(check_range("level", params->level, 0, WEFT_LEVEL_GIVEN, error));
    TRY(check_range("level_pitch", params->level_pitch, -360, 360, error));
    TRY(check_range("level_roll", params->level_roll, -360, 360, error));
    TRY(check_range("stabilise", params->stabilise, 0, WEFT_STABILISE_NONE, error));
    TRY(check_range("motion", params->motion, 0, WEFT_MOTION_FILE, error));
    if (params->nadir_degrees)
        TRY(check_range("nadir_degrees", params->nadir_degrees, WEFT_MIN_NADIR_DEGREES,
                        WEFT_MAX_NADIR_DEGREES, error));
    TRY(check_range("tagging", params->tagging, 0, WEFT_TAGGING_NONE, error));
    const WeftRect area = params->area;
    const int edges[] = {area.left, area.top, area.right, area.bottom};
    for (int edge = 0; edge < 4; edge++)
        TRY(check_range("area", edges[edge], -farthest, farthest, error));
    if (params->offsets && params->sync != WEFT_SYNC_OFFSETS)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "offsets are given, so sync must be WEFT_SYNC_OFFSETS");
    if (params->project && params->rig)
        return FAIL(error, WEFT_ERROR_USAGE, "a project and a rig: give one of them");
    return WEFT_OK;
}

#define READ_PARAMS(ours, defaults, theirs, error)                                                 \
    (defaults(ours, sizeof *(ours)), params_read(ours, sizeof *(ours), theirs, error))

static WeftStatus read_reading(Settings *settings, WeftError *error) {
    WeftReaderParams given, *ours = &settings->reading;
    TRY(READ_PARAMS(&given, weft_reader_defaults, settings->params.reading, error));
    weft_reader_defaults(ours, sizeof *ours);
    ours->headerless = given.headerless;
    ours->rate = given.rate;
    ours->pattern = given.pattern;
    ours->bits = given.bits;
    ours->forces_rate = given.forces_rate;
    ours->threads = settings->params.threads;
    ours->crops = true;
    ours->primaries = development_primaries(settings->profile);
    memcpy(ours->white_balance, given.white_balance, sizeof ours->white_balance);
    ours->ev = given.ev;
    ours->stride = given.stride;
    ours->black = given.black;
    return own_list(settings, given.options, &ours->options, error);
}

static WeftStatus read_writing(Settings *settings, WeftError *error) {
    WeftWriterParams given, *ours = &settings->writing;
    TRY(READ_PARAMS(&given, weft_writer_defaults, settings->params.writing, error));
    weft_writer_defaults(ours, sizeof *ours);
    ours->format = given.format;
    ours->codec = given.codec;
    ours->quality = given.quality;
    ours->compression = given.compression;
    ours->pyramid = given.pyramid;
    ours->title = given.title;
    ours->threads = settings->params.threads;
    settings->profile = given.profile;
    TRY(own_text(settings, &settings->profile, error));
    TRY(own_text(settings, &ours->title, error));
    TRY(own_text(settings, &ours->codec, error));
    TRY(own_text(settings, &ours->compression, error));
    TRY(own_list(settings, given.codec_options, &ours->codec_options, error));
    return own_list(settings, given.format_options, &ours->format_options, error);
}

static WeftStatus read_operations(Settings *settings, WeftError *error) {
    const WeftJobParams *params = &settings->params;
    TRY(READ_PARAMS(&settings->stitch, weft_stitch_defaults, params->stitch, error));
    TRY(READ_PARAMS(&settings->view, weft_view_defaults, settings->stitch.view, error));
    TRY(READ_PARAMS(&settings->demosaic, weft_demosaic_defaults, params->demosaic, error));
    TRY(READ_PARAMS(&settings->scale, weft_scale_defaults, params->scale, error));
    TRY(READ_PARAMS(&settings->edges, weft_edges_defaults, params->edges, error));
    if (settings->stitch.view)
        settings->stitch.view = &settings->view;
    settings->stitch.demosaic = NULL;
    settings->stitch.in_strips = false;
    settings->stitch.spool = NULL;
    settings->stitch.memory_limit = 0;
    settings->demosaic.dump = settings->edges.dump = NULL;
    return WEFT_OK;
}

static WeftStatus read_names(Settings *settings, WeftError *error) {
    WeftJobParams *params = &settings->params;
    int wanted = 1;
    if (params->kind == WEFT_JOB_STITCH || params->kind == WEFT_JOB_BLEND)
        while (wanted < WEFT_MAX_OUTPUTS && settings->stitch.copy_factors[wanted - 1])
            wanted++;
    settings->output_count = params->outputs[0] ? wanted : 0;
    for (int index = 0; index < WEFT_MAX_OUTPUTS; index++) {
        if ((params->outputs[index] != NULL) != (index < settings->output_count))
            return FAIL(error, WEFT_ERROR_USAGE,
                        "this job has %d output%s; name each of them in order, or none", wanted,
                        wanted == 1 ? "" : "s");
        TRY(own_text(settings, &params->outputs[index], error));
    }
    TRY(own_text(settings, &params->project, error));
    TRY(own_text(settings, &params->report, error));
    TRY(own_text(settings, &params->ground_points, error));
    TRY(own_text(settings, &params->motion_file, error));
    TRY(own_text(settings, &params->path, error));
    TRY(own_text(settings, &params->nadir, error));
    TRY(own_list(settings, params->lens_files, &params->lens_files, error));
    TRY(own_list(settings, params->masks, &params->masks, error));
    return own_text(settings, &params->dump_folder, error);
}

/* A page looks round by itself, so it gets the whole sphere unless a narrower view is asked for. */
static bool wants_sphere_for_page(const WeftJobParams *params) {
    return output_is_page(params->outputs[0]) && isnan(params->hfov) && !params->path;
}

static void read_kind(Settings *settings) {
    WeftJobParams *params = &settings->params;
    if (!(settings->reframes = params->kind == WEFT_JOB_REFRAME))
        return;
    params->kind = WEFT_JOB_STITCH;
    if (params->projection == -1 && !settings->stitch.view)
        params->projection = cube_face_field(params->outputs[0]) ? WEFT_PROJECTION_CUBEMAP
                             : wants_sphere_for_page(params)     ? WEFT_PROJECTION_EQUIRECT
                                                                 : WEFT_PROJECTION_RECTILINEAR;
}

/* One name becomes six, and a size that is given for each face becomes the cube's. */
static WeftStatus read_faces(Settings *settings, WeftError *error) {
    WeftJobParams *params = &settings->params;
    const char *pattern = params->outputs[0];
    const bool is_cube = params->projection == WEFT_PROJECTION_CUBEMAP;
    if (params->kind != WEFT_JOB_STITCH || !cube_face_field(pattern) ||
        !(is_cube || settings->reframes))
        return WEFT_OK;
    if (!is_cube || settings->output_count > 1)
        return FAIL(error, WEFT_ERROR_USAGE,
                    "%s: it names the six faces of a cube, so it takes the cubemap projection and "
                    "no further output",
                    pattern);
    TRY(check_range("width", fmax(params->width, fmax(params->canvas_width, params->canvas_height)),
                    0, WEFT_MAX_SIDE, error));
    const int width = params->width ? params->width : params->canvas_width;
    const int height = params->width || params->canvas_height < 1 ? width : params->canvas_height;
    params->canvas_width = width > 0 ? 3 * width : width;
    params->canvas_height = height > 0 ? 2 * height : height;
    params->width = 0;
    settings->splits_faces = true;
    settings->output_count = CUBE_FACES;
    for (int face = 0; face < CUBE_FACES; face++) {
        char *name = cube_face_name(pattern, face);
        params->outputs[face] = name ? own_bytes(settings, name, strlen(name) + 1) : NULL;
        free(name);
        if (!params->outputs[face])
            return FAIL_MEMORY(error);
    }
    return WEFT_OK;
}

WeftStatus settings_read(Settings *settings, const WeftJobParams *given, WeftError *error) {
    TRY(READ_PARAMS(&settings->params, weft_job_defaults, given, error));
    TRY(check_params(&settings->params, error));
    TRY(read_writing(settings, error));
    TRY(read_reading(settings, error));
    TRY(read_operations(settings, error));
    read_kind(settings);
    TRY(read_names(settings, error));
    return read_faces(settings, error);
}

void settings_release(Settings *settings) {
    while (settings->texts) {
        Text *text = settings->texts;
        settings->texts = text->next;
        free(text);
    }
}

WeftStatus settings_check_names(const char *const *names, int count, const char *kind,
                                WeftError *error) {
    if (count < 0)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there cannot be %d %ss", count, kind);
    for (int index = 0; index < count; index++)
        if (!names || !names[index])
            return FAIL(error, WEFT_ERROR_ARGUMENT, "the name of %s %d is NULL", kind, index);
    return WEFT_OK;
}
