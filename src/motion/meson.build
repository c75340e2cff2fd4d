# These go into libweft-job.
motion_sources = files('coverage.c')
motion_sources += files('edge_map.c', 'lighting.c', 'rough_down.c', 'segments.c', 'skyline.c',
  'vanishing.c', 'verticals.c', 'votes.c')
motion_sources += files('block_search.c', 'consensus.c', 'egomotion.c', 'patch.c', 'points.c',
  'pyramid.c', 'tracker.c', 'world.c')
motion_sources += files('attitude.c', 'follower.c', 'gyro.c', 'gyro_fit.c', 'gyro_search.c',
  'horizon.c')
