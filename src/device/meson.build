core_sources += files('cpu.c', 'cuda.c', 'device.c', 'driver.c', 'open.c', 'opencl.c')
