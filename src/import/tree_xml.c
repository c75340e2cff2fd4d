/* OpenCV's XML: an element holds named elements, a list of elements named `_`, or words. */
#include "import/tree.h"

#include <libxml/parser.h>
#include <string.h>

static json_t *read_words(Importer *importer, xmlNode *element) {
    char *text = import_need_memory(importer, xmlNodeGetContent(element)), *rest = text;
    json_t *list = import_need_memory(importer, json_array());
    for (const char *word; !import_failed(importer) && (word = strsep(&rest, " \t\r\n\""));)
        if (*word)
            tree_add_item(importer, list, tree_scalar(importer, word));
    xmlFree(text);
    if (json_array_size(list) != 1)
        return list;
    json_t *only = json_incref(json_array_get(list, 0));
    json_decref(list);
    return only;
}

/* libxml2 limits the depth to 256. */
static json_t *read_element(Importer *importer, xmlNode *element) {
    xmlNode *child = xmlFirstElementChild(element);
    if (!child)
        return read_words(importer, element);
    const bool is_list = !strcmp((const char *)child->name, "_");
    json_t *node = import_need_memory(importer, is_list ? json_array() : json_object());
    for (; child && !import_failed(importer); child = xmlNextElementSibling(child)) {
        json_t *value = read_element(importer, child);
        if (is_list)
            tree_add_item(importer, node, value);
        else
            tree_add_entry(importer, node, (const char *)child->name, value, xmlGetLineNo(child));
    }
    return node;
}

json_t *tree_from_xml(Importer *importer, char *text) {
    /* Entities are declared there, and a few of them can expand to gigabytes. */
    if (strstr(text, "<!DOCTYPE")) {
        import_fail(importer, WEFT_ERROR_DATA, "it has a DOCTYPE, so it is not OpenCV's XML");
        return NULL;
    }
    tree_mend_encoding(text);
    text += strspn(text, " \t\r\n");
    xmlInitParser();
    xmlParserCtxt *parser = import_need_memory(importer, xmlNewParserCtxt());
    if (!parser)
        return NULL;
    xmlDoc *document = xmlCtxtReadMemory(parser, text, (int)strlen(text), NULL, "UTF-8",
                                         XML_PARSE_NONET | XML_PARSE_IGNORE_ENC |
                                             XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    xmlNode *top = xmlDocGetRootElement(document);
    json_t *root = top ? read_element(importer, top) : NULL;
    if (!top) {
        const xmlError *error = xmlCtxtGetLastError(parser);
        const char *cause = error && error->message ? error->message : "it is empty";
        import_fail(importer, WEFT_ERROR_DATA, "line %d: it is not valid XML: %.*s",
                    error ? error->line : 1, (int)strcspn(cause, "\n"), cause);
    }
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    return root;
}
