/* libweft-job: a virtual camera's path through key frames.
 *
 * The camera passes exactly through each key, with continuous velocity and no overshoot. It holds
 * still between equal keys, and rests before the first and after the last. Each value moves on its
 * own, so a level path stays level. A zoom is even in scale.
 *
 * A step in yaw or roll of less than a whole turn goes the short way, as from 170 to -170. One of
 * 360 degrees or more is taken as it stands, so 0 to 720 is two turns. */
#ifndef WEFT_PATH_H
#define WEFT_PATH_H

#include <weft/view.h>

#define WEFT_MAX_PATH_BYTES (64 << 20)

/* The time is in seconds, and the rest is as in WeftView. A key that has NAN for one of those
 * leaves it to the keys before and after. If all do, the view keeps its own. The size of this
 * struct is fixed. */
typedef struct WeftKeyFrame {
    double time, yaw, pitch, roll, hfov;
} WeftKeyFrame;

/* Reads CSV under the heading t,yaw,pitch,roll,hfov. A column after t may be left out and a cell
 * may be empty, which gives NAN. There is at least one key, and their times rise, whatever the
 * order of the lines. Release them with weft_free. */
WEFT_API WeftStatus weft_path_load(const char *name, WeftKeyFrame **keys, int *count,
                                   WeftError *error);

/* Writes a file that loads as exactly these keys, whose times must rise. An existing file is
 * replaced only once the new one is complete. */
WEFT_API WeftStatus weft_path_save(const char *name, const WeftKeyFrame *keys, int count,
                                   WeftError *error);

/* Sets the view's angles and field of view to those of the path at `time`. The keys' times must
 * rise. With no keys, the view stays as it is. */
WEFT_API bool weft_path_view(const WeftKeyFrame *keys, int count, double time, WeftView *view);

/* In these two, a level is a yaw, a pitch and a roll as in WeftJobInfo, and no angle may be NAN.
 * The first takes a key in the world of `level`, and changes that to the level with no yaw in which
 * the same view has neither pitch nor roll. The second changes keys so that they show under the
 * level `to` what they showed under `from`. */
WEFT_API void weft_path_find_level(const WeftKeyFrame *key, double level[3]);
WEFT_API void weft_path_change_level(WeftKeyFrame *keys, int count, const double from[3],
                                     const double to[3]);

#endif
