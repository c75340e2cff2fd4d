executable('edges-ladder', 'main.c', 'npp.c', 'rungs.c',
  embed_gpu.process('classic.gpu', 'beyond.gpu'), dependencies: [weft_internal_dep, npp_dep])
