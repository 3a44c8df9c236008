#include "messages/channel.h"

#include "messages/mid_run.h"

struct span task_seen(const struct job *job, uint32_t task)
{
    const struct mpi_record *record = job->tasks.items[task].mpi;
    const struct clock_map *clock = &job->reports.items[job->tasks.items[task].report].clock;
    return (struct span){
        mpi_record_has_init(record) ? -2 * UNLIMITED : clock_map_apply(clock, record->since),
        record->has_finalize ? 2 * UNLIMITED : clock_map_apply(clock, record->until)};
}

/* Of two calls that overlap on different threads, either may have been posted first. */
static void mark_races(struct shelf *endpoints, size_t first, size_t end)
{
    struct operation longest = {.call.end = INT64_MIN};
    for (size_t i = first, unmarked = first; i < end; i++) {
        struct operation own =
            ((const struct endpoint *)shelf_read(endpoints, i))->letter.operation;
        if (own.call.start >= longest.call.end)
            unmarked = i;
        else if (own.row != longest.row) {
            for (; unmarked <= i; unmarked++)
                ((struct endpoint *)shelf_edit(endpoints, unmarked))->racing = true;
        }
        longest = own.call.end > longest.call.end ? own : longest;
    }
}

void channel_study(struct desk *desk, struct channel *channel)
{
    const struct job *job = desk->job;
    uint32_t sender_task = job->memberships.items[channel->sender].task;
    const struct task *sender = &job->tasks.items[sender_task];
    const struct task *receiver = &job->tasks.items[channel->receiver];
    channel->from_start = mpi_record_has_init(sender->mpi) && mpi_record_has_init(receiver->mpi);
    channel->to_end = sender->mpi->has_finalize && receiver->mpi->has_finalize;

    /* Calls without details may belong to any channel that does not add up. */
    if (sender->mpi->blind_calls + receiver->mpi->blind_calls > 0 &&
        !(channel->from_start && channel->to_end && channel_surplus(channel) == 0))
        channel->from_start = channel->to_end = false;
    channel->sender_seen = task_seen(job, sender_task);
    channel->receiver_seen = task_seen(job, channel->receiver);
    channel->doubt = job_clock_doubt(job, sender->report, receiver->report);
    channel->next_send = channel->first_send;
    mark_races(desk->sends, channel->first_send, channel->end_send);
    mark_races(desk->receives, channel->first_receive, channel->end_receive);
}

static bool fits(const struct endpoint *send, const struct endpoint *receive)
{
    int64_t room = receive->letter.operation.size;
    return room < 0 || send->letter.operation.size <= room;
}

bool channel_offers(struct desk *desk, const struct channel *channel,
                    const struct endpoint *receive)
{
    if (channel->next_send == channel->end_send)
        return false;
    desk->lacked_clocks |= channel->doubt > 0;
    const struct endpoint *send = send_at(desk, channel->next_send);
    return send->began - channel->doubt <= receive->done && fits(send, receive);
}

static enum outcome_reason outcome_of(const struct endpoint *send, const struct endpoint *receive)
{
    if (send->racing || receive->racing)
        return OUTCOME_CONCURRENT_THREADS;
    if (receive->letter.operation.style == STYLE_PROBED)
        return OUTCOME_MATCHED_PROBE;
    if (receive->letter.operation.wait.end == UNENDED)
        return OUTCOME_RECEIVE_NOT_COMPLETED;
    return fits(send, receive) ? OUTCOME_DRAWN : OUTCOME_CONTRADICTION;
}

void channel_pair(struct desk *desk, size_t send, size_t receive, enum basis basis)
{
    struct endpoint *sent = shelf_edit(desk->sends, send);
    struct endpoint *received = shelf_edit(desk->receives, receive);
    sent->partner = receive;
    sent->outcome = outcome_of(sent, received);
    sent->basis = basis;
    received->partner = send;
    received->outcome = OUTCOME_DRAWN;
}

/* Had an earlier receive been cancelled instead, each message since would have gone to the receive
 * after its own. That cannot be where a receive sat waiting as its send began, and is taken not to
 * be before one that was posted ahead of its send. */
void channel_note_empty(struct desk *desk, size_t first, size_t receive)
{
    const struct job *job = desk->job;
    struct letter empty = receive_at(desk, receive)->letter;
    bool cancelled = operation_may_be_cancelled(&empty.operation);
    set_outcome(desk->receives, receive, cancelled ? OUTCOME_CANCELLED : OUTCOME_SEND_NOT_RECORDED);

    size_t doubted = receive;
    for (size_t i = receive; i-- > first;) {
        const struct endpoint *earlier = receive_at(desk, i);
        if (earlier->partner == NO_PARTNER || earlier->letter.operation.tag != empty.operation.tag)
            break;
        const struct endpoint *send = send_at(desk, earlier->partner);
        int64_t began = send->began - job_clock_doubt(job, send->letter.report, empty.report);
        if (began > earlier->waited)
            break;
        if (operation_may_be_cancelled(&earlier->letter.operation) || !cancelled)
            doubted = i;
        if (began > earlier->began)
            break;
    }
    for (; doubted < receive; doubted++)
        set_outcome(desk->sends, receive_at(desk, doubted)->partner, OUTCOME_BEFORE_EMPTY_RECEIVE);
}

bool channel_serve(struct desk *desk, struct channel *channel, size_t receive, bool may_be_empty)
{
    struct endpoint own = *receive_at(desk, receive);
    bool has_send = channel->next_send < channel->end_send;
    if (may_be_empty ? channel_offers(desk, channel, &own) : has_send) {
        channel_pair(desk, channel->next_send++, receive, BASIS_COUNT);
        return true;
    }
    desk->lacked_clocks |= channel->doubt > 0;
    if (has_send || channel->to_end || own.done + channel->doubt <= channel->sender_seen.end)
        channel_note_empty(desk, channel->first_receive, receive);
    return false;
}

void channel_match(struct desk *desk, struct channel *channel)
{
    if (!channel->from_start) {
        mid_run_match(desk, channel);
        return;
    }
    /* With both ends, the count tells how many receives took nothing. */
    int64_t empty = channel->to_end ? -channel_surplus(channel) : 0;
    int64_t cancellable = (int64_t)channel->cancellable;
    bool lost_sends = empty > cancellable;
    for (size_t i = channel->first_receive; i < channel->end_receive; i++) {
        bool may_be_cancelled = operation_may_be_cancelled(&receive_at(desk, i)->letter.operation);
        if (may_be_cancelled && empty == cancellable--) {
            desk->lacked_clocks |= channel->doubt > 0;
            channel_note_empty(desk, channel->first_receive, i);
            empty--;
            continue;
        }
        bool unsettled = !channel->to_end || empty > 0 || channel_surplus(channel) > 0;
        empty -= !channel_serve(desk, channel, i, unsettled && (may_be_cancelled || lost_sends));
    }
}
