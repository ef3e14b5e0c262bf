#include "tests/unit/support/fixture.h"

#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

sb_arena fixture_arena;
const char *fixture_path;
os_dir fixture_dir = OS_NONE;

static SB_LIST(os_handle) handles;
static bool dropped_root;

void fixture_begin(void)
{
    const char *temporary = os_variable("TMPDIR");
    char *made = arena_format(&fixture_arena, "%s/ysb-unit-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert_not_null(mkdtemp(made));
    ASSERT_OK(os_resolve(&fixture_arena, made, &fixture_path));
    ASSERT_OK(os_open_root(fixture_path, &fixture_dir));
    cr_assert_eq(chdir(fixture_path), 0);
    umask(022);
}

void fixture_end(void)
{
    // A change of user makes a process undumpable, and the leak checker has to trace it.
    if (dropped_root && (seteuid(0) < 0 || prctl(PR_SET_DUMPABLE, 1) < 0))
        abort();
    SB_EACH(handle, handles)
        os_close(handle);
    OS_SCOPED os_dir above = OS_NONE;
    ASSERT_OK(os_open_above(fixture_dir, &above));
    ASSERT_OK(tree_remove(above, path_name(fixture_path)));
    os_close(&fixture_dir);
    arena_release(&fixture_arena);
    errors_release();
}

void fixture_drop_root(void)
{
    dropped_root = geteuid() == 0;
    if (dropped_root)
        cr_assert(chown(fixture_path, NOBODY, (gid_t)-1) == 0 && seteuid(NOBODY) == 0);
}

void fixture_mkdir(const char *path)
{
    if (!*path || fixture_status(path).kind != OS_ABSENT)
        return;
    fixture_mkdir(path_parent(&fixture_arena, path));
    cr_assert_eq(mkdir(path, 0755), 0, "cannot create %s", path);
}

void fixture_write_bytes(const char *path, sb_bytes content)
{
    OS_SCOPED os_handle file = OS_NONE;
    fixture_mkdir(path_parent(&fixture_arena, path));
    ASSERT_OK(os_open_output(path, &file));
    ASSERT_OK(os_send(file, content));
}

void fixture_write(const char *path, const char *text)
{
    fixture_write_bytes(path, bytes_of(text));
}

const char *fixture_absolute(const char *path)
{
    return path_join(&fixture_arena, fixture_path, path);
}

sb_bytes fixture_read_bytes(const char *path)
{
    SB_SCOPED_BUFFER content = {0};
    ASSERT_OK(os_slurp(path, SIZE_MAX, &content));
    return (sb_bytes){arena_copy(&fixture_arena, content.data, content.size), content.size};
}

const char *fixture_read(const char *path)
{
    return (const char *)fixture_read_bytes(path).data;
}

os_status fixture_status(const char *path)
{
    os_status status;
    ASSERT_OK(os_status_at(fixture_dir, path, &status));
    return status;
}

os_handle fixture_open(const char *path)
{
    os_handle handle = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert_neq(handle, OS_NONE, "cannot open %s", path);
    SB_PUSH(&fixture_arena, &handles, handle);
    return handle;
}

size_t fixture_open_handles(void)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries = {0};
    ASSERT_OK(os_open_root("/proc/self/fd", &dir));
    ASSERT_OK(os_list(&arena, dir, &entries));
    return entries.count;
}

const char *fixture_repeat(const char *text, size_t times)
{
    SB_SCOPED_BUFFER all = {0};
    while (times--)
        buffer_add_text(&all, text);
    return arena_text(&fixture_arena, buffer_text(&all));
}

uint64_t fixture_random(uint64_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 24) % limit;
}

// Criterion reports even an assertion that holds to its runner, which is slow in a loop.
void fixture_assert_ok(sb_error error, const char *file, int line)
{
    if (error)
        cr_assert_fail("%s:%d: %s: %s", file, line, error_names[error->code], error->message);
}

sb_error fixture_assert_fails(sb_error error, sb_code code, const char *words, const char *file, int line)
{
    if (!error_is(error, code) || !strstr(error->message, words))
        cr_assert_fail("%s:%d: wanted %s \"%s\", got %s \"%s\"", file, line, error_names[code], words,
                       error ? error_names[error->code] : "success", error ? error->message : "");
    return error;
}
