/* Reads OpenEXR files. libvips and FFmpeg both hide the data window, which places a layer.
 *
 * OpenEXR has two C interfaces. The older reads every coding, but gives only half floats. The newer
 * gives whole floats, but in release 3.1 it lacks DWA and subsampled chroma, and misreads B44 with
 * floats. Those codings are meant for half floats anyway. */
#include "base/util.h"
#include "media/floats/exr.h"
#include "media/floats/float_file.h"

#include <ImfCRgbaFile.h>

enum { SAMPLES = 4, ALPHA_AT = 3 };

typedef struct ExrFile {
    exr_context_t context;
    exr_attr_box2i_t data;
    exr_storage_t storage;
    bool needs_floats;
    FloatHeader header;
} ExrFile;

static int clamp_length(int64_t length) {
    return (int)CLAMP(length, -INT32_MAX, INT32_MAX);
}

static exr_result_t describe_windows(ExrFile *file) {
    exr_attr_box2i_t display, *data = &file->data;
    TRY_EXR(exr_get_data_window(file->context, 0, data));
    TRY_EXR(exr_get_display_window(file->context, 0, &display));
    file->header.width = clamp_length((int64_t)data->max.x - data->min.x + 1);
    file->header.height = clamp_length((int64_t)data->max.y - data->min.y + 1);
    file->header.placement =
        !memcmp(data, &display, sizeof display)
            ? (WeftPlacement){.x = data->min.x, .y = data->min.y}
            : (WeftPlacement){clamp_length((int64_t)data->min.x - display.min.x),
                              clamp_length((int64_t)data->min.y - display.min.y),
                              clamp_length((int64_t)display.max.x - display.min.x + 1),
                              clamp_length((int64_t)display.max.y - display.min.y + 1)};
    return EXR_ERR_SUCCESS;
}

static exr_result_t describe_channels(ExrFile *file) {
    const exr_attr_chlist_t *list;
    exr_compression_t compression;
    TRY_EXR(exr_get_channels(file->context, 0, &list));
    TRY_EXR(exr_get_compression(file->context, 0, &compression));
    FloatHeader *header = &file->header;
    bool has_floats = false, is_plain = compression < EXR_COMPRESSION_B44;
    for (int index = 0; index < list->num_channels; index++) {
        const exr_attr_chlist_entry_t *channel = &list->entries[index];
        const char *name = channel->name.str;
        const bool is_chroma = !strcmp(name, "RY") || !strcmp(name, "BY");
        const int place = exr_channel_place(name);
        if (place == ALPHA_AT)
            header->alpha_at = ALPHA_AT;
        else if (place >= 0 || is_chroma)
            header->colors = MAX(header->colors, strcmp(name, "Y") ? 3 : 1);
        has_floats |= place >= 0 && channel->pixel_type != EXR_PIXEL_HALF;
        is_plain &= !is_chroma && channel->x_sampling == 1 && channel->y_sampling == 1;
    }
    file->needs_floats = has_floats && is_plain;
    header->samples = SAMPLES;
    header->is_premultiplied = true;
    return EXR_ERR_SUCCESS;
}

static void describe_primaries(ExrFile *file) {
    exr_attr_chromaticities_t points;
    if (!exr_attr_get_chromaticities(file->context, 0, "chromaticities", &points))
        file->header.primaries = (Primaries){.red = {points.red_x, points.red_y},
                                             .green = {points.green_x, points.green_y},
                                             .blue = {points.blue_x, points.blue_y},
                                             .white = {points.white_x, points.white_y}};
}

/* Finish the file's context even if this fails. */
static WeftStatus open_file(const char *name, ExrFile *file, WeftError *error) {
    const exr_context_initializer_t settings = exr_quiet_settings();
    if (exr_start_read(&file->context, name, &settings) ||
        exr_get_storage(file->context, 0, &file->storage) || describe_windows(file) ||
        describe_channels(file))
        return FAIL_DAMAGED(error, name);
    if (file->storage != EXR_STORAGE_SCANLINE && file->storage != EXR_STORAGE_TILED)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: is a deep picture; flatten it first", name);
    if (!file->header.colors)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: has no channels called R, G, B or Y; save one of its layers by itself",
                    name);
    describe_primaries(file);
    return WEFT_OK;
}

static WeftStatus describe(const char *name, FloatHeader *header, WeftError *error) {
    ExrFile file = {0};
    const WeftStatus status = open_file(name, &file, error);
    *header = file.header;
    exr_finish(&file.context);
    return status;
}

