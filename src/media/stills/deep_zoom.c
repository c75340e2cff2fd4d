/* Writes Deep Zoom tiles with libvips. They are made in a hidden folder, and take the place of
 * older ones only when the writer is finished. */
#include "base/h273.h"
#include "media/names.h"
#include "media/stills/encoders.h"
#include "media/stills/tile_folder.h"
#include "media/stills/vips_stream.h"

#include <stdio.h>
#include <unistd.h>

/* libvips gives a meaning to brackets and dots in a set's name, so the hidden one has this. */
#define SET_NAME "new"

/* Returns the path of something in the hidden folder, for g_free. */
static char *hidden_path(const Sink *sink, const char *name) {
    return g_build_filename(sink->state, name, NULL);
}

static bool has_alpha(const Sink *sink) {
    return sink->picture.format == WEFT_FORMAT_RGBA;
}

static WeftStatus read_row(void *queue, int y, void *row, WeftError *error) {
    return row_queue_read(queue, y, 1, row, error);
}

static WeftStatus save_tiles(const Sink *sink, RowQueue *rows, WeftError *error) {
    g_autoptr(GPtrArray) arena = arena_new();
    const WeftColor color = sink->picture.color;
    /* Each tile needs the profile, unless that is sRGB, which browsers assume. */
    const Blob icc = color.primaries && color_is_ordinary(color)
                         ? (Blob){0}
                         : output_tags(sink, FILE_JPEG, arena).icc;
    g_autofree char *path = hidden_path(sink, SET_NAME);
    g_autofree char *suffix = has_alpha(sink) ? g_strdup(".png[compression=1,filter=up]")
                                              : g_strdup_printf(".jpg[Q=%d]", sink->params.quality);
    VipsStream stream = {.read = read_row, .context = rows};
    stream_open(&stream, sink);
    if (icc.bytes)
        vips_image_set_blob_copy(stream.image, VIPS_META_ICC_NAME, icc.data, icc.bytes);
    const bool is_saved =
        stream_start(&stream, NULL) &&
        !vips_dzsave(stream.image, path, "suffix", suffix, "tile_size", DEEP_ZOOM_TILE_SIDE,
                     icc.bytes ? "no_strip" : NULL, TRUE, NULL);
    return stream_close(&stream, is_saved, sink->name, error);
}

static WeftStatus write_rows(Sink *sink, RowQueue *rows, WeftError *error) {
    TRY(save_tiles(sink, rows, error));
    /* It holds the time of day, so no two runs would give the same bytes. */
    g_autofree char *properties = hidden_path(sink, SET_NAME "_files/" VIPS_PROPERTIES);
    unlink(properties);
    g_autofree char *descriptor = hidden_path(sink, SET_NAME ".dzi");
    g_autofree char *text = NULL;
    size_t bytes = 0;
    g_autofree char *tiles = hidden_path(sink, SET_NAME "_files");
    /* libvips 8.14 does not notice when a file that it closes cannot be written. */
    if (!g_file_get_contents(descriptor, &text, &bytes, NULL) || !strstr(text, "</Image>") ||
        !tile_folder_is_complete(tiles, sink->picture.width, sink->picture.height,
                                 has_alpha(sink) ? "png" : "jpg"))
        return FAIL(error, WEFT_ERROR_IO, "%s: cannot write all of its tiles; the disk may be full",
                    sink->name);
    return output_file_write(&sink->file, text, bytes, error);
}

static WeftStatus commit(Sink *sink, WeftError *error) {
    TRY(deep_zoom_check(sink->name, error));
    g_autofree char *folder = tile_folder_of(sink->name);
    g_autofree char *fresh = hidden_path(sink, SET_NAME "_files");
    g_autofree char *older = hidden_path(sink, "older");
    if (rename(folder, older) && errno != ENOENT)
        return FAIL_SYSTEM(error, folder, "replace it");
    WeftStatus status = rename(fresh, folder) ? FAIL_SYSTEM(error, folder, "complete it") : WEFT_OK;
    if (!status && (status = output_file_commit(&sink->file, error)))
        rename(folder, fresh);
    if (status)
        rename(older, folder);
    return status;
}

static void close_sink(Sink *sink) {
    folder_remove(sink->state);
    g_free(sink->state);
}

WeftStatus deep_zoom_open(Sink *sink, WeftError *error) {
    TRY(stills_start(error));
    TRY(deep_zoom_check(sink->name, error));
    g_autofree char *parent = g_path_get_dirname(sink->name);
    g_autofree char *hidden = g_build_filename(parent, ".weft-tiles-XXXXXX", NULL);
    if (!g_mkdtemp(hidden))
        return FAIL_SYSTEM(error, sink->name, "write in its folder");
    sink->state = g_steal_pointer(&hidden);
    sink->write_rows = write_rows;
    sink->commit = commit;
    sink->close = close_sink;
    return WEFT_OK;
}
