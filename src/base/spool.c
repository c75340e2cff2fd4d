#include "base/spool.h"

#include "base/error.h"
#include "base/image.h"
#include "base/output_file.h"
#include "base/util.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A multiple of every page size. */
enum { BLOCK_ALIGNMENT = 1 << 16 };

/* A copy is trimmed each time it has grown by this much. */
enum { COPIED_BYTES = 4 << 20 };

typedef struct Block {
    struct Block *next;
    void *memory;
    size_t bytes;
    off_t offset;
} Block;

struct WeftSpool {
    int file;
    atomic_int references; /* The owner has one, and so has each block and each stitcher. */
    pthread_mutex_t lock;
    Block *blocks;
    off_t end;
    char folder[PATH_MAX];
};

static WeftStatus fail_for_room(const WeftSpool *spool, const char *cause, WeftError *error) {
    return FAIL(error, WEFT_ERROR_IO,
                "%s: cannot keep the pictures in a temporary file there: %s; name another folder "
                "in TMPDIR, or allow more memory",
                spool->folder, cause);
}

static WeftStatus open_file(WeftSpool *spool, uint64_t bytes, WeftError *error) {
    snprintf(spool->folder, sizeof spool->folder, "%s", temporary_folder());
    struct statvfs disk;
    spool->file = open_nameless_file(spool->folder, strlen(spool->folder));
    if (spool->file < 0 || fstatvfs(spool->file, &disk))
        return fail_for_room(spool, strerror(errno), error);
    const uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (room >= bytes)
        return WEFT_OK;
    char cause[96];
    snprintf(cause, sizeof cause, "they take %llu MB, and %llu are free",
             (unsigned long long)(bytes >> 20), (unsigned long long)(room >> 20));
    return fail_for_room(spool, cause, error);
}

