#include "translate/nccl_meetings.h"

#include "base/text.h"
#include "encoding/payload_types.h"
#include "translate/nccl_group.h"

#include <string.h>

/* Those in which every member needs something from every other. */
static const char *const MEETINGS[] = {"_AllReduce", "_AllGather", "_ReduceScatter"};

void nccl_meetings_note_call(struct nccl_meetings *meetings, int64_t global_tid, const char *name,
                             const json_t *payload)
{
    if (!text_starts_with(name, "ncclCommInit") && !text_starts_with(name, "ncclCommSplit") &&
        !text_starts_with(name, "ncclCommShrink"))
        return;
    int64_t key[] = {process_id_of(global_tid), nccl_integer(payload, NCCL_COMMUNICATOR_ID)};
    uint32_t index = dictionary_add(&meetings->founding_keys, key, sizeof key);
    if (index == meetings->foundings.count)
        array_push(&meetings->foundings,
                   (struct nccl_founding){(int32_t)nccl_integer(payload, NCCL_RANK),
                                          (int32_t)nccl_integer(payload, NCCL_RANK_COUNT), 0});
    meetings->foundings.items[index].count++;
}

/* Which of the MEETINGS a kernel is, or -1. */
static int32_t meeting_of(const struct translation *translation, const struct interval *work)
{
    if (work->pairs[0].type != TYPE_NCCL_KERNEL)
        return -1;
    size_t size = 0;
    const char *name = dictionary_key(&translation->names, (size_t)work->pairs[0].value, &size);
    for (size_t i = 0; i < COUNT_OF(MEETINGS); i++) {
        if (memmem(name, size, MEETINGS[i], strlen(MEETINGS[i])) != NULL)
            return (int32_t)i;
    }
    return -1;
}

/* Without an ID, the communicator is known only if the process made no other. */
static uint32_t communicator_of(struct translation *translation, const struct interval *work)
{
    const struct nccl_meetings *meetings = &translation->nccl_meetings;
    struct report *report = &translation->report;
    uint32_t process = report->rows.items[work->row].process;
    const struct pair *id =
        nccl_find(&report->catalog, work->pairs, work->pair_count, NCCL_COMMUNICATOR_ID);
    int64_t key[] = {report->processes.items[process].id, id != NULL ? id->value : 0};
    uint32_t index = dictionary_find(&meetings->founding_keys, key, sizeof key);
    struct nccl_founding founding = index != NO_INDEX ? meetings->foundings.items[index]
                                                      : (struct nccl_founding){NO_RANK, 0, 0};
    if (key[1] == 0 && (founding.count != 1 || founding.size < 2))
        return NO_INDEX;
    return report_add_communicator(
        report, (struct communicator){.identity = (uint64_t)(key[1] != 0 ? key[1] : founding.size),
                                      .process = process,
                                      .rank = founding.rank,
                                      .size = founding.size,
                                      .of_nccl = true,
                                      .made_in_capture = founding.count > 0});
}

int nccl_meetings_note_work(struct translation *translation, const struct interval *work)
{
    int32_t meeting = meeting_of(translation, work);
    uint32_t communicator = meeting >= 0 ? communicator_of(translation, work) : NO_INDEX;
    if (communicator == NO_INDEX)
        return 0;

    struct nccl_meetings *meetings = &translation->nccl_meetings;
    uint32_t gpu = translation->report.rows.items[work->row].gpu;
    while (meetings->gpus.count <= communicator)
        array_push(&meetings->gpus, gpu);
    if (meetings->gpus.items[communicator] != gpu)
        return 0;
    return stage_add_operation(translation->stage, &(struct operation){.call = work->span,
                                                                       .wait = work->span,
                                                                       .row = work->row,
                                                                       .wait_row = work->row,
                                                                       .communicator = communicator,
                                                                       .peer = WILDCARD,
                                                                       .tag = meeting,
                                                                       .kind = OPERATION_MEETING});
}

void nccl_meetings_free(struct nccl_meetings *meetings)
{
    dictionary_free(&meetings->founding_keys);
    array_free(&meetings->foundings);
    array_free(&meetings->gpus);
}
