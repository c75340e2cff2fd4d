# These go into libweft-job.
motion_sources = files('attitude.c', 'block_search.c', 'consensus.c', 'coverage.c', 'edge_map.c',
  'egomotion.c', 'follower.c', 'gyro.c', 'gyro_fit.c', 'gyro_search.c', 'horizon.c', 'lighting.c',
  'patch.c', 'points.c', 'pyramid.c', 'rough_down.c', 'segments.c', 'skyline.c', 'tracker.c',
  'vanishing.c', 'verticals.c', 'votes.c', 'world.c')
