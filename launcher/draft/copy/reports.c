#include "common/os/watch.h"
#include "common/store/copies.h"
#include "launcher/draft/copy/steps.h"

#include <string.h>

// A new name may be a link to any file, or a directory moved in from anywhere.
static void hear(void *context, int number, const char *name, os_report report)
{
    sb_copy *copy = context;
    (void)name;
    copy->anywhere |= report != OS_CHANGED || number <= 0;
    if (copy->anywhere)
        return;
    if ((size_t)number >= copy->reported.size) {
        size_t more = (size_t)number + 1 - copy->reported.size;
        memset(buffer_reserve(&copy->reported, more), 0, more);
        buffer_resize(&copy->reported, (size_t)number + 1);
    }
    copy->reported.data[number] = true;
}

void reports_take(sb_copy *copy)
{
    os_status linked;
    if (copy->watch == OS_NONE || os_watch_take(copy->watch, hear, copy) ||
        os_status_at(copy->dir, COPY_LINKED, &linked) || linked.kind != OS_ABSENT)
        copy->anywhere = true;
}

bool reports_clear(const sb_copy *copy, const copy_folder *folder)
{
    return !copy->anywhere && folder->watch > 0 &&
           ((size_t)folder->watch >= copy->reported.size || !copy->reported.data[folder->watch]);
}

static void ignore(void *context, int number, const char *name, os_report report)
{
    (void)context, (void)number, (void)name, (void)report;
}

void reports_skip(const sb_copy *copy)
{
    if (copy->watch != OS_NONE)
        sb_ignore(os_watch_take(copy->watch, ignore, NULL));
}

void reports_forget(sb_copy *copy)
{
    reports_skip(copy);
    buffer_resize(&copy->reported, 0);
    copy->anywhere = false;
}

void reports_stop(const sb_copy *copy, copy_folder *folder)
{
    if (folder->watch > 0)
        os_watch_remove(copy->watch, folder->watch);
    folder->watch = 0;
}
