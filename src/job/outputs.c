#include "job/outputs.h"

#include "base/output_file.h"
#include "job/cube_faces.h"
#include "job/job.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file_name(const char *name) {
    return strcmp(name, "-") != 0 && !strstr(name, "://");
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool stat_folder_of(const char *path, struct stat *status) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(last_part(path) - path), path);
    return !stat(folder, status);
}

static bool is_same_node(const struct stat *one, const struct stat *other) {
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first, second;
    if (!is_file_name(one) || !is_file_name(other))
        return false;
    if (!stat(one, &first) && !stat(other, &second))
        return S_ISREG(first.st_mode) && is_same_node(&first, &second);
    /* Files that do not exist yet, and patterns of numbered pictures, are compared by name. */
    return !strcmp(last_part(one), last_part(other)) && stat_folder_of(one, &first) &&
           stat_folder_of(other, &second) && is_same_node(&first, &second);
}

WeftStatus outputs_make_folders(const char *path, WeftError *error) {
    char partial[PATH_MAX];
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/')
            continue;
        /* The trailing slash makes a plain file of that name an error too. */
        snprintf(partial, sizeof partial, "%.*s/", (int)length, path);
        if ((mkdir(partial, 0777) && errno != EEXIST) || access(partial, F_OK))
            return FAIL(error, WEFT_ERROR_IO, "%s: cannot make this folder: %s", path,
                        strerror(errno));
    }
    return WEFT_OK;
}

/* Lists the outputs and the caller's report, and returns how many names that is. */
static int list_names(const WeftJob *job, const char *names[WEFT_MAX_OUTPUTS + 1]) {
    const Settings *settings = &job->settings;
    int count = 0;
    for (; count < settings->output_count; count++)
        names[count] = settings->params.outputs[count];
    if (settings->params.report)
        names[count++] = settings->params.report;
    return count;
}

static WeftStatus refuse_input(const char *output, WeftError *error) {
    return FAIL(error, WEFT_ERROR_USAGE,
                "%s: it is both an input and an output; choose another name", output);
}

/* This rule keeps a command line that lacks its project's name from overwriting a picture. */
static WeftStatus check_project_name(const char *name, WeftError *error) {
    const char *extension = strrchr(name, '.');
    if (strcmp(name, "-") != 0 && (!extension || strcasecmp(extension, ".pto") != 0))
        return FAIL(error, WEFT_ERROR_USAGE, "%s: a project's name ends in .pto", name);
    return WEFT_OK;
}

/* A width that is asked for is known before the rig is, and so is whether the file can hold it. */
static WeftStatus check_width(const WeftJob *job, const char *name, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    WeftImage row = {.format = WEFT_FORMAT_RGB24, .width = params->width, .height = 1};
    WeftError failure;
    if (params->kind != WEFT_JOB_STITCH || !row.width ||
        weft_writer_choose_format(name, &job->settings.writing, &row, &failure) != WEFT_ERROR_LIMIT)
        return WEFT_OK;
    return FAIL(error, WEFT_ERROR_LIMIT,
                "%s: its type or codec cannot hold a width of %d pixels; ask for a smaller one",
                name, row.width);
}

static bool is_among(const char *name, const char *const *files) {
    while (files && *files && !is_same_file(name, *files))
        files++;
    return files && *files;
}

static bool is_read_as_geometry(const WeftJobParams *params, const char *name) {
    const char *const files[] = {params->project, params->ground_points, params->motion_file,
                                 params->path, params->nadir};
    for (size_t index = 0; index < sizeof files / sizeof *files; index++)
        if (files[index] && is_same_file(name, files[index]))
            return true;
    return is_among(name, params->lens_files) || is_among(name, params->masks);
}

