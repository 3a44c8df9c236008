/* A false link is among the tightest of its edge, but only once the curves are nearly right. So
 * links are first allowed to run far backwards, and less and less as the curves improve. */
#include "clock/outliers.h"

#include <string.h>

/* How many of each edge's tightest links are set aside, but only ever a few. The last step gives up
 * the edges that are too short for that. */
static const size_t TRIMS[] = {0, 1, 4, 16, 64, 512, 4096, 4096};
enum { SHORT_EDGE = 2, LEAST_LEEWAY_NS = 100 };

struct trimming {
    size_t length, trimmed;
    struct heap tightest; /* the slackest of them on top */
};

static void take_all_back(struct links *links)
{
    for (size_t i = 0; i < shelf_count(links->all); i++) {
        if (((const struct clock_link *)shelf_read(links->all, i))->set_aside)
            ((struct clock_link *)shelf_edit(links->all, i))->set_aside = false;
    }
}

static void trim(const struct envelope *envelope, size_t step)
{
    struct links *links = envelope->links;
    take_all_back(links);
    struct trimming *edges = memory_zeroed(links->edges.count, sizeof *edges);
    for (size_t i = 0; i < shelf_count(links->all); i++) {
        struct trimming *edge =
            &edges[((const struct clock_link *)shelf_read(links->all, i))->edge];
        size_t few = LESSER(edge->length / 2, 4 + edge->length / 32);
        bool given_up = ++edge->length <= SHORT_EDGE && step + 1 == COUNT_OF(TRIMS);
        edge->trimmed = given_up ? edge->length : LESSER(TRIMS[step], few);
    }
    for (size_t i = 0; i < shelf_count(links->all); i++) {
        const struct clock_link *link = shelf_read(links->all, i);
        struct trimming *edge = &edges[link->edge];
        heap_push(&edge->tightest, (struct key){-envelope_slack(envelope, link), 0}, i);
        if (edge->tightest.entries.count > edge->trimmed)
            heap_pop(&edge->tightest);
    }
    for (size_t i = 0; i < links->edges.count; i++) {
        struct heap *tightest = &edges[i].tightest;
        for (; heap_top(tightest) != NULL; heap_pop(tightest))
            ((struct clock_link *)shelf_edit(links->all, heap_top(tightest)->index))->set_aside =
                true;
        heap_free(tightest);
    }
    free(edges);
}

static bool trim_enough(struct envelope *envelope, int64_t backwards)
{
    for (size_t step = 0; step < COUNT_OF(TRIMS); step++) {
        trim(envelope, step);
        if (envelope_find(envelope, backwards))
            return true;
    }
    return false;
}

/* Trimming took true links too. They return, unless the false ones cannot be told from them. */
static bool keep_the_possible(struct envelope *envelope)
{
    for (size_t i = 0; i < shelf_count(envelope->links->all); i++) {
        struct clock_link *link = shelf_edit(envelope->links->all, i);
        link->set_aside = link->set_aside && envelope_excludes(envelope, link);
    }
    return envelope_find(envelope, 0) || trim_enough(envelope, 0);
}

bool outliers_set_aside(struct envelope *envelope)
{
    take_all_back(envelope->links);
    if (envelope_find(envelope, 0))
        return true;

    int64_t length = (int64_t)(envelope->knots - 1) << envelope->curves[0].shift;
    for (int64_t backwards = (int64_t)(GREATEST_DRIFT * (double)length);
         backwards > LEAST_LEEWAY_NS; backwards /= 8) {
        if (!trim_enough(envelope, backwards))
            return false;
        envelope_centre(envelope);
    }
    return trim_enough(envelope, 0) && keep_the_possible(envelope);
}

/* Finds what the links prove of each knot by itself. */
static bool find_knots_apart(struct envelope *envelope)
{
    enum { MOST_ROUNDS = 16 };
    for (size_t j = 0; j < envelope->knots; j++)
        envelope->cuts[j] = true;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (envelope_find(envelope, 0))
            return true;
        for (size_t i = 0; i < shelf_count(envelope->links->all); i++) {
            struct clock_link *link = shelf_edit(envelope->links->all, i);
            link->set_aside |= envelope_excludes(envelope, link);
        }
    }
    return false;
}

/* A jump also moves the host's knots against the others', so the cuts reach that far to each side.
 */
static void cut_at_jumps(struct envelope *envelope, size_t host)
{
    int shift = envelope->curves[host].shift;
    struct range steady = {-UNLIMITED, UNLIMITED};
    for (size_t j = 0, last = 0; j < envelope->knots; j++) {
        struct range own = envelope_at(envelope, host, j);
        steady = range_widened(steady, (int64_t)(GREATEST_DRIFT * (double)(INT64_C(1) << shift)));
        steady = (struct range){GREATER(steady.low, own.low), LESSER(steady.high, own.high)};
        if (steady.low > steady.high) {
            size_t reach = 2 + (size_t)((steady.low - steady.high) >> shift);
            for (size_t cut = last - LESSER(last, reach); cut < LESSER(j + reach, envelope->knots);
                 cut++)
                envelope->cuts[cut] = true;
            steady = own;
        }
        last = range_is_closed(own) ? j : last;
    }
}

bool outliers_set_aside_at_jumps(struct envelope *envelope)
{
    take_all_back(envelope->links);
    envelope->cuts = memory_zeroed(envelope->knots, sizeof *envelope->cuts);
    if (!find_knots_apart(envelope))
        return false;
    memset(envelope->cuts, 0, envelope->knots * sizeof *envelope->cuts);
    for (size_t i = 0; i < envelope->hosts; i++)
        cut_at_jumps(envelope, i);
    for (size_t i = 0; i < shelf_count(envelope->links->all); i++) {
        struct clock_link *link = shelf_edit(envelope->links->all, i);
        link->set_aside |= envelope->cuts[envelope_knot_of(envelope, link)];
    }
    return envelope_find(envelope, 0);
}
