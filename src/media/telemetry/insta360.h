/* The parts of the parser of Insta360's files, which are JPEGs and MP4s with a trailer. */
#ifndef WEFT_MEDIA_TELEMETRY_INSTA360_H
#define WEFT_MEDIA_TELEMETRY_INSTA360_H

#include "media/telemetry/findings.h"

/* The fields of the metadata message. */
enum {
    FIELD_MODEL = 2,
    FIELD_ONE_SAMPLE = 14,
    FIELD_FIRST_FRAME_TIME = 24,
    FIELD_READOUT = 25,
    FIELD_WINDOW = 27,
    FIELD_GYRO_DELAY = 28,
    FIELD_HAS_GYRO_DELAY = 29,
    FIELD_IS_PACKED = 62,
    FIELD_FRAME_CLOCK = 64,
    FIELD_RANGES = 65,
    FIELD_ACCESSORY = 68,
    FIELD_FIRST_TRACK = 80,
    FIELD_CONTENT = 129,
    FIELD_STREAMS = 131,
};

/* What a trailer lacks is empty. Its metadata is either a protobuf message or JSON. */
typedef struct Trailer {
    Blob message, json;
    Blob motion, exposures;
} Trailer;

bool trailer_is_present(Blob file);

/* Returns false if the trailer is damaged. It still gives the records that could be found. */
bool trailer_parse(Blob file, Trailer *trailer);

/* Returns the value of a key at any depth of the JSON: a string's text, or a number's. */
Blob trailer_json_value(const Trailer *trailer, const char *key);

/* Returns a text of the metadata, which has this field's number or this key. */
Blob trailer_text(const Trailer *trailer, int field, const char *key);

/* Reads finite decimal numbers that are joined by underscores. Returns their count, or 0 if there
 * are more than `room` or the text holds anything else. */
int trailer_numbers(Blob text, double *numbers, int room);

/* Returns how many lenses the calibration has, or 0 if there is none. */
int insta360_lens_count(const Trailer *trailer);

/* Adds the two cameras, for the layout that has been found. */
void insta360_read_lenses(Findings *findings, const Trailer *trailer);

/* Adds the readings. It must follow insta360_read_lenses. */
void insta360_read_motion(Findings *findings, const Trailer *trailer);

#endif
