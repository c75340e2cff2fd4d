#include "media/telemetry/circles.h"

#include "base/optics.h"
#include "base/vector.h"

double intrinsics_radius(const WeftIntrinsics *intrinsics, double degrees) {
    Optics optics;
    optics_of_intrinsics(&optics, intrinsics);
    const double radius = optics_plane_radius(&optics, RADIANS(degrees));
    return radius >= 0 && radius <= optics.max_radius
               ? intrinsics->focal[0] * radius * optics_factor(&optics, radius)
               : NAN;
}

bool intrinsics_are_plausible(const WeftIntrinsics *intrinsics, double width, double height) {
    for (int index = 0; index < WEFT_MAX_LENS_TERMS; index++)
        if (!(fabs(intrinsics->terms[index]) < 1e6))
            return false;
    return intrinsics->focal[0] > 0 &&
           fabs(intrinsics->focal[1] / intrinsics->focal[0] - 1) < 0.1 &&
           intrinsics->max_angle > 90 && intrinsics->max_angle < 180 &&
           fabs(intrinsics->centre[0] / width - 0.5) < 0.2 &&
           fabs(intrinsics->centre[1] / height - 0.5) < 0.2 &&
           fabs(intrinsics_radius(intrinsics, 90) / height - 0.45) < 0.2;
}
