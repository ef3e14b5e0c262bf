// neighbour SEED PERCENT PATH... -- COMMAND...
//
// Plays the other programs on the machine. It traces the command and its descendants, and before some of
// their calls that change a file system, flushes one of the paths. That pushes half-finished work to the
// disk, which a flush that merely raced with a commit of a millisecond would hardly ever do.
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_PATH = 3, SYNCFS_ONE_IN = 8, AT_SYSTEM_CALL = SIGTRAP | 0x80, SIGNALLED = 128 };

typedef struct {
    unsigned seed;
    int percent;
    char **paths;
    int count;
} habits;

static bool changes_a_file_system(pid_t thread)
{
    static const unsigned long calls[] = {SYS_renameat2, SYS_unlinkat, SYS_mkdirat,  SYS_linkat,
                                          SYS_symlinkat, SYS_fchmod,   SYS_fchmodat, SYS_pwrite64,
                                          SYS_ftruncate, SYS_fsync};
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info);
    for (size_t i = 0; info.op == PTRACE_SYSCALL_INFO_ENTRY && i < sizeof calls / sizeof *calls; i++)
        if (info.entry.nr == calls[i])
            return true;
    return false;
}

// A file grows first, so that the flush has to commit the file system's journal.
static void flush_something(habits *self)
{
    const char *path = self->paths[rand_r(&self->seed) % self->count];
    int file = open(path, O_WRONLY | O_APPEND);
    if (file >= 0 && write(file, "+", 1) < 0)
        err(1, "%s", path);
    if (file < 0 && (file = open(path, O_RDONLY | O_DIRECTORY)) < 0)
        return; // the transaction has moved it
    if ((rand_r(&self->seed) % SYNCFS_ONE_IN ? fsync(file) : syncfs(file)) < 0)
        err(1, "%s", path);
    close(file);
}

static pid_t start_traced(char **command)
{
    const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    pid_t child = fork();
    if (child == 0) {
        if (raise(SIGSTOP) == 0)
            execv(command[0], command);
        err(1, "%s", command[0]);
    }
    if (child < 0 || waitpid(child, NULL, WUNTRACED) < 0 || ptrace(PTRACE_SEIZE, child, 0, options) < 0)
        err(1, "cannot trace %s", command[0]);
    kill(child, SIGCONT);
    return child;
}

static int follow(habits *self, pid_t child)
{
    int code = 1, status;
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status)) {
            if (thread == child)
                code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
            continue;
        }
        bool at_call = WSTOPSIG(status) == AT_SYSTEM_CALL, at_event = status >> 16;
        if (at_call && changes_a_file_system(thread) && rand_r(&self->seed) % 100 < self->percent)
            flush_something(self);
        ptrace(PTRACE_SYSCALL, thread, 0, (long)(at_call || at_event ? 0 : WSTOPSIG(status)));
    }
    return code;
}

int main(int argc, char **argv)
{
    int dashes = FIRST_PATH;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    if (dashes == FIRST_PATH || dashes + 1 >= argc)
        errx(2, "usage: neighbour SEED PERCENT PATH... -- COMMAND...");
    habits self = {(unsigned)strtoul(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10), argv + FIRST_PATH,
                   dashes - FIRST_PATH};
    return follow(&self, start_traced(argv + dashes + 1));
}
