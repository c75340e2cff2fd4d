#ifndef WEFT_BASE_RAW_EXTENSIONS_H
#define WEFT_BASE_RAW_EXTENSIONS_H

/* The extensions of camera raw files. ".raw" is missing because it means headerless frames. */
#define CAMERA_RAW_EXTENSIONS                                                                      \
    "3fr ari arw bay cap cr2 cr3 crw cs1 dcr dcs dng drf eip erf fff gpr iiq k25 kdc mdc mef mos " \
    "mrw nef nrw orf ori pef pxn qtk raf rdc rw2 rwl sr2 srf srw sti x3f"

#endif
