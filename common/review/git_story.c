#include "common/review/git_story.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/git/objects.h"
#include "common/git/refs.h"
#include "common/paths/path.h"

#include <stdlib.h>
#include <string.h>

enum { TOLD_MAX = 5, WALKED_MAX = 1000, REFS_MAX = 200000 };

typedef struct {
    const char *name;
    git_id id;
} packed_ref;

typedef struct {
    git_reader reader;
    SB_LIST(packed_ref) packed; // by name
} side;

typedef struct {
    sb_arena arena;
    side old, new;
    sb_buffer told;
    size_t events, deletions;
} story;

static bool add_packed(void *context, const char *name, git_id id)
{
    side *self = context;
    SB_PUSH(&self->reader.arena, &self->packed, (packed_ref){arena_text(&self->reader.arena, name), id});
    return self->packed.count < REFS_MAX;
}

static git_id packed_id(side *self, const char *name)
{
    if (!self->packed.items) {
        add_packed(self, "", (git_id){0});
        git_packed_refs_each(&self->reader, add_packed, self);
        qsort(self->packed.items, self->packed.count, sizeof(packed_ref), text_order);
    }
    const packed_ref *found =
        bsearch(&name, self->packed.items, self->packed.count, sizeof(packed_ref), text_order);
    return found ? found->id : (git_id){0};
}

// The workspace may have moved on since, but the draft has kept the baseline.
static const char *line_of(story *self, side *which, const char *directory, const char *name)
{
    const git_view *view = &self->new.reader.view;
    const sb_change *change = change_find(view->changes, path_join(&self->arena, directory, name));
    SB_SCOPED_BUFFER text = {0};
    if (which == &self->new || !change)
        return git_read_line(&which->reader, directory, name);
    if (change->before.kind != OS_FILE || change->before.size > SB_WORDS_MAX ||
        draft_load(view->draft, change, true, &text))
        return "";
    return arena_copy(&self->arena, text.data, strcspn(buffer_text(&text), "\r\n"));
}

static git_id id_of(story *self, side *which, const char *name)
{
    const char *line = line_of(self, which, which->reader.common, name);
    return *line ? git_id_parse(bytes_of(line)) : packed_id(which, name);
}

static const char *short_id(story *self, git_id id)
{
    return arena_format(&self->arena, "%.7s", text_hex(&self->arena, (sb_bytes){id.bytes, id.size}));
}

static void tell(story *self, const char *words)
{
    if (self->events++ < TOLD_MAX)
        buffer_format(&self->told, "%s%.400s", self->told.size ? ", " : "", words);
}

typedef struct {
    size_t made;   // commits that the workspace does not have
    bool descends; // from the old tip
    bool cut_short;
} ancestry;

static ancestry trace(story *self, git_id tip, git_id old)
{
    git_commit commit, former = {.time = INT64_MAX};
    SB_LIST(git_id) met = {0};
    ancestry found = {.descends = !old.size};
    if (!git_commit_read(&self->new.reader, old, &former))
        former.time = INT64_MAX;
    SB_PUSH(&self->arena, &met, tip);
    for (size_t next = 0; next < met.count; next++) {
        git_id id = met.items[next];
        found.descends |= git_id_equal(id, old);
        if (git_id_equal(id, old) || !git_commit_read(&self->new.reader, id, &commit))
            continue;
        bool made = !git_commit_read(&self->old.reader, id, &(git_commit){0});
        found.made += made;
        if (!made && (found.descends || commit.time < former.time))
            continue;
        SB_EACH(parent, commit.parents) {
            size_t known = 0;
            while (known < met.count && !git_id_equal(met.items[known], *parent))
                known++;
            found.cut_short |= known == WALKED_MAX;
            if (known == met.count && known < WALKED_MAX)
                SB_PUSH(&self->arena, &met, *parent);
            if (found.cut_short)
                break;
        }
    }
    return found;
}

