#include "media/camera_raw.h"

#include "base/raw_extensions.h"
#include "media/names.h"
#include "media/report.h"

bool camera_raw_is_named(const char *name) {
    return name_has_extension(name, CAMERA_RAW_EXTENSIONS);
}

#if WEFT_HAVE_LIBRAW

#include "media/backends.h"
#include "media/camera_sensor.h"
#include "media/dng_tags.h"
#include "media/exposure_value.h"
#include "media/tiff_directory.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

typedef struct CameraRaw {
    libraw_data_t *file; /* The frame takes this over once the file is unpacked. */
    Frame *frame;
    CameraSensor camera;
    StillTags *tags;
    bool is_damaged;
} CameraRaw;

static void close_file(void *file) {
    libraw_close(file);
}

static void close_camera_raw(Source *source) {
    CameraRaw *raw = source->state;
    libraw_close(raw->file);
    frame_unref(&raw->frame);
    still_tags_free(raw->tags);
    free(raw);
}

static WeftStatus read_camera_raw(Source *source, Frame **frame, WeftError *error) {
    (void)error;
    const CameraRaw *raw = source->state;
    *frame = frame_ref(raw->frame);
    return WEFT_OK;
}

#if LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 22)
typedef INT64 FileOffset;
#else
typedef int FileOffset;
#endif

static void note_damage(void *state, const char *name, const FileOffset offset) {
    (void)name, (void)offset;
    ((CameraRaw *)state)->is_damaged = true;
}

/* A file whose tags can be read is sound, so it is LibRaw that lacks its camera or its coding. */
static bool has_readable_tags(const char *name) {
    const Blob file = blob_map(name);
    const bool is_readable = tiff_first_directory(file).count || box_find(file, "moov").data ||
                             blob_starts(file, BLOB("FUJIFILM"));
    blob_unmap(file);
    return is_readable;
}

static WeftStatus status_of(int code, const char *name, WeftError *error) {
    if ((code == LIBRAW_FILE_UNSUPPORTED || code == LIBRAW_DATA_ERROR || code == LIBRAW_IO_ERROR) &&
        dng_holds_floats(name))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: LibRaw %s cannot read this floating-point DNG; export it as EXR or as a "
                    "TIFF of floats",
                    name, libraw_version());
    switch (code) {
    case LIBRAW_SUCCESS:
        return WEFT_OK;
    case ENOMEM:
    case LIBRAW_UNSUFFICIENT_MEMORY:
        return FAIL(error, WEFT_ERROR_MEMORY, "%s: out of memory", name);
    case LIBRAW_TOO_BIG:
        return FAIL(error, WEFT_ERROR_LIMIT, "%s: the picture is too large for LibRaw", name);
    case LIBRAW_FILE_UNSUPPORTED:
        if (has_readable_tags(name))
            return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                        "%s: LibRaw %s does not know its camera or its compression; convert it to "
                        "an uncompressed DNG",
                        name, libraw_version());
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: is not a camera raw file that LibRaw %s knows, or is damaged", name,
                    libraw_version());
    case LIBRAW_IO_ERROR:
    case LIBRAW_DATA_ERROR:
        return FAIL(error, WEFT_ERROR_DATA, "%s: the camera raw file is cut off or damaged", name);
    default:
        return FAIL(error, WEFT_ERROR_DATA, "%s: LibRaw cannot read it: %s", name,
                    libraw_strerror(code));
    }
}

static void describe(Source *source, CameraRaw *raw, const WeftImage *mosaic) {
    const libraw_data_t *file = raw->file;
    WeftMediaInfo *info = &source->info;
    info->picture =
        (WeftImage){.format = mosaic->format, .width = mosaic->width, .height = mosaic->height};
    info->still = true;
    info->file_type = file->idata.dng_version ? "dng" : "camera raw";
    info->frame_count = 1;
    snprintf(info->camera, sizeof info->camera, "%.63s %.63s", file->idata.make, file->idata.model);
    info->focal_mm = file->other.focal_len;
    info->focal_35mm = file->lens.FocalLengthIn35mmFormat;
    info->exposure_value =
        exposure_value_of(file->other.shutter, file->other.aperture, file->other.iso_speed);
    info->sensor = &raw->camera.sensor;
    if (source->params.as_stored) {
        info->orientation = raw->camera.sensor.orientation;
        raw->camera.sensor.orientation = 1;
    }
}

