media_sources += files('ambisonics.c', 'audio_decoder.c', 'audio_encoder.c', 'audio_muxer.c',
  'audio_source.c', 'av.c', 'camera_boxes.c', 'chapter_marks.c', 'data_track.c', 'cuda_frames.c',
  'decoder.c', 'deinterlacer.c', 'demuxer.c', 'demuxer_time.c', 'encoder.c', 'encoding.c',
  'mp4_boxes.c', 'mp4_rewrite.c', 'muxer.c', 'options.c', 'pinned_buffers.c', 'playlist.c',
  'spherical.c', 'stream_clock.c', 'sync.c', 'video_decode.c', 'video_frames.c', 'video_info.c',
  'video_rate.c', 'video_sink.c', 'video_source.c', 'video_tags.c', 'video_tags_mp4.c',
  'video_tags_read.c')
media_sources += files('sound_mixer.c')
