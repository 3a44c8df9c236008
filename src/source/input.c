#include "source/input.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char REPORT_MAGIC[] = "NVIDIA Tegra Profiler Report ";
static const char SQLITE_MAGIC[] = "SQLite format 3";

struct nsys_version nsys_version_parse(const char *text)
{
    enum { FIRST_YEAR = 2000, LAST_YEAR = 2999, LARGEST = 9999 };
    int parts[3] = {0};
    for (size_t i = 0; i < COUNT_OF(parts) && isdigit((unsigned char)*text); i++) {
        char *end = NULL;
        long part = strtol(text, &end, 10);
        parts[i] = (int)LESSER(part, LARGEST);
        text = end + (*end != '\0');
    }
    /* Old reports say 1 here, and some builds of nsys give a build number. */
    return parts[0] >= FIRST_YEAR && parts[0] <= LAST_YEAR
               ? (struct nsys_version){parts[0], parts[1], parts[2]}
               : (struct nsys_version){0};
}

int nsys_version_compare(struct nsys_version a, struct nsys_version b)
{
    if (a.year != b.year)
        return COMPARE(a.year, b.year);
    return a.release != b.release ? COMPARE(a.release, b.release) : COMPARE(a.patch, b.patch);
}

static int read_head(const char *path, char *head, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    ssize_t count = read(file, head, size);
    int cause = errno;
    close(file);
    errno = cause;
    return count < 0 ? -1 : 0;
}

int input_probe(struct input *input, const char *path, struct error *error)
{
    struct stat status;
    char head[128] = {0};
    if (stat(path, &status) != 0 ||
        (S_ISREG(status.st_mode) && read_head(path, head, sizeof head - 1) != 0))
        return fail(error, STATUS_INPUT,
                    "%s: cannot read it: %s. Check the path and its permissions.", path,
                    strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail(error, STATUS_INPUT,
                    "%s: this is a folder. Name the reports in it, as in %s/*.nsys-rep.", path,
                    path);
    if (!S_ISREG(status.st_mode))
        return fail(error, STATUS_INPUT, "%s: this is not a regular file. Copy the report to one.",
                    path);
    if (status.st_size == 0)
        return fail(error, STATUS_INPUT,
                    "%s: the file is empty, as when nsys is killed before it writes its report. "
                    "Record again, or leave this file out.",
                    path);

    *input = (struct input){.size = status.st_size,
                            .modified = status.st_mtim.tv_sec * INT64_C(1000000000) +
                                        status.st_mtim.tv_nsec};
    if (text_starts_with(head, REPORT_MAGIC)) {
        input->kind = INPUT_REPORT;
        input->recorded_with = nsys_version_parse(head + strlen(REPORT_MAGIC));
        return 0;
    }
    if (strcmp(head, SQLITE_MAGIC) == 0) {
        input->kind = INPUT_EXPORT;
        return 0;
    }
    if (text_ends_with(path, ".qdstrm"))
        return fail(error, STATUS_INPUT,
                    "%s: this is nsys's raw stream, not a report. Make a report of it with the "
                    "QdstrmImporter of the nsys that recorded it.",
                    path);
    return fail(error, STATUS_INPUT,
                "%s: this is neither an Nsight Systems report nor a SQLite export. Give .nsys-rep, "
                ".qdrep or .sqlite files.",
                path);
}

bool input_is_likely(const char *path)
{
    struct input input;
    struct error ignored = {0};
    return input_probe(&input, path, &ignored) == 0 || text_ends_with(path, ".nsys-rep") ||
           text_ends_with(path, ".qdrep") || text_ends_with(path, ".sqlite");
}
