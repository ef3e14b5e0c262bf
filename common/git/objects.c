#include "common/git/objects.h"

#include "common/base/text.h"
#include "common/git/inflate.h"
#include "common/git/pack.h"

#include <stdlib.h>
#include <string.h>

static git_type read_loose(git_reader *reader, git_id id, sb_buffer *content)
{
    static const char *const headings[] = {"", "commit ", "tree ", "blob ", "tag "};
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file file = OS_NONE;
    uint64_t size;
    const char *hex = text_hex(&arena, (sb_bytes){id.bytes, id.size});
    if (!git_open(reader, reader->common, arena_format(&arena, "objects/%.2s/%s", hex, hex + 2), &file,
                  &size) ||
        !git_inflate(reader, file, 0, GIT_OBJECT_MAX, content))
        return GIT_MISSING;
    size_t heading = strlen(buffer_text(content)) + 1;
    git_type type = heading <= content->size ? GIT_TAG : GIT_MISSING;
    while (type != GIT_MISSING && !text_starts_with(buffer_text(content), headings[type]))
        type--;
    if (type != GIT_MISSING) {
        memmove(content->data, content->data + heading, content->size - heading);
        buffer_resize(content, content->size - heading);
    }
    return type;
}

bool git_object_read(git_reader *reader, git_id id, git_type type, sb_buffer *content)
{
    if (!id.size)
        return false;
    git_type found = read_loose(reader, id, content);
    return (found == GIT_MISSING ? git_pack_read(reader, id, content) : found) == type;
}

bool git_commit_read(git_reader *reader, git_id id, git_commit *commit)
{
    SB_SCOPED_BUFFER content = {0};
    *commit = (git_commit){0};
    if (!git_object_read(reader, id, GIT_COMMIT, &content))
        return false;
    char *line = (char *)content.data;
    for (char *end; (end = strchr(line, '\n')) && end != line && git_spend(reader, 256); line = end + 1) {
        *end = 0;
        const char *address_end = strrchr(line, '>');
        if (text_starts_with(line, "tree "))
            commit->tree = git_id_parse(bytes_of(line + strlen("tree ")));
        else if (text_starts_with(line, "parent "))
            SB_PUSH(&reader->arena, &commit->parents, git_id_parse(bytes_of(line + strlen("parent "))));
        else if (text_starts_with(line, "committer ") && address_end)
            commit->time = strtoll(address_end + 1, NULL, 10);
    }
    return commit->tree.size == id.size;
}

bool git_tree_next(sb_bytes *rest, size_t id_size, git_tree_entry *entry)
{
    const uint8_t *at = rest->data, *nul = rest->size ? memchr(at, 0, rest->size) : NULL;
    if (!nul || (size_t)(nul - at) + 1 + id_size > rest->size)
        return false;
    *entry = (git_tree_entry){.id.size = id_size};
    for (; *at >= '0' && *at <= '7'; at++)
        entry->mode = entry->mode << 3 | (uint32_t)(*at - '0');
    if (*at != ' ')
        return false;
    entry->name = (const char *)at + 1;
    memcpy(entry->id.bytes, nul + 1, id_size);
    size_t size = (size_t)(nul - rest->data) + 1 + id_size;
    *rest = (sb_bytes){rest->data + size, rest->size - size};
    return true;
}
