/* OUT.html: one page that needs no network. Its script draws it from data that is put into it. */
#ifndef NSYS2PRV_SUMMARY_PAGE_H
#define NSYS2PRV_SUMMARY_PAGE_H

#include "measure/measures.h"

/* The measures must have an overview. */
void page_format(const struct measures *measures, const json_t *summary, const char *trace_path,
                 struct buffer *out);

#endif
