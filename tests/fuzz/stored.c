#include "tests/fuzz/stored.h"

#include "common/paths/path.h"
#include "common/store/tree.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void add_length(sb_buffer *out, size_t length)
{
    store_u32(buffer_reserve(out, 4), (uint32_t)length);
    buffer_resize(out, out->size + 4);
}

// Written apart from writer_add, which takes only well-formed messages.
static void chain(sb_arena *arena, sb_bytes input, record_writer *writer, stored_file *file)
{
    sb_buffer *out = &writer->unwritten;
    for (size_t at = 0; at + 2 <= input.size;) {
        size_t size = SB_MIN((size_t)(input.data[at] << 8 | input.data[at + 1]), input.size - at - 2);
        if (size == 0) // no message is empty
            break;
        sb_record record = {
            out->size, out->size + size + RECORD_OVERHEAD, {input.data + at + 2, size}, writer->hash};
        record.hash = writer->hash = digest_pair(digest_bytes(&record.previous), record.payload);
        add_length(out, size);
        buffer_add(out, record.payload.data, size);
        buffer_add(out, record.hash.bytes, SHA256_SIZE);
        add_length(out, size);
        SB_PUSH(arena, &file->records, record);
        at += 2 + size;
    }
}

static sb_bytes damage(sb_arena *arena, sb_bytes whole, const damage_plan *plan)
{
    uint8_t *bytes = arena_copy(arena, whole.data, whole.size);
    size_t zero_at = plan->zero_at % whole.size;
    bytes[whole.size - 1 - plan->flip_at % whole.size] ^= plan->flip;
    memset(bytes + whole.size - zero_at, 0, SB_MIN(plan->zeros, zero_at));
    return (sb_bytes){bytes, whole.size - plan->cut % (whole.size + 1)};
}

stored_file stored_from(sb_arena *arena, sb_bytes input)
{
    damage_plan plan = {.raw = 1};
    if (input.size >= sizeof plan) {
        memcpy(&plan, input.data, sizeof plan);
        input = (sb_bytes){input.data + sizeof plan, input.size - sizeof plan};
    }
    stored_file file = {.raw = plan.raw & 1, .content = input};
    if (file.raw)
        return file;

    SCOPED_WRITER writer = writer_begin(OS_NONE, NULL);
    chain(arena, input, &writer, &file);
    sb_bytes whole = buffer_bytes(&writer.unwritten);
    file.written = (sb_bytes){arena_copy(arena, whole.data, whole.size), whole.size};
    file.content = damage(arena, whole, &plan);
    file.whole = bytes_equal(file.content, whole);
    SB_EACH(record, file.records)
        file.intact +=
            record->end <= file.content.size && memcmp(file.content.data, whole.data, record->end) == 0;
    return file;
}

// In memory, so that flushes cost nothing.
static char directory_path[] = "/dev/shm/ysb-fuzz-XXXXXX";

static void remove_directory(void)
{
    OS_SCOPED os_dir above = OS_NONE;
    REQUIRE(!os_open_root("/dev/shm", &above) && !tree_remove(above, path_name(directory_path)));
}

os_dir stored_directory(void)
{
    static os_dir dir = OS_NONE;
    if (dir == OS_NONE)
        REQUIRE(mkdtemp(directory_path) && !os_open_root(directory_path, &dir) &&
                atexit(remove_directory) == 0);
    return dir;
}

void stored_put(os_dir dir, const char *name, sb_bytes content)
{
    OS_SCOPED os_file file = OS_NONE;
    REQUIRE(!os_open_or_create(dir, name, &file));
    REQUIRE(!os_write_at(file, 0, content) && !os_truncate(file, content.size));
}
