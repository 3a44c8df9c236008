#include "report/description.h"

static json_t *optional_integer(int64_t value, int64_t none)
{
    return value == none ? json_null() : json_integer(value);
}

static json_t *write_processes(const struct report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct process *process = &report->processes.items[i];
        json_array_append_new(list, json_pack("{sI so}", "id", (json_int_t)process->id, "rank",
                                              optional_integer(process->rank, NO_RANK)));
    }
    return list;
}

static json_t *write_gpus(const struct report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->gpus.count; i++) {
        const struct gpu *gpu = &report->gpus.items[i];
        json_array_append_new(list, json_pack("{sI ss ss ss sb}", "index", (json_int_t)gpu->index,
                                              "uuid", gpu->uuid, "bus", gpu->bus, "name", gpu->name,
                                              "assumed", gpu->assumed));
    }
    return list;
}

static json_t *write_rows(const struct report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct row *row = &report->rows.items[i];
        json_array_append_new(list, json_pack("{si sI so sI sI}", "kind", (int)row->kind, "process",
                                              (json_int_t)row->process, "gpu",
                                              optional_integer(row->gpu, NO_INDEX), "id",
                                              (json_int_t)row->id, "lane", (json_int_t)row->lane));
    }
    return list;
}

/* A built-in type goes by its number, which no release changes. */
static json_t *write_type(const struct catalog *catalog, uint32_t index)
{
    const struct event_type *type = &catalog->types.items[index];
    if (index < BUILTIN_COUNT)
        return json_integer(type->number);
    return json_pack("{sI ss ss ss? si}", "number", (json_int_t)type->number, "label", type->label,
                     "category", CATEGORIES[type->category].key, "list", type->list, "numbering",
                     (int)type->numbering);
}

static json_t *write_layouts(const struct catalog *catalog)
{
    json_t *list = json_array();
    for (size_t i = 0; i < catalog->layouts.count; i++) {
        const struct layout *layout = &catalog->layouts.items[i];
        json_t *types = json_array();
        for (size_t j = 0; j < layout->count; j++)
            json_array_append_new(types, write_type(catalog, layout->types[j]));
        json_array_append_new(list, types);
    }
    return list;
}

void description_write(const struct report *report, struct buffer *out)
{
    json_t *tables = json_object();
    for (size_t i = 0; i < report->tallies.count; i++)
        json_object_set_new(tables, report->tallies.items[i].table,
                            tally_to_json(&report->tallies.items[i]));
    json_t *events = json_object();
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        json_object_set_new(events, CATEGORIES[i].key, json_integer(report->events[i]));

    json_t *root = json_object();
    json_object_set_new(root, "host", json_string(report->host));
    json_object_set_new(root, "wall_start", optional_integer(report->wall_start, NO_TIME));
    json_object_set_new(root, "system_start", optional_integer(report->system_start, NO_TIME));
    json_object_set_new(root, "last_time", json_integer(report->last_time));
    json_object_set_new(root, "digest", json_integer(report->digest));
    json_object_set_new(root, "world_size", optional_integer(report->world_size, 0));
    json_object_set_new(root, "processes", write_processes(report));
    json_object_set_new(root, "gpus", write_gpus(report));
    json_object_set_new(root, "rows", write_rows(report));
    json_object_set_new(root, "layouts", write_layouts(&report->catalog));
    json_object_set_new(root, "tables", tables);
    json_object_set_new(root, "events", events);
    json_object_set_new(root, "arrows", json_integer(report->arrows));
    json_object_set_new(root, "work_without_call", json_integer(report->work_without_call));

    size_t size = json_dumpb(root, NULL, 0, JSON_COMPACT);
    json_dumpb(root, buffer_extend(out, size), size, JSON_COMPACT);
    json_decref(root);
}

