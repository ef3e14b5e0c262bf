#include "tests/faults/inject.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { FAULT_NONE, FAULT_ENOSPC, FAULT_EIO, FAULT_KILL, FAULT_LASTING };
enum { ROLE_FSWRITER, ROLE_JOURNALD, ROLES, FUNCTIONS_MAX = 128, HOME_ARGUMENT = 3, KILLED = 137 };

// The file HOME/faults, which every role and injector.py map. Calls are counted for each role and
// function, so that a call's number does not depend on how the processes interleave.
typedef struct {
    uint32_t fault;
    uint32_t role;
    uint32_t function;
    uint32_t call;
    uint32_t days_ahead;
    _Atomic uint32_t fired;
    _Atomic uint32_t calls[ROLES][FUNCTIONS_MAX];
} fault_board;

static fault_board *board;
static unsigned role;

// A role has no environment, and soon no right to open this file. glibc passes constructors the arguments.
__attribute__((constructor)) static void map_board(int argc, char **argv)
{
    char path[PATH_MAX];
    if (argc <= HOME_ARGUMENT)
        return;
    role = strstr(basename(argv[0]), "journald") ? ROLE_JOURNALD : ROLE_FSWRITER;
    (void)snprintf(path, sizeof path, "%s/faults", argv[HOME_ARGUMENT]);
    OS_SCOPED os_file file = open(path, O_RDWR);
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file, 0);
    if (board == MAP_FAILED)
        __builtin_trap();
}

sb_error inject_fault(unsigned function, const char *name, bool on_a_stream)
{
    if (!board)
        return SB_OK;
    uint32_t call = ++board->calls[role][function];
    bool chosen = board->fault && role == board->role && function == board->function && call == board->call;
    bool lasting = board->fault == FAULT_LASTING && board->fired && !on_a_stream;
    if (!chosen && !lasting)
        return SB_OK;
    board->fired = true;
    // The role's seccomp filter forbids signals. This ends every thread as abruptly, with no clean-up.
    if (board->fault == FAULT_KILL)
        _exit(KILLED);
    errno = board->fault == FAULT_EIO ? EIO : ENOSPC;
    return linux_error("call", name);
}

// Nothing else can make history old enough to be trimmed.
int64_t __real_os_now(void);
int64_t __wrap_os_now(void)
{
    return __real_os_now() + (board ? board->days_ahead * SB_DAY : 0);
}
