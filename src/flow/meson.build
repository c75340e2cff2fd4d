core_sources += files('field.c', 'flow.c', 'geometry.c', 'pairs.c', 'shares.c', 'strips.c')
