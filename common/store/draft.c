#include "common/store/draft.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/system.h"
#include "common/store/checkpoints.h"
#include "common/store/draft_content.h"
#include "common/store/tree.h"

#include <string.h>

#define NAME_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
enum { ID_SIZE = 12 };

bool draft_is_named(const char *id)
{
    size_t size = strlen(id);
    return strspn(id, NAME_START) && strspn(id, NAME_START "-.") == size && size <= SB_ID_MAX &&
           id[size - 1] != '.' && !(size == ID_SIZE && id_is_valid(id));
}

sb_error draft_check_name(const char *name)
{
    if (draft_is_named(name))
        return SB_OK;
    return error_remedy(
        error_new(SB_USAGE, "\"%.80s\" cannot be a draft's name", name),
        "Use up to %d letters, digits, `_`, `-` and `.`, with no `-` or `.` first and no `.` "
        "last. Twelve hex digits are an unnamed draft's id, and such a draft takes no more runs.",
        SB_ID_MAX);
}

static SB_RESULT is_sealed(os_dir shelf, const char *id, bool *sealed)
{
    OS_SCOPED os_dir dir = OS_NONE;
    *sealed = false;
    SB_TRY(error_unless(os_open_beneath(shelf, id, &dir), SB_NOT_FOUND));
    return dir == OS_NONE ? SB_OK : change_set_exists(dir, sealed);
}

sb_error drafts_list(sb_arena *arena, os_dir drafts, const char *workspace_id, sb_texts *ids)
{
    OS_SCOPED os_dir shelf = OS_NONE;
    os_entries entries = {0};
    *ids = (sb_texts){0};
    SB_TRY(error_unless(os_open_beneath(drafts, workspace_id, &shelf), SB_NOT_FOUND));
    if (shelf != OS_NONE)
        SB_TRY(os_list(arena, shelf, &entries));
    SB_EACH(entry, entries) {
        bool sealed;
        SB_TRY(is_sealed(shelf, entry->name, &sealed));
        if (sealed)
            SB_PUSH(arena, ids, entry->name);
    }
    return SB_OK;
}

sb_error draft_open(os_dir drafts, const char *workspace_id, const char *id, sb_draft *draft)
{
    draft_close(draft);
    draft->id = id;
    if (!id_is_valid(workspace_id) || !(id_is_valid(id) || draft_is_named(id)))
        return error_new(SB_NOT_FOUND, "\"%s\" is not a draft's id", id);
    SB_TRY(os_open_beneath(drafts, workspace_id, &draft->shelf));
    return os_open_beneath(draft->shelf, id, &draft->dir);
}

static SB_RESULT no_such_draft(const char *id)
{
    return error_new(SB_NO_DRAFT, "there is no open draft \"%s\"", id);
}

static SB_RESULT check_sealed(const sb_draft *draft)
{
    bool sealed;
    SB_TRY(change_set_exists(draft->dir, &sealed));
    return sealed ? SB_OK : no_such_draft(draft->id);
}

static SB_RESULT only_draft(sb_arena *arena, const sb_site *site, os_dir drafts, const char **id)
{
    sb_texts ids;
    SB_TRY(drafts_list(arena, drafts, site->workspace_id, &ids));
    if (ids.count == 0)
        return error_remedy(error_new(SB_NO_DRAFT, "this workspace has no open draft"),
                            "`ysb run -- COMMAND` makes one.");
    if (ids.count > 1)
        return error_new(SB_SEVERAL_DRAFTS, "this workspace has %zu open drafts", ids.count);
    *id = ids.items[0];
    return SB_OK;
}

// Any workspace may use a name. It means another's draft only if that directory was at this path.
static SB_RESULT open_elsewhere(sb_arena *arena, const sb_site *site, os_dir drafts, const char *workspace_id,
                                const char *id, sb_draft *draft)
{
    sb_draft_header header;
    SB_TRY(draft_open(drafts, workspace_id, id, draft));
    if (!draft_is_named(id) ||
        (!change_set_read(arena, draft->dir, &header, NULL) &&
         (!header.info.named || text_equal(header.info.workspace, site->workspace_path))))
        return SB_OK;
    return error_new(SB_NOT_FOUND, "draft %s is another workspace's", id);
}

