gst_dependencies = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  gst_dependencies += dependency(name, version: '>=1.20', required: get_option('gstreamer'),
    include_type: 'system')
  if not gst_dependencies[-1].found()
    subdir_done()
  endif
endforeach

# Under GStreamer's own prefix the plugin goes where GStreamer looks, which may be a multiarch folder.
gst_folder = get_option('libdir') / 'gstreamer-1.0'
gst_rpath = '$ORIGIN/..'
gst_own_folder = gst_dependencies[0].get_variable('pluginsdir', default_value: '')
gst_prefix = gst_dependencies[0].get_variable('prefix', default_value: '')
if gst_prefix == get_option('prefix') and gst_own_folder.startswith(gst_prefix + '/')
  gst_folder = gst_own_folder
  gst_rpath = '$ORIGIN'
  foreach level : gst_own_folder.replace(gst_prefix + '/', '').split('/')
    gst_rpath = gst_rpath / '..'
  endforeach
  gst_rpath = gst_rpath / get_option('libdir')
endif

shared_module('gstweft',
  files('bus.c', 'caps.c', 'element.c', 'formats.c', 'inputs.c', 'pad.c', 'rig.c', 'settings.c',
    'stitching.c', 'stream.c', 'view.c', '../cli/fail.c',
    have_calibration ? 'calibration.c' : 'without_calibration.c'),
  include_directories: '..', dependencies: [gst_dependencies, weft_import_dep, cc.find_library('m')],
  link_with: have_calibration ? calib_shared : [], gnu_symbol_visibility: 'hidden',
  install: true, install_dir: gst_folder, install_rpath: gst_rpath)
