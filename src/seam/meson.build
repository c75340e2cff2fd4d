core_sources += files('distance.c', 'layout.c', 'moves.c', 'network.c', 'pairs.c', 'pictures.c',
  'pins.c', 'seamer.c', 'seams.c', 'seams_pictures.c', 'search.c', 'shares.c', 'snapshot.c', 'steady.c', 'territory.c')
