#include "kernels/convert/pixel.h"
#include "kernels/kernel.h"

DECLARE_CPU_KERNEL(convert);
DECLARE_CPU_KERNEL(unpack);

void convert_scalar(const KernelCall *call, int job) {
    const ConvertArgs args = *(const ConvertArgs *)call->args;
    u8 *const *buffers = call->buffers;
    const Planes source = {{buffers[0], buffers[1], buffers[2], buffers[3]}};
    const Planes target = {{buffers[4], buffers[5], buffers[6], buffers[7]}};
    const int end = imin((job + 1) * CONVERT_ROWS_PER_JOB, args.height);
    for (int y = job * CONVERT_ROWS_PER_JOB; y < end; y++)
        for (int x = 0; x < args.width; x++)
            convert_pixel(&source, &target, &args, x, y);
}

void unpack_scalar(const KernelCall *call, int y) {
    const UnpackArgs args = *(const UnpackArgs *)call->args;
    for (int x = 0; x < args.width; x++)
        unpack_sample(call->buffers[0], call->buffers[1], &args, x, y);
}
