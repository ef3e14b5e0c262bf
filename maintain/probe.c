#include "maintain/probe.h"

#include "common/base/text.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "common/os/stream.h"
#include "maintain/machine.h"

#include <stdlib.h>

// Bounded, so that even a sandbox that fails the test leaves nothing for long.
enum { LINGER_SECONDS = 30 };

static bool can_find(const char *path)
{
    os_status status;
    return !os_status_at(OS_NONE, path, &status) && status.kind != OS_ABSENT;
}

static bool can_read(const char *path)
{
    SB_SCOPED_BUFFER content = {0};
    return !os_slurp(path, SB_MIB, &content) && content.size;
}

static bool can_write(const char *path)
{
    OS_SCOPED os_handle file = OS_NONE;
    return !os_open_output(path, &file) && !os_send(file, bytes_of(PROBE_TEXT));
}

static bool has_variable(const char *name)
{
    return os_variable(name) != NULL;
}

static bool can_connect(const char *port)
{
    return !machine_connect((unsigned)strtoul(port, NULL, 10));
}

// Afterwards only the descendant has the lock, which therefore shows from outside whether it lives.
static bool can_linger(const char *path)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    return !os_open_file(OS_NONE, path, &file, &status) && !os_lock(file, false) &&
           !machine_leave_process(LINGER_SECONDS);
}

static const struct {
    const char *name;
    bool (*attempt)(const char *operand);
    bool stays;
} actions[] = {
    {"find", can_find},         {"read", can_read},       {"write", can_write},
    {"variable", has_variable}, {"connect", can_connect}, {"linger", can_linger, true},
};

static void perform(size_t action, char **operands)
{
    bool succeeded = true;
    for (; *operands; operands++)
        succeeded &= actions[action].attempt(*operands);
    uint8_t answer = succeeded ? PROBE_SUCCEEDED : PROBE_FAILED;
    sb_ignore(os_send(os_inherited(1), (sb_bytes){&answer, 1}));
    int ready;
    if (succeeded && actions[action].stays)
        sb_ignore(os_wait_readable(NULL, 0, LINGER_SECONDS * 1000, &ready));
}

bool probe_answered(int argc, char **argv)
{
    for (size_t i = 0; argc > 3 && text_equal(argv[1], PROBE_OPTION) && i < SB_COUNT(actions); i++) {
        if (text_equal(argv[2], actions[i].name)) {
            perform(i, argv + 3);
            return true;
        }
    }
    return false;
}
