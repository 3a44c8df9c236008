/* Three reductions align the hosts: the first picks a reference host, the second tells everyone
 * when it entered and left each sync point, and the third combines what that proves of the other
 * hosts. All take the greatest value, so the result does not depend on who holds which report. */
#include "agree/agree.h"
#include "stage/reader.h"

/* The reference host's part in one sync point. */
struct reference_call {
    int64_t last_enter, negated_first_leave;
    int64_t signature, negated_signature; /* opposites only if all its processes agree */
};

struct host_evidence {
    struct offset_bounds collectives, init;
};

/* The ranks are in step here, so a blocking call keeps no core from other work. */
static void take_greatest(const struct team *team, void *values, size_t size)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)(size / sizeof(int64_t)), MPI_INT64_T, MPI_MAX,
                  team->communicator);
}

static struct visit visit_of(const struct job_report *member, const struct sync_point *point)
{
    return (struct visit){member->wall_start + point->enter, member->wall_start + point->leave};
}

/* The first host with any sync point, or NO_INDEX. */
static uint32_t choose_reference(const struct team *team, const struct job *job,
                                 const sync_points *points)
{
    int64_t negated_node = -(int64_t)NO_INDEX;
    for (size_t i = 0; i < job->reports.count; i++) {
        if (points[i].count > 0)
            negated_node = GREATER(negated_node, -(int64_t)job->reports.items[i].node);
    }
    take_greatest(team, &negated_node, sizeof negated_node);
    return (uint32_t)-negated_node;
}

static struct reference_call *share_reference(const struct team *team, const struct job *job,
                                              const sync_points *points, uint32_t reference)
{
    struct reference_call *calls = memory_zeroed(SYNC_SLOT_COUNT, sizeof *calls);
    for (size_t slot = 0; slot < SYNC_SLOT_COUNT; slot++)
        calls[slot] = (struct reference_call){-INT64_MAX, -INT64_MAX, -INT64_MAX, -INT64_MAX};

    for (size_t i = 0; i < job->reports.count; i++) {
        for (size_t j = 0; job->reports.items[i].node == reference && j < points[i].count; j++) {
            const struct sync_point *point = &points[i].items[j];
            struct visit visit = visit_of(&job->reports.items[i], point);
            struct reference_call *call = &calls[point->slot];
            call->last_enter = GREATER(call->last_enter, visit.enter);
            call->negated_first_leave = GREATER(call->negated_first_leave, -visit.leave);
            call->signature = GREATER(call->signature, (int64_t)point->signature);
            call->negated_signature = GREATER(call->negated_signature, -(int64_t)point->signature);
        }
    }
    take_greatest(team, calls, SYNC_SLOT_COUNT * sizeof *calls);
    return calls;
}

static void add_evidence(struct host_evidence *host, const struct job_report *member,
                         const sync_points *points, const struct reference_call *calls)
{
    struct host_evidence own = {NO_BOUNDS, NO_BOUNDS};
    for (size_t i = 0; i < points->count; i++) {
        const struct sync_point *point = &points->items[i];
        const struct reference_call *call = &calls[point->slot];
        if (call->signature == point->signature && -call->negated_signature == point->signature)
            bounds_add_call(point->slot == SYNC_SLOT_INIT ? &own.init : &own.collectives,
                            (struct visit){call->last_enter, -call->negated_first_leave},
                            visit_of(member, point));
    }
    bounds_combine(&host->collectives, &own.collectives);
    bounds_combine(&host->init, &own.init);
}

static void fit_hosts(const struct team *team, struct job *job, const sync_points *points)
{
    uint32_t reference = choose_reference(team, job, points);
    struct reference_call *calls = share_reference(team, job, points, reference);

    struct host_evidence *hosts = memory_zeroed(job->nodes.count, sizeof *hosts);
    for (size_t i = 0; i < job->nodes.count; i++)
        hosts[i] = (struct host_evidence){NO_BOUNDS, NO_BOUNDS};
    int64_t duration = 0;
    for (size_t i = 0; i < job->reports.count; i++) {
        const struct job_report *member = &job->reports.items[i];
        duration = GREATER(duration, member->report.last_time);
        if (points[i].count > 0)
            add_evidence(&hosts[member->node], member, &points[i], calls);
    }
    take_greatest(team, hosts, job->nodes.count * sizeof *hosts);

    for (size_t i = 0; i < job->nodes.count; i++)
        job->nodes.items[i].clock =
            clock_fit_offset(&hosts[i].collectives, &hosts[i].init, duration);
    job->nodes.items[reference != NO_INDEX ? reference : 0].clock =
        (struct clock_fit){.evidence = EVIDENCE_REFERENCE};
    free(hosts);
    free(calls);
}

int agree_on_clocks(const struct team *team, struct job *job, struct error *error)
{
    sync_points *points = memory_zeroed(job->reports.count, sizeof *points);
    for (size_t i = 0; i < job->reports.count; i++) {
        const struct job_report *member = &job->reports.items[i];
        if (member->stage_path != NULL && member->wall_start != NO_TIME &&
            stage_read_sync_points(member->stage_path, &points[i], error) < 0)
            break;
    }

    int result = team_agree(team, error);
    if (result == 0) {
        fit_hosts(team, job, points);
        job_set_clocks(job);
    }
    for (size_t i = 0; i < job->reports.count; i++)
        array_free(&points[i]);
    free(points);
    return result;
}
