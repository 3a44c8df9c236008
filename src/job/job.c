#include "job/job.h"

#include "job/steps.h"

static int check_events(const struct job *job, struct error *error)
{
    for (size_t i = 0; i < job->reports.count; i++) {
        if (report_event_count(&job->reports.items[i].report) > 0)
            return 0;
    }
    return fail(error, STATUS_INPUT,
                "%s: no CUDA, MPI or NVTX events in this report%s, so there is nothing to convert. "
                "Check that the program ran, and record with: nsys profile -t cuda,mpi,nvtx",
                job->reports.items[0].path, job->reports.count > 1 ? " or in any other" : "");
}

int job_assemble(struct job *job, struct error *error)
{
    if (check_events(job, error) < 0 || job_number_tasks(job, error) < 0)
        return -1;
    job_number_gpus(job);
    job_number_rows(job);
    job_number_types(job);
    job_share_host_clocks(job);
    return 0;
}

void job_free(struct job *job)
{
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        report_free(&member->report);
        free(member->task_of);
        free(member->gpu_of);
        free(member->row_of);
        free(member->layout_of);
        free(member->value_of_name);
    }
    array_free(&job->reports);
    array_free(&job->nodes);
    array_free(&job->tasks);
    array_free(&job->gpus);
    array_free(&job->rows);
    catalog_free(&job->catalog);
    dictionary_free(&job->lists);
}
