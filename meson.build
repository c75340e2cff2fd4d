project('weft', 'c', version: '0.1.0', license: 'MIT', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'optimization=3', 'debug=false', 'warning_level=2'])

cc = meson.get_compiler('c')
nvcc = find_program('nvcc', required: get_option('cuda'))

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DWEFT_VERSION="@0@"'.format(meson.project_version()),
  get_option('avx512') ? [] : '-DWEFT_WITHOUT_AVX512',
  # Fused multiply-adds would make results depend on the machine.
  '-ffp-contract=off', '-fno-math-errno',
  # No floating-point trap is ever enabled. Saying so lets loops with conditions become vector code.
  '-fno-trapping-math',
  # Kernels view one buffer as bytes, words and vectors.
  '-fno-strict-aliasing',
  '-Wshadow', '-Wvla', '-Wmissing-prototypes',
  language: 'c')

# A subproject gets its parent's level, by default none, and the kernels count on inlining.
optimized = meson.is_subproject() ? ['optimization=3'] : []

public_include = include_directories('include')
private_include = include_directories('include', 'src')
system_libraries = [cc.find_library('m'), dependency('threads'),
                    cc.find_library('dl', required: false)]

# Each folder uses only those before it.
core_sources = []
foreach layer : ['base', 'kernels', 'device', 'light', 'ops', 'rig', 'seam', 'flow', 'stitch']
  subdir('src' / layer)
endforeach

core_static = static_library('weft', core_sources, include_directories: private_include, pic: true,
  link_whole: simd_libraries, dependencies: system_libraries, gnu_symbol_visibility: 'hidden',
  objects: support_objects, override_options: optimized)
core_shared = shared_library('weft', link_whole: core_static, dependencies: system_libraries,
  version: meson.project_version(), install: true)
weft_dep = declare_dependency(link_with: core_shared, include_directories: public_include)
weft_static_dep = declare_dependency(link_with: core_static, include_directories: public_include,
  dependencies: system_libraries)
# For tests and benchmarks, which reach below the public API.
weft_internal_dep = declare_dependency(dependencies: weft_static_dep,
  include_directories: private_include)

subdir('src/calib')
subdir('src/import')
if get_option('wheel') or (is_variable('calib_static') and not meson.is_subproject())
  subdir('python/weftstitch')
endif
# The wheel stops here, short of the codecs and their licences.
if get_option('wheel')
  subdir_done()
endif
subdir('src/media')
subdir('src/motion')
subdir('src/job')
subdir('cli')
# Here, so that they lie at the top of the build folder. The program knows the second name.
weft_command = executable('weft', weft_main, dependencies: weft_cli_dep, install: true)
blend_link = custom_target('weft-blend', output: 'weft-blend',
  command: ['ln', '-sf', 'weft', '@OUTPUT@'], depends: weft_command, build_by_default: true)
install_symlink('weft-blend', pointing_to: 'weft', install_dir: get_option('bindir'))
subdir('viewer')
programs = [weft_command, blend_link]
if viewer_dep.found()
  programs += executable('weft-view', viewer_sources, dependencies: [weft_cli_dep, viewer_dep],
    install: true)
endif
alias_target('programs', programs)
subdir('gstreamer')
subdir('packaging')
if get_option('tests') and not meson.is_subproject()
  subdir('tests')
  subdir('bench')
endif
