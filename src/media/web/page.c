/* Writes a web page, by filling in the {{fields}} of page.html. Users' text goes only into elements
 * and attributes, and never into the script. */
#include "base/cube.h"
#include "media/names.h"
#include "media/stills/tags.h"
#include "media/web/page_geometry.h"
#include "media/web/page_tiles.h"

/* tools/embed_text.py makes these of page.html and page.js. */
extern const char *const embedded_page_html, *const embedded_page_js;

static void append_escaped(GString *text, const char *given) {
    g_autofree char *plain = text_to_utf8((Blob){given, strlen(given)});
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (g_unichar_iscntrl(letter))
            g_string_append_c(text, ' ');
        else if (letter < 0x80 && strchr("<>&\"'", (int)letter))
            g_string_append_printf(text, "&#%u;", letter);
        else
            g_string_append_unichar(text, letter);
    }
}

static void append_title(GString *text, const Sink *sink, const Metadata *tags, const char *name) {
    const char *title = sink->params.title ? sink->params.title : metadata_get(tags, "title");
    const char *file = name_basename(name);
    g_autofree char *stem = g_strndup(file, strrchr(file, '.') - file);
    append_escaped(text, title ? title : stem);
}

/* A page is made to be passed on, so it keeps its credits, and not where or when it was taken. */
static void append_credits(GString *text, const Metadata *tags) {
    static const char *const keys[][2] = {
        {"artist", "author"}, {"copyright", "copyright"}, {"description", "description"}};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        const char *value = metadata_get(tags, keys[index][0]);
        if (!value)
            continue;
        g_string_append_printf(text, "<meta name=\"%s\" content=\"", keys[index][1]);
        append_escaped(text, value);
        g_string_append(text, "\">\n");
    }
}

static WeftStatus write_page(const Sink *sink, const Metadata *tags, RowQueue *rows,
                             OutputFile *file, WeftError *error) {
    g_autoptr(GString) text = g_string_new("");
    const char *rest = embedded_page_html;
    for (const char *field; (field = strstr(rest, "{{")); rest = strstr(field, "}}") + 2) {
        g_string_append_len(text, rest, field - rest);
        if (g_str_has_prefix(field, "{{title}}")) {
            append_title(text, sink, tags, file->name);
        } else if (g_str_has_prefix(field, "{{credits}}")) {
            append_credits(text, tags);
        } else if (g_str_has_prefix(field, "{{script}}")) {
            g_string_append(text, embedded_page_js);
        } else if (g_str_has_prefix(field, "{{geometry}}")) {
            page_append_geometry(text, sink);
        } else {
            TRY(output_file_write(file, text->str, text->len, error));
            g_string_truncate(text, 0);
            TRY(page_write_tiles(sink, rows, file, error));
        }
    }
    g_string_append(text, rest);
    return output_file_write(file, text->str, text->len, error);
}

WeftStatus page_encode(const Sink *sink, RowQueue *rows, OutputFile *file, WeftError *error) {
    TRY(stills_start(error));
    TagOrigin origin;
    tag_origin_open(&origin, sink);
    const WeftStatus status = write_page(sink, &origin.source->metadata, rows, file, error);
    tag_origin_close(&origin);
    return status;
}

WeftStatus page_check_view(const Sink *sink, WeftError *error) {
    const WeftView *view = sink->params.view;
    if (view && projection_is_cube(view->projection))
        return FAIL(error, WEFT_ERROR_UNSUPPORTED,
                    "%s: a page does not look round a cube's faces; for all of it, choose equirect",
                    sink->name);
    if (!view && abs(sink->picture.width - 2 * sink->picture.height) <= 1)
        SINK_WARN(sink, "the picture has no tag as a panorama, so the page shows it flat; if it "
                        "is a sphere, reframe it to equirect");
    return WEFT_OK;
}
