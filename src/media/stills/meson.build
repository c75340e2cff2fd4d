media_sources += files('exif.c', 'exif_copy.c', 'still_encode.c', 'still_source.c', 'stills.c',
  'tiff.c')
media_libraries += vips
