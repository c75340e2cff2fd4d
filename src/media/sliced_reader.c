#include "media/sliced_reader.h"

#include "base/error.h"
#include "base/pool.h"
#include "base/util.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    MIN_SLICE_BYTES = 2 << 20,
    MAX_SLICES = 4,
    CHUNK_BYTES = 128 << 10, /* A chunk fits in the L2 cache. */
};

struct SlicedReader {
    _Alignas(CACHE_LINE) uint8_t bounce_buffers[MAX_SLICES][CHUNK_BYTES];
    int descriptor;
    size_t frame_bytes;
    Pool *pool;
    /* These describe the read that is under way. */
    uint8_t *data;
    off_t position;
    atomic_bool has_failed;
};

WeftStatus sliced_reader_create(int descriptor, size_t frame_bytes, int threads,
                                SlicedReader **result, WeftError *error) {
    if (frame_bytes < MIN_SLICE_BYTES)
        return WEFT_OK;
    SlicedReader *reader = *result = alloc_aligned(sizeof *reader);
    if (!reader)
        return FAIL_MEMORY(error);
    reader->descriptor = descriptor;
    reader->frame_bytes = frame_bytes;
    reader->pool = NULL;
    const int slices = (int)MIN(frame_bytes / MIN_SLICE_BYTES, MAX_SLICES);
    return pool_create(CLAMP(threads, 1, slices), &reader->pool, error);
}

void sliced_reader_destroy(SlicedReader *reader) {
    if (!reader)
        return;
    pool_destroy(reader->pool);
    free(reader);
}

/* On x86, the kernel's copy into memory that is not cached is slower than a copy into a cached
 * buffer followed by streaming stores. The frame is for a GPU, or too large to stay cached. */
static bool read_chunk(SlicedReader *reader, size_t start, size_t bytes, int worker) {
    uint8_t *target = reader->data + start;
    const off_t position = reader->position + (off_t)start;
#ifdef __SSE2__
    uint8_t *bounce = reader->bounce_buffers[worker];
    if (pread(reader->descriptor, bounce, bytes, position) != (ssize_t)bytes)
        return false;
    size_t done = 0;
    for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(target + done), _mm_load_si128((__m128i *)(bounce + done)));
    _mm_sfence();
    memcpy(target + done, bounce + done, bytes - done);
    return true;
#else
    (void)worker;
    return pread(reader->descriptor, target, bytes, position) == (ssize_t)bytes;
#endif
}

static void read_slice(void *context, int slice, int worker) {
    SlicedReader *reader = context;
    const size_t chunks = DIVIDE_UP(reader->frame_bytes, CHUNK_BYTES);
    const size_t slices = (size_t)pool_threads(reader->pool);
    const size_t end = chunks * (size_t)(slice + 1) / slices;
    for (size_t chunk = chunks * (size_t)slice / slices; chunk < end; chunk++) {
        const size_t start = chunk * CHUNK_BYTES;
        if (!read_chunk(reader, start, MIN(reader->frame_bytes - start, CHUNK_BYTES), worker)) {
            reader->has_failed = true;
            return;
        }
    }
}

bool sliced_reader_read(SlicedReader *reader, uint8_t *data) {
    reader->data = data;
    reader->position = lseek(reader->descriptor, 0, SEEK_CUR);
    reader->has_failed = false;
    pool_run(reader->pool, pool_threads(reader->pool), read_slice, reader);
    return !reader->has_failed &&
           lseek(reader->descriptor, (off_t)reader->frame_bytes, SEEK_CUR) >= 0;
}