static bool read_halves(const char *name, const ExrFile *file, FloatPacker *packer, ImfRgba *halves,
                        float *row) {
    const int width = file->header.width;
    ImfInputFile *input = ImfOpenInputFile(name);
    if (!input)
        return false;
    exr_attr_box2i_t data;
    ImfHeaderDataWindow(ImfInputHeader(input), &data.min.x, &data.min.y, &data.max.x, &data.max.y);
    bool is_sound = !memcmp(&data, &file->data, sizeof data) &&
                    ImfInputSetFrameBuffer(input, halves - data.min.x, 1, 0);
    for (int y = 0; is_sound && y < file->header.height; y++) {
        is_sound = ImfInputReadPixels(input, data.min.y + y, data.min.y + y);
        ImfHalfToFloatArray(SAMPLES * width, &halves->r, row);
        float_pack(packer, 0, y, row, width);
    }
    ImfCloseInputFile(input);
    return is_sound;
}

static exr_result_t decode_halves(const char *name, const ExrFile *file, FloatPacker *packer) {
    ImfRgba *halves = calloc((size_t)file->header.width, sizeof *halves);
    float *row = malloc(sizeof *row * SAMPLES * file->header.width);
    exr_result_t code = EXR_ERR_OUT_OF_MEMORY;
    if (halves && row)
        code =
            read_halves(name, file, packer, halves, row) ? EXR_ERR_SUCCESS : EXR_ERR_CORRUPT_CHUNK;
    free(halves);
    free(row);
    return code;
}

static exr_result_t decode_chunk(const ExrFile *file, const exr_chunk_info_t *chunk, float *pixels,
                                 exr_decode_pipeline_t *decoder) {
    TRY_EXR(decoder->channels ? exr_decoding_update(file->context, 0, chunk, decoder)
                              : exr_decoding_initialize(file->context, 0, chunk, decoder));
    for (int index = 0; index < decoder->channel_count; index++) {
        exr_coding_channel_info_t *channel = &decoder->channels[index];
        const int place = exr_channel_place(channel->channel_name);
        const bool is_spare = file->header.colors == 3 && !strcmp(channel->channel_name, "Y");
        exr_point_channel(channel, place < 0 || is_spare ? NULL : pixels + place, SAMPLES,
                          chunk->width);
    }
    TRY_EXR(exr_decoding_choose_default_routines(file->context, 0, decoder));
    return exr_decoding_run(file->context, 0, decoder);
}

static exr_result_t decode_chunks(const ExrFile *file, int width, int height, float *pixels,
                                  FloatPacker *packer, exr_decode_pipeline_t *decoder) {
    const FloatHeader *header = &file->header;
    const bool is_tiled = file->storage == EXR_STORAGE_TILED;
    for (int top = 0; top < header->height; top += height)
        for (int left = 0; left < header->width; left += width) {
            exr_chunk_info_t chunk;
            TRY_EXR(is_tiled ? exr_read_tile_chunk_info(file->context, 0, left / width,
                                                        top / height, 0, 0, &chunk)
                             : exr_read_scanline_chunk_info(file->context, 0,
                                                            file->data.min.y + top, &chunk));
            if (chunk.width != MIN(width, header->width - left) ||
                chunk.height != MIN(height, header->height - top))
                return EXR_ERR_CORRUPT_CHUNK;
            TRY_EXR(decode_chunk(file, &chunk, pixels, decoder));
            for (int y = 0; y < chunk.height; y++)
                float_pack(packer, left, top + y, pixels + (size_t)y * chunk.width * SAMPLES,
                           chunk.width);
        }
    return EXR_ERR_SUCCESS;
}

static exr_result_t decode_floats(const ExrFile *file, FloatPacker *packer) {
    int32_t width = file->header.width, height;
    TRY_EXR(file->storage == EXR_STORAGE_TILED
                ? exr_get_tile_sizes(file->context, 0, 0, 0, &width, &height)
                : exr_get_scanlines_per_chunk(file->context, 0, &height));
    float *pixels = calloc((size_t)width * height, SAMPLES * sizeof *pixels);
    if (!pixels)
        return EXR_ERR_OUT_OF_MEMORY;
    exr_decode_pipeline_t decoder = EXR_DECODE_PIPELINE_INITIALIZER;
    const exr_result_t code = decode_chunks(file, width, height, pixels, packer, &decoder);
    exr_decoding_destroy(file->context, &decoder);
    free(pixels);
    return code;
}

static WeftStatus decode_file(const char *name, ExrFile *file, const FloatHeader *header,
                              FloatPacker *packer, WeftError *error) {
    TRY(open_file(name, file, error));
    if (!float_layouts_match(header, &file->header))
        return FAIL_CHANGED(error, name);
    const exr_result_t code =
        file->needs_floats ? decode_floats(file, packer) : decode_halves(name, file, packer);
    return code == EXR_ERR_OUT_OF_MEMORY ? FAIL_MEMORY(error)
           : code                        ? FAIL_DAMAGED(error, name)
                                         : WEFT_OK;
}

static WeftStatus decode(const char *name, const FloatHeader *header, FloatPacker *packer,
                         WeftError *error) {
    ExrFile file = {0};
    const WeftStatus status = decode_file(name, &file, header, packer, error);
    exr_finish(&file.context);
    return status;
}

const FloatReader exr_reader = {"exr", describe, decode};
