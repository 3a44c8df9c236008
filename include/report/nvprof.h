/* What had to be worked out for a report that nvprof recorded. */
#ifndef NSYS2PRV_REPORT_NVPROF_H
#define NSYS2PRV_REPORT_NVPROF_H

#include "base/memory.h"

#include <jansson.h>
#include <stdbool.h>

/* What told a host or a rank. */
enum clue { CLUE_NONE, CLUE_FILE_NAME, CLUE_RECORDED_NAME, CLUE_GPU_UUID, CLUE_COUNT };

/* What was added to the times of one device's work. */
struct gpu_shift {
    int64_t device, shift;
};

/* All zeros is that of a report by nsys. */
struct nvprof_findings {
    bool is_nvprof;
    enum clue host_from, rank_from;
    ARRAY(struct gpu_shift) gpu_shifts;
};

/* In the form that exports, stages and the summary share; null for nsys. */
json_t *nvprof_findings_to_json(const struct nvprof_findings *findings);
void nvprof_findings_read_json(struct nvprof_findings *findings, const json_t *json);

#endif
