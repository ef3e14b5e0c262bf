// Usage: peaks REPORT COMMAND [ARG]...
// Writes "NAME KIB" for every process below the command. Roles live for milliseconds, so sampling would
// miss them: each is stopped as it exits, and its high-water mark is read then.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WATCHED = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
              PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL
};

static void read_proc(pid_t process, const char *name, char *text, size_t size)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, size - 1, file) : 0] = 0;
    if (file)
        (void)fclose(file);
}

static void note_peak(FILE *report, pid_t process)
{
    char command[4096], status[4096];
    read_proc(process, "cmdline", command, sizeof command);
    read_proc(process, "status", status, sizeof status);
    const char *peak = strstr(status, "VmHWM:");
    if (peak && *command)
        (void)fprintf(report, "%s %ld\n", basename(command), strtol(peak + strlen("VmHWM:"), NULL, 10));
}

static int follow(FILE *report, pid_t command)
{
    int result = 1, status;
    for (pid_t process; (process = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status)) {
            int event = status >> 16;
            if (event == PTRACE_EVENT_EXIT)
                note_peak(report, process);
            ptrace(PTRACE_CONT, process, 0L, event ? 0L : (long)WSTOPSIG(status));
        } else if (process == command && WIFEXITED(status)) {
            result = WEXITSTATUS(status);
        }
    }
    return result;
}

int main(int argc, char **argv)
{
    FILE *report = argc > 2 ? fopen(argv[1], "we") : NULL;
    if (!report)
        return 2;
    pid_t command = fork();
    if (command == 0) {
        (void)raise(SIGSTOP);
        execv(argv[2], argv + 2);
        _exit(127);
    }
    if (command < 0 || waitpid(command, NULL, WUNTRACED) < 0)
        return 1;
    if (ptrace(PTRACE_SEIZE, command, 0L, (long)WATCHED) < 0) {
        perror("peaks: ptrace");
        kill(command, SIGKILL);
        return 1;
    }
    kill(command, SIGCONT);
    int result = follow(report, command);
    return fclose(report) == 0 ? result : 1;
}
