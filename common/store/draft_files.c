#include "common/store/draft_files.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/content.h"

#include <inttypes.h>
#include <stdio.h>

stored_name version_name(uint64_t version)
{
    stored_name name;
    (void)snprintf(name.text, sizeof name.text, "%" PRIu32 ".%" PRIu32, (uint32_t)version_checkpoint(version),
                   (uint32_t)version);
    return name;
}

stored_name incoming_name(uint64_t checkpoint)
{
    stored_name name;
    (void)snprintf(name.text, sizeof name.text, "incoming.%" PRIu32, (uint32_t)checkpoint);
    return name;
}

draft_files draft_files_of(os_dir draft, os_dir workspace)
{
    return (draft_files){draft, cursor_at(workspace), cursor_at(OS_NONE), cursor_at(OS_NONE), 0, OS_NONE};
}

static void let_go(parent_cursor *cursor)
{
    cursor_release(cursor);
    os_close(&cursor->root);
}

void draft_files_release(draft_files *files)
{
    cursor_release(&files->workspace);
    let_go(&files->content);
    let_go(&files->incoming);
    os_close(&files->versions);
}

static SB_RESULT open_at(parent_cursor *cursor, const char *path, os_file *file, os_status *status)
{
    os_dir parent;
    SB_TRY(cursor_parent(cursor, path, &parent));
    return os_open_file(parent, path_name(path), file, status);
}

static SB_RESULT open_incoming(draft_files *files, const char *path, uint64_t checkpoint, os_file *file,
                               os_status *status)
{
    if (files->incoming_from != checkpoint) {
        let_go(&files->incoming);
        files->incoming_from = checkpoint;
        SB_TRY(os_open_beneath(files->draft, incoming_name(checkpoint).text, &files->incoming.root));
    }
    return files->incoming.root == OS_NONE ? SB_OK : open_at(&files->incoming, path, file, status);
}

static SB_RESULT open_version(draft_files *files, const char *path, uint64_t version, os_file *file,
                              os_status *status)
{
    uint64_t checkpoint = version_checkpoint(version);
    if (checkpoint)
        SB_TRY(error_unless(open_incoming(files, path, checkpoint, file, status), SB_NOT_FOUND));
    if (*file != OS_NONE)
        return SB_OK;
    if (files->content.root == OS_NONE)
        SB_TRY(os_open_beneath(files->draft, DRAFT_CONTENT, &files->content.root));
    sb_error error = open_at(&files->content, path, file, status);
    if (!checkpoint)
        return error;
    // What was just opened is a later version if this one has been put aside.
    OS_SCOPED os_file aside = OS_NONE;
    os_status aside_status;
    if (files->versions == OS_NONE)
        SB_TRY(os_open_beneath(files->draft, DRAFT_VERSIONS, &files->versions));
    SB_TRY(error_unless(os_open_file(files->versions, version_name(version).text, &aside, &aside_status),
                        SB_NOT_FOUND));
    if (aside == OS_NONE)
        return error;
    os_close(file);
    *file = os_take(&aside);
    *status = aside_status;
    return SB_OK;
}

#define DRAFT_LINKED "linked"

sb_error draft_allow_links(os_dir draft)
{
    OS_SCOPED os_file mark = OS_NONE;
    SB_TRY(error_unless(os_create_file(draft, DRAFT_LINKED, &mark), SB_EXISTS));
    return os_flush(draft);
}

sb_error draft_check_file(os_dir draft, const sb_change *change, const os_status *status)
{
    os_status mark;
    bool intact = status->size == change->after.size;
    if (intact && status->mtime != change->after.mtime && status->size < DRAFT_LINK_MIN && !change->version) {
        SB_TRY(os_status_at(draft, DRAFT_LINKED, &mark));
        intact = mark.kind == OS_FILE;
    }
    return intact ? SB_OK : error_new(SB_DAMAGED, "its copy of %s is not what the run wrote", change->path);
}

sb_error draft_open_new(draft_files *files, const sb_change *change, os_file *file)
{
    os_status status;
    SB_TRY(open_version(files, change->path, change->version, file, &status));
    return draft_check_file(files->draft, change, &status);
}

sb_error draft_open_old(draft_files *files, const sb_change *change, os_file *file, uint64_t *start)
{
    os_status status;
    *start = 0;
    if (change->old_version)
        return draft_open_new(
            files, &(sb_change){change->path, .after = change->before, .version = change->old_version}, file);
    if (!change->stale && change->baseline_end >= change->before.size && change->baseline_end) {
        *start = change->baseline_end - change->before.size;
        return os_open_file(files->draft, DRAFT_BASELINES, file, &status);
    }
    if (!change->stale && !open_at(&files->workspace, change->path, file, &status) &&
        state_is_unchanged(&change->before, &status))
        return SB_OK;
    os_close(file);
    return error_new(SB_NOT_FOUND, "the baseline of %s is gone or unreadable", change->path);
}

sb_error draft_load(draft_files *files, const sb_change *change, bool old, sb_buffer *bytes)
{
    OS_SCOPED os_file file = OS_NONE;
    uint64_t start = 0, size = old ? change->before.size : change->after.size;
    size_t got = 0;
    buffer_resize(bytes, 0);
    if (!size && !(old && change->stale))
        return SB_OK;
    SB_TRY(old ? draft_open_old(files, change, &file, &start) : draft_open_new(files, change, &file));
    SB_TRY(os_read_at(file, start, buffer_reserve(bytes, size), size, &got));
    buffer_resize(bytes, got);
    return got == size ? SB_OK : error_new(SB_DAMAGED, "its copy of %s is shorter than it was", change->path);
}

sb_error draft_store_version(os_dir draft, sb_change *change, uint64_t version, sb_bytes bytes, bool flush)
{
    OS_SCOPED os_dir versions = OS_NONE;
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(site_subdirectory(draft, DRAFT_VERSIONS, &versions));
    SB_TRY(os_remove(versions, version_name(version).text, OS_FILE));
    SB_TRY(os_create_file(versions, version_name(version).text, &file));
    SB_TRY(os_write_at(file, 0, bytes));
    SB_TRY(os_set_mode(file, (uint32_t)change->after.mode | 0400));
    SB_TRY(os_status_of(file, &status));
    change->version = version;
    change->after.size = bytes.size;
    change->after.mtime = status.mtime;
    if (flush)
        SB_TRY(os_flush(file));
    return flush ? os_flush(versions) : SB_OK;
}

sb_error draft_store_baseline(os_dir draft, sb_change *change, sb_bytes bytes)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    change->baseline_end = 0;
    if (!bytes.size || bytes.size > DRAFT_BASELINE_MAX || text_is_binary(bytes))
        return SB_OK;
    SB_TRY(os_open_or_create(draft, DRAFT_BASELINES, &file));
    SB_TRY(os_status_of(file, &status));
    change->baseline_end = status.size + bytes.size;
    return os_write_at(file, status.size, bytes);
}

sb_error draft_flush_baselines(os_dir draft)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(error_unless(os_open_file(draft, DRAFT_BASELINES, &file, &status), SB_NOT_FOUND));
    return file == OS_NONE ? SB_OK : os_flush(file);
}
