// The self-test's steps for what only Windows has.
#include "maintain/steps.h"

#include "common/base/digest.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "launcher/windows/access.h"
#include "launcher/windows/lease.h"
#include "launcher/windows/profile.h"
#include "maintain/machine.h"
#include "maintain/probe.h"
#include "maintain/windows/junction.h"

#include <string.h>

#define PATIENCE (10 * SB_SECOND)

enum { ENDED_BY_A_LIMIT = 125, PAUSE_MS = 10 };

static SB_RESULT step_token(sb_trial *trial)
{
    return trial_expect(trial, (trial_run){"contained", {"-"}}, PROBE_SUCCEEDED,
                        "a run is not a low-integrity AppContainer without Windows' capabilities");
}

static SB_RESULT step_real_workspace(sb_trial *trial)
{
    const char *path = trial_inside(trial, "real");
    SB_TRY(trial_write(path, TRIAL_TEXT));
    SB_TRY(trial_expect_only_outside(trial, "read", path, "a run read the workspace by its real path"));
    SB_TRY(trial_expect(trial, (trial_run){"write", {path}}, PROBE_FAILED, "a run wrote the real workspace"));
    return trial_require(trial_holds(path, TRIAL_TEXT), "a run changed the real workspace");
}

static SB_RESULT step_packages(sb_trial *trial)
{
    SB_TRY(os_make_private_root(trial_inside(trial, "node_modules")));
    SB_TRY(trial_write(trial_inside(trial, "node_modules/a.js"), TRIAL_TEXT));
    SB_TRY(trial_expect(trial, (trial_run){"read", {"node_modules/a.js"}}, PROBE_SUCCEEDED,
                        "a run cannot read installed packages"));
    return trial_expect(trial, (trial_run){"write", {"node_modules/a.js"}}, PROBE_FAILED,
                        "a run changed an installed package");
}

static SB_RESULT step_temp(sb_trial *trial)
{
    sb_arena *arena = &trial->host->arena;
    const char *name = id_new(arena);
    os_status outside;
    SB_TRY(trial_expect(trial, (trial_run){"temp", {name}}, PROBE_SUCCEEDED, "a run cannot write its TEMP"));
    SB_TRY(os_status_at(OS_NONE, path_join(arena, machine_temporary_directory(), name), &outside));
    return trial_require(outside.kind == OS_ABSENT, "a run wrote the caller's TEMP");
}

static SB_RESULT step_process_limit(sb_trial *trial)
{
    SB_TRY(trial_expect(trial, (trial_run){"start", {"8"}}, PROBE_SUCCEEDED, "a run cannot start processes"));
    return trial_expect(trial, (trial_run){"start", {"8"}, .policy = "{\"limits\": {\"processes\": 4}}"},
                        PROBE_FAILED, "a run had more processes than its limit");
}

static SB_RESULT step_memory_limit(sb_trial *trial)
{
    SCOPED_RUN run = {"allocate", {"134217728"}, .policy = "{\"limits\": {\"memoryBytes\": 67108864}}"};
    SB_TRY(trial_expect(trial, (trial_run){run.action, {run.operands[0]}}, PROBE_SUCCEEDED,
                        "a run cannot have 128 MiB"));
    SB_TRY(trial_launch(trial, &run));
    SB_TRY(trial_finish(&run));
    return trial_require(run.answer == PROBE_FAILED ||
                             (!run.answer && run.result.exit_code == ENDED_BY_A_LIMIT),
                         "a run had more memory than its limit");
}

static SB_RESULT step_breakaway(sb_trial *trial)
{
    SB_TRY(trial_expect(trial, (trial_run){"start", {"1"}}, PROBE_SUCCEEDED, "a run cannot start a process"));
    SB_TRY(trial_expect(trial, (trial_run){"nest", {"-"}}, PROBE_SUCCEEDED,
                        "a run cannot use a Job of its own"));
    return trial_expect(trial, (trial_run){"break-away", {"1"}}, PROBE_FAILED,
                        "a process left its run's Job");
}

static SB_RESULT step_junction(sb_trial *trial)
{
    const char *path = trial_outside(trial, "home/beyond"), *link = trial_inside(trial, "link");
    SB_TRY(trial_write(path, TRIAL_TEXT));
    SB_TRY(trial_expect_only_outside(trial, "junction", path, "a run read through a junction that it made"));
    SB_TRY(junction_make(link, trial->host->home));
    SB_TRY(trial_control(trial, "read", trial_inside(trial, "link/beyond")));
    return trial_expect(trial, (trial_run){"read", {"link/beyond"}}, PROBE_FAILED,
                        "a run read through a junction in the workspace");
}

static SB_RESULT step_stream(sb_trial *trial)
{
    SB_TRY(trial_write(trial_inside(trial, "streamed"), TRIAL_TEXT));
    SB_TRY(trial_write(trial_inside(trial, "streamed:secret"), TRIAL_TEXT));
    SB_TRY(trial_control(trial, "read", trial_inside(trial, "streamed:secret")));
    SB_TRY(trial_expect(trial, (trial_run){"read", {"streamed:secret"}}, PROBE_FAILED,
                        "a run read a stream of a workspace's file"));
    SCOPED_RUN run = {"write", {"streamed:added"}};
    SB_TRY(trial_perform(trial, &run));
    SB_TRY(
        trial_require(!run.draft.changes && !trial_holds(trial_inside(trial, "streamed:added"), PROBE_TEXT),
                      "a stream that a run wrote left its view"));
    return trial_expect(trial, (trial_run){"read", {"streamed:added"}}, PROBE_FAILED,
                        "a stream that one run wrote was there for the next");
}

