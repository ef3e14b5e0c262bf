// A run as the drafter sees it: a view is planned, and later its draft is sealed.
#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/paths/policy.h"
#include "common/store/tree.h"
#include "launcher/draft/bridge_plan.h"
#include "launcher/draft/drafter.h"
#include "launcher/draft/environment.h"
#include "launcher/draft/git/second_root.h"
#include "launcher/draft/git/stand_ins.h"
#include "launcher/draft/named/named.h"
#include "launcher/draft/network_plan.h"
#include "launcher/draft/seal.h"
#include "launcher/draft/spares.h"
#include "launcher/draft/toolchains.h"
#include "launcher/draft/view_key.h"
#include "launcher/draft/views.h"

// The shelf's lock keeps `cleanup` from seeing the new directory before it has its lease.
static SB_RESULT create_draft(const sb_drafter *drafter, sb_draft *draft)
{
    os_status workspace;
    SB_TRY(os_status_of(drafter->site.workspace, &workspace));
    SB_TRY(site_subdirectory(drafter->drafts, drafter->site.workspace_id, &draft->shelf));
    SB_TRY(os_lock(draft->shelf, true));
    sb_error error = os_make_dir(draft->shelf, draft->id);
    if (!error)
        error = os_open_beneath(draft->shelf, draft->id, &draft->dir);
    if (!error)
        error = os_lock(draft->dir, true);
    os_unlock(draft->shelf);
    SB_TRY(error);
    SB_TRY(os_make_dir(draft->dir, DRAFT_SCRATCH));
    SB_TRY(os_make_dir(draft->dir, DRAFT_CONTENT));
    OS_SCOPED os_dir content = OS_NONE;
    SB_TRY(os_open_beneath(draft->dir, DRAFT_CONTENT, &content));
    return os_set_mode(content, workspace.mode); // it becomes the view's root
}

static sb_owner keep_owner(sb_arena *arena, const sb_owner *owner)
{
    return (sb_owner){arena_text(arena, owner->session_id), arena_text(arena, owner->run_id),
                      arena_text(arena, owner->tool_call_id)};
}

// A run can only narrow what the policy allows.
static void narrow_runtimes(sb_arena *arena, sb_texts wanted, sb_parsed_policy *policy)
{
    sb_texts both = {0};
    SB_EACH(name, wanted)
        if (!policy->narrows_runtimes || texts_include(policy->runtimes, *name))
            SB_PUSH(arena, &both, arena_text(arena, *name));
    policy->runtimes = both;
    policy->narrows_runtimes = true;
}

static SB_RESULT begin_run(sb_drafter *drafter, open_run *run, const sb_plan_view *request,
                           sb_parsed_policy *policy)
{
    sb_arena *arena = &run->arena;
    const sb_site *site = &drafter->site;
    SB_TRY(site_check_workspace(site));
    SB_TRY(policy_parse(arena, site, &request->policy, policy));
    SB_EACH(path, request->allow_read)
        policy_allow_read(arena, site, arena_text(arena, *path), &policy->stored);
    if (request->narrows_runtimes)
        narrow_runtimes(arena, request->runtimes, policy);
    drafter->lasting |= request->ahead || drafter->lives;
    run->live = live_join(&drafter->lives, site, drafter->cache, &policy->stored);
    SB_TRY(view_choose(drafter, run));
    run->rules = run->live->rules;
    run->fingerprint = run->live->fingerprint;
    run->repository_signs = git_config_signs(site->workspace);
    run->would_sign = run->repository_signs || drafter->git.signs;
    run->draft.id = id_new(arena);
    run->draft.header = (sb_draft_header){
        .info = {.id = run->draft.id,
                 .revision = id_new(arena),
                 .run_id = id_new_uuid(arena),
                 .workspace = site->workspace_path,
                 .created = os_now(),
                 .command = command_summary(arena, request->argv)},
        .owner = keep_owner(arena, &request->owner),
        .workspace_id = site->workspace_id,
        .git_root_id = site->git_root.id,
        .boot_id = os_boot_id(),
        .policy = policy->stored,
    };
    run->throwaway = request->throwaway;
    SB_TRY(live_baseline(run->live, drafter->lasting, &run->survey));
    // A view that is planned ahead may wait for hours, and must not keep a draft busy.
    bool named = request->draft && *request->draft && !request->ahead;
    if (request->ahead && request->draft && *request->draft && run->needs_copy)
        return error_new(SB_UNSUPPORTED, "a copy of a named draft is not filled ahead");
    return named ? named_begin(drafter, run, request->draft) : SB_OK;
}

static open_run *add_run(sb_drafter *drafter)
{
    sb_arena arena = {0};
    open_run *run = SB_NEW(&arena, open_run, 1);
    *run = (open_run){.next = drafter->runs,
                      .arena = arena,
                      .draft = NO_DRAFT,
                      .guard = {OS_NONE},
                      .written = OS_NONE,
                      .over = true};
    return drafter->runs = run;
}

