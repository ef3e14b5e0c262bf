// Prepares everything in the slots. The draft, or the earlier pass's undo copies, stay whole: files
// are copied or linked from there, never moved, so an abort has nothing to give back.
#include "common/os/attributes.h"
#include "common/os/bulk.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/git.h"
#include "fswriter/nests.h"
#include "fswriter/phases.h"

// Takes what a new entry of the real parent would inherit. A new directory passes that on.
static SB_RESULT read_legacies(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    const pass_entry *previous = NULL;
    SB_EACH(entry, pass->entries) {
        if (!operation_swaps(&entry->op) || entry->op.to.kind == OS_ABSENT)
            continue;
        if (entry->new_parent) {
            SB_TRY(os_legacy_below(pass->arena, pass_parent(pass, entry)->legacy, &entry->legacy));
            continue;
        }
        if (previous && are_siblings(&previous->op, &entry->op)) {
            entry->legacy = previous->legacy;
            continue;
        }
        os_dir parent;
        os_legacy *legacy = SB_NEW(pass->arena, os_legacy, 1);
        SB_TRY(lost_race(pass, entry, cursor_parent(&cursor, entry->op.path, &parent)));
        SB_TRY(os_read_legacy(pass->arena, parent, legacy));
        entry->legacy = legacy;
        previous = entry;
    }
    return SB_OK;
}

static slot_name source_name(const pass_entry *entry)
{
    return entry->source_copied ? copy_of(&entry->op) : slot_of(&entry->op);
}

static SB_RESULT open_target(pass_worker *worker, pass_entry *entry, os_handle *target)
{
    os_dir parent;
    os_status status;
    const char *name = path_name(entry->op.path);
    sb_error error = cursor_parent(&worker->workspace, entry->op.path, &parent);
    if (!error)
        error = entry->op.from.kind == OS_FILE ? os_open_file(parent, name, target, &status)
                                               : os_open_beneath(parent, name, target);
    return lost_race(worker->pass, entry, error);
}

static SB_RESULT copy_file(os_file from, uint64_t size, os_dir dir, const char *name, os_file *to)
{
    SB_TRY(os_create_file(dir, name, to));
    return os_copy_content(from, *to, size);
}

// A file with other names is copied, or two paths of the workspace would be one file.
static SB_RESULT fill_slot(pass_worker *worker, const pass_entry *entry, const staged_place *place,
                           os_file *source, os_file *staged, bool *linked)
{
    const sb_pass *pass = worker->pass;
    slot_name kept = source_name(entry);
    const char *name = entry->change ? path_name(entry->op.path) : kept.text;
    os_dir dir = pass->source;
    os_status status;
    if (git_restores_credentials(entry))
        return git_stage_config(worker, entry, staged);
    // A draft that lives on must share no file with the workspace.
    if (entry->change && (pass->keeps_draft || entry->change->version)) {
        SB_TRY(draft_open_new(&worker->files, entry->change, source));
        return copy_file(*source, entry->change->after.size, place->dir, place->name, staged);
    }
    if (entry->change)
        SB_TRY(cursor_parent(&worker->source, entry->op.path, &dir));
    sb_error unreadable = os_open_file(dir, name, source, &status);
    if (unreadable)
        return error_wrap(unreadable, unreadable->code, "its copy of %s", entry->op.path);
    if (entry->change)
        SB_TRY(draft_check_file(pass->draft->dir, entry->change, &status));
    if (status.links == 1 && (!entry->change || pass->links_all || status.size >= DRAFT_LINK_MIN)) {
        sb_error error = os_add_name(dir, name, place->dir, place->name);
        *linked = !error;
        if (!error_is(error, SB_CROSS_DEVICE) && !error_is(error, SB_PERMISSION) &&
            !error_is(error, SB_UNSUPPORTED))
            return error ? error : os_open_file(place->dir, place->name, staged, &status);
    }
    return copy_file(*source, status.size, place->dir, place->name, staged);
}

// A committed file gets nothing from the draft but its bytes and its mode: no one reviewed the rest.
static SB_RESULT stage_file(pass_worker *worker, pass_entry *entry, const staged_place *place,
                            os_file *staged)
{
    OS_SCOPED os_file source = OS_NONE, target = OS_NONE;
    bool linked = false;
    SB_TRY(fill_slot(worker, entry, place, &source, staged, &linked));
    if (!entry->change)
        return linked ? SB_OK : os_copy_attributes(source, *staged);
    if (linked) {
        SB_TRY(os_set_mode(*staged, 0600));
        SB_TRY(os_clear_attributes(*staged));
    }
    if (entry->op.from.kind != OS_FILE)
        return os_apply_legacy(entry->legacy, *staged, OS_FILE);
    SB_TRY(open_target(worker, entry, &target));
    return os_copy_attributes(target, *staged);
}

static SB_RESULT stage_directory(const sb_pass *pass, const pass_entry *entry, const staged_place *place,
                                 os_dir *staged)
{
    OS_SCOPED os_dir source = OS_NONE;
    SB_TRY(os_make_dir(place->dir, place->name));
    SB_TRY(os_open_beneath(place->dir, place->name, staged));
    if (!entry->change && !entry->was_skipped)
        SB_TRY(os_open_beneath(pass->source, source_name(entry).text, &source));
    return source == OS_NONE ? os_apply_legacy(entry->legacy, *staged, OS_DIRECTORY)
                             : os_copy_attributes(source, *staged);
}

