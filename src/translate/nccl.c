/* An operation launches its kernel itself, unless it is in a group: then the outermost ncclGroupEnd
 * launches for all. Under stream capture a launch makes a graph node instead. */
#include "translate/nccl.h"

#include "translate/host_calls.h"
#include "translate/nccl_group.h"

#include <string.h>

/* In their order at one time. */
enum step_kind { CALL_ENDS, GROUP_STARTS, GROUP_ENDS, OPERATION, LAUNCH, NODE_MADE };

struct step {
    enum step_kind kind;
    int64_t global_tid;
    struct span span;
    int64_t id;       /* the correlation id of a launch; a node's own */
    int64_t original; /* the node that a node is a clone of, or 0 */
    size_t count;
    struct pair payload[];
};

struct launch {
    int64_t correlation, end, node;
    size_t kernel; /* a driver call inside a runtime call launches no further one */
};

struct thread {
    size_t depth;   /* of groups */
    bool launching; /* it is inside the call that launches for the group */
    struct nccl_group group;
    ARRAY(struct launch) launches;
};

struct walk {
    struct translation *translation;
    struct dictionary thread_keys;
    ARRAY(struct thread) threads;
    pair_list details;
};

void nccl_init(struct nccl *nccl, struct translation *translation)
{
    *nccl = (struct nccl){
        .translation = translation,
        .steps = sorter_create(translation->side_scratch, "nccl", translation->error),
    };
}

/* The job's own communicator is the largest, and the first of that size. */
void nccl_note_rank(struct nccl *nccl, int64_t global_tid, int64_t time, const json_t *payload)
{
    const json_t *stated = json_object_get(payload, nccl_key_of(NCCL_RANK));
    int64_t rank = json_is_integer(stated) ? json_integer_value(stated) : NO_RANK;
    int64_t size = nccl_integer(payload, NCCL_RANK_COUNT);
    if (rank < 0 || rank >= size || size > INT32_MAX)
        return;

    uint32_t index = report_add_process(&nccl->translation->report, process_id_of(global_tid));
    struct process *process = &nccl->translation->report.processes.items[index];
    while (nccl->rank_times.count <= index)
        array_push(&nccl->rank_times, 0);
    if (size > process->nccl_size ||
        (size == process->nccl_size && time < nccl->rank_times.items[index])) {
        process->nccl_rank = rank;
        process->nccl_size = size;
        nccl->rank_times.items[index] = time;
    }
}

static int add_step(struct nccl *nccl, const struct step *step, const struct pair *payload)
{
    struct step *added = sorter_add(nccl->steps, (struct key){step->span.start, step->kind},
                                    sizeof *step + step->count * sizeof *payload);
    if (added == NULL)
        return -1;
    *added = *step;
    for (size_t i = 0; payload != NULL && i < step->count; i++)
        added->payload[i] = payload[i];
    return 0;
}

int nccl_add_call(struct nccl *nccl, int64_t global_tid, struct span span, const char *name,
                  const struct pair *payload, size_t count)
{
    struct step step = {.global_tid = global_tid, .span = span};
    if (strcmp(name, "ncclGroupStart") == 0)
        step.kind = GROUP_STARTS;
    else if (strcmp(name, "ncclGroupEnd") == 0 || strcmp(name, "ncclGroupSimulateEnd") == 0)
        step.kind = GROUP_ENDS;
    else if (nccl_is_operation(&nccl->translation->report.catalog, payload, count))
        step = (struct step){OPERATION, global_tid, span, .count = count};
    else
        return 0;
    nccl->has_operations |= step.kind == OPERATION;

    int64_t end = GREATER(span.end, span.start + 1);
    if (add_step(nccl, &step, payload) < 0)
        return -1;
    return add_step(nccl, &(struct step){CALL_ENDS, global_tid, .span = {end, end}}, payload);
}

int nccl_add_unwanted_call(struct nccl *nccl, int64_t global_tid, struct span span,
                           const char *name, const json_t *payload)
{
    static const enum nccl_type NEEDED[] = {NCCL_SIZE, NCCL_COMMUNICATOR_ID};
    struct pair pairs[COUNT_OF(NEEDED)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(NEEDED); i++) {
        if (json_object_get(payload, nccl_key_of(NEEDED[i])) != NULL)
            pairs[count++] =
                (struct pair){translation_type(nccl->translation, nccl_type(NEEDED[i])),
                              nccl_integer(payload, NEEDED[i])};
    }
    return nccl_add_call(nccl, global_tid, span, name, pairs, count);
}

static int add_launch(void *nccl, const struct host_call *call)
{
    return add_step(
        nccl, &(struct step){LAUNCH, call->global_tid, call->span, .id = call->correlation}, NULL);
}

