#include "common/diff/line_ids.h"

#include <xxhash.h>

// Only lines crafted to collide come near this. They then count as changed, which is still correct.
enum { MAX_PROBES = 256 };

// A line's id is one more than the index of the first line like it on the old side.
enum { NO_ID = 0 };

typedef struct {
    uint32_t hash;
    uint32_t id;
} id_slot;

typedef struct {
    line_list lines;
    id_slot *slots;
    uint32_t mask;
} id_table;

static id_table table_for(sb_arena *arena, line_list lines)
{
    uint32_t size = 2;
    while (size < lines.count * 2)
        size *= 2;
    return (id_table){lines, SB_NEW(arena, id_slot, size), size - 1};
}

// A line that the table lacks gets the id `fresh`.
static uint32_t id_of(id_table *table, sb_bytes line, uint32_t fresh)
{
    uint32_t hash = (uint32_t)XXH3_64bits(line.data, line.size);
    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        id_slot *slot = &table->slots[(hash + probe) & table->mask];
        if (slot->id == NO_ID) {
            *slot = (id_slot){hash, fresh};
            break;
        }
        if (slot->hash == hash && bytes_equal(lines_at(table->lines, slot->id - 1), line))
            return slot->id;
    }
    return fresh;
}

static void number_lines(line_list before, line_list after, uint32_t *old, uint32_t *new)
{
    SB_SCOPED_ARENA scratch = {0};
    id_table table = table_for(&scratch, before);
    for (uint32_t i = 0; i < before.count; i++)
        old[i] = id_of(&table, lines_at(before, i), i + 1);
    for (uint32_t i = 0, guess = 0; i < after.count; i++) {
        // Lines mostly keep their order, and a right guess saves a cache miss.
        sb_bytes line = lines_at(after, i);
        bool guessed = guess < before.count && bytes_equal(lines_at(before, guess), line);
        new[i] = guessed ? old[guess] : id_of(&table, line, NO_ID);
        guess = guessed ? guess + 1 : new[i];
    }
}

static line_ids keep_shared(sb_arena *arena, uint32_t *ids, uint32_t count, const bool *shared)
{
    uint32_t *lines = SB_NEW(arena, uint32_t, count), kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!shared[ids[i]])
            continue;
        ids[kept] = ids[i];
        lines[kept++] = i;
    }
    return (line_ids){{ids, SB_NEW(arena, bool, kept), kept}, lines};
}

uint32_t line_ids_assign(sb_arena *arena, line_list before, line_list after, line_ids *old, line_ids *new)
{
    if (!before.count || !after.count)
        return 0;
    uint32_t *old_ids = SB_NEW(arena, uint32_t, before.count);
    uint32_t *new_ids = SB_NEW(arena, uint32_t, after.count);
    number_lines(before, after, old_ids, new_ids);
    bool *shared = SB_NEW(arena, bool, before.count + 1);
    for (uint32_t i = 0; i < after.count; i++)
        shared[new_ids[i]] = new_ids[i] != NO_ID;
    *old = keep_shared(arena, old_ids, before.count, shared);
    *new = keep_shared(arena, new_ids, after.count, shared);
    return before.count + 1;
}
