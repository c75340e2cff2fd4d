/* Chapters are the files that together make one recording. */
#ifndef WEFT_MEDIA_CHAPTERS_H
#define WEFT_MEDIA_CHAPTERS_H

#include <weft/core.h>

typedef struct Chapter {
    char *name;
    /* This is the time of the first frame, by the file's own timestamps. */
    double first_timestamp;
    double start; /* This is the time of that frame in the whole recording. */
} Chapter;

/* Zero this struct before its first use. */
typedef struct Chapters {
    Chapter *list;
    int count;
    int stream; /* This is the index of the video stream to read from each file. */
} Chapters;

/* Finds the chapters' names, but not their times. Release the chapters even after a failure. */
WeftStatus chapters_find(Chapters *chapters, const char *name, WeftError *error);
void chapters_release(Chapters *chapters);

#endif
