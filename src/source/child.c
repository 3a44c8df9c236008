#include "source/child.h"

#include "base/pulse.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_OUTPUT = 64 * 1024, POLL_MILLISECONDS = 100 };

static int start(const char *const arguments[], int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
    /* Keeps MPI's sockets from the child. */
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
    int result = posix_spawn(pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

/* Returns the bytes read, 0 when the pipe is closed, or -1 if nothing came for a while. */
static ssize_t read_output(int pipe_end, struct buffer *output)
{
    if (poll(&(struct pollfd){.fd = pipe_end, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
        return -1;
    ssize_t count = read(pipe_end, buffer_reserve(output, KEPT_OUTPUT), KEPT_OUTPUT);
    output->size += (size_t)GREATER(count, 0);
    if (output->size > KEPT_OUTPUT)
        buffer_drop_front(output, output->size - KEPT_OUTPUT);
    return count;
}

static int await(pid_t pid, int pipe_end, struct child_result *result, struct error *error)
{
    int status = 0;
    for (;;) {
        if (pulse(error) < 0) {
            kill(pid, SIGKILL);
            waitpid(pid, NULL, 0);
            return -1;
        }
        /* A daemon of the child may keep the pipe open, so silence is a reason to look too. */
        ssize_t count = read_output(pipe_end, &result->output);
        if (count > 0)
            continue;
        pid_t ended = waitpid(pid, &status, WNOHANG);
        if (ended != 0) {
            result->start_error = ended < 0 ? errno : 0;
            break;
        }
        if (count == 0)
            poll(NULL, 0, 1);
    }
    result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return pulse(error); /* a signal to the whole job may be what ended the child */
}

int child_run(const char *const arguments[], struct child_result *result, struct error *error)
{
    *result = (struct child_result){.exit_status = -1};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        result->start_error = errno;
        return 0;
    }
    pid_t pid = 0;
    result->start_error = start(arguments, ends[1], &pid);
    close(ends[1]);
    int outcome = result->start_error == 0 ? await(pid, ends[0], result, error) : 0;
    close(ends[0]);
    return outcome;
}
