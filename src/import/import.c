/* Reads a file, tells its syntax, and hands it to the core or to the readers of other formats. */
#include "base/params.h"
#include "base/text_file.h"
#include "import/formats.h"
#include "import/lines.h"

#include <locale.h>
#include <strings.h>

void weft_import_defaults(WeftImportParams *params, size_t size) {
    params_write(params, size, &(WeftImportParams){0}, sizeof *params);
}

/* Hugin ignores the lines that it does not know, so a project may start with anything. */
static bool has_hugin_image(const char *text) {
    for (TextLine line = {.next = text}; text_line_next(&line);)
        if (text_line_after(&line, "i"))
            return true;
    return false;
}

static bool starts_yaml(const TextLine *line) {
    const char *after_key = line->start + strcspn(line->start, ": \t\r\n");
    return !strncmp(line->start, "%YAML", 5) || text_line_after(line, "---") ||
           after_key[strspn(after_key, " \t")] == ':';
}

static Syntax find_syntax(const char *text) {
    static const char ptgui[] = "# ptGui project file";
    if (has_hugin_image(text))
        return SYNTAX_HUGIN;
    if (!strncasecmp(text + strspn(text, " \t\r\n"), ptgui, sizeof ptgui - 1))
        return SYNTAX_PTGUI;
    TextLine line = {.next = text};
    if (!text_line_next_content(&line))
        return SYNTAX_UNKNOWN;
    if (*line.start == '{' || *line.start == '<')
        return *line.start == '{' ? SYNTAX_JSON : SYNTAX_XML;
    const size_t digits = strspn(line.start, "0123456789");
    if (digits && (line.start[digits] == ' ' || line.start[digits] == '\t'))
        return SYNTAX_OCAMCALIB;
    return starts_yaml(&line) ? SYNTAX_YAML : SYNTAX_UNKNOWN;
}

static void read_other_format(Importer *importer, Syntax syntax, char *text) {
    const locale_t numbers = import_need_memory(importer, newlocale(LC_ALL_MASK, "C", (locale_t)0));
    if (!numbers)
        return;
    const locale_t previous = uselocale(numbers);
    if (!weft_rig_create(&importer->rig, &importer->failure))
        formats_import(importer, syntax, text);
    if (!import_failed(importer))
        weft_rig_set_parallax(importer->rig, WEFT_PARALLAX_FLOW, &importer->failure);
    freelocale(uselocale(previous));
}

/* Passes on the warnings about a file that was read, or the cause of its failure. */
static WeftStatus report(Importer *importer, WeftError *error) {
    for (int index = 0; index < importer->warning_count; index++) {
        WeftError named;
        error_set(&named, WEFT_OK, "%s: %s", importer->path, importer->warnings[index]);
        if (importer->params.warn && !import_failed(importer))
            importer->params.warn(importer->params.user, named.message);
        free(importer->warnings[index]);
    }
    if (!import_failed(importer))
        return WEFT_OK;
    weft_rig_destroy(importer->rig);
    importer->rig = NULL;
    /* The arguments that the core refuses came from the file. */
    const WeftStatus cause = importer->failure.status;
    const WeftStatus status = cause == WEFT_ERROR_ARGUMENT ? WEFT_ERROR_DATA : cause;
    return FAIL(error, status, "%s: %s", importer->path, importer->failure.message);
}

static WeftStatus read_text(Importer *importer, char *text, size_t length, WeftError *error) {
    static const WeftImportInfo hugin = {"pto", .has_poses = true, .has_size = true};
    char *content = text + (strncmp(text, BYTE_ORDER_MARK, 3) ? 0 : 3);
    const bool is_text = length <= WEFT_MAX_RIG_BYTES && !memchr(text, 0, length);
    const Syntax syntax = is_text ? find_syntax(content) : SYNTAX_UNKNOWN;
    if (syntax != SYNTAX_HUGIN && syntax != SYNTAX_UNKNOWN) {
        read_other_format(importer, syntax, content);
        return report(importer, error);
    }
    const WeftStatus status = weft_rig_parse(text, length, importer->path, &importer->rig, error);
    if (!status)
        importer->info = &hugin;
    else if (status == WEFT_ERROR_DATA && syntax == SYNTAX_UNKNOWN && length && error)
        error_set(error, status, "%s; nor is it a calibration that weft reads", error->message);
    return status;
}

WeftStatus weft_import(const char *path, const WeftImportParams *params, WeftRig **rig,
                       const WeftImportInfo **info, WeftError *error) {
    if (rig)
        *rig = NULL;
    if (info)
        *info = NULL;
    if (!path || !rig)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "a path and a place for the rig are needed");
    Importer importer = {.path = path};
    TRY(params_read(&importer.params, sizeof importer.params, params, error));
    if ((unsigned)importer.params.lens > WEFT_LENS_HINT_DUAL_FISHEYE)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "there is no lens hint %d", importer.params.lens);
    char *text;
    size_t length;
    WeftStatus status = text_file_read(path, WEFT_MAX_RIG_BYTES, &text, &length, error);
    if (!status)
        status = read_text(&importer, text, length, error);
    free(text);
    *rig = importer.rig;
    if (info)
        *info = importer.info;
    return status;
}
