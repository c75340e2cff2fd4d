job_sources = files('cameras.c', 'color.c', 'describe.c', 'describe_input.c',
  'describe_project.c', 'dump.c', 'facts.c', 'filters.c', 'inputs.c', 'job.c', 'layers.c', 'log.c',
  'moments.c', 'named_files.c', 'outputs.c', 'picture_kind.c', 'playlist_file.c', 'position.c',
  'rig_fit.c', 'run.c', 'settings.c', 'stitching.c', 'view.c', 'writing.c')
job_sources += files('development.c', 'geometry.c', 'known_lenses.c', 'known_masks.c')
job_sources += files('lens_shading.c', 'own_file.c')
job_sources += files('aim.c', 'excerpt.c', 'gyro_check.c', 'level.c', 'proxy.c', 'sensor.c',
  'stabiliser.c', 'tracking.c')
job_sources += files('nadir.c', 'stack_report.c')
job_sources += files('csv.c', 'describe_telemetry.c', 'ground_points.c', 'motion_file.c') + motion_sources
job_sources += files('path.c', 'path_file.c')
job_sources += files('cube_faces.c', 'lone_camera.c', 'panorama_rig.c', 'reframe_view.c')
job_sources += files('path_level.c', 'sound.c')
have_calibration = is_variable('calib_shared')
job_sources += have_calibration ? files('calibration.c', 'calibration_report.c') \
                                : files('without_calibration.c')

job_static = static_library('weft-job', job_sources, objects: support_objects, pic: true,
  include_directories: private_include, dependencies: system_libraries,
  gnu_symbol_visibility: 'hidden', override_options: optimized)
job_shared = shared_library('weft-job', link_whole: job_static,
  link_with: get_variable('calib_shared', []),
  dependencies: [weft_import_dep, weft_media_dep, system_libraries],
  version: meson.project_version(), install: true, install_rpath: '$ORIGIN')
weft_job_dep = declare_dependency(link_with: [job_shared, get_variable('calib_shared', [])],
  dependencies: [weft_import_dep, weft_media_dep])
weft_job_static_dep = declare_dependency(link_with: job_static,
  dependencies: [weft_import_static_dep, weft_media_static_dep,
                 get_variable('weft_calib_static_dep', [])])
