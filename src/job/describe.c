#include "job/describe.h"

#include "base/params.h"
#include "job/log.h"

#include <stdlib.h>
#include <sys/stat.h>

static WeftStatus describe(Printer *printer, const char *name, const WeftReaderParams *params,
                           WeftError *error) {
    printer_open_group(printer, NULL);
    printer_text(printer, "name", name);
    struct stat file;
    if (strcmp(name, "-") != 0 && !stat(name, &file) && S_ISREG(file.st_mode))
        printer_number(printer, "bytes", (double)file.st_size);
    WeftStatus status;
    if (!describe_project(printer, name, params, &status, error))
        status = describe_input(printer, name, *params, error);
    if (status)
        printer_text(printer, "error", error->message);
    printer_close(printer);
    return status;
}

WeftStatus weft_describe(const char *name, const WeftReaderParams *given, WeftDescribeFormat format,
                         char **text, WeftError *error) {
    if (text)
        *text = NULL;
    if (!name || !text || (unsigned)format > WEFT_DESCRIBE_JSON)
        return FAIL(error, WEFT_ERROR_ARGUMENT,
                    "describing needs a name, a known format and a place for the text");
    WeftReaderParams params;
    weft_reader_defaults(&params, sizeof params);
    TRY(params_read(&params, sizeof params, given, error));
    size_t length;
    Printer printer = {.file = open_memstream(text, &length), .json = format == WEFT_DESCRIBE_JSON};
    if (!printer.file)
        return FAIL_MEMORY(error);
    WeftError failure = {0};
    WeftStatus status = describe(&printer, name, &params, &failure);
    const bool is_cut_short = ferror(printer.file);
    if (fclose(printer.file) || is_cut_short)
        status = FAIL_MEMORY(&failure);
    if (status == WEFT_ERROR_ARGUMENT || status == WEFT_ERROR_MEMORY ||
        status == WEFT_ERROR_CANCELLED) {
        free(*text);
        *text = NULL;
    }
    return return_failure(status, &failure, error);
}
