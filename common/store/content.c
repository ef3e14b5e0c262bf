#include "common/store/content.h"

#include "common/base/digest.h"

#include <string.h>

enum { PIECE_SIZE = 32 * 1024 };

sb_error content_load(os_dir dir, const char *name, uint64_t limit, sb_buffer *content)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(os_open_file(dir, name, &file, &status));
    if (status.size > limit)
        return error_new(SB_LIMIT, "%s is too large to read", name);
    size_t got;
    buffer_resize(content, 0);
    SB_TRY(os_read_at(file, 0, buffer_reserve(content, status.size), status.size, &got));
    buffer_resize(content, got);
    return SB_OK;
}

sb_error content_replace(os_dir dir, const char *name, sb_bytes content)
{
    SB_SCOPED_ARENA arena = {0};
    const char *temporary = arena_format(&arena, "%s.%s", name, id_new(&arena));
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_create_file(dir, temporary, &file));
    sb_error error = os_write_at(file, 0, content);
    // Renaming over the old one would make ext4 write the new one out at once.
    if (!error)
        error = os_remove(dir, name, OS_FILE);
    if (!error)
        error = os_publish_replacing(dir, temporary, name);
    if (error)
        sb_ignore(os_remove(dir, temporary, OS_FILE));
    return error;
}

sb_error content_equal_at(os_file a, uint64_t start, os_file b, uint64_t size, bool *equal)
{
    uint8_t one[PIECE_SIZE], other[PIECE_SIZE];
    size_t got = PIECE_SIZE, other_got;
    *equal = true;
    for (uint64_t offset = 0; *equal && got == PIECE_SIZE && offset < size; offset += got) {
        size_t wanted = SB_MIN(size - offset, PIECE_SIZE);
        SB_TRY(os_read_at(a, start + offset, one, wanted, &got));
        SB_TRY(os_read_at(b, offset, other, wanted, &other_got));
        *equal = got == other_got && memcmp(one, other, got) == 0;
    }
    return SB_OK;
}

sb_error content_equal(os_file a, os_file b, bool *equal)
{
    return content_equal_at(a, 0, b, UINT64_MAX, equal);
}

sb_file_state state_of(const os_status *status)
{
    bool sized = status->kind == OS_FILE || status->kind == OS_SYMLINK;
    return (sb_file_state){
        .kind = status->kind,
        .mode = status->mode,
        .size = sized ? status->size : 0,
        .links = sized ? status->links : 0,
        .inode = status->inode,
        .birth = status->birth,
        .mtime = status->mtime,
        .ctime = status->ctime,
        .target = "",
    };
}

bool state_is_same_inode(const sb_file_state *state, const os_status *status)
{
    return state->kind == status->kind &&
           (status->kind == OS_ABSENT || (state->inode == status->inode && state->birth == status->birth));
}

bool state_is_unchanged(const sb_file_state *state, const os_status *status)
{
    return state_is_same_inode(state, status) &&
           (status->kind != OS_FILE ||
            (state->size == status->size && state->mtime == status->mtime && state->mode == status->mode));
}
