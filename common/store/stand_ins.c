#include "common/store/stand_ins.h"

#include "common/os/file.h"
#include "common/paths/path.h"

#include <string.h>

// The kind, the mode, and the sizes of the path and the content.
enum { HEAD = 16 };

void stand_ins_add(sb_buffer *block, const stand_in *each)
{
    uint8_t head[HEAD];
    store_u32(head, each->kind);
    store_u32(head + 4, each->mode);
    store_u32(head + 8, (uint32_t)strlen(each->path));
    store_u32(head + 12, (uint32_t)each->content.size);
    buffer_add(block, head, sizeof head);
    buffer_add(block, each->path, strlen(each->path) + 1);
    buffer_add(block, each->content.data, each->content.size);
    buffer_add(block, "", 1);
}

bool stand_ins_next(sb_bytes *rest, stand_in *each)
{
    const uint8_t *head = rest->data;
    if (rest->size < HEAD)
        return false;
    uint64_t content = HEAD + (uint64_t)load_u32(head + 8) + 1, end = content + load_u32(head + 12) + 1;
    if (end > rest->size || head[content - 1] || head[end - 1])
        return false;
    *each = (stand_in){
        (const char *)head + HEAD, load_u32(head), load_u32(head + 4), {head + content, load_u32(head + 12)}};
    *rest = (sb_bytes){head + end, rest->size - (size_t)end};
    return path_is_valid(each->path);
}

sb_error stand_in_place(os_dir parent, const stand_in *each)
{
    const char *name = path_name(each->path);
    if (each->kind == OS_SYMLINK)
        return os_make_link(parent, name, (const char *)each->content.data);
    if (each->kind == OS_DIRECTORY) {
        SB_TRY(os_make_dir(parent, name));
        return os_set_mode_at(parent, name, each->mode | 0700);
    }
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_create_file(parent, name, &file));
    SB_TRY(os_write_at(file, 0, each->content));
    return os_set_mode(file, each->mode);
}
