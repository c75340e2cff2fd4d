/* Turns the text, dates and places of a still's tags into those of a Metadata list. */
#include "media/stills/tags.h"

#include <math.h>

char *text_to_utf8(Blob text) {
    char *given = g_strndup(text.data ? text.data : "", text.bytes);
    if (g_utf8_validate(given, -1, NULL))
        return g_strstrip(given);
    char *converted = g_convert(given, -1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
    if (!converted)
        converted = g_utf8_make_valid(given, -1);
    g_free(given);
    return g_strstrip(converted);
}

WeftStatus tag_add_text(Metadata *metadata, const char *key, Blob text, WeftError *error) {
    g_autofree char *value = text_to_utf8(text);
    return metadata_add(metadata, key, value, error);
}

WeftStatus tag_add_date(Metadata *metadata, const char *date, WeftError *error) {
    Date parsed;
    char text[DATE_TEXT_BYTES];
    if (!date_parse(date, 0, &parsed))
        return WEFT_OK;
    date_format(&parsed, text);
    return metadata_add(metadata, "creation_time", text, error);
}

/* printf would follow the locale, whose decimal point may be a comma. */
static void append_signed(GString *text, double value, const char *format) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_c(text, value < 0 ? '-' : '+');
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, format, fabs(value)));
}

WeftStatus tag_add_place(Metadata *metadata, double latitude, double longitude, double altitude,
                         WeftError *error) {
    /* A camera that has no fix writes zeros. */
    if (!(fabs(latitude) <= 90 && fabs(longitude) <= 180) || (latitude == 0 && longitude == 0))
        return WEFT_OK;
    g_autoptr(GString) text = g_string_new("");
    append_signed(text, latitude, "%09.6f");
    append_signed(text, longitude, "%010.6f");
    if (fabs(altitude) < 1e6)
        append_signed(text, altitude, "%.3f");
    g_string_append_c(text, '/');
    return metadata_add(metadata, "location", text->str, error);
}

/* Two more digits before the point than the degrees need are minutes, and two more are seconds. */
static double to_degrees(double number, size_t digits, size_t degree_digits) {
    const int parts = digits >= degree_digits + 4 ? 2 : digits >= degree_digits + 2;
    double whole = fabs(number), fraction = 0;
    for (int part = 0; part < parts; part++) {
        fraction = (fmod(whole, 100) + fraction) / 60;
        whole = floor(whole / 100);
    }
    return copysign(whole + fraction, number);
}

bool place_parse(const char *text, double place[3]) {
    place[0] = place[1] = place[2] = NAN;
    for (int index = 0; text && index < 3 && (*text == '+' || *text == '-'); index++) {
        char *end;
        const double number = g_ascii_strtod(text, &end);
        const size_t digits = strspn(text + 1, "0123456789");
        if (!digits)
            break;
        place[index] = index < 2 ? to_degrees(number, digits, 2 + (size_t)index) : number;
        text = end;
    }
    return fabs(place[0]) <= 90 && fabs(place[1]) <= 180;
}
