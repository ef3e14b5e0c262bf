#include "launcher/draft/survey.h"

#include "common/git/layout.h"
#include "common/os/system.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/git/reflogs.h"
#include "launcher/draft/secrets.h"
#include "launcher/draft/survey_cache.h"
#include "launcher/draft/survey_leaves.h"

#include <string.h>

typedef struct {
    survey_dir *dir;
    const survey_dir *cached;
    size_t parent_path;
    bool quiet; // it was not looked at, and is not open
} level;

typedef struct {
    sb_survey *survey;
    const sb_rules *rules;
    const survey_hook *hook;
    bool with_ctimes;
    bool has_git_root;
    int64_t began;
    int64_t newest; // of the ctimes that were recorded
    dir_trail trail;
    sb_buffer path;
    SB_LIST(level) levels;
    secret_search secrets;
} walk;

const listed_entry *survey_find(const survey_dir *dir, const char *name)
{
    return dir ? listing_find(dir->listing, name) : NULL;
}

survey_dir *survey_child(const survey_dir *dir, const listed_entry *entry)
{
    return entry && entry->kind == OS_DIRECTORY ? &dir->children[entry - dir->listing->entries] : NULL;
}

bool survey_hides(const survey_dir *dir, const listed_entry *entry)
{
    return entry && dir->hidden && dir->hidden[entry - dir->listing->entries];
}

void survey_hide(sb_survey *survey, survey_dir *dir, const listed_entry *entry)
{
    if (!dir->hidden)
        dir->hidden = SB_NEW(&survey->arena, bool, dir->listing->count);
    dir->hidden[entry - dir->listing->entries] = true;
}

const listed_entry *survey_locate(const sb_survey *survey, const char *path, survey_dir **dir)
{
    SB_SCOPED_ARENA arena = {0};
    *dir = survey->dirs.items[0];
    for (size_t size;; path += size + 1) {
        size = strcspn(path, "/");
        const listed_entry *entry = survey_find(*dir, arena_copy(&arena, path, size));
        if (!entry || !path[size] || survey_hides(*dir, entry))
            return entry;
        *dir = survey_child(*dir, entry);
    }
}

bool survey_still_holds(const sb_survey *survey, const listed_entry *entry, const os_status *now)
{
    return now->kind == entry->kind && now->inode == entry->inode &&
           (entry->ctime ? now->ctime == entry->ctime : now->ctime < survey->start);
}

static const sb_listing *if_fresh(const walk *self, const survey_dir *cached, const os_status *now)
{
    bool fresh = cached && listing_is_fresh(cached->listing, now) &&
                 reflogs_are_unchanged(cached->listing, self->secrets.site, buffer_text(&self->path));
    return fresh ? cached->listing : NULL;
}

static SB_RESULT read_afresh(walk *self, survey_dir *dir, const sb_listing *watched, rule_verdict verdict)
{
    sb_listing *listing;
    listing_order order = {self->rules,       &self->path,
                           verdict,           self->survey->same_clock || !self->hook,
                           self->with_ctimes, trail_is_at_graft(&self->trail, GIT_DIR),
                           self->has_git_root};
    if (self->hook && watched && !watched->holds_foreign) {
        order.all_own = watched;
        order.reported = self->hook->reported;
    }
    SB_TRY(listing_read(&self->survey->listings->arena, trail_top(&self->trail), &order, &listing));
    reflogs_clear(listing, trail_top(&self->trail), buffer_text(&self->path), self->began);
    self->survey->listings->size += listing->size;
    if (listing->ctime >= self->began)
        listing->ctime = 0;
    for (size_t i = 0; self->with_ctimes && i < listing->count; i++)
        self->newest = SB_MAX(self->newest, listing->entries[i].ctime);
    dir->listing = listing;
    dir->owners_watched = order.with_owners && dir->watch > 0;
    self->survey->worth_saving = self->survey->same_clock;
    return SB_OK;
}

static SB_RESULT enter(walk *self, survey_dir *dir, const char *name, bool announce, bool *entered)
{
    SB_TRY(trail_enter(&self->trail, name));
    *entered = true;
    return announce ? self->hook->directory(self->hook->context, trail_top(&self->trail), &dir->watch)
                    : SB_OK;
}

