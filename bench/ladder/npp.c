/* The same filter from NVIDIA's own library. */
#include "rungs.h"

#if WEFT_HAVE_NPP

#include "../npp_support.h"
#include "kernels/edges/args.h"

static const Npp32s *upload_weights(void) {
    Npp32s weights[BLUR_TAPS][BLUR_TAPS];
    for (int j = 0; j < BLUR_TAPS; j++)
        for (int i = 0; i < BLUR_TAPS; i++)
            weights[j][i] = (4 - abs(j - BLUR_RADIUS)) * (4 - abs(i - BLUR_RADIUS));
    void *on_device;
    CALL(cudaMalloc, &on_device, sizeof weights);
    CALL(cudaMemcpy, on_device, weights, sizeof weights, cudaMemcpyHostToDevice);
    return on_device;
}

void npp_queue(WeftDevice *device, const Stages *stages, const WeftImage *magnitude) {
    static const Npp32f weights[3] = {GRAY_RED / 32768.f, GRAY_GREEN / 32768.f,
                                      GRAY_BLUE / 32768.f};
    static NppStreamContext stream;
    static const Npp32s *weights;
    if (!weights) {
        stream = describe_stream(device);
        weights = upload_weights();
    }
    const NppiSize size = {stages->source.width, stages->source.height};
    const NppiPoint origin = {0, 0};
    CALL(nppiColorToGray_8u_AC4C1R_Ctx, PLANE(stages->source), PLANE(stages->gray), size, weights,
         stream);
    CALL(nppiFilterBorder_8u_C1R_Ctx, PLANE(stages->gray), size, origin, PLANE(stages->blurred),
         size, weights, (NppiSize){BLUR_TAPS, BLUR_TAPS}, (NppiPoint){BLUR_RADIUS, BLUR_RADIUS},
         256, NPP_BORDER_REPLICATE, stream);
    CALL(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx, PLANE(stages->blurred), size, origin, NULL, 0,
         NULL, 0, PLANE(*magnitude), NULL, 0, size, NPP_MASK_SIZE_3_X_3, nppiNormL2,
         NPP_BORDER_REPLICATE, stream);
    CALL(nppiConvert_16s8u_C1R_Ctx, PLANE(*magnitude), PLANE(stages->edges), size, stream);
}

#endif
