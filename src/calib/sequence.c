#include "calib/sequence.h"

#include <string.h>

#include "calib/shading.h"

#define USUAL_OVERLAP 0.28

/* Scores an order, since in the true one most pictures overlap the picture before. Two pictures
 * that do not overlap are not penalised if an unplaced one lies between them. */
static int order_score(const Calibration *calib, const Solution *solution, const int *pictures) {
    int balance = 0;
    for (int shot = 0, last = -1; shot < calib->count; shot++) {
        if (!solution->cameras[pictures[shot]].placed)
            continue;
        if (last >= 0) {
            const Pair *pair = calibration_pair(calib, pictures[last], pictures[shot]);
            balance += pair && solution->links[pair - calib->pairs].used ? 1 : -(last == shot - 1);
        }
        last = shot;
    }
    return balance;
}

void sequence_sort_by_name(const Calibration *calib, int *pictures) {
    for (int i = 0; i < calib->count; i++) {
        int place = i;
        for (; place && strverscmp(calib->pictures[pictures[place - 1]].input->info.name,
                                   calib->pictures[i].input->info.name) > 0;
             place--)
            pictures[place] = pictures[place - 1];
        pictures[place] = i;
    }
}

Sequence sequence_find(const Calibration *calib, Solution *solution) {
    Sequence sequence = {.calib = calib, .solution = solution};
    int named[MAX_PICTURES] = {0};
    for (int i = 0; i < calib->count; i++)
        sequence.pictures[i] = i;
    sequence_sort_by_name(calib, named);
    const int given = order_score(calib, solution, sequence.pictures);
    const int by_name = order_score(calib, solution, named);
    if (by_name >= given)
        memcpy(sequence.pictures, named, sizeof named);
    sequence.in_order = MAX(given, by_name) > 0;
    for (int shot = 0; shot < calib->count; shot++) {
        const Picture *picture = &calib->pictures[sequence.pictures[shot]];
        sequence.waiting[shot] = !shot_is_placed(&sequence, shot) && !picture->group &&
                                 !picture->radius && shading_is_plain(picture);
    }
    return sequence;
}

static const Camera *camera_of(const Sequence *sequence, int shot) {
    return &sequence->solution->cameras[sequence->pictures[shot]];
}

bool shot_is_placed(const Sequence *sequence, int shot) {
    return shot >= 0 && shot < sequence->calib->count && camera_of(sequence, shot)->placed;
}

double shot_yaw(const Sequence *sequence, int shot) {
    const double *ahead = camera_of(sequence, shot)->rotation.rows[2];
    return DEGREES(exact_atan2(ahead[0], ahead[2]));
}

double shot_pitch(const Sequence *sequence, int shot) {
    return DEGREES(exact_asin(CLAMP(-camera_of(sequence, shot)->rotation.rows[2][1], -1, 1)));
}

static int quarter_turns(const Camera *camera) {
    const Matrix3 *rotation = &camera->rotation;
    return (int)lround(DEGREES(exact_atan2(rotation->rows[0][1], rotation->rows[1][1])) / 90);
}

Camera shot_aimed(const Sequence *sequence, int like, double yaw, double pitch) {
    Camera camera = *camera_of(sequence, like);
    camera.rotation = matrix_from_pose(yaw, pitch, 90.0 * quarter_turns(&camera));
    return camera;
}

double shot_row_step(const Sequence *sequence, int shot) {
    const Picture *picture = &sequence->calib->pictures[sequence->pictures[shot]];
    const Camera *camera = camera_of(sequence, shot);
    const int height = quarter_turns(camera) % 2 ? picture->width : picture->height;
    return (1 - USUAL_OVERLAP) * 2 * DEGREES(lens_reach(&camera->lens, height / 2.0));
}

bool shots_are_alike(const Sequence *sequence, int a, int b) {
    const Picture *first = &sequence->calib->pictures[sequence->pictures[a]];
    const Picture *second = &sequence->calib->pictures[sequence->pictures[b]];
    return first->lens == second->lens && first->width == second->width;
}

bool shot_try(Sequence *sequence, int shot, int like, double yaw, double pitch) {
    const int index = sequence->pictures[shot];
    Camera guess = shot_aimed(sequence, like, yaw, pitch);
    if (!sequence->waiting[shot] || !shots_are_alike(sequence, shot, like) ||
        !shading_accepts(sequence->calib, sequence->solution, index, &guess))
        return false;
    /* A lens is shared only with an earlier camera. */
    guess.shares_with = MIN(guess.shares_with, index);
    sequence->solution->cameras[index] = guess;
    sequence->waiting[shot] = false;
    return true;
}
