#include "launcher/draft/guard.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "launcher/draft/drafter.h"
#include "launcher/draft/git/stand_ins.h"
#include "launcher/draft/limits.h"

#include <limits.h>

#define MEASURE_PERIOD (200 * SB_MILLISECOND)
#define NEVER INT64_MAX

enum { REST_FACTOR = 36 };

sb_error guard_vouch(run_guard *guard, os_dir draft)
{
    SB_TRY(os_open_beneath(draft, DRAFT_CONTENT, &guard->vouched));
    return os_lock(guard->vouched, false);
}

void guard_begin(run_guard *guard, const sb_live *live)
{
    guard->active = true;
    guard->generation = live->generation;
    guard->measure_at = os_elapsed() + MEASURE_PERIOD;
}

void guard_end(run_guard *guard)
{
    os_close(&guard->vouched);
    guard->active = false;
}

// Another commit's slots come and go, and hold nothing that the view did not show already.
static const char *new_secret(const sb_survey *first, const sb_survey *now)
{
    SB_EACH(path, now->hidden) {
        survey_dir *dir;
        const listed_entry *entry = survey_locate(first, *path, &dir);
        if (!survey_hides(dir, entry) && !stand_ins_hide_lock(first, *path) &&
            !text_starts_with(path_name(*path), PATH_RESERVED_PREFIX))
            return *path;
    }
    return NULL;
}

static void let_go(open_run *run, sb_denial verdict)
{
    run->guard.verdict = verdict;
    guard_end(&run->guard);
}

static void look_for_secrets(open_run *run, sb_error unwatched)
{
    const sb_live *live = run->live;
    const char *secret =
        run->guard.generation == live->generation ? NULL : new_secret(&run->survey, &live->survey);
    run->guard.generation = live->generation;
    if (secret)
        let_go(run,
               (sb_denial){"secret-appeared",
                           arena_format(&run->arena,
                                        "the run was ended: %.1024s, a hidden path, appeared while it ran",
                                        secret),
                           .remedy = "Run the command again: the path is hidden from the start then."});
    else if (unwatched)
        let_go(run, (sb_denial){"unwatched",
                                arena_format(&run->arena,
                                             "the run was ended: secrets could no longer be watched for: %s",
                                             unwatched->message),
                                .remedy = arena_text(&run->arena, unwatched->remedy)});
}

static void measure(const sb_site *site, open_run *run)
{
    int64_t began = os_elapsed();
    indexes_read(run->indexes);
    sb_denial verdict = {0};
    if (layer_should_measure(run->draft.dir, &run->draft.header.policy, &run->guard.gauge))
        verdict = limits_measure(&run->arena, &run->draft, site->workspace, run->copy);
    run->guard.measure_at = os_elapsed() + SB_MAX(MEASURE_PERIOD, (os_elapsed() - began) * REST_FACTOR);
    if (verdict.code)
        let_go(run, verdict);
}

static bool is_guarded_by(const open_run *run, const sb_live *live)
{
    return run->guard.active && run->live == live;
}

// Returns when its runs need looking at next.
static int64_t attend_to(sb_drafter *drafter, sb_live *live, os_handle requests)
{
    const open_run *first = drafter->runs;
    while (first && !is_guarded_by(first, live))
        first = first->next;
    if (!first)
        return NEVER;
    // A lasting host may always have a request waiting, so only a single run's look gives way to one.
    sb_error error = error_unless(live_attend(live, drafter->lasting ? OS_NONE : requests), SB_BUSY);
    int64_t next = NEVER;
    for (open_run *run = drafter->runs; run; run = run->next) {
        if (is_guarded_by(run, live))
            look_for_secrets(run, error);
        if (is_guarded_by(run, live) && run->guard.measure_at <= os_elapsed())
            measure(&drafter->site, run);
        if (is_guarded_by(run, live))
            next = SB_MIN(next, SB_MIN(live->look_at, run->guard.measure_at));
    }
    return next;
}

void guard_attend(sb_drafter *drafter, os_handle requests)
{
    for (int ready = -1; ready != 0;) {
        os_handle streams[OS_WAIT_MAX] = {requests};
        size_t count = 1;
        int64_t next = NEVER;
        for (sb_live *live = drafter->lives; live; live = live->next) {
            int64_t due = attend_to(drafter, live, requests);
            next = SB_MIN(next, due);
            if (due != NEVER && count < OS_WAIT_MAX)
                streams[count++] = live->watch;
            else if (due != NEVER)
                next = SB_MIN(next, os_elapsed() + SB_MILLISECOND);
        }
        if (next == NEVER)
            return;
        errors_release();
        int timeout = (int)SB_MIN(SB_MAX(next - os_elapsed(), 0) / SB_MILLISECOND + 1, INT_MAX);
        // Asked alone too, so that a busy workspace cannot keep a request waiting.
        if (os_wait_readable(streams, count, timeout, &ready) ||
            (ready > 0 && os_wait_readable(streams, 1, 0, &ready)))
            return;
    }
}
