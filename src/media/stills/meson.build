media_sources += files('bytes.c', 'embed.c', 'exif.c', 'exif_write.c', 'extract.c', 'heif.c', 'iptc.c',
  'profile.c', 'profile_choice.c', 'recolor.c', 'still_encode.c', 'still_source.c', 'stills.c', 'tag_text.c', 'tags.c',
  'tiff.c', 'xmp_read.c', 'xmp_write.c')
media_libraries += [vips, dependency('lcms2'), dependency('libxml-2.0', include_type: 'system'),
  dependency('libjpeg'), dependency('zlib')]
media_sources += files('matrix_shaper.c', 'output_profile.c')
media_sources += files('deep_zoom.c', 'jpeg_write.c', 'output_tags.c', 'png_write.c', 'strips.c',
  'tiff_builder.c', 'tiff_compress.c', 'tiff_pyramid.c', 'tiff_tags.c', 'tiff_write.c',
  'tile_folder.c', 'vips_stream.c')
