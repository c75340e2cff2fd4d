# What the commands share with each other, with the viewer and with the fuzzers.
cli_sources = files('command.c', 'common_options.c', 'console.c', 'fail.c', 'hints.c', 'options.c',
  'motion_options.c', 'run.c', 'stats.c', 'stitch_options.c', 'values.c')
cli_sources += files('batch.c', 'blend.c', 'calibrate.c', 'demosaic.c', 'devices.c', 'edges.c',
  'info.c', 'reframe.c', 'scale.c', 'stitch.c', 'view.c')

weft_cli_dep = declare_dependency(include_directories: '.', dependencies: weft_job_static_dep,
  link_with: static_library('weft_cli', cli_sources, dependencies: weft_job_static_dep))
weft_main = files('main.c')
