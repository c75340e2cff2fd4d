checker_sources = files('buffers.c', 'main.c', 'watch.c')
checker_sources += files('demosaic.c', 'edges.c', 'scale.c', 'seams.c', 'stitch.c')

checker = executable('weft-check', checker_sources, dependencies: weft_internal_dep)
# It runs first and alone, so that later tests find the OpenCL kernels in the driver's cache.
test('checker', checker, args: ['--rounds', '50'], suite: 'plain', priority: 1, is_parallel: false,
  timeout: 1800)
