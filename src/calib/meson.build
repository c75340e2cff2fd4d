cminpack = dependency('cminpack', required: get_option('calibrate'))
if not cminpack.found()
  subdir_done()
endif

calib_sources = files('assemble.c', 'bundle.c', 'calibration.c', 'calibrator.c', 'circle.c',
  'continuity.c', 'corners.c', 'doubts.c', 'draw.c', 'dual.c', 'export.c', 'feature.c', 'framing.c',
  'gray.c', 'guess.c', 'kind.c', 'lens.c', 'level.c', 'links.c', 'match.c', 'numeric.c', 'pair_fit.c',
  'panorama.c', 'picture.c', 'plain_row.c', 'refine.c', 'repeat.c', 'report.c', 'rims.c',
  'sequence.c', 'shading.c', 'sky.c', 'solve.c', 'suitability.c', 'track.c')
calib_sources += files('body.c', 'likeness.c', 'lone_stack.c', 'shot_compare.c', 'shots.c',
  'stack_plain.c', 'stacks.c',
  'stages.c')
calib_sources += files('clearance.c', 'find_circle.c', 'input.c', 'known_lens.c')
calib_sources += files('overlap_fit.c', 'stored.c')
calib_sources += files('groups.c', 'loose_joins.c', 'match_graph.c', 'report_checks.c',
  'report_groups.c')
calib_sources += files('budget.c', 'envelope.c', 'feature_index.c', 'least_squares.c',
  'link_order.c', 'nearest.c', 'pairs.c')
subdir('flat')
subdir('ground')
subdir('sift')
calib_dependencies = [cminpack, system_libraries]

calib_static = static_library('weft-calib', calib_sources, objects: support_objects, pic: true,
  include_directories: private_include, dependencies: calib_dependencies,
  gnu_symbol_visibility: 'hidden', override_options: optimized)
calib_shared = shared_library('weft-calib', link_whole: calib_static,
  dependencies: [calib_dependencies, weft_dep], version: meson.project_version(), install: true,
  install_rpath: '$ORIGIN')
weft_calib_static_dep = declare_dependency(link_with: calib_static,
  dependencies: [calib_dependencies, weft_static_dep])
