embed_text = generator(find_program('../../../tools/embed_text.py'), output: '@PLAINNAME@.c',
  arguments: ['@INPUT@', '@OUTPUT@'])
media_sources += files('page.c', 'page_geometry.c', 'page_tiles.c')
media_sources += embed_text.process('page.html', 'page.js')