enum { NODE_TIME, NODE_THREAD, NODE_ID, NODE_ORIGINAL };
static const char *const NODE_COLUMNS[] = {
    [NODE_TIME] = "start",
    [NODE_THREAD] = "?globalTid",
    [NODE_ID] = "?graphNodeId",
    [NODE_ORIGINAL] = "?originalGraphNodeId",
    NULL,
};

static int add_node(void *context, cells *row)
{
    struct nccl *nccl = context;
    struct step step = {.kind = NODE_MADE,
                        .global_tid = cell_integer(row, NODE_THREAD),
                        .span = {cell_integer(row, NODE_TIME), cell_integer(row, NODE_TIME)},
                        .id = cell_integer(row, NODE_ID),
                        .original = cell_integer(row, NODE_ORIGINAL)};
    enum reason ignored = REASON_INVALID_TIME;
    return times_place(&nccl->translation->capture, UNENDED_NEVER, &step.span, &ignored)
               ? add_step(nccl, &step, NULL)
               : 0;
}

static int settle_launches(struct walk *walk, struct thread *thread, int64_t process_id)
{
    struct launches *launches = &walk->translation->launches;
    size_t count = thread->launches.count;
    nccl_group_divide(&thread->group, count > 0 ? thread->launches.items[count - 1].kernel + 1 : 0,
                      walk->translation);
    for (size_t i = 0; thread->group.operations.count > 0 && i < thread->launches.count; i++) {
        const struct launch *launch = &thread->launches.items[i];
        if (i == 0 || !thread->group.unclear) /* else all kernels get the same */
            nccl_group_describe(&thread->group, launch->kernel, walk->translation, &walk->details);
        if (launch->node != 0)
            launches_note_node(launches, process_id, launch->node, &walk->details);
        else if (launches_note(launches, process_id, launch->correlation, &walk->details) < 0)
            return -1;
    }
    nccl_group_clear(&thread->group);
    thread->launches.count = 0;
    thread->launching = false;
    return 0;
}

static void follow_launch(struct thread *thread, const struct step *step)
{
    struct launch launch = {.correlation = step->id, .end = step->span.end};
    if (thread->launches.count > 0) {
        struct launch last = thread->launches.items[thread->launches.count - 1];
        launch.kernel = last.kernel + (step->span.start >= last.end);
    }
    array_push(&thread->launches, launch);
}

static void follow_node(struct walk *walk, struct thread *thread, const struct step *step)
{
    size_t count = thread->launches.count;
    if (step->original != 0)
        launches_clone_node(&walk->translation->launches, process_id_of(step->global_tid), step->id,
                            step->original);
    else if (count > 0 && step->span.start <= thread->launches.items[count - 1].end)
        thread->launches.items[count - 1].node = step->id;
}

static int take_step(void *context, const void *item)
{
    struct walk *walk = context;
    const struct step *step = item;
    uint32_t index = dictionary_add(&walk->thread_keys, &step->global_tid, sizeof(int64_t));
    if (index == walk->threads.count)
        array_push(&walk->threads, (struct thread){0});
    struct thread *thread = &walk->threads.items[index];

    switch (step->kind) {
    case GROUP_STARTS:
        thread->depth++;
        break;
    case GROUP_ENDS:
        thread->depth -= thread->depth > 0;
        thread->launching = thread->depth == 0;
        break;
    case OPERATION:
        nccl_group_add(&thread->group, step->payload, step->count);
        thread->launching = thread->depth == 0;
        break;
    case LAUNCH:
        if (thread->launching)
            follow_launch(thread, step);
        break;
    case NODE_MADE:
        follow_node(walk, thread, step);
        break;
    case CALL_ENDS:
        return thread->launching ? settle_launches(walk, thread, process_id_of(step->global_tid))
                                 : 0;
    }
    return 0;
}

int nccl_note_launches(struct nccl *nccl)
{
    static const char *const LAUNCHES[] = {"LaunchKernel", "LaunchCooperativeKernel",
                                           "GraphAddKernelNode", NULL};
    static const struct scan NODES = {"CUDA_GRAPH_NODE_EVENTS", NODE_COLUMNS, NULL, add_node};
    if (!nccl->has_operations)
        return 0;
    struct walk walk = {.translation = nccl->translation};
    bool noted = host_calls_scan(nccl->translation, LAUNCHES, add_launch, nccl) == 0 &&
                 database_scan(nccl->translation->database, &NODES, nccl) == 0 &&
                 sorter_drain(nccl->steps, take_step, &walk) == 0;

    for (size_t i = 0; i < walk.threads.count; i++) {
        nccl_group_free(&walk.threads.items[i].group);
        array_free(&walk.threads.items[i].launches);
    }
    array_free(&walk.threads);
    array_free(&walk.details);
    dictionary_free(&walk.thread_keys);
    return noted ? 0 : -1;
}

void nccl_free(struct nccl *nccl)
{
    sorter_destroy(nccl->steps);
    array_free(&nccl->rank_times);
}
