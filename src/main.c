/* nsys2prv-mpi: Nsight Systems reports to one Paraver trace. docs/architecture.md has the map. */
#include "agree/agree.h"
#include "base/files.h"
#include "base/pulse.h"
#include "cli/run.h"
#include "store/h5.h"

#include <stdio.h>

static bool convert(struct run *run)
{
    const struct team *team = &run->team;
    const struct options *options = &run->options;
    struct job *job = &run->job;
    struct error *error = &run->error;

    /* clang-format off */
    return output_prepare(&run->output, team, options, error) == 0 &&
           plan_make(&run->plan, team, options, error) == 0 &&
           run_stage_inputs(run) == 0 &&
           agree_on_job(team, options->inputs, run->stage_paths, options->input_count, job, error) == 0 &&
           agree_on_clocks(team, job, error) == 0 &&
           agree_on_names(team, job, &run->names, error) == 0 &&
           run_write_trace(run) == 0 &&
           run_describe(run) == 0;
    /* clang-format on */
}

static void serve_request(struct run *run)
{
    bool speaks = team_leads(&run->team);
    if (run->options.request == REQUEST_CONVERT) {
        progress_start(&run->progress, &run->team);
        bool converted = convert(run);
        progress_stop(&run->progress);
        if (converted && speaks)
            run_print_closing(run);
    } else if (speaks) {
        fputs(run->options.request == REQUEST_HELP ? OPTIONS_HELP
                                                   : "nsys2prv-mpi " NSYS2PRV_VERSION "\n",
              stdout);
    }
}

static void clean_up(struct run *run)
{
    if (run->scratch_folder != NULL)
        folder_remove(run->scratch_folder);
    team_barrier(&run->team); /* the scratch folders may lie in the draft folder */
    if (team_leads(&run->team) && run->output.draft_folder != NULL)
        folder_remove(run->output.draft_folder);

    for (size_t i = 0; run->stage_paths != NULL && i < run->options.input_count; i++)
        free(run->stage_paths[i]);
    free(run->stage_paths);
    free(run->scratch_folder);
    numbered_names_free(&run->names);
    job_free(&run->job);
    plan_free(&run->plan);
    output_free(&run->output);
}

/* With no memory, a rank cannot reach the next point at which ranks agree. */
static void abort_run(void *context)
{
    struct run *run = context;
    if (run->scratch_folder != NULL)
        folder_remove(run->scratch_folder);
    if (run->output.draft_folder != NULL)
        folder_remove(run->output.draft_folder);
    MPI_Abort(run->team.communicator, STATUS_INTERNAL);
}

int main(int count, char **arguments)
{
    MPI_Init(&count, &arguments);
    static struct run run;
    run.team = team_of(MPI_COMM_WORLD);
    memory_on_exhaustion(abort_run, &run);
    json_set_alloc_funcs(memory_allocate, free);
    pulse_catch_signals();
    h5_initialize();

    /* Every rank has the same arguments, and so comes to the same verdict. */
    bool silent = !team_leads(&run.team);
    if (options_parse(&run.options, count, arguments, &run.error) == 0 &&
        (run.options.request != REQUEST_CONVERT ||
         team_check_launch(&run.team, &silent, &run.error) == 0))
        serve_request(&run);
    if (failed(&run.error) && !silent)
        fprintf(stderr, "nsys2prv-mpi: error: %s\n", run.error.message);

    clean_up(&run);
    fflush(stdout); /* a launcher may end the job as soon as one rank has exited */
    MPI_Finalize();
    return (int)run.error.status;
}
