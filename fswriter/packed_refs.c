#include "fswriter/packed_refs.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/git/refs.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

// Whether the ref is packed, with the value that a file of this digest held.
static bool is_packed_as(const sb_pass *pass, const char *path, sb_bytes digest)
{
    const char *name = git_ref_name(path);
    if (!name)
        return false;
    SCOPED_GIT_READER reader = {{pass->workspace}};
    reader.common = arena_copy(&reader.arena, path, (size_t)(name - path) - 1);
    git_id id = git_ref_read_packed(&reader, name);
    sb_digest line =
        digest_pair(bytes_of(text_hex(&reader.arena, (sb_bytes){id.bytes, id.size})), bytes_of("\n"));
    return id.size && bytes_equal(digest_bytes(&line), digest);
}

static bool was_packed(const sb_pass *pass, const pass_entry *entry, os_dir *parent, parent_cursor *cursor)
{
    const sb_operation *op = &entry->op;
    os_status now;
    return !entry->change && op->from.kind == OS_FILE && git_ref_name(op->path) &&
           !cursor_status(cursor, op->path, parent, &now) && now.kind == OS_ABSENT &&
           is_packed_as(pass, op->path, op->from.digest);
}

// Leaving it as it is loses nothing: it only keeps a line too many or too few.
static bool has_expired(const pass_entry *entry, parent_cursor *cursor)
{
    const sb_operation *op = &entry->op;
    os_dir parent;
    os_status now;
    if (entry->change || (op->from.kind != OS_FILE && op->to.kind != OS_FILE) || !git_is_reflog(op->path))
        return false;
    return entry->was_skipped ||
           (op->from.kind == OS_FILE && !cursor_status(cursor, op->path, &parent, &now) &&
            now.kind == OS_FILE && now.size < op->from.size);
}

void packed_refs_accept(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    os_dir parent;
    SB_EACH(entry, pass->entries)
        if (has_expired(entry, &cursor))
            entry->op.skipped = true;
        else if (entry->op.to.kind == OS_FILE && was_packed(pass, entry, &parent, &cursor) &&
                 parent != OS_NONE)
            entry->op.from =
                (sb_file_state){.kind = OS_ABSENT, .target = "", .digest = entry->op.from.digest};
}

bool packed_refs_hold(const sb_pass *pass, const pass_entry *entry)
{
    const sb_operation *op = &entry->op;
    const sb_file_state *absent = op->from.kind == OS_ABSENT ? &op->from : &op->to;
    return entry->change || absent->kind != OS_ABSENT || !absent->digest.size || !git_ref_name(op->path) ||
           is_packed_as(pass, op->path, absent->digest);
}

sb_error packed_refs_explain(const sb_pass *pass, sb_error conflict)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    os_dir parent;
    sb_texts packed = {0};
    if (!conflict)
        return SB_OK;
    SB_EACH(entry, pass->entries) {
        if (entry->conflicts && !was_packed(pass, entry, &parent, &cursor))
            return conflict;
        if (entry->conflicts)
            SB_PUSH(pass->arena, &packed, entry->op.path);
    }
    sb_error error = error_new(SB_CONFLICT, "git has packed %zu ref%s since the transaction", packed.count,
                               text_plural(packed.count));
    return error_about(
        error_remedy(
            error,
            "Nothing was changed. Write the id that `git rev-parse` gives for each to its path, with any "
            "missing directory, and try again. A ref that had no file before the transaction then keeps "
            "its value: move or delete it with git."),
        packed);
}
