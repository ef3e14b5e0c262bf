#include "common/store/change_set.h"

#include "common/base/text.h"
#include "common/paths/path.h"

#include <stdlib.h>
#include <string.h>

#define UNFINISHED_NAME "changes.new"

sb_error change_set_write(os_dir draft, const sb_draft_header *header, change_list changes)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_create_file(draft, UNFINISHED_NAME, &file));
    SCOPED_WRITER writer = writer_begin(file, NULL);
    SB_TRY(writer_add(&writer, SB_MESSAGE(header)));
    SB_EACH(change, changes)
        SB_TRY(writer_add(&writer, SB_MESSAGE(change)));
    SB_TRY(writer_drain(&writer));
    return os_publish_replacing(draft, UNFINISHED_NAME, CHANGE_SET_NAME);
}

bool change_is_sound(const sb_file_state *before, const sb_file_state *after)
{
    return before->kind != OS_SPECIAL && after->kind != OS_SPECIAL &&
           (before->kind != OS_ABSENT || after->kind != OS_ABSENT);
}

bool change_may_follow(const char *previous, const sb_change *change)
{
    return path_is_valid(change->path) && path_compare(previous, change->path) < 0 &&
           (change->leaves || change_is_sound(&change->before, &change->after));
}

sb_error change_set_open(os_dir draft, os_file *file, record_reader *reader)
{
    os_status status;
    SB_TRY(os_open_file(draft, CHANGE_SET_NAME, file, &status));
    return reader_begin(reader, *file, "its change set");
}

sb_error change_set_read_first(sb_arena *arena, record_reader *reader, sb_draft_header *header,
                               change_list *changes, uint64_t *end)
{
    *end = RECORDS_START;
    SB_TRY(reader_next(reader, arena, end, draft_header_schema, header));
    if (!changes)
        return SB_OK;
    size_t count = header->info.changes;
    if (count > reader->size / RECORD_OVERHEAD)
        return reader_damaged(reader, reader->size);
    *changes = (change_list){SB_NEW(arena, sb_change, count), count, count};
    const char *previous = "";
    SB_EACH(change, *changes) {
        SB_TRY(reader_next(reader, arena, end, change_schema, change));
        if (change->leaves || !change_may_follow(previous, change))
            return reader_damaged(reader, *end);
        previous = change->path;
    }
    return SB_OK;
}

sb_error change_set_read(sb_arena *arena, os_dir draft, sb_draft_header *header, change_list *changes)
{
    OS_SCOPED os_file file = OS_NONE;
    SCOPED_READER reader = {0};
    uint64_t end;
    SB_TRY(change_set_open(draft, &file, &reader));
    SB_TRY(change_set_read_first(arena, &reader, header, changes, &end));
    return !changes || end == reader.size ? SB_OK : reader_damaged(&reader, end);
}

sb_error change_set_exists(os_dir draft, bool *exists)
{
    os_status status;
    SB_TRY(os_status_at(draft, CHANGE_SET_NAME, &status));
    *exists = status.kind != OS_ABSENT;
    return SB_OK;
}

sb_error change_set_flush(os_dir draft)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(os_open_file(draft, CHANGE_SET_NAME, &file, &status));
    return os_flush(file);
}

sb_error change_set_remove(os_dir draft)
{
    return os_remove(draft, CHANGE_SET_NAME, OS_FILE);
}

static int in_tree_order(const void *a, const void *b)
{
    return path_compare(((const sb_change *)a)->path, ((const sb_change *)b)->path);
}

void changes_sort(change_list changes)
{
    if (changes.count)
        qsort(changes.items, changes.count, sizeof(sb_change), in_tree_order);
}

static int path_against_change(const void *path, const void *change)
{
    return path_compare(path, ((const sb_change *)change)->path);
}

sb_change *change_find(change_list changes, const char *path)
{
    return changes.count ? bsearch(path, changes.items, changes.count, sizeof(sb_change), path_against_change)
                         : NULL;
}

static size_t search(change_list changes, const char *path, bool past)
{
    size_t low = 0, high = changes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const char *there = changes.items[middle].path;
        if (path_compare(there, path) < 0 || (past && path_below(path, there)))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t change_position(change_list changes, const char *path)
{
    return search(changes, path, false);
}

size_t change_position_past(change_list changes, const char *path)
{
    return search(changes, path, true);
}

bool changes_reach(change_list changes, const char *path)
{
    for (size_t i = change_position(changes, path);
         i < changes.count && path_below(path, changes.items[i].path); i++)
        if (!changes.items[i].withheld)
            return true;
    return false;
}

sb_texts changes_children(sb_arena *arena, change_list changes, const char *directory)
{
    sb_texts children = {0};
    size_t end = change_position_past(changes, directory);
    for (size_t i = change_position(changes, directory); i < end;) {
        const char *path = changes.items[i].path, *rest = path_below(directory, path);
        const char *child = arena_copy(arena, path, (size_t)(rest - path) + strcspn(rest, "/"));
        if (*rest && changes_reach(changes, child))
            SB_PUSH(arena, &children, child);
        i = *rest ? change_position_past(changes, child) : i + 1;
    }
    return children;
}

bool change_has_same_outcome(const sb_change *one, const sb_change *other)
{
    return one->after.kind == other->after.kind && one->after.mode == other->after.mode &&
           one->version == other->version && text_equal(one->after.target, other->after.target);
}

sb_change_info change_describe(const sb_change *change)
{
    const sb_file_state *before = &change->before, *after = &change->after;
    unsigned op = before->kind == OS_ABSENT ? OP_CREATE : after->kind == OS_ABSENT ? OP_DELETE : OP_UPDATE;
    return (sb_change_info){
        .path = change->path,
        .op = op,
        .kind = op == OP_DELETE ? before->kind : after->kind,
        .held = change->held,
        .hidden = change->hidden || change->withheld,
        .denied = change->denied,
        .ignored = change->ignored,
        .hard_linked = op == OP_UPDATE && before->links > 1,
        .old_kind = before->kind,
        .old_mode = before->mode,
        .mode = after->mode,
        .size = after->size,
    };
}