sb_error draft_find(sb_arena *arena, const sb_site *site, os_dir drafts, const char *id, sb_draft *draft)
{
    if (!*id)
        SB_TRY(only_draft(arena, site, drafts, &id));
    sb_error error = draft_open(drafts, site->workspace_id, id, draft);
    os_entries shelves = {0};
    if (error_is(error, SB_NOT_FOUND))
        SB_TRY(os_list(arena, drafts, &shelves));
    for (size_t i = 0; i < shelves.count && error_is(error, SB_NOT_FOUND); i++)
        error = open_elsewhere(arena, site, drafts, shelves.items[i].name, id, draft);
    if (error_is(error, SB_NOT_FOUND))
        return no_such_draft(id);
    return error ? error : check_sealed(draft);
}

sb_error draft_lock(sb_draft *draft)
{
    SB_TRY(os_lock(draft->dir, true));
    return check_sealed(draft);
}

sb_error draft_check_idle(const sb_draft *draft)
{
    OS_SCOPED os_dir lease = OS_NONE;
    if (draft_is_named(draft->id))
        SB_TRY(error_unless(os_open_beneath(draft->dir, DRAFT_SCRATCH, &lease), SB_NOT_FOUND));
    return lease != OS_NONE && os_is_locked(lease) ? draft_busy(draft) : SB_OK;
}

sb_error draft_busy(const sb_draft *draft)
{
    return error_remedy(error_new(SB_BUSY, "a command is still running in draft %s", draft->id),
                        "Try again when it has ended.");
}

sb_error draft_check_revision(const sb_draft *draft, const char *revision)
{
    if (!*revision || text_equal(revision, draft->header.info.revision))
        return SB_OK;
    return error_new(SB_STALE_APPROVAL, "draft %s is at revision %s, not %.80s", draft->id,
                     draft->header.info.revision, revision);
}

sb_error draft_check_use(const sb_draft *draft, const char *workspace_id, const char *revision)
{
    if (!text_equal(draft->header.workspace_id, workspace_id))
        return error_new(SB_WORKSPACE_REPLACED, "draft %s was made for another directory, which was at %s",
                         draft->id, draft->header.info.workspace);
    SB_TRY(draft_check_revision(draft, revision));
    return draft_check_idle(draft);
}

sb_error draft_damaged(const sb_draft *draft, sb_error cause)
{
    if (!error_is(cause, SB_DAMAGED) && !error_is(cause, SB_NOT_FOUND))
        return cause;
    return error_remedy(error_wrap(cause, SB_DAMAGED, "draft %s is damaged", draft->id),
                        "Run `ysb discard %s`, and then the command again.", draft->id);
}

sb_error draft_read(sb_arena *arena, sb_draft *draft, bool with_changes)
{
    SB_TRY(draft_damaged(draft, checkpoints_read(arena, draft, with_changes)));
    os_status mark;
    SB_TRY(os_status_at(draft->dir, DRAFT_FLUSHED, &mark));
    bool same_boot = *draft->header.boot_id && text_equal(draft->header.boot_id, os_boot_id());
    if (mark.kind == OS_FILE || same_boot || draft->header.info.named)
        return SB_OK;
    return draft_damaged(draft, error_new(SB_DAMAGED, "the machine restarted before it was on the disk"));
}

sb_error draft_remove(sb_draft *draft)
{
    SB_TRY(change_set_remove(draft->dir));
    // After a power cut, what was committed or discarded must not be under the next run of that name.
    if (draft->header.info.named)
        SB_TRY(os_flush(draft->dir));
    draft_thin_content(draft);
    return tree_remove(draft->shelf, draft->id);
}

void draft_close(sb_draft *draft)
{
    os_close(&draft->dir);
    os_close(&draft->shelf);
}