// An unchanged directory costs one status call, and is not even opened unless there is more to do in it.
static SB_RESULT list(walk *self, const level *here, const char *name, rule_verdict verdict, bool *entered)
{
    os_status status = {OS_ABSENT};
    survey_dir *dir = here->dir;
    const survey_dir *cached = here->cached;
    if (self->hook && self->hook->every)
        SB_TRY(enter(self, dir, name, true, entered));
    if (cached && !here->quiet)
        SB_TRY(trail_status(&self->trail, *entered ? "." : name, &status));
    const sb_listing *known = dir->listing =
        cached && here->quiet ? cached->listing : if_fresh(self, cached, &status);
    if (cached && known && !*entered)
        dir->watch = cached->watch;
    if (!*entered && !here->quiet && (!known || known->directories || known->notable))
        SB_TRY(enter(self, dir, name, self->hook && !known, entered));
    const sb_listing *watched =
        cached && cached->owners_watched && cached->watch == dir->watch ? cached->listing : NULL;
    dir->owners_watched = watched;
    return known ? SB_OK : read_afresh(self, dir, watched, verdict);
}

static SB_RESULT visit(walk *self, level here, const char *name, rule_verdict verdict)
{
    sb_survey *survey = self->survey;
    survey_dir *dir = here.dir;
    bool entered = false;
    sb_error error = list(self, &here, name, verdict, &entered);
    // What cannot be searched for secrets is hidden whole: a command could change its mode in the view.
    if (dir->parent && (error_is(error, SB_PERMISSION) || error_is(error, SB_NOT_FOUND))) {
        dir->listing = listing_unreadable(&survey->arena);
        if (error->code == SB_PERMISSION) {
            survey_hide(survey, dir->parent, &dir->parent->listing->entries[dir - dir->parent->children]);
            if (!(verdict & RULE_HIDDEN))
                SB_PUSH(&survey->arena, &survey->unreadable,
                        arena_text(&survey->arena, buffer_text(&self->path)));
        }
    } else {
        SB_TRY(error);
    }
    SB_PUSH(&survey->arena, &survey->dirs, dir);
    if (!entered && !dir->listing->directories) {
        buffer_resize(&self->path, here.parent_path);
        return SB_OK;
    }
    dir->children = SB_NEW(&survey->arena, survey_dir, dir->listing->directories);
    SB_PUSH(&self->trail.arena, &self->levels, here);
    return entered ? secrets_inspect(&self->secrets, dir, trail_top(&self->trail), buffer_text(&self->path))
                   : SB_OK;
}

static SB_RESULT step(walk *self)
{
    level here = self->levels.items[self->levels.count - 1];
    survey_dir *dir = here.dir;
    if (dir->walked == dir->listing->directories) {
        self->levels.count--;
        buffer_resize(&self->path, here.parent_path);
        return here.quiet ? SB_OK : trail_leave(&self->trail);
    }
    const listed_entry *entry = &dir->listing->entries[dir->walked];
    const char *name = listing_name(dir->listing, entry);
    bool same_listing = here.cached && here.cached->listing == dir->listing;
    const survey_dir *cached =
        survey_child(here.cached, same_listing ? entry : survey_find(here.cached, name));
    survey_dir *child = &dir->children[dir->walked++];
    child->parent = dir;
    // In a directory that was read again, a name may stand for another directory than before.
    bool quiet = same_listing && cached && cached->quiet;
    return visit(self, (level){child, cached, path_push(&self->path, name), quiet}, name, entry->verdict);
}

static void walk_release(walk *self)
{
    trail_release(&self->trail);
    buffer_release(&self->path);
}

#define SCOPED_WALK __attribute__((cleanup(walk_release))) walk

static survey_memory *memory_new(sb_arena arena)
{
    survey_memory *memory = SB_NEW(&arena, survey_memory, 1);
    *memory = (survey_memory){1, arena};
    return memory;
}

