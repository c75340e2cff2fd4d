#include "job/playlist_file.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* FFmpeg looks this far into a file for its type. */
enum { PROBE_BYTES = 1 << 20 };

/* FFmpeg looks for the type after any ID3v2 tags. */
static void skip_id3_tags(FILE *file) {
    enum { HEADER_BYTES = 10, HAS_FOOTER = 0x10 };
    long start = 0;
    unsigned char header[HEADER_BYTES];
    while (fread(header, sizeof header, 1, file) == 1 && !memcmp(header, "ID3", 3)) {
        start += HEADER_BYTES * (header[5] & HAS_FOOTER ? 2L : 1L) + (header[6] << 21) +
                 (header[7] << 14) + (header[8] << 7) + header[9];
        fseek(file, start, SEEK_SET);
    }
    fseek(file, start, SEEK_SET);
}

/* The marks are those of FFmpeg's concat, hls, vobsub, mlv, dash, imf and sdp demuxers. */
static bool has_mark(const char *text) {
    static const char *const starts[] = {"ffconcat version", "#EXTM3U", "# VobSub index", "MLVI"};
    for (int index = 0; index < COUNT_OF(starts); index++)
        if (!strncmp(text, starts[index], strlen(starts[index])))
            return true;
    return (strcasestr(text, "<MPD") && strcasestr(text, "dash:profile")) ||
           strstr(text, "CompositionPlaylist") || strstr(text, "c=IN IP");
}

bool playlist_file_is(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    skip_id3_tags(file);
    /* The marks are sought only up to the first zero, which in a picture or a video comes soon. */
    char *text = malloc(PROBE_BYTES + 1);
    size_t length = 0;
    for (int byte; text && length < PROBE_BYTES && (byte = getc_unlocked(file)) > 0;)
        text[length++] = (char)byte;
    fclose(file);
    if (!text)
        return true;
    text[length] = 0;
    const bool is_playlist = has_mark(text);
    free(text);
    return is_playlist;
}
