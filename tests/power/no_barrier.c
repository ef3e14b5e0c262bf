// For a test-only fswriter in which the linker wraps one barrier: it does all its work but its flushes.
// The wrappers of the other two are not referred to, and are discarded.
#include "fswriter/phases.h"

#include <stdatomic.h>

static atomic_bool dropping;

#define WITHOUT_FLUSHES(barrier)                 \
    sb_error __real_##barrier(sb_pass *pass);    \
    sb_error __wrap_##barrier(sb_pass *pass)     \
    {                                            \
        dropping = true;                         \
        sb_error error = __real_##barrier(pass); \
        dropping = false;                        \
        return error;                            \
    }

WITHOUT_FLUSHES(barrier_staged)
WITHOUT_FLUSHES(barrier_swapped)
WITHOUT_FLUSHES(barrier_committed)

sb_error __real_os_flush(os_handle handle);
sb_error __wrap_os_flush(os_handle handle)
{
    return dropping ? SB_OK : __real_os_flush(handle);
}

sb_error __real_os_bulk_flush(os_dir dir);
sb_error __wrap_os_bulk_flush(os_dir dir)
{
    return dropping ? SB_OK : __real_os_bulk_flush(dir);
}

// This flush is journald's, on request.
sb_error __real_session_record(sb_session *session, sb_transaction *record, unsigned step, bool flush);
sb_error __wrap_session_record(sb_session *session, sb_transaction *record, unsigned step, bool flush)
{
    return __real_session_record(session, record, step, flush && !dropping);
}