static void memory_release(survey_memory **memory)
{
    survey_memory *self = *memory;
    *memory = NULL;
    if (!self || --self->users)
        return;
    sb_arena arena = self->arena;
    os_unmap(&self->cached);
    arena_release(&arena);
}

// Listings that were replaced pile up where they are. Once they are the greater part, the rest move out.
static void shed_old_listings(sb_survey *survey)
{
    size_t used = 0;
    SB_EACH(dir, survey->dirs)
        used += (*dir)->listing->size;
    if (survey->listings->size + survey->listings->cached.size <= 2 * used + 256 * SB_KIB)
        return;
    survey_memory *fresh = memory_new((sb_arena){0});
    SB_EACH(dir, survey->dirs)
        (*dir)->listing = arena_copy(&fresh->arena, (*dir)->listing, (*dir)->listing->size);
    fresh->size = used;
    memory_release(&survey->listings);
    survey->listings = fresh;
}

static SB_RESULT walk_all(walk *self, const sb_site *site, const survey_dir *cached)
{
    self->trail.root = site->workspace;
    self->has_git_root = site->git_root.path;
    self->secrets = (secret_search){self->survey, site};
    SB_TRY(visit(self, (level){SB_NEW(&self->survey->arena, survey_dir, 1), cached, 0}, ".", 0));
    while (self->levels.count)
        SB_TRY(step(self));
    SB_TRY(secrets_conclude(&self->secrets));
    self->survey->tree = memory_new(self->survey->arena);
    self->survey->arena = (sb_arena){0};
    return SB_OK;
}

sb_error survey_take(sb_survey *survey, const sb_site *site, os_dir cache, const sb_rules *rules,
                     const char *fingerprint)
{
    survey->same_clock = !survey->mixed_clocks && os_same_clock(site->workspace, cache) &&
                         (!site->git_root.path || os_same_clock(site->git_root.dir, cache));
    survey->listings = memory_new((sb_arena){0});
    SCOPED_WALK self = {survey, rules, .with_ctimes = !survey->same_clock};
    OS_SCOPED os_file stamp = OS_NONE;
    SB_TRY(os_open_or_create(cache, "stamp", &stamp));
    SB_TRY(os_stamp(stamp, INT64_MIN, &self.began));
    fingerprint = survey_cache_key(&self.trail.arena, site, fingerprint);
    survey_dir *cached =
        survey->same_clock ? survey_cache_load(survey, cache, site->workspace_id, fingerprint) : NULL;
    if (cached)
        survey_check_leaves(site->workspace, cached);
    sb_error error = walk_all(&self, site, cached);
    survey->listings->cached = survey->cached;
    survey->cached = (sb_bytes){0};
    SB_TRY(error);

    // Where time is kept in whole seconds, an edit in the second of the last one would not show.
    bool coarse = self.newest % SB_SECOND == 0 && self.newest <= self.began;
    return os_stamp(stamp, coarse ? SB_MAX(self.began, self.newest + SB_SECOND) : self.began, &survey->start);
}

sb_error survey_renew(sb_survey *survey, const sb_survey *last, const sb_site *site, const sb_rules *rules,
                      const survey_hook *hook, int64_t began)
{
    *survey = (sb_survey){
        .listings = last->listings, .same_clock = last->same_clock, .worth_saving = last->worth_saving};
    survey->listings->users++;
    SCOPED_WALK self = {survey, rules, hook, .began = began};
    SB_TRY(walk_all(&self, site, last->same_clock ? last->dirs.items[0] : NULL));
    shed_old_listings(survey);
    return SB_OK;
}

sb_survey survey_share(const sb_survey *survey)
{
    sb_survey copy = *survey;
    copy.arena = (sb_arena){0};
    copy.tree->users++;
    copy.listings->users++;
    // A list without room is copied when it grows.
    copy.hidden.capacity = copy.targets.capacity = copy.foreign_dirs.capacity = 0;
    return copy;
}

void survey_release(sb_survey *survey)
{
    memory_release(&survey->tree);
    memory_release(&survey->listings);
    os_unmap(&survey->cached);
    arena_release(&survey->arena);
}
