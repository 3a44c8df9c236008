#include "cli/kept.h"

#include "base/files.h"
#include "base/text.h"
#include "report/description.h"
#include "stage/reader.h"
#include "stage/seal.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without it, a folder that a killed job left would pass for the whole job. */
#define LIST "stages.txt"
/* Without this last line, so would a list that a copy cut short. */
#define LIST_END "(end)"

bool kept_is_folder(const char *path)
{
    char *list = format_string("%s/" LIST, path);
    bool found = access(list, F_OK) == 0;
    free(list);
    return found;
}

static int read_list(const char *folder, struct dictionary *names, struct error *error)
{
    char *path = format_string("%s/" LIST, folder);
    FILE *list = fopen(path, "re");
    char name[256];
    bool whole = false;
    while (list != NULL && !whole && fscanf(list, "%255s", name) == 1) {
        whole = strcmp(name, LIST_END) == 0;
        if (!whole)
            dictionary_add(names, name, strlen(name) + 1);
    }
    if (!whole || dictionary_count(names) == 0)
        error_set(error, STATUS_INPUT,
                  "%s: this list of stages is empty or cut short. Copy it again, or give the "
                  "reports and --keep-stages, to make it again.",
                  path);
    if (list != NULL)
        fclose(list);
    free(path);
    return failed(error) ? -1 : 0;
}

static bool has_name(const struct dictionary *names, const char *name)
{
    return dictionary_find(names, name, strlen(name) + 1) != NO_INDEX;
}

static char *plain_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = format_string("%.200s", slash != NULL ? slash + 1 : path);
    for (char *at = name; *at != '\0'; at++)
        *at = (char)(isalnum((unsigned char)*at) || *at == '.' || *at == '-' ? *at : '_');
    return name;
}

static void append_path(struct buffer *paths, const char *folder, const char *name)
{
    buffer_printf(paths, "%s/%s", folder, name);
    buffer_append(paths, "", 1);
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
        return found ? kept_refuse_damaged(stage, error)
                     : fail(error, STATUS_INPUT,
                            "%s: this stage is missing, as after a conversion that was stopped. "
                            "Give the reports too, to make it again.",
                            stage);
    *input = (struct input){.size = status.st_size, .kind = INPUT_STAGE};
    return 0;
}

enum owner { OWNER_UNKNOWN, OWNER_THIS_REPORT, OWNER_ANOTHER };

/* A report that is gone from its place, and has the same size and time, was moved. */
static enum owner owner_of(const char *folder, const char *name, const char *real_path)
{
    char *stage = format_string("%s/%s", folder, name);
    struct report staged;
    struct input report = {0};
    enum owner owner = OWNER_UNKNOWN;
    if (read_stage(stage, &staged, &(struct input){0}, &(struct error){0}) == 0) {
        const struct origin *origin = &staged.origin;
        bool moved = access(origin->real_path, F_OK) != 0 &&
                     input_probe(&report, real_path, &(struct error){0}) == 0 &&
                     report.size == origin->size && report.modified == origin->modified;
        owner =
            moved || strcmp(origin->real_path, real_path) == 0 ? OWNER_THIS_REPORT : OWNER_ANOTHER;
    }
    report_free(&staged);
    free(stage);
    return owner;
}

/* A stage is named for its report, and for the report's whole path only where two share a name. */
static void name_stages(const char *folder, char *const *reports, size_t count,
                        const struct dictionary *listed, struct dictionary *named,
                        struct buffer *paths)
{
    struct dictionary stems = {0};
    size_t *uses = memory_zeroed(count, sizeof *uses);
    for (size_t i = 0; i < count; i++) {
        char *stem = plain_name(reports[i]);
        uses[dictionary_add(&stems, stem, strlen(stem))]++;
        free(stem);
    }
    for (size_t i = 0; i < count; i++) {
        char *stem = plain_name(reports[i]);
        bool has_namesake = uses[dictionary_find(&stems, stem, strlen(stem))] > 1;
        char *real_path = path_identity(reports[i]);
        char *plain = format_string("%s.h5", stem);
        char *hashed =
            format_string("%s.%016" PRIx64 ".h5", stem, hash_bytes(real_path, strlen(real_path)));
        enum owner owner = owner_of(folder, plain, real_path);
        bool is_free = owner == OWNER_UNKNOWN ? !has_namesake && !has_name(listed, hashed)
                                              : owner == OWNER_THIS_REPORT;
        const char *name = is_free && !has_name(named, plain) ? plain : hashed;
        dictionary_add(named, name, strlen(name) + 1);
        append_path(paths, folder, name);
        free(hashed);
        free(plain);
        free(real_path);
        free(stem);
    }
    dictionary_free(&stems);
    free(uses);
}

