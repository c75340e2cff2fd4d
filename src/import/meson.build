# Without the parsers the library still reads Hugin's projects.
import_parsers = []
have_parsers = true
foreach name : ['jansson', 'yaml-0.1', 'libxml-2.0', 'libpng']
  parser = dependency(name, required: get_option('import'), include_type: 'system')
  import_parsers += parser
  have_parsers = have_parsers and parser.found()
endforeach

import_sources = files('import.c', 'importer.c')
if have_parsers
  import_sources += files('basalt.c', 'canvas.c', 'formats.c', 'gyroflow.c', 'kalibr.c', 'mask.c',
    'node.c', 'ocamcalib.c', 'opencv.c', 'opencv_lens.c', 'panotools.c', 'pose.c', 'ptgui_json.c',
    'ptgui_text.c', 'tree.c', 'tree_xml.c', 'tree_yaml.c', 'videostitch.c')
else
  import_sources += files('without_parsers.c')
endif
import_dependencies = [have_parsers ? import_parsers : [], system_libraries]

import_static = static_library('weft-import', import_sources, objects: support_objects, pic: true,
  include_directories: private_include, dependencies: import_dependencies,
  gnu_symbol_visibility: 'hidden', override_options: optimized)
import_shared = shared_library('weft-import', link_whole: import_static,
  dependencies: [import_dependencies, weft_dep], version: meson.project_version(), install: true,
  install_rpath: '$ORIGIN')
weft_import_dep = declare_dependency(link_with: import_shared, dependencies: weft_dep)
weft_import_static_dep = declare_dependency(link_with: import_static,
  dependencies: [import_dependencies, weft_static_dep])
