/* Writes OpenEXR files. libvips cannot, and FFmpeg writes no data window or chromaticities. */
#include "base/h273.h"
#include "base/util.h"
#include "media/floats/exr.h"
#include "media/floats/float_encode.h"
#include "media/scratch_file.h"

#define LARGEST_HALF 65504

enum { ZIP_ROWS = 16 }; /* The format fixes how many rows a chunk of this compression has. */

/* The header says whether the samples are half floats, which depends on the brightest of them. So
 * rows that can be read only once wait in a scratch file. */
typedef struct Exr {
    const LinearPicture *picture;
    const WeftPlacement *placement;
    float *rows; /* This has room for a chunk. */
    OutputFile scratch, *file;
    uint16_t brightest;
    WeftError failure;
} Exr;

static int64_t store_bytes(exr_const_context_t context, void *user, const void *data,
                           uint64_t bytes, uint64_t at, exr_stream_error_func_ptr_t fail) {
    (void)context, (void)fail;
    Exr *exr = user;
    return file_write_at(exr->file, at, data, bytes, &exr->failure) ? -1 : (int64_t)bytes;
}

static WeftStatus find_brightest(Exr *exr, WeftError *error) {
    const LinearPicture *picture = exr->picture;
    const WeftImage *image = picture->image;
    uint16_t most = 0;
    for (int y = 0; y < image->height; y++) {
        TRY(row_queue_read(picture->rows, y, 1, exr->rows, error));
        const uint16_t *pixel = (const uint16_t *)exr->rows;
        for (int x = 0; x < image->width; x++, pixel += picture->channels)
            for (int color = 0; color < MIN(picture->channels, 3); color++)
                most = MAX(most, pixel[color]);
        if (exr->scratch.is_open)
            TRY(output_file_write(&exr->scratch, exr->rows, weft_image_row_bytes(image, 0), error));
    }
    exr->brightest = most;
    return WEFT_OK;
}

static WeftStatus read_again(const Exr *exr, int y, float *row, WeftError *error) {
    if (!exr->scratch.is_open)
        return linear_picture_read(exr->picture, y, row, error);
    const size_t bytes = weft_image_row_bytes(exr->picture->image, 0);
    TRY(file_read_at(&exr->scratch, bytes * (uint64_t)y, row, bytes, error));
    linear_picture_expand(exr->picture, row);
    return WEFT_OK;
}

static exr_result_t write_primaries(exr_context_t context, WeftColor color) {
    const Primaries *own = primaries_find(color.primaries);
    if (!own || color_is_ordinary((WeftColor){.primaries = color.primaries}))
        return EXR_ERR_SUCCESS;
    const exr_attr_chromaticities_t points = {
        (float)own->red[0],  (float)own->red[1],  (float)own->green[0], (float)own->green[1],
        (float)own->blue[0], (float)own->blue[1], (float)own->white[0], (float)own->white[1]};
    return exr_attr_set_chromaticities(context, 0, "chromaticities", &points);
}

static exr_attr_box2i_t box_of(int left, int top, int width, int height) {
    return (exr_attr_box2i_t){{.x = left, .y = top},
                              {.x = left + width - 1, .y = top + height - 1}};
}

