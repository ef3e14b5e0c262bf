#include "launcher/draft/listing.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"

#include <string.h>

bool listing_is_git_config(const listed_entry *entry)
{
    return entry->kind == OS_FILE &&
           (entry->verdict & (RULE_IN_GIT | RULE_SUSPECT | RULE_HIDDEN)) == (RULE_IN_GIT | RULE_SUSPECT);
}

bool listing_is_notable(const listed_entry *entry)
{
    return entry->verdict & (RULE_HIDDEN | RULE_SUSPECT) ||
           (entry->kind == OS_SYMLINK && entry->verdict & (RULE_HELD | RULE_DENIED));
}

// A bare repository may hold other worktrees and their secrets, and a run has no business with those.
static bool is_stranger_in_git_root(const listing_order *order, const os_entry *entry)
{
    if (!order->has_git_root || !text_equal(buffer_text(order->path), GIT_DIR))
        return false;
    return entry->kind == OS_DIRECTORY
               ? !git_is_own_directory(entry->name)
               : entry->kind == OS_SPECIAL ||
                     rules_step(order->rules, 0, entry->name, false) & (RULE_SECRET | RULE_SUSPECT);
}

// Asking after each owner is most of what reading a directory costs.
static bool is_still_own(const listing_order *order, const os_entry *found)
{
    if (!order->all_own || name_filter_may_hold(order->reported, found->name))
        return false;
    const listed_entry *earlier = listing_find(order->all_own, found->name);
    return earlier && earlier->inode == found->inode;
}

static SB_RESULT describe(os_dir dir, const listing_order *order, const os_entry *found, sb_listing *listing,
                          listed_entry *entry)
{
    size_t parent = path_push(order->path, found->name);
    entry->inode = found->inode;
    entry->kind = (uint8_t)found->kind;
    entry->verdict =
        rules_step(order->rules, order->verdict, buffer_text(order->path), found->kind == OS_DIRECTORY);
    // It may lead to a directory, and then the patterns for directories are about it too.
    if (found->kind == OS_SYMLINK)
        entry->verdict |= rules_step(order->rules, order->verdict, buffer_text(order->path), true) &
                          (RULE_HIDDEN | RULE_DENIED);
    buffer_resize(order->path, parent);
    if (is_stranger_in_git_root(order, found))
        entry->verdict |= RULE_BARRED;
    if (found->kind == OS_DIRECTORY ||
        !(order->with_ctimes ||
          (order->with_owners && !listing->holds_foreign && !is_still_own(order, found))))
        return SB_OK;
    os_status status;
    SB_TRY(os_status_at(dir, found->name, &status));
    listing->holds_foreign |= status.foreign;
    if (order->with_ctimes) {
        entry->inode = status.inode;
        entry->ctime = status.ctime;
    }
    return SB_OK;
}

sb_error listing_read(sb_arena *arena, os_dir dir, const listing_order *order, sb_listing **listing)
{
    SB_SCOPED_ARENA scratch = {0};
    os_status status;
    os_entries found;
    SB_TRY(os_status_of(dir, &status));
    SB_TRY(os_list(&scratch, dir, &found));

    size_t names = sizeof(sb_listing) + found.count * sizeof(listed_entry), size = names, directories = 0;
    SB_EACH(each, found) {
        if (order->at_graft && text_equal(each->name, GIT_DIR))
            each->kind = OS_DIRECTORY;
        if (is_stranger_in_git_root(order, each))
            each->kind = OS_SPECIAL; // so that no walk enters it
        size += strlen(each->name) + 1;
        directories += each->kind == OS_DIRECTORY;
    }
    size = (size + 7) & ~(size_t)7;
    if (size > UINT32_MAX)
        return error_new(SB_LIMIT, "%s has too many entries", buffer_text(order->path));
    sb_listing *block = *listing = arena_alloc(arena, size);
    *block =
        (sb_listing){status.inode,   status.birth,          status.ctime,          status.mode,
                     (uint32_t)size, (uint32_t)found.count, (uint32_t)directories, .foreign = status.foreign};
    listed_entry *next[2] = {block->entries + directories, block->entries};
    SB_EACH(each, found) {
        listed_entry *entry = next[each->kind == OS_DIRECTORY]++;
        size_t length = strlen(each->name) + 1;
        memcpy((char *)block + names, each->name, length);
        entry->name = (uint32_t)names;
        names += length;
        SB_TRY(describe(dir, order, each, block, entry));
        block->notable += listing_is_notable(entry);
    }
    return SB_OK;
}

sb_listing *listing_unreadable(sb_arena *arena)
{
    sb_listing *listing = SB_NEW(arena, sb_listing, 1);
    *listing = (sb_listing){.size = sizeof *listing, .unreadable = true};
    return listing;
}

bool listing_is_fresh(const sb_listing *listing, const os_status *now)
{
    return listing->ctime && listing->ctime == now->ctime && listing->inode == now->inode &&
           listing->birth == now->birth;
}

const char *listing_name(const sb_listing *listing, const listed_entry *entry)
{
    return (const char *)listing + entry->name;
}

static const listed_entry *search(const sb_listing *listing, size_t low, size_t high, const char *name)
{
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(name, listing_name(listing, &listing->entries[middle]));
        if (order == 0)
            return &listing->entries[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const listed_entry *listing_find(const sb_listing *listing, const char *name)
{
    const listed_entry *entry = search(listing, 0, listing->directories, name);
    return entry ? entry : search(listing, listing->directories, listing->count, name);
}
