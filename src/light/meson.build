core_sources += files('cells.c', 'ghosts.c', 'highlight_fill.c', 'histogram.c', 'local_contrast.c',
  'merge.c', 'pyramid.c', 'radiance.c', 'response.c', 'response_fit.c', 'rows.c', 'shot.c',
  'tone_curve.c', 'tone_map.c')
