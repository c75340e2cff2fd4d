/* The files in a batch's folders, and what their names say of them. */
#ifndef WEFT_JOB_BATCH_CARD_H
#define WEFT_JOB_BATCH_CARD_H

#include <sys/stat.h>
#include <weft/batch.h>

/* Where outputs lie among the inputs, this follows the first input's name in theirs. */
#define OUTPUT_MARK "-pano"

typedef enum FileRole {
    ROLE_PHOTO,
    ROLE_RAW_PHOTO,
    ROLE_VIDEO,
    ROLE_PREVIEW,
    ROLE_OTHER,
    ROLE_OUTPUT_FOLDER,
    ROLE_UNREADABLE,
} FileRole;

typedef struct Node {
    dev_t device;
    ino_t inode;
} Node;

typedef struct CardFile {
    char *path;
    const char *name; /* This is the last part of the path. */
    Node folder;
    FileRole role;
    int cause;            /* The errno of ROLE_UNREADABLE. */
    uint64_t fingerprint; /* It stands for the name and the content of a photo or a video. */
    bool is_taken;        /* An entry has it. */

    /* The survey sets the rest. */
    bool is_still;
    bool is_shot;    /* It is a whole shot of a 360 camera, or the first file of one. */
    bool is_own;     /* Its tags say so. */
    bool is_blank;   /* Its pixels do not show what it is. */
    bool is_in_pair; /* The shot has an input for each lens. */
    bool is_second;  /* It is the second lens's file, and the first one's is on the card. */
    /* Photos of one panorama agree in `camera`, and 360 shots that may share a rig in `mode`. */
    uint64_t camera, mode;
    double time; /* In seconds on the camera's clock, or NAN. */
    double exposure_value;
    struct CardFile *leader; /* This is the first file, if it is a partner or a later chapter. */
    uint64_t run;            /* It stands for all photos of the run that this one is in. */
} CardFile;

/* Initialise it to zeros. The files are in the order of their folders, and then of their names. */
typedef struct Card {
    CardFile *files;
    int count;
    bool has_outputs_among_inputs;
} Card;

/* Hidden files are passed over, and so is all that lies in the output folder, unless that is itself
 * named. Release the card even after a failure. */
WeftStatus card_list(Card *card, const char *const *names, int count, const char *output_folder,
                     WeftError *error);
void card_release(Card *card);

/* Returns the file that an input's name stands for, or NULL if it is not on the card. */
CardFile *card_find(const Card *card, const char *input);

/* Returns 0 if the file cannot be read. It does not depend on the file's folder. */
uint64_t card_fingerprint(const char *path, const char *name);

bool card_is_video_name(const char *name);

/* Returns the length of a file's name without its extension. */
int name_stem_length(const char *name);

static inline bool nodes_are_same(Node one, Node other) {
    return one.device == other.device && one.inode == other.inode;
}

static inline bool file_is_media(const CardFile *file) {
    return file->role <= ROLE_VIDEO;
}

#endif
