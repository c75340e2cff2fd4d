media_sources += files('camera_file.c', 'findings.c', 'formats.c', 'partner.c', 'protobuf.c',
  'telemetry.c')
media_sources += files('insta360.c', 'insta360_lenses.c', 'insta360_motion.c', 'insta360_trailer.c')
media_sources += files('camm.c', 'circles.c', 'dji.c', 'fusion.c', 'gear360.c', 'gopro.c', 'gpmf.c',
  'gopro_max.c', 'maker_note.c', 'theta.c')
