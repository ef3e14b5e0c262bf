#include "launcher/draft/copy/index.h"

#include "common/base/digest.h"
#include "common/base/version.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/copies.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define TAKEN COPY_INDEX "-taken"

static int by_path(const void *path, const void *folder)
{
    return path_compare(path, ((const copy_folder *)folder)->path);
}

copy_folder *index_find(const copy_index *index, const char *path)
{
    return index->folders.count
               ? bsearch(path, index->folders.items, index->folders.count, sizeof(copy_folder), by_path)
               : NULL;
}

static SB_RESULT read_mark(const copy_index *index, os_dir dir, const char *name, const os_status *status,
                           bool anew, copy_mark *mark)
{
    *mark = (copy_mark){status->inode, (uint64_t)status->ctime};
    if (index->records)
        return layer_read_record(dir, name, status, anew, &mark->change);
    if (status->kind != OS_FILE)
        return SB_OK;
    OS_SCOPED os_file file = OS_NONE;
    os_status opened;
    sb_digest digest;
    SB_TRY(os_open_file(dir, name, &file, &opened));
    SB_TRY(digest_sha256_file(file, &digest));
    mark->change = XXH3_64bits_withSeed(digest.bytes, digest.size, mark->change + opened.mode);
    return SB_OK;
}

sb_error index_mark(const copy_index *index, os_dir dir, const char *name, const os_status *status,
                    copy_mark *mark)
{
    return read_mark(index, dir, name, status, true, mark);
}

bool index_holds(const copy_index *index, os_dir dir, const char *name, copy_mark mark)
{
    os_status status;
    copy_mark now;
    return !os_status_at(dir, name, &status) && status.kind != OS_ABSENT && status.inode == mark.inode &&
           !read_mark(index, dir, name, &status, false, &now) && now.change == mark.change;
}

uint32_t index_shown_mode(const copy_folder *folder)
{
    return folder->mode | 0500;
}

// Nothing of a copy is flushed, so an index is good for one boot. It is also tied to the build and the
// caller.
static uint64_t checksum(sb_bytes stored, layer_records records)
{
    uint64_t seed = XXH3_64bits(os_boot_id(), strlen(os_boot_id())) ^
                    XXH3_64bits(sb_source_digest, strlen(sb_source_digest));
    return XXH3_64bits_withSeed(stored.data, stored.size, (seed ^ os_caller_id()) + records);
}

static const char *next_text(uint8_t **at)
{
    const char *text = (const char *)*at;
    *at += strlen(text) + 1;
    return text;
}

static size_t aligned(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

// Stored: each folder, its entries, its path and their names; then the checksum.
bool index_load(os_dir dir, copy_index *index)
{
    uint64_t sum;
    if (content_load(dir, TAKEN, UINT32_MAX, &index->loaded) || index->loaded.size <= sizeof sum)
        return false;
    uint8_t *start = index->loaded.data, *end = start + index->loaded.size - sizeof sum;
    memcpy(&sum, end, sizeof sum);
    if (sum != checksum((sb_bytes){start, (size_t)(end - start)}, index->records))
        return false;
    for (uint8_t *at = start; at < end; at = start + aligned((size_t)(at - start))) {
        copy_folder folder = *(copy_folder *)at;
        folder.watch = 0;
        folder.entries = (copy_entry *)(at + sizeof folder);
        at = (uint8_t *)(folder.entries + folder.count);
        folder.path = next_text(&at);
        for (size_t i = 0; i < folder.count; i++)
            folder.entries[i].name = next_text(&at);
        SB_PUSH(&index->arena, &index->folders, folder);
    }
    return true;
}

bool index_take(os_dir dir)
{
    return !os_publish_replacing(dir, COPY_INDEX, TAKEN) && *os_boot_id();
}

static SB_RESULT save(os_dir dir, const copy_index *index)
{
    SB_SCOPED_BUFFER stored = {0};
    SB_EACH(folder, index->folders) {
        buffer_add(&stored, folder, sizeof *folder);
        buffer_add(&stored, folder->entries, folder->count * sizeof(copy_entry));
        buffer_add(&stored, folder->path, strlen(folder->path) + 1);
        for (size_t i = 0; i < folder->count; i++)
            buffer_add(&stored, folder->entries[i].name, strlen(folder->entries[i].name) + 1);
        buffer_add(&stored, &(uint64_t){0}, aligned(stored.size) - stored.size);
    }
    uint64_t sum = checksum(buffer_bytes(&stored), index->records);
    buffer_add(&stored, &sum, sizeof sum);
    return content_replace(dir, TAKEN, buffer_bytes(&stored));
}

sb_error index_put_back(os_dir dir, copy_index *index)
{
    if (index->altered)
        SB_TRY(save(dir, index));
    index->altered = false;
    return os_publish_replacing(dir, TAKEN, COPY_INDEX);
}

void index_release(copy_index *index)
{
    buffer_release(&index->loaded);
    arena_release(&index->arena);
    *index = (copy_index){.records = index->records};
}
