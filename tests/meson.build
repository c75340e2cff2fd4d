# `make test` runs every test. CI runs a test in the build with ASan and UBSan, which loads no OpenCL
# driver, unless it is in one of these suites:
#   plain    It needs a GPU driver or the real allocator, so it runs in the ordinary build instead.
#   devices  It has further cases when there is a GPU driver, so it runs in both.
subdir('checker')
subdir('hashes')
subdir('unit')
subdir('fuzz')
subdir('endurance')
subdir('mock_gpu')
