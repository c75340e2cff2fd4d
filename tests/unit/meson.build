cmocka = dependency('cmocka', required: false)

foreach name, suite : cmocka.found() ? {'api': [], 'batches': [], 'lenses': [], 'many_cameras': [],
                                        'device': 'devices', 'stitcher': 'devices',
                                        'strips': 'devices'} : {}
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
    dependencies: [weft_internal_dep, cmocka]), suite: suite, timeout: 300)
endforeach
test('surfaces', executable('test_surfaces', 'test_surfaces.c', dependencies: weft_internal_dep),
  suite: 'plain', timeout: 300)
if can_delay_load
  test('delay_load', executable('test_delay_load', 'test_delay_load.c', delay_load_source,
    include_directories: '../../cli', dependencies: system_libraries,
    override_options: 'b_lto=false'))
endif
if cmocka.found()
  test('views', executable('test_views', 'test_views.c', '../hashes/scene.c',
    dependencies: [weft_static_dep, cmocka]), suite: 'plain', timeout: 300)
  test('mapping', executable('test_mapping', 'test_mapping.c', '../hashes/scene.c',
    dependencies: [weft_internal_dep, cmocka]), suite: 'devices', timeout: 300)
  test('media', executable('test_media', 'test_media.c',
    dependencies: [weft_media_static_dep, cmocka]), suite: 'devices', timeout: 300)
  # Its other cases need files, so tests/test_job.py runs them.
  test('job', executable('test_job', 'test_job.c', dependencies: [weft_job_static_dep, cmocka]),
    args: ['null_is_refused', 'cpu'])
  foreach name : ['gyro', 'motion_file', 'path', 'resolution', 'tracker', 'verticals']
    test(name, executable('test_' + name, 'test_@0@.c'.format(name),
      include_directories: private_include, dependencies: [weft_job_static_dep, cmocka]))
  endforeach
endif
if cmocka.found()
  test('null', executable('test_null', 'test_null.c',
    c_args: '-DWITH_CALIBRATION=@0@'.format(is_variable('weft_calib_static_dep') ? 1 : 0),
    dependencies: [get_variable('weft_calib_static_dep', []), weft_import_static_dep, cmocka]))
endif
if cmocka.found() and is_variable('weft_calib_static_dep')
  test('panorama', executable('test_panorama', 'test_panorama.c',
    dependencies: [weft_calib_static_dep, cmocka]), timeout: 300)
  foreach name : ['assemble', 'sift']
    test(name, executable('test_' + name, 'test_@0@.c'.format(name),
      include_directories: private_include, dependencies: [weft_calib_static_dep, cmocka]))
  endforeach
endif
if cmocka.found()
  test('headroom', executable('test_headroom', 'test_headroom.c',
    dependencies: [weft_internal_dep, cmocka]), suite: 'devices', timeout: 300)
endif
if cmocka.found()
  test('fusion', executable('test_fusion', 'test_fusion.c',
    dependencies: [weft_internal_dep, cmocka]), suite: 'devices', timeout: 300)
endif
if cmocka.found()
  test('bottom_up', executable('test_bottom_up', 'test_bottom_up.c',
    dependencies: [weft_media_static_dep, cmocka]), suite: 'devices', timeout: 300)
  test('mipi', executable('test_mipi', 'test_mipi.c',
    dependencies: [weft_static_dep, cmocka]), suite: 'devices', timeout: 300)
endif
if cmocka.found() and have_vips
  test('rows', executable('test_rows', 'test_rows.c', include_directories: private_include,
    dependencies: [weft_media_static_dep, vips, cmocka]), timeout: 300)
endif
