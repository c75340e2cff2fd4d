#include "job/describe.h"

#include "base/error.h"
#include "base/util.h"
#include "job/picture_kind.h"

#include <math.h>
#include <sys/stat.h>

#define NAME_OF(names, value) ((unsigned)(value) < COUNT_OF(names) ? (names)[value] : NULL)

/* The first bytes of a file that no decoder takes still tell what it is, or was meant to be. */
static void describe_first_bytes(Printer *printer, const char *name) {
    static const struct {
        int at;
        const char *bytes, *type;
    } signatures[] = {{0, "\xff\xd8\xff", "jpeg"},
                      {0, "\x89PNG", "png"},
                      {0, "II*", "tiff"},
                      {0, "GIF8", "gif"},
                      {0, "v/1\x01", "exr"},
                      {0, "#?R", "radiance"},
                      {8, "WEBP", "webp"},
                      {8, "AVI ", "avi"},
                      {8, "WAVE", "wav"},
                      {4, "ftyphei", "heif"},
                      {4, "ftypavif", "avif"},
                      {4, "ftyp", "mp4"},
                      {0, "\x1a\x45\xdf\xa3", "matroska"}};
    enum { SHOWN = 16 };
    struct stat status;
    const bool is_file = strcmp(name, "-") != 0 && !stat(name, &status) && S_ISREG(status.st_mode);
    FILE *file = is_file ? fopen(name, "rbe") : NULL;
    if (!file)
        return;
    char bytes[SHOWN] = {0}, hex[3 * SHOWN + 1] = {0};
    const size_t count = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    for (int i = 0; i < COUNT_OF(signatures); i++)
        if (!strncmp(bytes + signatures[i].at, signatures[i].bytes, strlen(signatures[i].bytes))) {
            printer_text(printer, "file_type", signatures[i].type);
            break;
        }
    for (size_t at = 0; at < count; at++)
        snprintf(hex + 3 * at, 4, " %02x", (unsigned char)bytes[at]);
    printer_text(printer, "first_bytes", hex + 1);
}

/* Writes FFmpeg's name for a code of ITU-T H.273, or else the number. */
static void describe_code(Printer *printer, const char *key, int code, const char *name) {
    char number[16];
    snprintf(number, sizeof number, "%d", code);
    if (code)
        printer_text(printer, key, name ? name : number);
}

static void describe_color(Printer *printer, const WeftMediaInfo *info) {
    static const char *const models[] = {"gray", "rgb", "yuv", "bayer", "rgb"};
    static const char *const matrices[] = {NULL, "bt601", "bt709", "bt2020"};
    static const char *const ranges[] = {NULL, "limited", "full"};
    static const char *const sitings[] = {NULL, "left", "centre", "top left"};
    static const char *const transfers[] = {
        [1] = "bt709",      [4] = "bt470m",        [5] = "bt470bg",    [6] = "smpte170m",
        [8] = "linear",     [13] = "iec61966-2-1", [14] = "bt2020-10", [15] = "bt2020-12",
        [16] = "smpte2084", [18] = "arib-std-b67"};
    static const char *const primaries[] = {
        [1] = "bt709",  [4] = "bt470m",    [5] = "bt470bg",  [6] = "smpte170m",
        [9] = "bt2020", [11] = "smpte431", [12] = "smpte432"};
    const WeftColor *color = &info->picture.color;
    const WeftModel model = weft_format_info(info->picture.format)->model;
    printer_open_group(printer, "color");
    printer_text(printer, "model", NAME_OF(models, model));
    if (model == WEFT_MODEL_YUV) {
        printer_text(printer, "matrix", NAME_OF(matrices, color->matrix));
        printer_text(printer, "range", NAME_OF(ranges, color->range));
        printer_text(printer, "siting", NAME_OF(sitings, color->siting));
    }
    describe_code(printer, "transfer", color->transfer,
                  color->transfer == WEFT_TRANSFER_RADIANCE ? "radiance"
                                                            : NAME_OF(transfers, color->transfer));
    describe_code(printer, "primaries", color->primaries, NAME_OF(primaries, color->primaries));
    printer_text(printer, "profile", info->profile);
    printer_close(printer);
}

static void describe_picture(Printer *printer, const WeftMediaInfo *info) {
    const WeftImage *picture = &info->picture;
    const WeftFormatInfo *format = weft_format_info(picture->format);
    printer_number(printer, "width", picture->width);
    printer_number(printer, "height", picture->height);
    printer_text(printer, "pixel_format", format->name);
    printer_number(printer, "bits", picture->bits ? picture->bits : format->depth);
    printer_known(printer, "pixel_aspect", info->pixel_aspect);
    printer_known(printer, "orientation", info->orientation);
    printer_flag(printer, "stereo", info->stereo);
    describe_color(printer, info);
}

