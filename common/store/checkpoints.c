#include "common/store/checkpoints.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/draft_files.h"

#include <stdlib.h>
#include <string.h>

static change_refs join(sb_arena *arena, change_refs earlier, change_refs later)
{
    if (!earlier.count || !later.count)
        return later.count ? later : earlier;
    change_refs both = {SB_NEW(arena, const sb_change *, earlier.count + later.count)};
    for (size_t i = 0, k = 0; i < earlier.count || k < later.count;) {
        int order = i == earlier.count ? 1
                    : k == later.count ? -1
                                       : path_compare(earlier.items[i]->path, later.items[k]->path);
        both.items[both.count++] = order < 0 ? earlier.items[i] : later.items[k++];
        i += order <= 0;
    }
    return both;
}

change_refs checkpoints_altered(sb_arena *arena, const sb_draft *draft, size_t first, size_t last)
{
    if (first < last) {
        size_t middle = first + (last - first) / 2;
        return join(arena, checkpoints_altered(arena, draft, first, middle),
                    checkpoints_altered(arena, draft, middle + 1, last));
    }
    change_list altered = first == last ? draft->checkpoints.items[first].altered : (change_list){0};
    change_refs refs = {SB_NEW(arena, const sb_change *, altered.count)};
    SB_EACH(change, altered)
        refs.items[refs.count++] = change;
    return refs;
}

static sb_change as_current(const sb_change *entry)
{
    sb_change change = *entry;
    change.old_version = 0;
    return change;
}

static void insert(sb_arena *arena, change_list *changes, change_refs added)
{
    size_t total = changes->count + added.count, end = changes->count;
    if (total > changes->capacity) {
        changes->capacity = total + total / 8 + 16;
        sb_change *room = SB_NEW(arena, sb_change, changes->capacity);
        changes->items = end ? memcpy(room, changes->items, end * sizeof *room) : room;
    }
    for (size_t left = added.count; left > 0; left--) {
        size_t at = change_position((change_list){changes->items, end}, added.items[left - 1]->path);
        memmove(changes->items + at + left, changes->items + at, (end - at) * sizeof(sb_change));
        changes->items[at + left - 1] = as_current(added.items[left - 1]);
        end = at;
    }
    changes->count = total;
}

// In place, so that a small checkpoint costs a large draft at most one move of its tail.
static void apply(sb_arena *arena, change_list *changes, const sb_draft *draft, size_t first, size_t last)
{
    SB_SCOPED_ARENA scratch = {0};
    change_refs altered = checkpoints_altered(&scratch, draft, first, last), added = {0};
    size_t kept = changes->count;
    SB_EACH(entry, altered) {
        sb_change *current = change_find(*changes, (*entry)->path);
        if (current)
            *current = as_current(*entry);
        if (current && current->leaves)
            kept = SB_MIN(kept, (size_t)(current - changes->items));
        if (!current && !(*entry)->leaves)
            SB_PUSH(&scratch, &added, *entry);
    }
    for (size_t i = kept; i < changes->count; i++)
        if (!changes->items[i].leaves)
            changes->items[kept++] = changes->items[i];
    changes->count = kept;
    if (added.count)
        insert(arena, changes, added);
}

change_list checkpoint_changes(sb_arena *arena, const sb_draft *draft, size_t number)
{
    change_list changes = {0};
    apply(arena, &changes, draft, 0, number);
    return changes;
}

// Until there is a second checkpoint, the draft's changes are the first one's own list.
static void advance(sb_arena *arena, sb_draft *draft, size_t known)
{
    size_t last = draft->checkpoints.count - 1;
    if (known > last)
        return;
    if (known == 1)
        draft->changes = checkpoint_changes(arena, draft, last);
    else
        apply(arena, &draft->changes, draft, known, last);
    draft->header = draft->checkpoints.items[last].header;
}

static SB_RESULT read_checkpoint(sb_arena *arena, record_reader *reader, sb_draft *draft)
{
    SB_SCOPED_BUFFER gathered = {0};
    const char *previous = "";
    for (sb_record record = {.end = draft->log_end};;) {
        sb_message item;
        SB_TRY(reader_record_at(reader, record.end, &record));
        if (message_decode(arena, record.payload, SB_ALLOWED(change_schema, draft_header_schema), &item))
            return reader_damaged(reader, record.start);
        const sb_change *change = item.body;
        if (item.schema == change_schema()) {
            if (!change_may_follow(previous, change))
                return reader_damaged(reader, record.start);
            buffer_add(&gathered, change, sizeof *change);
            previous = change->path;
            continue;
        }
        size_t count = gathered.size / sizeof *change;
        sb_checkpoint checkpoint = {*(const sb_draft_header *)item.body,
                                    {arena_copy(arena, buffer_text(&gathered), gathered.size), count, count}};
        if (checkpoint.header.info.checkpoint != draft->checkpoints.count)
            return reader_damaged(reader, record.start);
        SB_PUSH(arena, &draft->checkpoints, checkpoint);
        draft->log_end = record.end;
        draft->log_hash = record.hash;
        return SB_OK;
    }
}

