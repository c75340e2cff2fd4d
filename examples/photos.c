/* Turns overlapping photos into a panorama with one call:
 *
 *     cc photos.c $(pkg-config --cflags --libs weft-calib weft-media) -o photos
 *     ./photos pano.jpg a.jpg b.jpg c.jpg
 *
 * libweft-media only reads and writes the files; the pictures may as well be your own buffers. */
#include "common.h"

#include <weft/calibrate.h>
#include <weft/media.h>

int main(int argc, char **argv) {
    static WeftReader *readers[WEFT_MAX_CALIBRATION_INPUTS];
    static WeftImage photos[WEFT_MAX_CALIBRATION_INPUTS];
    const int count = argc - 2;
    if (count < 1 || count > WEFT_MAX_CALIBRATION_INPUTS) {
        fputs("usage: photos OUTPUT INPUT...\n", stderr);
        return 2;
    }
    for (int index = 0; index < count; index++) {
        const WeftImage *photo;
        check(weft_reader_open(argv[2 + index], NULL, &readers[index], &error));
        check(weft_reader_read(readers[index], &photo, NULL, &error));
        if (photo)
            photos[index] = *photo;
    }

    WeftImage panorama;
    check(weft_stitch_pictures(photos, count, NULL, &panorama, &error));

    WeftWriter *writer;
    check(weft_writer_open(argv[1], &panorama, NULL, &writer, &error));
    check(weft_writer_write(writer, &panorama, &error));
    check(weft_writer_finish(writer, &error));
    weft_writer_close(writer);
    weft_image_free(&panorama);
    for (int index = 0; index < count; index++)
        weft_reader_close(readers[index]);
    return 0;
}
