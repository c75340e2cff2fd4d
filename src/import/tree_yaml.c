/* An alias shares its anchor's node, so it costs no memory. It still counts towards the depth,
 * because Jansson frees a tree by recursion. */
#include "base/util.h"
#include "import/lines.h"
#include "import/tree.h"

#include <yaml.h>

enum { MAX_DEPTH = 64, MAX_NODES = 1 << 22 };

typedef struct Yaml {
    Importer *importer;
    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors; /* Each is a list of its node and that node's height. */
    size_t nodes;
    int deepest; /* the greatest depth within the node that is being read */
} Yaml;

static json_t *read_node(Yaml *yaml, int depth);

static long line_of_event(const Yaml *yaml) {
    return (long)yaml->event.start_mark.line + 1;
}

/* Returns false at an event of the type `end`, or after a failure. */
static bool advance(Yaml *yaml, yaml_event_type_t end) {
    if (import_failed(yaml->importer))
        return false;
    const yaml_parser_t *parser = &yaml->parser;
    yaml_event_delete(&yaml->event);
    if (yaml_parser_parse(&yaml->parser, &yaml->event))
        return yaml->event.type != end;
    if (parser->error == YAML_MEMORY_ERROR)
        import_need_memory(yaml->importer, NULL);
    else if (parser->error == YAML_READER_ERROR)
        import_fail(yaml->importer, WEFT_ERROR_DATA, "byte %zu: it is not valid YAML: %s",
                    parser->problem_offset, parser->problem);
    else
        import_fail(yaml->importer, WEFT_ERROR_DATA, "line %zu: it is not valid YAML: %s",
                    parser->problem_mark.line + 1, parser->problem);
    return false;
}

static bool count_nodes(Yaml *yaml, size_t count, int depth) {
    yaml->nodes += count;
    yaml->deepest = MAX(yaml->deepest, depth);
    if (depth > MAX_DEPTH || yaml->nodes > MAX_NODES)
        import_fail(yaml->importer, WEFT_ERROR_LIMIT,
                    "line %ld: it is past the limit of %d values, nested %d deep",
                    line_of_event(yaml), MAX_NODES, MAX_DEPTH);
    return !import_failed(yaml->importer);
}

static json_t *read_alias(Yaml *yaml, int depth) {
    const char *name = (const char *)yaml->event.data.alias.anchor;
    const json_t *anchor = json_object_get(yaml->anchors, name);
    if (!anchor)
        import_fail(yaml->importer, WEFT_ERROR_DATA, "line %ld: *%s refers to no earlier value",
                    line_of_event(yaml), name);
    count_nodes(yaml, 0, depth + (int)json_integer_value(json_array_get(anchor, 1)));
    return json_incref(json_array_get(anchor, 0));
}

static json_t *read_list(Yaml *yaml, int depth) {
    json_t *list = import_need_memory(yaml->importer, json_array());
    while (advance(yaml, YAML_SEQUENCE_END_EVENT))
        tree_add_item(yaml->importer, list, read_node(yaml, depth + 1));
    return list;
}

/* The key `<<` holds a map, or a list of maps, whose entries serve as defaults. */
static void merge_defaults(Yaml *yaml, json_t *map) {
    json_t *merged = json_incref(json_object_get(map, "<<"));
    json_object_del(map, "<<");
    for (size_t index = 0; merged && index < MAX(json_array_size(merged), 1); index++) {
        json_t *defaults = json_is_array(merged) ? json_array_get(merged, index) : merged;
        if (!count_nodes(yaml, 1 + json_object_size(defaults), 0))
            break;
        if (json_object_update_missing(map, defaults))
            import_fail(yaml->importer, WEFT_ERROR_DATA, "line %ld: `<<` holds no map",
                        line_of_event(yaml));
    }
    json_decref(merged);
}

static void read_entries(Yaml *yaml, json_t *map, int depth) {
    while (advance(yaml, YAML_MAPPING_END_EVENT)) {
        const long line = line_of_event(yaml);
        if (yaml->event.type != YAML_SCALAR_EVENT) {
            import_fail(yaml->importer, WEFT_ERROR_DATA, "line %ld: a key is not a word", line);
            return;
        }
        char *key =
            import_need_memory(yaml->importer, strdup((const char *)yaml->event.data.scalar.value));
        if (advance(yaml, YAML_NO_EVENT))
            tree_add_entry(yaml->importer, map, key, read_node(yaml, depth + 1), line);
        free(key);
    }
    merge_defaults(yaml, map);
}

static json_t *read_value(Yaml *yaml, int depth) {
    const yaml_event_t *event = &yaml->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(yaml, depth);
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return read_list(yaml, depth);
    if (event->type == YAML_MAPPING_START_EVENT) {
        json_t *map = import_need_memory(yaml->importer, json_object());
        read_entries(yaml, map, depth);
        return map;
    }
    const char *text = (const char *)event->data.scalar.value;
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE
               ? tree_scalar(yaml->importer, text)
               : import_need_memory(yaml->importer, json_string_nocheck(text));
}

static const char *anchor_of(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

/* Reads the node that starts at the current event. Its anchor counts only from its end, so no node
 * can hold itself. */
static json_t *read_node(Yaml *yaml, int depth) {
    if (!count_nodes(yaml, 1, depth))
        return NULL;
    const char *anchor = anchor_of(&yaml->event);
    char *name = anchor ? import_need_memory(yaml->importer, strdup(anchor)) : NULL;
    const int deepest_before = yaml->deepest;
    yaml->deepest = depth;
    json_t *node = read_value(yaml, depth);
    if (name && json_object_set_new_nocheck(yaml->anchors, name,
                                            json_pack("[Oi]", node, yaml->deepest - depth)))
        import_need_memory(yaml->importer, NULL);
    yaml->deepest = MAX(yaml->deepest, deepest_before);
    free(name);
    return node;
}

/* OpenCV's `%YAML:1.0` is not valid YAML, so it becomes a comment. */
static void hide_version(char *text) {
    for (TextLine line = {.next = text}; text_line_next(&line);)
        if (!strncmp(line.start, "%YAML", 5))
            text[line.start - text] = '#';
}

/* OpenCV appends to a file by starting a new document, so all documents fill one map. */
json_t *tree_from_yaml(Importer *importer, char *text) {
    Yaml yaml = {.importer = importer};
    if (!yaml_parser_initialize(&yaml.parser))
        return import_need_memory(importer, NULL);
    hide_version(text);
    tree_mend_encoding(text);
    yaml_parser_set_input_string(&yaml.parser, (const unsigned char *)text, strlen(text));
    yaml.anchors = import_need_memory(importer, json_object());
    json_t *root = import_need_memory(importer, json_object());
    while (advance(&yaml, YAML_STREAM_END_EVENT)) {
        if (yaml.event.type == YAML_MAPPING_START_EVENT)
            read_entries(&yaml, root, 0);
        else if (yaml.event.type == YAML_SEQUENCE_START_EVENT)
            json_decref(read_node(&yaml, 0));
    }
    json_decref(yaml.anchors);
    yaml_event_delete(&yaml.event);
    yaml_parser_delete(&yaml.parser);
    return root;
}
