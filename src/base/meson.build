# Every library takes these objects in, since libweft exports only its public calls.
support_objects = static_library('weft-support', 'cholesky.c', 'cpu_level.c', 'cube.c', 'error.c',
  'exact_math.c', 'h273.c', 'image_check.c', 'lens_models.c', 'optics.c', 'output_file.c',
  'params.c', 'pool.c', 'projection.c', 'richest.c', 'rotation.c', include_directories:
  private_include, pic: true, dependencies: system_libraries, gnu_symbol_visibility: 'hidden',
  override_options: optimized, build_by_default: false).extract_all_objects(recursive: false)
core_sources += files('coding.c', 'core.c', 'format.c', 'image.c', 'spool.c')
