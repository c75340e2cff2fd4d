/* The formats other than Hugin's. */
#ifndef WEFT_IMPORT_FORMATS_H
#define WEFT_IMPORT_FORMATS_H

#include "import/importer.h"

typedef enum Syntax {
    SYNTAX_UNKNOWN,
    SYNTAX_HUGIN,
    SYNTAX_PTGUI,
    SYNTAX_OCAMCALIB,
    SYNTAX_JSON,
    SYNTAX_YAML,
    SYNTAX_XML,
} Syntax;

/* Fills the importer's empty rig, and sets its info. The text has no byte-order mark, and may be
 * changed. */
void formats_import(Importer *importer, Syntax syntax, char *text);

#endif
