/* The order of the rows: by task; in a task the main thread, other threads, and then streams. */
#include "job/steps.h"

enum { ORDER_FIELDS = 5 };

struct candidate {
    int64_t order[ORDER_FIELDS];
    struct job_row row;
    uint32_t *number; /* where its report keeps its place in the job */
};

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;
    for (size_t i = 0; i < ORDER_FIELDS; i++) {
        if (a->order[i] != b->order[i])
            return COMPARE(a->order[i], b->order[i]);
    }
    return 0;
}

static struct candidate candidate_for(const struct job *job, struct job_report *member,
                                      size_t index)
{
    const struct row *row = &member->report.rows.items[index];
    uint32_t task = member->task_of[row->process];
    uint32_t gpu = row->gpu != NO_INDEX ? member->gpu_of[row->gpu] : NO_INDEX;
    bool is_main_thread = row->id == job->tasks.items[task].pid;
    int64_t group = gpu != NO_INDEX ? job->gpus.items[gpu].number : !is_main_thread;
    return (struct candidate){
        .order = {task, row->kind, group, row->id, row->lane},
        .row = {.kind = row->kind, .task = task, .gpu = gpu, .id = row->id},
        .number = &member->row_of[index],
    };
}

/* Paraver counts CPUs through the whole trace, node by node. */
static void number_cpus(struct job *job)
{
    uint32_t *last_cpu = memory_zeroed(job->nodes.count, sizeof *last_cpu);
    for (size_t i = 1; i < job->nodes.count; i++)
        last_cpu[i] = last_cpu[i - 1] + job->nodes.items[i - 1].cpu_count;
    for (size_t i = 0; i < job->rows.count; i++)
        job->rows.items[i].cpu = ++last_cpu[job->tasks.items[job->rows.items[i].task].node];
    free(last_cpu);
}

void job_number_rows(struct job *job)
{
    ARRAY(struct candidate) candidates = {0};
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        member->row_of = memory_zeroed(member->report.rows.count, sizeof *member->row_of);
        for (size_t j = 0; j < member->report.rows.count; j++)
            array_push(&candidates, candidate_for(job, member, j));
    }
    array_sort(&candidates, compare_candidates);

    for (uint32_t i = 0; i < candidates.count; i++) {
        struct job_row row = candidates.items[i].row;
        struct task *task = &job->tasks.items[row.task];
        row.thread = ++task->row_count;
        job->nodes.items[task->node].cpu_count++;
        *candidates.items[i].number = i;
        array_push(&job->rows, row);
    }
    array_free(&candidates);
    number_cpus(job);
}
