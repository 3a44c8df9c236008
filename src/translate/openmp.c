/* OpenMP constructs, as the OMPT interface reports them. */
#include "translate/translators.h"

#include <string.h>

enum { COLUMN_THREAD = FIRST_OWN_COLUMN, COLUMN_KIND };

static const char *const COLUMNS[] = {
    TIME_COLUMNS, [COLUMN_THREAD] = "globalTid", [COLUMN_KIND] = "?kind", NULL};

enum { ANY_OTHER = -1 };

/* The kinds are OMPT's. Each table's entries end with the one for any other kind. The values are
 * Extrae's where it has them. */
/* clang-format off */
static const struct construct {
    const char *table;
    int kind;
    enum builtin type;
    struct fixed_name name;
} CONSTRUCTS[] = {
    {"PARALLEL",         ANY_OTHER, TYPE_OPENMP_PARALLEL,    {3, "Parallel region"}},
    {"WORKSHARE",        2,         TYPE_OPENMP_WORKSHARING, {5, "Sections"}},
    {"WORKSHARE",        3,         TYPE_OPENMP_WORKSHARING, {6, "Single"}},
    {"WORKSHARE",        4,         TYPE_OPENMP_WORKSHARING, {8, "Single, skipped"}},
    {"WORKSHARE",        5,         TYPE_OPENMP_WORKSHARING, {9, "Workshare"}},
    {"WORKSHARE",        6,         TYPE_OPENMP_WORKSHARING, {10, "Distribute"}},
    {"WORKSHARE",        7,         TYPE_OPENMP_WORKSHARING, {11, "Task loop"}},
    {"WORKSHARE",        8,         TYPE_OPENMP_WORKSHARING, {12, "Scope"}},
    {"WORKSHARE",        9,         TYPE_OPENMP_WORKSHARING, {13, "Workdistribute"}},
    {"WORKSHARE",        ANY_OTHER, TYPE_OPENMP_WORKSHARING, {4, "Loop"}},
    {"MASTER",           ANY_OTHER, TYPE_OPENMP_WORKSHARING, {7, "Master"}},
    {"SYNC_REGION",      2,         TYPE_OPENMP_BARRIER,     {2, "Implicit barrier"}},
    {"SYNC_REGION",      8,         TYPE_OPENMP_BARRIER,     {2, "Implicit barrier"}},
    {"SYNC_REGION",      9,         TYPE_OPENMP_BARRIER,     {2, "Implicit barrier"}},
    {"SYNC_REGION",      4,         TYPE_OPENMP_BARRIER,     {3, "Implementation barrier"}},
    {"SYNC_REGION",      5,         TYPE_OPENMP_TASKWAIT,    {1, "Taskwait"}},
    {"SYNC_REGION",      6,         TYPE_OPENMP_TASKWAIT,    {2, "Taskgroup"}},
    {"SYNC_REGION",      7,         TYPE_OPENMP_OTHER,       {1, "Reduction"}},
    {"SYNC_REGION",      ANY_OTHER, TYPE_OPENMP_BARRIER,     {1, "Barrier"}},
    {"MUTEX_WAIT",       5,         TYPE_OPENMP_LOCK,        {7, "Waiting for critical region"}},
    {"MUTEX_WAIT",       6,         TYPE_OPENMP_LOCK,        {8, "Waiting for atomic region"}},
    {"MUTEX_WAIT",       7,         TYPE_OPENMP_LOCK,        {9, "Waiting for ordered region"}},
    {"MUTEX_WAIT",       ANY_OTHER, TYPE_OPENMP_LOCK,        {3, "Waiting for lock"}},
    {"CRITICAL_SECTION", ANY_OTHER, TYPE_OPENMP_LOCK,        {6, "Critical region"}},
    {"MUTEX_RELEASED",   ANY_OTHER, TYPE_OPENMP_LOCK,        {5, "Lock released"}},
    {"LOCK_INIT",        ANY_OTHER, TYPE_OPENMP_LOCK,        {10, "Lock made"}},
    {"LOCK_DESTROY",     ANY_OTHER, TYPE_OPENMP_LOCK,        {11, "Lock destroyed"}},
    {"TASK",             1,         TYPE_OPENMP_TASK,        {1, "Initial task"}},
    {"TASK",             2,         TYPE_OPENMP_TASK,        {2, "Implicit task"}},
    {"TASK",             ANY_OTHER, TYPE_OPENMP_TASK,        {3, "Explicit task"}},
    {"TASK_CREATE",      ANY_OTHER, TYPE_OPENMP_TASK,        {4, "Task created"}},
    {"TASK_SCHEDULE",    ANY_OTHER, TYPE_OPENMP_TASK,        {5, "Task scheduled"}},
    {"REDUCTION",        ANY_OTHER, TYPE_OPENMP_OTHER,       {1, "Reduction"}},
    {"SYNC_REGION_WAIT", ANY_OTHER, TYPE_OPENMP_OTHER,       {2, "Waiting to synchronize"}},
    {"DISPATCH",         ANY_OTHER, TYPE_OPENMP_OTHER,       {3, "Dispatch"}},
    {"FLUSH",            ANY_OTHER, TYPE_OPENMP_OTHER,       {4, "Flush"}},
    {"CANCEL",           ANY_OTHER, TYPE_OPENMP_OTHER,       {5, "Cancel"}},
    {"THREAD",           ANY_OTHER, TYPE_OPENMP_OTHER,       {6, "Thread"}},
};
/* clang-format on */

struct openmp {
    struct translation *translation;
    const struct construct *first; /* of the table that is being scanned */
};

static int translate_construct(void *context, cells *row)
{
    const struct openmp *openmp = context;
    struct translation *translation = openmp->translation;
    struct span span;
    if (!translation_span(translation, row, UNENDED_BOTH_ONLY, &span))
        return 0;

    const struct construct *construct = openmp->first;
    while (construct->kind != ANY_OTHER && construct->kind != cell_integer(row, COLUMN_KIND))
        construct++;
    event_put_fixed(translation, construct->type, construct->name);
    return event_add(translation, span,
                     translation_thread(translation, cell_integer(row, COLUMN_THREAD)),
                     OVERLAP_RANGE);
}

int translate_openmp(struct translation *translation)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(CONSTRUCTS); i++) {
        if (i > 0 && strcmp(CONSTRUCTS[i].table, CONSTRUCTS[i - 1].table) == 0)
            continue;
        char *table = format_string("OPENMP_EVENT_KIND_%s", CONSTRUCTS[i].table);
        result = translation_scan(translation, SET_OF(CATEGORY_OPENMP),
                                  &(struct scan){table, COLUMNS, NULL, translate_construct},
                                  &(struct openmp){translation, &CONSTRUCTS[i]});
        free(table);
    }
    return result;
}
