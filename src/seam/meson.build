core_sources += files('distance.c', 'finder.c', 'label_map.c', 'layout.c', 'network.c',
  'optimizer.c', 'pairs.c', 'pictures.c', 'pins.c', 'search.c', 'seams.c', 'seams_pictures.c',
  'snapshot.c', 'temporal.c', 'weights.c')
core_sources += files('footprints.c', 'trim.c')
