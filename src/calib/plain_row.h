/* Places a whole row of plain (featureless) pictures above or below the rows that are already
 * placed. */
#ifndef WEFT_CALIB_PLAIN_ROW_H
#define WEFT_CALIB_PLAIN_ROW_H

#include "calib/sequence.h"

/* The `length` shots from `first` on must all be waiting. Returns whether any of them was
 * placed. */
bool plain_row_place(Sequence *sequence, int first, int length);

#endif
