/* Metadata is what a file says about itself: when, where, by whom and with what it was made. Every
 * source translates its own tags into this list, and every sink translates the list into its own,
 * so a tag can pass between any two file types. */
#ifndef WEFT_MEDIA_METADATA_H
#define WEFT_MEDIA_METADATA_H

#include <weft/core.h>

/* The keys are FFmpeg's. These are the ones that stills and videos have in common:
 *
 *     creation_time   ISO 8601; it has no zone if the file gives none
 *     location        ISO 6709, as in "+48.8577+002.2950+35.000/"
 *     make, model, artist, copyright, title, description, comment
 *
 * Zero this struct before its first use. */
typedef struct Metadata {
    char **tags; /* Each is "KEY=VALUE", and NULL follows the last. It may be NULL if empty. */
    int count;
} Metadata;

/* Adds a tag, unless the value is NULL or empty or the key is there already. Keys ignore case. */
WeftStatus metadata_add(Metadata *metadata, const char *key, const char *value, WeftError *error);

/* Returns a tag's value, or NULL if there is none. */
const char *metadata_get(const Metadata *metadata, const char *key);
void metadata_release(Metadata *metadata);

/* A date is a reading of a clock, and that clock's distance from UTC if it is known. */
typedef struct Date {
    int64_t microseconds; /* It counts from the moment when that clock read 1970-01-01T00:00. */
    int zone_minutes;
    bool has_zone;
} Date;

enum { DATE_TEXT_BYTES = 48 };

/* Reads an ISO 8601 date with a time, and moves it `seconds` later. */
bool date_parse(const char *text, double seconds, Date *date);
void date_format(const Date *date, char text[DATE_TEXT_BYTES]);

/* Writes the common keys that `metadata` has and the list `held` lacks, in words, such as "date,
 * place". Returns false if there are none. */
bool metadata_name_lost(const Metadata *metadata, const char *held, char *text, size_t size);

#endif
