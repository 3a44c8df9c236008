/* The order of reports, tasks and nodes. */
#include "job/steps.h"

#include <inttypes.h>
#include <string.h>

struct candidate {
    struct task task;
    const char *host;
    uint32_t process;
};

/* Processes with a rank come first. */
static int compare_processes(const struct process *a, const struct process *b)
{
    int order = COMPARE((uint64_t)a->rank, (uint64_t)b->rank);
    return order != 0 ? order : COMPARE(a->id, b->id);
}

static struct process first_process(const struct report *report)
{
    struct process first = {INT64_MAX, NO_RANK};
    for (size_t i = 0; i < report->processes.count; i++) {
        if (compare_processes(&report->processes.items[i], &first) < 0)
            first = report->processes.items[i];
    }
    return first;
}

static int compare_contents(const struct report *a, const struct report *b)
{
    struct process first_a = first_process(a);
    struct process first_b = first_process(b);
    int order = COMPARE((uint64_t)first_a.rank, (uint64_t)first_b.rank);
    if (order == 0)
        order = strcmp(a->host, b->host);
    if (order == 0)
        order = COMPARE(first_a.id, first_b.id);
    if (order == 0)
        order = COMPARE(a->wall_start, b->wall_start);
    return order != 0 ? order : COMPARE(a->digest, b->digest);
}

/* Paths decide only between empty reports, whose order shows in the summary alone. */
static int compare_reports(const void *first, const void *second)
{
    const struct job_report *a = first;
    const struct job_report *b = second;
    int order = compare_contents(&a->report, &b->report);
    return order != 0 ? order : strcmp(a->path, b->path);
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first;
    const struct candidate *b = second;
    int order = COMPARE((uint64_t)a->task.rank, (uint64_t)b->task.rank);
    if (order == 0)
        order = strcmp(a->host, b->host);
    if (order == 0)
        order = COMPARE(a->task.pid, b->task.pid);
    if (order == 0)
        order = COMPARE(a->task.report, b->task.report);
    return order != 0 ? order : COMPARE(a->process, b->process);
}

/* A 2020 export lacks the host and the start that a newer export of the same report has. */
static bool same_recording(const struct report *a, const struct report *b)
{
    if (a->digest != b->digest || a->processes.count == 0)
        return false;
    struct process first_a = first_process(a);
    struct process first_b = first_process(b);
    return compare_processes(&first_a, &first_b) == 0 &&
           (a->host[0] == '\0' || b->host[0] == '\0' || strcmp(a->host, b->host) == 0) &&
           (a->wall_start == NO_TIME || b->wall_start == NO_TIME || a->wall_start == b->wall_start);
}

static int refuse_copies(const struct job *job, struct error *error)
{
    const struct job_report *reports = job->reports.items;
    for (size_t i = 1; i < job->reports.count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (same_recording(&reports[j].report, &reports[i].report))
                return fail(error, STATUS_INPUT,
                            "%s and %s hold the same recording. Give it once: a report or its "
                            "export, not both.",
                            reports[j].path, reports[i].path);
        }
    }
    return 0;
}

/* Processes that each start MPI alone, as under torchrun with mpi4py, all say rank 0. */
static void forget_ranks_of_lone_processes(struct job *job)
{
    for (size_t i = 0; job->reports.count > 1 && i < job->reports.count; i++) {
        struct report *report = &job->reports.items[i].report;
        for (size_t j = 0; report->world_size == 1 && j < report->processes.count; j++)
            report->processes.items[j].rank = NO_RANK;
    }
}

/* One report may repeat a rank: nsys may have watched a script that ran mpiexec twice. */
static int refuse_repeated_ranks(const struct job *job, struct error *error)
{
    for (size_t i = 1; i < job->tasks.count; i++) {
        const struct task *a = &job->tasks.items[i - 1];
        const struct task *b = &job->tasks.items[i];
        if (a->rank != NO_RANK && a->rank == b->rank && a->report != b->report)
            return fail(error, STATUS_INPUT,
                        "%s and %s both hold MPI rank %" PRId64 ", so they are not parts of one "
                        "capture. Convert each run by itself.",
                        job->reports.items[a->report].path, job->reports.items[b->report].path,
                        a->rank);
    }
    return 0;
}

/* Nodes are numbered in the order of their first tasks. */
static void add_task(struct job *job, const struct candidate *candidate, struct dictionary *hosts)
{
    struct task task = candidate->task;
    const char *name = candidate->host[0] != '\0' ? candidate->host : "unknown";
    task.node = dictionary_add(hosts, name, strlen(name));
    if (task.node == job->nodes.count)
        array_push(&job->nodes, (struct node){.name = name});

    struct job_report *member = &job->reports.items[task.report];
    member->node = task.node;
    member->task_of[candidate->process] = (uint32_t)job->tasks.count;
    array_push(&job->tasks, task);
}

int job_number_tasks(struct job *job, struct error *error)
{
    forget_ranks_of_lone_processes(job);
    array_sort(&job->reports, compare_reports);
    if (refuse_copies(job, error) < 0)
        return -1;

    ARRAY(struct candidate) candidates = {0};
    for (uint32_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        member->node = NO_INDEX;
        member->task_of = memory_zeroed(member->report.processes.count, sizeof *member->task_of);
        for (uint32_t j = 0; j < member->report.processes.count; j++) {
            const struct process *process = &member->report.processes.items[j];
            struct task task = {.report = i, .rank = process->rank, .pid = low_id_of(process->id)};
            array_push(&candidates, (struct candidate){task, member->report.host, j});
        }
    }
    array_sort(&candidates, compare_candidates);

    struct dictionary hosts = {0};
    for (size_t i = 0; i < candidates.count; i++)
        add_task(job, &candidates.items[i], &hosts);
    dictionary_free(&hosts);
    array_free(&candidates);
    return refuse_repeated_ranks(job, error);
}
