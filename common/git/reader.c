#include "common/git/reader.h"

#include "common/paths/path.h"
#include "common/store/tree.h"

#include <string.h>

#define WORK_MAX (256 * SB_MIB)
#define COST_OF_OPENING (4 * SB_KIB)

void git_reader_release(git_reader *reader)
{
    arena_release(&reader->arena);
}

bool git_spend(git_reader *reader, uint64_t bytes)
{
    reader->spent += SB_MIN(bytes, WORK_MAX + 1);
    return reader->spent <= WORK_MAX;
}

bool git_open(git_reader *reader, const char *directory, const char *name, os_file *file, uint64_t *size)
{
    SB_SCOPED_ARENA arena = {0};
    const git_view *view = &reader->view;
    const char *path = path_join(&arena, directory, name);
    const sb_change *change = change_find(view->changes, path);
    SCOPED_CURSOR cursor = cursor_at(view->workspace);
    os_dir parent;
    os_status status;
    if (!git_spend(reader, COST_OF_OPENING) || !path_is_valid(path))
        return false;
    if (change) {
        *size = change->after.size;
        return change->after.kind == OS_FILE && !draft_open_new(view->draft, change, file);
    }
    if (cursor_parent(&cursor, path, &parent) || os_open_file(parent, path_name(path), file, &status))
        return false;
    *size = status.size;
    return true;
}

static int value_of_digit(uint8_t digit)
{
    return digit >= '0' && digit <= '9' ? digit - '0' : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

git_id git_id_parse(sb_bytes text)
{
    size_t digits = 0;
    while (digits < text.size && digits <= 64 && value_of_digit(text.data[digits]) >= 0)
        digits++;
    git_id id = {.size = digits == 40 || digits == 64 ? digits / 2 : 0};
    for (size_t i = 0; i < id.size; i++)
        id.bytes[i] = (uint8_t)(value_of_digit(text.data[2 * i]) * 16 + value_of_digit(text.data[2 * i + 1]));
    return id;
}

bool git_id_equal(git_id a, git_id b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}
