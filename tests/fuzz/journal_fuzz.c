// Opening a log drops a torn tail and nothing else, and an append after it leaves a sound log.
#include "common/store/content.h"
#include "journald/log.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stored.h"

#include <string.h>

enum { SECTOR = 512 };

static uint64_t intact_end(const stored_file *file)
{
    return file->intact ? file->records.items[file->intact - 1].end : 0;
}

// A payload with NULs can imitate whole records, and then the log is right to refuse to guess.
static bool is_plainly_cut(const stored_file *file)
{
    SB_EACH(record, file->records)
        if (memchr(record->payload.data, 0, record->payload.size))
            return false;
    return !file->raw && bytes_equal(file->content, (sb_bytes){file->written.data, file->content.size});
}

static bool has_one_wrong_byte(const stored_file *file)
{
    size_t wrong = 0;
    for (size_t at = 0; at < SB_MIN(file->content.size, file->written.size); at++)
        wrong += file->content.data[at] != file->written.data[at];
    return wrong == 1 && file->content.size == file->written.size;
}

static bool has_blank_sector(sb_bytes content, uint64_t from)
{
    bool blank = true;
    for (uint64_t at = from; at < content.size; at++) {
        blank = (blank || at % SECTOR == 0) && !content.data[at];
        if (blank && ((at + 1) % SECTOR == 0 || at + 1 == content.size))
            return true;
    }
    return false;
}

static void require_kept(sb_bytes content, uint64_t size)
{
    SB_SCOPED_BUFFER now = {0};
    REQUIRE(!content_load(stored_directory(), "log", SB_GIB, &now));
    REQUIRE(now.size >= size && bytes_equal((sb_bytes){now.data, size}, (sb_bytes){content.data, size}));
}

static void require_appendable(sb_arena *arena, sb_log *log)
{
    uint64_t old_end = SB_MAX(log->end, RECORDS_START);
    REQUIRE(!log_append(log, SB_MESSAGE(&(sb_audit_entry){.exit_code = 7}), true));
    log_close(log);
    REQUIRE(!log_open(arena, stored_directory(), "log", false, log));
    REQUIRE(log->end == log->reader.size);
    sb_audit_entry entry;
    uint64_t offset = log->end;
    REQUIRE(!log_previous(log, arena, &offset, audit_entry_schema, &entry));
    REQUIRE(entry.exit_code == 7 && offset == old_end);
}

static void check(sb_arena *arena, const stored_file *file)
{
    SCOPED_LOG log = NO_LOG;
    sb_error error = log_open(arena, stored_directory(), "log", true, &log);
    require_kept(file->content, file->content.size);
    if (error) {
        REQUIRE(error->code == SB_DAMAGED || error->code == SB_NEWER_FORMAT);
        REQUIRE(!file->whole && !is_plainly_cut(file));
        return;
    }
    uint64_t end = log.end;
    REQUIRE(end >= intact_end(file) && end <= file->content.size);
    if (end < file->content.size && has_one_wrong_byte(file))
        REQUIRE(has_blank_sector(file->content, end));
    require_appendable(arena, &log);
    require_kept(file->content, end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    stored_file file = stored_from(&arena, (sb_bytes){data, size});
    stored_put(stored_directory(), "log", file.content);
    check(&arena, &file);
    errors_release();
    return 0;
}
