job_sources = files('aim.c', 'cameras.c', 'color.c', 'csv.c', 'cube_faces.c', 'describe.c',
  'describe_input.c', 'describe_project.c', 'describe_telemetry.c', 'development.c', 'dump.c',
  'excerpt.c', 'filters.c', 'flight.c', 'following.c', 'geometry.c', 'ground_points.c', 'gyro_check.c',
  'gyro_gaps.c', 'inputs.c', 'job.c', 'known_lenses.c', 'known_masks.c', 'layers.c',
  'lens_shading.c', 'level.c', 'log.c', 'lone_camera.c', 'moments.c', 'motion_file.c', 'nadir.c',
  'named_files.c', 'outputs.c', 'own_file.c', 'path.c', 'path_file.c',
  'path_level.c', 'picture_kind.c', 'playlist_file.c', 'position.c', 'printer.c', 'proxy.c', 'reframe_view.c',
  'remap.c', 'rig_fit.c', 'run.c', 'sensor.c', 'settings.c', 'sound.c', 'stabiliser.c', 'stack_report.c',
  'stitching.c', 'tracking.c', 'view.c', 'writing.c')
job_sources += files('crop_loss.c', 'cropping.c')
job_sources += files('in_strips.c', 'memory.c', 'resolution.c', 'shrink.c', 'video_files.c')
job_sources += motion_sources
subdir('batch')
have_calibration = is_variable('calib_shared')
job_sources += have_calibration ? files('calibration.c', 'calibration_report.c', 'calibration_stills.c') \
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
