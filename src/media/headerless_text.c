/* Parses "FORMAT:WxH[@FPS]". Numbers are read digit by digit, so that the locale has no effect. */
#include "base/image.h"
#include "media/clock.h"
#include "media/report.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_DIGITS = 9 };

/* Appends the digits at `text` to `value`, and returns how many there were. */
static int read_digits(const char **text, int64_t *value) {
    int count = 0;
    for (; isdigit((unsigned char)**text) && count < MAX_DIGITS; ++*text, count++)
        *value = *value * 10 + (**text - '0');
    return count;
}

static bool skip(const char **text, char wanted) {
    const bool found = tolower((unsigned char)**text) == wanted;
    *text += found;
    return found;
}

static bool read_rate(const char **text, WeftRate *rate) {
    int64_t frames = 0, seconds = 1;
    if (!read_digits(text, &frames))
        return false;
    if (skip(text, '/')) {
        seconds = 0;
        read_digits(text, &seconds);
    } else if (skip(text, '.')) {
        for (int places = read_digits(text, &frames); places; places--)
            seconds *= 10;
    }
    int64_t divisor = frames;
    for (int64_t rest = seconds, next; rest; divisor = rest, rest = next)
        next = divisor % rest;
    if (!divisor || frames / divisor > INT32_MAX)
        return false;
    *rate = (WeftRate){(int)(frames / divisor), (int)(seconds / divisor)};
    return rate_is_valid(*rate);
}

static WeftFormat find_format(const char *text, size_t length) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    return weft_format_find(name);
}

static WeftStatus refuse_format(const char *text, int length, WeftError *error) {
    char known[640] = "";
    const WeftFormatInfo *info;
    for (int format = 1; (info = weft_format_info((WeftFormat)format)); format++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s",
                 format > 1 ? ", " : "", info->name);
    return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no pixel format \"%.*s\"; use one of %s",
                length < 64 ? length : 64, text, known);
}

WeftStatus weft_reader_parse_headerless(const char *text, WeftReaderParams *params,
                                        WeftError *error) {
    if (!text || !params)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the text or the parameters are NULL");
    const size_t length = strcspn(text, ":");
    const char *at = text + length;
    int64_t width = 0, height = 0;
    WeftRate rate = params->rate;
    if (!skip(&at, ':') || !read_digits(&at, &width) || !skip(&at, 'x') ||
        !read_digits(&at, &height) || (skip(&at, '@') && !read_rate(&at, &rate)) || *at)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "\"%.100s\" is not FORMAT:WxH[@FPS], such as yuv420p:1920x1080@30000/1001",
                    text);
    const WeftImage picture = {
        .format = find_format(text, length), .width = (int)width, .height = (int)height};
    if (!picture.format)
        return refuse_format(text, (int)length, error);
    TRY(image_check_description(&picture, "a headerless frame", error));
    params->headerless = picture;
    params->rate = rate;
    return WEFT_OK;
}
