calib_sources += files('adjust.c', 'choice.c', 'dim_frame.c', 'join.c', 'layout.c', 'link_sums.c',
  'mosaic.c', 'overlaps.c', 'plane_fit.c', 'priors.c', 'solve_flat.c')