static int64_t integer_at(const json_t *object, const char *key, int64_t none)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : none;
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void read_machine(struct report *report, const json_t *root)
{
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(root, "processes"), i, item) {
        uint32_t process = report_add_process(report, integer_at(item, "id", 0));
        report->processes.items[process].rank = integer_at(item, "rank", NO_RANK);
    }
    json_array_foreach (json_object_get(root, "gpus"), i, item) {
        uint32_t gpu = report_add_gpu(report, integer_at(item, "index", 0), string_at(item, "uuid"),
                                      string_at(item, "bus"), string_at(item, "name"));
        report->gpus.items[gpu].assumed = json_is_true(json_object_get(item, "assumed"));
    }
    json_array_foreach (json_object_get(root, "rows"), i, item) {
        report_add_row(report, (struct row){.kind = (enum row_kind)integer_at(item, "kind", 0),
                                            .process = (uint32_t)integer_at(item, "process", 0),
                                            .gpu = (uint32_t)integer_at(item, "gpu", NO_INDEX),
                                            .id = (uint32_t)integer_at(item, "id", 0),
                                            .lane = (uint32_t)integer_at(item, "lane", 0)});
    }
}

/* The type's index, or NO_INDEX. */
static uint32_t read_type(struct catalog *catalog, const json_t *json)
{
    for (uint32_t i = 0; json_is_integer(json) && i < BUILTIN_COUNT; i++) {
        if (BUILTIN_TYPES[i].number == json_integer_value(json))
            return i;
    }
    if (string_at(json, "label") == NULL || string_at(json, "category") == NULL)
        return NO_INDEX;
    struct event_type type = {.number = (uint32_t)integer_at(json, "number", 0),
                              .label = string_at(json, "label"),
                              .category = category_from_key(string_at(json, "category")),
                              .list = string_at(json, "list"),
                              .numbering = (enum numbering)integer_at(json, "numbering", 0)};
    return type.category < CATEGORY_COUNT ? catalog_add_type(catalog, &type) : NO_INDEX;
}

static int read_layouts(struct catalog *catalog, const json_t *layouts)
{
    for (size_t i = 0; i < json_array_size(layouts); i++) {
        const json_t *layout = json_array_get(layouts, i);
        size_t count = json_array_size(layout);
        uint32_t *types = memory_zeroed(count, sizeof *types);
        bool known = count > 0;
        for (size_t j = 0; known && j < count; j++) {
            types[j] = read_type(catalog, json_array_get(layout, j));
            known = types[j] != NO_INDEX;
        }
        known = known && catalog_add_layout(catalog, types, count) == i;
        free(types);
        if (!known)
            return -1;
    }
    return 0;
}

static void read_accounts(struct report *report, const json_t *root)
{
    const char *table = NULL;
    const json_t *counts = NULL;
    json_object_foreach (json_object_get(root, "tables"), table, counts) {
        uint32_t tally = report_add_tally(report, table);
        tally_read_json(&report->tallies.items[tally], counts);
    }
    for (size_t i = 0; i < CATEGORY_COUNT; i++)
        report->events[i] = integer_at(json_object_get(root, "events"), CATEGORIES[i].key, 0);
    report->arrows = integer_at(root, "arrows", 0);
    report->work_without_call = integer_at(root, "work_without_call", 0);
}

int description_read(struct report *report, const char *text, size_t size)
{
    report_init(report);
    json_t *root = json_loadb(text, size, 0, NULL);
    int result = -1;
    if (string_at(root, "host") != NULL) {
        report->host = memory_copy_string(string_at(root, "host"));
        report->wall_start = integer_at(root, "wall_start", NO_TIME);
        report->system_start = integer_at(root, "system_start", NO_TIME);
        report->last_time = integer_at(root, "last_time", 0);
        report->digest = integer_at(root, "digest", 0);
        report->world_size = integer_at(root, "world_size", 0);
        read_machine(report, root);
        read_accounts(report, root);
        result = read_layouts(&report->catalog, json_object_get(root, "layouts"));
    }
    json_decref(root);
    return result;
}
