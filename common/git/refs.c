#include "common/git/refs.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"

#include <string.h>

enum { LINE_MAX_BYTES = 4096, PIECE_SIZE = 16 * 1024, HOPS_MAX = 5 };

const char *git_read_line(git_reader *reader, const char *directory, const char *name)
{
    OS_SCOPED os_file file = OS_NONE;
    char line[LINE_MAX_BYTES + 1];
    uint64_t size;
    size_t got;
    if (!git_open(reader, directory, name, &file, &size) ||
        os_read_at(file, 0, line, (size_t)SB_MIN(size, LINE_MAX_BYTES), &got))
        return "";
    line[got] = 0;
    return arena_copy(&reader->arena, line, strcspn(line, "\r\n"));
}

// The workspace path that a line of a repository names, relative to a directory or not; else NULL.
static const char *resolve(sb_arena *arena, const sb_site *site, const char *directory, const char *line)
{
    const char *grafted = site->git_root.path ? path_below(GIT_DIR, directory) : NULL;
    const char *base = grafted ? path_join(arena, site->git_root.path, grafted)
                               : path_join(arena, site->workspace_path, directory);
    const char *path = path_tidy(arena, path_follow(arena, base, line));
    const char *inside = path_below(site->workspace_path, path);
    grafted = site->git_root.path && !inside ? path_below(site->git_root.path, path) : NULL;
    return grafted ? path_join(arena, GIT_DIR, grafted) : inside;
}

bool git_locate(git_reader *reader, const sb_site *site, const char *directory)
{
    sb_arena *arena = &reader->arena;
    const char *line = git_read_line(reader, directory, GIT_DIR);
    reader->own = text_starts_with(line, GIT_POINTER)
                      ? resolve(arena, site, directory, line + strlen(GIT_POINTER))
                      : path_join(arena, directory, GIT_DIR);
    bool linked = reader->own && *line && *(line = git_read_line(reader, reader->own, "commondir"));
    reader->common = linked ? resolve(arena, site, reader->own, line) : reader->own;
    return reader->common != NULL;
}

// In pieces: branches come before the remotes and tags that can make the file huge.
void git_packed_refs_each(git_reader *reader, git_ref_visitor visit, void *context)
{
    OS_SCOPED os_file file = OS_NONE;
    uint64_t size;
    if (!git_open(reader, reader->common, "packed-refs", &file, &size))
        return;
    char piece[PIECE_SIZE], *line = NULL, *end;
    for (uint64_t offset = 0; line != piece; offset += (size_t)(line - piece)) {
        size_t got;
        if (!git_spend(reader, sizeof piece) || os_read_at(file, offset, piece, sizeof piece, &got))
            return;
        for (line = piece; (end = memchr(line, '\n', got - (size_t)(line - piece))); line = end + 1) {
            *end = 0;
            git_id id = git_id_parse(bytes_of(line));
            if (id.size && line[2 * id.size] == ' ' && !visit(context, line + 2 * id.size + 1, id))
                return;
        }
    }
}

typedef struct {
    const char *name;
    git_id id;
} search;

static bool look_at(void *context, const char *name, git_id id)
{
    search *self = context;
    if (text_equal(name, self->name))
        self->id = id;
    return !self->id.size;
}

git_id git_ref_read_packed(git_reader *reader, const char *name)
{
    search packed = {name};
    git_packed_refs_each(reader, look_at, &packed);
    return packed.id;
}

git_id git_ref_read(git_reader *reader, const char *name)
{
    for (int hops = 0; hops < HOPS_MAX; hops++) {
        bool shared = text_starts_with(name, "refs/");
        const char *line = git_read_line(reader, shared ? reader->common : reader->own, name);
        if (!*line && shared)
            return git_ref_read_packed(reader, name);
        if (!text_starts_with(line, "ref: "))
            return git_id_parse(bytes_of(line));
        name = line + strlen("ref: ");
    }
    return (git_id){0};
}
