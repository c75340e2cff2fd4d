# Programs for tests/test_devices.py, whose GPU drivers are those of drivers.c.
mock_gpu_dep = declare_dependency(sources: files('drivers.c'), include_directories: private_include,
  link_args: '-Wl,--wrap=driver_load')
executable('weft', weft_main, dependencies: [weft_cli_dep, mock_gpu_dep])
executable('weft-check', objects: checker.extract_all_objects(recursive: false),
  dependencies: [weft_internal_dep, mock_gpu_dep])
executable('job', '../../examples/job.c', dependencies: [weft_job_static_dep, mock_gpu_dep])
