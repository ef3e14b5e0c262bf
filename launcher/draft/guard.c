#include "launcher/draft/guard.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/os/watch.h"
#include "common/paths/path.h"
#include "launcher/draft/drafter.h"
#include "launcher/draft/limits.h"

#include <limits.h>

// Most commands are over before the watches would be in place.
#define FIRST_LOOK (4 * SB_MILLISECOND)
#define POLL_PERIOD (50 * SB_MILLISECOND)
#define MEASURE_PERIOD (200 * SB_MILLISECOND)
#define NEVER INT64_MAX

// What may be or hold a secret is looked at at once. Other new files, which could only be further names
// of one, get a tenth of a core.
enum { REST_FACTOR = 9, DIRECTORIES_BETWEEN_POLLS = 64 };

typedef struct {
    open_run *run;
    os_handle requests;
    size_t seen;
} look;

sb_error guard_begin(run_guard *guard, os_dir draft)
{
    guard->survey_at = os_elapsed() + FIRST_LOOK;
    guard->measure_at = guard->survey_at + MEASURE_PERIOD;
    SB_TRY(os_open_beneath(draft, DRAFT_CONTENT, &guard->vouched));
    return os_lock(guard->vouched, false);
}

void guard_end(run_guard *guard)
{
    os_close(&guard->vouched);
    guard->survey_at = guard->measure_at = NEVER;
}

static SB_RESULT watch_directory(void *context, os_dir dir)
{
    look *self = context;
    run_guard *guard = &self->run->guard;
    int ready = -1;
    guard->incomplete |= guard->watch == OS_NONE || os_watch_add(guard->watch, dir) != SB_OK;
    if (++self->seen % DIRECTORIES_BETWEEN_POLLS == 0)
        SB_TRY(os_wait_readable(&self->requests, 1, 0, &ready));
    return ready < 0 ? SB_OK : error_new(SB_BUSY, "a request is waiting");
}

// Another commit's slots come and go, and hold nothing that the view did not show already.
static const char *new_secret(const sb_survey *first, const sb_survey *now)
{
    SB_EACH(path, now->hidden) {
        survey_dir *dir;
        const listed_entry *entry = survey_locate(first, *path, &dir);
        if (!survey_hides(dir, entry) && !text_starts_with(*path, PATH_RESERVED_PREFIX))
            return *path;
    }
    return NULL;
}

static void let_go(open_run *run, sb_denial verdict)
{
    run->guard.verdict = verdict;
    guard_end(&run->guard);
}

static void look_for_secrets(const sb_site *site, open_run *run, os_handle requests)
{
    run_guard *guard = &run->guard;
    if (!guard->started && guard->watch == OS_NONE)
        sb_ignore(os_watch_begin(&guard->watch));
    __attribute__((cleanup(survey_release))) sb_survey now = {0};
    survey_hook hook = {watch_directory, &(look){run, requests, 0}, !guard->started};
    int64_t began = os_elapsed();
    sb_error error = survey_repeat(&now, &run->survey, site, &run->rules, &hook);
    const char *secret = error ? NULL : new_secret(&run->survey, &now);
    guard->started |= !error;
    guard->quiet_until = os_elapsed() + (os_elapsed() - began) * REST_FACTOR;
    guard->survey_at = error ? began : guard->incomplete ? guard->quiet_until + POLL_PERIOD : NEVER;
    if (secret)
        let_go(run,
               (sb_denial){"secret-appeared",
                           arena_format(&run->arena,
                                        "the run was ended: %.1024s, a hidden path, appeared while it ran",
                                        secret),
                           .remedy = "Run the command again: the path is hidden from the start then."});
    else if (error && error->code != SB_BUSY)
        let_go(run, (sb_denial){"unwatched",
                                arena_format(&run->arena,
                                             "the run was ended: secrets could no longer be watched for: %s",
                                             error->message),
                                .remedy = arena_text(&run->arena, error->remedy)});
}

static void hear(void *context, const char *name, os_report report)
{
    open_run *run = context;
    // A report names no directory, so the name is judged as if it were anywhere, a git directory included.
    SB_SCOPED_ARENA arena = {0};
    rule_verdict verdict = rules_step(&run->rules, 0, name, false) | rules_step(&run->rules, 0, name, true) |
                           rules_step(&run->rules, RULE_IN_GIT, arena_format(&arena, ".git/%s", name), false);
    bool may_be_hidden = verdict & RULE_HIDDEN || run->rules.barred.count;
    if (verdict & RULE_SUSPECT || report == OS_NEW_DIRECTORY || (report == OS_NEW_FILE && may_be_hidden))
        run->guard.survey_at = 0;
    else if (report == OS_NEW_FILE)
        run->guard.survey_at = SB_MIN(run->guard.survey_at, run->guard.quiet_until);
}

static void measure(open_run *run)
{
    int64_t began = os_elapsed();
    sb_denial verdict = limits_measure(&run->arena, &run->draft);
    run->guard.measure_at = os_elapsed() + SB_MAX(MEASURE_PERIOD, (os_elapsed() - began) * REST_FACTOR * 4);
    if (verdict.code)
        let_go(run, verdict);
}

// Returns when the run needs looking at next.
static int64_t attend_to(const sb_site *site, open_run *run, os_handle requests)
{
    run_guard *guard = &run->guard;
    if (guard->vouched != OS_NONE && guard->watch != OS_NONE && os_watch_take(guard->watch, hear, run))
        guard->survey_at = 0;
    if (guard->survey_at <= os_elapsed())
        look_for_secrets(site, run, requests);
    if (guard->measure_at <= os_elapsed())
        measure(run);
    return SB_MIN(guard->survey_at, guard->measure_at);
}

void guard_attend(sb_drafter *drafter, os_handle requests)
{
    for (int ready = -1; ready != 0;) {
        os_handle streams[OS_WAIT_MAX] = {requests};
        size_t count = 1;
        int64_t next = NEVER;
        for (open_run *run = drafter->runs; run; run = run->next) {
            int64_t due = attend_to(&drafter->site, run, requests);
            next = SB_MIN(next, due);
            if (run->guard.vouched != OS_NONE && count < OS_WAIT_MAX)
                streams[count++] = run->guard.watch;
            else if (run->guard.vouched != OS_NONE)
                next = SB_MIN(next, os_elapsed() + SB_MILLISECOND);
        }
        if (next == NEVER)
            return;
        errors_release();
        int timeout = (int)SB_MIN(SB_MAX(next - os_elapsed(), 0) / SB_MILLISECOND + 1, INT_MAX);
        // Asked alone first, so that a busy workspace cannot keep a request waiting.
        if (os_wait_readable(streams, count, timeout, &ready) || os_wait_readable(streams, 1, 0, &ready))
            return;
    }
}
