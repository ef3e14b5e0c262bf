#include "tests/faults/inject.h"

#include "common/os/system.h"
#include "common/paths/path.h"

#include <stdatomic.h>
#include <string.h>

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

// A role has no environment, and soon no right to open this file.
void inject_begin(int argc, char **argv)
{
    SB_SCOPED_ARENA arena = {0};
    if (argc <= HOME_ARGUMENT)
        return;
    role = strstr(path_name(argv[0]), "journald") ? ROLE_JOURNALD : ROLE_FSWRITER;
    board = inject_map(path_join(&arena, argv[HOME_ARGUMENT], "faults"), sizeof *board);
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
    if (board->fault == FAULT_KILL)
        inject_death(KILLED);
    return board->fault == FAULT_EIO ? error_native(SB_IO, "call", name, 0, "Input/output error")
                                     : error_native(SB_NO_SPACE, "call", name, 0, "No space left on device");
}

// Nothing else can make history old enough to be trimmed.
int64_t __real_os_now(void);
int64_t __wrap_os_now(void)
{
    return __real_os_now() + (board ? board->days_ahead * SB_DAY : 0);
}
