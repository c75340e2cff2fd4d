#include "view.h"

#include <stdio.h>
#include <string.h>

#define COMMAND_ROW(name) extern const Command name##_command;
#include "commands.def"
#undef COMMAND_ROW

static const Command *const commands[] = {
#define COMMAND_ROW(name) &name##_command,
#include "commands.def" // NOLINT(readability-duplicate-include)
    NULL,
};

static void print_commands(FILE *file) {
    fputs("weft: seamless panoramas from several cameras' photos, videos or raw frames\n\n"
          "Usage: weft COMMAND [OPTIONS] INPUT... -o OUTPUT\n"
          "       weft COMMAND --help\n"
          "       weft --version\n\n"
          "Commands:\n",
          file);
    for (const Command *const *command = commands; *command; command++)
        fprintf(file, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  weft stitch a.jpg b.jpg c.jpg -o pano.jpg\n"
          "  weft stitch VID_001.insv -o pano.mp4\n",
          file);
}

static int dispatch(const char *name, int count, char **words) {
    if (!strcmp(name, view_command.name))
        launch_viewer(count, words);
    for (const Command *const *command = commands; *command; command++)
        if (!strcmp(name, (*command)->name))
            return command_main(*command, count, words);
    log_message(WEFT_LOG_ERROR, "%s: no such command; see weft --help", name);
    return 2;
}

int main(int count, char **words) {
    if (count < 2) {
        print_commands(stderr);
        return 2;
    }
    const char *first = words[1], *slash = strrchr(words[0], '/');
    /* Hugin's preferences take only a program's name, so `weft blend` also runs as weft-blend.
     * Hugin asks it for its version as it would ask enblend, and logs the first line. */
    const bool is_blend = !strcmp(slash ? slash + 1 : words[0], "weft-blend");
    if (!strcmp(first, "--version") || (is_blend && !strcmp(first, "-V"))) {
        printf("%s %s\n", is_blend ? "weft-blend" : "weft", weft_version());
        return 0;
    }
    if (is_blend)
        return dispatch("blend", count - 1, words + 1);
    if (!strcmp(first, "help") && count > 2)
        return dispatch(words[2], 1, (char *[]){"--help"});
    if (!strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h")) {
        print_commands(stdout);
        return 0;
    }
    return dispatch(first, count - 2, words + 2);
}
