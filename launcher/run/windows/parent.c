#include "launcher/run/windows/parent.h"

#include "common/os/windows/native.h"

#include <winternl.h>

static SB_RESULT birth_of(HANDLE process, FILETIME *birth)
{
    FILETIME unused[3];
    WINDOWS_TRY(GetProcessTimes(process, birth, &unused[0], &unused[1], &unused[2]), "examine", "a process");
    return SB_OK;
}

sb_error parent_watch(os_handle *parent)
{
    PROCESS_BASIC_INFORMATION self;
    if (NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &self, sizeof self, NULL) !=
        0)
        return error_new(SB_IO, "the launcher cannot tell which process started it");
    HANDLE opened = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE,
                                (DWORD)self.InheritedFromUniqueProcessId);
    SB_TRY(opened ? SB_OK : error_wrap(windows_error("watch", "the host"), SB_CLOSED, "the host has gone"));
    OS_SCOPED os_handle found = (os_handle)opened;
    FILETIME its_birth, our_birth;
    SB_TRY(birth_of(opened, &its_birth));
    SB_TRY(birth_of(GetCurrentProcess(), &our_birth));
    // A dead parent's id may have gone to a younger process.
    if (CompareFileTime(&its_birth, &our_birth) > 0)
        return error_new(SB_CLOSED, "the host has gone");
    *parent = os_take(&found);
    return SB_OK;
}
