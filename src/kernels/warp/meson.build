core_sources += files('kernels.c', 'scalar.c')
simd_sources += files('probe_simd.c', 'sample_simd.c', 'simd.c', 'store_simd.c', 'tone_simd.c',
  'window_simd.c')
gpu_sources += files('compose.gpu', 'probe.gpu')
