// A file tool's write is a run without a command: its draft is filled here, and sealed like any other.
#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/paths/tool_path.h"
#include "common/store/tree.h"
#include "launcher/draft/drafter.h"
#include "launcher/draft/limits.h"
#include "launcher/draft/named/earlier.h"

#include <string.h>

#define SHOWN "%.1024s"

typedef SB_LIST(uint32_t) mode_list;

// What a command would find there.
static SB_RESULT look_up(const sb_site *site, const open_run *run, const char *path, os_status *status)
{
    SCOPED_CURSOR cursor = cursor_at(site->workspace);
    survey_dir *dir;
    os_dir parent;
    const listed_entry *entry = survey_locate(&run->survey, path, &dir);
    const sb_change *prior = change_find(run->earlier, path);
    if (survey_hides(dir, entry) || (prior && prior->withheld))
        return tool_path_refuse_hidden(path);
    if (prior) {
        *status = (os_status){prior->after.kind, (uint32_t)prior->after.mode, 1};
        return SB_OK;
    }
    SB_TRY(cursor_status(&cursor, path, &parent, status));
    if (status->kind != OS_DIRECTORY && changes_reach(run->earlier, path))
        *status = (os_status){OS_DIRECTORY, 0755};
    return SB_OK;
}

static SB_RESULT check_rules(const open_run *run, const char *path)
{
    rule_verdict verdict = rules_judge(&run->rules, path, false);
    if (verdict & RULE_BARRED)
        return tool_path_refuse_hidden(path);
    if (verdict & RULE_DENIED)
        return error_remedy(error_new(SB_DENIED, SHOWN " may not be changed", path),
                            "The policy's filesystem.denyWrite forbids it.");
    return *path ? SB_OK : error_new(SB_IS_DIRECTORY, "the workspace is a directory");
}

static SB_RESULT check_entry(const char *path, const os_status *status, bool is_target)
{
    if (!is_target && status->kind == OS_FILE)
        return error_new(SB_NOT_DIRECTORY, SHOWN " is not a directory", path);
    if (is_target && status->kind == OS_DIRECTORY)
        return error_new(SB_IS_DIRECTORY, SHOWN " is a directory", path);
    if (is_target && status->kind == OS_FILE && !(status->mode & 0200))
        return error_remedy(error_new(SB_UNREADABLE, SHOWN " is read-only", path), "Make it writable first.");
    return status->kind == OS_ABSENT ? SB_OK : tool_path_check_kind(path, status);
}

// One for each component: the mode that it has, or that a command would create it with.
static SB_RESULT find_modes(const sb_call *call, const open_run *run, const char *path, mode_list *modes)
{
    const sb_drafter *drafter = call->role;
    os_status status = {OS_DIRECTORY};
    for (const char *end = path - 1; end < path || *end;) {
        SB_SCOPED_ARENA arena = {0};
        end += 1 + strcspn(end + 1, "/");
        const char *part = arena_copy(&arena, path, (size_t)(end - path));
        if (status.kind != OS_ABSENT)
            SB_TRY(look_up(&drafter->site, run, part, &status));
        SB_TRY(check_entry(part, &status, !*end));
        SB_PUSH(call->arena, modes,
                status.kind == OS_ABSENT ? (*end ? 0777 : 0666) & ~drafter->caller_umask : status.mode);
    }
    return SB_OK;
}

// The modes come last, since a directory may be read-only.
static SB_RESULT create(open_run *run, const char *path, mode_list modes)
{
    OS_SCOPED os_dir content = OS_NONE;
    SB_TRY(os_open_beneath(run->draft.dir, DRAFT_CONTENT, &content));
    os_status root;
    SB_TRY(os_status_of(content, &root));
    SB_TRY(os_set_mode(content, 0700));
    SCOPED_TRAIL trail = {.root = content};
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        const char *name = arena_copy(&trail.arena, path, (size_t)(slash - path));
        SB_TRY(os_make_dir(trail_top(&trail), name));
        SB_TRY(trail_enter(&trail, name));
    }
    SB_TRY(os_create_file(trail_top(&trail), path, &run->written));
    SB_TRY(os_set_mode(run->written, modes.items[modes.count - 1]));
    for (size_t i = modes.count - 1; i-- > 0;) {
        SB_TRY(os_set_mode(trail_top(&trail), modes.items[i]));
        SB_TRY(trail_leave(&trail));
    }
    return os_set_mode(content, root.mode);
}

sb_error drafter_begin_write(const sb_call *call)
{
    sb_drafter *drafter = call->role;
    const sb_begin_write *request = call->request;
    const char *path;
    if (*request->workspace_id && !text_equal(request->workspace_id, drafter->site.workspace_id))
        return error_new(SB_WORKSPACE_REPLACED, "%s is no longer the same directory",
                         drafter->site.workspace_path);
    SB_TRY(tool_path_take(call->arena, drafter->site.workspace, request->path, &path));

    sb_plan_view plan = {.policy = request->policy, .owner = request->owner, .draft = request->draft};
    SB_PUSH(call->arena, &plan.argv, *request->tool ? request->tool : "writeFile");
    SB_PUSH(call->arena, &plan.argv, path);
    open_run *run;
    mode_list modes = {0};
    SB_TRY(run_without_command(drafter, &plan, &run));
    SB_TRY(check_rules(run, path));
    SB_TRY(find_modes(call, run, path, &modes));
    SB_TRY(create(run, path, modes));
    run->over = false;
    return SB_SEND(call->peer, &(sb_write_begun){run->draft.header.info.run_id});
}

sb_error drafter_write_piece(const sb_call *call)
{
    const sb_write_piece *piece = call->request;
    open_run *run = run_find(call->role, piece->run_id);
    if (!run || run->written == OS_NONE)
        return error_new(SB_NO_DRAFT, "no write \"%s\" is under way", piece->run_id);
    // A file that lacks a piece must never be sealed.
    run->over = true;
    os_status status;
    SB_TRY(os_status_of(run->written, &status));
    sb_denial denial = limits_count(call->arena, &run->draft.header.policy, &(draft_usage){0},
                                    status.size + piece->data.size);
    SB_TRY(denial.code ? limits_refuse(&denial) : os_write_at(run->written, status.size, piece->data));
    run->over = false;
    return SB_OK;
}
