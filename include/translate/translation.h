/* What the translators of one report share. */
#ifndef NSYS2PRV_TRANSLATE_TRANSLATION_H
#define NSYS2PRV_TRANSLATE_TRANSLATION_H

#include "translate/times.h"

struct translation {
    struct database *database;
    struct error *error;
    struct capture capture;

    struct report report;
    struct dictionary names; /* the keys are lines as in encoding/name.h */
    struct timeline timeline;
    struct sorter *mpi_rows;
    sync_points sync_points;

    uint32_t tally;     /* of the table that is being scanned */
    struct buffer line; /* working space */
};

void translation_init(struct translation *translation, struct database *database,
                      struct scratch scratch, struct error *error);
void translation_free(struct translation *translation);

/* The first two columns of every table of events. */
enum { COLUMN_START, COLUMN_END, FIRST_OWN_COLUMN };
#define TIME_COLUMNS [COLUMN_START] = "start", [COLUMN_END] = "end"

/* Scans a table of events and opens its account. Each row must be added or left out. */
MUST_CHECK int translation_scan(struct translation *translation, const struct scan *scan,
                                void *context);

/* Leaves the current row out, and returns 0. */
int translation_leave_out(struct translation *translation, enum reason reason);

/* Reads the row's times. If they cannot be placed, leaves it out and returns false. */
bool translation_span(struct translation *translation, cells *row, enum unended_form form,
                      struct span *span);

/* The row of a host thread. */
uint32_t translation_thread(struct translation *translation, int64_t global_tid);

/* The type with one of its names. The text must be clean; `fixed_value` may be 0. */
struct pair translation_name(struct translation *translation, uint32_t type, uint32_t fixed_value,
                             const char *text);

#endif
