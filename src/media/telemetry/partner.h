/* Some 360 cameras write a file for each lens. These functions find the one from the other's name.
 */
#ifndef WEFT_MEDIA_TELEMETRY_PARTNER_H
#define WEFT_MEDIA_TELEMETRY_PARTNER_H

#include <limits.h>
#include <stdbool.h>

typedef enum Naming { NAMING_NONE, NAMING_INSTA360, NAMING_FUSION } Naming;

typedef struct Partner {
    Naming naming;
    int own_lens; /* This is the lens of the file that was asked about, or -1 for NAMING_NONE. */
    bool exists;
    char path[PATH_MAX]; /* If it does not exist, this is where it was expected. */
} Partner;

/* Letters match in either case. A Fusion's partner may also be in the other card's folder. */
void partner_find(const char *path, Partner *partner);

#endif
