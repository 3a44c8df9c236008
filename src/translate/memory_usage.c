/* Allocations and frees, on the metrics row of their GPU. */
#include "encoding/memory_kinds.h"
#include "translate/translators.h"

enum {
    COLUMN_PROCESS = FIRST_OWN_COLUMN,
    COLUMN_DEVICE,
    COLUMN_BYTES,
    COLUMN_KIND,
    COLUMN_OPERATION
};

static const char *const COLUMNS[] = {
    MOMENT_COLUMNS("start"),
    [COLUMN_PROCESS] = "globalPid",
    [COLUMN_DEVICE] = "deviceId",
    [COLUMN_BYTES] = "bytes",
    [COLUMN_KIND] = "memKind",
    [COLUMN_OPERATION] = "memoryOperationType",
    NULL,
};

enum { KIND_DEVICE = 2 };
enum { OPERATION_ALLOCATE = 0, OPERATION_FREE = 1 };

static int translate_operation(void *context, cells *row)
{
    struct translation *translation = context;
    int64_t operation = cell_integer(row, COLUMN_OPERATION);
    if (operation != OPERATION_ALLOCATE && operation != OPERATION_FREE)
        return translation_leave_out(translation, REASON_UNKNOWN_KIND);
    int64_t bytes = cell_integer(row, COLUMN_BYTES);
    if (bytes <= 0) /* it is the event's value, and 0 would end one */
        return translation_leave_out(translation, REASON_INVALID_VALUE);
    struct span span;
    if (!translation_moment(translation, row, &span))
        return 0;

    bool frees = operation == OPERATION_FREE;
    int64_t kind = cell_integer(row, COLUMN_KIND);
    if (kind == KIND_DEVICE) {
        event_put(translation, frees ? TYPE_DEALLOCATION : TYPE_ALLOCATION, bytes);
    } else {
        event_put(translation, frees ? TYPE_OTHER_DEALLOCATION : TYPE_OTHER_ALLOCATION, bytes);
        event_put_fixed(translation, TYPE_ALLOCATION_KIND, memory_kind_of(kind));
    }
    uint32_t gpu = devices_gpu(&translation->devices,
                               low_id_of(process_id_of(cell_integer(row, COLUMN_PROCESS))),
                               cell_integer(row, COLUMN_DEVICE));
    return event_add(translation, span, translation_gpu_metrics(translation, gpu), OVERLAP_CALL);
}

int translate_memory_usage(struct translation *translation)
{
    static const struct scan SCAN = {"CUDA_GPU_MEMORY_USAGE_EVENTS", COLUMNS, NULL,
                                     translate_operation};
    return translation_scan(translation, SET_OF(CATEGORY_MEMORY_USAGE), &SCAN, translation);
}
