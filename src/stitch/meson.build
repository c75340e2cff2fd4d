core_sources += files('bands.c', 'color_gain.c', 'dump.c', 'exposure.c', 'faces.c', 'formats.c', 'frame.c',
  'grid.c', 'lens.c', 'light_model.c', 'model.c', 'overlaps.c', 'plan.c', 'relight.c',
  'render_view.c', 'renderer.c', 'scene.c', 'schedule.c', 'seams.c', 'shutter.c', 'sources.c', 'stitcher.c',
  'transparency.c', 'views.c')
core_sources += files('least_squares.c', 'light_probes.c', 'light_samples.c', 'rings.c', 'shading.c')
core_sources += files('levels.c', 'survey.c')
core_sources += files('dump_flow.c', 'parallax.c', 'shading_report.c')
core_sources += files('fusion.c', 'fusion_plan.c', 'shot_align.c', 'shot_warp.c', 'stack_shots.c',
  'stacks.c', 'thumbnail.c')
core_sources += files('mapping.c', 'pixel_map.c')
core_sources += files('absence.c', 'roll_call.c', 'visibility.c')
core_sources += files('nadir.c', 'nadir_texture.c')
core_sources += files('budget.c', 'frame_set.c', 'in_strips.c', 'windows.c')
core_sources += files('fill.c', 'fill_gaps.c', 'fill_outline.c', 'fill_cap.c', 'fill_paint.c',
  'fill_still.c', 'fill_features.c', 'fill_join.c', 'fill_match.c', 'fill_weigh.c')
