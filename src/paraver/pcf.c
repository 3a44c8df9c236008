#include "paraver/pcf.h"

#include <inttypes.h>
#include <string.h>

/* With a STATES section, BasicAnalysis would take the trace for one of Extrae's. */
static const char OPTIONS[] = "DEFAULT_OPTIONS\n"
                              "\n"
                              "LEVEL               THREAD\n"
                              "UNITS               NANOSEC\n"
                              "LOOK_BACK           100\n"
                              "SPEED               1\n"
                              "FLAG_ICONS          ENABLED\n"
                              "NUM_OF_STATE_COLORS 1000\n"
                              "YMAX_SCALE          37\n"
                              "\n"
                              "DEFAULT_SEMANTIC\n"
                              "\n"
                              "THREAD_FUNC         State As Is\n";

void numbered_names_free(struct numbered_names *names)
{
    array_free(&names->lines);
    buffer_free(&names->storage);
}

static bool has_list(const struct event_type *type, struct slice list)
{
    const char *own = type->list != NULL ? type->list : "";
    return slice_compare((struct slice){own, strlen(own)}, list) == 0;
}

/* Declares the types of one list, or of none, and one precision. Returns whether there were any. */
static bool format_types(const struct job *job, struct slice list, int precision,
                         struct buffer *out)
{
    bool any = false;
    for (size_t i = 0; i < job->catalog.types.count; i++) {
        const struct event_type *type = &job->catalog.types.items[i];
        if ((job->declared & SET_OF(type->category)) != 0 && type->precision == precision &&
            has_list(type, list)) {
            buffer_printf(out, "%s0 %" PRIu32 " %s\n", any ? "" : "\nEVENT_TYPE\n", type->number,
                          type->label);
            any = true;
        }
    }
    return any;
}

void pcf_format_preamble(const struct job *job, struct buffer *out)
{
    buffer_printf(out, "%s", OPTIONS);
    for (int precision = 0; precision <= GREATEST_PRECISION; precision++) {
        if (format_types(job, (struct slice){"", 0}, precision, out) && precision > 0)
            buffer_printf(out, "PRECISION %d\n", precision);
    }
}

void pcf_format_names(const struct job *job, const struct numbered_names *names, struct buffer *out)
{
    for (size_t i = 0; i < names->lines.count; i++) {
        struct name name = name_parse(names->lines.items[i].line);
        if (name.text.size > 0)
            buffer_printf(out, "%" PRIu32 " %.*s\n", names->lines.items[i].number,
                          (int)name.text.size, name.text.bytes);
        else if (format_types(job, name.list, 0, out))
            buffer_printf(out, "VALUES\n0 End\n");
    }
}
