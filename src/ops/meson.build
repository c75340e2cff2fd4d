core_sources += files('convert.c', 'demosaic.c', 'demosaic_dump.c', 'demosaic_plan.c',
  'device_image.c', 'edges.c', 'holdings.c', 'scale.c', 'staging.c')
