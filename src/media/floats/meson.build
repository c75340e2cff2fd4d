media_sources += files('exr.c', 'exr_write.c', 'float_encode.c', 'rgbe.c')
# libvips loads OpenEXR already.
media_libraries += dependency('OpenEXR', version: '>=3.1', include_type: 'system')
