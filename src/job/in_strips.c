#include "job/in_strips.h"

#include "base/image.h"
#include "base/util.h"
#include "job/cube_faces.h"
#include "job/job.h"
#include "job/outputs.h"

#include <strings.h>

/* The stitcher draws whole tiles, which have this many rows. */
enum { TILE_ROWS = 32, MOST_ROWS = 512, MOST_STRIP_BYTES = 64 << 20 };

bool in_strips_can_draw(const WeftJob *job) {
    bool can = job->inputs.still;
    for (int index = 0; index < job->inputs.count; index++)
        can &= !weft_format_info(job->inputs.pictures[index].format)->chroma_shift_x;
    return can;
}

bool in_strips_are_used(const WeftJob *job) {
    const Settings *settings = &job->settings;
    bool are_used = settings->output_count && job->rig && in_strips_can_draw(job);
    for (int output = 0; output < settings->output_count; output++)
        are_used &= weft_writer_is_still(settings->params.outputs[output]);
    return are_used;
}

static int strip_rows(const WeftJob *job, const WeftImage *picture) {
    const uint64_t limit = job->settings.params.memory_limit;
    const uint64_t bytes = limit ? MIN(limit / 32, MOST_STRIP_BYTES) : MOST_STRIP_BYTES;
    const uint64_t rows = bytes / weft_image_row_bytes(picture, 0) / TILE_ROWS * TILE_ROWS;
    return (int)CLAMP(rows, TILE_ROWS, MOST_ROWS);
}

static int factor_of(const WeftJob *job, int output) {
    const Settings *settings = &job->settings;
    return output && !settings->splits_faces ? settings->stitch.copy_factors[output - 1] : 1;
}

/* A smaller copy's last row in a strip may need rows of the next one. So this many are kept. */
static int kept_rows(const WeftJob *job) {
    int rows = 0;
    for (int output = 0; output < job->settings.output_count; output++)
        rows = MAX(rows, factor_of(job, output) - 1);
    return rows;
}

/* The figures are those of weft_writer_write_rows. A codec that needs the picture whole copies it.
 */
static uint64_t writer_bytes(const WeftJob *job, int output, WeftImage picture) {
    const int factor = factor_of(job, output);
    if (job->settings.splits_faces)
        picture = cube_face(&picture, 0);
    picture.width = DIVIDE_UP(picture.width, factor);
    picture.height = DIVIDE_UP(picture.height, factor);
    const uint64_t whole = weft_image_packed_bytes(&picture);
    const char *name = job->settings.params.outputs[output], *extension = strrchr(name, '.');
    if (!weft_writer_takes_rows(name, &job->settings.writing))
        return 4 * whole;
    const bool is_float = picture.color.transfer == WEFT_TRANSFER_RADIANCE;
    const int tall = !strcasecmp(extension, ".dzi")  ? 1024
                     : job->settings.writing.pyramid ? 512
                                                     : 0;
    /* Floats are stored in twice the bytes of radiance. */
    const uint64_t rows = is_float ? 2 * MAX(tall, 256) : MAX(tall, 32);
    return MIN(48 << 20, 2 * whole) + MIN(rows * weft_image_row_bytes(&picture, 0), 2 * whole);
}

void in_strips_plan(WeftJob *job, const WeftImage *picture, WeftStitchParams *params) {
    const Settings *settings = &job->settings;
    params->in_strips = in_strips_are_used(job);
    if (!params->in_strips)
        return;
    const uint64_t strip =
        (strip_rows(job, picture) + kept_rows(job)) * weft_image_row_bytes(picture, 0);
    uint64_t reserved = strip;
    for (int output = 0; output < settings->output_count; output++)
        reserved += writer_bytes(job, output, *picture) + (output ? strip : 0);
    params->spool = job->memory.spool;
    if (params->spool)
        log_line(&job->log, WEFT_LOG_VERBOSE, "the pictures are kept in a temporary file");
    params->memory_limit = settings->params.memory_limit;
    params->memory_taken = memory_taken(job);
    params->memory_for_rows = reserved;
}

