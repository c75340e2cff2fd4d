/* A place in a parsed tree. It knows its own path, so that a message can name it. A value of the
 * wrong kind fails the import, and reads as 0 or as empty. */
#ifndef WEFT_IMPORT_NODE_H
#define WEFT_IMPORT_NODE_H

#include "import/tree.h"

typedef struct Node {
    Importer *importer;
    json_t *json; /* It is NULL if the value is absent or null. */
    char path[104];
} Node;

Node node_get(Node map, const char *key);
Node node_at(Node list, int index);

/* Returns the first if it is present. */
Node node_or(Node first, Node second);

/* The message continues a sentence that starts with the node's path. */
void node_fail(Node node, WeftStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* An absent list has no items. */
int node_count(Node list);

/* These need the value to be present. */
double node_number(Node node);
int node_integer(Node node);
const char *node_text(Node node);

double node_number_or(Node node, double absent);
int node_integer_or(Node node, int absent);
bool node_flag_or(Node node, bool absent);

/* Reads up to `most` numbers, by rows, and returns their count. They may be one number, a list, a
 * list of rows, or the `data` of a matrix of OpenCV or ROS. */
int node_numbers(Node node, double *numbers, int most);
void node_exact_numbers(Node node, double *numbers, int count);

/* Reads [width, height]. */
void node_size(Node node, WeftCamera *camera);

/* Returns whether any of the keys, whose list ends in NULL, has a value other than `neutral`. */
bool node_any_differs(Node map, const char *const *keys, double neutral);

/* Returns the entry of a table whose name is the node's text, or NULL. Each entry starts with its
 * name. With `is_needed`, an unknown name fails the import. */
const void *node_choose(Node node, const void *table, size_t count, size_t size, bool is_needed);
#define NODE_CHOOSE(node, table, is_needed)                                                        \
    node_choose(node, table, sizeof(table) / sizeof *(table), sizeof *(table), is_needed)

#endif
