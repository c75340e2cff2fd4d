#include "job/ground_points.h"
