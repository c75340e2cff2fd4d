#include "import/node.h"

#include "base/error.h"

#include <math.h>
#include <strings.h>

static __attribute__((format(printf, 3, 4))) Node child(Importer *importer, json_t *json,
                                                        const char *format, ...) {
    Node node = {.importer = importer, .json = json_is_null(json) ? NULL : json};
    va_list arguments;
    va_start(arguments, format);
    message_format(node.path, sizeof node.path, format, arguments);
    va_end(arguments);
    return node;
}

Node node_get(Node map, const char *key) {
    return child(map.importer, json_object_get(map.json, key), "%s%s%s", map.path,
                 *map.path ? "." : "", key);
}

Node node_at(Node list, int index) {
    return child(list.importer, json_array_get(list.json, (size_t)index), "%s[%d]", list.path,
                 index);
}

Node node_or(Node first, Node second) {
    return first.json || !second.json ? first : second;
}

void node_fail(Node node, WeftStatus status, const char *format, ...) {
    WeftError cause;
    va_list arguments;
    va_start(arguments, format);
    message_format(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    import_fail(node.importer, status, "`%s` %s", node.path, cause.message);
}

static void need_kind(Node node, bool is_of_kind, const char *kind) {
    if (!node.json)
        node_fail(node, WEFT_ERROR_DATA, "is missing");
    else if (!is_of_kind && json_is_string(node.json))
        node_fail(node, WEFT_ERROR_DATA, "is \"%.40s\", which is not %s",
                  json_string_value(node.json), kind);
    else if (!is_of_kind)
        node_fail(node, WEFT_ERROR_DATA, "is not %s", kind);
}

int node_count(Node list) {
    if (list.json)
        need_kind(list, json_is_array(list.json), "a list");
    return (int)json_array_size(list.json);
}

double node_number(Node node) {
    need_kind(node, json_is_number(node.json), "a number");
    return json_number_value(node.json);
}

int node_integer(Node node) {
    const double number = node_number(node);
    const bool is_whole = number == floor(number) && fabs(number) <= 1e9;
    need_kind(node, is_whole, "a whole number of up to nine digits");
    return is_whole ? (int)number : 0;
}

const char *node_text(Node node) {
    need_kind(node, json_is_string(node.json), "a name");
    return json_is_string(node.json) ? json_string_value(node.json) : "";
}

double node_number_or(Node node, double absent) {
    return node.json ? node_number(node) : absent;
}

int node_integer_or(Node node, int absent) {
    return node.json ? node_integer(node) : absent;
}

bool node_flag_or(Node node, bool absent) {
    return json_is_boolean(node.json) ? json_is_true(node.json) : node_number_or(node, absent) != 0;
}

int node_numbers(Node node, double *numbers, int most) {
    const Node list = json_is_object(node.json) ? node_get(node, "data") : node;
    if (!json_is_array(list.json)) {
        numbers[0] = node_number(list);
        return 1;
    }
    int count = 0;
    for (int index = 0; index < node_count(list) && !import_failed(node.importer); index++) {
        const Node row = node_at(list, index);
        const int columns = (int)json_array_size(row.json);
        for (int column = 0; column < columns || !column; column++) {
            if (count == most) {
                node_fail(node, WEFT_ERROR_DATA, "has more than %d numbers", most);
                return count;
            }
            numbers[count++] = node_number(columns ? node_at(row, column) : row);
        }
    }
    return count;
}

void node_exact_numbers(Node node, double *numbers, int count) {
    memset(numbers, 0, (size_t)count * sizeof *numbers);
    const int found = node_numbers(node, numbers, count);
    if (found != count)
        node_fail(node, WEFT_ERROR_DATA, "has %d numbers, and needs %d", found, count);
}

void node_size(Node node, WeftCamera *camera) {
    double size[2];
    node_exact_numbers(node, size, 2);
    for (int axis = 0; axis < 2; axis++)
        if (size[axis] != floor(size[axis]) || size[axis] < 1 || size[axis] > 1e9) {
            node_fail(node, WEFT_ERROR_DATA, "is not a width and a height in whole pixels");
            return;
        }
    camera->width = (int)size[0];
    camera->height = (int)size[1];
}

bool node_any_differs(Node map, const char *const *keys, double neutral) {
    for (; *keys; keys++) {
        const json_t *value = node_get(map, *keys).json;
        if (value && (!json_is_number(value) || json_number_value(value) != neutral))
            return true;
    }
    return false;
}

const void *node_choose(Node node, const void *table, size_t count, size_t size, bool is_needed) {
    const char *name = node_text(node);
    WeftError known = {0};
    for (size_t index = 0; index < count; index++) {
        const char *const *entry = (const void *)((const char *)table + index * size);
        if (!strcasecmp(*entry, name))
            return entry;
        error_set(&known, WEFT_OK, "%s%s%s", known.message, index ? ", " : "", *entry);
    }
    if (is_needed)
        node_fail(node, WEFT_ERROR_UNSUPPORTED, "is \"%.40s\", and weft reads only %s", name,
                  known.message);
    return NULL;
}
