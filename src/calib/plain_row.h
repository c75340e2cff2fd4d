/* Places a whole row of plain pictures, above or below the rows that are known. */
#ifndef WEFT_CALIB_PLAIN_ROW_H
#define WEFT_CALIB_PLAIN_ROW_H

#include "calib/sequence.h"

/* The `length` shots from `first` are waiting. Returns whether any of them was placed. */
bool plain_row_place(Sequence *sequence, int first, int length);

#endif
