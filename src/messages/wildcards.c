/* Receives are replayed in order of posting. One that can have taken only one send took it. One
 * that can have taken several puts them in a pool, as does any that can have taken one of the pool.
 * When the pool has as many receives as sends, all are taken, and the channels are in step again.
 */
#include "messages/wildcards.h"

#include "messages/mid_run.h"

/* A channel, as the replay goes. */
struct contest {
    struct channel channel;
    int64_t spare; /* the sends that are left for wildcards */
    size_t source;
    uint64_t pool; /* the last that it put a send in */
};

/* The channels of one sender and communicator. */
struct source {
    uint32_t sender;
    size_t first_contest, end_contest;
    size_t next,
        end; /* in the queue: its first send that may not be taken yet, and the end of its own */
    uint64_t pool;
};

struct replay {
    struct desk *desk;
    size_t wildcard_count;
    const int64_t *horizons;
    struct shelf *contests;
    struct shelf *queue; /* of all sends, by source and order of posting */
    ARRAY(struct source) sources;
    ARRAY(size_t) offers; /* contests whose next send the wildcard at hand can have taken */

    uint64_t pool;
    int64_t untaken; /* the pool's sends less its receives */
    bool pool_leaks; /* one of its receives may have taken an unrecorded send, so it never closes */
};

static int64_t recorded_until(const struct job *job, uint32_t task)
{
    const struct mpi_record *record = job->tasks.items[task].mpi;
    return mpi_record_has_init(record) && record->blind_calls == 0 ? task_seen(job, task).end
                                                                   : -UNLIMITED;
}

/* The last stands for any communicator. A member that never used one is not listed in it, so it is
 * enough that the whole job was recorded. */
int64_t *wildcards_horizons(const struct job *job)
{
    int64_t whole = 2 * UNLIMITED;
    int64_t unseen = 0;
    for (size_t i = 0; i < job->reports.count; i++)
        unseen = GREATER(unseen, job->reports.items[i].report.world_size);
    for (uint32_t i = 0; i < job->tasks.count; i++) {
        if (job->tasks.items[i].mpi->since != NO_TIME) {
            unseen--;
            whole = LESSER(whole, recorded_until(job, i));
        }
    }

    int64_t *horizons = memory_zeroed(job->communicators.count + 1, sizeof *horizons);
    horizons[job->communicators.count] = whole = unseen > 0 ? -UNLIMITED : whole;
    for (size_t i = 0; i < job->communicators.count; i++) {
        const struct job_communicator *own = &job->communicators.items[i];
        horizons[i] = (int64_t)own->count == own->size ? 2 * UNLIMITED : whole;
        for (size_t j = own->first; j < own->first + own->count; j++)
            horizons[i] = LESSER(horizons[i], recorded_until(job, job->memberships.items[j].task));
    }
    return horizons;
}

static const struct contest *contest_at(const struct replay *replay, size_t index)
{
    return shelf_read(replay->contests, index);
}

static size_t contest_with_tag(const struct replay *replay, const struct source *source,
                               int32_t tag)
{
    size_t low = source->first_contest;
    for (size_t high = source->end_contest; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (contest_at(replay, middle)->channel.tag < tag)
            low = middle + 1;
        else
            high = middle;
    }
    return low < source->end_contest && contest_at(replay, low)->channel.tag == tag ? low
                                                                                    : NO_PARTNER;
}

/* Whatever its tag, a sender's earliest message is the one that a receive of any tag takes. */
static size_t contest_with_earliest(const struct replay *replay, struct source *source)
{
    for (; source->next < source->end; source->next++) {
        size_t send = *(const size_t *)shelf_read(replay->queue, source->next);
        size_t index = send_at(replay->desk, send)->channel;
        if (send >= contest_at(replay, index)->channel.next_send)
            return index;
    }
    return NO_PARTNER;
}

static bool accepts_source(const struct job *job, const struct letter *wildcard, uint32_t sender)
{
    const struct membership *membership = &job->memberships.items[sender];
    return (wildcard->communicator == NO_INDEX ||
            wildcard->communicator == membership->communicator) &&
           (wildcard->operation.peer == WILDCARD || wildcard->operation.peer == membership->rank);
}

/* Lists the offers, and returns whether the wildcard can also have taken one of the pool. */
static bool gather_offers(struct replay *replay, const struct endpoint *wildcard)
{
    int32_t tag = wildcard->letter.operation.tag;
    bool touches_pool = false;
    replay->offers.count = 0;
    for (size_t i = 0; i < replay->sources.count; i++) {
        struct source *source = &replay->sources.items[i];
        if (!accepts_source(replay->desk->job, &wildcard->letter, source->sender))
            continue;
        touches_pool |= tag == WILDCARD && source->pool == replay->pool;
        size_t index = tag == WILDCARD ? contest_with_earliest(replay, source)
                                       : contest_with_tag(replay, source, tag);
        if (index == NO_PARTNER)
            continue;
        const struct contest *contest = contest_at(replay, index);
        touches_pool |= contest->pool == replay->pool;
        if (contest->spare > 0 && channel_offers(replay->desk, &contest->channel, wildcard))
            array_push(&replay->offers, index);
    }
    return touches_pool;
}

static void pool_next_send(struct replay *replay, struct contest *contest,
                           enum outcome_reason reason)
{
    set_outcome(replay->desk->sends, contest->channel.next_send++, reason);
    contest->pool = replay->sources.items[contest->source].pool = replay->pool;
    replay->untaken++;
}

static void pool_receive(struct replay *replay, size_t receive)
{
    set_outcome(replay->desk->receives, receive, OUTCOME_DRAWN);
    if (--replay->untaken <= 0 && !replay->pool_leaks) {
        replay->pool++;
        replay->untaken = 0;
    }
}

