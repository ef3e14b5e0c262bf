// What a change means can depend on others, which a later run may make.
#include "common/base/text.h"
#include "common/paths/path.h"
#include "launcher/draft/ignore.h"
#include "launcher/draft/named/named.h"
#include "launcher/draft/seal.h"

static bool alters_link(const open_run *run, const sb_change *change)
{
    const sb_change *prior = change_find(run->earlier, change->path);
    return change->before.kind == OS_SYMLINK || change->after.kind == OS_SYMLINK ||
           (prior && prior->after.kind == OS_SYMLINK);
}

sb_error named_rejudge(const sb_site *site, open_run *run)
{
    SB_SCOPED_ARENA arena = {0};
    change_list *own = &run->draft.changes, others = {0};
    bool links = false, ignores = false;
    for (size_t i = 0; run->earlier.count && i < own->count; i++) {
        links |= alters_link(run, &own->items[i]);
        ignores |= text_equal(path_name(own->items[i].path), IGNORE_FILE);
    }
    if (!links && !ignores)
        return SB_OK;
    SB_EACH(change, run->earlier)
        if ((ignores || change->after.kind == OS_SYMLINK) && !change_find(*own, change->path))
            SB_PUSH(&arena, &others, *change);
    if (ignores)
        SB_TRY(ignore_mark(site->workspace, run, others));
    SB_EACH(change, others)
        change->held = change->held || (links && seal_holds_link(site, run, change));
    SB_EACH(change, others) {
        const sb_change *prior = change_find(run->earlier, change->path);
        if (change->held != prior->held || change->ignored != prior->ignored)
            SB_PUSH(&run->arena, own, *change);
    }
    changes_sort(*own);
    return SB_OK;
}
