/* A name of a kernel, call or range. In stages and between ranks it is one line of text:
 *
 *     LIST <tab> FIXED VALUE, if any <tab> TEXT <newline>
 *
 * so that sorting lines as bytes groups names by list. The line with no text heads its list. */
#ifndef NSYS2PRV_ENCODING_NAME_H
#define NSYS2PRV_ENCODING_NAME_H

#include "base/text.h"

struct name {
    struct slice list;
    uint32_t fixed_value; /* or 0 */
    struct slice text;
};

/* The list and the text must be clean (see text_append_clean). */
void name_append_line(struct buffer *lines, const char *list, uint32_t fixed_value,
                      const char *text);

struct name name_parse(struct slice line);

#endif
