/* Takes the place of formats.c in a build without the feature `import`. */
#include "import/formats.h"

void formats_import(Importer *importer, Syntax syntax, char *text) {
    (void)syntax;
    (void)text;
    import_fail(importer, WEFT_ERROR_UNSUPPORTED,
                "it is not a Hugin project, and this build lacks the feature `import`, which reads "
                "other tools' files");
}
