# The package is laid out in the build folder too, so that PYTHONPATH=build/python finds it.
is_wheel = get_option('wheel')
package = is_wheel ? import('python').find_installation().get_install_dir(pure: false) / 'weftstitch' : ''

# The package calls this through ctypes, so one build serves every Python.
shared_module('weftstitch', link_whole: core_static,
  objects: [calib_static.extract_all_objects(recursive: false),
            import_static.extract_all_objects(recursive: false)],
  link_args: '-Wl,-Bsymbolic', dependencies: [calib_dependencies, import_dependencies],
  install: is_wheel, install_dir: package, install_tag: 'python-runtime')

foreach name : ['__init__.py', '_arguments.py', '_arrays.py', '_calibration.py', '_camera.py',
                '_device.py', '_errors.py', '_formats.py', '_library.py', '_pictures.py', '_plan.py',
                '_progress.py', '_repeat.py', '_reprojection.py', '_rig.py', '_stages.py',
                '_stitcher.py', '_structs.py', '_view.py', 'py.typed']
  custom_target(name, input: name, output: name, command: ['cp', '@INPUT@', '@OUTPUT@'],
    build_by_default: true, install: is_wheel, install_dir: package, install_tag: 'python-runtime')
endforeach
