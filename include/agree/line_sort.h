/* Sorts lines of text as slice_compare() orders them. */
#ifndef NSYS2PRV_AGREE_LINE_SORT_H
#define NSYS2PRV_AGREE_LINE_SORT_H

#include "paraver/pcf.h"

/* No line holds a zero byte. */
void lines_sort(numbered_lines *lines);

#endif
