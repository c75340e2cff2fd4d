core_sources += files('arena.c', 'convert.c', 'demosaic.c', 'demosaic_dump.c', 'demosaic_plan.c',
  'device_image.c', 'edges.c', 'scale.c', 'staging.c')
core_sources += files('demosaic_sensor.c')
core_sources += files('scale_light.c')
