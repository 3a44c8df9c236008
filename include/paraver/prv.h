/* The text of the .prv file. */
#ifndef NSYS2PRV_PARAVER_PRV_H
#define NSYS2PRV_PARAVER_PRV_H

#include "job/job.h"
#include "report/record.h"

void prv_format_header(const struct job *job, struct buffer *out);

/* The record is in the job's numbers, and its values follow it. */
void prv_format_record(const struct job *job, const struct record *record, struct buffer *out);

#endif
