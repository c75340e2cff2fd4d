# These go into libweft-job.
motion_sources = files('coverage.c', 'rotation.c')
motion_sources += files('segments.c', 'vanishing.c', 'verticals.c')
