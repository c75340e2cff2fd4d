/* Numbers the groups in a report, and says which pictures belong to which panorama. */
#include <stdio.h>
#include <string.h>

#include "calib/report.h"

/* A longer list of names goes on in another warning. */
enum { LONGEST_LIST = 400 };

/* Returns a number that is the same for the pictures that join each other, or 0 for one that joins
 * none. Plain pictures are placed without matches, and so have no group of their own. */
static int label_of(const Calibration *calib, const Report *report, const Shots *shots,
                    int picture) {
    if (!report->cameras[shots->of_picture[picture]].placed)
        return calib->pictures[picture].group;
    int label = 0;
    for (int i = 0; i < calib->count && !label; i++)
        if (report->cameras[shots->of_picture[i]].placed)
            label = calib->pictures[i].group;
    return label ? label : MAX_PICTURES + 1;
}

void report_number_groups(const Calibration *calib, const Shots *shots, Report *report) {
    int shot_counts[MAX_PICTURES] = {0}, numbers[MAX_PICTURES + 2] = {0}, count = 0;
    for (int index = 0; index < shots->count; index++)
        shot_counts[shots->items[index].picture]++;
    for (int index = 0; index < shots->count; index++) {
        const int picture = shots->items[index].picture;
        int label = label_of(calib, report, shots, picture);
        /* A group's label is that of its first picture, so a lone stack's is free. */
        if (!label && shot_counts[picture] > 1)
            label = picture + 1;
        if (label && !numbers[label])
            numbers[label] = ++count;
        report->cameras[index].group = numbers[label] - 1;
    }
}

/* A stack that joins no other is a group, but no panorama. */
static int list_panoramas(const Calibration *calib, const Shots *shots, const Report *report,
                          int *groups) {
    int sizes[MAX_PICTURES] = {0}, count = 0;
    for (int i = 0; i < calib->count; i++) {
        const int group = report->cameras[shots->of_picture[i]].group;
        if (group >= 0)
            sizes[group]++;
    }
    for (int group = 0; group < calib->count; group++)
        if (sizes[group] > 1)
            groups[count++] = group;
    return count;
}

static WeftStatus name_members(const Shots *shots, int group, int number, Report *report,
                               WeftError *error) {
    bool is_used = false;
    for (int index = 0; index < shots->count; index++)
        is_used |= report->cameras[index].group == group && report->cameras[index].placed;
    char list[2 * LONGEST_LIST] = "";
    for (int index = 0, lines = 0; index <= shots->count; index++) {
        size_t length = strlen(list);
        if (length > (index < shots->count ? LONGEST_LIST : 0)) {
            TRY(report_warn(error, report, "panorama %d, which is %s, %s %s", number,
                            is_used ? "used" : "left out", lines++ ? "also has" : "has", list));
            list[0] = '\0';
            length = 0;
        }
        if (index < shots->count && report->cameras[index].group == group)
            snprintf(list + length, sizeof list - length, "%s%s", length ? ", " : "",
                     shots->inputs[shots->items[index].input].info.name);
    }
    return WEFT_OK;
}

WeftStatus report_panoramas(const Calibration *calib, const Shots *shots, Report *report) {
    int groups[MAX_PICTURES];
    const int count = list_panoramas(calib, shots, report, groups);
    if (count < 2)
        return WEFT_OK;
    TRY(report_warn(calib->error, report,
                    "the pictures form %d panoramas that do not join each other, and only the "
                    "largest is used; give one panorama's pictures at a time",
                    count));
    for (int index = 0; index < count; index++)
        TRY(name_members(shots, groups[index], index + 1, report, calib->error));
    return WEFT_OK;
}
