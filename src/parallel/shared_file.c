#include "parallel/shared_file.h"

#include "base/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* MPI-3 counts are ints. */
enum { LARGEST_WRITE = 256 * 1024 * 1024 };

static void fail_writing(struct shared_file *file, const char *cause)
{
    error_set(file->error, STATUS_STORAGE,
              "%s: cannot write it: %s. Check the free space and quota there, and that every node "
              "sees that folder.",
              file->shown_path, cause);
}

static void check(struct shared_file *file, int code)
{
    if (code == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(code, text, &length);
    const char *last_line = strrchr(text, '\n'); /* MPICH's stack of errors ends with the cause */
    char *cause = text_clean(last_line != NULL ? last_line : text);
    fail_writing(file, cause);
    free(cause);
}

/* MPICH takes what stands before a colon for the name of a file system. */
static char *mpi_path(const char *path)
{
#ifdef MPICH_VERSION
    if (strchr(path, ':') != NULL)
        return format_string("ufs:%s", path);
#endif
    return memory_copy_string(path);
}

int shared_file_create(struct shared_file *file, const struct team *team, const char *path,
                       const char *shown_path, struct error *error)
{
    *file = (struct shared_file){.team = team,
                                 .handle = MPI_FILE_NULL,
                                 .descriptor = -1,
                                 .shown_path = shown_path,
                                 .error = error};
    if (path == NULL)
        return 0;

    /* Each rank writes one large piece, so aggregation gains nothing; and on a full disk it hangs.
     */
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "romio_cb_write", "disable");
    char *name = mpi_path(path);
    check(file, MPI_File_open(team->communicator, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, hints,
                              &file->handle));
    free(name);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    MPI_Info_free(&hints);
    return team_agree(team, error);
}

static void write_piece(struct shared_file *file, int64_t offset, const char *bytes, int size)
{
    MPI_Status status;
    int code = MPI_File_write_at_all(file->handle, offset, bytes, size, MPI_BYTE, &status);
    check(file, code);

    int written = size;
    if (code == MPI_SUCCESS && size > 0)
        MPI_Get_count(&status, MPI_BYTE, &written);
    if (written != size)
        fail_writing(file, "only a part was written");
}

struct file_place shared_file_reserve(struct shared_file *file, size_t size)
{
    int64_t before = (int64_t)size;
    team_sum_before(file->team, &before, 1);
    int64_t extent[] = {(int64_t)size, before + (int64_t)size};
    team_reduce(file->team, MPI_MAX, extent, COUNT_OF(extent));
    struct file_place place = {.offset = file->size + before, .largest_size = extent[0]};
    file->size += extent[1];
    return place;
}

void shared_file_write(struct shared_file *file, struct file_place place,
                       const struct buffer *bytes)
{
    if (file->handle == MPI_FILE_NULL)
        return;
    int64_t size = (int64_t)bytes->size;
    for (int64_t done = 0; done < place.largest_size; done += LARGEST_WRITE) {
        int piece = (int)GREATER(LESSER(size - done, LARGEST_WRITE), 0);
        write_piece(file, place.offset + done, piece > 0 ? bytes->bytes + done : "", piece);
    }
    /* A hint, which leaves little for the final sync to wait for. */
    if (file->descriptor >= 0 && size > 0)
        sync_file_range(file->descriptor, place.offset, size, SYNC_FILE_RANGE_WRITE);
}

int shared_file_append(struct shared_file *file, const struct buffer *bytes)
{
    shared_file_write(file, shared_file_reserve(file, bytes->size), bytes);
    return team_agree(file->team, file->error);
}

int shared_file_close(struct shared_file *file)
{
    if (file->handle != MPI_FILE_NULL) {
        check(file, MPI_File_sync(file->handle));
        check(file, MPI_File_close(&file->handle));
    }
    if (file->descriptor >= 0)
        close(file->descriptor);
    return team_agree(file->team, file->error);
}
