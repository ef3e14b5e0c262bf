#include "launcher/draft/live.h"

#include "common/base/text.h"
#include "common/os/stream.h"
#include "common/os/system.h"
#include "common/os/volume.h"
#include "common/os/watch.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/draft/git/second_root.h"
#include "launcher/draft/git/stand_ins.h"
#include "launcher/draft/survey_cache.h"

#include <string.h>

// Most commands are over before the watches would be in place.
#define FIRST_LOOK (4 * SB_MILLISECOND)
#define POLL_PERIOD (50 * SB_MILLISECOND)
#define NEVER INT64_MAX

// What may be or hold a secret is looked at at once. Other new files, which could only be further names
// of one, get a tenth of a core.
enum { REST_FACTOR = 9, DIRECTORIES_BETWEEN_POLLS = 64 };

typedef struct {
    sb_live *live;
    os_handle interruption;
    size_t seen;
} look;

static sb_live *live_new(const sb_site *site, os_dir cache, const sb_policy *policy, const char *fingerprint)
{
    sb_arena arena = {0};
    sb_live *live = SB_NEW(&arena, sb_live, 1);
    *live = (sb_live){
        .arena = arena, .site = site, .cache = cache, .stamp = OS_NONE, .watch = OS_NONE, .look_at = NEVER};
    live->fingerprint = arena_text(&live->arena, fingerprint);
    os_random(&live->identity, sizeof live->identity);
    live->rules = rules_build(&live->arena, policy);
    second_root_apply_policy(&live->arena, site, policy, &live->rules);
    return live;
}

sb_live *live_join(sb_live **list, const sb_site *site, os_dir cache, const sb_policy *policy)
{
    SB_SCOPED_ARENA arena = {0};
    const char *fingerprint = rules_fingerprint(&arena, policy);
    sb_live **link = list;
    while (*link && !text_equal((*link)->fingerprint, fingerprint))
        link = &(*link)->next;
    sb_live *live = *link ? *link : live_new(site, cache, policy, fingerprint);
    *link = live->next;
    live->next = *list;
    live->users++;
    return *list = live;
}

void live_know_mounts(sb_live *live, unsigned mounts, bool mixed_clocks)
{
    if (live->mounts != mounts)
        live->watching = live->survey.same_clock = false;
    live->mounts = mounts;
    live->mixed_clocks = mixed_clocks;
}

static bool is_marked(const sb_live *live, int number)
{
    return number > 0 && (size_t)number < live->marks.size && live->marks.data[number];
}

static void mark(sb_live *live, int number)
{
    if (number <= 0)
        return;
    if ((size_t)number >= live->marks.size) {
        size_t more = (size_t)number + 1 - live->marks.size;
        memset(buffer_reserve(&live->marks, more), 0, more);
        buffer_resize(&live->marks, (size_t)number + 1);
    }
    live->marks.data[number] = true;
}

static void hear(void *context, int number, const char *name, os_report report)
{
    sb_live *live = context;
    mark(live, number);
    if (report == OS_REPORTS_LOST)
        name_filter_add_all(&live->reported);
    name_filter_add(&live->reported, name);
    heard_add(&live->heard, number, name);
    live->stale = true;
    live->settled = false;
    live->lost |= report == OS_REPORTS_LOST;
    if (report == OS_REPORTS_LOST || report == OS_NEW_DIRECTORY)
        live->look_at = 0;
    if (!live->look_at || !*name)
        return;
    // The name is judged as if it were anywhere, a git directory included.
    SB_SCOPED_ARENA arena = {0};
    const sb_rules *rules = &live->rules;
    rule_verdict verdict = rules_step(rules, 0, name, false) | rules_step(rules, 0, name, true) |
                           rules_step(rules, RULE_IN_GIT, arena_format(&arena, ".git/info/%s", name), false) |
                           rules_step(rules, RULE_IN_GIT, arena_format(&arena, ".git/logs/%s", name), false);
    SB_EACH(path, live->survey.included)
        verdict |= text_equal(path_name(*path), name) ? RULE_SUSPECT : 0;
    if (verdict & RULE_SUSPECT || (report == OS_NEW_FILE && (verdict & RULE_HIDDEN || rules->barred.count)))
        live->look_at = 0;
    else if (report == OS_NEW_FILE)
        live->look_at = SB_MIN(live->look_at, live->quiet_until);
}

static void take_reports(sb_live *live)
{
    if (live->watch != OS_NONE && os_watch_take(live->watch, hear, live))
        hear(live, 0, "", OS_REPORTS_LOST);
}

static SB_RESULT watch_directory(void *context, os_dir dir, int *number)
{
    look *self = context;
    int ready = -1;
    if (self->live->watch == OS_NONE || os_watch_add(self->live->watch, dir, number))
        *number = -1;
    if (self->interruption != OS_NONE && ++self->seen % DIRECTORIES_BETWEEN_POLLS == 0)
        SB_TRY(os_wait_readable(&self->interruption, 1, 0, &ready));
    return ready < 0 ? SB_OK : error_new(SB_BUSY, "a request is waiting");
}

static void find_quiet_directories(sb_live *live)
{
    survey_dirs dirs = live->survey.dirs;
    SB_EACH(each, dirs) {
        survey_dir *dir = *each;
        dir->quiet = live->watching && !live->lost && dir->watch > 0 && !is_marked(live, dir->watch) &&
                     !dir->listing->notable && !dir->listing->unreadable;
    }
    for (size_t i = dirs.count; i-- > 1;)
        dirs.items[i]->parent->quiet &= dirs.items[i]->quiet;
}

