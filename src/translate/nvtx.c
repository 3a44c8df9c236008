/* NVTX ranges and marks, with their domains and categories. */
#include "encoding/nvtx_types.h"
#include "translate/translators.h"

#include <inttypes.h>
#include <string.h>

enum {
    COLUMN_KIND = FIRST_OWN_COLUMN,
    COLUMN_THREAD,
    COLUMN_TEXT,
    COLUMN_TEXT_ID,
    COLUMN_DOMAIN,
    COLUMN_CATEGORY,
};

static const char *const COLUMNS[] = {
    TIME_COLUMNS,
    [COLUMN_KIND] = "eventType",
    [COLUMN_THREAD] = "globalTid",
    [COLUMN_TEXT] = "?text",
    [COLUMN_TEXT_ID] = "?textId",
    [COLUMN_DOMAIN] = "?domainId",
    [COLUMN_CATEGORY] = "?category",
    NULL,
};

/* The export's eventType. The IMPORTED ones come from NVTXT files. */
enum {
    KIND_CATEGORY_NAME = 33,
    KIND_MARK = 34,
    KIND_THREAD_NAME = 39,
    KIND_PUSH_POP = 59,
    KIND_START_END = 60,
    KIND_IMPORTED_CATEGORY_NAME = 64,
    KIND_IMPORTED_MARK = 65,
    KIND_IMPORTED_PUSH_POP = 70,
    KIND_IMPORTED_START_END = 71,
    KIND_IMPORTED_THREAD_NAME = 72,
    KIND_IMPORTED_PROCESS_NAME = 73,
    KIND_IMPORTED_FILE_NAME = 74,
    KIND_DOMAIN_MADE = 75,
    KIND_DOMAIN_DESTROYED = 76,
    KIND_DEVICE_NAME = 97,
    KIND_CONTEXT_NAME = 98,
    KIND_STREAM_NAME = 99,
};

#define NAMING_ROWS "eventType IN (33, 39, 64, 75)"

/* A category of a domain of a process. Category 0 stands for the domain itself. */
struct scope {
    int64_t process, domain, category;
};

/* What the events of one scope and style become. */
struct destination {
    uint32_t type;
    bool is_mpi;
};

struct nvtx {
    struct translation *translation;
    struct dictionary scopes;
    ARRAY(char *) scope_names;
    struct dictionary destination_keys;
    ARRAY(struct destination) destinations;
    struct buffer text;
};

static struct scope scope_of(cells *row)
{
    return (struct scope){process_id_of(cell_integer(row, COLUMN_THREAD)),
                          cell_integer(row, COLUMN_DOMAIN), cell_integer(row, COLUMN_CATEGORY)};
}

/* A registered string takes precedence over inline text. */
static const char *text_of(struct nvtx *nvtx, cells *row)
{
    const char *registered = "";
    if (!cell_is_null(row, COLUMN_TEXT_ID))
        registered =
            database_string(nvtx->translation->database, cell_integer(row, COLUMN_TEXT_ID));
    return *registered != '\0' ? registered : cell_clean_text(row, COLUMN_TEXT, &nvtx->text);
}

static int read_name(void *context, cells *row)
{
    struct nvtx *nvtx = context;
    const char *name = text_of(nvtx, row);
    int64_t kind = cell_integer(row, COLUMN_KIND);
    if (kind == KIND_THREAD_NAME) {
        capture_note_thread_name(&nvtx->translation->capture, &nvtx->translation->report,
                                 cell_integer(row, COLUMN_THREAD), name);
        return 0;
    }

    struct scope scope = scope_of(row);
    if (kind == KIND_DOMAIN_MADE)
        scope.category = 0;
    else if (scope.category == 0)
        return 0;
    if (*name != '\0' &&
        dictionary_add(&nvtx->scopes, &scope, sizeof scope) == nvtx->scope_names.count)
        array_push(&nvtx->scope_names, memory_copy_string(name));
    return 0;
}

static const char *scope_name(const struct nvtx *nvtx, struct scope scope)
{
    uint32_t index = dictionary_find(&nvtx->scopes, &scope, sizeof scope);
    return index != NO_INDEX ? nvtx->scope_names.items[index] : NULL;
}

static struct destination make_destination(struct nvtx *nvtx, struct scope scope, bool start_end)
{
    const char *category = scope.category != 0 ? scope_name(nvtx, scope) : NULL;
    const char *domain = scope_name(nvtx, (struct scope){scope.process, scope.domain, 0});
    char *stand_in = format_string("unnamed %" PRId64, scope.domain);
    if (domain == NULL && scope.domain != 0)
        domain = stand_in;

