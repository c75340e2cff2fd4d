viewer_sources = files('controls.c', 'footage.c', 'main.c', 'pins.c', 'player.c', 'present.c',
  'save.c', 'seam_overlay.c', 'tiles.c', 'viewport.c', 'window.c')
viewer_sources += files('key_frames.c', 'path_controls.c', 'pin_controls.c', 'project.c',
  'timeline.c')

# SDL2_test comes with SDL2, and has its only font.
viewer_libraries = [cc.find_library('SDL2_test', required: get_option('viewer')),
                    dependency('sdl2', version: '>=2.0.10', required: get_option('viewer')),
                    dependency('gl', required: get_option('viewer'))]
# SDL's headers would else include all the intrinsics, which take most of the time to compile.
viewer_dep = declare_dependency(dependencies: viewer_libraries,
  compile_args: '-DSDL_DISABLE_IMMINTRIN_H')
foreach library : viewer_libraries
  if not library.found()
    viewer_dep = dependency('', required: false)
  endif
endforeach
