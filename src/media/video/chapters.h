/* The files that make one recording. */
#ifndef WEFT_MEDIA_VIDEO_CHAPTERS_H
#define WEFT_MEDIA_VIDEO_CHAPTERS_H

#include <weft/core.h>

typedef struct Chapter {
    char *name;
    double first_timestamp; /* the file's own timestamp of its first frame */
    double start;           /* when that frame shows in the recording */
} Chapter;

/* Start from zeros. */
typedef struct Chapters {
    Chapter *list;
    int count;
    int stream; /* which of each file's video streams is meant */
} Chapters;

/* Finds the names only. Release the chapters even after a failure. */
WeftStatus chapters_find(Chapters *chapters, const char *name, WeftError *error);
void chapters_release(Chapters *chapters);

#endif