static void describe_time(Printer *printer, const WeftMediaInfo *info) {
    printer_flag(printer, "still", info->still);
    if (!info->still) {
        printer_number(printer, "rate", (double)info->rate.frames / info->rate.seconds);
        printer_known(printer, "duration", info->duration);
        printer_known(printer, "frames", (double)info->frame_count);
        printer_flag(printer, "interlaced", info->interlaced);
        printer_flag(printer, "live", info->live);
        printer_flag(printer, "seekable", info->seekable);
        printer_known(printer, "video_streams", info->video_streams);
    }
    printer_flag(printer, "sound", info->has_sound);
}

static void describe_streams(Printer *printer, const WeftStreamInfo *const *streams) {
    printer_open_list(printer, "streams");
    for (; *streams; streams++) {
        const WeftStreamInfo *stream = *streams;
        printer_open_group(printer, NULL);
        printer_text(printer, "type", stream->kind);
        printer_text(printer, "codec", stream->codec);
        printer_known(printer, "width", stream->width);
        printer_known(printer, "height", stream->height);
        printer_known(printer, "sample_rate", stream->sample_rate);
        printer_known(printer, "channels", stream->channels);
        printer_text(printer, "layout", stream->layout);
        printer_close(printer);
    }
    printer_close(printer);
}

static void describe_camera(Printer *printer, const WeftMediaInfo *info) {
    printer_text(printer, "camera", info->camera);
    printer_known(printer, "focal_mm", info->focal_mm);
    printer_known(printer, "focal_35mm", info->focal_35mm);
    printer_known(printer, "sensor_width_mm", info->sensor_width_mm);
    if (!isnan(info->exposure_value))
        printer_number(printer, "exposure_value", info->exposure_value);
    if (!info->sensor)
        return;
    printer_open_group(printer, "sensor");
    printer_numbers(printer, "black", info->sensor->black, 4);
    printer_known(printer, "white", info->sensor->white);
    printer_known(printer, "clip", info->sensor->clip);
    printer_numbers(printer, "gains", info->sensor->gains, 4);
    printer_close(printer);
}

static void describe_placement(Printer *printer, WeftPlacement placement) {
    if (!placement.x && !placement.y && !placement.canvas_width && !placement.canvas_height)
        return;
    printer_open_group(printer, "placement");
    printer_number(printer, "x", placement.x);
    printer_number(printer, "y", placement.y);
    printer_known(printer, "canvas_width", placement.canvas_width);
    printer_known(printer, "canvas_height", placement.canvas_height);
    printer_close(printer);
}

static void describe_metadata(Printer *printer, const char *const *tags) {
    printer_open_group(printer, "metadata");
    for (; *tags; tags++) {
        const size_t length = strcspn(*tags, "=");
        char key[256];
        snprintf(key, sizeof key, "%.*s", (int)length, *tags);
        printer_text(printer, key, *tags + length + ((*tags)[length] == '='));
    }
    printer_close(printer);
}

static WeftStatus describe_kind(Printer *printer, WeftReader *reader, int threads,
                                WeftError *error) {
    static const char *const kinds[] = {
        [WEFT_PICTURE_UNKNOWN] = "unknown",
        [WEFT_PICTURE_ORDINARY] = "ordinary",
        [WEFT_PICTURE_CIRCULAR_FISHEYE] = "circular fisheye",
        [WEFT_PICTURE_DUAL_FISHEYE] = "dual fisheye",
        [WEFT_PICTURE_EQUIRECT] = "equirectangular",
        [WEFT_PICTURE_RING] = "360-degree panorama",
        [WEFT_PICTURE_CUBE_MAP] = "cube map",
        [WEFT_PICTURE_EAC] = "cube map",
        [WEFT_PICTURE_STEREO] = "stereo",
    };
    WeftPictureKind kind = WEFT_PICTURE_UNKNOWN;
    bool mosaic = false;
    const WeftStatus status = picture_kind_read(reader, threads, &kind, &mosaic, error);
    kind = picture_kind_with_tags(weft_reader_info(reader), kind);
    printer_text(printer, "kind",
                 mosaic && kind <= WEFT_PICTURE_ORDINARY ? "mosaic" : NAME_OF(kinds, kind));
    printer_flag(printer, "mosaic", mosaic);
    return status;
}

WeftStatus describe_input(Printer *printer, const char *name, WeftReaderParams params,
                          WeftError *error) {
    params.device = NULL;
    params.as_stored = params.undeveloped = params.keeps_radiance = params.crops = true;
    WeftReader *reader;
    WeftStatus status = weft_reader_open(name, &params, &reader, error);
    if (status) {
        describe_first_bytes(printer, name);
        return status;
    }
    const WeftMediaInfo *info = weft_reader_info(reader);
    printer_text(printer, "file_type", info->file_type);
    status = describe_kind(printer, reader, params.threads, error);
    describe_picture(printer, info);
    describe_time(printer, info);
    if (info->streams && *info->streams)
        describe_streams(printer, info->streams);
    describe_camera(printer, info);
    if (info->view)
        describe_view(printer, "panorama", info->view);
    describe_placement(printer, info->placement);
    if (info->metadata && *info->metadata)
        describe_metadata(printer, info->metadata);
    weft_reader_close(reader);
    return status ? status : describe_telemetry(printer, name, &params, error);
}