open_run *run_find(const sb_drafter *drafter, const char *run_id)
{
    open_run *run = drafter->runs;
    while (run && (run->over || !text_equal(run->draft.header.info.run_id, run_id)))
        run = run->next;
    return run;
}

static SB_RESULT open_draft(const sb_drafter *drafter, open_run *run)
{
    SB_TRY(error_wrap(create_draft(drafter, &run->draft), SB_STATE_ROOT, "the state root %s is unusable",
                      drafter->site.state_path));
    return guard_vouch(&run->guard, run->draft.dir);
}

sb_error run_without_command(sb_drafter *drafter, const sb_plan_view *request, open_run **run)
{
    sb_parsed_policy policy;
    SB_TRY(begin_run(drafter, *run = add_run(drafter), request, &policy));
    return open_draft(drafter, *run);
}

static sb_texts environment_of(sb_arena *arena, const sb_site *site, const sb_plan_view *request,
                               const sb_parsed_policy *policy, const char *directory, bool repository_signs)
{
    sb_texts wishes = {0};
    SB_PUSH(arena, &wishes, arena_format(arena, "HOME=%s", site->home));
    SB_PUSH(arena, &wishes, arena_format(arena, "PWD=%s", directory));
    SB_PUSH(arena, &wishes, "GIT_OPTIONAL_LOCKS=0"); // else `git status` would change the index
    if (repository_signs)
        SB_PUSH(arena, &wishes, "GIT_CONFIG_PARAMETERS='commit.gpgsign=false' 'tag.gpgsign=false'");
    SB_EACH(wish, policy->environment)
        SB_PUSH(arena, &wishes, *wish);
    SB_EACH(wish, request->environment)
        SB_PUSH(arena, &wishes, *wish);
    return environment_build(arena, request->caller_environment, wishes);
}

static sb_view_plan describe_view(const sb_call *call, const open_run *run, const sb_parsed_policy *policy)
{
    const sb_drafter *drafter = call->role;
    const sb_site *site = &drafter->site;
    const sb_plan_view *request = call->request;
    const char *directory = site_resolve(call->arena, request->directory);
    if (!path_below(site->workspace_path, directory))
        directory = site->workspace_path;
    sb_view_plan plan = {
        .workspace_id = site->workspace_id,
        .owner = request->owner,
        .hidden = stand_ins_hide_locks(call->arena, &run->survey),
        .host_hidden = policy->stored.host_hidden,
        .host_exposed = policy->stored.host_exposed,
        .git_config = drafter->git.config,
        .git_ignore = drafter->git.ignore,
        .stand_ins = run->survey.stand_in_block,
        .git_root = second_root_is_shown(site, run) ? site->git_root.path : "",
        .git_root_id = site->git_root.id,
        .foreign_dirs = run->survey.foreign_dirs,
        .foreign_files = run->survey.foreign_files,
        .devices = policy->devices,
        .command = run->draft.header.info.command,
        .argv = request->ahead ? (sb_texts){0} : request->argv,
        .environment = environment_of(call->arena, site, request, policy, directory, run->repository_signs),
        .directory = directory,
        .timeout_ms =
            request->timeout_ms ? request->timeout_ms : SB_MIN(policy->stored.timeout_ms, INT32_MAX),
        .processes = policy->stored.processes,
        .memory_bytes = policy->memory_bytes,
        .draft_entries = policy->stored.draft_entries,
        .draft_bytes = policy->stored.draft_bytes,
        .file_bytes = policy->stored.file_bytes,
        .output_bytes = request->keep_output ? policy->output_bytes : 0,
        .stream_output = request->stream_output,
        .has_input = request->has_input,
        .pty = request->pty,
        .rows = request->rows,
        .columns = request->columns,
    };
    toolchains_find(call->arena, site, policy, request->caller_environment, &plan);
    return plan;
}

sb_error drafter_plan_view(const sb_call *call)
{
    sb_drafter *drafter = call->role;
    const sb_plan_view *request = call->request;
    open_run *spare = spare_claim(drafter, request);
    open_run *run = add_run(drafter);
    sb_parsed_policy policy;
    SB_TRY(begin_run(drafter, run, request, &policy));

    sb_view_plan plan = describe_view(call, run, &policy);
    SB_TRY(network_plan(request, &policy, &plan.network));
    if (request->draft && !run->needs_copy)
        named_describe(call->arena, drafter, request->draft, &plan);
    SB_TRY(view_furnish(drafter, run, spare, run->needs_copy ? named_base(run) : (copy_base){0}, &plan));
    if (spare || request->ahead)
        run->view = view_key(&run->arena, &drafter->site, &plan);
    if (spare_take_over(run, spare))
        plan.inherits = request->ahead;
    else
        SB_TRY(open_draft(drafter, run));
    plan.run_id = run->draft.header.info.run_id;
    plan.draft = run->draft.id;
    SB_TRY(bridge_plan(request, &policy, &plan));
    if (request->ahead) {
        run->stage = STAGE_AHEAD;
    } else {
        guard_begin(&run->guard, run->live);
        indexes_hold(&run->arena, &run->survey, &drafter->site, &run->indexes);
    }
    run->over = false;
    return SB_SEND(call->peer, &plan);
}

