/* Reads PGM, PPM and PAM files with binary samples. FFmpeg stops at a quarter of weft's largest
 * picture, and libvips knows no PAM and does not scale samples to their maximum. */
#include "base/util.h"
#include "media/backends.h"
#include "media/pixels.h"
#include "media/report.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

enum { WORD_BYTES = 32 };

typedef struct Pnm {
    int width, height, channels, white;
    off_t samples_at;
    WeftImage picture;
} Pnm;

/* Reads a word of the header, and the one space that ends it. It is empty at the end. */
static void read_word(FILE *file, char word[WORD_BYTES]) {
    size_t length = 0;
    for (int letter; (letter = getc(file)) != EOF;) {
        if (letter == '#')
            while ((letter = getc(file)) != EOF && letter != '\n' && letter != '\r')
                continue;
        if (letter != EOF && !isspace(letter) && length < WORD_BYTES - 1)
            word[length++] = (char)letter;
        else if (length)
            break;
    }
    word[length] = 0;
}

/* Returns 0 if the next word is not a positive number. */
static int read_number(FILE *file) {
    char word[WORD_BYTES], *end;
    read_word(file, word);
    const long value = strtol(word, &end, 10);
    return *end ? 0 : (int)CLAMP(value, 0, INT32_MAX);
}

static void read_header(FILE *file, Pnm *pnm) {
    char word[WORD_BYTES];
    read_word(file, word);
    if (!strcmp(word, "P5") || !strcmp(word, "P6")) {
        pnm->channels = strcmp(word, "P5") != 0 ? 3 : 1;
        pnm->width = read_number(file);
        pnm->height = read_number(file);
        pnm->white = read_number(file);
    } else if (!strcmp(word, "P7")) {
        for (read_word(file, word); *word && strcmp(word, "ENDHDR") != 0; read_word(file, word)) {
            int *field = !strcmp(word, "WIDTH")    ? &pnm->width
                         : !strcmp(word, "HEIGHT") ? &pnm->height
                         : !strcmp(word, "DEPTH")  ? &pnm->channels
                         : !strcmp(word, "MAXVAL") ? &pnm->white
                                                   : NULL;
            if (field)
                *field = read_number(file);
        }
    }
    pnm->samples_at = ftello(file);
}

static size_t row_bytes(const Pnm *pnm) {
    return (size_t)pnm->width * (size_t)pnm->channels * (pnm->white > UINT8_MAX ? 2 : 1);
}

static uint32_t scaled(uint32_t sample, uint32_t white, uint32_t full) {
    return white == full ? sample : (MIN(sample, white) * full + white / 2) / white;
}

/* Turns a row as it is stored into a row of the picture, in place. */
static void unpack_row(const Pnm *pnm, uint8_t *row) {
    const size_t count = (size_t)pnm->width * (size_t)pnm->channels;
    const uint32_t white = (uint32_t)pnm->white;
    const size_t size = white > UINT8_MAX ? 2 : 1;
    for (size_t at = 0; size == 2 && at < count; at++)
        ((uint16_t *)row)[at] =
            (uint16_t)scaled((uint32_t)row[2 * at] << 8 | row[2 * at + 1], white, UINT16_MAX);
    for (size_t at = 0; white < UINT8_MAX && at < count; at++)
        row[at] = (uint8_t)scaled(row[at], white, UINT8_MAX);
    /* Grey with alpha becomes RGBA. Going backwards overwrites no sample that is still needed. */
    for (size_t at = 2 * count; pnm->channels == 2 && at--;)
        memmove(row + at * size, row + (at / 4 * 2 + (at % 4 == 3)) * size, size);
}

static WeftStatus read_rows(const Source *source, FILE *file, const WeftImage *image,
                            WeftError *error) {
    const Pnm *pnm = source->state;
    if (fseeko(file, pnm->samples_at, SEEK_SET))
        return FAIL_SYSTEM(error, source->info.name, "read it");
    for (int y = 0; y < image->height; y++) {
        if (fread(image_row(image, 0, y), row_bytes(pnm), 1, file) != 1)
            return ferror(file) ? FAIL_SYSTEM(error, source->info.name, "read it")
                                : FAIL(error, WEFT_ERROR_DATA, "%s: is cut off", source->info.name);
        unpack_row(pnm, image_row(image, 0, y));
    }
    if (getc(file) == 'P')
        SOURCE_WARN(source, "holds several pictures, and only the first is read; to read them as a "
                            "video, pipe the file in");
    return WEFT_OK;
}

static WeftStatus read_pnm(Source *source, Frame **frame, WeftError *error) {
    FILE *file = fopen(source->info.name, "re");
    if (!file)
        return FAIL_SYSTEM(error, source->info.name, "open it");
    WeftStatus status = frame_alloc(&((const Pnm *)source->state)->picture, frame, error);
    if (!status && (status = read_rows(source, file, &(*frame)->image, error)))
        frame_unref(frame);
    fclose(file);
    return status;
}

static void close_pnm(Source *source) {
    free(source->state);
}

WeftStatus pnm_open(Source *source, WeftError *error) {
    WeftMediaInfo *info = &source->info;
    Pnm *pnm = source->state = calloc(1, sizeof *pnm);
    if (!pnm)
        return FAIL_MEMORY(error);
    source->close = close_pnm;
    source->read = read_pnm;
    struct stat status;
    FILE *file = stat(info->name, &status) ? NULL : fopen(info->name, "re");
    if (!file)
        return FAIL_SYSTEM(error, info->name, "open it");
    read_header(file, pnm);
    fclose(file);
    if (!pnm->width || !pnm->height || !pnm->channels || !pnm->white || pnm->white > UINT16_MAX)
        return FAIL(error, WEFT_ERROR_DATA, "%s: its PNM header is damaged or cut off", info->name);
    if (pnm->channels > 4)
        return FAIL(error, WEFT_ERROR_UNSUPPORTED, "%s: has %d channels; save it with 1 to 4",
                    info->name, pnm->channels);
    info->picture = pnm->picture =
        (WeftImage){.format = format_of_channels(pnm->channels, pnm->white > UINT8_MAX),
                    .width = pnm->width,
                    .height = pnm->height};
    TRY(image_check_description(&info->picture, "the picture", error));
    if (status.st_size - pnm->samples_at < (off_t)row_bytes(pnm) * pnm->height)
        return FAIL(error, WEFT_ERROR_DATA, "%s: is cut off", info->name);
    info->still = true;
    info->file_type = "pnm";
    return WEFT_OK;
}