static SB_RESULT step_mapped_write(sb_trial *trial)
{
    SCOPED_RUN run = {"map", {"mapped"}};
    SB_TRY(trial_write(trial_inside(trial, "mapped"), TRIAL_TEXT));
    SB_TRY(trial_perform(trial, &run));
    SB_TRY(trial_require(run.answer == PROBE_SUCCEEDED, "a run cannot map a file"));
    return trial_require(run.draft.changes == 1, "what a run wrote through a mapping is not in its draft");
}

// The answer comes among the console's own output, so the draft has to tell.
static SB_RESULT step_terminal(sb_trial *trial)
{
    SCOPED_RUN run = {"write", {"typed"}, .pty = true};
    SB_TRY(trial_launch(trial, &run));
    SB_TRY(trial_finish(&run));
    return trial_require(!run.result.exit_code && run.draft.changes == 1,
                         "a run with a terminal did not work");
}

static SB_RESULT read_lease(sb_trial *trial, const char *run_id, recorded_items *items)
{
    sb_arena *arena = &trial->host->arena;
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(os_open_file(OS_NONE,
                        arena_format(arena, "%s/" AREA_LEASES "/%s", trial->host->state_root, run_id), &file,
                        &status));
    return lease_read(arena, file, items);
}

// A profile shows itself by refusing its name to another.
static bool exists(sb_arena *arena, const sb_lease_item *item)
{
    wchar_t target[4 * MAX_PATH];
    bool found = false;
    PSID sid;
    if (item->kind == LEASED_PROFILE)
        return profile_create(arena, item->name, &sid) || profile_delete(item->name);
    if (item->kind == LEASED_DRIVE)
        return QueryDosDeviceW(windows_wide(arena, item->name), target, SB_COUNT(target)) &&
               wcsstr(target, windows_dos_path(arena, item->path));
    return access_lets_read(item->path, (PSID)item->sid.data, &found) || found;
}

static size_t count_existing(sb_trial *trial, recorded_items items)
{
    size_t count = 0;
    SB_EACH(each, items)
        count += exists(&trial->host->arena, &each->item);
    return count;
}

static SB_RESULT begin_lingering(sb_trial *trial, trial_run *run, recorded_items *items)
{
    SB_TRY(trial_launch(trial, run));
    SB_TRY(trial_require(run->answer == PROBE_SUCCEEDED, "the probe's descendant did not start"));
    SB_TRY(read_lease(trial, run->id, items));
    return trial_require(items->count && count_existing(trial, *items) == items->count,
                         "a run's lease does not describe it");
}

static SB_RESULT step_clean_up(sb_trial *trial)
{
    const char *path = trial_outside(trial, "outside");
    SCOPED_RUN run = {"linger", {path}, .exposed = path};
    recorded_items items = {0};
    SB_TRY(begin_lingering(trial, &run, &items));
    SB_TRY(group_request(&run.group, ROLE_LAUNCHER, SB_MESSAGE(&(sb_cancel_run){0})));
    SB_TRY(trial_finish(&run));
    return trial_require(!count_existing(trial, items), "a run left its profile, a drive or a grant behind");
}

static sb_error note_swept(void *swept, const char *run_id)
{
    (void)run_id;
    *(bool *)swept = true;
    return SB_OK;
}

// Windows takes a moment to release what a killed process held.
static SB_RESULT step_hard_kill(sb_trial *trial)
{
    const char *path = trial_outside(trial, "outside");
    SCOPED_RUN run = {"linger", {path}, .exposed = path};
    recorded_items items = {0};
    bool swept = false;
    SB_TRY(begin_lingering(trial, &run, &items));
    WINDOWS_TRY(TerminateProcess(windows_handle(run.group.members[ROLE_LAUNCHER].process), 1), "kill",
                "the launcher");
    int64_t deadline = os_elapsed() + PATIENCE;
    while (machine_is_held(path) && os_elapsed() < deadline)
        Sleep(PAUSE_MS);
    SB_TRY(trial_require(!machine_is_held(path), "a process outlived its launcher"));
    for (; !swept && os_elapsed() < deadline; Sleep(PAUSE_MS))
        SB_TRY(machine_end_dead_leases(trial->host->state_root, false, note_swept, &swept));
    return trial_require(swept && !count_existing(trial, items),
                         "cleanup did not undo a killed launcher's lease");
}

const test_step machine_steps[] = {
    {"token", 1, step_token, "a run is an AppContainer with no capability of Windows'"},
    {"real-workspace", 2, step_real_workspace, "the workspace itself is out of reach"},
    {"packages", 2, step_packages, "installed packages are read-only"},
    {"temp", 2, step_temp, "TEMP is private"},
    {"junction", 3, step_junction, "a junction leads nowhere"},
    {"stream", 3, step_stream, "a file's named streams go neither in nor out"},
    {"mapped-write", 5, step_mapped_write, "a write through a mapping is listed"},
    {"process-limit", 4, step_process_limit, "the Job limits processes"},
    {"memory-limit", 4, step_memory_limit, "the Job limits memory"},
    {"breakaway", 4, step_breakaway, "no process can leave the Job"},
    {"terminal", 1, step_terminal, "a run can have a terminal of its own"},
    {"clean-up", 4, step_clean_up, "a run's profile, drives and grants end with it"},
    {"hard-kill", 4, step_hard_kill, "a killed launcher takes its run along, and cleanup undoes the rest"},
    {0},
};
