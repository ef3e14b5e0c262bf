// Windows has no way for a running process to give up files or the network. A role here can start no
// program and load no foreign code, and otherwise keeps the caller's rights.
#include "common/os/confine.h"

#include "common/os/process.h"
#include "common/os/windows/inherited.h"
#include "common/os/windows/native.h"

uint32_t os_prepare_role(int streams)
{
    os_defer_signals();
    inherited_prepare(streams);
    return 022; // what gives the modes that files have here
}

// What the machine's own policy has set cannot be taken back.
static SB_RESULT mitigate(PROCESS_MITIGATION_POLICY policy, DWORD wanted, const char *what)
{
    DWORD flags = 0;
    WINDOWS_TRY(GetProcessMitigationPolicy(GetCurrentProcess(), policy, &flags, sizeof flags), "give up",
                what);
    if ((flags & wanted) == wanted)
        return SB_OK;
    flags |= wanted;
    WINDOWS_TRY(SetProcessMitigationPolicy(policy, &flags, sizeof flags), "give up", what);
    return SB_OK;
}

sb_error os_confine(os_role role, const os_grant *grants, size_t count)
{
    enum { NO_EXTENSION_POINTS = 1, NO_REMOTE_OR_LOW_IMAGES = 1 | 2, NO_CHILD_PROCESSES = 1 };
    (void)grants, (void)count;
    sb_error error = mitigate(ProcessExtensionPointDisablePolicy, NO_EXTENSION_POINTS, "extension points");
    // A command could inherit this one, and then not start a program that it has built.
    if (!error && role != OS_ROLE_LAUNCHER)
        error = mitigate(ProcessImageLoadPolicy, NO_REMOTE_OR_LOW_IMAGES, "foreign libraries");
    if (!error && role != OS_ROLE_LAUNCHER)
        error = mitigate(ProcessChildProcessPolicy, NO_CHILD_PROCESSES, "starting programs");
    return error_remedy(error_wrap(error, SB_ISOLATION, "a role cannot confine itself"),
                        "Use Windows 10 version 1809 or later.");
}

// If the token cannot be read, that is the safer answer.
bool os_inside_sandbox(void)
{
    WINDOWS_SCOPED HANDLE token = NULL;
    DWORD contained, size;
    return !OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) ||
           !GetTokenInformation(token, TokenIsAppContainer, &contained, sizeof contained, &size) || contained;
}