WeftStatus outputs_check_names(const WeftJob *job, WeftError *error) {
    const WeftJobParams *params = &job->settings.params;
    if (params->dump_folder)
        TRY(outputs_make_folders(params->dump_folder, error));
    if (params->kind == WEFT_JOB_CALIBRATE && params->outputs[0])
        TRY(check_project_name(params->outputs[0], error));
    const char *names[WEFT_MAX_OUTPUTS + 1];
    const int count = list_names(job, names);
    for (int index = 0; index < count; index++) {
        const char *name = names[index];
        const bool has_frames =
            index < job->settings.output_count && params->kind != WEFT_JOB_CALIBRATE;
        const WeftWriterParams writing = output_writing(job, has_frames ? index : 0);
        TRY(has_frames ? weft_writer_check(name, &writing, error) : output_file_check(name, error));
        if (has_frames && !index)
            TRY(check_width(job, name, error));
        for (int earlier = 0; earlier < index; earlier++)
            if (is_same_file(name, names[earlier]) ||
                (!strcmp(name, "-") && !strcmp(names[earlier], "-")))
                return FAIL(error, WEFT_ERROR_USAGE, "%s: two outputs have this name", name);
        if (is_read_as_geometry(params, name))
            return refuse_input(name, error);
    }
    return WEFT_OK;
}

WeftStatus output_spares_inputs(const WeftJob *job, const char *name, WeftError *error) {
    for (int index = 0; index < job->inputs.count; index++)
        if (weft_writer_would_replace(name, job->inputs.readers[index]))
            return refuse_input(name, error);
    return job->logo && weft_writer_would_replace(name, job->logo) ? refuse_input(name, error)
                                                                   : WEFT_OK;
}

bool outputs_hold_one_picture(const WeftJob *job) {
    const WeftJobParams *params = &job->settings.params;
    return params->kind != WEFT_JOB_CALIBRATE && params->outputs[0] &&
           weft_writer_is_still(params->outputs[0]);
}

bool output_is_page(const char *name) {
    const char *extension = name ? strrchr(name, '.') : NULL;
    return extension && (!strcasecmp(extension, ".html") || !strcasecmp(extension, ".htm"));
}

bool outputs_hold_radiance(const WeftJob *job) {
    const Settings *settings = &job->settings;
    for (int index = 0; index < settings->output_count; index++) {
        WeftImage stored = {.format = WEFT_FORMAT_RGB48,
                            .width = 2,
                            .height = 2,
                            .color.transfer = WEFT_TRANSFER_RADIANCE};
        const char *name = settings->params.outputs[index];
        const WeftWriterParams writing = output_writing(job, index);
        if (!weft_writer_is_video(name) &&
            !weft_writer_choose_format(name, &writing, &stored, NULL) &&
            stored.color.transfer == WEFT_TRANSFER_RADIANCE)
            return true;
    }
    return false;
}

WeftStatus outputs_check_against_inputs(const WeftJob *job, WeftError *error) {
    const char *names[WEFT_MAX_OUTPUTS + 1];
    const int count = list_names(job, names);
    for (int index = 0; index < count; index++)
        TRY(output_spares_inputs(job, names[index], error));
    const WeftJobParams *params = &job->settings.params;
    if (outputs_hold_one_picture(job) || (job->inputs.still && !params->path) ||
        params->frame_count == 1)
        return WEFT_OK;
    for (int copy = 1; copy < job->settings.output_count; copy++)
        if (weft_writer_is_still(params->outputs[copy]))
            return FAIL(error, WEFT_ERROR_USAGE,
                        "%s: it holds one picture, but %s gets many; name a video",
                        params->outputs[copy], params->outputs[0]);
    return WEFT_OK;
}

WeftWriterParams output_writing(const WeftJob *job, int output) {
    WeftWriterParams writing = job->settings.writing;
    if (output) {
        const char *extension = strrchr(job->settings.params.outputs[output], '.');
        writing.pyramid &=
            extension && (!strcasecmp(extension, ".tif") || !strcasecmp(extension, ".tiff"));
    }
    return writing;
}

WeftImage output_picture(const WeftJob *job, int output) {
    return job->settings.splits_faces ? cube_face(job->pictures, output) : job->pictures[output];
}
