#include "maintain/probe.h"

#include "common/base/text.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "maintain/machine.h"

#include <stdlib.h>

// Bounded, so that even a sandbox that fails the test leaves nothing for long.
enum { LINGER_SECONDS = 30 };

static bool can_find(const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    const char *here;
    os_status status;
    if (!path_is_absolute(path) && !os_current_dir(&arena, &here))
        path = path_join(&arena, here, path);
    return !os_status_at(OS_NONE, path, &status) && status.kind != OS_ABSENT;
}

static bool can_list(const char *path)
{
    OS_SCOPED os_dir dir = OS_NONE;
    return !os_open_root(path, &dir);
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

static bool can_linger(const char *path)
{
    return !machine_leave_process(path, LINGER_SECONDS);
}

static const probe_action actions[] = {
    {"find", can_find},         {"list", can_list},       {"read", can_read},           {"write", can_write},
    {"variable", has_variable}, {"connect", can_connect}, {"linger", can_linger, true}, {0},
};

static void perform(const probe_action *action, char **operands)
{
    bool succeeded = true;
    for (; *operands; operands++)
        succeeded &= action->attempt(*operands);
    uint8_t answer = succeeded ? PROBE_SUCCEEDED : PROBE_FAILED;
    sb_ignore(os_send(os_inherited(1), (sb_bytes){&answer, 1}));
    int ready;
    if (succeeded && action->stays)
        sb_ignore(os_wait_readable(NULL, 0, LINGER_SECONDS * 1000, &ready));
}

static bool perform_one_of(const probe_action *table, char **words)
{
    while (table->name && !text_equal(*words, table->name))
        table++;
    if (table->name)
        perform(table, words + 1);
    return table->name;
}

bool probe_answered(int argc, char **argv)
{
    return argc > 3 && text_equal(argv[1], PROBE_OPTION) &&
           (perform_one_of(actions, argv + 2) || perform_one_of(machine_probes, argv + 2));
}