/* A layer's canvas is the display window. Without a canvas, the picture is all that is shown. */
static exr_result_t write_header(exr_context_t context, const Exr *exr) {
    const LinearPicture *picture = exr->picture;
    const WeftPlacement *at = exr->placement;
    const WeftImage *image = picture->image;
    const exr_attr_box2i_t data = box_of(at->x, at->y, image->width, image->height);
    const exr_attr_box2i_t display = at->canvas_width > 0 && at->canvas_height > 0
                                         ? box_of(0, 0, at->canvas_width, at->canvas_height)
                                         : data;
    int part;
    TRY_EXR(exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part));
    TRY_EXR(exr_initialize_required_attr(context, 0, &display, &data, 1,
                                         &(exr_attr_v2f_t){.x = 0, .y = 0}, 1,
                                         EXR_LINEORDER_INCREASING_Y, EXR_COMPRESSION_ZIP));
    /* Heavier levels take several times as long, and make a photo only a little smaller. */
    TRY_EXR(exr_set_zip_compression_level(context, 0, 1));
    const exr_pixel_type_t type =
        picture->light[exr->brightest] <= LARGEST_HALF ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
    static const char *const names[] = {"R", "G", "B", "A"};
    for (int channel = 0; channel < picture->channels; channel++)
        TRY_EXR(exr_add_channel(context, 0, picture->channels == 1 ? "Y" : names[channel], type,
                                EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    TRY_EXR(write_primaries(context, image->color));
    return exr_write_header(context);
}

static WeftStatus fill_premultiplied(const Exr *exr, int top, int count, WeftError *error) {
    const int channels = exr->picture->channels;
    const size_t length = (size_t)exr->picture->image->width * channels;
    for (int y = 0; y < count; y++)
        TRY(read_again(exr, top + y, exr->rows + y * length, error));
    for (float *pixel = exr->rows; channels == 4 && pixel < exr->rows + count * length; pixel += 4)
        for (int color = 0; color < 3; color++)
            pixel[color] *= pixel[3];
    return WEFT_OK;
}

static exr_result_t write_chunks(exr_context_t context, Exr *exr, exr_encode_pipeline_t *encoder) {
    const WeftImage *image = exr->picture->image;
    for (int top = 0; top < image->height; top += ZIP_ROWS) {
        exr_chunk_info_t chunk;
        TRY_EXR(exr_write_scanline_chunk_info(context, 0, exr->placement->y + top, &chunk));
        TRY_EXR(top ? exr_encoding_update(context, 0, &chunk, encoder)
                    : exr_encoding_initialize(context, 0, &chunk, encoder));
        if (fill_premultiplied(exr, top, chunk.height, &exr->failure))
            return EXR_ERR_READ_IO;
        for (int index = 0; index < encoder->channel_count; index++) {
            exr_coding_channel_info_t *channel = &encoder->channels[index];
            exr_point_channel(channel, exr->rows + exr_channel_place(channel->channel_name),
                              exr->picture->channels, image->width);
        }
        TRY_EXR(exr_encoding_choose_default_routines(context, 0, encoder));
        TRY_EXR(exr_encoding_run(context, 0, encoder));
    }
    return EXR_ERR_SUCCESS;
}

static exr_result_t write_file(Exr *exr) {
    exr_context_initializer_t settings = exr_quiet_settings();
    settings.write_fn = store_bytes;
    settings.user_data = exr;
    exr_context_t context;
    TRY_EXR(exr_start_write(&context, exr->file->name, EXR_WRITE_FILE_DIRECTLY, &settings));
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
    exr_result_t result = write_header(context, exr);
    if (!result)
        result = write_chunks(context, exr, &encoder);
    exr_encoding_destroy(context, &encoder);
    const exr_result_t finished = exr_finish(&context);
    return result ? result : finished;
}

static WeftStatus encode(void *context, OutputFile *file, WeftError *error) {
    Exr *exr = context;
    exr->file = file;
    TRY(find_brightest(exr, error));
    const exr_result_t code = write_file(exr);
    TRY(report_stored(&exr->failure, error));
    if (code)
        return FAIL(error,
                    code == EXR_ERR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY : WEFT_ERROR_UNSUPPORTED,
                    "%s: cannot encode it: %s", file->name, exr_get_default_error_message(code));
    return WEFT_OK;
}

WeftStatus exr_encode(const LinearPicture *picture, const WeftPlacement *placement,
                      OutputFile *file, WeftError *error) {
    g_autofree float *rows =
        g_try_new(float, (size_t)ZIP_ROWS * picture->image->width * picture->channels);
    if (!rows)
        return FAIL_MEMORY(error);
    Exr exr = {.picture = picture, .placement = placement, .rows = rows};
    if (!row_queue_is_whole(picture->rows))
        TRY(scratch_file_open(&exr.scratch, file, error));
    /* OpenEXR goes back to fill in its table of chunks. */
    const WeftStatus status = file_encode_seeking(file, encode, &exr, error);
    output_file_close(&exr.scratch);
    return status;
}