static double to_degrees(const float parts[3], bool is_negative) {
    return (parts[0] + parts[1] / 60.0 + parts[2] / 3600.0) * (is_negative ? -1 : 1);
}

static WeftStatus read_tags(Source *source, CameraRaw *raw, WeftError *error) {
    const libraw_data_t *file = raw->file;
    const libraw_gps_info_t *gps = &file->other.parsed_gps;
    /* LibRaw takes the camera's clock for local time, so local time gives its reading back. */
    char date[DATE_TEXT_BYTES] = "";
    struct tm fields;
    if (file->other.timestamp > 0 && localtime_r(&file->other.timestamp, &fields))
        strftime(date, sizeof date, "%Y-%m-%dT%T", &fields);
    const RawTags found = {.xmp = {file->idata.xmpdata, file->idata.xmplen},
                           .make = file->idata.make,
                           .model = file->idata.model,
                           .artist = file->other.artist,
                           .description = file->other.desc,
                           .date = date,
                           .latitude = to_degrees(gps->latitude, gps->latref == 'S'),
                           .longitude = to_degrees(gps->longitude, gps->longref == 'W'),
                           .altitude = gps->altref == 1 ? -gps->altitude : gps->altitude};
    return still_tags_of_raw(source, &found, &raw->tags, error);
}

static WeftStatus unpack(Source *source, CameraRaw *raw, WeftError *error) {
    const char *name = source->info.name;
    libraw_set_dataerror_handler(raw->file, note_damage, raw);
    /* Asking for the camera's white balance also chooses the colour matrix that goes with it. */
    raw->file->params.use_camera_wb = 1;
    TRY(status_of(libraw_open_file(raw->file, name), name, error));
    const char *kind = camera_unknown_kind(raw->file);
    if (!kind) {
        TRY(status_of(libraw_unpack(raw->file), name, error));
        kind = camera_has_samples(raw->file) ? NULL : "from a sensor with another layout";
    }
    if (kind)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: not a Bayer mosaic but %s; develop it to TIFF with another program", name,
                    kind);
    if (raw->is_damaged)
        SOURCE_WARN(source, "the file is damaged, and parts of the picture may be wrong");
    if (raw->file->sizes.pixel_aspect < 0.995 || raw->file->sizes.pixel_aspect > 1.005)
        SOURCE_WARN(source, "the sensor's pixels are not square, and the picture is not stretched");
    return WEFT_OK;
}

WeftStatus camera_raw_open(Source *source, WeftError *error) {
    const char *name = source->info.name;
    CameraRaw *raw = source->state = calloc(1, sizeof *raw);
    if (!raw)
        return FAIL_MEMORY(error);
    source->close = close_camera_raw;
    source->read = read_camera_raw;
    raw->file = libraw_init(0);
    if (!raw->file)
        return FAIL_MEMORY(error);
#if !LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 21)
    /* LibRaw's default handler of memory errors would print. */
    libraw_set_memerror_handler(raw->file, NULL, NULL);
#endif
    TRY(unpack(source, raw, error));
    const bool crops = !source->params.as_stored || source->params.crops;
    const WeftRect crop =
        crops && raw->file->idata.dng_version ? dng_default_crop(name) : (WeftRect){0};
    WeftImage mosaic;
    TRY(status_of(camera_sensor_read(raw->file, crop, &mosaic, &raw->camera), name, error));
    WeftError cause;
    WeftImage photo;
    WeftDemosaicParams params;
    weft_demosaic_defaults(&params, sizeof params);
    params.sensor = &raw->camera.sensor;
    if (weft_demosaic_describe(&mosaic, &params, &photo, &cause))
        return FAIL(error, WEFT_ERROR_DATA, "%s: %s", name, cause.message);
    describe(source, raw, &mosaic);
    TRY(read_tags(source, raw, error));

    libraw_data_t *file = raw->file;
    raw->file = NULL;
    libraw_recycle_datastream(file);
    TRY(frame_wrap(&mosaic, close_file, file, &raw->frame, error));
    return frame_spool(source->params.spool, &raw->frame, error);
}

#else

WeftStatus camera_raw_open(Source *source, WeftError *error) {
    return FAIL_WITHOUT(error, source->info.name, "LibRaw", "camera raw files");
}

#endif
