#include "common/os/pager.h"

#include "common/os/linux/native.h"
#include "common/os/stream.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static struct sigaction on_interrupt, on_quit;

// As git has it: less passes colours on, and leaves the text on the screen.
static char *const *environment_for_pager(sb_arena *arena)
{
    sb_texts variables = os_environment(arena);
    SB_PUSH(arena, &variables, "LESS=FRX"); // an earlier one wins
    variables.count -= os_variable("LESS") != NULL;
    SB_PUSH(arena, &variables, NULL);
    return (char *const *)variables.items;
}

static int spawn(const char *command, os_handle input, os_handle terminal, pid_t *process)
{
    SB_SCOPED_ARENA arena = {0};
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    sigset_t none, broken_pipe;
    sigemptyset(&none);
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, (int)input, 0);
    posix_spawn_file_actions_adddup2(&streams, (int)terminal, 1);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const char *const shell[] = {"/bin/sh", "-c", command, NULL}, *const less[] = {"less", "-R", NULL};
    const char *const *argv = command ? shell : less;
    int failure = posix_spawnp(process, argv[0], &streams, &attributes, (char *const *)argv,
                               environment_for_pager(&arena));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    return failure;
}

sb_error os_pager_begin(const char *command, os_handle terminal, os_handle *input, os_process *process)
{
    OS_SCOPED os_handle reading = OS_NONE, writing = OS_NONE;
    pid_t started;
    SB_TRY(os_pipe(&reading, &writing));
    errno = spawn(command, reading, terminal, &started);
    if (errno)
        return linux_error("start", "the pager");
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &on_interrupt);
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = SIG_IGN}, &on_quit);
    *input = os_take(&writing);
    *process = started;
    return SB_OK;
}

bool os_pager_end(os_handle *input, os_process process)
{
    int status = 0;
    os_close(input);
    (void)TEMP_FAILURE_RETRY(waitpid((pid_t)process, &status, 0));
    // Ignoring a signal again also drops one that is blocked and waiting.
    (void)signal(SIGINT, SIG_IGN);
    sigaction(SIGINT, &on_interrupt, NULL);
    sigaction(SIGQUIT, &on_quit, NULL);
    return !WIFEXITED(status) || (WEXITSTATUS(status) != CANNOT_EXECUTE && WEXITSTATUS(status) != NOT_FOUND);
}
