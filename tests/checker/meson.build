checker_sources = files('buffers.c', 'main.c', 'watch.c')
checker_sources += files('demosaic.c', 'edges.c', 'scale.c', 'seams.c', 'stitch.c')

checker = executable('weft-check', checker_sources, dependencies: weft_internal_dep)
test('checker', checker, timeout: 600)
