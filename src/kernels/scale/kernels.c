#include "base/util.h"
#include "kernels/scale/args.h"
#include "kernels/table.h"

#include <string.h>

extern const GpuProgram gpu_program_scale;
DECLARE_CPU_KERNEL(scale);

static bool has_groups(const ScaleArgs *args) {
    return args->factor != 1 && args->factor <= 4;
}

static const char *fast_entry(const ScaleArgs *args) {
#define AS_ROW(name, ...)                                                                          \
    {{__VA_ARGS__}, {#name "_up", #name "_any", #name "_by2", #name "_by3", #name "_by4"}},
    static const struct {
        ScaleLayout layout;
        const char *by_factor[5];
    } rows[] = {SCALE_FAST_LAYOUTS(AS_ROW)};
    for (int index = 0; index < COUNT_OF(rows); index++)
        if (args->aligned && (has_groups(args) || !is_packed_422(args->layout)) &&
            !memcmp(&rows[index].layout, &args->layout, sizeof args->layout))
            return rows[index].by_factor[has_groups(args) ? args->factor : 1];
    return NULL;
}

static void scale_shape(const void *untyped, KernelShape *shape) {
    const ScaleArgs *args = untyped;
    /* Scaling up in vectors starts each job a row early. */
    shape->jobs = DIVIDE_UP(args->target_height + !args->factor, scale_job_rows(args->factor));
    shape->scratch_bytes = args->factor
                               ? sizeof(u32) * SCALE_SUM_PLANES * (SCALE_COLUMNS + SCALE_MARGIN)
                               : 2 * (size_t)padded_row_bytes(args);
    int columns = unit_count(args->layout, args->target_width), rows = args->target_height;
    const char *entry = fast_entry(args);
    if (entry)
        shape->entry = entry;
    if (entry && has_groups(args)) {
        columns = DIVIDE_UP(columns * unit_bytes(args->layout),
                            scale_group_bytes(args->layout, args->factor));
        rows = args->factor ? rows : DIVIDE_UP(rows / 2 + 1, scale_group_pairs(args->layout));
    }
    shape->threads[0] = 32;
    shape->threads[1] = 8;
    shape->blocks[0] = DIVIDE_UP(columns, shape->threads[0]);
    shape->blocks[1] = DIVIDE_UP(rows, shape->threads[1]);
}

const Kernel kernel_scale = {
    "scale", 2, sizeof(ScaleArgs), scale_shape, CPU_VARIANTS(scale), &gpu_program_scale};
