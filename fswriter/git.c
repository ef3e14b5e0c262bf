#include "fswriter/git.h"

#include "common/base/text.h"
#include "common/git/index.h"
#include "common/git/layout.h"
#include "common/git/stand_in.h"
#include "common/git/store.h"
#include "common/paths/git_credentials.h"
#include "common/paths/path.h"
#include "common/store/content.h"

#include <string.h>

enum { REF_DEPTH_MAX = 32 };

const char *git_root_of_draft(const sb_draft *draft, change_list changes)
{
    // With a change to `.git` itself, what follows is in a directory that has taken the file's place.
    size_t first = change_position(changes, GIT_DIR);
    const char *inside = first < changes.count ? path_below(GIT_DIR, changes.items[first].path) : NULL;
    return inside && *inside ? draft->header.git_root_id : "";
}

sb_error git_use_root(const sb_session *session, const char *id)
{
    const site_git_root *root = &session->writer->site.git_root;
    bool wanted = id && *id;
    if (wanted && !(root->path && text_equal(root->id, id)))
        return error_remedy(error_new(SB_WORKSPACE_REPLACED,
                                      "the workspace's .git file no longer leads to the same repository"),
                            "Put the repository back, or run `git worktree repair`.");
    tree_graft(session->workspace, wanted ? root->dir : OS_NONE);
    return SB_OK;
}

static const sb_file_state *outcome_in_pass(const void *pass, const char *path)
{
    const pass_entry *entry = pass_find(pass, path);
    return entry ? &entry->op.to : NULL;
}

sb_error git_spare_object(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry)
{
    sb_operation *op = &entry->op;
    entry->in_object_store = git_store_keeps(op->path, outcome_in_pass, pass);
    if (!entry->in_object_store || op->from.kind == OS_DIRECTORY)
        return SB_OK;
    os_dir parent;
    os_status now = {OS_ABSENT};
    if (!entry->new_parent)
        SB_TRY(cursor_status(cursor, op->path, &parent, &now));
    op->skipped = op->from.kind != OS_ABSENT || now.kind == op->to.kind ||
                  (entry->was_skipped && pass->record.action == ACTION_UNDO);
    return SB_OK;
}

static bool is_equivalent(const pass_entry *entry, os_file file)
{
    if (entry->change && entry->change->stand_in)
        return git_equals_stand_in(file, entry->change);
    sb_digest entries = git_index_digest_file(file);
    return bytes_equal(digest_bytes(&entries), entry->op.from.entries);
}

// The ordinary checks then hold the file to the status and the digest that it has here.
static void accept_file(sb_pass *pass, pass_entry *entry, os_dir parent)
{
    OS_SCOPED os_file file = OS_NONE;
    sb_file_state *from = &entry->op.from;
    os_status before, after;
    sb_digest digest;
    if (os_open_file(parent, path_name(entry->op.path), &file, &before) || before.mode != from->mode ||
        (state_is_unchanged(from, &before) && before.ctime == from->ctime) || !is_equivalent(entry, file) ||
        digest_file(file, before.size, &digest) || os_status_of(file, &after) || after.ctime != before.ctime)
        return;
    sb_bytes entries = from->entries;
    *from = state_of(&before);
    from->entries = entries;
    from->digest = (sb_bytes){arena_copy(pass->arena, digest.bytes, digest.size), digest.size};
}

void git_accept_equivalents(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    SB_EACH(entry, pass->entries) {
        sb_file_state *from = &entry->op.from;
        bool stands_in = entry->change && entry->change->stand_in;
        os_dir parent;
        os_status now;
        if ((!stands_in && !from->entries.size) || cursor_status(&cursor, entry->op.path, &parent, &now) ||
            now.kind != from->kind)
            continue;
        if (git_restores_credentials(entry))
            entry->op.to.digest = (sb_bytes){0};
        if (now.kind == OS_FILE)
            accept_file(pass, entry, parent);
        if (now.kind == OS_SYMLINK) {
            from->inode = now.inode;
            from->birth = now.birth;
        }
    }
}

