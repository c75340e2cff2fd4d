/* Writing a cube map as six outputs. The stitcher makes one picture, which is then cut up. */
#ifndef WEFT_JOB_CUBE_FACES_H
#define WEFT_JOB_CUBE_FACES_H

#include "base/cube.h"

#include <weft/view.h>

/* Returns where an output's name has "%s" for the name of a face, or NULL. */
const char *cube_face_field(const char *name);

/* Returns the name of one face's output, or NULL if memory ran out. Release it with free(). */
char *cube_face_name(const char *pattern, int face);

/* Describes one face, which shares the cube's pixels if that has any. */
WeftImage cube_face(const WeftImage *cube, int face);
WeftRect cube_face_area(const WeftImage *cube, int face);

/* Fails if the faces would share chroma samples. `name` is that of the first output. */
WeftStatus cube_faces_check(const WeftImage *cube, const char *name, WeftError *error);

#endif
