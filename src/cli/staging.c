/* The work that each rank does alone. */
#include "base/files.h"
#include "base/pulse.h"
#include "cli/kept.h"
#include "cli/run.h"
#include "source/nsys.h"
#include "stage/seal.h"
#include "translate/translate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* By default it lies beside the output, as $TMPDIR on compute nodes is often small, and in RAM. */
static int make_scratch_folder(struct run *run)
{
    const char *chosen = run->options.stage_dir;
    const char *parent = chosen != NULL ? chosen : run->output.draft_folder;
    char *prefix = format_string("%s/nsys2prv-mpi.%d.", parent, run->team.rank);
    if (chosen == NULL || folder_make(chosen) == 0)
        run->scratch_folder = folder_make_unique(prefix);
    if (run->scratch_folder == NULL)
        error_set(&run->error, STATUS_STORAGE, "%s: cannot make a scratch folder there: %s. %s",
                  parent, strerror(errno),
                  chosen != NULL
                      ? "Choose a folder that you may write to with --stage-dir."
                      : "The output's folder must have room, and be seen by every node.");
    free(prefix);
    return run->scratch_folder != NULL ? 0 : -1;
}

static int translate(struct run *run, size_t input, const char *export_path, const char *stage_path)
{
    /* A stage that is kept holds everything, so that later conversions can choose. */
    struct choices choices = run->options.choices;
    if (run->plan.kept_paths[input] != NULL) {
        choices.subjects = 0;
        choices.thread_names = true;
    }
    /* -f must find its range, though --trace may leave NVTX out of the trace. */
    if (choices.subjects != 0 && choices.cuts.range.name != NULL &&
        choices_add_subjects(&choices, "nvtx", &run->error) < 0)
        return -1;
    struct database database;
    int result = database_open(&database, export_path, run->plan.paths[input], &run->error);
    if (result == 0)
        result = translate_export(&database, &run->plan.inputs[input], &choices, stage_path,
                                  (struct scratch){run->scratch_folder, run->options.memory});
    database_close(&database);
    return result;
}

static int stage_export(struct run *run, size_t input, const char *export_path)
{
    const char *stage_path = run->stage_paths[input];
    if (run->plan.kept_paths[input] == NULL)
        return translate(run, input, export_path, stage_path);
    char *draft = format_string("%s.partial", stage_path);
    bool kept = translate(run, input, export_path, draft) == 0 &&
                kept_publish(draft, stage_path, &run->error) == 0;
    remove(draft);
    free(draft);
    return kept ? 0 : -1;
}

static int fall_back_on_report(struct run *run, size_t input)
{
    struct plan *plan = &run->plan;
    if (plan->paths[input] == NULL)
        return kept_refuse_damaged(plan->kept_paths[input], &run->error);
    if (input_probe(&plan->inputs[input], plan->paths[input], &run->error) == 0 &&
        plan->inputs[input].kind == INPUT_REPORT && plan->nsys == NULL)
        plan->nsys = nsys_find(run->options.nsys, plan->paths[input], &run->error);
    return failed(&run->error) ? -1 : 0;
}

static int stage_input(struct run *run, size_t input)
{
    if (pulse(&run->error) < 0 || (run->scratch_folder == NULL && make_scratch_folder(run) < 0))
        return -1;
    const char *path = run->plan.paths[input];
    const char *kept = run->plan.kept_paths[input];
    run->stage_paths[input] = kept != NULL
                                  ? memory_copy_string(kept)
                                  : format_string("%s/stage-%zu.h5", run->scratch_folder, input);
    if (run->plan.inputs[input].kind == INPUT_STAGE) {
        if (stage_is_intact(kept))
            return 0;
        if (fall_back_on_report(run, input) < 0)
            return -1;
    }
    if (run->plan.inputs[input].kind == INPUT_EXPORT)
        return stage_export(run, input, path);

    char *export_path = format_string("%s/export-%zu.sqlite", run->scratch_folder, input);
    timing_close_phase(&run->timing, PHASE_TRANSLATE);
    int result =
        nsys_export(run->plan.nsys, path, &run->plan.inputs[input], export_path, &run->error);
    timing_close_phase(&run->timing, PHASE_EXPORT);
    if (result == 0)
        result = stage_export(run, input, export_path);
    remove(export_path);
    free(export_path);
    return result;
}

int run_stage_inputs(struct run *run)
{
    size_t count = run->plan.count;
    run->stage_paths = memory_zeroed(count, sizeof(char *));
    progress_phase(&run->progress, "converting", (int64_t)count, "reports");

    bool well = true;
    for (size_t i = 0; i < count; i++) {
        if (run->plan.owners[i] == run->team.rank) {
            well = well && stage_input(run, i) == 0;
            progress_count_one(&run->progress);
        }
    }
    progress_await(&run->progress);
    return team_agree(&run->team, &run->error);
}
