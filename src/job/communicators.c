/* The job's communicators, from its processes' memberships. */
#include "job/steps.h"

/* Hosts compare their clocks along a tree, so that none must be sent to all the others. */
enum { HOSTS_PER_PARENT = 8 };

struct candidate {
    struct membership membership;
    uint32_t *number; /* where its report keeps its place in the job */
};

static int compare_candidates(const void *first, const void *second)
{
    const struct membership *a = &((const struct candidate *)first)->membership;
    const struct membership *b = &((const struct candidate *)second)->membership;
    if (a->communicator != b->communicator)
        return COMPARE(a->communicator, b->communicator);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->task, b->task);
}

/* Every process has a communicator of one to itself, whatever its identity. */
static uint32_t communicator_for(struct job *job, struct dictionary *keys,
                                 const struct communicator *own, uint32_t task)
{
    uint64_t key[] = {own->identity, own->of_nccl, own->size == 1 ? task : NO_INDEX};
    uint32_t index = dictionary_add(keys, key, sizeof key);
    if (index == job->communicators.count)
        array_push(&job->communicators, (struct job_communicator){.of_nccl = own->of_nccl});
    struct job_communicator *communicator = &job->communicators.items[index];
    communicator->unclear |=
        own->size != 0 && communicator->size != 0 && own->size != communicator->size;
    communicator->size = GREATER(communicator->size, own->size);
    return index;
}

static void add_membership(struct job *job, struct membership membership)
{
    struct job_communicator *communicator = &job->communicators.items[membership.communicator];
    if (communicator->count++ == 0)
        communicator->first = (uint32_t)job->memberships.count;
    else if (membership.rank != NO_RANK)
        communicator->unclear |=
            job->memberships.items[job->memberships.count - 1].rank == membership.rank;
    array_push(&job->memberships, membership);
}

static int compare_keyed(const void *a, const void *b)
{
    return keyed_compare(a, b);
}

static void choose_parents(struct job *job, const struct job_communicator *communicator)
{
    ARRAY(struct keyed) by_host = {0};
    for (size_t i = communicator->first; i < communicator->first + communicator->count; i++)
        array_push(&by_host,
                   (struct keyed){{job->tasks.items[job->memberships.items[i].task].node, 0}, i});
    array_sort(&by_host, compare_keyed);

    ARRAY(size_t) host_starts = {0};
    for (size_t i = 0; i < by_host.count; i++) {
        if (i == 0 || by_host.items[i].key.major != by_host.items[i - 1].key.major)
            array_push(&host_starts, i);
        if (host_starts.count < 2)
            continue;
        const size_t *above = &host_starts.items[(host_starts.count - 2) / HOSTS_PER_PARENT];
        size_t place = (i - host_starts.items[host_starts.count - 1]) % (above[1] - above[0]);
        struct membership *child = &job->memberships.items[by_host.items[i].index];
        child->parent = (uint32_t)by_host.items[above[0] + place].index;
        child->next_sibling = job->memberships.items[child->parent].first_child;
        job->memberships.items[child->parent].first_child = (uint32_t)by_host.items[i].index;
    }
    array_free(&host_starts);
    array_free(&by_host);
}

static bool spans_hosts(const struct job *job, const struct job_communicator *communicator)
{
    const struct membership *members = &job->memberships.items[communicator->first];
    for (size_t i = 1; i < communicator->count; i++) {
        if (job->tasks.items[members[i].task].node != job->tasks.items[members[0].task].node)
            return true;
    }
    return false;
}

/* GPU times are only estimates of the host's, so NCCL's kernels count only where MPI cannot. */
static void number_and_link(struct job *job)
{
    bool mpi_spans_hosts = false;
    for (size_t i = 0; i < job->communicators.count; i++) {
        struct job_communicator *communicator = &job->communicators.items[i];
        if (communicator->of_nccl || communicator->count == 0)
            continue;
        communicator->number = ++job->mpi_communicator_count;
        mpi_spans_hosts |= spans_hosts(job, communicator);
    }
    for (size_t i = 0; i < job->communicators.count; i++) {
        const struct job_communicator *communicator = &job->communicators.items[i];
        if (!communicator->unclear && communicator->of_nccl != mpi_spans_hosts)
            choose_parents(job, communicator);
    }
}

void job_number_communicators(struct job *job)
{
    struct dictionary keys = {0};
    communicator_for(job, &keys, &(struct communicator){.identity = WORLD_IDENTITY}, NO_INDEX);

    ARRAY(struct candidate) candidates = {0};
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        member->membership_of = memory_zeroed(member->report.communicators.count, sizeof(uint32_t));
        for (size_t j = 0; j < member->report.communicators.count; j++) {
            const struct communicator *own = &member->report.communicators.items[j];
            uint32_t task = member->task_of[own->process];
            struct membership membership = {
                .communicator = communicator_for(job, &keys, own, task),
                .task = task,
                .rank = own->rank,
                .from_start = own->of_nccl ? own->made_in_capture
                                           : mpi_record_has_init(job->tasks.items[task].mpi) &&
                                                 !member->report.nvprof.is_nvprof,
                .parent = NO_INDEX,
                .first_child = NO_INDEX,
                .next_sibling = NO_INDEX,
            };
            array_push(&candidates, (struct candidate){membership, &member->membership_of[j]});
        }
    }
    array_sort(&candidates, compare_candidates);
    for (size_t i = 0; i < candidates.count; i++) {
        *candidates.items[i].number = (uint32_t)i;
        add_membership(job, candidates.items[i].membership);
    }
    number_and_link(job);
    array_free(&candidates);
    dictionary_free(&keys);
}

static int compare_rank(const void *rank, const void *membership)
{
    return COMPARE(*(const int32_t *)rank, ((const struct membership *)membership)->rank);
}

uint32_t job_find_member(const struct job *job, uint32_t communicator, int32_t rank)
{
    const struct job_communicator *own = &job->communicators.items[communicator];
    const struct membership *found = bsearch(&rank, &job->memberships.items[own->first], own->count,
                                             sizeof *found, compare_rank);
    return found != NULL ? (uint32_t)(found - job->memberships.items) : NO_INDEX;
}
