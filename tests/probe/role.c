// Linked into a role's own objects. The role sets itself up as it always does, and then, in place of
// serving, makes the attempt in $PROBE, a word a line. With $PROBE_UNCONFINED it skips os_confine.
#include "common/os/confine.h"
#include "common/wire/serve.h"
#include "tests/probe/attempts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

sb_error __real_os_confine(os_role role, const os_grant *grants, size_t count);

sb_error __wrap_os_confine(os_role role, const os_grant *grants, size_t count)
{
    return getenv("PROBE_UNCONFINED") ? SB_OK : __real_os_confine(role, grants, count);
}

static _Noreturn void probe(void)
{
    char *rest = getenv("PROBE"), *words[4] = {0};
    for (size_t i = 0; i + 1 < SB_COUNT(words); i++)
        words[i] = strsep(&rest, "\n");
    _exit(attempt_and_report(words));
}

int __wrap_serve(sb_channel *peer, const sb_route *routes, void *role, sb_error unready)
{
    (void)routes, (void)role;
    if (!unready)
        probe();
    sb_ignore(channel_finish(peer, unready));
    return 1;
}

// journald has a loop of its own, which starts with this call.
bool __wrap_channel_has_unread(const sb_channel *channel)
{
    (void)channel;
    probe();
}