sb_layer_mark checkpoints_followed(sb_arena *arena, const sb_draft *draft)
{
    SB_SCOPED_BUFFER bytes = {0};
    sb_layer_mark mark;
    bool known = !content_load(draft->dir, DRAFT_LAYER_MARK, SB_KIB, &bytes) &&
                 !message_decode_into(arena, buffer_bytes(&bytes), layer_mark_schema, &mark);
    return known ? mark : (sb_layer_mark){.boot_id = ""};
}

// A later checkpoint is begun only when all before it that alter something are on the disk. So bad bytes
// are a torn tail, unless the log ends in such a checkpoint or the content has followed one.
static bool is_torn_tail(sb_arena *arena, record_reader *reader, const sb_draft *draft, uint64_t followed)
{
    sb_record last;
    sb_draft_header header;
    if (followed >= draft->checkpoints.count)
        return false;
    return reader_record_before(reader, reader->size, &last) ||
           message_decode_into(arena, last.payload, draft_header_schema, &header) ||
           header.durable < draft->checkpoints.count;
}

static SB_RESULT read_rest(sb_arena *arena, record_reader *reader, sb_draft *draft, uint64_t followed)
{
    size_t known = draft->checkpoints.count;
    sb_error error = SB_OK;
    while (!error && draft->log_end < reader->size)
        error = read_checkpoint(arena, reader, draft);
    advance(arena, draft, known);
    if (!error && followed >= draft->checkpoints.count)
        return reader_damaged(reader, reader->size);
    return error_is(error, SB_DAMAGED) && is_torn_tail(arena, reader, draft, followed) ? SB_OK : error;
}

static SB_RESULT has_history(const sb_draft *draft, bool *has)
{
    os_status status;
    SB_TRY(os_status_at(draft->dir, DRAFT_VERSIONS, &status));
    *has = status.kind == OS_DIRECTORY;
    return SB_OK;
}

sb_error checkpoints_read(sb_arena *arena, sb_draft *draft, bool with_changes)
{
    OS_SCOPED os_file file = OS_NONE;
    SCOPED_READER reader = {0};
    sb_record last;
    bool grown;
    // In this order, since a reader takes no lock: each is written after the next.
    uint64_t followed = draft_is_named(draft->id) ? checkpoints_followed(arena, draft).checkpoint : 0;
    SB_TRY(change_set_open(draft->dir, &file, &reader));
    SB_TRY(has_history(draft, &grown));
    if (grown && !with_changes && !reader_record_before(&reader, reader.size, &last) &&
        !message_decode_into(arena, last.payload, draft_header_schema, &draft->header))
        return SB_OK;
    SB_TRY(change_set_read_first(arena, &reader, &draft->header,
                                 grown || with_changes ? &draft->changes : NULL, &draft->log_end));
    if (!grown && !with_changes)
        return SB_OK;
    SB_TRY(reader_hash_before(&reader, draft->log_end, &draft->log_hash));
    draft->checkpoints.count = 0;
    SB_PUSH(arena, &draft->checkpoints, (sb_checkpoint){draft->header, draft->changes});
    if (grown)
        return read_rest(arena, &reader, draft, followed);
    return draft->log_end == reader.size ? SB_OK : reader_damaged(&reader, draft->log_end);
}

sb_error checkpoints_catch_up(sb_arena *arena, sb_draft *draft)
{
    OS_SCOPED os_file file = OS_NONE;
    SCOPED_READER reader = {0};
    sb_digest hash;
    SB_TRY(change_set_open(draft->dir, &file, &reader));
    if (reader_hash_before(&reader, draft->log_end, &hash) ||
        !bytes_equal(digest_bytes(&hash), digest_bytes(&draft->log_hash)))
        return error_new(SB_STALE_APPROVAL, "draft %s was replaced", draft->id);
    return read_rest(arena, &reader, draft, 0);
}

sb_draft_header checkpoint_next(sb_arena *arena, const sb_draft *draft, unsigned cause)
{
    const sb_checkpoint *last = &draft->checkpoints.items[draft->checkpoints.count - 1];
    sb_draft_header header = last->header;
    header.durable = last->altered.count ? header.info.checkpoint : header.durable;
    header.info.checkpoint++;
    header.info.revision = id_new(arena);
    header.info.notes = (sb_texts){0};
    header.cause = cause;
    header.time = os_now();
    header.transaction = header.summary = "";
    header.affected = 0;
    return header;
}

