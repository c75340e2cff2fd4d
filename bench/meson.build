npp = []
if nvcc.found()
  cuda_root = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cuda_include = ['-isystem', cuda_root / 'include']
  if cc.has_header('npp.h', args: cuda_include)
    foreach name : ['cudart', 'nppc', 'nppicc', 'nppidei', 'nppif', 'nppig']
      npp += declare_dependency(compile_args: cuda_include,
        dependencies: cc.find_library(name, dirs: cuda_root / 'lib64'))
    endforeach
  endif
endif
npp_dep = declare_dependency(dependencies: npp,
  compile_args: '-DWEFT_HAVE_NPP=@0@'.format(npp.length() > 0 ? 1 : 0))

subdir('ladder')
executable('bench-demosaic', 'demosaic.c', dependencies: weft_internal_dep)
executable('bench-scale', 'scale.c', dependencies: [weft_internal_dep, npp_dep])
executable('bench-stitch', 'stitch.c', dependencies: weft_internal_dep)
executable('bench-decode', 'decode.c', dependencies: weft_media_static_dep)