/* The buffer holds the panorama's rows from `top` to `bottom`. */
typedef struct Strip {
    WeftImage buffer, scaled;
    int top, bottom;
} Strip;

static WeftImage rows_of(const Strip *strip, int top, int bottom) {
    return image_part(&strip->buffer, 0, top - strip->top, strip->buffer.width, bottom - top);
}

static WeftStatus write_face(const WeftJob *job, const Strip *strip, int fresh, int face,
                             WeftWriter *writer, WeftError *error) {
    const WeftRect area = cube_face_area(job->pictures, face);
    const int top = MAX(fresh, area.top), bottom = MIN(strip->bottom, area.bottom);
    if (top >= bottom)
        return WEFT_OK;
    const WeftImage rows = image_part(&strip->buffer, area.left, top - strip->top,
                                      area.right - area.left, bottom - top);
    return weft_writer_write_rows(writer, &rows, error);
}

/* Writes the rows of an output that those from `fresh` on have completed. */
static WeftStatus write_scaled(const WeftJob *job, const Strip *strip, int fresh, int factor,
                               WeftWriter *writer, WeftError *error) {
    const bool is_last = strip->bottom == job->pictures->height;
    const int top = fresh / factor * factor;
    const int bottom = is_last ? strip->bottom : strip->bottom / factor * factor;
    if (top >= bottom)
        return WEFT_OK;
    const WeftImage rows = rows_of(strip, top, bottom);
    if (factor == 1)
        return weft_writer_write_rows(writer, &rows, error);
    const WeftImage scaled = image_part(&strip->scaled, 0, 0, DIVIDE_UP(rows.width, factor),
                                        DIVIDE_UP(rows.height, factor));
    TRY(weft_scale_down(job->info.device, &rows, &scaled, factor, NULL, error));
    return weft_writer_write_rows(writer, &scaled, error);
}

static WeftStatus write_strips(WeftJob *job, Strip *strip, WeftWriter *const *writers,
                               WeftError *error) {
    const int height = job->pictures->height, step = strip_rows(job, job->pictures);
    for (int fresh = 0; fresh < height; fresh += step) {
        if (height > step)
            log_stage(&job->log, WEFT_JOB_STAGE_DRAWING, (double)fresh / height);
        TRY(log_check_cancelled(&job->log, error));
        const int kept = MIN(kept_rows(job), fresh);
        memmove(image_row(&strip->buffer, 0, 0),
                image_row(&strip->buffer, 0, fresh - kept - strip->top),
                kept * strip->buffer.planes[0].stride);
        strip->top = fresh - kept;
        strip->bottom = MIN(fresh + step, height);
        const WeftImage rows = rows_of(strip, fresh, strip->bottom);
        TRY(name_failure(job->info.name,
                         weft_stitcher_draw_rows(job->info.stitcher, fresh, &rows, error), error));
        for (int output = 0; output < job->settings.output_count; output++)
            TRY(job->settings.splits_faces
                    ? write_face(job, strip, fresh, output, writers[output], error)
                    : write_scaled(job, strip, fresh, factor_of(job, output), writers[output],
                                   error));
    }
    return WEFT_OK;
}

WeftStatus in_strips_write(WeftJob *job, WeftWriter *const *writers, WeftError *error) {
    TRY(weft_stitcher_analyse(job->info.stitcher, job->position.images, error));
    Strip strip = {.buffer = job->pictures[0]};
    strip.buffer.height = strip_rows(job, job->pictures) + kept_rows(job);
    strip.scaled = strip.buffer;
    WeftStatus status = weft_image_alloc(&strip.buffer, error);
    if (!status && kept_rows(job))
        status = weft_image_alloc(&strip.scaled, error);
    if (!status)
        status = write_strips(job, &strip, writers, error);
    weft_image_free(&strip.buffer);
    weft_image_free(&strip.scaled);
    return status;
}