static void count(sb_draft_info *info, const sb_change *change, uint64_t weight)
{
    if (!change || change->leaves)
        return;
    info->changes += weight;
    info->held += weight * change->held;
    info->deletions += weight * (change->after.kind == OS_ABSENT);
}

static SB_RESULT write_checkpoint(record_writer *writer, const sb_checkpoint *checkpoint)
{
    SB_EACH(change, checkpoint->altered)
        SB_TRY(writer_add(writer, SB_MESSAGE(change)));
    SB_TRY(writer_add(writer, SB_MESSAGE(&checkpoint->header)));
    SB_TRY(writer_drain(writer));
    return checkpoint->altered.count ? os_flush(writer->file) : SB_OK;
}

sb_error checkpoint_add(sb_arena *arena, sb_draft *draft, sb_draft_header header, change_list altered)
{
    SB_EACH(change, altered) {
        const sb_change *prior = change_find(draft->changes, change->path);
        change->old_version = prior ? prior->version : 0;
        header.affected += !prior || change->leaves || !change_has_same_outcome(change, prior) ||
                           change->withheld != prior->withheld || change->before.inode != prior->before.inode;
        if (header.info.named && version_checkpoint(change->version) == header.info.checkpoint)
            header.info.stored_bytes += change->after.size;
        count(&header.info, prior, UINT64_MAX);
        count(&header.info, change, 1);
    }
    OS_SCOPED os_dir versions = OS_NONE;
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(site_subdirectory(draft->dir, DRAFT_VERSIONS, &versions));
    SB_TRY(os_open_or_create(draft->dir, CHANGE_SET_NAME, &file));
    SB_TRY(os_status_of(file, &status));
    if (status.size != draft->log_end)
        SB_TRY(os_truncate(file, draft->log_end));
    SCOPED_WRITER writer = {file, draft->log_end, draft->log_hash};
    sb_checkpoint checkpoint = {header, altered};
    sb_error error = write_checkpoint(&writer, &checkpoint);
    if (error) {
        sb_ignore(os_truncate(file, draft->log_end));
        return error;
    }
    draft->log_end = writer.offset;
    draft->log_hash = writer.hash;
    SB_PUSH(arena, &draft->checkpoints, checkpoint);
    advance(arena, draft, draft->checkpoints.count - 1);
    return SB_OK;
}

sb_change change_effect(const sb_change *change, const sb_change *prior)
{
    sb_change effect = as_current(change);
    effect.leaves = false;
    if (!prior || prior->withheld)
        return effect;
    effect.before = prior->after;
    effect.old_version = prior->after.kind == OS_FILE ? SB_MAX(prior->version, VERSION_FIRST) : 0;
    effect.baseline_end = 0;
    effect.stale = effect.stand_in = false;
    return effect;
}

change_list checkpoint_effect(sb_arena *arena, const sb_draft *draft, size_t number)
{
    const sb_checkpoint *checkpoint = &draft->checkpoints.items[number];
    change_list before = number ? checkpoint_changes(arena, draft, number - 1) : (change_list){0};
    change_list effects = {0};
    SB_EACH(change, checkpoint->altered) {
        const sb_change *prior = change_find(before, change->path);
        if (!prior || !change_has_same_outcome(change, prior))
            SB_PUSH(arena, &effects, change_effect(change, prior));
    }
    return effects;
}

sb_error checkpoint_find(const sb_draft *draft, const char *text, size_t *number)
{
    size_t digits = strspn(text, "0123456789");
    *number = digits && digits < 10 && !text[digits] ? strtoul(text, NULL, 10) : SIZE_MAX;
    if (*number < draft->checkpoints.count)
        return SB_OK;
    return error_remedy(error_new(SB_NOT_FOUND, "draft %s has no checkpoint \"%.80s\"", draft->id, text),
                        "`ysb checkpoints %s` lists them.", draft->id);
}

sb_error checkpoint_narrow(sb_arena *arena, sb_draft *draft, const char *checkpoint)
{
    size_t number;
    if (!*checkpoint)
        return SB_OK;
    SB_TRY(checkpoint_find(draft, checkpoint, &number));
    sb_draft_header header = draft->checkpoints.items[number].header;
    if (header.cause != CAUSE_RUN && header.cause != CAUSE_MERGE)
        return error_remedy(error_new(SB_NOT_FOUND,
                                      "checkpoint %zu of draft %s wrote no files: its kind is %s", number,
                                      draft->id, cause_names[header.cause]),
                            "Choose a run or a merge; `ysb checkpoints %s` lists them.", draft->id);
    draft->changes = checkpoint_effect(arena, draft, number);
    draft->header = header;
    sb_draft_info *info = &draft->header.info;
    info->changes = info->held = info->deletions = 0;
    SB_EACH(change, draft->changes)
        count(info, change, 1);
    return SB_OK;
}
