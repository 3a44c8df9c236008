#include "translate/mpi_sync.h"

#include "encoding/mpi_functions.h"

enum { COLUMN_RANK, COLUMN_MADE, COLUMN_HANDLE, COLUMN_PARENT, COLUMN_SIZE };

static const char *const COLUMNS[] = {
    [COLUMN_RANK] = "?rank",         [COLUMN_MADE] = "?timestamp",
    [COLUMN_HANDLE] = "?commHandle", [COLUMN_PARENT] = "?parentHandle",
    [COLUMN_SIZE] = "?size",         NULL,
};

static int read_communicator(void *context, cells *row)
{
    struct mpi_sync *sync = context;
    struct report *report = &sync->translation->report;
    struct communicator communicator = {
        .rank = cell_integer_or(row, COLUMN_RANK, NO_RANK),
        .made = cell_integer(row, COLUMN_MADE), /* the exporter never shifts this time */
        .handle = cell_integer(row, COLUMN_HANDLE),
        .parent = cell_integer(row, COLUMN_PARENT),
        .size = cell_integer(row, COLUMN_SIZE),
    };
    if (communicator.parent == 0) {
        communicator.made = INT64_MIN;
        report->world_size = GREATER(report->world_size, communicator.size);
    }
    array_push(&sync->communicators, communicator);
    return 0;
}

static int compare_making(const void *a, const void *b)
{
    return COMPARE(((const struct communicator *)a)->made, ((const struct communicator *)b)->made);
}

int mpi_sync_open(struct mpi_sync *sync, struct translation *translation)
{
    static const struct scan SCAN = {"MPI_COMMUNICATORS", COLUMNS, NULL, read_communicator};
    size_t process_count = translation->report.processes.count;
    *sync = (struct mpi_sync){.translation = translation,
                              .counts = memory_zeroed(process_count, sizeof *sync->counts)};
    for (size_t i = 0; i < process_count; i++)
        sync->counts[i].row = NO_INDEX;

    int result = database_scan(translation->database, &SCAN, sync);
    array_sort(&sync->communicators, compare_making);
    return result;
}

static bool spans_world(const struct mpi_sync *sync, int64_t rank, int64_t handle)
{
    int64_t key[] = {rank, handle};
    uint32_t index = dictionary_find(&sync->handles, key, sizeof key);
    return index != NO_INDEX && sync->spans_world.items[index];
}

/* Handles are reused, so what one means depends on the time. */
static void make_communicators_until(struct mpi_sync *sync, int64_t time)
{
    for (; sync->communicators_made < sync->communicators.count; sync->communicators_made++) {
        const struct communicator *made = &sync->communicators.items[sync->communicators_made];
        if (made->made > time)
            return;
        bool spans = made->size == 0 ? spans_world(sync, made->rank, made->parent)
                                     : made->size == sync->translation->report.world_size;
        int64_t key[] = {made->rank, made->handle};
        uint32_t index = dictionary_add(&sync->handles, key, sizeof key);
        if (index == sync->spans_world.count)
            array_push(&sync->spans_world, false);
        sync->spans_world.items[index] = spans;
    }
}

/* Whether every member needs something from every other, and so must wait for all. */
static bool synchronises(const struct mpi_call *call)
{
    if (call->value == CALL_BARRIER)
        return true;
    return (call->value == CALL_ALLREDUCE || call->value == CALL_ALLGATHER ||
            call->value == CALL_ALLTOALL) &&
           (call->send_size > 0 || call->receive_size > 0);
}

uint32_t mpi_sync_slot(uint64_t ordinal)
{
    enum { PER_DOUBLING = 256 };
    uint64_t first_slot = SYNC_SLOT_INIT + 1;
    for (; ordinal >= 2 * (uint64_t)PER_DOUBLING; ordinal /= 2, first_slot += PER_DOUBLING) {
        if (ordinal % 2 != 0)
            return NO_INDEX;
    }
    return first_slot + ordinal < SYNC_SLOT_COUNT ? (uint32_t)(first_slot + ordinal) : NO_INDEX;
}

void mpi_sync_note(struct mpi_sync *sync, const struct mpi_call *call)
{
    const struct report *report = &sync->translation->report;
    uint32_t process = report->rows.items[call->row].process;
    int64_t rank = report->processes.items[process].rank;
    struct sync_count *count = &sync->counts[process];
    if (rank == NO_RANK || report->world_size == 1 || call->span.end == UNENDED)
        return;

    /* Blocking collectives come in the same order on all ranks only within one thread, and can be
     * counted only from MPI_Init. */
    uint32_t slot = NO_INDEX;
    if (call->value == CALL_INIT && count->row == NO_INDEX) {
        count->row = call->row;
        slot = SYNC_SLOT_INIT;
    } else if (call->row == count->row && synchronises(call)) {
        make_communicators_until(sync, call->span.start);
        if (spans_world(sync, rank, call->communicator)) {
            count->signature = hash_word(count->signature, call->value);
            slot = mpi_sync_slot(count->collectives++);
        }
    }
    if (slot != NO_INDEX)
        array_push(&sync->translation->sync_points,
                   (struct sync_point){call->span.start, call->span.end, slot,
                                       (uint32_t)count->signature});
}

void mpi_sync_close(struct mpi_sync *sync)
{
    array_free(&sync->communicators);
    array_free(&sync->spans_world);
    dictionary_free(&sync->handles);
    free(sync->counts);
}
