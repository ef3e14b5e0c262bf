// Confinement cannot be undone, so each turn is a child: this program again, under another name.
#include "launcher/run/turns.h"

#include "common/os/file.h"
#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/os/windows/native.h"
#include "common/wire/bridge.h"
#include "launcher/run/windows/parent.h"

#include <stdlib.h>

#define TURN L"launcher-turn"

// A turn's exit code.
enum { PASSED = 64 };

static bool passed;

// A turn watches its parent as a launcher does, so that leaving here is enough to end its run.
static SB_RESULT hold_turn(os_file program, const char *const *argv, os_handle host, DWORD *code)
{
    os_handle streams[STREAM_TO_READER + 1];
    for (size_t i = 0; i < SB_COUNT(streams); i++)
        streams[i] = os_inherited((int)i);
    OS_SCOPED os_process turn = OS_NONE;
    int ready;
    SB_TRY(os_spawn(program, argv, streams, SB_COUNT(streams), &turn));
    SB_TRY(os_wait_readable((os_handle[]){turn, host}, 2, OS_FOREVER, &ready));
    *code = 0;
    WINDOWS_TRY(ready == 1 || GetExitCodeProcess(windows_handle(turn), code), "examine", "a turn");
    return SB_OK;
}

static SB_RESULT hold_turns(void)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file program = OS_NONE;
    OS_SCOPED os_handle host = OS_NONE;
    const char *path, **argv = SB_NEW(&arena, const char *, (size_t)__argc + 1);
    os_status status;
    for (int i = 0; i < __argc; i++)
        argv[i] = windows_text(&arena, i ? __wargv[i] : TURN, SIZE_MAX);
    SB_TRY(parent_watch(&host));
    SB_TRY(os_own_path(&arena, &path));
    SB_TRY(os_open_file(OS_NONE, path, &program, &status));
    for (DWORD code = PASSED; code == PASSED;)
        SB_TRY(hold_turn(program, argv, host, &code));
    return SB_OK;
}

int turns_serve(int (*serve_turn)(void))
{
    if (wcscmp(__wargv[0], TURN) != 0)
        return hold_turns() ? 1 : 0;
    int code = serve_turn();
    return passed ? PASSED : code;
}

void turn_pass(bool with_view)
{
    (void)with_view; // a copy needs no handing on
    passed = true;
}
