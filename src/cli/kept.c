#include "cli/kept.h"

#include "base/files.h"
#include "base/text.h"
#include "report/description.h"
#include "stage/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without it, a folder that a killed job left would pass for the whole job. */
#define LIST "stages.txt"

bool kept_is_folder(const char *path)
{
    char *list = format_string("%s/" LIST, path);
    bool found = access(list, F_OK) == 0;
    free(list);
    return found;
}

int kept_list(const char *folder, struct buffer *paths, struct error *error)
{
    char *path = format_string("%s/" LIST, folder);
    FILE *list = fopen(path, "re");
    char name[256];
    while (list != NULL && fscanf(list, "%255s", name) == 1) {
        buffer_printf(paths, "%s/%s", folder, name);
        buffer_append(paths, "", 1);
    }
    if (list == NULL || ferror(list) || paths->size == 0)
        error_set(error, STATUS_INPUT,
                  "%s: cannot read any stage from this list. Give the reports too, to "
                  "make it again.",
                  path);
    if (list != NULL)
        fclose(list);
    free(path);
    return failed(error) ? -1 : 0;
}

static char *plain_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = format_string("%.200s", slash != NULL ? slash + 1 : path);
    for (char *at = name; *at != '\0'; at++)
        *at = (char)(isalnum((unsigned char)*at) || *at == '.' || *at == '-' ? *at : '_');
    return name;
}

/* A stage is named for its report, and for the report's whole path only where two share a name. */
static void list_names(char *const *reports, size_t count, struct buffer *list)
{
    struct dictionary names = {0};
    size_t *uses = memory_zeroed(count, sizeof *uses);
    for (size_t i = 0; i < 2 * count; i++) {
        char *name = plain_name(reports[i % count]);
        size_t *own = &uses[dictionary_add(&names, name, strlen(name))];
        if (i < count)
            ++*own;
        else if (*own == 1)
            buffer_printf(list, "%s.h5\n", name);
        else
            buffer_printf(
                list, "%s.%016llx.h5\n", name,
                (unsigned long long)hash_bytes(reports[i - count], strlen(reports[i - count])));
        free(name);
    }
    dictionary_free(&names);
    free(uses);
}

static int fail_keeping(const char *path, struct error *error)
{
    return fail(error, STATUS_STORAGE,
                "%s: cannot write it: %s. Choose another folder with --keep-stages.", path,
                strerror(errno));
}

int kept_prepare(const char *folder, char *const *reports, size_t count, struct buffer *paths,
                 struct error *error)
{
    struct buffer list = {0};
    list_names(reports, count, &list);
    char *path = format_string("%s/" LIST, folder);
    char *draft = format_string("%s.partial", path);
    remove(draft);
    int result =
        folder_make(folder) == 0 && file_write(draft, &list) == 0 && rename(draft, path) == 0
            ? kept_list(folder, paths, error)
            : fail_keeping(path, error);
    free(draft);
    free(path);
    buffer_free(&list);
    return result;
}

/* The report must be freed, whatever the result. */
static int read_stage(const char *stage, struct report *report, struct input *input,
                      struct error *error)
{
    struct stat status;
    struct buffer text = {0};
    struct error cause = {0};
    bool found = stat(stage, &status) == 0;
    bool readable = found && stage_read_text(stage, STAGE_DESCRIPTION, &text, &cause) == 0;
    readable = description_read(report, buffer_string(&text), text.size) == 0 && readable;
    buffer_free(&text);
    if (cause.status == STATUS_INPUT) /* of another version */
        return fail(error, STATUS_INPUT, "%s", cause.message);
    if (!readable)
        return fail(error, STATUS_INPUT,
                    "%s: this stage is %s. Give the reports too, to make it again.", stage,
                    found ? "damaged" : "missing, as after a conversion that was stopped");
    *input = (struct input){.size = status.st_size, .kind = INPUT_STAGE};
    return 0;
}

static bool suits(const struct origin *origin, const struct choices *choices)
{
    return origin->full_kernel_names == choices->full_kernel_names &&
           (choices->rank_variable == NULL ||
            strcmp(origin->rank_variable, choices->rank_variable) == 0);
}

bool kept_stands_for(const char *stage, const struct choices *choices, struct input *input)
{
    struct report report;
    struct input kept;
    bool fresh = read_stage(stage, &report, &kept, &(struct error){0}) == 0 &&
                 suits(&report.origin, choices) && report.origin.size == input->size &&
                 report.origin.modified == input->modified &&
                 strcmp(report.origin.converter, NSYS2PRV_VERSION) == 0;
    report_free(&report);
    *input = fresh ? kept : *input;
    return fresh;
}

int kept_probe(struct input *input, const char *stage, const struct choices *choices,
               struct error *error)
{
    struct report report;
    int result = read_stage(stage, &report, input, error);
    if (result == 0 && !suits(&report.origin, choices))
        result =
            fail(error, STATUS_USAGE,
                 "%s: this stage was made %s --full-kernel-names, and %s%s. Give the same options, "
                 "or the "
                 "reports too.",
                 stage, report.origin.full_kernel_names ? "with" : "without",
                 *report.origin.rank_variable != '\0' ? "with --rank-from=" : "without --rank-from",
                 report.origin.rank_variable);
    report_free(&report);
    return result;
}

int kept_publish(const char *draft, const char *stage, struct error *error)
{
    /* Appending nothing writes the file through to the disk. */
    return file_append(draft, &(struct buffer){0}) == 0 && rename(draft, stage) == 0
               ? 0
               : fail_keeping(stage, error);
}
