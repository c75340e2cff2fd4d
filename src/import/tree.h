/* JSON, YAML and XML are all parsed into Jansson's tree. */
#ifndef WEFT_IMPORT_TREE_H
#define WEFT_IMPORT_TREE_H

#include "import/importer.h"

#include <jansson.h>

/* Each may change the text. The caller releases the result, even after a failure. Parts of a YAML
 * tree may be shared many times over, so a walk through all of it could take for ever. */
json_t *tree_from_json(Importer *importer, char *text);
json_t *tree_from_yaml(Importer *importer, char *text);
json_t *tree_from_xml(Importer *importer, char *text);

/* Makes a number, a truth value, null or else a string of a word that has no quotes. */
json_t *tree_scalar(Importer *importer, const char *word);

/* These take over the value, which may be NULL after a failure. */
void tree_add_item(Importer *importer, json_t *list, json_t *value);
void tree_add_entry(Importer *importer, json_t *map, const char *key, json_t *value, long line);

/* Replaces the bytes that are not UTF-8, which comments in other encodings have. */
void tree_mend_encoding(char *text);

#endif
