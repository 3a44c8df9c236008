/* A channel is settled as soon as its letters have come, unless a wildcard may have taken from it.
 * Those wait on the desk until all the receiver's letters have. */
#include "messages/match.h"

#include "messages/message.h"
#include "messages/wildcards.h"

struct matcher {
    struct desk desk;
    struct matches *matches;
    struct scratch scratch;
    struct error *error;
    int64_t *horizons;

    uint32_t receiver;
    size_t wildcard_count;
    struct dictionary patterns; /* of the wildcards: communicator, peer and tag */
    struct shelf *contested;
    struct channel channel; /* that is being filled; its sender is NO_INDEX if none is */
};

/* Extrae's times. */
static struct message message_of(const struct endpoint *send, const struct endpoint *receive)
{
    const struct operation *sent = &send->letter.operation;
    const struct operation *received = &receive->letter.operation;
    bool sent_at_entry = sent->style == STYLE_SENDRECV || sent->style == STYLE_PERSISTENT;
    return (struct message){
        .send = {sent->call.start, sent_at_entry ? sent->call.start : sent->call.end,
                 send->letter.report, sent->row},
        .receive = {received->style == STYLE_IMMEDIATE ? received->call.end : received->call.start,
                    received->wait.end, receive->letter.report, received->wait_row},
        .size = sent->size,
        .tag = sent->tag,
        .basis = send->basis,
    };
}

/* Takes the endpoints from these on off the desk. */
static void settle(struct matcher *matcher, size_t first_send, size_t first_receive)
{
    struct desk *desk = &matcher->desk;
    for (size_t i = first_send; i < shelf_count(desk->sends); i++) {
        const struct endpoint *send = send_at(desk, i);
        if (send->outcome != OUTCOME_DRAWN) {
            desk->counts->sends[send->outcome]++;
            continue;
        }
        struct message message = message_of(send, receive_at(desk, send->partner));
        shelf_push(matcher->matches->messages, &message);
    }
    for (size_t i = first_receive; i < shelf_count(desk->receives); i++) {
        enum outcome_reason outcome = receive_at(desk, i)->outcome;
        desk->counts->lone_receives[outcome] += outcome != OUTCOME_DRAWN;
    }
    shelf_shorten(desk->sends, first_send);
    shelf_shorten(desk->receives, first_receive);
}

static bool is_contested(const struct matcher *matcher, const struct channel *channel)
{
    const struct membership *sender = &matcher->desk.job->memberships.items[channel->sender];
    for (int open = 1; matcher->wildcard_count > 0 && open < 8; open++) {
        int64_t pattern[] = {open & 1 ? NO_INDEX : sender->communicator,
                             open & 2 ? WILDCARD : sender->rank,
                             open & 4 ? WILDCARD : channel->tag};
        if (dictionary_find(&matcher->patterns, pattern, sizeof pattern) != NO_INDEX)
            return true;
    }
    return false;
}

static void finish_channel(struct matcher *matcher)
{
    struct channel *channel = &matcher->channel;
    if (channel->sender == NO_INDEX)
        return;
    channel->end_send = shelf_count(matcher->desk.sends);
    channel->end_receive = shelf_count(matcher->desk.receives);
    channel_study(&matcher->desk, channel);
    if (is_contested(matcher, channel)) {
        shelf_push(matcher->contested, channel);
    } else {
        channel_match(&matcher->desk, channel);
        settle(matcher, channel->first_send, channel->first_receive);
    }
    channel->sender = NO_INDEX;
}

static int finish_receiver(struct matcher *matcher)
{
    finish_channel(matcher);
    if (failed(matcher->error) ||
        (matcher->wildcard_count > 0 &&
         wildcards_match(&matcher->desk, matcher->contested, matcher->wildcard_count,
                         matcher->horizons, matcher->scratch, matcher->error) < 0))
        return -1;
    settle(matcher, 0, 0);
    shelf_shorten(matcher->contested, 0);
    dictionary_free(&matcher->patterns);
    matcher->wildcard_count = 0;
    return failed(matcher->error) ? -1 : 0;
}

static int64_t in_trace(const struct clock_map *clock, int64_t time)
{
    return time != UNENDED ? clock_map_apply(clock, time) : UNLIMITED;
}

static int take_letter(void *context, const void *item)
{
    struct matcher *matcher = context;
    struct desk *desk = &matcher->desk;
    const struct letter *letter = item;
    const struct operation *operation = &letter->operation;
    if (letter->receiver != matcher->receiver && finish_receiver(matcher) < 0)
        return -1;
    matcher->receiver = letter->receiver;

    bool is_send = operation->kind == OPERATION_SEND;
    if (letter_is_wildcard(letter)) {
        int64_t pattern[] = {letter->communicator, operation->peer, operation->tag};
        dictionary_add(&matcher->patterns, pattern, sizeof pattern);
        matcher->wildcard_count++;
    } else if (letter->sender != matcher->channel.sender ||
               operation->tag != matcher->channel.tag) {
        finish_channel(matcher);
        matcher->channel = (struct channel){.sender = letter->sender,
                                            .receiver = letter->receiver,
                                            .tag = operation->tag,
                                            .first_send = shelf_count(desk->sends),
                                            .first_receive = shelf_count(desk->receives)};
    }
    matcher->channel.cancellable += !is_send && operation_may_be_cancelled(operation);

    const struct clock_map *clock = &desk->job->reports.items[letter->report].clock;
    shelf_push(is_send ? desk->sends : desk->receives,
               &(struct endpoint){.letter = *letter,
                                  .began = in_trace(clock, operation->call.start),
                                  .waited = in_trace(clock, operation->wait.start),
                                  .done = in_trace(clock, operation->wait.end),
                                  .partner = NO_PARTNER,
                                  .channel = shelf_count(matcher->contested),
                                  .outcome = is_send ? OUTCOME_RECEIVE_NOT_RECORDED
                                                     : OUTCOME_SEND_NOT_RECORDED});
    return 0;
}

int match_letters(const struct job *job, struct sorter *letters, struct scratch scratch,
                  struct matches *matches, struct error *error)
{
    scratch = scratch_part(scratch, 4);
    *matches = (struct matches){.messages = matches->messages};
    shelf_shorten(matches->messages, 0);
    struct matcher matcher = {
        .desk = {job, shelf_create(scratch, "sends", sizeof(struct endpoint), error),
                 shelf_create(scratch, "receives", sizeof(struct endpoint), error),
                 &matches->counts, false},
        .matches = matches,
        .scratch = scratch,
        .error = error,
        .horizons = wildcards_horizons(job),
        .contested = shelf_create(scratch, "contested", sizeof(struct channel), error),
        .channel.sender = NO_INDEX,
    };
    bool matched =
        sorter_drain(letters, take_letter, &matcher) == 0 && finish_receiver(&matcher) == 0;
    matches->lacked_clocks = matcher.desk.lacked_clocks;

    shelf_destroy(matcher.desk.sends);
    shelf_destroy(matcher.desk.receives);
    shelf_destroy(matcher.contested);
    free(matcher.horizons);
    dictionary_free(&matcher.patterns);
    return matched ? 0 : -1;
}
