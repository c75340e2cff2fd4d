# Each is a libFuzzer target, NAME.c. `make fuzz` builds them with clang, and runs them.
foreach name : ['csv', 'import', 'motion_file', 'options', 'pto', 'raw', 'telemetry']
  executable('fuzz-' + name, name + '.c', dependencies: weft_cli_dep,
    include_directories: private_include,
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
