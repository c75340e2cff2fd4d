core_sources += files('kernels.c', 'scalar.c')
gpu_sources += files('scale.gpu')
simd_sources += files('simd_down.c', 'simd_up.c')