WeftStatus weft_spool_create(uint64_t bytes, WeftSpool **result, WeftError *error) {
    if (!result)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the place for the spool is NULL");
    WeftSpool *spool = *result = malloc(sizeof *spool);
    if (!spool)
        return FAIL_MEMORY(error);
    *spool = (WeftSpool){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    const WeftStatus status = open_file(spool, bytes, error);
    if (status) {
        weft_spool_close(spool);
        *result = NULL;
    }
    return status;
}

WeftSpool *spool_retain(WeftSpool *spool) {
    if (spool)
        spool->references++;
    return spool;
}

void weft_spool_close(WeftSpool *spool) {
    if (!spool || --spool->references)
        return;
    if (spool->file >= 0)
        close(spool->file);
    free(spool);
}

/* The disk's room is taken now, since a write to a mapping could only report its lack by SIGBUS. */
static int map_block(WeftSpool *spool, Block *block) {
    const int cause = posix_fallocate(spool->file, block->offset, (off_t)block->bytes);
    if (cause)
        return cause;
    block->memory =
        mmap(NULL, block->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, spool->file, block->offset);
    return block->memory == MAP_FAILED ? errno : 0;
}

WeftStatus spool_alloc(WeftSpool *spool, size_t bytes, void **memory, WeftError *error) {
    if (!spool)
        return (*memory = alloc_aligned(bytes)) ? WEFT_OK : FAIL_MEMORY(error);
    *memory = NULL;
    Block *block = malloc(sizeof *block);
    if (!block)
        return FAIL_MEMORY(error);
    pthread_mutex_lock(&spool->lock);
    *block = (Block){spool->blocks, NULL, ROUND_UP(MAX(bytes, 1), BLOCK_ALIGNMENT), spool->end};
    const int cause = map_block(spool, block);
    if (!cause) {
        spool->blocks = block;
        spool->end += (off_t)block->bytes;
        spool->references++;
        *memory = block->memory;
    }
    pthread_mutex_unlock(&spool->lock);
    if (!cause)
        return WEFT_OK;
    free(block);
    return cause == ENOMEM ? FAIL_MEMORY(error) : fail_for_room(spool, strerror(cause), error);
}

void spool_free(WeftSpool *spool, void *memory) {
    if (!spool) {
        free(memory);
        return;
    }
    pthread_mutex_lock(&spool->lock);
    Block **link = &spool->blocks;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    Block *block = *link;
    if (block)
        *link = block->next;
    pthread_mutex_unlock(&spool->lock);
    if (!block)
        return;
    munmap(block->memory, block->bytes);
    /* If the file system has no holes, the room comes back when the file is closed. */
    fallocate(spool->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, block->offset,
              (off_t)block->bytes);
    free(block);
    weft_spool_close(spool);
}

/* The pages of a shared mapping keep their content when they are dropped. */
void weft_spool_trim(WeftSpool *spool) {
    if (!spool)
        return;
    pthread_mutex_lock(&spool->lock);
    for (const Block *block = spool->blocks; block; block = block->next)
        madvise(block->memory, block->bytes, MADV_DONTNEED);
    pthread_mutex_unlock(&spool->lock);
}

void spool_copy(WeftSpool *spool, void *target, const void *source, size_t bytes) {
    for (size_t done = 0; done < bytes; done += COPIED_BYTES) {
        memcpy((char *)target + done, (const char *)source + done, MIN(bytes - done, COPIED_BYTES));
        weft_spool_trim(spool);
    }
}

WeftStatus spool_alloc_image(WeftSpool *spool, WeftImage *image, WeftError *error) {
    if (!spool)
        return weft_image_alloc(image, error);
    TRY(image_check_description(image, "the picture", error));
    void *memory;
    TRY(spool_alloc(spool, weft_image_packed_bytes(image), &memory, error));
    image->memory = WEFT_MEMORY_HOST;
    weft_image_wrap(image, memory);
    return WEFT_OK;
}

void spool_free_image(WeftSpool *spool, WeftImage *image) {
    spool_free(spool, image->planes[0].data);
    memset(image->planes, 0, sizeof image->planes);
}

static void copy_pixels(WeftSpool *spool, const WeftImage *picture, const WeftImage *copy) {
    size_t copied = 0;
    for (int plane = 0; weft_image_rows(picture, plane); plane++) {
        const size_t bytes = weft_image_row_bytes(picture, plane);
        for (int y = 0; y < weft_image_rows(picture, plane); y++, copied += bytes) {
            memcpy(image_row(copy, plane, y), image_row(picture, plane, y), bytes);
            if ((copied + bytes) / COPIED_BYTES != copied / COPIED_BYTES)
                weft_spool_trim(spool);
        }
    }
    weft_spool_trim(spool);
}

WeftStatus weft_spool_add(WeftSpool *spool, const WeftImage *picture, WeftImage *copy,
                          WeftError *error) {
    if (!spool || !picture || !copy)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the spool, the picture or its copy is NULL");
    const bool has_pixels = picture->planes[0].data;
    if (has_pixels)
        TRY(image_check(picture, "the picture", error));
    if (picture->memory != WEFT_MEMORY_HOST)
        return FAIL(error, WEFT_ERROR_ARGUMENT, "the picture is not in host memory");
    WeftImage added = *picture;
    TRY(spool_alloc_image(spool, &added, error));
    if (has_pixels)
        copy_pixels(spool, picture, &added);
    *copy = added;
    return WEFT_OK;
}

void weft_spool_remove(WeftSpool *spool, const WeftImage *copy) {
    if (spool && copy)
        spool_free(spool, copy->planes[0].data);
}

WeftStatus spool_move_image(WeftSpool *spool, WeftImage *image, WeftError *error) {
    if (!spool)
        return WEFT_OK;
    WeftImage given = *image;
    memset(image->planes, 0, sizeof image->planes);
    const WeftStatus status = weft_spool_add(spool, &given, image, error);
    weft_image_free(&given);
    return status;
}
