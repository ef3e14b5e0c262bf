#include "common/git/pack.h"

#include "common/base/text.h"
#include "common/git/inflate.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#include <string.h>

enum { FAN_OUT = 8, IDS = FAN_OUT + 256 * 4, WINDOW = 128, OFFSET_DELTA = 6, ID_DELTA = 7, CHAIN_MAX = 4096 };

// Its path in the common directory, without the extension.
struct git_pack {
    const char *stem;
};

typedef struct {
    git_reader *reader;
    os_file index;
    os_file data;
    size_t id_size;
} open_pack;

static void add_pack(git_reader *reader, const char *name)
{
    const char *extension = strrchr(name, '.');
    if (extension && text_equal(extension, ".idx"))
        SB_PUSH(&reader->arena, &reader->packs,
                (struct git_pack){
                    arena_format(&reader->arena, "objects/pack/%.*s", (int)(extension - name), name)});
}

static void list_packs(git_reader *reader)
{
    const char *path = path_join(&reader->arena, reader->common, "objects/pack");
    change_list changes = reader->view.changes;
    for (size_t i = change_position(changes, path), end = change_position_past(changes, path); i < end; i++)
        add_pack(reader, path_name(changes.items[i].path));
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries;
    if (tree_open(reader->view.workspace, path, &dir) || os_list(&reader->arena, dir, &entries))
        return;
    SB_EACH(entry, entries)
        add_pack(reader, entry->name);
}

static bool read_exactly(const open_pack *pack, uint64_t offset, void *into, size_t size)
{
    size_t got;
    return git_spend(pack->reader, SB_KIB) && !os_read_at(pack->index, offset, into, size, &got) &&
           got == size;
}

// Halves the range until one read covers it.
static bool find_position(const open_pack *pack, git_id id, uint64_t low, uint64_t high, uint64_t *position)
{
    uint8_t ids[WINDOW * GIT_ID_MAX];
    while (high - low > WINDOW) {
        uint64_t middle = low + (high - low) / 2;
        if (!read_exactly(pack, IDS + middle * id.size, ids, id.size))
            return false;
        *(memcmp(id.bytes, ids, id.size) < 0 ? &high : &low) = middle;
    }
    if (!read_exactly(pack, IDS + low * id.size, ids, (size_t)(high - low) * id.size))
        return false;
    for (*position = low; *position < high; ++*position)
        if (memcmp(id.bytes, ids + (*position - low) * id.size, id.size) == 0)
            return true;
    return false;
}

static bool find_offset(const open_pack *pack, git_id id, uint64_t *offset)
{
    uint8_t head[IDS], word[8];
    if (!read_exactly(pack, 0, head, sizeof head) || memcmp(head, "\377tOc\0\0\0\2", FAN_OUT) != 0)
        return false;
    const uint8_t *bucket = head + FAN_OUT + (size_t)4 * id.bytes[0];
    uint64_t low = id.bytes[0] ? load_u32(bucket - 4) : 0, high = load_u32(bucket),
             count = load_u32(head + IDS - 4), offsets = IDS + count * (id.size + 4), position;
    if (low >= high || !find_position(pack, id, low, high, &position) ||
        !read_exactly(pack, offsets + 4 * position, word, 4))
        return false;
    *offset = load_u32(word) & INT32_MAX;
    if (!(word[0] & 0x80))
        return true;
    if (!read_exactly(pack, offsets + 4 * count + 8 * *offset, word, 8))
        return false;
    *offset = (uint64_t)load_u32(word) << 32 | load_u32(word + 4);
    return *offset < INT64_MAX / 2;
}

// Gives the entry's type and where its stream starts. For a delta, moves `offset` to its base.
static unsigned read_entry(const open_pack *pack, uint64_t *offset, uint64_t *stream)
{
    uint8_t head[16 + GIT_ID_MAX] = {0};
    size_t got, at = 0;
    if (!git_spend(pack->reader, SB_KIB) || os_read_at(pack->data, *offset, head, sizeof head, &got))
        return GIT_MISSING;
    while (head[at++] & 0x80)
        if (at == 8)
            return GIT_MISSING;
    unsigned type = head[0] >> 4 & 7;
    uint64_t start = *offset;
    if (type == ID_DELTA) {
        git_id base = {.size = pack->id_size};
        memcpy(base.bytes, head + at, base.size);
        at += base.size;
        type = find_offset(pack, base, offset) ? type : GIT_MISSING;
    } else if (type == OFFSET_DELTA) {
        uint64_t distance = head[at] & 0x7f;
        while (head[at++] & 0x80 && at < 15)
            distance = (distance + 1) << 7 | (head[at] & 0x7f);
        type = distance <= start ? type : GIT_MISSING;
        *offset -= distance;
    }
    *stream = start + at;
    return type;
}

static git_type unpack(const open_pack *pack, uint64_t offset, sb_buffer *content)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER delta = {0}, result = {0};
    SB_LIST(uint64_t) deltas = {0};
    uint64_t stream;
    unsigned type;
    while ((type = read_entry(pack, &offset, &stream)) >= OFFSET_DELTA && deltas.count < CHAIN_MAX)
        SB_PUSH(&arena, &deltas, stream);
    if (type == GIT_MISSING || type > GIT_TAG ||
        !git_inflate(pack->reader, pack->data, stream, GIT_OBJECT_MAX, content))
        return GIT_MISSING;
    while (deltas.count) {
        if (!git_inflate(pack->reader, pack->data, deltas.items[--deltas.count], GIT_OBJECT_MAX, &delta) ||
            !git_delta_apply(buffer_bytes(content), buffer_bytes(&delta), &result) ||
            !git_spend(pack->reader, result.size))
            return GIT_MISSING;
        sb_buffer base = *content;
        *content = result;
        result = base;
    }
    return (git_type)type;
}

static git_type read_from(git_reader *reader, const char *stem, git_id id, sb_buffer *content)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file index = OS_NONE, data = OS_NONE;
    uint64_t size, offset;
    if (!git_open(reader, reader->common, arena_format(&arena, "%s.idx", stem), &index, &size) ||
        !find_offset(&(open_pack){reader, index}, id, &offset) ||
        !git_open(reader, reader->common, arena_format(&arena, "%s.pack", stem), &data, &size))
        return GIT_MISSING;
    return unpack(&(open_pack){reader, index, data, id.size}, offset, content);
}

git_type git_pack_read(git_reader *reader, git_id id, sb_buffer *content)
{
    if (!reader->packs_listed)
        list_packs(reader);
    reader->packs_listed = true;
    SB_EACH(pack, reader->packs) {
        git_type type = read_from(reader, pack->stem, id, content);
        if (type == GIT_MISSING)
            continue;
        // The next object is likely to be in the same one.
        struct git_pack first = reader->packs.items[0];
        reader->packs.items[0] = *pack;
        *pack = first;
        return type;
    }
    return GIT_MISSING;
}
