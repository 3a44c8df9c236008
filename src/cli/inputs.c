#include "cli/inputs.h"

#include "base/text.h"
#include "nvprof/identity.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_input(const struct paths *paths, const char *path)
{
    bool fits = paths->nvprof_names != NULL && identity_fits(paths->nvprof_names, path);
    return (fits && is_file(path)) || input_is_likely(path);
}

/* Takes over `note`, which is of the first of so many files. */
static void note_passed_over(struct buffer *notes, char *note, size_t count)
{
    text_append_clean(notes, note, strlen(note));
    buffer_printf(notes, count > 1 ? "; likewise %zu more.\n" : ".\n", count - 1);
    free(note);
}

/* Where recordings have no known ending, a ruined one looks like any other file. */
static bool add_folder(struct paths *paths, const char *folder)
{
    size_t before = paths->list.count;
    struct paths others = {0};
    bool lacks_endings = false;
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char *path = format_string("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/",
                                   entries[i]->d_name);
        bool is_hidden = entries[i]->d_name[0] == '.';
        if (!is_hidden && is_input(paths, path)) {
            lacks_endings |= !input_has_known_ending(path);
            array_push(&paths->list, path);
        } else if (!is_hidden && is_file(path)) {
            array_push(&others.list, path);
        } else {
            free(path);
        }
        free(entries[i]);
    }
    free(entries);
    if (lacks_endings && paths->nvprof_names == NULL && others.list.count > 0)
        note_passed_over(paths->notes,
                         format_string("%s is no recording, and is not read", others.list.items[0]),
                         others.list.count);
    paths_free(&others);
    return paths->list.count > before;
}

static void add_folder_or_file(struct paths *paths, const char *path)
{
    if (!add_folder(paths, path))
        array_push(&paths->list, memory_copy_string(path));
}

/* A relative path counts from the working folder, or else from the list's. */
static char *locate(const char *entry, const char *list)
{
    const char *slash = strrchr(list, '/');
    if (entry[0] == '/' || slash == NULL || access(entry, F_OK) == 0)
        return memory_copy_string(entry);
    return format_string("%.*s/%s", (int)(slash - list), list, entry);
}

/* A file is a list if its first entry is a report, or a folder of them. */
static bool add_list(struct paths *paths, const char *list)
{
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (!is_file(list) || input_is_likely(list))
        return false;

    size_t before = paths->list.count;
    FILE *file = fopen(list, "re");
    char line[PATH_MAX];
    for (bool is_list = file != NULL; is_list && fgets(line, sizeof line, file) != NULL;) {
        line[strcspn(line, "\r\n")] = '\0';
        const char *entry =
            line + (text_starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
        if (entry[strspn(entry, " \t")] == '\0' || entry[0] == '#')
            continue;
        char *path = locate(entry, list);
        if (paths->list.count > before || is_input(paths, path))
            add_folder_or_file(paths, path);
        else
            is_list = add_folder(paths, path);
        free(path);
    }
    /* One that could not be read to its end is added itself, and so refused. */
    bool whole = file != NULL && !ferror(file);
    if (file != NULL)
        fclose(file);
    return whole && paths->list.count > before;
}

void inputs_add(struct paths *paths, const char *argument)
{
    if (!add_list(paths, argument))
        add_folder_or_file(paths, argument);
}

/* Only the report is sure to hold everything. But a fresh export beats a report that is unreadable.
 */
static bool is_better_than_report(const char *twin, const char *report_path, struct nsys *nsys)
{
    struct input report;
    struct input export;
    struct error ignored = {0};
    if (input_probe(&export, twin, &ignored) < 0)
        return false;
    if (input_probe(&report, report_path, &ignored) < 0 ||
        input_check_whole(&report, report_path, &ignored) < 0)
        return true;
    return export.modified >= report.modified &&
           (nsys_examine(nsys, report_path, &ignored) < 0 || nsys_is_older(nsys, &report));
}

static size_t stem_size(const char *path)
{
    return (size_t)(strrchr(path, '.') - path);
}

void inputs_drop_twins(struct paths *paths, struct nsys *nsys)
{
    char **all = paths->list.items;
    struct dictionary stems = {0};
    size_t *report_of = memory_zeroed(paths->list.count, sizeof *report_of);
    for (size_t i = 0; i < paths->list.count; i++) {
        if (text_ends_with(all[i], ".nsys-rep") || text_ends_with(all[i], ".qdrep"))
            report_of[dictionary_add(&stems, all[i], stem_size(all[i]))] = i;
    }

    bool *dropped = memory_zeroed(paths->list.count, sizeof *dropped);
    size_t drop_count = 0;
    char *note = NULL;
    for (size_t i = 0; i < paths->list.count; i++) {
        bool may_be_twin = text_ends_with(all[i], ".sqlite") || text_ends_with(all[i], ".qdstrm");
        uint32_t stem = may_be_twin ? dictionary_find(&stems, all[i], stem_size(all[i])) : NO_INDEX;
        if (stem == NO_INDEX)
            continue;
        size_t report = report_of[stem];
        size_t loser = is_better_than_report(all[i], all[report], nsys) ? report : i;
        dropped[loser] = true;
        if (drop_count++ == 0)
            note = format_string("%s is not read, as %s stands for the same recording", all[loser],
                                 all[loser == i ? report : i]);
    }
    if (note != NULL)
        note_passed_over(paths->notes, note, drop_count);

    size_t kept = 0;
    for (size_t i = 0; i < paths->list.count; i++) {
        if (dropped[i])
            free(all[i]);
        else
            all[kept++] = all[i];
    }
    paths->list.count = kept;
    free(dropped);
    free(report_of);
    dictionary_free(&stems);
}

void paths_free(struct paths *paths)
{
    for (size_t i = 0; i < paths->list.count; i++)
        free(paths->list.items[i]);
    array_free(&paths->list);
}