    struct event_type type = nvtx_type(domain, category, start_end);
    struct destination destination = {
        .type = catalog_add_type(&nvtx->translation->report.catalog, &type),
        .is_mpi = domain != NULL && strcmp(domain, "MPI") == 0,
    };
    nvtx_type_free(&type);
    free(stand_in);
    return destination;
}

static struct destination destination_of(struct nvtx *nvtx, struct scope scope, bool start_end)
{
    int64_t key[] = {scope.process, scope.domain, scope.category, start_end};
    uint32_t index = dictionary_add(&nvtx->destination_keys, key, sizeof key);
    if (index == nvtx->destinations.count)
        array_push(&nvtx->destinations, make_destination(nvtx, scope, start_end));
    return nvtx->destinations.items[index];
}

enum style { MARK, PUSH_POP, START_END };

static bool read_span(struct translation *translation, cells *row, enum style style,
                      struct span *span)
{
    if (style != MARK)
        return translation_span(translation, row, style == PUSH_POP ? UNENDED_BOTH : UNENDED_END,
                                span);
    span->start = span->end = cell_integer(row, COLUMN_START);
    enum reason reason = REASON_INVALID_TIME;
    if (times_place(&translation->capture, UNENDED_NEVER, span, &reason))
        return true;
    translation_leave_out(translation, reason);
    return false;
}

static int translate_event(struct nvtx *nvtx, cells *row, enum style style)
{
    struct translation *translation = nvtx->translation;
    struct span span;
    if (!read_span(translation, row, style, &span))
        return 0;

    struct scope scope = scope_of(row);
    struct destination destination = destination_of(nvtx, scope, style == START_END);
    int64_t thread = cell_integer(row, COLUMN_THREAD);
    const char *text = text_of(nvtx, row);
    if (destination.is_mpi && style != MARK && span.end != UNENDED && *text != '\0')
        return translate_mpi_range(translation, span, thread, text);

    struct pair pairs[] = {
        translation_name(translation, destination.type, 0, text),
        {TYPE_NVTX_CATEGORY_ID, scope.category},
    };
    struct interval range = {
        .span = span,
        .row = translation_thread(translation, thread),
        .rule = OVERLAP_RANGE,
        .pairs = pairs,
        .pair_count = scope.category != 0 ? 2 : 1,
        .tally = translation->tally,
    };
    return timeline_add(&translation->timeline, &range);
}

static int translate_row(void *context, cells *row)
{
    struct nvtx *nvtx = context;
    switch (cell_integer(row, COLUMN_KIND)) {
    case KIND_MARK:
    case KIND_IMPORTED_MARK:
        return translate_event(nvtx, row, MARK);
    case KIND_PUSH_POP:
    case KIND_IMPORTED_PUSH_POP:
        return translate_event(nvtx, row, PUSH_POP);
    case KIND_START_END:
    case KIND_IMPORTED_START_END:
        return translate_event(nvtx, row, START_END);
    case KIND_CATEGORY_NAME:
    case KIND_THREAD_NAME:
    case KIND_IMPORTED_CATEGORY_NAME:
    case KIND_IMPORTED_THREAD_NAME:
    case KIND_IMPORTED_PROCESS_NAME:
    case KIND_IMPORTED_FILE_NAME:
    case KIND_DOMAIN_MADE:
    case KIND_DOMAIN_DESTROYED:
    case KIND_DEVICE_NAME:
    case KIND_CONTEXT_NAME:
    case KIND_STREAM_NAME:
        return translation_leave_out(nvtx->translation, REASON_DEFINITION);
    default:
        return translation_leave_out(nvtx->translation, REASON_UNKNOWN_KIND);
    }
}

int translate_nvtx(struct translation *translation)
{
    /* Rows are in no order, so a domain's name may follow its ranges. */
    static const struct scan NAMES = {"NVTX_EVENTS", COLUMNS, NAMING_ROWS, read_name};
    static const struct scan EVENTS = {"NVTX_EVENTS", COLUMNS, NULL, translate_row};

    struct nvtx nvtx = {.translation = translation};
    int result = database_scan(translation->database, &NAMES, &nvtx);
    if (result == 0)
        result = translation_scan(translation, &EVENTS, &nvtx);

    for (size_t i = 0; i < nvtx.scope_names.count; i++)
        free(nvtx.scope_names.items[i]);
    array_free(&nvtx.scope_names);
    dictionary_free(&nvtx.scopes);
    array_free(&nvtx.destinations);
    dictionary_free(&nvtx.destination_keys);
    buffer_free(&nvtx.text);
    return result;
}
