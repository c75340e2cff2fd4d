core_sources += files('bounds.c', 'camera.c', 'camera_map.c', 'copy.c', 'coverage.c', 'crop.c',
  'file.c', 'intrinsics.c', 'mask_picture.c', 'masks.c', 'panini.c', 'panorama.c', 'paths.c',
  'points.c', 'pose.c', 'pto_camera.c', 'pto_edit.c', 'pto_keys.c', 'pto_read.c', 'pto_syntax.c',
  'pto_write.c', 'rig.c', 'rotate.c', 'view.c', 'view_map.c', 'view_plane.c')
