/* nsys2prv-mpi: Nsight Systems reports to one Paraver trace. docs/architecture.md has the map. */
#include "agree/agree.h"
#include "base/files.h"
#include "base/pulse.h"
#include "cli/run.h"
#include "store/h5.h"

#include <stdio.h>

static int plan(struct run *run)
{
    if (output_prepare(&run->output, &run->team, &run->options, &run->error) < 0)
        return -1;
    return plan_make(&run->plan, &run->team, &run->options, &run->error);
}

static int agree(struct run *run)
{
    const struct options *options = &run->options;
    run->job.choices = &options->choices;
    /* A rank with no report has no folder, and nothing to spill. */
    struct scratch scratch = {run->scratch_folder != NULL ? run->scratch_folder : "/nonexistent",
                              options->memory};
    if (agree_on_job(&run->team, run->plan.paths, run->stage_paths, run->plan.count, &run->job,
                     &run->error) < 0)
        return -1;
    if (run->plan.folder_is_input && plan_list_stages(&run->plan, &run->team, &run->error) < 0)
        return -1;
    if (team_leads(&run->team))
        run_print_early_warnings(run);
    if (agree_on_messages_and_clocks(&run->team, &run->job, scratch, &run->error) < 0)
        return -1;
    return agree_on_names(&run->team, &run->job, &run->names, &run->error);
}

static bool convert(struct run *run)
{
    static const struct {
        enum phase phase;
        int (*work)(struct run *run);
    } PHASES[] = {
        {PHASE_PLAN, plan},   {PHASE_TRANSLATE, run_stage_inputs}, /* with the exports */
        {PHASE_AGREE, agree}, {PHASE_MERGE, run_write_trace},      {PHASE_DESCRIBE, run_describe},
    };
    run->timing.phase_started = seconds_now();
    for (size_t i = 0; i < COUNT_OF(PHASES); i++) {
        if (PHASES[i].work(run) < 0)
            return false;
        timing_close_phase(&run->timing, PHASES[i].phase);
    }
    return run_record_timing(run) == 0;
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

    for (size_t i = 0; run->stage_paths != NULL && i < run->plan.count; i++)
        free(run->stage_paths[i]);
    free(run->stage_paths);
    free(run->scratch_folder);
    numbered_names_free(&run->names);
    job_free(&run->job);
    plan_free(&run->plan);
    cuts_free(&run->options.choices.cuts);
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
    memory_initialize(abort_run, &run);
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
