vips = [dependency('vips', version: '>=8.12', required: get_option('vips'), include_type: 'system'),
        dependency('libtiff-4', version: '>=4.5', required: get_option('vips'))]
have_vips = vips[0].found() and vips[1].found()

media_sources = files('chunks.c', 'color_match.c', 'disk_sync.c', 'file_type.c',
  'frame.c', 'headerless_sink.c', 'headerless_source.c', 'headerless_text.c',
  'metadata.c', 'mosaic.c', 'names.c', 'numbered_sink.c', 'output_kind.c', 'pixels.c',
  'pnm_source.c', 'prefetcher.c', 'reader.c', 'report.c', 'sequence.c', 'sliced_reader.c',
  'source.c', 'sphere.c', 'still_losses.c', 'still_sink.c', 'tag_origin.c', 'tiff_directory.c',
  'timeline.c', 'timeline_input.c', 'writer.c')
media_sources += files('chapters.c', 'pnm_write.c', 'row_queue.c', 'row_stream.c', 'scratch_file.c')
subdir('telemetry')
media_libraries = system_libraries
slow_to_load = have_vips ? [vips[0]] : []
media_arguments = ['-DWEFT_HAVE_VIPS=@0@'.format(have_vips ? 1 : 0)]

if have_vips
  subdir('stills')
  subdir('floats')
  subdir('web')
else
  media_sources += files('without_vips.c')
endif

ffmpeg = [dependency('libavformat', version: '>=59.27', required: get_option('ffmpeg'))]
have_ffmpeg = ffmpeg[0].found()
ffmpeg_linked = ffmpeg
foreach name : ['libavcodec', 'libavdevice', 'libavfilter', 'libavutil', 'libswresample', 'libswscale']
  part = dependency(name, required: get_option('ffmpeg'))
  have_ffmpeg = have_ffmpeg and part.found()
  # These are loaded only for a camera, and for interlaced video.
  is_loaded_late = name in ['libavdevice', 'libavfilter']
  ffmpeg += is_loaded_late ? part.partial_dependency(compile_args: true) : part
  ffmpeg_linked += is_loaded_late ? [] : part
endforeach
if have_ffmpeg
  subdir('video')
  media_libraries += [ffmpeg, dependency('ffnvcodec', required: false)]
  slow_to_load += ffmpeg_linked
else
  media_sources += files('without_ffmpeg.c')
endif

libraw = dependency('libraw_r', required: get_option('libraw'), include_type: 'system')
media_sources += files('camera_color.c', 'camera_raw.c')
media_arguments += '-DWEFT_HAVE_LIBRAW=@0@'.format(libraw.found() ? 1 : 0)
if libraw.found()
  media_sources += files('dng_tags.c', 'camera_sensor.c')
  media_libraries += libraw
  slow_to_load += libraw
endif

media_static = static_library('weft-media', media_sources, c_args: media_arguments, pic: true,
  include_directories: private_include, dependencies: media_libraries,
  objects: support_objects, gnu_symbol_visibility: 'hidden', override_options: optimized)
media_shared = shared_library('weft-media', link_whole: media_static,
  dependencies: [weft_dep, media_libraries], version: meson.project_version(), install: true,
  install_rpath: '$ORIGIN')
weft_media_dep = declare_dependency(link_with: media_shared, dependencies: weft_dep)
weft_media_static_dep = declare_dependency(link_with: media_static, dependencies: weft_static_dep)
