#include "cli/output.h"

#include "base/files.h"
#include "base/text.h"
#include "source/input.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const ENDINGS[OUTPUT_COUNT] = {
    [OUTPUT_PCF] = ".pcf",
    [OUTPUT_ROW] = ".row",
    [OUTPUT_SUMMARY] = ".summary.json",
    [OUTPUT_PAGE] = ".html",
    [OUTPUT_PRV] = ".prv",
    [OUTPUT_PCF_LINK] = ".sorted.pcf",
    [OUTPUT_ROW_LINK] = ".sorted.row",
    [OUTPUT_PRV_LINK] = ".sorted.prv",
};

static bool is_wanted(const struct options *options, size_t file)
{
    if (file == OUTPUT_PAGE)
        return options->page;
    if (options->dry_run)
        return file == OUTPUT_SUMMARY;
    return file < OUTPUT_PCF_LINK || options->sorted_links;
}

static int check_name(const char *given, const char *stem, struct error *error)
{
    if (input_is_likely(given))
        return fail(error, STATUS_USAGE,
                    "%s: the last argument names the output, but this is a report. Add a name for "
                    "the output after the reports.",
                    given);
    const char *slash = strrchr(stem, '/');
    const char *name = slash != NULL ? slash + 1 : stem;
    if (name[strspn(name, ".")] == '\0')
        return fail(
            error, STATUS_USAGE,
            "'%s': the output needs a name, not only a folder. Give one such as traces/out.",
            given);
    return 0;
}

static int check_place(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return fail(error, STATUS_STORAGE,
                    "%s: a folder is in the way of this output. Choose another output name.", path);
    struct input input;
    if (input_probe(&input, path, &(struct error){0}) == 0)
        return fail(error, STATUS_USAGE,
                    "%s: this is a report, and the output would replace it. Choose another output "
                    "name.",
                    path);
    return 0;
}

static void make_draft_folder(struct output *output, const struct options *options,
                              const char *stem, char folder[PATH_MAX], struct error *error)
{
    if (check_name(options->output, stem, error) < 0)
        return;
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        if (is_wanted(options, i) && check_place(output->paths[i], error) < 0)
            return;
    }

    char *prefix = format_string("%s.partial.", stem);
    char *made = folder_make_unique(prefix);
    if (made != NULL && claim_take(&output->claim, prefix, made, error) < 0)
        folder_remove(made);
    else if (made != NULL)
        snprintf(folder, PATH_MAX, "%s", made);
    else
        error_set(error, STATUS_STORAGE,
                  "%s: cannot write in its folder: %s. Choose an existing folder that you may "
                  "write to.",
                  output->paths[OUTPUT_PRV], strerror(errno));
    free(made);
    free(prefix);
}

int output_prepare(struct output *output, const struct team *team, const struct options *options,
                   struct error *error)
{
    char *stem = memory_copy_string(options->output);
    if (text_ends_with(stem, ".prv.gz"))
        stem[strlen(stem) - strlen(".gz")] = '\0';
    if (text_ends_with(stem, ENDINGS[OUTPUT_PRV]))
        stem[strlen(stem) - strlen(ENDINGS[OUTPUT_PRV])] = '\0';
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        bool compressed = options->compress && (i == OUTPUT_PRV || i == OUTPUT_PRV_LINK);
        output->paths[i] = format_string("%s%s%s", stem, ENDINGS[i], compressed ? ".gz" : "");
    }

    output->other_form =
        format_string("%s%s%s", stem, ENDINGS[OUTPUT_PRV], options->compress ? "" : ".gz");

    bool spares_earlier = options->dry_run && access(output->paths[OUTPUT_PCF], F_OK) == 0;
    for (size_t i = OUTPUT_SUMMARY; spares_earlier && i <= OUTPUT_PAGE; i++) {
        free(output->paths[i]);
        output->paths[i] = format_string("%s.dry-run%s", stem, ENDINGS[i]);
    }

    char folder[PATH_MAX] = "";
    if (team_leads(team))
        make_draft_folder(output, options, stem, folder, error);
    free(stem);

    team_broadcast(team, folder, sizeof folder);
    if (folder[0] != '\0') {
        output->draft_folder = memory_copy_string(folder);
        for (size_t i = 0; i < OUTPUT_COUNT; i++) {
            if (is_wanted(options, i))
                output->draft_paths[i] =
                    format_string("%s/draft%s", output->draft_folder, ENDINGS[i]);
        }
        if (access(folder, W_OK) != 0)
            error_set(error, STATUS_STORAGE,
                      "%s: rank %d does not see the folder that rank 0 writes it in (%s). Put the "
                      "output on a file system that all nodes share.",
                      output->paths[OUTPUT_PRV], team->rank, strerror(errno));
    }
    return team_agree(team, error);
}

int output_write(const struct output *output, enum output_file file, const struct buffer *contents,
                 struct error *error)
{
    if (output->draft_paths[file] == NULL || file_write(output->draft_paths[file], contents) == 0)
        return 0;
    return fail(error, STATUS_STORAGE,
                "%s: cannot write it: %s. Check the free space and quota there.",
                output->paths[file], strerror(errno));
}

/* Job scripts that pass -s to nsys2prv go on to use OUT.sorted.prv. */
static int make_link(const struct output *output, enum output_file link, enum output_file target,
                     struct error *error)
{
    const char *slash = strrchr(output->paths[target], '/');
    const char *name = slash != NULL ? slash + 1 : output->paths[target];
    if (output->draft_paths[link] == NULL || symlink(name, output->draft_paths[link]) == 0)
        return 0;
    return fail(error, STATUS_STORAGE,
                "%s: cannot make this link: %s. Leave -s out: the trace is always sorted.",
                output->paths[link], strerror(errno));
}

int output_publish(const struct output *output, struct error *error)
{
    if (claim_check(&output->claim, error) < 0 ||
        make_link(output, OUTPUT_PCF_LINK, OUTPUT_PCF, error) < 0 ||
        make_link(output, OUTPUT_ROW_LINK, OUTPUT_ROW, error) < 0 ||
        make_link(output, OUTPUT_PRV_LINK, OUTPUT_PRV, error) < 0)
        return -1;

    /* Links keep the earlier files, which come back if a later rename fails. */
    char *backups[OUTPUT_COUNT];
    bool was_absent[OUTPUT_COUNT];
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        backups[i] = format_string("%s/earlier%s", output->draft_folder, ENDINGS[i]);
        was_absent[i] = link(output->paths[i], backups[i]) != 0 && errno == ENOENT;
    }

    size_t placed = 0;
    while (placed < OUTPUT_COUNT &&
           (output->draft_paths[placed] == NULL ||
            rename(output->draft_paths[placed], output->paths[placed]) == 0))
        placed++;
    if (placed < OUTPUT_COUNT) {
        error_set(error, STATUS_STORAGE,
                  "%s: cannot put the new file in its place: %s. Choose another output name.",
                  output->paths[placed], strerror(errno));
        for (size_t i = 0; i < placed; i++)
            (void)(was_absent[i] ? remove(output->paths[i]) : rename(backups[i], output->paths[i]));
    }

    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        free(backups[i]);
    return placed == OUTPUT_COUNT ? 0 : -1;
}

void output_discard(const struct output *output)
{
    if (output->draft_folder != NULL)
        folder_remove(output->draft_folder);
    claim_withdraw(&output->claim);
}

void output_free(struct output *output)
{
    claim_free(&output->claim);
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        free(output->paths[i]);
        free(output->draft_paths[i]);
    }
    free(output->other_form);
    free(output->draft_folder);
}
