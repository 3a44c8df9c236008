/* The physical ports of NICs and switches, from the views that the reports have of them. */
#include "job/steps.h"

#include <inttypes.h>
#include <string.h>

void job_number_ports(struct job *job)
{
    struct dictionary known = {0};
    for (size_t i = 0; i < job->reports.count; i++) {
        struct job_report *member = &job->reports.items[i];
        member->port_of = memory_zeroed(member->report.ports.count, sizeof *member->port_of);
        for (size_t j = 0; j < member->report.ports.count; j++) {
            const struct port *port = &member->report.ports.items[j];
            char *key = format_string("%" PRIu32 " %s", port->of_switch ? NO_INDEX : member->node,
                                      port->identity);
            member->port_of[j] = dictionary_add(&known, key, strlen(key));
            free(key);
            if (member->port_of[j] == job->ports.count)
                array_push(&job->ports, (struct job_port){port, member->node});
        }
    }
    dictionary_free(&known);
}
