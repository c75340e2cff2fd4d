#include "motion/verticals.h"

#include "base/error.h"
#include "base/util.h"
#include "base/vector.h"
#include "motion/vanishing.h"

WeftView verticals_choose_view(const WeftImage *seen) {
    (void)seen;
    WeftView view;
    weft_view_defaults(&view, sizeof view);
    view.width = 1024;
    view.height = 512;
    return view;
}

WeftStatus verticals_find(const WeftView *view, const WeftImage *picture, const WeftImage *seen,
                          const double guess[3], double reach, Verticals *verticals,
                          WeftError *error) {
    *verticals = (Verticals){0};
    double prior[3] = {guess[0], guess[1], guess[2]};
    if (!vector_normalize(prior))
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the guess of down has no direction");
    Segments segments;
    VanishingPoint points[MAX_VANISHING_POINTS];
    int count = 0;
    TRY(segments_find(view, picture, seen, &segments, error));
    const WeftStatus status =
        vanishing_find(&segments, prior, RADIANS(reach), points, &count, error);
    free(segments.items);
    double best = 0;
    for (int index = 0; index < count; index++) {
        const VanishingPoint *point = &points[index];
        const double cosine = vector_dot(point->axis, prior), sign = cosine < 0 ? -1 : 1;
        const double score = point->evidence * cosine * cosine;
        if (score <= best || DEGREES(exact_acos(fabs(cosine))) > reach)
            continue;
        best = score;
        vector_set(verticals->down, sign * point->axis[0], sign * point->axis[1],
                   sign * point->axis[2]);
        verticals->error = DEGREES(point->error) + 0.3;
        verticals->is_clear = point->evidence > 6 && verticals->error < 3;
    }
    return status;
}
