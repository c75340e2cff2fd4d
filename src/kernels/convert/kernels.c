#include "base/util.h"
#include "kernels/convert/args.h"
#include "kernels/table.h"

extern const GpuProgram gpu_program_convert;
DECLARE_CPU_KERNEL(convert);
DECLARE_CPU_KERNEL(unpack);

static void give_each_pixel_a_thread(int width, int height, KernelShape *shape) {
    shape->threads[0] = 32;
    shape->threads[1] = 8;
    shape->blocks[0] = DIVIDE_UP(width, 32);
    shape->blocks[1] = DIVIDE_UP(height, 8);
}

static void convert_shape(const void *untyped, KernelShape *shape) {
    const ConvertArgs *args = untyped;
    shape->jobs = DIVIDE_UP(args->height, CONVERT_ROWS_PER_JOB);
    shape->scratch_bytes = sizeof(i32) * CONVERT_SCRATCH_ROWS * (size_t)convert_row_words(args);
    give_each_pixel_a_thread(args->width, args->height, shape);
}

const Kernel kernel_convert = {"convert",     2 * CONVERT_COMPONENTS, sizeof(ConvertArgs),
                               convert_shape, CPU_VARIANTS(convert),  &gpu_program_convert};

static void unpack_shape(const void *untyped, KernelShape *shape) {
    const UnpackArgs *args = untyped;
    shape->jobs = args->height;
    give_each_pixel_a_thread(args->width, args->height, shape);
}

const Kernel kernel_unpack = {
    "unpack", 2, sizeof(UnpackArgs), unpack_shape, CPU_VARIANTS(unpack), &gpu_program_convert};

static void copy_shape(const void *untyped, KernelShape *shape) {
    shape->threads[0] = 256;
    shape->blocks[0] = (int)DIVIDE_UP(((const CopyArgs *)untyped)->bytes, 16L * 256);
}

/* It has no CPU function, since only GPUs copy with a kernel. */
const Kernel kernel_copy = {"copy", 2, sizeof(CopyArgs), copy_shape, {NULL}, &gpu_program_convert};
