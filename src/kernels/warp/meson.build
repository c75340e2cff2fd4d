core_sources += files('kernels.c', 'scalar.c')
simd_sources += files('correct_words_simd.c', 'mix_words_simd.c', 'staged_simd.c',
  'store_words_simd.c', 'words_simd.c')
simd_sources += files('correct_simd.c', 'lattice_simd.c', 'mix_simd.c', 'probe_simd.c',
  'edge_simd.c', 'sample_simd.c', 'simd.c', 'store_simd.c', 'subsample_simd.c', 'window_simd.c')
gpu_sources += files('compose.gpu', 'compose_420.gpu', 'probe.gpu')
