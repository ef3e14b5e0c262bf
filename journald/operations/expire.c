// Retention for the bridge's logs. It needs no commit, since a run that only reads makes none.
#include "common/os/system.h"
#include "common/wire/bridge.h"
#include "journald/operations/operations.h"

#include <stdlib.h>

#define STAMP "swept"
#define SWEEP_PERIOD (3600 * SB_SECOND)

// Their part of the policy's history.bytes.
enum { SHARE = 4 };

typedef struct {
    const char *name;
    os_status status;
} stored_log;

static int newest_first(const void *a, const void *b)
{
    int64_t one = ((const stored_log *)a)->status.mtime, other = ((const stored_log *)b)->status.mtime;
    return (one < other) - (one > other);
}

static SB_RESULT remove_unless_live(os_dir dir, const char *name)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(error_unless(os_open_file(dir, name, &file, &status), SB_NOT_FOUND));
    // An empty one may be about to get its lock.
    if (file == OS_NONE || os_is_locked(file) || (!status.size && status.mtime > os_now() - SWEEP_PERIOD))
        return SB_OK;
    os_close(&file);
    return os_remove(dir, name, OS_FILE);
}

sb_error operations_expire(os_dir journal, int64_t before, uint64_t bytes)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries = {0};
    SB_LIST(stored_log) logs = {0};
    sb_error error = os_open_beneath(journal, OPERATIONS_DIRECTORY, &dir);
    SB_TRY(error_unless(error ? error : os_list(&arena, dir, &entries), SB_NOT_FOUND));
    SB_EACH(entry, entries) {
        stored_log log = {entry->name};
        if (bridge_is_uuid(log.name) && !os_status_at(dir, log.name, &log.status))
            SB_PUSH(&arena, &logs, log);
    }
    if (logs.count)
        qsort(logs.items, logs.count, sizeof(stored_log), newest_first);
    uint64_t total = 0;
    SB_EACH(log, logs) {
        total += log->status.size;
        if (log->status.mtime < before || total > bytes)
            SB_TRY(remove_unless_live(dir, log->name));
    }
    return SB_OK;
}

// The stamp is a hint, so an update that is lost does no harm.
sb_error operations_expire_if_due(const operation_writer *log)
{
    OS_SCOPED os_file file = OS_NONE;
    struct {
        int64_t swept;
        uint64_t logged_since;
    } stamp = {0};
    size_t got;
    SB_TRY(os_open_or_create(log->dir, STAMP, &file));
    SB_TRY(os_read_at(file, 0, &stamp, sizeof stamp, &got));
    int64_t now = os_now();
    uint64_t allowed = log->header->history_bytes / SHARE,
             days = SB_MIN(log->header->history_days, (uint64_t)(now / SB_DAY));
    stamp.logged_since += log->writer.offset;
    bool due = stamp.logged_since > allowed / 8 || stamp.swept < now - SWEEP_PERIOD || stamp.swept > now;
    if (due)
        stamp = (__typeof__(stamp)){now, 0};
    SB_TRY(os_write_at(file, 0, (sb_bytes){(const uint8_t *)&stamp, sizeof stamp}));
    return due ? operations_expire(log->journal, now - (int64_t)days * SB_DAY, allowed) : SB_OK;
}
