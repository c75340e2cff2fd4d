# What the commands share with each other, with the viewer and with the fuzzers.
cli_sources = files('command.c', 'common_options.c', 'console.c', 'fail.c', 'help.c', 'hints.c',
  'options.c', 'motion_options.c', 'run.c', 'stats.c', 'stitch_options.c', 'values.c')
cli_sources += files('batch.c', 'blend.c', 'calibrate.c', 'demosaic.c', 'devices.c', 'edges.c',
  'info.c', 'reframe.c', 'scale.c', 'stitch.c', 'view.c')

# The programs load these libraries at first use. One that has no shared file is linked as usual.
can_delay_load = host_machine.cpu_family() in ['x86_64', 'aarch64']
delay_load_source = files('delay_load.c')
delayed_files = []
foreach library : can_delay_load ? slow_to_load : []
  name = library.name().startswith('lib') ? library.name() : 'lib' + library.name()
  path = library.get_variable(pkgconfig: 'libdir', default_value: '') / name + '.so'
  delayed_files += import('fs').exists(path) ? files(path) : []
endforeach
delay_load = []
if delayed_files.length() > 0
  stubs = custom_target('stubs', input: [media_static, delayed_files], output: 'stubs.c',
    command: [find_program('../tools/delay_load.py'), find_program('readelf'), '@OUTPUT@', '@INPUT@'])
  # Link-time optimisation does not see what assembly defines and uses.
  delay_load = static_library('weft_delay_load', delay_load_source, stubs,
    gnu_symbol_visibility: 'hidden', override_options: 'b_lto=false')
endif

weft_cli_dep = declare_dependency(include_directories: '.', dependencies: weft_job_static_dep,
  link_whole: delay_load,
  link_with: static_library('weft_cli', cli_sources, dependencies: weft_job_static_dep))
weft_main = files('main.c')
