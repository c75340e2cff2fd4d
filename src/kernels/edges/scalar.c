#include "kernels/edges/cpu_walk.h"
#include "kernels/edges/magnitude.h"

DECLARE_CPU_KERNEL(edges);

static const int blur_weights[BLUR_TAPS] = {1, 2, 3, 4, 3, 2, 1};

static void gray_row(const EdgesArgs *args, const u8 *source, u8 *gray, int count) {
    for (int x = 0; x < count; x++)
        gray[x] = (u8)gray_at(args, args->pixel, source, x);
}

static void blur_across(const u8 *gray, u16 *across, int count, Prefetch *prefetch) {
    (void)prefetch;
    for (int x = 0; x < count; x++) {
        int sum = 0;
        for (int tap = 0; tap < BLUR_TAPS; tap++)
            sum += blur_weights[tap] * gray[x + tap];
        across[x] = (u16)sum;
    }
}

static void blur_down(const u16 *const across[BLUR_TAPS], u8 *blurred, int count,
                      Prefetch *prefetch) {
    (void)prefetch;
    for (int x = 0; x < count; x++) {
        int sum = 0;
        for (int tap = 0; tap < BLUR_TAPS; tap++)
            sum += blur_weights[tap] * across[tap][x];
        blurred[x] = (u8)(sum >> 8);
    }
}

static void sobel_row(const u8 *const smooth[3], u8 *edges, int count, Prefetch *prefetch) {
    (void)prefetch;
    for (int x = 0; x < count; x++) {
        const u8 *above = smooth[0] + x, *level = smooth[1] + x, *below = smooth[2] + x;
        const int gx = above[2] - above[0] + 2 * (level[2] - level[0]) + below[2] - below[0];
        const int gy = below[0] - above[0] + 2 * (below[1] - above[1]) + below[2] - above[2];
        edges[x] = (u8)sobel_magnitude(gx, gy);
    }
}

void edges_scalar(const KernelCall *call, int job) {
    walk_tile(call, job);
}