static void add_locks_in(const sb_pass *pass, const char *path, int depth, sb_texts *locks)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries;
    if (tree_open(pass->workspace, path, &dir) || os_list(&arena, dir, &entries))
        return;
    SB_EACH(entry, entries) {
        if (entry->kind == OS_DIRECTORY && depth)
            add_locks_in(pass, path_join(&arena, path, entry->name), depth - 1, locks);
        else if (entry->kind == OS_FILE && strstr(entry->name, ".lock") &&
                 git_is_lock(path_join(&arena, path, entry->name)))
            SB_PUSH(pass->arena, locks, path_join(pass->arena, path, entry->name));
    }
}

static void add_locks_of(const sb_pass *pass, parent_cursor *cursor, const char *directory, sb_texts *locks)
{
    static const struct {
        const char *name;
        int depth;
    } places[] = {{"", 0}, {"refs", REF_DEPTH_MAX}, {"reftable", 0}, {"objects", 0}, {"objects/info", 1}};
    SB_SCOPED_ARENA arena = {0};
    const char *head = path_join(&arena, directory, "HEAD");
    os_dir parent;
    os_status status;
    if (git_store_owner(directory) || !git_is_index(path_join(&arena, directory, "index")) ||
        cursor_status(cursor, head, &parent, &status) || status.kind == OS_ABSENT)
        return;
    for (size_t i = 0; i < SB_COUNT(places); i++)
        add_locks_in(pass, path_join(&arena, directory, places[i].name), places[i].depth, locks);
}

sb_error git_check_locks(const sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    sb_texts locks = {0};
    const char *previous = "";
    SB_EACH(entry, pass->entries) {
        const char *path = entry->op.path, *inner = git_inner_path(path);
        if (!inner || entry->op.passing)
            continue;
        // In tree order, each directory above a path is met once.
        for (const char *slash = inner - 1; slash; slash = strchr(slash + 1, '/')) {
            SB_SCOPED_ARENA arena = {0};
            size_t size = (size_t)(slash - path);
            if (strncmp(path, previous, size + 1) != 0)
                add_locks_of(pass, &cursor, arena_copy(&arena, path, size), &locks);
        }
        previous = path;
    }
    if (!locks.count)
        return SB_OK;
    sb_error error = error_new(SB_CONFLICT, "git holds %zu lock%s in the repository", locks.count,
                               text_plural(locks.count));
    return error_about(
        error_remedy(
            error,
            "Nothing was changed. Try again when git has finished, or delete the lock if no git is running."),
        locks);
}

bool git_restores_credentials(const pass_entry *entry)
{
    return entry->change && entry->change->stand_in && git_is_config(entry->op.path);
}

sb_error git_stage_config(pass_worker *worker, const pass_entry *entry, os_file *staged)
{
    OS_SCOPED os_file edited = OS_NONE;
    SB_SCOPED_BUFFER real = {0}, draft = {0}, whole = {0};
    os_dir parent;
    SB_TRY(draft_open_new(&worker->files, entry->change, &edited));
    SB_TRY(lost_race(worker->pass, entry, cursor_parent(&worker->workspace, entry->op.path, &parent)));
    SB_TRY(lost_race(worker->pass, entry,
                     content_load(parent, path_name(entry->op.path), SB_STAND_IN_MAX, &real)));
    if (!git_load_small(edited, &draft) ||
        !git_credentials_restore(buffer_bytes(&real), buffer_bytes(&draft), &whole))
        return error_remedy(
            error_new(SB_LIMIT, "%s is too large to get its credentials back", entry->op.path),
            "Commit the rest with --except %s.", entry->op.path);
    SB_TRY(os_create_file(slots_of(worker->pass, &entry->op), slot_of(&entry->op).text, staged));
    return os_write_at(*staged, 0, buffer_bytes(&whole));
}
