/* What runs on GPU streams: kernels, copies, memsets and graph launches. */
#include "encoding/copy_kinds.h"
#include "translate/devices.h"
#include "translate/translators.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    COLUMN_PROCESS = FIRST_OWN_COLUMN,
    COLUMN_DEVICE,
    COLUMN_STREAM,
    COLUMN_CORRELATION,
    COLUMN_GRAPH_NODE,
    FIRST_WORK_COLUMN
};

#define WORK_COLUMNS                                                                     \
    TIME_COLUMNS, [COLUMN_PROCESS] = "globalPid", [COLUMN_DEVICE] = "deviceId",          \
                  [COLUMN_STREAM] = "streamId", [COLUMN_CORRELATION] = "?correlationId", \
                  [COLUMN_GRAPH_NODE] = "?graphNodeId"

enum { MOST_PAIRS = 16 };

/* What differs between the kinds of work. */
struct work {
    struct pair pairs[MOST_PAIRS];
    size_t count;
    struct link link;
};

struct gpu_scan {
    struct translation *translation;
    struct devices devices;
    void (*describe)(struct translation *translation, cells *row, struct work *work);
};

static void add_pair(struct work *work, struct pair pair)
{
    work->pairs[work->count++] = pair;
}

/* The launch details are in the order of their types. */
enum { KERNEL_NAME = FIRST_WORK_COLUMN, KERNEL_DETAILS };
static const char *const KERNEL_COLUMNS[] = {
    WORK_COLUMNS,
    [KERNEL_NAME] = "shortName",
    [KERNEL_DETAILS] = "gridX",
    "gridY",
    "gridZ",
    "blockX",
    "blockY",
    "blockZ",
    "?staticSharedMemory",
    "?dynamicSharedMemory",
    "?localMemoryTotal",
    "?registersPerThread",
    NULL,
};

/* NCCL's own kernels are ncclKernel_* or ncclDevKernel_*; a user's pack_for_nccl computes. */
static bool is_nccl_kernel(const char *name)
{
    return strncmp(name, "nccl", strlen("nccl")) == 0;
}

static void describe_kernel(struct translation *translation, cells *row, struct work *work)
{
    const char *name = database_string(translation->database, cell_integer(row, KERNEL_NAME));
    enum builtin type = is_nccl_kernel(name) ? TYPE_NCCL_KERNEL : TYPE_KERNEL;
    add_pair(work, translation_name(translation, type, 0, name));
    int column = KERNEL_DETAILS;
    for (enum builtin detail = TYPE_GRID_X; detail <= TYPE_REGISTERS; detail++)
        add_pair(work, (struct pair){detail, cell_integer(row, column++)});
    work->link.role = LINK_KERNEL;
}

enum { MEMORY_BYTES = FIRST_WORK_COLUMN, MEMORY_COPY_KIND };
static const char *const COPY_COLUMNS[] = {
    WORK_COLUMNS, [MEMORY_BYTES] = "bytes", [MEMORY_COPY_KIND] = "copyKind", NULL};
static const char *const MEMSET_COLUMNS[] = {WORK_COLUMNS, [MEMORY_BYTES] = "bytes", NULL};

static void describe_memory(struct translation *translation, cells *row, struct copy_kind kind,
                            struct work *work)
{
    work->link.role = LINK_MEMORY;
    work->link.bytes = cell_integer(row, MEMORY_BYTES);
    add_pair(work, translation_name(translation, TYPE_COPY, kind.value, kind.label));
    add_pair(work, (struct pair){TYPE_COPY_SIZE, work->link.bytes});
}

static void describe_copy(struct translation *translation, cells *row, struct work *work)
{
    describe_memory(translation, row, copy_kind_of(cell_integer(row, MEMORY_COPY_KIND)), work);
}

static void describe_memset(struct translation *translation, cells *row, struct work *work)
{
    describe_memory(translation, row, MEMSET_KIND, work);
}

enum { GRAPH_ID = FIRST_WORK_COLUMN, GRAPH_EXEC_ID };
static const char *const GRAPH_COLUMNS[] = {
    WORK_COLUMNS, [GRAPH_ID] = "?graphId", [GRAPH_EXEC_ID] = "?graphExecId", NULL};

static void describe_graph(struct translation *translation, cells *row, struct work *work)
{
    int64_t exec_id = cell_integer(row, GRAPH_EXEC_ID);
    char name[sizeof "Graph Exec -9223372036854775808"];
    snprintf(name, sizeof name, "Graph Exec %" PRId64, exec_id);
    add_pair(work, translation_name(translation, TYPE_GRAPH, 0, name));
    add_pair(work, (struct pair){TYPE_GRAPH_ID, cell_integer(row, GRAPH_ID)});
    add_pair(work, (struct pair){TYPE_GRAPH_EXEC_ID, exec_id});
    work->link.role = LINK_KERNEL;
}

static uint32_t stream_row(struct gpu_scan *scan, cells *row)
{
    struct report *report = &scan->translation->report;
    int64_t process_id = process_id_of(cell_integer(row, COLUMN_PROCESS));
    struct row stream = {
        .kind = ROW_STREAM,
        .process = report_add_process(report, process_id),
        .gpu = devices_gpu(&scan->devices, low_id_of(process_id), cell_integer(row, COLUMN_DEVICE)),
        .id = (uint32_t)cell_integer(row, COLUMN_STREAM),
    };
    return report_add_row(report, stream);
}

static int translate_work(void *context, cells *row)
{
    struct gpu_scan *scan = context;
    struct translation *translation = scan->translation;
    struct span span;
    if (!translation_span(translation, row, UNENDED_NEVER, &span))
        return 0;

    struct work work = {.link.correlation = cell_integer(row, COLUMN_CORRELATION)};
    scan->describe(translation, row, &work);
    add_pair(&work, (struct pair){TYPE_CORRELATION, work.link.correlation});
    int64_t graph_node = cell_integer(row, COLUMN_GRAPH_NODE);
    if (graph_node != 0)
        add_pair(&work, (struct pair){TYPE_GRAPH_NODE_ID, graph_node});

    struct interval interval = {
        .span = span,
        .row = stream_row(scan, row),
        .rule = OVERLAP_STREAM,
        .pairs = work.pairs,
        .pair_count = work.count,
        .link = work.link,
        .tally = translation->tally,
    };
    return timeline_add(&translation->timeline, &interval);
}

int translate_gpu_work(struct translation *translation)
{
    static const struct {
        const char *table;
        const char *const *columns;
        void (*describe)(struct translation *, cells *, struct work *);
    } KINDS[] = {
        {"CUPTI_ACTIVITY_KIND_KERNEL", KERNEL_COLUMNS, describe_kernel},
        {"CUPTI_ACTIVITY_KIND_MEMCPY", COPY_COLUMNS, describe_copy},
        {"CUPTI_ACTIVITY_KIND_MEMSET", MEMSET_COLUMNS, describe_memset},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", GRAPH_COLUMNS, describe_graph},
    };

    struct gpu_scan scan = {.translation = translation};
    int result = devices_read(&scan.devices, translation->database, &translation->report);
    for (size_t i = 0; result == 0 && i < COUNT_OF(KINDS); i++) {
        scan.describe = KINDS[i].describe;
        result = translation_scan(
            translation, &(struct scan){KINDS[i].table, KINDS[i].columns, NULL, translate_work},
            &scan);
    }
    devices_free(&scan.devices);
    return result;
}