static bool sees_all_senders(const struct replay *replay, const struct endpoint *wildcard)
{
    const struct job *job = replay->desk->job;
    if (wildcard->letter.sender == NO_INDEX)
        return wildcard->done <= replay->horizons[wildcard->letter.communicator != NO_INDEX
                                                      ? wildcard->letter.communicator
                                                      : job->communicators.count];
    return wildcard->done <=
           recorded_until(job, job->memberships.items[wildcard->letter.sender].task);
}

static void replay_wildcard(struct replay *replay, size_t receive)
{
    struct desk *desk = replay->desk;
    struct endpoint wildcard = *receive_at(desk, receive);
    bool touches_pool = gather_offers(replay, &wildcard);
    bool sees_all = sees_all_senders(replay, &wildcard);
    if (replay->offers.count == 0 && !touches_pool) {
        if (sees_all)
            channel_note_empty(desk, 0, receive);
        return;
    }

    /* An unrecorded send from a named peer would have come after the recorded ones. */
    sees_all |= wildcard.letter.sender != NO_INDEX;
    bool certain = replay->offers.count == 1 && !touches_pool && sees_all;
    bool probed = wildcard.letter.operation.style == STYLE_PROBED;
    for (size_t i = 0; i < replay->offers.count; i++) {
        struct contest *contest = shelf_edit(replay->contests, replay->offers.items[i]);
        contest->spare--;
        if (certain)
            channel_pair(desk, contest->channel.next_send++, receive, BASIS_COUNT);
        else
            pool_next_send(replay, contest,
                           probed ? OUTCOME_MATCHED_PROBE : OUTCOME_AMBIGUOUS_WILDCARD);
    }
    replay->pool_leaks |= !sees_all;
    if (!certain)
        pool_receive(replay, receive);
}

static int replay_receive(void *context, const void *item)
{
    struct replay *replay = context;
    size_t receive = *(const size_t *)item;
    if (receive < replay->wildcard_count) {
        replay_wildcard(replay, receive);
        return 0;
    }
    struct endpoint own = *receive_at(replay->desk, receive);
    struct contest *contest = shelf_edit(replay->contests, own.channel);
    if (contest->pool == replay->pool) {
        if (channel_offers(replay->desk, &contest->channel, &own))
            pool_next_send(replay, contest, OUTCOME_AMBIGUOUS_WILDCARD);
        pool_receive(replay, receive);
    } else if (contest->channel.from_start) {
        bool may_be_empty = operation_may_be_cancelled(&own.letter.operation);
        contest->spare += !channel_serve(replay->desk, &contest->channel, receive, may_be_empty);
    }
    return 0;
}

/* Wildcards make a mid-run channel's shift change as it goes, so it cannot be found. */
static void open_contest(struct replay *replay, struct channel channel)
{
    if (replay->sources.count == 0 ||
        replay->sources.items[replay->sources.count - 1].sender != channel.sender) {
        size_t queued =
            replay->sources.count > 0 ? replay->sources.items[replay->sources.count - 1].end : 0;
        array_push(&replay->sources, (struct source){.sender = channel.sender,
                                                     .first_contest = shelf_count(replay->contests),
                                                     .next = queued,
                                                     .end = queued});
    }
    if (!channel.from_start) {
        mid_run_give_up(replay->desk, &channel);
        channel.next_send = channel.end_send;
    }
    int64_t spare = channel.to_end ? channel_surplus(&channel) : UNLIMITED;
    shelf_push(replay->contests, &(struct contest){channel, spare, replay->sources.count - 1, 0});
    struct source *source = &replay->sources.items[replay->sources.count - 1];
    source->end_contest = shelf_count(replay->contests);
    source->end += channel.end_send - channel.first_send;
}

static int drain_in_order(struct shelf *endpoints, bool by_sender, struct sorter *sorter,
                          int (*take)(void *context, const void *index), void *context)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < shelf_count(endpoints); i++) {
        const struct letter *letter = &((const struct endpoint *)shelf_read(endpoints, i))->letter;
        result = sorter_add_copy(
            sorter, (struct key){by_sender ? letter->sender : 0, letter->operation.order}, &i,
            sizeof i);
    }
    result = result == 0 ? sorter_drain(sorter, take, context) : -1;
    sorter_destroy(sorter);
    return result;
}

static int enqueue(void *queue, const void *send)
{
    shelf_push(queue, send);
    return 0;
}

int wildcards_match(struct desk *desk, struct shelf *channels, size_t wildcard_count,
                    const int64_t *horizons, struct scratch scratch, struct error *error)
{
    scratch = scratch_part(scratch, 3);
    struct replay replay = {
        .desk = desk,
        .wildcard_count = wildcard_count,
        .horizons = horizons,
        .contests = shelf_create(scratch, "contests", sizeof(struct contest), error),
        .queue = shelf_create(scratch, "queue", sizeof(size_t), error),
        .pool = 1,
    };
    for (size_t i = 0; i < shelf_count(channels); i++)
        open_contest(&replay, *(const struct channel *)shelf_read(channels, i));
    bool matched = drain_in_order(desk->sends, true, sorter_create(scratch, "posted", error),
                                  enqueue, replay.queue) == 0 &&
                   !failed(error) &&
                   drain_in_order(desk->receives, false, sorter_create(scratch, "posted", error),
                                  replay_receive, &replay) == 0;

    shelf_destroy(replay.contests);
    shelf_destroy(replay.queue);
    array_free(&replay.sources);
    array_free(&replay.offers);
    return matched ? 0 : -1;
}
