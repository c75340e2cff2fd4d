# A family adds its plain C to core_sources, and the rest to these.
simd_sources = []
gpu_sources = []
foreach family : ['scale', 'convert', 'edges', 'demosaic', 'seam', 'warp', 'bands', 'tiles', 'flow',
                  'overlay', 'fill']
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
  if level == 'avx512' and not get_option('avx512')
    continue
  endif
  simd_libraries += static_library('weft_' + level, simd_sources,
    c_args: flags, include_directories: private_include, gnu_symbol_visibility: 'hidden', pic: true,
    override_options: optimized)
endforeach

embed_options = ['--include', meson.project_source_root() / 'src']
oldest_arch = 0
if nvcc.found()
  known_archs = run_command(nvcc, '--list-gpu-arch', check: true).stdout().split()
  foreach arch : known_archs
    number = arch.split('_')[1].to_int()
    oldest_arch = oldest_arch == 0 or number < oldest_arch ? number : oldest_arch
  endforeach

  # Machine code runs only within its generation, and on a Jetson only on the very same chip. Any
  # other card's driver compiles the newest PTX that is not newer than the card.
  gpu_card = get_option('gpu_card')
  machine_archs = []
  card_archs = gpu_card == 'none' ? [] : [gpu_card]
  foreach arch : gpu_card == '' ? get_option('gpu_archs') : card_archs
    if 'compute_' + arch in known_archs
      machine_archs += arch
    else
      warning('this nvcc does not know sm_@0@, so that gets no machine code'.format(arch))
    endif
  endforeach
  # Before sm_61 there are no dot product instructions, which newer cards should not go without.
  ptx_archs = [oldest_arch.to_string()] + (oldest_arch < 61 ? ['61'] : [])
  embed_options += ['--nvcc', nvcc.full_path(), '--machine-code=' + ','.join(machine_archs),
                    '--ptx=' + ','.join(ptx_archs)]
endif
# It is 0 without nvcc. This is a header and not a flag, so that another nvcc recompiles one C file.
configure_file(output: 'cuda_arch.h', configuration: {'WEFT_OLDEST_CUDA_ARCH': oldest_arch})

embed_gpu = generator(find_program('../../tools/embed_gpu.py'),
  output: '@BASENAME@_gpu.c', depfile: '@BASENAME@_gpu.d',
  arguments: ['@INPUT@', '@OUTPUT@', '@DEPFILE@'] + embed_options)
foreach source : gpu_sources
  core_sources += embed_gpu.process(source)
endforeach
