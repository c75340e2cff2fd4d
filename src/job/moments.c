#include "job/moments.h"

#include "base/error.h"

#include <math.h>

Moments moments_spread(double start, double end, double period) {
    const double frames = fmax(round((end - start) / period), 1);
    Moments moments = {.start = start, .period = period, .count = (int)fmin(frames, MOMENTS)};
    for (int moment = 0; moment < moments.count; moment++)
        moments.times[moment] = start + period * floor(frames * (moment + 0.5) / moments.count);
    return moments;
}

bool moments_drop_bad(Moments *moments) {
    const Moments old = *moments;
    *moments = (Moments){.start = old.start, .period = old.period};
    for (int moment = 0; moment < old.count; moment++)
        if (!old.is_bad[moment])
            moments->times[moments->count++] = old.times[moment];
    if (!moments->count && old.times[0] > old.start)
        *moments = moments_spread(old.start, old.times[0], old.period);
    return moments->count > 0;
}

WeftStatus moment_read(WeftReader *reader, double time, const WeftImage **frame, bool *ended,
                       WeftError *error) {
    const WeftMediaInfo *info = weft_reader_info(reader);
    if (!info->still)
        TRY(weft_reader_seek(reader, time + 0.499 * info->rate.seconds / info->rate.frames, error));
    TRY(weft_reader_read(reader, frame, NULL, error));
    if (*frame)
        return WEFT_OK;
    if (ended)
        *ended = true;
    return FAIL(error, WEFT_ERROR_DATA, "%s: it has no frame at %g s", info->name, time);
}
