# What the commands share with each other, with the viewer and with the fuzzers.
cli_sources = files('calibration.c', 'command.c', 'fail.c', 'filter.c', 'frame_loop.c', 'hints.c', 'inputs.c',
  'mosaic_options.c', 'options.c', 'outputs.c', 'stats.c', 'stitch_job.c', 'stitch_view.c',
  'stitching.c', 'sync.c', 'talk.c', 'values.c')
cli_sources += files('blend.c', 'calibrate.c', 'demosaic.c', 'devices.c', 'edges.c', 'scale.c',
  'stitch.c', 'view.c')

have_calibration = is_variable('weft_calib_static_dep')
cli_dependencies = [weft_media_static_dep, get_variable('weft_calib_static_dep', []), weft_static_dep]
weft_cli_dep = declare_dependency(include_directories: '.', dependencies: cli_dependencies,
  link_with: static_library('weft_cli', cli_sources, dependencies: cli_dependencies,
    c_args: '-DWEFT_HAVE_CALIBRATION=@0@'.format(have_calibration ? 1 : 0)))
weft_main = files('main.c')
