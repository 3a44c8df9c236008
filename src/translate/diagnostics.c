/* nsys's own warnings and errors. They make no events, but may tell of lost ones. */
#include "encoding/diagnostics.h"
#include "base/text.h"
#include "translate/translators.h"

#include <string.h>

enum { SEVERITY_WARNING = 2, SEVERITY_ERROR = 3, MOST_TEXTS_OF_A_KIND = 16 };

struct diagnostics {
    struct report *report;
    size_t texts[DIAGNOSIS_COUNT];
};

/* Paths are of the recording machine's environment. */
static char *without_paths(const char *text)
{
    struct buffer out = {0};
    for (const char *at = text; *at != '\0';) {
        bool is_path = *at == '/' && (at == text || strchr(" '\"=(:", at[-1]) != NULL);
        buffer_append(&out, is_path ? "PATH" : at, is_path ? strlen("PATH") : 1);
        at += is_path ? strcspn(at, " '\")") : 1;
    }
    return buffer_string(&out);
}

static int read_diagnostic(void *context, cells *row)
{
    struct diagnostics *found = context;
    struct report *report = found->report;
    const char *recorded = cell_is_null(row, 1) ? "" : cell_text(row, 1);
    enum diagnosis diagnosis = diagnosis_of(recorded);
    int64_t severity = cell_integer(row, 0);
    if (severity != SEVERITY_WARNING && severity != SEVERITY_ERROR && diagnosis != DIAGNOSIS_LOSS)
        return 0;

    char *clean = text_label(recorded);
    char *text = without_paths(clean);
    free(clean);
    size_t i = 0;
    while (i < report->diagnostics.count && strcmp(report->diagnostics.items[i].text, text) != 0)
        i++;
    if (i < report->diagnostics.count)
        report->diagnostics.items[i].count++;
    else if (*text != '\0' && found->texts[diagnosis]++ < MOST_TEXTS_OF_A_KIND)
        array_push(&report->diagnostics, (struct diagnostic){memory_copy_string(text), 1});
    free(text);
    return 0;
}

int translate_diagnostics(struct translation *translation)
{
    struct scan scan = {"DIAGNOSTIC_EVENT", (const char *[]){"?severity", "?text", NULL}, NULL,
                        read_diagnostic};
    return database_scan(translation->database, &scan,
                         &(struct diagnostics){.report = &translation->report});
}
