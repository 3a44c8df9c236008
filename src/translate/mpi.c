/* MPI calls. One call can be several rows, in any of the tables: a row for each request or for each
 * direction. So all rows are sorted together, and those of one call are joined. */
#include "encoding/mpi_functions.h"
#include "translate/mpi_sync.h"
#include "translate/translators.h"

enum {
    COLUMN_THREAD = FIRST_OWN_COLUMN,
    COLUMN_NAME,
    COLUMN_COMMUNICATOR,
    COLUMN_SEND_SIZE,
    COLUMN_RECEIVE_SIZE,
};

static const char *const COLUMNS[] = {
    TIME_COLUMNS,
    [COLUMN_THREAD] = "globalTid",
    [COLUMN_NAME] = "textId",
    [COLUMN_COMMUNICATOR] = "?commHandle",
    [COLUMN_SEND_SIZE] = "?size",
    [COLUMN_RECEIVE_SIZE] = "?recvSize",
    NULL,
};

/* A table only hints at the type: calls to MPI_PROC_NULL, for one, are among the others. */
static const struct {
    const char *name;
    enum builtin usual_type;
} TABLES[] = {
    {"MPI_P2P_EVENTS", TYPE_MPI_POINT_TO_POINT},
    {"MPI_START_WAIT_EVENTS", TYPE_MPI_POINT_TO_POINT},
    {"MPI_COLLECTIVES_EVENTS", TYPE_MPI_COLLECTIVE},
    {"MPI_OTHER_EVENTS", TYPE_MPI_OTHER},
};

struct table_scan {
    struct translation *translation;
    enum builtin usual_type;
};

struct joining {
    struct translation *translation;
    struct mpi_sync sync;
    struct mpi_call call; /* may still gain rows; its row is NO_INDEX before the first */
};

static int add_row(struct translation *translation, struct mpi_call call, int64_t global_tid,
                   struct mpi_function function)
{
    call.row = translation_thread(translation, global_tid);
    call.tally = translation->tally;
    call.name = translation_name(translation, function.type, function.value, function.name);
    call.value = function.value;

    struct key key = {call.span.start, (int64_t)call.row << 32 | call.name.value};
    struct mpi_call *sorted = sorter_add(translation->mpi_rows, key, sizeof call);
    if (sorted == NULL)
        return -1;
    *sorted = call;
    return 0;
}

int translate_mpi_range(struct translation *translation, struct span span, int64_t global_tid,
                        const char *function)
{
    return add_row(translation, (struct mpi_call){.span = span}, global_tid,
                   mpi_function_named(function, TYPE_MPI_OTHER));
}

static int64_t size_in(cells *row, int column)
{
    int64_t size = cell_integer(row, column);
    return GREATER(size, 0);
}

static int read_row(void *context, cells *row)
{
    struct table_scan *scan = context;
    struct translation *translation = scan->translation;
    struct mpi_call call = {.communicator = cell_integer(row, COLUMN_COMMUNICATOR),
                            .send_size = size_in(row, COLUMN_SEND_SIZE),
                            .receive_size = size_in(row, COLUMN_RECEIVE_SIZE)};
    if (!translation_span(translation, row, UNENDED_BOTH_ONLY, &call.span))
        return 0;
    const char *name = database_string(translation->database, cell_integer(row, COLUMN_NAME));
    return add_row(translation, call, cell_integer(row, COLUMN_THREAD),
                   mpi_function_named(name, scan->usual_type));
}

static int finish_call(struct joining *joining)
{
    const struct mpi_call *call = &joining->call;
    if (call->row == NO_INDEX)
        return 0;
    mpi_sync_note(&joining->sync, call);

    struct pair pairs[] = {
        call->name,
        {TYPE_MPI_SEND_SIZE, call->send_size},
        {TYPE_MPI_RECEIVE_SIZE, call->receive_size},
    };
    struct interval interval = {
        .span = call->span,
        .row = call->row,
        .rule = OVERLAP_CALL,
        .pairs = pairs,
        .pair_count = call->name.type == TYPE_MPI_COLLECTIVE ? COUNT_OF(pairs) : 1,
        .tally = call->tally,
    };
    return timeline_add(&joining->translation->timeline, &interval);
}

static int join_row(void *context, const void *item)
{
    struct joining *joining = context;
    struct mpi_call *call = &joining->call;
    const struct mpi_call *next = item;
    if (next->row != call->row || next->span.start != call->span.start ||
        next->name.value != call->name.value) {
        int result = finish_call(joining);
        *call = *next;
        return result;
    }

    /* The longest row is the call: the sending half of MPI_Sendrecv has no length. */
    bool longer = next->span.end >= call->span.end;
    uint32_t spare = longer ? call->tally : next->tally;
    joining->translation->report.tallies.items[spare].left_out[REASON_SAME_CALL]++;
    if (longer)
        *call = *next;
    return 0;
}

int translate_mpi(struct translation *translation)
{
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        struct scan scan = {TABLES[i].name, COLUMNS, NULL, read_row};
        if (translation_scan(translation, &scan,
                             &(struct table_scan){translation, TABLES[i].usual_type}) < 0)
            return -1;
    }

    struct joining joining = {.translation = translation, .call.row = NO_INDEX};
    bool joined = mpi_sync_open(&joining.sync, translation) == 0 &&
                  sorter_drain(translation->mpi_rows, join_row, &joining) == 0 &&
                  finish_call(&joining) == 0;
    mpi_sync_close(&joining.sync);
    sorter_destroy(translation->mpi_rows);
    translation->mpi_rows = NULL;
    return joined ? 0 : -1;
}