static SB_RESULT stage_new(pass_worker *worker, pass_entry *entry)
{
    const sb_pass *pass = worker->pass;
    sb_file_state *to = &entry->op.to;
    staged_place place;
    SB_TRY(nests_locate(pass, &worker->slots, entry, &place));
    int64_t time = entry->keeps_time ? to->mtime : pass->present;
    OS_SCOPED os_handle staged = OS_NONE;
    if (to->kind == OS_SYMLINK) {
        SB_TRY(os_make_link(place.dir, place.name, to->target));
        SB_TRY(os_set_time_at(place.dir, place.name, time));
    } else {
        SB_TRY(to->kind == OS_FILE ? stage_file(worker, entry, &place, &staged)
                                   : stage_directory(pass, entry, &place, &staged));
        SB_TRY(os_set_mode(staged, opened_mode(to)));
    }
    if (to->kind == OS_FILE)
        SB_TRY(os_set_time(staged, time));
    // Starting a large file's takes as long as most of it, and that time is better shared with its digest.
    if (to->kind == OS_FILE && !pass->in_bulk && to->size <= DIGEST_SHA256_MAX)
        os_start_flush(staged);
    os_status status;
    SB_TRY(staged == OS_NONE ? os_status_at(place.dir, place.name, &status) : os_status_of(staged, &status));
    to->size = git_restores_credentials(entry) ? status.size : to->size;
    to->inode = status.inode;
    to->birth = status.birth;
    to->mtime = status.mtime;
    to->ctime = 0;
    to->links = 0;
    // The kernel drops the setgid bit of a group that we are not in.
    to->mode &= status.mode;
    return SB_OK;
}

// A displaced inode is no undo copy if it has other names to change it by, or if it cannot reach the
// state root. The checks around the swap vouch for this copy too.
static SB_RESULT copy_old(pass_worker *worker, pass_entry *entry)
{
    const sb_pass *pass = worker->pass;
    const sb_file_state *from = &entry->op.from;
    entry->op.copied = (from->kind == OS_FILE && from->links > 1) ||
                       (pass->record.local_slots && (from->kind == OS_FILE || from->kind == OS_DIRECTORY));
    if (!entry->op.copied)
        return SB_OK;
    OS_SCOPED os_handle target = OS_NONE, copy = OS_NONE;
    slot_name name = copy_of(&entry->op);
    SB_TRY(open_target(worker, entry, &target));
    if (from->kind == OS_FILE) {
        SB_TRY(copy_file(target, from->size, pass->store, name.text, &copy));
    } else {
        SB_TRY(os_make_dir(pass->store, name.text));
        SB_TRY(os_open_beneath(pass->store, name.text, &copy));
    }
    SB_TRY(os_copy_attributes(target, copy));
    SB_TRY(os_set_mode(copy, opened_mode(from)));
    SB_TRY(os_set_time(copy, from->mtime));
    if (!pass->in_bulk)
        os_start_flush(copy);
    return SB_OK;
}

static SB_RESULT stage_entry(pass_worker *worker, pass_entry *entry)
{
    if (!operation_swaps(&entry->op))
        return SB_OK;
    if (entry->op.to.kind != OS_ABSENT)
        SB_TRY(stage_new(worker, entry));
    return copy_old(worker, entry);
}

// These go first and in order, since others may be staged inside them.
static bool creates_directory(const pass_entry *entry)
{
    return entry->op.from.kind == OS_ABSENT && entry->op.to.kind == OS_DIRECTORY;
}

static SB_RESULT stage_new_directory(pass_worker *worker, pass_entry *entry)
{
    return creates_directory(entry) ? stage_entry(worker, entry) : SB_OK;
}

static SB_RESULT stage_other(pass_worker *worker, pass_entry *entry)
{
    return creates_directory(entry) ? SB_OK : stage_entry(worker, entry);
}

sb_error pass_stage(sb_pass *pass)
{
    // The file system's own idea of now: the system clock can be ahead of the time that an edit gets.
    os_status slots;
    SB_TRY(os_status_of(pass->slots, &slots));
    pass->present = slots.ctime;
    pass->in_bulk = barrier_is_better_in_bulk(pass);
    SB_EACH(entry, pass->entries)
        entry->nest = NULL; // of an earlier attempt
    pass->links_all =
        pass->draft && !pass->keeps_draft && !pass->record.local_slots && pass->entries.count >= OS_BULK_MIN;
    if (pass->links_all)
        SB_TRY(draft_allow_links(pass->draft->dir));
    SB_TRY(read_legacies(pass));
    if (pass->links_all && os_moves_directories_in_use)
        nests_find(pass);
    SB_TRY(pass_each(pass, 1, SIZE_MAX / 2, stage_new_directory));
    SB_TRY(pass_each(pass, os_cores(), 32, stage_other));
    SB_EACH(entry, pass->entries) {
        if (entry->new_parent) {
            entry->parent_inode = pass_parent(pass, entry)->op.to.inode;
            entry->parent_birth = pass_parent(pass, entry)->op.to.birth;
        }
    }
    return SB_OK;
}
