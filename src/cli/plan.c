#include "cli/plan.h"

#include "base/heap.h"
#include "cli/kept.h"
#include "source/nsys.h"

#include <string.h>
#include <sys/stat.h>

/* Roughly: a report is compressed, and must be exported first. */
enum { REPORT_WORK_PER_BYTE = 10 };

static int probe(struct plan *plan, size_t index, const struct choices *choices,
                 struct error *error)
{
    struct input *input = &plan->inputs[index];
    if (plan->paths[index] == NULL)
        return kept_probe(input, plan->kept_paths[index], choices, error);
    if (input_probe(input, plan->paths[index], error) < 0)
        return -1;
    if (plan->kept_paths[index] != NULL)
        kept_stands_for(plan->kept_paths[index], choices, input);
    return 0;
}

/* Lists the bad inputs in one message, so that one more try is enough. */
static void probe_all(struct plan *plan, const struct choices *choices, struct error *error)
{
    enum { MOST_LISTED = 10 };
    struct buffer list = {0};
    size_t bad = 0;
    for (size_t i = 0; i < plan->count; i++) {
        struct error one = {0};
        if (probe(plan, i, choices, &one) < 0 && ++bad <= MOST_LISTED)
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

static bool is_same_folder(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Returns the argument that is a folder of stages, or NO_INDEX. A second one is refused as a
 * folder. */
static int64_t find_folder(const struct options *options)
{
    for (size_t i = 0; i < options->input_count; i++) {
        if (kept_is_folder(options->inputs[i]) &&
            (options->keep_stages == NULL ||
             is_same_folder(options->keep_stages, options->inputs[i])))
            return (int64_t)i;
    }
    return NO_INDEX;
}

/* Only the leader looks at the file system. */
static int list_inputs(struct plan *plan, const struct team *team, const struct options *options,
                       struct error *error)
{
    int64_t given = team_leads(team) ? find_folder(options) : 0;
    team_broadcast(team, &given, sizeof given);
    plan->folder_is_input = given != NO_INDEX;
    plan->kept_folder = given != NO_INDEX ? options->inputs[given] : options->keep_stages;
    plan->paths = memory_zeroed(options->input_count, sizeof *plan->paths);
    for (size_t i = 0; i < options->input_count; i++) {
        if ((int64_t)i != given)
            plan->paths[plan->count++] = options->inputs[i];
    }

    struct buffer own = {0};
    int result = 0;
    if (team_leads(team) && plan->kept_folder != NULL)
        result = kept_list(plan->kept_folder, plan->folder_is_input, plan->paths, plan->count, &own,
                           error);
    result |= team_share(team, &own, &plan->kept_storage, error);
    buffer_free(&own);

    ARRAY(char *) kept = {0};
    for (size_t offset = 0; offset < plan->kept_storage.size;
         offset += strlen(kept.items[kept.count - 1]) + 1)
        array_push(&kept, buffer_at(&plan->kept_storage, offset));
    plan->kept_paths = kept.count > 0 ? kept.items : memory_zeroed(plan->count, sizeof(char *));
    if (kept.count > plan->count) {
        char **paths = memory_zeroed(kept.count, sizeof *paths);
        memcpy(paths, plan->paths, plan->count * sizeof *paths);
        free(plan->paths);
        plan->paths = paths;
        plan->count = kept.count;
    }
    return result;
}

int plan_list_stages(const struct plan *plan, const struct team *team, struct error *error)
{
    bool lists = team_leads(team) && plan->kept_folder != NULL && plan->paths[0] != NULL;
    int result = lists ? kept_prepare(plan->kept_folder, plan->kept_paths, plan->count, error) : 0;
    return team_agree(team, error) | result;
}

int plan_make(struct plan *plan, const struct team *team, const struct options *options,
              struct error *error)
{
    if (list_inputs(plan, team, options, error) < 0)
        return -1;
    size_t count = plan->count;
    plan->inputs = memory_zeroed(count, sizeof *plan->inputs);
    if (team_leads(team))
        probe_all(plan, &options->choices, error);
    if (team_agree(team, error) < 0)
        return -1;
    team_broadcast(team, plan->inputs, count * sizeof *plan->inputs);

    plan->owners = memory_zeroed(count, sizeof *plan->owners);
    plan_deal(plan->inputs, count, team->size, plan->owners);
    for (size_t i = 0; i < count && plan->nsys == NULL && !failed(error); i++) {
        if (plan->owners[i] == team->rank && plan->inputs[i].kind == INPUT_REPORT)
            plan->nsys = nsys_find(options->nsys, plan->paths[i], error);
    }
    if (team_agree(team, error) < 0)
        return -1;

    /* Last, so that a mistaken command leaves the folder as it was. */
    return plan->folder_is_input ? 0 : plan_list_stages(plan, team, error);
}

void plan_free(struct plan *plan)
{
    free(plan->paths);
    free(plan->kept_paths);
    buffer_free(&plan->kept_storage);
    free(plan->inputs);
    free(plan->owners);
    free(plan->nsys);
}
