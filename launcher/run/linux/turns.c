// Confinement cannot be undone, so each turn is a child. The parent reads nothing that anyone sends.
#include "launcher/run/turns.h"

#include "common/os/linux/native.h"
#include "common/os/stream.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static os_handle passed = OS_NONE;

static int take_turn(pid_t parent, int (*serve)(void))
{
    (void)signal(SIGCHLD, SIG_DFL);
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent ? serve() : 1;
}

int turns_serve(int (*serve)(void))
{
    pid_t parent = getpid();
    (void)signal(SIGCHLD, SIG_IGN);
    for (char more = true; more;) {
        OS_SCOPED os_handle heard = OS_NONE;
        if (os_pipe(&heard, &passed))
            return 1;
        pid_t child = fork();
        if (child == 0) {
            os_close(&heard);
            _exit(take_turn(parent, serve));
        }
        os_close(&passed);
        more = TEMP_FAILURE_RETRY(read(heard, &more, 1)) == 1;
    }
    while (wait(NULL) >= 0 || errno == EINTR) {
    }
    return 0;
}

void turn_pass(void)
{
    sb_ignore(os_send(passed, bytes_of("+")));
}
