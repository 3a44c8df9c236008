/* The traced job as a whole. Every rank holds the same, worked out from the reports' descriptions
 * with no regard to arguments, file names or the number of ranks. */
#ifndef NSYS2PRV_JOB_JOB_H
#define NSYS2PRV_JOB_JOB_H

#include "clock/fit.h"
#include "clock/map.h"
#include "encoding/choices.h"
#include "report/report.h"

/* A row's samples up to a time are left out, as another report has that stretch. */
struct repeats {
    int64_t until;
    int64_t samples, values; /* counted by the merge */
};

struct job_report {
    struct report report;
    const char *path;
    const char *stage_path; /* NULL unless this rank staged it */
    uint32_t node;          /* NO_INDEX if it has no row */
    int64_t place;          /* among the reports, by a launcher's variable; or NO_RANK */

    /* From the report's own numbers to the job's. */
    uint32_t *task_of, *gpu_of, *port_of, *row_of, *layout_of;
    uint32_t *value_of_name; /* only on the rank that staged it */

    int64_t wall_start; /* exact among the reports of its host; or NO_TIME */
    struct clock_map clock;
    int64_t clipped;         /* events that began before the trace */
    struct repeats *repeats; /* per row */
};

struct node {
    const char *name;
    uint32_t first_task;
    uint32_t cpu_count; /* one CPU for each row, as Extrae has it */
    struct clock_fit clock;
};

struct task {
    uint32_t report, node;
    int64_t rank; /* or NO_RANK */
    uint32_t pid; /* 0 for a task that only holds the metrics of a host */
    uint32_t row_count;
};

struct job_gpu {
    uint32_t node;
    int64_t number; /* on its node */
    const struct gpu *recorded;
    uint32_t user; /* the first task with a stream on it, or NO_INDEX */
    bool has_rows, assumed;
};

struct job_port {
    const struct port *recorded;
    uint32_t node;
};

struct job_row {
    enum row_kind kind;
    uint32_t task, gpu;   /* indices; no GPU for a thread or a port */
    uint32_t id;          /* of the thread or stream; the index of a port */
    uint32_t thread, cpu; /* Paraver's numbers, from 1 */
    const char *name;     /* of a thread, or NULL */
};

struct job {
    const struct choices *choices;
    const char *task_order; /* where ranks come from: "mpi", "nccl" or a variable; or NULL */

    ARRAY(struct job_report) reports;
    ARRAY(struct node) nodes;
    ARRAY(struct task) tasks;
    ARRAY(struct job_gpu) gpus;
    ARRAY(struct job_port) ports;
    ARRAY(struct job_row) rows;

    struct catalog catalog;
    category_set present;    /* whose types are in the .prv */
    category_set declared;   /* whose types are in the .pcf */
    struct dictionary lists; /* the names of the lists, the built-in ones first */

    int64_t wall_origin; /* of the trace's start, or NO_TIME */
    int64_t end_time;
};

/* Orders the reports, and numbers tasks, nodes, GPUs, rows and types. Refuses reports that cannot
 * be one job, or that hold nothing. */
MUST_CHECK int job_assemble(struct job *job, struct error *error);

/* Gives every report its clock map, once the nodes' clocks are fitted. */
void job_set_clocks(struct job *job);

/* Mends the accounts, once the merge has counted the repeats. */
void job_discount_repeated_samples(struct job *job);

void job_free(struct job *job);

#endif
