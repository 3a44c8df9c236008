/* What a user should know about a trace that was written all the same. */
#ifndef NSYS2PRV_SUMMARY_WARNINGS_H
#define NSYS2PRV_SUMMARY_WARNINGS_H

#include "job/job.h"

/* Appends one line of clean text for each warning. */
void warnings_format(const struct job *job, struct buffer *lines);

#endif