static void tell_of_tip(story *self, const char *name, git_id old, git_id new)
{
    sb_arena *arena = &self->arena;
    ancestry found = self->events < TOLD_MAX ? trace(self, new, old) : (ancestry){0};
    const char *place = old.size ? name : arena_format(arena, "new branch %s", name);
    bool rewritten = !found.descends && !found.cut_short;
    if (found.made)
        tell(self,
             arena_format(arena, "%zu%s commit%s on %s%s", found.made, found.cut_short ? " or more" : "",
                          text_plural(found.made), place,
                          rewritten ? arena_format(arena, " in place of %s", short_id(self, old)) : ""));
    else if (old.size)
        tell(self, arena_format(arena, "%s %s from %s to %s", name, rewritten ? "reset" : "moved",
                                short_id(self, old), short_id(self, new)));
    else
        tell(self, place);
}

static void tell_of_ref(story *self, const char *name)
{
    git_id old = id_of(self, &self->old, name), new = id_of(self, &self->new, name);
    const char *branch = path_below("refs/heads", name), *tag = path_below("refs/tags", name);
    const char *what = branch ? "branch "
                       : tag  ? "tag "
                              : "",
               *shown = branch ? branch
                        : tag  ? tag
                               : name + strlen("refs/");
    if (git_id_equal(old, new))
        return;
    self->deletions += !new.size && self->events >= TOLD_MAX;
    if (branch && new.size)
        tell_of_tip(self, branch, old, new);
    else
        tell(self, arena_format(&self->arena, "%s %s%s",
                                !new.size  ? "deleted"
                                : old.size ? "changed"
                                           : "new",
                                what, shown));
}

static void tell_of_head(story *self, const char *own)
{
    const char *old = line_of(self, &self->old, own, "HEAD"), *new = line_of(self, &self->new, own, "HEAD");
    const char *branch = path_below("ref: refs/heads", new);
    git_id old_id = git_id_parse(bytes_of(old)), new_id = git_id_parse(bytes_of(new));
    if (text_equal(old, new))
        return;
    if (!*old)
        tell(self, "a new repository");
    else if (branch)
        tell(self, arena_format(&self->arena, "switched to %s", branch));
    else if (old_id.size && new_id.size)
        tell_of_tip(self, "a detached HEAD", old_id, new_id);
    else if (new_id.size)
        tell(self, arena_format(&self->arena, "detached at %s", short_id(self, new_id)));
}

static void add_differing(story *self, side *one, side *other, sb_texts *names)
{
    packed_id(one, "");
    SB_EACH(ref, one->packed)
        if (text_starts_with(ref->name, "refs/") && !git_id_equal(ref->id, packed_id(other, ref->name)))
            SB_PUSH(&self->arena, names, ref->name);
}

// Branches sort before remotes and tags, and so are told first.
static void tell_of_refs(story *self, change_list changes, const char *directory)
{
    sb_texts names = {0};
    const char *refs = path_join(&self->arena, directory, "refs");
    for (size_t i = change_position(changes, refs), end = change_position_past(changes, refs); i < end; i++)
        if ((changes.items[i].before.kind == OS_FILE || changes.items[i].after.kind == OS_FILE) &&
            changes.items[i].path[strlen(refs)])
            SB_PUSH(&self->arena, &names, path_below(directory, changes.items[i].path));
    if (change_find(changes, path_join(&self->arena, directory, "packed-refs"))) {
        add_differing(self, &self->old, &self->new, &names);
        add_differing(self, &self->new, &self->old, &names);
    }
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, text_order);
    SB_EACH(name, names)
        if (name == names.items || !text_equal(name[-1], *name))
            tell_of_ref(self, *name);
}

const char *git_story(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes,
                      const char *directory)
{
    const char *own = site->git_root.path && text_equal(directory, GIT_DIR) ? site->git_root.own : directory;
    story self = {.old.reader = {{site->workspace}, own, directory},
                  .new.reader = {{site->workspace, files, changes}, own, directory}};
    tell_of_head(&self, own);
    tell_of_refs(&self, changes, directory);
    if (self.events > TOLD_MAX)
        buffer_format(&self.told, " and %zu more", self.events - TOLD_MAX);
    if (self.deletions)
        buffer_format(&self.told, " (%zu deleted)", self.deletions);
    bool staged = change_find(changes, path_join(&self.arena, own, "index"));
    const char *words = arena_text(arena, self.events ? buffer_text(&self.told)
                                          : staged    ? "a changed index"
                                                      : GIT_NO_STORY);
    git_reader_release(&self.old.reader);
    git_reader_release(&self.new.reader);
    buffer_release(&self.told);
    arena_release(&self.arena);
    return words;
}