// The draft is free again before the host hears of it.
static SB_RESULT seal_named(const sb_call *call, open_run *run, const sb_run_result *result)
{
    const sb_drafter *drafter = call->role;
    sb_draft reply;
    sb_error error = named_open_modes(run->named);
    if (!error)
        error = view_collect(run, result);
    if (!error)
        error = draft_damaged(&run->named->draft, seal(&drafter->site, run));
    if (!error)
        error = named_accumulate(run, &reply);
    view_let_go(call->role, run);
    if (run->guard.verdict.code)
        sb_ignore(SB_SEND(call->peer, &run->guard.verdict));
    if (!error)
        error = drafter_send_changes(call, &reply);
    named_end(run);
    return error;
}

static SB_RESULT seal_unnamed(const sb_call *call, open_run *run, const sb_run_result *result)
{
    sb_drafter *drafter = call->role;
    sb_error error = view_collect(run, result);
    if (!error)
        error = seal(&drafter->site, run);
    view_let_go(drafter, run);
    if (run->guard.verdict.code)
        SB_TRY(SB_SEND(call->peer, &run->guard.verdict));
    SB_TRY(error);
    if (!run->draft.changes.count || run->throwaway) {
        run->draft.header.info.id = "";
        return drafter_send_changes(call, &run->draft);
    }
    sb_ignore(tree_remove(run->draft.dir, DRAFT_SCRATCH));
    SB_TRY(change_set_write(run->draft.dir, &run->draft.header, run->draft.changes));
    os_unlock(run->draft.dir);
    error = drafter_send_changes(call, &run->draft);
    draft_close(&run->draft);
    return error;
}

sb_error drafter_seal(const sb_call *call)
{
    const sb_seal_draft *request = call->request;
    const sb_run_result *result = &request->result;
    open_run *run = run_find(call->role, result->run_id);
    if (!run || run->stage == STAGE_FINISHED)
        return error_new(SB_NO_DRAFT, "run \"%s\" has no draft to seal", result->run_id);
    run->over = true;
    run->draft.header.info.exit_code = result->exit_code;
    SB_EACH(note, result->notes)
        SB_PUSH(&run->arena, &run->draft.header.info.notes, arena_text(&run->arena, *note));
    bool remains = request->keep_view && result->left_view && spare_can_remain(run);
    run->guard.active = false;
    if (!remains)
        guard_end(&run->guard);
    os_close(&run->written);
    SB_TRY(run->named ? seal_named(call, run, result) : seal_unnamed(call, run, result));
    run->stage = STAGE_FINISHED;
    run->over = !remains || run->draft.changes.count; // the clock may have been set back
    return SB_OK;
}

sb_error drafter_abandon(const sb_call *call)
{
    open_run *run = run_find(call->role, ((const sb_abandon_run *)call->request)->run_id);
    if (run) {
        run->over = true;
        named_end(run);
    }
    return SB_OK;
}

// The launcher holds the scratch directory's lock for as long as the command may still write.
static void abandon(sb_draft *draft, bool may_be_running)
{
    OS_SCOPED os_dir scratch = OS_NONE;
    if (may_be_running && !os_open_beneath(draft->dir, DRAFT_SCRATCH, &scratch))
        sb_ignore(os_lock(scratch, true));
    sb_ignore(tree_remove(draft->shelf, draft->id));
}

void drafter_tidy(sb_drafter *drafter, bool leaving)
{
    for (open_run **link = &drafter->runs, *run; (run = *link);) {
        if (!run->over && !leaving) {
            link = &run->next;
            continue;
        }
        guard_end(&run->guard);
        os_close(&run->written);
        if (run->draft.dir != OS_NONE)
            abandon(&run->draft, !run->over && run->stage == STAGE_RUNNING);
        copy_release(&drafter->copies, &run->copy);
        named_end(run);
        *link = run->next;
        if (run->live)
            run->live->users--;
        draft_close(&run->draft);
        indexes_release(run->indexes);
        survey_release(&run->survey);
        sb_arena arena = run->arena;
        arena_release(&arena);
    }
    named_tidy(drafter, leaving);
    live_tidy(&drafter->lives, leaving);
    if (leaving)
        copy_store_release(&drafter->copies);
    drafter->lasting &= !leaving;
}
