/* The reader of each format. It sets the importer's info, and fills its rig and that rig's view. */
#ifndef WEFT_IMPORT_READERS_H
#define WEFT_IMPORT_READERS_H

#include "import/node.h"

/* These return false if the tree is not of their format. */
bool kalibr_read(Node root);
bool basalt_read(Node root);
bool gyroflow_read(Node root);
bool opencv_read(Node root);
bool ptgui_json_read(Node root);
bool videostitch_read(Node root);

void ocamcalib_read(Importer *importer, const char *text);
void ptgui_text_read(Importer *importer, const char *text);

#endif
