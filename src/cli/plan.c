#include "cli/plan.h"

#include "base/heap.h"
#include "source/nsys.h"

/* Roughly: a report is compressed, and must be exported first. */
enum { REPORT_WORK_PER_BYTE = 10 };

/* Lists the bad inputs in one message, so that one more try is enough. */
static void probe_all(const struct options *options, struct input *inputs, struct error *error)
{
    enum { MOST_LISTED = 10 };
    struct buffer list = {0};
    size_t bad = 0;
    for (size_t i = 0; i < options->input_count; i++) {
        struct error one = {0};
        if (input_probe(&inputs[i], options->inputs[i], &one) < 0 && ++bad <= MOST_LISTED)
            buffer_printf(&list, "%s%s", bad > 1 ? "\n  " : "", one.message);
    }
    if (bad > MOST_LISTED)
        buffer_printf(&list, "\n  and %zu more.", bad - MOST_LISTED);

    if (bad == 1)
        error_set(error, STATUS_INPUT, "%s", buffer_string(&list));
    else if (bad > 1)
        error_set(error, STATUS_INPUT, "%zu inputs cannot be used:\n  %s", bad,
                  buffer_string(&list));
    buffer_free(&list);
}

void plan_deal(const struct input *inputs, size_t count, int rank_count, int *owners)
{
    struct heap largest = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t work = inputs[i].size * (inputs[i].kind == INPUT_REPORT ? REPORT_WORK_PER_BYTE : 1);
        heap_push(&largest, (struct key){-work, 0}, i);
    }
    struct heap idlest = {0};
    for (size_t rank = 0; rank < (size_t)rank_count; rank++)
        heap_push(&idlest, (struct key){0, 0}, rank);

    for (; heap_top(&largest) != NULL; heap_pop(&largest)) {
        struct keyed input = *heap_top(&largest);
        struct keyed rank = *heap_top(&idlest);
        owners[input.index] = (int)rank.index;
        heap_rekey_top(&idlest, (struct key){rank.key.major - input.key.major, 0});
    }
    heap_free(&largest);
    heap_free(&idlest);
}

int plan_make(struct plan *plan, const struct team *team, const struct options *options,
              struct error *error)
{
    size_t count = options->input_count;
    plan->inputs = memory_zeroed(count, sizeof *plan->inputs);
    if (team_leads(team))
        probe_all(options, plan->inputs, error);
    if (team_agree(team, error) < 0)
        return -1;
    team_broadcast(team, plan->inputs, count * sizeof *plan->inputs);

    plan->owners = memory_zeroed(count, sizeof *plan->owners);
    plan_deal(plan->inputs, count, team->size, plan->owners);
    for (size_t i = 0; i < count && plan->nsys == NULL && !failed(error); i++) {
        if (plan->owners[i] == team->rank && plan->inputs[i].kind == INPUT_REPORT)
            plan->nsys = nsys_find(options->nsys, options->inputs[i], error);
    }
    return team_agree(team, error);
}

void plan_free(struct plan *plan)
{
    free(plan->inputs);
    free(plan->owners);
    free(plan->nsys);
}
