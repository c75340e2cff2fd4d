/* Finds out what each file of a card is: first from its name and its tags, and then from its
 * pixels.
 */
#ifndef WEFT_JOB_BATCH_SURVEY_H
#define WEFT_JOB_BATCH_SURVEY_H

#include "job/batch/card.h"

/* Reads every header, and ties partners and chapters to their first files. What cannot be part of a
 * job gets an entry. */
WeftStatus survey_tags(WeftBatch *batch, WeftError *error);

/* Decodes a file that no tag explains. It becomes a 360 shot, or gets an entry, or stays a photo.
 */
WeftStatus survey_pixels(WeftBatch *batch, CardFile *file, WeftError *error);

/* A dark shot shows no circles. It is taken for a 360 shot if one of those has its size and tags.
 * Any other video that is still free is left over. */
WeftStatus survey_blanks(WeftBatch *batch, WeftError *error);

/* Returns the largest shrink of a reader that leaves the shorter side this long. */
int survey_shrink(const WeftImage *picture, int side);

/* Returns when it was taken, in seconds on the camera's clock, or NAN. */
double survey_time(const WeftMediaInfo *info);

/* Gives a file that has failed its entry. This itself fails only if the batch cannot go on. */
WeftStatus survey_note_failure(WeftBatch *batch, CardFile *file, WeftStatus status,
                               const WeftError *failure, WeftError *error);

/* Opens a file quietly, as its job would see it. */
WeftStatus survey_open(WeftBatch *batch, const char *name, int shrink, WeftReader **reader,
                       WeftError *error);

#endif
