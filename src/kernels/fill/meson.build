core_sources += files('kernels.c', 'scalar.c')
simd_sources += files('simd.c')
gpu_sources += files('fill.gpu')
