// Confinement cannot be undone, so each turn is a child. The parent reads nothing that anyone sends.
#include "launcher/run/turns.h"

#include "common/os/linux/native.h"
#include "common/os/stream.h"
#include "launcher/run/linux/kept_view.h"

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
    for (bool more = true; more;) {
        OS_SCOPED os_handle heard = OS_NONE;
        if (os_pipe(&heard, &passed))
            return 1;
        kept_view_begin_turn();
        pid_t child = fork();
        if (child == 0) {
            os_close(&heard);
            _exit(take_turn(parent, serve));
        }
        os_close(&passed);
        uint8_t with_view = false;
        more = TEMP_FAILURE_RETRY(read(heard, &with_view, 1)) == 1;
        kept_view_end_turn(with_view);
    }
    while (wait(NULL) >= 0 || errno == EINTR) {
    }
    return 0;
}

void turn_pass(bool with_view)
{
    sb_ignore(os_send(passed, (sb_bytes){(const uint8_t *)&with_view, 1}));
}
