/* Reads numbered pictures as a video. A picture's number gives its time, so a missing number is a
 * gap. */
#include "base/util.h"
#include "media/backends.h"
#include "media/clock.h"
#include "media/names.h"
#include "media/pixels.h"
#include "media/report.h"

#include <dirent.h>

typedef struct Sequence {
    int64_t *numbers;
    size_t count, capacity, next;
    char *first_name;
    /* The first picture stays open, because the sequence's info points into it. */
    Source first;
    bool has_warned_of_color;
} Sequence;

static int compare_numbers(const void *a, const void *b) {
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static bool append(Sequence *sequence, int64_t number) {
    if (sequence->count == sequence->capacity) {
        const size_t capacity = 2 * sequence->capacity + 64;
        int64_t *numbers = realloc(sequence->numbers, capacity * sizeof *numbers);
        if (!numbers)
            return false;
        sequence->numbers = numbers;
        sequence->capacity = capacity;
    }
    sequence->numbers[sequence->count++] = number;
    return true;
}

static WeftStatus list_numbers(Sequence *sequence, const char *pattern, WeftError *error) {
    char *path = strndup(pattern, (size_t)(name_basename(pattern) - pattern));
    if (!path)
        return FAIL_MEMORY(error);
    DIR *folder = opendir(*path ? path : ".");
    WeftStatus status = folder ? WEFT_OK : FAIL_SYSTEM(error, pattern, "open its folder");
    free(path);
    if (!folder)
        return status;
    for (const struct dirent *entry; !status && (entry = readdir(folder));) {
        const int64_t number = name_number(pattern, entry->d_name);
        if (number >= 0 && !append(sequence, number))
            status = FAIL_MEMORY(error);
    }
    closedir(folder);
    TRY(status);
    if (!sequence->count)
        return FAIL(error, WEFT_ERROR_IO, "%s: no file has such a name, with any number", pattern);
    qsort(sequence->numbers, sequence->count, sizeof *sequence->numbers, compare_numbers);
    return WEFT_OK;
}

static double time_of(const Source *source, size_t index) {
    const Sequence *sequence = source->state;
    return rate_seconds(source->info.rate, sequence->numbers[index] - sequence->numbers[0]);
}

static WeftStatus read_picture(Source *source, Source *picture, const char *name, Frame **frame,
                               WeftError *error) {
    TRY(source_open(picture, name, &source->params, error));
    Sequence *sequence = source->state;
    const WeftImage *found = &picture->info.picture, *wanted = &sequence->first.info.picture;
    if (!picture->info.still || !pictures_match(found, wanted))
        return FAIL(error, WEFT_ERROR_DATA, "%s is %s:%dx%d, and the first is one %s:%dx%d", name,
                    weft_format_info(found->format)->name, found->width, found->height,
                    weft_format_info(wanted->format)->name, wanted->width, wanted->height);
    bool is_exact = true;
    if (!source->params.pattern)
        TRY(recolor_like(picture, &sequence->first, &is_exact, error));
    if (!is_exact && !sequence->has_warned_of_color)
        SOURCE_WARN(source,
                    "%s has colours that the first picture's profile cannot hold; convert all of "
                    "them to one profile first",
                    name);
    sequence->has_warned_of_color |= !is_exact;
    return picture->read(picture, frame, error);
}

static WeftStatus read_frame(Source *source, Frame **frame, WeftError *error) {
    Sequence *sequence = source->state;
    if (sequence->next == sequence->count)
        return WEFT_OK;
    char *name = name_with_number(source->info.name, sequence->numbers[sequence->next]);
    if (!name)
        return FAIL_MEMORY(error);
    const double time = time_of(source, sequence->next++);
    Source picture;
    const WeftStatus status = read_picture(source, &picture, name, frame, error);
    source_close(&picture);
    free(name);
    if (status && error)
        error_set(error, status, "%s: at %.3f s, %s", source->info.name, time, error->message);
    if (*frame) {
        (*frame)->time = time;
        (*frame)->duration = rate_seconds(source->info.rate, 1);
    }
    return status;
}

static size_t index_at(const Source *source, double time) {
    const Sequence *sequence = source->state;
    size_t low = 0;
    for (size_t high = sequence->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (time_of(source, middle) <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static WeftStatus seek(Source *source, double time, WeftError *error) {
    (void)error;
    Sequence *sequence = source->state;
    sequence->next = index_at(source, time);
    return WEFT_OK;
}

static char *name_at(const Source *source, double time) {
    const Sequence *sequence = source->state;
    return name_with_number(source->info.name,
                            sequence->numbers[index_at(source, time + TIME_EPSILON)]);
}

static bool is_replaced(const Source *source, const char *output) {
    const Sequence *sequence = source->state;
    bool found = false;
    for (size_t index = 0; index < sequence->count && !found; index++) {
        char *name = name_with_number(source->info.name, sequence->numbers[index]);
        found = name && name_replaces(output, name);
        free(name);
    }
    return found;
}

static void close_sequence(Source *source) {
    Sequence *sequence = source->state;
    source_close(&sequence->first);
    free(sequence->first_name);
    free(sequence->numbers);
    free(sequence);
}

WeftStatus sequence_open(Source *source, WeftError *error) {
    const char *pattern = source->info.name;
    Sequence *sequence = source->state = calloc(1, sizeof *sequence);
    if (!sequence)
        return FAIL_MEMORY(error);
    source->read = read_frame;
    source->seek = seek;
    source->is_replaced = is_replaced;
    source->name_at = name_at;
    source->close = close_sequence;
    TRY(list_numbers(sequence, pattern, error));
    if (!(sequence->first_name = name_with_number(pattern, sequence->numbers[0])))
        return FAIL_MEMORY(error);
    TRY(source_open(&sequence->first, sequence->first_name, &source->params, error));
    if (!sequence->first.info.still)
        return FAIL(error, WEFT_ERROR_DATA,
                    "%s: %s is a video; join chapters with a plus, as in a1.mp4+a2.mp4", pattern,
                    sequence->first_name);

    WeftMediaInfo *info = &source->info;
    *info = sequence->first.info;
    info->name = pattern;
    info->still = false;
    info->rate = source->params.rate;
    info->frame_count = sequence->numbers[sequence->count - 1] - sequence->numbers[0] + 1;
    info->duration = rate_seconds(info->rate, info->frame_count);
    source->icc = sequence->first.icc;
    source->metadata = sequence->first.metadata;
    sequence->first.metadata = (Metadata){0};
    if (info->frame_count > (int64_t)sequence->count)
        SOURCE_WARN(source, "%lld numbers are missing; the picture before each stands in for it",
                    (long long)(info->frame_count - (int64_t)sequence->count));
    return WEFT_OK;
}
