# A family adds its plain C to core_sources, and the rest to these.
simd_sources = []
gpu_sources = []
foreach family : ['scale', 'convert', 'edges', 'demosaic', 'seam', 'warp', 'bands', 'tiles']
  subdir(family)
endforeach

simd_levels = {
  'x86_64': {
    'avx2': ['-mavx2', '-mbmi', '-mbmi2'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mavx512dq', '-mbmi', '-mbmi2'],
  },
  'aarch64': {'neon': []},
}
simd_libraries = []
foreach level, flags : simd_sources.length() > 0 ? simd_levels.get(host_machine.cpu_family(), {}) : {}
  simd_libraries += static_library('weft_' + level, simd_sources,
    c_args: flags, include_directories: private_include, gnu_symbol_visibility: 'hidden', pic: true,
    override_options: optimized)
endforeach

# A card runs the code of the newest generation that is not newer than itself.
gpu_archs = get_option('gpu_archs')
gpu_card = get_option('gpu_card')
if gpu_card != ''
  gpu_archs = [gpu_archs[0]]
  foreach arch : gpu_card == 'none' ? [] : get_option('gpu_archs')
    if gpu_card.version_compare('>=' + arch)
      gpu_archs = [arch]
    endif
  endforeach
endif
# This is a header and not a flag, so that a change of generations recompiles one C file.
configure_file(output: 'cuda_arch.h', configuration: {'WEFT_OLDEST_CUDA_ARCH': gpu_archs[0]})

embed_options = ['--include', meson.project_source_root() / 'src']
if nvcc.found()
  embed_options += ['--nvcc', nvcc.full_path(), '--archs', ','.join(gpu_archs)]
  embed_options += gpu_card == 'none' ? ['--ptx-only'] : []
endif
embed_gpu = generator(find_program('../../tools/embed_gpu.py'),
  output: '@BASENAME@_gpu.c', depfile: '@BASENAME@_gpu.d',
  arguments: ['@INPUT@', '@OUTPUT@', '@DEPFILE@'] + embed_options)
foreach source : gpu_sources
  core_sources += embed_gpu.process(source)
endforeach
