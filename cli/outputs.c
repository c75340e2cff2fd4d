#include "outputs.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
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
    /* Files that are yet to come, and patterns of numbered pictures. */
    return !strcmp(last_part(one), last_part(other)) && stat_folder_of(one, &first) &&
           stat_folder_of(other, &second) && is_same_node(&first, &second);
}

static WeftStatus refuse_input(const char *output, WeftError *error) {
    return FAIL_USAGE(error, "%s: it is both an input and an output; choose another name", output);
}

WeftStatus output_spare(const char *output, const Inputs *inputs, WeftError *error) {
    for (int index = 0; index < inputs->count; index++)
        if (weft_writer_would_replace(output, inputs->readers[index]))
            return refuse_input(output, error);
    return WEFT_OK;
}

WeftStatus outputs_spare_project(const Run *run, const char *project, WeftError *error) {
    const char *const outputs[] = {run->options.output, run->options.stats};
    for (int index = 0; index < 2; index++)
        if (outputs[index] && is_same_file(outputs[index], project))
            return refuse_input(outputs[index], error);
    return WEFT_OK;
}

static WeftStatus check_place(const char *name, WeftError *error) {
    struct stat status;
    if (!name || !is_file_name(name))
        return WEFT_OK;
    if (!stat_folder_of(name, &status))
        return FAIL(error, WEFT_ERROR_IO, "%s: cannot write in its folder: %s", name,
                    strerror(errno));
    if (!stat(name, &status) && S_ISDIR(status.st_mode))
        return FAIL(error, WEFT_ERROR_IO, "%s: it is a folder; name a file", name);
    return WEFT_OK;
}

WeftStatus outputs_check_distinct(const char *one, const char *other, WeftError *error) {
    if (one && other && (is_same_file(one, other) || (!strcmp(one, "-") && !strcmp(other, "-"))))
        return FAIL_USAGE(error, "%s: two outputs have this name", one);
    return WEFT_OK;
}

static WeftStatus make_folders(const char *path, WeftError *error) {
    char partial[PATH_MAX];
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/')
            continue;
        /* With the slash, a file of that name is an error too. */
        snprintf(partial, sizeof partial, "%.*s/", (int)length, path);
        if ((mkdir(partial, 0777) && errno != EEXIST) || access(partial, F_OK))
            return FAIL(error, WEFT_ERROR_IO, "%s: cannot make this folder: %s", path,
                        strerror(errno));
    }
    return WEFT_OK;
}

WeftStatus outputs_check_names(const Run *run, WeftError *error) {
    const CommonOptions *options = &run->options;
    if (options->output && !strcmp(options->output, "-") && isatty(STDOUT_FILENO))
        return FAIL_USAGE(error, "-: standard output is a terminal; pipe it, or name a file");
    if (options->dump)
        TRY(make_folders(options->dump, error));
    TRY(check_place(options->output, error));
    TRY(check_place(options->stats, error));
    return outputs_check_distinct(options->stats, options->output, error);
}

WeftStatus outputs_check_further(const Run *run, const char *output, WeftError *error) {
    TRY(check_place(output, error));
    TRY(outputs_check_distinct(output, run->options.output, error));
    return outputs_check_distinct(output, run->options.stats, error);
}

WeftWriterParams output_params(const Run *run, const Inputs *inputs) {
    const CommonOptions *options = &run->options;
    WeftWriterParams params;
    weft_writer_defaults(&params, sizeof params);
    params.format = options->format;
    params.codec = options->codec;
    params.codec_options = options->codec_options.items;
    if (options->quality)
        params.quality = options->quality;
    params.threads = options->threads;
    params.device = run->device;
    params.warn = say_warning;
    params.stop = is_interrupted;
    if (!inputs->timeline)
        return params;
    const WeftTimelineInfo *timeline = weft_timeline_info(inputs->timeline);
    params.rate = timeline->rate;
    params.metadata = inputs->readers[0];
    for (int index = 0; index < inputs->count && !params.sound; index++)
        if (options->sound ? index + 1 == options->sound : inputs_info(inputs, index)->has_sound) {
            params.sound = inputs->readers[index];
            params.sound_start = timeline->origins[index];
        }
    return params;
}

/* Scales a canvas and the start of its window along one axis, for a window of a new length. */
static void scale_axis(int *canvas, int *start, int *end, int length) {
    const double scale = (double)length / (*end - *start);
    const int before = (int)lround(*start * scale), after = (int)lround((*canvas - *end) * scale);
    *start = before;
    *end = before + length;
    *canvas = before + length + after;
}

WeftView view_at_size(const WeftView *view, int width, int height) {
    WeftView scaled = *view;
    scaled.window = weft_view_window(view);
    scale_axis(&scaled.width, &scaled.window.left, &scaled.window.right, width);
    scale_axis(&scaled.height, &scaled.window.top, &scaled.window.bottom, height);
    scaled.stretch *= (double)scaled.height / view->height * view->width / scaled.width;
    return scaled;
}

void dump_picture(void *user, const char *name, const WeftImage *picture) {
    Run *run = user;
    WeftError *error = &run->dump_error;
    if (error->status)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.png", run->options.dump, name);
    if (output_spare(path, run->inputs, error))
        return;
    WeftWriter *writer = NULL;
    if (!weft_writer_open(path, picture, NULL, &writer, error) &&
        !weft_writer_write(writer, picture, error))
        weft_writer_finish(writer, error);
    weft_writer_close(writer);
}
