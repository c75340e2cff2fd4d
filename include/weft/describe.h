/* libweft-job: what weft reads of an input or a project, for a person or a program. */
#ifndef WEFT_DESCRIBE_H
#define WEFT_DESCRIBE_H

#include <weft/media.h>

typedef enum WeftDescribeFormat {
    /* Lines of "key: value". Bytes that are not printable UTF-8 are written as \xNN. */
    WEFT_DESCRIBE_TEXT = 0,
    /* One JSON object. Bytes that are not UTF-8 become U+FFFD. */
    WEFT_DESCRIBE_JSON = 1,
} WeftDescribeFormat;

/* `name` is a project if it is a file of a type that weft_import reads, or has the extension of
 * one. Otherwise it is an input, which is opened with `params` as by weft_reader_open. `device`,
 * `as_stored` and `undeveloped` do not count. A few of its frames are read, but a project's
 * pictures are not opened. docs/info.md lists the keys; later releases add some.
 *
 * Release `text` with weft_free. A file that cannot be read fails the call, but still gets a text
 * with the error and all that is known. After any other failure `text` is NULL. */
WEFT_API WeftStatus weft_describe(const char *name, const WeftReaderParams *params,
                                  WeftDescribeFormat format, char **text, WeftError *error);

#endif
