#include "media/telemetry/camera_file.h"

#include <math.h>
#include <sys/stat.h>

static void read_jpeg_size(CameraFile *file) {
    Blob rest = file->segments;
    for (Chunk segment; chunk_next(CHUNKS_JPEG, &rest, &segment);)
        if (chunk_is(&segment, "C0") || chunk_is(&segment, "C1") || chunk_is(&segment, "C2")) {
            file->height = (int)blob_big_endian(segment.body, 1, 2);
            file->width = (int)blob_big_endian(segment.body, 3, 2);
        }
}

static Blob sample_table(Blob track) {
    return box_find(box_find(box_find(track, "mdia"), "minf"), "stbl");
}

/* Returns the first sample entry, with its header. */
static Blob sample_entry(Blob track) {
    return blob_from(box_find(sample_table(track), "stsd"), 8);
}

static bool is_video(Blob track) {
    return blob_starts(blob_from(box_find(box_find(track, "mdia"), "hdlr"), 8), BLOB("vide"));
}

static void read_duration(CameraFile *file, Blob track) {
    const Blob header = box_find(box_find(track, "mdia"), "mdhd");
    const uint64_t ticks_a_second =
        blob_big_endian(header, blob_big_endian(header, 0, 1) ? 20 : 12, 4);
    const Blob runs = blob_from(box_find(sample_table(track), "stts"), 8);
    double ticks = 0;
    for (size_t at = 0; at + 8 <= runs.bytes; at += 8) {
        const uint64_t count = blob_big_endian(runs, at, 4);
        file->frame_count += (int64_t)count;
        ticks += (double)(count * blob_big_endian(runs, at + 4, 4));
    }
    file->duration = ticks_a_second ? ticks / (double)ticks_a_second : 0;
}

/* The first row of the track's matrix is where the picture's x axis goes. */
static int quarter_turns(Blob track) {
    const Blob header = box_find(track, "tkhd");
    const Blob matrix = blob_from(header, blob_big_endian(header, 0, 1) ? 52 : 40);
    const int32_t right = (int32_t)blob_big_endian(matrix, 0, 4);
    const int32_t down = (int32_t)blob_big_endian(matrix, 4, 4);
    return right > 0 ? 0 : right < 0 ? 2 : down > 0 ? 1 : down < 0 ? 3 : 0;
}

static void read_video_tracks(CameraFile *file) {
    Blob rest = file->movie;
    int count = 0;
    for (Chunk box; count < 2 && chunk_next(CHUNKS_ISO, &rest, &box);) {
        if (!chunk_is(&box, "trak") || !is_video(box.body))
            continue;
        const int width = (int)blob_big_endian(sample_entry(box.body), 32, 2);
        const int height = (int)blob_big_endian(sample_entry(box.body), 34, 2);
        if (count++) {
            file->has_two_tracks = width == file->width && height == file->height;
            continue;
        }
        file->width = width;
        file->height = height;
        file->quarter_turns = quarter_turns(box.body);
        read_duration(file, box.body);
    }
}

bool camera_file_parse(CameraFile *file, const char *path, Blob bytes) {
    *file = (CameraFile){.path = path, .bytes = bytes, .read_track = data_track_read};
    file->segments = blob_after(bytes, BLOB("\xff\xd8"));
    file->is_still = file->segments.data;
    if (file->is_still) {
        read_jpeg_size(file);
    } else if (blob_starts(blob_from(bytes, 4), BLOB("ftyp"))) {
        file->movie = box_find(bytes, "moov");
        read_video_tracks(file);
    }
    return file->width && file->height;
}

bool camera_file_open(CameraFile *file, const char *path) {
    struct stat status;
    /* Merely opening a named pipe would disturb its writer. */
    const bool is_regular = !stat(path, &status) && S_ISREG(status.st_mode);
    return camera_file_parse(file, path, is_regular ? blob_map(path) : (Blob){0});
}

void camera_file_close(CameraFile *file) {
    blob_unmap(file->bytes);
    *file = (CameraFile){0};
}

Blob camera_file_user_data(const CameraFile *file, const char *type) {
    Blob rest = file->movie, found = {0};
    for (Chunk box; !found.data && chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "udta"))
            found = box_find(box.body, type);
    return found;
}

TiffDirectory camera_file_exif(const CameraFile *file) {
    return tiff_first_directory(chunk_find(CHUNKS_JPEG, file->segments, "E1", BLOB("Exif\0\0")));
}

Blob camera_file_xmp(const CameraFile *file) {
    return chunk_find(CHUNKS_JPEG, file->segments, "E1", BLOB("http://ns.adobe.com/xap/1.0/"));
}

bool camera_file_is_sphere(const CameraFile *file) {
    Blob rest = file->movie;
    for (Chunk box; chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "trak") &&
            (blob_contains(sample_entry(box.body), BLOB("sv3d")) ||
             blob_contains(box_find(box.body, "uuid"), BLOB("GSpherical"))))
            return true;
    return blob_contains(camera_file_xmp(file), BLOB("equirectangular"));
}

bool camera_file_has_track(const CameraFile *file, const char *format) {
    Blob rest = file->movie;
    for (Chunk box; chunk_next(CHUNKS_ISO, &rest, &box);)
        if (chunk_is(&box, "trak") &&
            blob_starts(blob_from(sample_entry(box.body), 4), (Blob){format, 4}))
            return true;
    return false;
}

bool camera_file_has_aspect(const CameraFile *file, double aspect) {
    return fabs(file->width / (aspect * file->height) - 1) <= 0.05;
}
