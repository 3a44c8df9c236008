#include "paraver/row.h"

#include <inttypes.h>

static void format_machine(const struct job *job, struct buffer *out)
{
    buffer_printf(out, "LEVEL CPU SIZE %zu\n", job->rows.count);
    for (size_t i = 0; i < job->nodes.count; i++) {
        for (uint32_t cpu = 1; cpu <= job->nodes.items[i].cpu_count; cpu++)
            buffer_printf(out, "%" PRIu32 ".%s\n", cpu, job->nodes.items[i].name);
    }
    buffer_printf(out, "\nLEVEL NODE SIZE %zu\n", job->nodes.count);
    for (size_t i = 0; i < job->nodes.count; i++)
        buffer_printf(out, "%s\n", job->nodes.items[i].name);
}

static void format_tasks(const struct job *job, struct buffer *out)
{
    buffer_printf(out, "\nLEVEL TASK SIZE %zu\n", job->tasks.count);
    for (size_t i = 0; i < job->tasks.count; i++) {
        const struct task *task = &job->tasks.items[i];
        if (task->rank != NO_RANK)
            buffer_printf(out, "Rank %" PRId64 "\n", task->rank);
        else
            buffer_printf(out, "Process %" PRIu32 "\n", task->pid);
    }
}

/* BasicAnalysis tells streams from threads by these labels. */
static void format_rows(const struct job *job, struct buffer *out)
{
    buffer_printf(out, "\nLEVEL THREAD SIZE %zu\n", job->rows.count);
    for (size_t i = 0; i < job->rows.count; i++) {
        const struct job_row *row = &job->rows.items[i];
        if (row->kind == ROW_STREAM)
            buffer_printf(out, "CUDA-D%" PRId64 ".S%" PRIu32 "\n", job->gpus.items[row->gpu].number,
                          row->id);
        else
            buffer_printf(out, "THREAD 1.%" PRIu32 ".%" PRIu32 "\n", row->task + 1, row->thread);
    }
}

void row_format_file(const struct job *job, struct buffer *out)
{
    format_machine(job, out);
    format_tasks(job, out);
    format_rows(job, out);
}
