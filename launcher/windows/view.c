#include "launcher/windows/view.h"

#include "launcher/windows/access.h"

PSID view_capability(sb_arena *arena, const char *view)
{
    return access_capability(arena, arena_format(arena, "view:%s", view));
}

sb_error view_admit(const char *view, const char *directory, bool packages)
{
    SB_SCOPED_ARENA arena = {0};
    PSID sid = view_capability(&arena, view);
    return access_give(packages
                           ? &(access_grant){directory, sid, ACCESS_TO_READ, ACCESS_TO_READ, .apart = true}
                           : &(access_grant){directory, sid, ACCESS_TO_FILL, ACCESS_TO_CHANGE});
}
