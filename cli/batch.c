#include "hints.h"
#include "motion_options.h"
#include "run.h"
#include "stitch_options.h"

#include <errno.h>
#include <string.h>
#include <weft/batch.h>

enum { STATES = WEFT_BATCH_LEFT_OVER + 1, CELL_BYTES = 2048, WIDEST_COLUMN = 60 };

static const char *const state_names[STATES] = {"to do", "made", "skipped", "failed", "left over"};

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Several inputs are shown by the first and the last, whose folder is left out if it is the same.
 */
static void describe_inputs(const WeftBatchEntry *entry, char text[CELL_BYTES]) {
    const int count = entry->input_count;
    const char *first = entry->inputs[0], *last = entry->inputs[count - 1];
    const ptrdiff_t folder = last_part(first) - first;
    if (last_part(last) - last == folder && !strncmp(first, last, (size_t)folder))
        last += folder;
    if (count <= 2)
        snprintf(text, CELL_BYTES, "%s%s%s", first, count == 2 ? ", " : "", count == 2 ? last : "");
    else
        snprintf(text, CELL_BYTES, "%s ... %s (%d)", first, last, count);
}

static void print_cell(const char *text, int width, const char *end) {
    char shown[CELL_BYTES];
    snprintf(shown, sizeof shown, "%s", text);
    make_printable(shown);
    printf("%-*s%s", width, shown, end);
}

static void widen(int *width, const char *text) {
    if ((int)strlen(text) > *width && strlen(text) <= WIDEST_COLUMN)
        *width = (int)strlen(text);
}

static void print_entry(const WeftBatchEntry *entry, const int widths[2], bool lists_inputs) {
    char text[CELL_BYTES];
    print_cell(state_names[entry->state], (int)strlen("left over"), "  ");
    print_cell(entry->output ? entry->output : "-", widths[0], "  ");
    describe_inputs(entry, text);
    print_cell(text, widths[1], "  ");
    snprintf(text, sizeof text, "%s%s", entry->note,
             entry->state == WEFT_BATCH_SKIPPED ? ", done already" : "");
    hints_add(text, sizeof text);
    print_cell(text, 0, "\n");
    for (int index = 0; lists_inputs && entry->input_count > 2 && index < entry->input_count;
         index++) {
        fputs("    ", stdout);
        print_cell(entry->inputs[index], 0, "\n");
    }
}

/* What needs a look comes last, where it stays on the screen. */
static void print_table(const WeftBatch *batch, const int counts[STATES], bool lists_inputs) {
    static const WeftBatchState order[STATES] = {WEFT_BATCH_SKIPPED, WEFT_BATCH_MADE,
                                                 WEFT_BATCH_PLANNED, WEFT_BATCH_LEFT_OVER,
                                                 WEFT_BATCH_FAILED};
    const WeftBatchEntry *entry;
    int widths[2] = {0};
    for (int index = 0; (entry = weft_batch_entry(batch, index)); index++) {
        char inputs[CELL_BYTES];
        describe_inputs(entry, inputs);
        widen(&widths[0], entry->output ? entry->output : "-");
        widen(&widths[1], inputs);
    }
    for (int rank = 0; rank < STATES; rank++)
        for (int index = 0; (entry = weft_batch_entry(batch, index)); index++)
            if (entry->state == order[rank])
                print_entry(entry, widths, lists_inputs);
    const char *before = "";
    for (int rank = 0; rank < STATES; rank++)
        if (counts[order[rank]]) {
            printf("%s%d %s", before, counts[order[rank]], state_names[order[rank]]);
            before = ", ";
        }
    putchar('\n');
}

/* `status` is that of the run. Jobs are counted, but of what is left over, the files. */
static WeftStatus conclude(const Run *run, const WeftBatch *batch, WeftStatus status,
                           WeftError *error) {
    int counts[STATES] = {0};
    const WeftBatchEntry *entry;
    for (int index = 0; (entry = weft_batch_entry(batch, index)); index++) {
        counts[entry->state] += entry->state == WEFT_BATCH_LEFT_OVER ? entry->input_count : 1;
        if (run->options.quiet && entry->state == WEFT_BATCH_FAILED && !entry->output)
            log_message(WEFT_LOG_ERROR, "%s: %s", entry->inputs[0], entry->note);
    }
    clear_progress();
    if (!run->options.quiet || run->options.dry_run)
        print_table(batch, counts, run->options.verbose);
    if (fflush(stdout) && !status)
        return FAIL(error, WEFT_ERROR_IO, "standard output: cannot write it: %s", strerror(errno));
    if (status == WEFT_ERROR_CANCELLED)
        return FAIL(error, status, "interrupted; the same command does the rest");
    if (!status && counts[WEFT_BATCH_FAILED])
        return FAIL(error, WEFT_ERROR_DATA, "%d failed", counts[WEFT_BATCH_FAILED]);
    return status;
}

static WeftStatus batch(Run *run, WeftError *error) {
    Options *options = &run->options;
    /* A shell's wildcard may name a card's sidecars, so only --rig gives a project. */
    const int count = run->name_count;
    run->name_count = 0;
    TRY(stitch_options_translate(run, error));
    TRY(run_open_device(run, error));
    if (options->dry_run)
        options->job.report = NULL;
    const WeftJobParams params = run_job_params(run, WEFT_JOB_STITCH);
    WeftBatch *opened;
    TRY(weft_batch_open((const char *const *)run->names, count, &params, &opened, error));
    WeftStatus status = options->dry_run ? WEFT_OK : weft_batch_run(opened, error);
    status = conclude(run, opened, status, error);
    weft_batch_close(opened);
    return status;
}

const Command batch_command = {
    .name = "batch",
    .summary = "find the panoramas in folders, and stitch them all",
    .usage = "FOLDER... -o DIR [OPTIONS]",
    .description = "A job is a 360 camera's shot or clip, a run of photos that forms a panorama,\n"
                   "or a lone bracket. Each is written into the folder that -o names, under its\n"
                   "first input's name, as .jpg or .mp4. What is done already is skipped, and no\n"
                   "file is replaced. A table then lists what was made and what was left over.\n"
                   "The options are those of weft stitch, and hold for every job.",
    .examples = "weft batch card/ -o out/ --dry-run\n"
                "weft batch card/ -o out/ --width 4096",
    .common = {"--dry-run", "--width", "--quality", "--also"},
    .tables = {STITCH_TABLES},
    .more_output = copy_options,
    .more_input = loss_options,
    .reads = true,
    .writes = true,
    .syncs = true,
    .execute = batch,
};
