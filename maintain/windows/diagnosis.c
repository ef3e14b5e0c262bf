#include "maintain/diagnosis.h"

#include "common/base/text.h"
#include "common/os/confine.h"
#include "launcher/windows/profile.h"

sb_diagnosis diagnose(sb_arena *arena, sb_error failure, const char *components)
{
    (void)arena, (void)components;
    sb_error lacking = profile_check_system();
    if (lacking)
        return (sb_diagnosis){"no-appcontainer", lacking->remedy};
    if (os_inside_sandbox())
        return (sb_diagnosis){"nested", "This is an AppContainer already. Run it from outside."};
    if (failure->path && text_equal(failure->path, PROFILE_WORDS))
        return (sb_diagnosis){"profile", "Windows refused to make an AppContainer. That needs a loaded user "
                                         "profile and the Windows Defender Firewall service (mpssvc)."};
    if (failure->code == SB_STATE_ROOT || failure->code == SB_WORKSPACE || failure->code == SB_NO_SPACE ||
        failure->code == SB_UNSUPPORTED)
        return (sb_diagnosis){"file-system",
                              "The test works in the directory that TMP names. Set that to one "
                              "with free space on a local NTFS volume."};
    return (sb_diagnosis){0};
}
