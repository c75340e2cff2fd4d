#include "job/describe.h"

#include "base/params.h"
#include "job/log.h"

#include <stdlib.h>
#include <sys/stat.h>

static WeftStatus describe(Facts *facts, const char *name, const WeftReaderParams *params,
                           WeftError *error) {
    facts_open_group(facts, NULL);
    facts_text(facts, "name", name);
    struct stat file;
    if (strcmp(name, "-") != 0 && !stat(name, &file) && S_ISREG(file.st_mode))
        facts_number(facts, "bytes", (double)file.st_size);
    WeftStatus status;
    if (!describe_project(facts, name, params, &status, error))
        status = describe_input(facts, name, *params, error);
    if (status)
        facts_text(facts, "error", error->message);
    facts_close(facts);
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
    Facts facts = {.file = open_memstream(text, &length), .json = format == WEFT_DESCRIBE_JSON};
    if (!facts.file)
        return FAIL_MEMORY(error);
    WeftError failure = {0};
    WeftStatus status = describe(&facts, name, &params, &failure);
    const bool is_cut_short = ferror(facts.file);
    if (fclose(facts.file) || is_cut_short)
        status = FAIL_MEMORY(&failure);
    if (status == WEFT_ERROR_ARGUMENT || status == WEFT_ERROR_MEMORY ||
        status == WEFT_ERROR_CANCELLED) {
        free(*text);
        *text = NULL;
    }
    return return_failure(status, &failure, error);
}
