#include "media/metadata.h"

#include "base/error.h"
#include "base/util.h"
#include "media/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

enum { MICROSECONDS = 1000000 };

const char *metadata_get(const Metadata *metadata, const char *key) {
    const size_t length = strlen(key);
    for (int index = 0; index < metadata->count; index++)
        if (!strncasecmp(metadata->tags[index], key, length) &&
            metadata->tags[index][length] == '=')
            return metadata->tags[index] + length + 1;
    return NULL;
}

WeftStatus metadata_add(Metadata *metadata, const char *key, const char *value, WeftError *error) {
    if (!value || !*value || strchr(key, '=') || metadata_get(metadata, key))
        return WEFT_OK;
    char **tags =
        (char **)realloc((void *)metadata->tags, ((size_t)metadata->count + 2) * sizeof *tags);
    if (!tags)
        return FAIL_MEMORY(error);
    metadata->tags = tags;
    const bool added = asprintf(&tags[metadata->count], "%s=%s", key, value) >= 0;
    metadata->count += added;
    tags[metadata->count] = NULL;
    return added ? WEFT_OK : FAIL_MEMORY(error);
}

void metadata_release(Metadata *metadata) {
    for (int index = 0; index < metadata->count; index++)
        free(metadata->tags[index]);
    free((void *)metadata->tags);
    *metadata = (Metadata){0};
}

bool date_parse(const char *text, double seconds, Date *date) {
    struct tm fields = {0}, zone = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%d", &fields) : NULL;
    if (!rest || (*rest != 'T' && *rest != ' ') || !(rest = strptime(rest + 1, "%T", &fields)))
        return false;
    *date =
        (Date){.microseconds = timegm(&fields) * MICROSECONDS + llround(seconds * MICROSECONDS)};
    if (*rest == '.')
        for (int64_t unit = MICROSECONDS / 10; *++rest >= '0' && *rest <= '9'; unit /= 10)
            date->microseconds += (*rest - '0') * unit;
    date->has_zone = strptime(rest, "%z", &zone);
    date->zone_minutes = (int)(zone.tm_gmtoff / 60);
    return date->microseconds >= 0;
}

void date_format(const Date *date, char text[DATE_TEXT_BYTES]) {
    const time_t whole = date->microseconds / MICROSECONDS;
    const int fraction = (int)(date->microseconds % MICROSECONDS), zone = abs(date->zone_minutes);
    struct tm fields;
    size_t length = strftime(text, DATE_TEXT_BYTES, "%Y-%m-%dT%T", gmtime_r(&whole, &fields));
    if (fraction)
        length += (size_t)snprintf(text + length, DATE_TEXT_BYTES - length, ".%06d", fraction);
    if (zone)
        snprintf(text + length, DATE_TEXT_BYTES - length, "%c%02d:%02d",
                 date->zone_minutes < 0 ? '-' : '+', zone / 60, zone % 60);
    else if (date->has_zone)
        snprintf(text + length, DATE_TEXT_BYTES - length, "Z");
}

bool metadata_name_lost(const Metadata *metadata, const char *held, char *text, size_t size) {
    static const char *const words[][2] = {
        {"creation_time", "date"},  {"timecode", "timecode"}, {"location", "place"},
        {"make", "make"},           {"model", "model"},       {"artist", "artist"},
        {"copyright", "copyright"}, {"title", "title"},       {"description", "description"},
        {"comment", "comment"}};
    size_t length = 0;
    for (int index = 0; index < COUNT_OF(words) && length < size; index++)
        if (metadata_get(metadata, words[index][0]) && !word_in_list(words[index][0], held))
            length += (size_t)snprintf(text + length, size - length, "%s%s", length ? ", " : "",
                                       words[index][1]);
    return length;
}
