core_sources += files('bands.c', 'canvas.c', 'dump.c', 'exposure.c', 'feeds.c', 'fit.c',
  'formats.c', 'frame.c', 'light_model.c', 'overlaps.c', 'patch.c', 'plan.c',
  'relight.c', 'scene.c', 'seams.c', 'stitcher.c', 'tiling.c', 'tint.c')
