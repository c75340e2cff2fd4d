core_sources += files('histogram.c', 'local_contrast.c', 'radiance.c', 'response.c', 'rows.c',
  'tone_curve.c', 'tone_map.c')
