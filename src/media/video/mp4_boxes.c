#include "media/video/mp4_boxes.h"

#include <libavutil/intreadwrite.h>
#include <unistd.h>

enum { BOX_HEADER = 8, STSD_HEADER = 16, VIDEO_ENTRY_HEADER = 86, MAX_DEPTH = 7 };

int64_t box_start(AVIOContext *bytes, const char type[4]) {
    const int64_t start = avio_tell(bytes);
    avio_wb32(bytes, 0);
    avio_write(bytes, (const uint8_t *)type, 4);
    return start;
}

void box_end(AVIOContext *bytes, int64_t start) {
    const int64_t end = avio_tell(bytes);
    avio_seek(bytes, start, SEEK_SET);
    avio_wb32(bytes, (unsigned)(end - start));
    avio_seek(bytes, end, SEEK_SET);
}

/* Returns the size of the box at this position if it has this type, or any if that is NULL. */
static size_t size_in_file(int descriptor, off_t position, const char *type) {
    uint8_t header[BOX_HEADER];
    const bool is_there = pread(descriptor, header, BOX_HEADER, position) == BOX_HEADER &&
                          (!type || !memcmp(header + 4, type, 4));
    return is_there && AV_RB32(header) >= BOX_HEADER ? AV_RB32(header) : 0;
}

void moov_load(Moov *moov, int descriptor) {
    *moov = (Moov){0};
    for (size_t skipped; !(moov->bytes = size_in_file(descriptor, moov->position, "moov")) &&
                         (skipped = size_in_file(descriptor, moov->position, NULL));)
        moov->position += (off_t)skipped;
    moov->room =
        moov->bytes + size_in_file(descriptor, moov->position + (off_t)moov->bytes, "free");
    if (avio_open_dyn_buf(&moov->addition) < 0 || !(moov->data = av_malloc(moov->room + 1)))
        moov->failure = AVERROR(ENOMEM);
    else if (!moov->bytes ||
             pread(descriptor, moov->data, moov->bytes, moov->position) != (ssize_t)moov->bytes)
        moov->failure = AVERROR(EIO);
}

/* Returns the child of this type that comes after `skipped` others, or NULL if there is none. */
static uint8_t *find_child(uint8_t *parent, const char *type, int skipped) {
    const uint8_t *end = parent + AV_RB32(parent);
    for (uint8_t *at = parent + BOX_HEADER; at + BOX_HEADER <= end && AV_RB32(at);
         at += AV_RB32(at))
        if (!memcmp(at + 4, type, 4) && !skipped--)
            return at;
    return NULL;
}

/* Lists the boxes from the index down to the parent, and returns their number, or 0 if one is
 * missing. */
static int find_path(const Moov *moov, BoxParent parent, int track, uint8_t *path[MAX_DEPTH]) {
    static const char *const to_entry[] = {"mdia", "minf", "stbl", "stsd"};
    path[0] = moov->data;
    if (parent == BOX_IN_MOVIE || parent == BOX_AFTER_MOVIE)
        return 1;
    if (!(path[1] = parent == BOX_IN_USER_DATA ? find_child(path[0], "udta", 0)
                                               : find_child(path[0], "trak", track)))
        return 0;
    if (parent == BOX_IN_USER_DATA || parent == BOX_IN_TRACK)
        return 2;
    if (parent == BOX_IN_REFERENCES)
        return (path[2] = find_child(path[1], "tref", 0)) ? 3 : 0;
    for (int depth = 2; depth < MAX_DEPTH - 1; depth++)
        if (!(path[depth] = find_child(path[depth - 1], to_entry[depth - 2], 0)))
            return 0;
    path[MAX_DEPTH - 1] = path[MAX_DEPTH - 2] + STSD_HEADER;
    return MAX_DEPTH;
}

static int insert(Moov *moov, BoxParent parent, int track, const uint8_t *boxes, size_t bytes) {
    uint8_t *path[MAX_DEPTH];
    const int depth = find_path(moov, parent, track, path);
    if (!depth || moov->bytes + bytes + BOX_HEADER > moov->room)
        return AVERROR_BUG;
    uint8_t *own = path[depth - 1], *at = own + AV_RB32(own);
    /* QuickTime may end a video entry with a zero word, so the boxes go after its first child. */
    if (parent == BOX_IN_VIDEO_ENTRY && own + VIDEO_ENTRY_HEADER < at)
        at = own + VIDEO_ENTRY_HEADER + AV_RB32(own + VIDEO_ENTRY_HEADER);
    memmove(at + bytes, at, (size_t)(moov->data + moov->bytes - at));
    memcpy(at, boxes, bytes);
    moov->bytes += bytes;
    for (int level = 0; level < depth && parent != BOX_AFTER_MOVIE; level++)
        AV_WB32(path[level], AV_RB32(path[level]) + bytes);
    return 0;
}

void moov_insert(Moov *moov, BoxParent parent, int track) {
    AVIOContext *next;
    if (moov->failure || (moov->failure = avio_open_dyn_buf(&next)))
        return;
    uint8_t *boxes;
    const int bytes = avio_close_dyn_buf(moov->addition, &boxes);
    moov->addition = next;
    if (bytes)
        moov->failure = boxes ? insert(moov, parent, track, boxes, (size_t)bytes) : AVERROR(ENOMEM);
    av_free(boxes);
}

void moov_link_chapters(Moov *moov) {
    enum { HANDLER_TYPE_AT = 16, TRACK_ID_AT = 20, LONG_TRACK_ID_AT = 28 };
    uint8_t *path[MAX_DEPTH];
    if (!find_path(moov, BOX_IN_REFERENCES, 0, path) || find_child(path[2], "chap", 0))
        return;
    for (int track = 1; find_path(moov, BOX_IN_AUDIO_ENTRY, track, path); track++) {
        const uint8_t *header = find_child(path[1], "tkhd", 0),
                      *handler = find_child(path[2], "hdlr", 0);
        if (!header || !handler || memcmp(handler + HANDLER_TYPE_AT, "text", 4) != 0)
            continue;
        const int64_t box = box_start(moov->addition, "chap");
        avio_write(moov->addition, header + (header[BOX_HEADER] ? LONG_TRACK_ID_AT : TRACK_ID_AT),
                   4);
        box_end(moov->addition, box);
        moov_insert(moov, BOX_IN_REFERENCES, 0);
        return;
    }
}

int moov_store(Moov *moov, int descriptor) {
    if (!moov->failure && moov->room > moov->bytes) {
        AV_WB32(moov->data + moov->bytes, moov->room - moov->bytes);
        AV_WL32(moov->data + moov->bytes + 4, MKTAG('f', 'r', 'e', 'e'));
        const size_t bytes = moov->bytes + BOX_HEADER;
        if (pwrite(descriptor, moov->data, bytes, moov->position) != (ssize_t)bytes)
            moov->failure = AVERROR(EIO);
    }
    uint8_t *unused;
    avio_close_dyn_buf(moov->addition, &unused);
    av_free(unused);
    av_free(moov->data);
    return moov->failure;
}
