core_sources += files('batch.c', 'cpu.c', 'cuda.c', 'cuda_graphs.c', 'device.c', 'driver.c',
  'open.c', 'opencl.c')
