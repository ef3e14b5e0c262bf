#include "launcher/run/linux/kept_view.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/os/linux/network.h"

#include <fcntl.h>
#include <sys/mount.h>

static os_handle from_last = OS_NONE, for_next = OS_NONE, to_next = OS_NONE;

void kept_view_begin_turn(void)
{
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends);
    for_next = ends[0];
    to_next = ends[1];
}

void kept_view_end_turn(bool passed_on)
{
    os_close(&from_last);
    os_close(&to_next);
    if (passed_on)
        from_last = os_take(&for_next);
    os_close(&for_next);
}

sb_error kept_view_take(const sb_view_plan *plan, os_handle *view)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle kept = OS_NONE;
    sb_kept_view label;
    bool fits = from_last != OS_NONE && parcel_receive(from_last, &arena, kept_view_schema, &label, &kept) &&
                kept != OS_NONE && text_equal(label.draft, plan->draft);
    os_close(&from_last);
    os_close(&for_next);
    *view = plan->inherits && fits ? os_take(&kept) : OS_NONE;
    return plan->inherits && !fits ? error_new(SB_STALE_VIEW, "the last run left no view") : SB_OK;
}

bool kept_view_leave(const sb_view_plan *plan, os_handle view)
{
    OS_SCOPED os_handle queue = os_take(&to_next);
    OS_SCOPED os_handle copy = open_tree(view, "", AT_EMPTY_PATH | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
    return copy != OS_NONE && parcel_send(queue, SB_MESSAGE(&(sb_kept_view){plan->draft}), copy);
}
