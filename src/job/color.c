#include "job/color.h"

WeftStatus color_match_inputs(WeftJob *job, WeftError *error) {
    (void)job, (void)error;
    return WEFT_OK;
}

WeftStatus color_check_outputs(WeftJob *job, WeftError *error) {
    (void)job, (void)error;
    return WEFT_OK;
}
