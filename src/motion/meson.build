# These go into libweft-job.
motion_sources = files('rotation.c')
