core_sources += files('camera.c', 'camera_map.c', 'crop.c', 'file.c', 'law.c', 'masks.c', 'paths.c',
  'pto_edit.c', 'pto_keys.c', 'pto_read.c', 'pto_syntax.c', 'pto_write.c', 'rig.c', 'view.c',
  'view_map.c')
