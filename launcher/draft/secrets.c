#include "launcher/draft/secrets.h"

#include "common/paths/path.h"
#include "launcher/draft/links.h"

#include <stdlib.h>
#include <string.h>

static SB_RESULT inspect(secret_search *search, survey_dir *dir, os_dir handle, const char *path,
                         const listed_entry *entry)
{
    sb_arena *arena = &search->survey->arena;
    const char *name = listing_name(dir->listing, entry);
    bool hidden = entry->verdict & RULE_HIDDEN || (entry->verdict & RULE_SUSPECT && entry->kind == OS_FILE &&
                                                   rules_find_secret(handle, name));
    if (hidden)
        survey_hide(search->survey, dir, entry);
    if (entry->kind == OS_SYMLINK && entry->verdict & (RULE_SECRET | RULE_HELD))
        SB_PUSH(arena, hidden ? &search->hidden_links : &search->held_links, path_join(arena, path, name));
    if (!hidden || entry->kind != OS_FILE)
        return SB_OK;
    os_status status;
    if (os_status_at(handle, name, &status) || status.links != 1)
        SB_PUSH(arena, &search->shared, entry->inode);
    return SB_OK;
}

sb_error secrets_inspect(secret_search *search, survey_dir *dir, os_dir handle, const char *path)
{
    for (size_t i = 0; dir->listing->notable && i < dir->listing->count; i++)
        if (listing_is_notable(&dir->listing->entries[i]))
            SB_TRY(inspect(search, dir, handle, path, &dir->listing->entries[i]));
    return SB_OK;
}

static int by_number(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void hide_other_names(secret_search *search)
{
    qsort(search->shared.items, search->shared.count, sizeof(uint64_t), by_number);
    SB_EACH(dir, search->survey->dirs) {
        const sb_listing *listing = (*dir)->listing;
        for (const listed_entry *entry = listing->entries + listing->directories;
             entry < listing->entries + listing->count; entry++)
            if (bsearch(&entry->inode, search->shared.items, search->shared.count, sizeof(uint64_t),
                        by_number))
                survey_hide(search->survey, *dir, entry);
    }
}

static const listed_entry *entry_of(const survey_dir *dir)
{
    return &dir->parent->listing->entries[dir - dir->parent->children];
}

static const char *path_of(sb_arena *arena, const survey_dir *dir)
{
    size_t size = 0;
    for (const survey_dir *each = dir; each->parent; each = each->parent)
        size += strlen(listing_name(each->parent->listing, entry_of(each))) + 1;
    char *path = arena_alloc(arena, size + 1);
    for (const survey_dir *each = dir; each->parent; each = each->parent) {
        const char *name = listing_name(each->parent->listing, entry_of(each));
        path[--size] = each == dir ? 0 : '/';
        size -= strlen(name);
        memcpy(path + size, name,
               strlen(name)); // NOLINT(bugprone-not-null-terminated-result): a middle piece
    }
    return path;
}

static void list_hidden(sb_survey *survey)
{
    SB_EACH(each, survey->dirs) {
        survey_dir *dir = *each;
        dir->covered = dir->parent && (dir->parent->covered || survey_hides(dir->parent, entry_of(dir)));
        if (dir->covered || !dir->hidden)
            continue;
        const char *path = path_of(&survey->arena, dir);
        for (size_t i = 0; i < dir->listing->count; i++)
            if (dir->hidden[i])
                SB_PUSH(
                    &survey->arena, &survey->hidden,
                    path_join(&survey->arena, path, listing_name(dir->listing, &dir->listing->entries[i])));
    }
}

sb_error secrets_conclude(secret_search *search, const sb_site *site)
{
    sb_survey *survey = search->survey;
    link_view view = {.site = site};
    SB_EACH(link, search->hidden_links) {
        survey_dir *dir;
        const char *target = link_follow(&survey->arena, &view, *link).inside;
        const listed_entry *entry = target ? survey_locate(survey, target, &dir) : NULL;
        if (entry)
            survey_hide(survey, dir, entry);
        if (entry && entry->kind == OS_FILE)
            SB_PUSH(&survey->arena, &search->shared, entry->inode);
    }
    SB_EACH(link, search->held_links) {
        const char *target = link_follow(&survey->arena, &view, *link).inside;
        if (target && *target)
            SB_PUSH(&survey->arena, &survey->held_targets, target);
    }
    if (search->shared.count)
        hide_other_names(search);
    list_hidden(survey);
    return SB_OK;
}
