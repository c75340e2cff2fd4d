core_sources += files('kernels.c', 'scalar.c')
gpu_sources += files('flow.gpu')
simd_sources += files('simd.c')
