# The other libraries compile these in, since libweft exports only its public calls.
support_sources = files('cholesky.c', 'cpu_level.c', 'error.c', 'exact_math.c', 'image_check.c',
  'lens_models.c', 'optics.c', 'output_file.c', 'params.c', 'pool.c', 'projection.c', 'richest.c')
core_sources += support_sources + files('coding.c', 'core.c', 'format.c', 'image.c')
