job_sources += files('batch.c', 'card.c', 'entries.c', 'found_rig.c', 'grouping.c', 'naming.c',
  'photo_runs.c', 'records.c', 'seam_check.c', 'shots.c', 'spread.c', 'survey.c',
  'survey_pixels.c', 'work.c')
