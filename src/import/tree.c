#include "import/tree.h"

#include "base/printable.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* OpenCV writes // comments into its JSON. */
static void blank_comments(char *text) {
    bool in_string = false;
    for (char *at = text; *at; at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && at[0] == '/' && at[1] == '/')
            memset(at, ' ', strcspn(at, "\r\n"));
    }
}

json_t *tree_from_json(Importer *importer, char *text) {
    blank_comments(text);
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        import_fail(importer, WEFT_ERROR_DATA, "line %d: it is not valid JSON: %s", error.line,
                    error.text);
    return root;
}

json_t *tree_scalar(Importer *importer, const char *word) {
    if (!*word || !strcmp(word, "~") || !strcasecmp(word, "null"))
        return json_null();
    if (!strcasecmp(word, "true") || !strcasecmp(word, "false"))
        return json_boolean(!strcasecmp(word, "true"));
    char *end;
    const double number = strtod(word, &end);
    return import_need_memory(importer, !*end && isfinite(number) ? json_real(number)
                                                                  : json_string_nocheck(word));
}

void tree_add_item(Importer *importer, json_t *list, json_t *value) {
    if (json_array_append_new(list, value))
        import_need_memory(importer, NULL);
}

void tree_add_entry(Importer *importer, json_t *map, const char *key, json_t *value, long line) {
    if (json_object_get(map, key))
        import_fail(importer, WEFT_ERROR_DATA, "line %ld: `%s` is given twice; remove one", line,
                    key);
    if (json_object_set_new_nocheck(map, key, value))
        import_need_memory(importer, NULL);
}

void tree_mend_encoding(char *text) {
    while (*text) {
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (length)
            text += length;
        else
            *text++ = '?';
    }
}
