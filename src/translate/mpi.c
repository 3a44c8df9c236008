/* MPI calls. One call can be several rows, in any of the tables: a row for each request or for each
 * direction. So all rows are sorted together, and those of one call are joined. */
#include "encoding/mpi_functions.h"
#include "translate/mpi_sync.h"
#include "translate/translators.h"

#include <string.h>

enum {
    COLUMN_THREAD = FIRST_OWN_COLUMN,
    COLUMN_NAME,
    COLUMN_COMMUNICATOR,
    COLUMN_SIZE,
    COLUMN_RECEIVE_SIZE,
    COLUMN_ROOT,
    COLUMN_PEER,
    COLUMN_TAG,
};

static const char *const COLUMNS[] = {
    TIME_COLUMNS,
    [COLUMN_THREAD] = "globalTid",
    [COLUMN_NAME] = "textId",
    [COLUMN_COMMUNICATOR] = "?commHandle",
    [COLUMN_SIZE] = "?size",
    [COLUMN_RECEIVE_SIZE] = "?recvSize",
    [COLUMN_ROOT] = "?rootRank",
    [COLUMN_PEER] = "?remoteRank",
    [COLUMN_TAG] = "?tag",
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

static const struct mpi_side NO_SIDE = {-1, -1, -1};

static int add_row(struct translation *translation, struct mpi_call call, int64_t global_tid,
                   struct mpi_function function)
{
    call.row = translation_thread(translation, global_tid);
    call.tally = translation->tally;
    call.value = function.value;
    call.name = translation_wants(translation, CATEGORY_MPI_CALLS)
                    ? translation_name(translation, function.type, function.value, function.name)
                    : (struct pair){function.type, function.value};

    struct key key = {call.span.start, (int64_t)call.row << 32 | call.name.value};
    return sorter_add_copy(translation->mpi_rows, key, &call, sizeof call);
}

int translate_mpi_range(struct translation *translation, struct span span, int64_t global_tid,
                        const char *function)
{
    struct mpi_call call = {.span = span, .root = -1, .send = NO_SIDE, .receive = NO_SIDE};
    return add_row(translation, call, global_tid, mpi_function_named(function, TYPE_MPI_OTHER));
}

static int64_t size_in(cells *row, int column)
{
    int64_t size = cell_integer(row, column);
    return GREATER(size, 0);
}

static int32_t number_in(cells *row, int column)
{
    int64_t number = cell_integer_or(row, column, -1);
    return number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

/* A row of MPI_Sendrecv stands for both sides, until a second one comes. */
static void read_sides(struct mpi_call *call, cells *row, const char *name)
{
    struct mpi_side side = {cell_integer_or(row, COLUMN_SIZE, -1), number_in(row, COLUMN_PEER),
                            number_in(row, COLUMN_TAG)};
    bool sends = strcasestr(name, "send") != NULL;
    bool receives = strcasestr(name, "recv") != NULL;
    if (sends && receives && cell_is_null(row, COLUMN_PEER)) /* MPI_PROC_NULL */
        return;
    call->send = sends ? side : NO_SIDE;
    call->receive = receives ? side : NO_SIDE;
}

static int read_row(void *context, cells *row)
{
    struct table_scan *scan = context;
    struct translation *translation = scan->translation;
    struct mpi_call call = {.communicator = cell_integer(row, COLUMN_COMMUNICATOR),
                            .send_size = size_in(row, COLUMN_SIZE),
                            .receive_size = size_in(row, COLUMN_RECEIVE_SIZE),
                            .root = number_in(row, COLUMN_ROOT),
                            .send = NO_SIDE,
                            .receive = NO_SIDE};
    if (!translation_span(translation, row, UNENDED_BOTH_ONLY, &call.span))
        return 0;
    const char *name = database_string(translation->database, cell_integer(row, COLUMN_NAME));
    if (scan->usual_type == TYPE_MPI_POINT_TO_POINT)
        read_sides(&call, row, name);
    return add_row(translation, call, cell_integer(row, COLUMN_THREAD),
                   mpi_function_named(name, scan->usual_type));
}

/* Ranks and tags are written plus one, as Paraver shows 0 as no value. */
static void put_known(struct translation *translation, enum builtin type, int64_t value,
                      int64_t plus)
{
    if (value >= 0)
        event_put(translation, type, value + plus);
}

static int finish_call(struct joining *joining)
{
    struct translation *translation = joining->translation;
    const struct mpi_call *call = &joining->call;
    if (call->row == NO_INDEX)
        return 0;
    mpi_sync_note(&joining->sync, call);
    translation->tally = call->tally;
    if (!translation_wants(translation, CATEGORY_MPI_CALLS))
        return translation_leave_out(translation, REASON_NOT_REQUESTED);

    event_put(translation, call->name.type, call->name.value);
    if (call->name.type == TYPE_MPI_COLLECTIVE) {
        event_put(translation, TYPE_MPI_SEND_SIZE, call->send_size);
        event_put(translation, TYPE_MPI_RECEIVE_SIZE, call->receive_size);
    }
    put_known(translation, TYPE_MPI_ROOT, call->root, 1);
    put_known(translation, TYPE_MPI_DESTINATION, call->send.peer, 1);
    put_known(translation, TYPE_MPI_SEND_TAG, call->send.tag, 1);
    put_known(translation, TYPE_MPI_MESSAGE_SIZE, call->send.size, 0);
    put_known(translation, TYPE_MPI_SOURCE, call->receive.peer, 1);
    put_known(translation, TYPE_MPI_RECEIVE_TAG, call->receive.tag, 1);
    put_known(translation, TYPE_MPI_BUFFER_SIZE, call->receive.size, 0);
    return event_add(translation, call->span, call->row, OVERLAP_CALL);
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
    struct mpi_side send = longer ? call->send : next->send;
    if (longer)
        *call = *next;
    call->send = send;
    return 0;
}

/* The calls are read even if they are not wanted, because they align the clocks. */
int translate_mpi(struct translation *translation)
{
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        struct scan scan = {TABLES[i].name, COLUMNS, NULL, read_row};
        if (translation_scan(translation, ALL_CATEGORIES, &scan,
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
