/* What a user should know about a trace that was written all the same. */
#ifndef NSYS2PRV_SUMMARY_WARNINGS_H
#define NSYS2PRV_SUMMARY_WARNINGS_H

#include "job/job.h"

/* These append one line of clean text for each. A note is about what was asked for in vain. */
void warnings_format(const struct job *job, struct buffer *lines);

/* The same in three parts: those known before any report is read, those worth knowing before the
 * long work of the merge, and the rest. */
void input_warnings_format(const struct job *job, struct buffer *lines);
void early_warnings_format(const struct job *job, struct buffer *lines);
void late_warnings_format(const struct job *job, struct buffer *lines);

void notes_format(const struct job *job, struct buffer *lines);

#endif
