hashes = executable('weft-hashes', 'main.c', 'scene.c', 'stages.c', 'stitches.c',
  dependencies: weft_static_dep)
stored_hashes = files('hashes.txt')
test('hashes', hashes, args: stored_hashes, suite: 'plain', timeout: 600)
run_target('rewrite-hashes', command: [hashes, '--write', stored_hashes])
