#include "messages/routes.h"

static struct visit visit_of(const struct job_report *member, const struct operation *operation)
{
    int64_t leave = operation->wait.end;
    return (struct visit){member->wall_start + operation->call.start,
                          leave != UNENDED ? member->wall_start + leave : UNENDED,
                          leave != UNENDED ? leave - operation->wait.start : 0,
                          operation->kind == OPERATION_MEETING ? operation->tag : 0};
}

static int send_card(const struct router *router, struct calling_card card)
{
    const struct task *tasks = router->job->tasks.items;
    /* Paraver has no room for anything near 2^24 tasks. */
    bool is_collective = card.membership != NO_INDEX;
    int64_t pair = is_collective ? card.membership : (int64_t)card.second << 24 | card.first;
    bool leaves = card.sequence == FIRST_LEAVES || card.sequence == SECOND_LEAVES;
    struct key key = {pair * SEQUENCE_COUNT + card.sequence,
                      leaves ? card.visit.leave : card.visit.enter};
    return router->send(router->context, tasks[card.second].report,
                        is_collective ? BOX_COLLECTIVE_CARDS : BOX_EXCHANGE_CARDS, key, &card,
                        sizeof card);
}

static int route_meeting(const struct router *router, uint32_t own, struct visit visit)
{
    const struct membership *all = router->job->memberships.items;
    for (uint32_t child = all[own].first_child; child != NO_INDEX;
         child = all[child].next_sibling) {
        if (send_card(router, (struct calling_card){visit, all[own].task, all[child].task, child,
                                                    FIRST_ENTERS}) < 0)
            return -1;
    }
    if (all[own].parent == NO_INDEX)
        return 0;
    return send_card(router, (struct calling_card){visit, all[all[own].parent].task, all[own].task,
                                                   own, SECOND_ENTERS});
}

/* Messages that can be counted from MPI_Init are matched without clocks, and need no cards. */
static int route_exchange(const struct router *router, uint32_t own, uint32_t peer,
                          const struct operation *operation)
{
    const struct job *job = router->job;
    const struct task *tasks = job->tasks.items;
    const struct job_report *member = &job->reports.items[tasks[own].report];
    if (tasks[own].node == tasks[peer].node || member->wall_start == NO_TIME ||
        operation->wait.end == UNENDED ||
        (mpi_record_has_init(tasks[own].mpi) && mpi_record_has_init(tasks[peer].mpi)))
        return 0;
    enum sequence enters = own < peer ? FIRST_ENTERS : SECOND_ENTERS;
    return send_card(router, (struct calling_card){
                                 visit_of(member, operation), LESSER(own, peer), GREATER(own, peer),
                                 NO_INDEX, enters + (operation->kind == OPERATION_RECEIVE)});
}

static int send_letter(const struct router *router, const struct letter *letter)
{
    const struct operation *operation = &letter->operation;
    int64_t source = letter_is_wildcard(letter) ? 0 : (int64_t)letter->sender + 1;
    int64_t side = operation->kind == OPERATION_RECEIVE ? INT64_C(1) << 31 : 0;
    struct key key = {(int64_t)letter->receiver << 32 | source,
                      operation->tag * (INT64_C(1) << 32) + side + (operation->order & INT32_MAX)};
    return router->send(router->context, router->job->tasks.items[letter->receiver].report,
                        BOX_LETTERS, key, letter, sizeof *letter);
}

static int count_undeliverable(const struct router *router, const struct operation *operation,
                               enum outcome_reason reason)
{
    if (operation->kind == OPERATION_SEND)
        router->counts->sends[reason]++;
    else if (operation->kind == OPERATION_RECEIVE)
        router->counts->lone_receives[reason]++;
    return 0;
}

int route_operation(const struct router *router, uint32_t report, const struct operation *operation)
{
    const struct job *job = router->job;
    const struct job_report *member = &job->reports.items[report];
    uint32_t task = member->task_of[member->report.rows.items[operation->row].process];
    struct letter letter = {*operation, report, task, NO_INDEX, NO_INDEX};
    if (operation->style == STYLE_PROBED)
        return send_letter(router, &letter);
    if (operation->communicator == NO_INDEX)
        return count_undeliverable(router, operation, OUTCOME_COMMUNICATOR_UNKNOWN);

    uint32_t own = member->membership_of[operation->communicator];
    letter.communicator = job->memberships.items[own].communicator;
    if (job->communicators.items[letter.communicator].unclear)
        return count_undeliverable(router, operation, OUTCOME_COMMUNICATOR_UNKNOWN);
    if (operation->kind == OPERATION_MEETING)
        return member->wall_start != NO_TIME
                   ? route_meeting(router, own, visit_of(member, operation))
                   : 0;
    if (operation->kind == OPERATION_RECEIVE && operation->peer == WILDCARD)
        return send_letter(router, &letter);

    uint32_t peer = job_find_member(job, letter.communicator, operation->peer);
    if (peer == NO_INDEX)
        return count_undeliverable(router, operation, OUTCOME_PEER_NOT_PROFILED);
    if (operation->kind == OPERATION_SEND && operation->tag == WILDCARD)
        return count_undeliverable(router, operation, OUTCOME_CONTRADICTION);
    uint32_t peer_task = job->memberships.items[peer].task;
    letter.sender = operation->kind == OPERATION_SEND ? own : peer;
    letter.receiver = operation->kind == OPERATION_SEND ? peer_task : task;
    return route_exchange(router, task, peer_task, operation) == 0 ? send_letter(router, &letter)
                                                                   : -1;
}
