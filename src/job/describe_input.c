#include "job/describe.h"

#include "base/error.h"
#include "base/util.h"
#include "job/picture_kind.h"

#include <math.h>
#include <sys/stat.h>

#define NAME_OF(names, value) ((unsigned)(value) < COUNT_OF(names) ? (names)[value] : NULL)

/* The first bytes of a file that no decoder takes still tell what it is, or was meant to be. */
static void describe_first_bytes(Facts *facts, const char *name) {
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
            facts_text(facts, "file_type", signatures[i].type);
            break;
        }
    for (size_t at = 0; at < count; at++)
        snprintf(hex + 3 * at, 4, " %02x", (unsigned char)bytes[at]);
    facts_text(facts, "first_bytes", hex + 1);
}

/* Writes FFmpeg's name for a code of ITU-T H.273, or else the number. */
static void describe_code(Facts *facts, const char *key, int code, const char *name) {
    char number[16];
    snprintf(number, sizeof number, "%d", code);
    if (code)
        facts_text(facts, key, name ? name : number);
}

static void describe_color(Facts *facts, const WeftMediaInfo *info) {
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
    facts_open_group(facts, "color");
    facts_text(facts, "model", NAME_OF(models, model));
    if (model == WEFT_MODEL_YUV) {
        facts_text(facts, "matrix", NAME_OF(matrices, color->matrix));
        facts_text(facts, "range", NAME_OF(ranges, color->range));
        facts_text(facts, "siting", NAME_OF(sitings, color->siting));
    }
    describe_code(facts, "transfer", color->transfer,
                  color->transfer == WEFT_TRANSFER_RADIANCE ? "radiance"
                                                            : NAME_OF(transfers, color->transfer));
    describe_code(facts, "primaries", color->primaries, NAME_OF(primaries, color->primaries));
    facts_text(facts, "profile", info->profile);
    facts_close(facts);
}

static void describe_picture(Facts *facts, const WeftMediaInfo *info) {
    const WeftImage *picture = &info->picture;
    const WeftFormatInfo *format = weft_format_info(picture->format);
    facts_number(facts, "width", picture->width);
    facts_number(facts, "height", picture->height);
    facts_text(facts, "pixel_format", format->name);
    facts_number(facts, "bits", picture->bits ? picture->bits : format->depth);
    facts_known(facts, "pixel_aspect", info->pixel_aspect);
    facts_known(facts, "orientation", info->orientation);
    facts_flag(facts, "stereo", info->stereo);
    describe_color(facts, info);
}

static void describe_time(Facts *facts, const WeftMediaInfo *info) {
    facts_flag(facts, "still", info->still);
    if (!info->still) {
        facts_number(facts, "rate", (double)info->rate.frames / info->rate.seconds);
        facts_known(facts, "duration", info->duration);
        facts_known(facts, "frames", (double)info->frame_count);
        facts_flag(facts, "interlaced", info->interlaced);
        facts_flag(facts, "live", info->live);
        facts_flag(facts, "seekable", info->seekable);
        facts_known(facts, "video_streams", info->video_streams);
    }
    facts_flag(facts, "sound", info->has_sound);
}

static void describe_streams(Facts *facts, const WeftStreamInfo *const *streams) {
    facts_open_list(facts, "streams");
    for (; *streams; streams++) {
        const WeftStreamInfo *stream = *streams;
        facts_open_group(facts, NULL);
        facts_text(facts, "type", stream->kind);
        facts_text(facts, "codec", stream->codec);
        facts_known(facts, "width", stream->width);
        facts_known(facts, "height", stream->height);
        facts_known(facts, "sample_rate", stream->sample_rate);
        facts_known(facts, "channels", stream->channels);
        facts_text(facts, "layout", stream->layout);
        facts_close(facts);
    }
    facts_close(facts);
}

static void describe_camera(Facts *facts, const WeftMediaInfo *info) {
    facts_text(facts, "camera", info->camera);
    facts_known(facts, "focal_mm", info->focal_mm);
    facts_known(facts, "focal_35mm", info->focal_35mm);
    facts_known(facts, "sensor_width_mm", info->sensor_width_mm);
    if (!isnan(info->exposure_value))
        facts_number(facts, "exposure_value", info->exposure_value);
    if (!info->sensor)
        return;
    facts_open_group(facts, "sensor");
    facts_numbers(facts, "black", info->sensor->black, 4);
    facts_known(facts, "white", info->sensor->white);
    facts_known(facts, "clip", info->sensor->clip);
    facts_numbers(facts, "gains", info->sensor->gains, 4);
    facts_close(facts);
}

static void describe_placement(Facts *facts, WeftPlacement placement) {
    if (!placement.x && !placement.y && !placement.canvas_width && !placement.canvas_height)
        return;
    facts_open_group(facts, "placement");
    facts_number(facts, "x", placement.x);
    facts_number(facts, "y", placement.y);
    facts_known(facts, "canvas_width", placement.canvas_width);
    facts_known(facts, "canvas_height", placement.canvas_height);
    facts_close(facts);
}

static void describe_metadata(Facts *facts, const char *const *tags) {
    facts_open_group(facts, "metadata");
    for (; *tags; tags++) {
        const size_t length = strcspn(*tags, "=");
        char key[256];
        snprintf(key, sizeof key, "%.*s", (int)length, *tags);
        facts_text(facts, key, *tags + length + ((*tags)[length] == '='));
    }
    facts_close(facts);
}

static WeftStatus describe_kind(Facts *facts, WeftReader *reader, int threads, WeftError *error) {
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
    facts_text(facts, "kind",
               mosaic && kind <= WEFT_PICTURE_ORDINARY ? "mosaic" : NAME_OF(kinds, kind));
    facts_flag(facts, "mosaic", mosaic);
    return status;
}

WeftStatus describe_input(Facts *facts, const char *name, WeftReaderParams params,
                          WeftError *error) {
    params.device = NULL;
    params.as_stored = params.undeveloped = params.keeps_radiance = params.crops = true;
    WeftReader *reader;
    WeftStatus status = weft_reader_open(name, &params, &reader, error);
    if (status) {
        describe_first_bytes(facts, name);
        return status;
    }
    const WeftMediaInfo *info = weft_reader_info(reader);
    facts_text(facts, "file_type", info->file_type);
    status = describe_kind(facts, reader, params.threads, error);
    describe_picture(facts, info);
    describe_time(facts, info);
    if (info->streams && *info->streams)
        describe_streams(facts, info->streams);
    describe_camera(facts, info);
    if (info->view)
        describe_view(facts, "panorama", info->view);
    describe_placement(facts, info->placement);
    if (info->metadata && *info->metadata)
        describe_metadata(facts, info->metadata);
    weft_reader_close(reader);
    return status ? status : describe_telemetry(facts, name, &params, error);
}
