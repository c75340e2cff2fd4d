media_sources += files('exr.c', 'exr_read.c', 'exr_write.c', 'float_encode.c', 'float_packer.c',
  'float_source.c', 'gamut.c', 'pfm_read.c', 'rgbe.c', 'tiff_read.c')
media_libraries += dependency('OpenEXR', version: '>=3.1', include_type: 'system')
