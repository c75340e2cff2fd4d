# Each is a libFuzzer target, NAME.c. `make fuzz` builds them with clang, and runs them.
foreach name : ['csv', 'import', 'options', 'pto', 'raw']
  executable('fuzz-' + name, name + '.c', dependencies: weft_cli_dep,
    include_directories: private_include,
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
