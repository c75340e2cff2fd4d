# What is installed besides the programs and libraries.
install_subdir('../include/weft', install_dir: get_option('includedir'))
install_subdir('../docs', install_dir: get_option('datadir') / 'doc/weft', strip_directory: true)
install_data('weft.bash', rename: 'weft',
  install_dir: get_option('datadir') / 'bash-completion/completions')
if not meson.is_cross_build()
  custom_target('manual', output: 'weft.1', command: [find_program('manual.py'), weft_command],
    capture: true, install: true, install_dir: get_option('mandir') / 'man1')
endif

archives = {'weft': core_static, 'weft-import': import_static, 'weft-media': media_static,
            'weft-job': job_static}
if have_calibration
  archives += {'weft-calib': calib_static}
endif
seal = [find_program('seal.sh'), '@INPUT@', '@OUTPUT@', find_program('objcopy'), find_program('ar')]
foreach name, archive : archives
  custom_target(name + '-archive', input: archive, output: 'lib@0@.a'.format(name),
    command: seal + cc.cmd_array(), install: true, install_dir: get_option('libdir'))
endforeach

pkgconfig = import('pkgconfig')
pkgconfig.generate(core_shared, description: 'Seamless panoramas on CPUs and GPUs',
  libraries_private: system_libraries)
pkgconfig.generate(media_shared, description: 'Stills, videos and streams for weft',
  requires: 'weft', libraries_private: media_libraries)
pkgconfig.generate(import_shared, description: 'The calibrations of other tools, for weft',
  requires: 'weft', libraries_private: import_dependencies)
meson.override_dependency('weft', weft_dep)
meson.override_dependency('weft-import', weft_import_dep)
meson.override_dependency('weft-media', weft_media_dep)
if have_calibration
  pkgconfig.generate(calib_shared, description: 'Calibration for weft', requires: 'weft',
    libraries_private: calib_dependencies)
  meson.override_dependency('weft-calib', declare_dependency(link_with: calib_shared,
    dependencies: weft_dep))
endif
pkgconfig.generate(job_shared, description: 'From input files to a finished panorama, with weft',
  requires: ['weft-import', 'weft-media'] + (have_calibration ? ['weft-calib'] : []) + ['weft'],
  libraries_private: system_libraries)
meson.override_dependency('weft-job', weft_job_dep)
