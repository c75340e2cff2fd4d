/* A command line: the first byte picks the command, and the rest is words that end in NUL. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND_ROW(name) extern const Command name##_command;
#include "commands.def"
#undef COMMAND_ROW

static const Command *const commands[] = {
#define COMMAND_ROW(name) &name##_command,
#include "commands.def" // NOLINT(readability-duplicate-include)
};

enum { MAX_WORDS = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    const Command *command = commands[data[0] % (sizeof commands / sizeof commands[0])];
    /* Each word has memory of its own, so that ASan sees a read past its end. */
    char *owned[MAX_WORDS], *words[MAX_WORDS];
    int count = 0;
    for (size_t at = 1; at < size && count < MAX_WORDS; at += strlen(words[count++]) + 1)
        words[count] = owned[count] = strndup((const char *)data + at, size - at);
    Run run = {0};
    WeftError error = {0};
    const WeftStatus status = command_parse(command, count, words, &run, &error);
    if (status && (status != WEFT_ERROR_USAGE || !error.message[0]))
        abort();
    while (count)
        free(owned[--count]);
    return 0;
}
