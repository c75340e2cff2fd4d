calib_sources += files()
