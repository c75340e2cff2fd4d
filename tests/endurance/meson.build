trials = static_library('trials', 'jobs.c', 'trial.c', dependencies: weft_internal_dep)
wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'aligned_alloc', 'strdup', 'strndup', 'free', 'driver_load']
  wrapped += '-Wl,--wrap=' + name
endforeach
allocations = executable('weft-allocations', 'allocations.c', 'driver_calls.c', 'host_calls.c',
  'ledger.c', link_with: trials, link_args: wrapped, dependencies: weft_internal_dep)
threads = executable('weft-threads', 'lifetimes.c', 'threads.c', link_with: trials,
  dependencies: weft_internal_dep)

test('allocations on cpu', allocations, args: 'cpu', timeout: 600)
test('allocations on opencl', allocations, args: 'opencl', suite: 'plain', timeout: 600)
test('threads', threads, args: 'cpu', timeout: 300)
test('lifetimes on opencl', threads, args: ['opencl', 'lifetimes'], suite: 'plain', timeout: 300)
test('rounds', executable('weft-rounds', 'rounds.c', link_with: trials,
  dependencies: weft_internal_dep), suite: 'plain', timeout: 300)
