#include "summary/nvprof.h"

#include "base/text.h"
#include "summary/amounts.h"

#include <inttypes.h>
#include <string.h>

/* One line for the worst device. */
void nvprof_format_warnings(const struct job *job, struct buffer *lines)
{
    struct gpu_shift worst = {0};
    const char *path = NULL;
    size_t count = 0;
    for (size_t i = 0; i < job->reports.count; i++) {
        const struct nvprof_findings *findings = &job->reports.items[i].report.nvprof;
        count += findings->gpu_shifts.count;
        for (size_t j = 0; j < findings->gpu_shifts.count; j++) {
            if (llabs(findings->gpu_shifts.items[j].shift) > llabs(worst.shift)) {
                worst = findings->gpu_shifts.items[j];
                path = job->reports.items[i].path;
            }
        }
    }
    if (path == NULL)
        return;
    text_append_clean(lines, path, strlen(path));
    buffer_printf(lines, ": nvprof put the work of GPU %" PRId64 " on a wrong clock, ",
                  worst.device);
    put_time(lines, llabs(worst.shift));
    buffer_printf(lines, " %s. It was moved to follow its launches",
                  worst.shift < 0 ? "late" : "early");
    if (count > 1)
        buffer_printf(lines, "; likewise for %zu more, which the summary lists", count - 1);
    buffer_printf(lines, ".\n");
}

static void format_assumption(struct buffer *lines, const char *lack, size_t files,
                              const char *assumption)
{
    if (files == 0)
        return;
    buffer_printf(lines, "no %s is known for ", lack);
    put_count(lines, files, "nvprof file");
    buffer_printf(lines, ", so %s. --nvprof-names can read it from their names.\n", assumption);
}

void nvprof_format_notes(const struct job *job, struct buffer *lines)
{
    size_t hosts[CLUE_COUNT] = {0};
    size_t ranks[CLUE_COUNT] = {0};
    size_t with_collectives = 0;
    for (size_t i = 0; i < job->reports.count; i++) {
        const struct report *report = &job->reports.items[i].report;
        hosts[report->nvprof.host_from] += report->nvprof.is_nvprof;
        ranks[report->nvprof.rank_from] += report->nvprof.is_nvprof;
        with_collectives += report->nvprof.is_nvprof && report->communicators.count > 0;
    }
    if (job->choices->nvprof_names != NULL && hosts[CLUE_FILE_NAME] + ranks[CLUE_FILE_NAME] == 0)
        buffer_printf(lines, "--nvprof-names was not used: no input is by nvprof.\n");
    if (job->reports.count < 2)
        return;
    format_assumption(lines, "host", hosts[CLUE_GPU_UUID],
                      "those that list the same GPU are taken to share one");
    format_assumption(lines, "host or GPU", hosts[CLUE_NONE], "one host is assumed for them");
    format_assumption(lines, "rank", ranks[CLUE_NONE], "their tasks are ordered by host and pid");
    if (with_collectives > 0 && job->nodes.count > 1)
        buffer_printf(lines, "nvprof records no communicators, so the clocks assume that its "
                             "collectives are on MPI_COMM_WORLD, as far as their times agree.\n");
}
