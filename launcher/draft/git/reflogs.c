#include "launcher/draft/git/reflogs.h"

#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

void reflogs_clear(sb_listing *listing, os_dir dir, const char *path, int64_t began)
{
    SB_SCOPED_ARENA arena = {0};
    if (!listing->notable || !git_fetched_refs_of_logs(&arena, path))
        return;
    // The listing stays notable, so that no walk passes it by.
    listing->reflogs_read = began;
    for (listed_entry *entry = listing->entries; entry < listing->entries + listing->count; entry++)
        if (listing_is_git_config(entry) && !rules_find_secret(dir, listing_name(listing, entry)))
            entry->verdict &= (rule_verdict)~RULE_SUSPECT;
}

// Git removes the directories that packing has emptied, which changes their parent.
bool reflogs_are_unchanged(const sb_listing *listing, const sb_site *site, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    if (!listing->reflogs_read)
        return true;
    os_dir root = site->workspace;
    os_status status = {OS_ABSENT};
    const char *refs = git_fetched_refs_of_logs(&arena, path);
    if (refs)
        tree_follow_graft(&root, &refs);
    while (refs && *refs && !os_status_at(root, refs, &status) && status.kind == OS_ABSENT)
        refs = path_parent(&arena, refs);
    return status.kind == OS_DIRECTORY && status.ctime < listing->reflogs_read;
}
