/* Writes binary PGM, PPM and PAM files, which need no library. */
#include "base/util.h"
#include "media/backends.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

#include <stdio.h>

static WeftStatus write_header(const WeftImage *picture, OutputFile *file, WeftError *error) {
    const WeftFormatInfo *info = weft_format_info(picture->format);
    const int channels = info->component_count, white = (1 << info->depth) - 1;
    char header[128];
    if (name_has_extension(file->name, "pam"))
        snprintf(header, sizeof header,
                 "P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nTUPLTYPE %s%s\nENDHDR\n",
                 picture->width, picture->height, channels, white,
                 channels == 1 ? "GRAYSCALE" : "RGB", channels == 4 ? "_ALPHA" : "");
    else
        snprintf(header, sizeof header, "P%d\n%d %d\n%d\n", channels == 1 ? 5 : 6, picture->width,
                 picture->height, white);
    return output_file_write(file, header, strlen(header), error);
}

static WeftStatus write_rows(const WeftImage *picture, RowQueue *rows, int batch, uint8_t *buffer,
                             OutputFile *file, WeftError *error) {
    for (int top = 0; top < picture->height; top += batch) {
        const int count = MIN(batch, picture->height - top);
        const size_t bytes = weft_image_row_bytes(picture, 0) * (size_t)count;
        TRY(row_queue_read(rows, top, count, buffer, error));
        if (weft_format_info(picture->format)->sample_bytes == 2)
            pixels_swap_bytes(buffer, bytes);
        TRY(output_file_write(file, buffer, bytes, error));
    }
    return WEFT_OK;
}

WeftStatus pnm_encode(const WeftImage *picture, RowQueue *rows, OutputFile *file,
                      WeftError *error) {
    enum { BATCH_BYTES = 1 << 18 };
    TRY(write_header(picture, file, error));
    const size_t row_bytes = weft_image_row_bytes(picture, 0);
    const size_t batch = DIVIDE_UP(BATCH_BYTES, row_bytes);
    uint8_t *buffer = malloc(row_bytes * batch);
    const WeftStatus status =
        buffer ? write_rows(picture, rows, (int)batch, buffer, file, error) : FAIL_MEMORY(error);
    free(buffer);
    return status;
}
