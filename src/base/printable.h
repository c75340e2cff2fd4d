/* Tells text from the bytes that are not UTF-8, or that could steer a terminal. */
#ifndef WEFT_BASE_PRINTABLE_H
#define WEFT_BASE_PRINTABLE_H

#include <stdbool.h>
#include <stdint.h>

/* Decodes the character that `text` starts with, and returns its length in bytes, or 0 if they are
 * not valid UTF-8. The text ends in a NUL or another ASCII byte. */
static inline int utf8_decode(const char *text, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)*text;
    const int length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    *code = length > 1 ? lead & (0xffU >> length) : lead;
    for (int at = 1; at < length; at++) {
        if (((unsigned char)text[at] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | ((unsigned char)text[at] & 0x3f);
    }
    const bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Control characters are not printable, nor are those that break a line or reverse its order. */
static inline bool code_is_printable(uint32_t code) {
    return code >= ' ' && !(code >= 0x7f && code <= 0x9f) && !(code >= 0x2028 && code <= 0x202e) &&
           !(code >= 0x2066 && code <= 0x2069);
}

#endif
