#include "tests/unit/support/fixture.h"

#include "common/os/stream.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "tests/unit/support/system.h"

#include <string.h>

sb_arena fixture_arena;
const char *fixture_path;
os_dir fixture_dir = OS_NONE;

static SB_LIST(os_handle) handles;

void fixture_begin(void)
{
    ASSERT_OK(os_resolve(&fixture_arena, system_enter_new_directory(), &fixture_path));
    ASSERT_OK(os_open_root(fixture_path, &fixture_dir));
}

void fixture_end(void)
{
    bool removable = system_leave_directory();
    SB_EACH(handle, handles)
        os_close(handle);
    OS_SCOPED os_dir above = OS_NONE;
    ASSERT_OK(os_open_above(fixture_dir, &above));
    sb_error error = tree_remove(above, path_name(fixture_path));
    ASSERT_OK(removable ? error : SB_OK);
    os_close(&fixture_dir);
    arena_release(&fixture_arena);
    errors_release();
}

void fixture_mkdir(const char *path)
{
    if (!*path || fixture_status(path).kind != OS_ABSENT)
        return;
    fixture_mkdir(path_parent(&fixture_arena, path));
    system_make_directory(path);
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
    os_handle handle = system_open(path);
    cr_assert_neq(handle, OS_NONE, "cannot open %s", path);
    SB_PUSH(&fixture_arena, &handles, handle);
    return handle;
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