// A watch follows its directory out of the workspace, into an undo copy for instance.
static void drop_departed_watches(sb_live *live, const sb_survey *now)
{
    buffer_resize(&live->marks, 0);
    live->incomplete = false;
    SB_EACH(dir, now->dirs) {
        mark(live, (*dir)->watch);
        live->incomplete |= (*dir)->watch < 0;
    }
    SB_EACH(dir, live->survey.dirs)
        if ((*dir)->watch > 0 && !is_marked(live, (*dir)->watch))
            os_watch_remove(live->watch, (*dir)->watch);
    buffer_resize(&live->marks, 0);
}

static bool is_kept_fresh(const sb_live *live)
{
    return live->watching && !live->incomplete && live->survey.same_clock;
}

static void adopt(sb_live *live, sb_survey *now)
{
    live->changes += !is_kept_fresh(live) || !heard_only_in_passing(&live->heard, &live->survey, now);
    live->heard.count = 0;
    survey_release(&live->survey);
    live->survey = *now;
    *now = (sb_survey){0};
    live->generation++;
}

static SB_RESULT touch(sb_live *live, int64_t after, int64_t *now)
{
    if (live->stamp == OS_NONE)
        SB_TRY(os_open_or_create(live->cache, "stamp", &live->stamp));
    return os_stamp(live->stamp, after, now);
}

static SB_RESULT walk_again(sb_live *live, int64_t stamp, os_handle interruption)
{
    if (!live->watching && live->watch == OS_NONE)
        sb_ignore(os_watch_begin(&live->watch));
    __attribute__((cleanup(survey_release))) sb_survey now = {0};
    survey_hook hook = {watch_directory, &(look){live, interruption, 0}, !live->watching, &live->reported};
    int64_t began = os_elapsed();
    find_quiet_directories(live);
    SB_TRY(survey_renew(&now, &live->survey, live->site, &live->rules, &hook, stamp));
    live->changes += live->incomplete;
    drop_departed_watches(live, &now);
    adopt(live, &now);
    live->walked = stamp;
    live->settled &= live->watching && !live->incomplete;
    live->watching = true;
    live->stale = live->lost = false;
    live->quiet_until = os_elapsed() + (os_elapsed() - began) * REST_FACTOR;
    live->look_at = live->incomplete ? live->quiet_until + POLL_PERIOD : NEVER;
    return SB_OK;
}

// A write through a mapping, or through a name outside the workspace, is not reported.
static bool may_have_changed(const sb_live *live)
{
    if (!live->watching || live->incomplete || live->stale || live->survey.follows_links)
        return true;
    SCOPED_CURSOR cursor = cursor_at(live->site->workspace);
    SB_EACH(path, live->survey.suspects) {
        os_dir parent;
        os_status status;
        if (cursor_status(&cursor, *path, &parent, &status) || status.kind != OS_FILE ||
            status.ctime >= live->walked)
            return true;
    }
    return false;
}

static SB_RESULT freshen(sb_live *live, int64_t *start)
{
    SB_TRY(touch(live, INT64_MIN, start));
    take_reports(live);
    if (may_have_changed(live))
        SB_TRY(walk_again(live, *start, OS_NONE));
    // If all that has changed is older than an earlier start, the clock need not be waited for.
    if (!live->settled)
        SB_TRY(touch(live, *start, start));
    live->settled = !live->incomplete;
    live->reused = true;
    return SB_OK;
}

static SB_RESULT walk_unwatched(sb_live *live)
{
    __attribute__((cleanup(survey_release))) sb_survey now = {.mixed_clocks = live->mixed_clocks};
    SB_TRY(survey_take(&now, live->site, live->cache, &live->rules, live->fingerprint));
    adopt(live, &now);
    if (!live->watching)
        live->look_at = SB_MIN(live->look_at, os_elapsed() + FIRST_LOOK);
    return SB_OK;
}

sb_error live_baseline(sb_live *live, bool lasting, sb_survey *survey)
{
    if (!live->survey.same_clock)
        SB_TRY(walk_unwatched(live));
    else
        lasting = true;
    if (lasting && live->survey.same_clock) {
        int64_t start;
        SB_TRY(freshen(live, &start));
        live->survey.start = start;
    }
    stand_ins_choose(&live->survey, live->site, &live->rules);
    *survey = survey_share(&live->survey);
    return SB_OK;
}

workspace_edition live_edition(const sb_live *live)
{
    return is_kept_fresh(live) ? (workspace_edition){(live->identity + live->generation) << 1 | 1,
                                                     (live->identity + live->changes) << 1 | 1}
                               : (workspace_edition){0};
}

sb_error live_attend(sb_live *live, os_handle interruption)
{
    int64_t stamp;
    take_reports(live);
    if (live->look_at > os_elapsed())
        return SB_OK;
    SB_TRY(touch(live, INT64_MIN, &stamp));
    return walk_again(live, stamp, interruption);
}

void live_tidy(sb_live **list, bool leaving)
{
    for (sb_live **link = list, *live; (live = *link);) {
        bool stays = !leaving && (live->users || link == list);
        if (live->survey.worth_saving && (!live->saved || (leaving && live->reused))) {
            sb_ignore(survey_cache_save(&live->survey, live->cache, live->site->workspace_id,
                                        survey_cache_key(&live->arena, live->site, live->fingerprint)));
            live->survey.worth_saving = false;
        }
        live->saved = true;
        if (stays) {
            link = &live->next;
            continue;
        }
        *link = live->next;
        os_close(&live->watch);
        os_close(&live->stamp);
        survey_release(&live->survey);
        buffer_release(&live->marks);
        sb_arena arena = live->arena;
        arena_release(&arena);
    }
}
