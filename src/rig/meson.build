core_sources += files('camera.c', 'camera_map.c', 'copy.c', 'crop.c', 'file.c', 'masks.c',
  'paths.c', 'projection.c', 'pto_edit.c', 'pto_keys.c', 'pto_read.c', 'pto_syntax.c',
  'pto_write.c', 'rig.c', 'view.c', 'view_map.c')
core_sources += files('pto_shading.c')
