// Where each executable starts, so that main gets its arguments in UTF-8 whatever the code page.
#include "common/os/windows/native.h"

#include <fcntl.h>
#include <io.h>

int main(int argc, char **argv);

// MinGW's start-up would otherwise be free to expand `*` in a command's arguments.
int _dowildcard = 0;

int wmain(int argc, wchar_t **wide)
{
    static sb_arena lasting;
    // No dialog may wait for a click, and no library come from the workspace.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    (void)_setmode(1, _O_BINARY);
    char **argv = SB_NEW(&lasting, char *, (size_t)argc + 1);
    for (int i = 0; i < argc; i++)
        argv[i] = windows_text(&lasting, wide[i], SIZE_MAX);
    return main(argc, argv);
}