int kept_list(const char *folder, bool is_input, char *const *reports, size_t count,
              struct buffer *paths, struct error *error)
{
    struct dictionary listed = {0};
    struct dictionary named = {0};
    int result = is_input ? read_list(folder, &listed, error) : 0;
    name_stages(folder, reports, count, &listed, &named, paths);
    for (size_t offset = 0; offset < listed.keys.size;) {
        const char *name = buffer_at(&listed.keys, offset);
        if (!has_name(&named, name))
            append_path(paths, folder, name);
        offset += strlen(name) + 1;
    }
    dictionary_free(&listed);
    dictionary_free(&named);
    return result;
}

static int fail_keeping(const char *path, struct error *error)
{
    return fail(error, STATUS_STORAGE,
                "%s: cannot write it: %s. Choose another folder with --keep-stages.", path,
                strerror(errno));
}

static void warn_of_stages_left_out(const char *folder, char *const *stages, size_t count)
{
    struct dictionary listed = {0};
    if (read_list(folder, &listed, &(struct error){0}) == 0) {
        size_t left_out = dictionary_count(&listed);
        for (size_t i = 0; i < count && left_out > 0; i++)
            left_out -= has_name(&listed, strrchr(stages[i], '/') + 1);
        if (left_out > 0)
            fprintf(stderr,
                    "nsys2prv-mpi: warning: %s: %zu of its stages are no longer part of its job. "
                    "To add reports to a job, give the folder as an input beside them.\n",
                    folder, left_out);
    }
    dictionary_free(&listed);
}

int kept_prepare(const char *folder, char *const *stages, size_t count, struct error *error)
{
    warn_of_stages_left_out(folder, stages, count);
    struct buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s\n", strrchr(stages[i], '/') + 1);
    buffer_printf(&list, LIST_END "\n");
    char *path = format_string("%s/" LIST, folder);
    char *draft = format_string("%s.partial", path);
    remove(draft);
    int result =
        folder_make(folder) == 0 && file_write(draft, &list) == 0 && rename(draft, path) == 0
            ? 0
            : fail_keeping(path, error);
    free(draft);
    free(path);
    buffer_free(&list);
    return result;
}

int kept_refuse_damaged(const char *stage, struct error *error)
{
    return fail(
        error, STATUS_INPUT,
        "%s: this stage is damaged. Copy it again, or give its report too, to make it again.",
        stage);
}

static bool suits(const struct origin *origin, const struct choices *choices)
{
    return origin->full_kernel_names == choices->full_kernel_names &&
           (choices->rank_variable == NULL ||
            strcmp(origin->rank_variable, choices->rank_variable) == 0);
}

static bool has_name_pattern(const struct report *report, const char *pattern)
{
    return !report->nvprof.is_nvprof ||
           strcmp(report->origin.nvprof_names, pattern != NULL ? pattern : "") == 0;
}

bool kept_stands_for(const char *stage, const struct choices *choices, bool folder_is_input,
                     struct input *input)
{
    struct report report;
    struct input kept;
    bool fresh = read_stage(stage, &report, &kept, &(struct error){0}) == 0 &&
                 suits(&report.origin, choices) &&
                 ((folder_is_input && choices->nvprof_names == NULL) ||
                  has_name_pattern(&report, choices->nvprof_names)) &&
                 report.origin.size == input->size && report.origin.modified == input->modified &&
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
            fail(error, STATUS_INPUT,
                 "%s: this stage was made %s --full-kernel-names, and %s%s. Give the same options, "
                 "or the reports too.",
                 stage, report.origin.full_kernel_names ? "with" : "without",
                 *report.origin.rank_variable != '\0' ? "with --rank-from=" : "without --rank-from",
                 report.origin.rank_variable);
    if (result == 0 && choices->nvprof_names != NULL &&
        !has_name_pattern(&report, choices->nvprof_names))
        result = fail(error, STATUS_INPUT,
                      "%s: this stage was not made with --nvprof-names=%s. Leave that out, or give "
                      "nvprof's files too.",
                      stage, choices->nvprof_names);
    report_free(&report);
    return result;
}

int kept_publish(const char *draft, const char *stage, struct error *error)
{
    return stage_seal(draft) == 0 && rename(draft, stage) == 0 ? 0 : fail_keeping(stage, error);
}
