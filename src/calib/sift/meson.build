calib_sources += files('descriptor.c', 'gradients.c', 'keypoints.c', 'scale_space.c')
