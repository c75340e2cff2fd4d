calib_sources += files('plane_pose.c', 'pose_fit.c', 'solve_ground.c')
