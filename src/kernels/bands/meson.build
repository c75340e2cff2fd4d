core_sources += files('kernels.c', 'scalar.c')
simd_sources += files('lattice_simd.c', 'simd.c')
gpu_sources += files('bands.gpu')
