#include "launcher/draft/secrets.h"

#include "common/base/text.h"
#include "common/git/includes.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/links.h"

#include <stdlib.h>
#include <string.h>

static void hide_file(secret_search *search, survey_dir *dir, os_dir handle, const listed_entry *entry)
{
    os_status status;
    survey_hide(search->survey, dir, entry);
    if (os_status_at(handle, listing_name(dir->listing, entry), &status) || status.links != 1)
        SB_PUSH(&search->survey->arena, &search->shared, entry->inode);
}

// ssh-keygen gives a key any name that it is told, and always puts NAME.pub beside it.
static void inspect_private_half(secret_search *search, survey_dir *dir, os_dir handle, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || !text_equal(dot, ".pub"))
        return;
    SB_SCOPED_ARENA arena = {0};
    const char *private = arena_copy(&arena, name, (size_t)(dot - name));
    const listed_entry *entry = survey_find(dir, private);
    if (entry && entry->kind == OS_FILE && !(entry->verdict & RULE_EXEMPT) &&
        rules_find_secret(handle, private))
        hide_file(search, dir, handle, entry);
}

static SB_RESULT inspect(secret_search *search, survey_dir *dir, os_dir handle, const char *path,
                         const listed_entry *entry)
{
    sb_arena *arena = &search->survey->arena;
    const char *name = listing_name(dir->listing, entry);
    bool hidden = entry->verdict & RULE_HIDDEN || (entry->verdict & RULE_SUSPECT && entry->kind == OS_FILE &&
                                                   rules_find_secret(handle, name));
    if (hidden)
        survey_hide(search->survey, dir, entry);
    if (!(entry->verdict & RULE_HIDDEN) && entry->kind == OS_FILE)
        SB_PUSH(arena, &search->survey->suspects, path_join(arena, path, name));
    // A hidden package may be a link to the project's own sources, and a slot holds any link at all.
    if (entry->kind == OS_SYMLINK && !(entry->verdict & RULE_IN_PACKAGE) && (!*path || path_is_valid(path)))
        SB_PUSH(arena, &search->links, (rule_target){path_join(arena, path, name), entry->verdict});
    if (entry->verdict & RULE_SUSPECT)
        inspect_private_half(search, dir, handle, name);
    if (entry->verdict & RULE_SUSPECT && git_may_include(name))
        git_includes_add(arena, search->site, path_join(arena, path, name),
                         entry->verdict & RULE_HELD ? &search->survey->included : &search->loose_includes);
    if (!hidden || entry->kind != OS_FILE)
        return SB_OK;
    hide_file(search, dir, handle, entry);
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

const char *secrets_path_of(sb_arena *arena, const survey_dir *dir)
{
    size_t size = 0;
    for (const survey_dir *each = dir; each->parent; each = each->parent)
        size += strlen(listing_name(each->parent->listing, entry_of(each))) + 1;
    char *path = arena_alloc(arena, size + 1);
    for (const survey_dir *each = dir; each->parent; each = each->parent) {
        const char *name = listing_name(each->parent->listing, entry_of(each));
        path[--size] = each == dir ? 0 : '/';
        size -= strlen(name);
        // NOLINTNEXTLINE(bugprone-not-null-terminated-result): a piece in the middle
        memcpy(path + size, name, strlen(name));
    }
    return path;
}

static void list_hidden(sb_survey *survey)
{
    SB_EACH(each, survey->dirs) {
        survey_dir *dir = *each;
        dir->covered = dir->parent && (dir->parent->covered || survey_hides(dir->parent, entry_of(dir)));
        survey->foreign_files |= !dir->covered && dir->listing->holds_foreign;
        if (!dir->covered && dir->parent && dir->listing->foreign)
            SB_PUSH(&survey->arena, &survey->foreign_dirs, secrets_path_of(&survey->arena, dir));
        if (dir->covered || !dir->hidden)
            continue;
        const char *path = secrets_path_of(&survey->arena, dir);
        for (size_t i = 0; i < dir->listing->count; i++)
            if (dir->hidden[i])
                SB_PUSH(
                    &survey->arena, &survey->hidden,
                    path_join(&survey->arena, path, listing_name(dir->listing, &dir->listing->entries[i])));
    }
}

static void hide_path(secret_search *search, const char *path)
{
    survey_dir *dir;
    const listed_entry *entry = survey_locate(search->survey, path, &dir);
    if (entry)
        survey_hide(search->survey, dir, entry);
    if (entry && entry->kind == OS_FILE)
        SB_PUSH(&search->survey->arena, &search->shared, entry->inode);
}

static bool leads_to_secret(const sb_site *site, const rule_target *link, const char *target)
{
    SCOPED_CURSOR cursor = cursor_at(site->workspace);
    os_dir parent;
    return link->verdict & RULE_HIDDEN ||
           (link->verdict & RULE_SUSPECT && !cursor_parent(&cursor, target, &parent) &&
            rules_find_secret_behind(parent, path_name(target), path_name(link->path)));
}

// Rules follow what a name leads to.
static void follow(secret_search *search, const rule_target *link)
{
    const sb_site *site = search->site;
    sb_survey *survey = search->survey;
    link_end end = link_follow(&survey->arena, &(link_view){.site = site}, link->path);
    rule_verdict passed_on = link->verdict & (RULE_HELD | RULE_DENIED);
    if (end.inside && *end.inside) {
        SB_PUSH(&survey->arena, &end.passed, end.inside);
        if (leads_to_secret(site, link, end.inside)) {
            hide_path(search, link->path);
            hide_path(search, end.inside);
        }
    }
    for (size_t i = 0; passed_on && i < end.passed.count; i++)
        SB_PUSH(&survey->arena, &survey->targets, (rule_target){end.passed.items[i], passed_on});
}

static void inspect_included(secret_search *search, const char *path)
{
    SCOPED_CURSOR cursor = cursor_at(search->site->workspace);
    os_dir parent;
    survey_dir *dir;
    const listed_entry *entry = survey_locate(search->survey, path, &dir);
    if (!entry || entry->kind != OS_FILE || entry->verdict & RULE_EXEMPT || survey_hides(dir, entry))
        return;
    SB_PUSH(&search->survey->arena, &search->survey->suspects, path);
    if (cursor_parent(&cursor, path, &parent) ||
        rules_find_secret_behind(parent, path_name(path), GIT_INCLUDED_NAME))
        hide_path(search, path);
}

static void inspect_includes(secret_search *search)
{
    sb_survey *survey = search->survey;
    survey_dir *dir;
    const listed_entry *config = survey_locate(survey, GIT_DIR "/config", &dir);
    if (config && config->verdict & RULE_EXEMPT) {
        SB_PUSH(&survey->arena, &survey->suspects, GIT_DIR "/config");
        git_includes_add(&survey->arena, search->site, GIT_DIR "/config", &survey->included);
    }
    SB_EACH(path, search->site->caller_configs) {
        SB_PUSH(&survey->arena, &survey->included, *path);
        git_includes_add(&survey->arena, search->site, *path, &search->loose_includes);
    }
    SB_EACH(path, survey->included)
        SB_PUSH(&survey->arena, &survey->targets, (rule_target){*path, RULE_HELD});
    SB_EACH(path, search->loose_includes)
        SB_PUSH(&survey->arena, &survey->included, *path);
    SB_EACH(path, survey->included)
        inspect_included(search, *path);
}

sb_error secrets_conclude(secret_search *search)
{
    sb_survey *survey = search->survey;
    survey->follows_links = search->links.count;
    SB_EACH(link, search->links)
        follow(search, link);
    inspect_includes(search);
    if (search->shared.count)
        hide_other_names(search);
    list_hidden(survey);
    return SB_OK;
}
