#include "launcher/draft/git/stand_ins.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/git/objects.h"
#include "common/git/refs.h"
#include "common/paths/git_credentials.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/tree.h"
#include "launcher/draft/secrets.h"

#include <stdlib.h>
#include <string.h>

enum { DEPTH_MAX = 64 };

typedef struct {
    sb_survey *survey; // its tree's memory lasts as long as any run that shares it
    const sb_site *site;
    bool policy_hides; // then a path without a verdict may be another name of what the policy hides
    parent_cursor workspace;
    size_t size; // of the block so far
} chooser;

// One repository's HEAD, and its trees on the way to the last directory.
typedef struct {
    const survey_dir *top;
    git_reader reader;
    git_id root;
    const survey_dir *dirs[DEPTH_MAX];
    sb_buffer trees[DEPTH_MAX];
} head_trees;

static void add(chooser *self, stand_in each)
{
    sb_arena *arena = &self->survey->tree->arena;
    size_t size = each.content.size + strlen(each.path) + 32;
    if (each.content.size > SB_STAND_IN_MAX || self->size + size > SB_STAND_INS_MAX)
        return;
    self->size += size;
    each.content.data = arena_copy(arena, each.content.data, each.content.size);
    SB_PUSH(arena, &self->survey->stand_ins, each);
}

static bool load_real(chooser *self, const char *path, os_status *status, sb_buffer *content)
{
    os_dir parent;
    return !cursor_status(&self->workspace, path, &parent, status) && status->kind == OS_FILE &&
           !content_load(parent, path_name(path), SB_STAND_IN_MAX, content);
}

// Git cannot work without its configuration, so a run gets it without the credentials.
static void add_config(chooser *self, const char *path)
{
    SB_SCOPED_BUFFER config = {0}, clean = {0};
    os_status status;
    if (!load_real(self, path, &status, &config))
        return;
    git_credentials_remove(buffer_bytes(&config), &clean);
    if (clean.size != config.size)
        add(self, (stand_in){path, OS_FILE, status.mode, buffer_bytes(&clean)});
}

// The index knows such a file by the size that it has with its carriage returns.
static bool is_checked_out_with_crlf(sb_bytes real, sb_bytes blob)
{
    size_t at = 0;
    for (size_t i = 0; i < blob.size; i++, at++) {
        if (blob.data[i] == '\n' && (at == real.size || real.data[at++] != '\r'))
            return false;
        if (at == real.size || real.data[at] != blob.data[i])
            return false;
    }
    return at == real.size;
}

static void add_blob(chooser *self, git_reader *reader, const char *path, const git_tree_entry *entry)
{
    SB_SCOPED_BUFFER blob = {0}, real = {0};
    os_status status = {OS_ABSENT};
    if (!git_object_read(reader, entry->id, GIT_BLOB, &blob))
        return;
    if ((entry->mode & GIT_MODE_TYPE) == GIT_MODE_LINK) {
        if (blob.size && blob.size < SB_WORDS_MAX && strlen(buffer_text(&blob)) == blob.size)
            add(self, (stand_in){path, OS_SYMLINK, 0777, buffer_bytes(&blob)});
        return;
    }
    bool converted = load_real(self, path, &status, &real) &&
                     is_checked_out_with_crlf(buffer_bytes(&real), buffer_bytes(&blob));
    bool same_mode = status.kind == OS_FILE && (status.mode & 0100) == (entry->mode & 0100);
    uint32_t mode = same_mode ? status.mode & 0777 : entry->mode & 0100 ? 0755 : 0644;
    add(self, (stand_in){path, OS_FILE, mode, buffer_bytes(converted ? &real : &blob)});
}

static bool may_have_stand_in(const chooser *self, const listed_entry *entry)
{
    return !(entry->verdict & (RULE_BARRED | RULE_IN_GIT)) && entry->kind != OS_SPECIAL &&
           (entry->verdict & RULE_SECRET || !self->policy_hides || entry->verdict & RULE_SUSPECT);
}

static void add_from_tree(chooser *self, git_reader *reader, const survey_dir *dir, sb_bytes tree,
                          size_t id_size, int depth)
{
    sb_arena *arena = &self->survey->tree->arena;
    for (git_tree_entry entry; git_tree_next(&tree, id_size, &entry) && git_spend(reader, 64);) {
        const listed_entry *real = survey_find(dir, entry.name);
        if (!real || !(dir->covered || survey_hides(dir, real)) || !may_have_stand_in(self, real))
            continue;
        const char *path = path_join(arena, secrets_path_of(arena, dir), entry.name);
        const survey_dir *inner = survey_child(dir, real);
        uint32_t type = entry.mode & GIT_MODE_TYPE;
        SB_SCOPED_BUFFER content = {0};
        if (!inner && (type == GIT_MODE_FILE || type == GIT_MODE_LINK)) {
            add_blob(self, reader, path, &entry);
        } else if (inner && !inner->listing->unreadable && type == GIT_MODE_TREE && depth < DEPTH_MAX &&
                   git_object_read(reader, entry.id, GIT_TREE, &content)) {
            size_t count = self->survey->stand_ins.count;
            add(self, (stand_in){path, OS_DIRECTORY, inner->listing->mode});
            if (self->survey->stand_ins.count > count)
                add_from_tree(self, reader, inner, buffer_bytes(&content), id_size, depth + 1);
        }
    }
}

static void head_release(head_trees *head)
{
    git_reader_release(&head->reader);
    for (size_t i = 0; i < DEPTH_MAX; i++)
        buffer_release(&head->trees[i]);
}

// All the repositories share one bound on the work.
static void head_open(const chooser *self, const survey_dir *top, head_trees *head)
{
    uint64_t spent = head->reader.spent;
    head_release(head);
    *head = (head_trees){top, {{self->site->workspace}, .spent = spent}};
    git_reader *reader = &head->reader;
    survey_dir *dir;
    git_commit commit;
    if (!git_locate(reader, self->site, secrets_path_of(&reader->arena, top)))
        return;
    // History that the run cannot read is no reason to show it anything.
    const listed_entry *objects =
        survey_locate(self->survey, path_join(&reader->arena, reader->common, "objects"), &dir);
    if (objects && !survey_hides(dir, objects) &&
        git_commit_read(reader, git_ref_read(reader, "HEAD"), &commit))
        head->root = commit.tree;
}

static git_id find_subtree(git_reader *reader, sb_bytes tree, size_t id_size, const char *name)
{
    git_tree_entry entry;
    for (bool allowed = git_spend(reader, tree.size); allowed && git_tree_next(&tree, id_size, &entry);)
        if (text_equal(entry.name, name) && (entry.mode & GIT_MODE_TYPE) == GIT_MODE_TREE)
            return entry.id;
    return (git_id){0};
}

// Empty if HEAD has no such directory.
static sb_bytes tree_of(head_trees *head, const survey_dir *dir, size_t depth)
{
    if (head->dirs[depth] == dir)
        return buffer_bytes(&head->trees[depth]);
    git_id id = head->root;
    if (depth) {
        const sb_listing *siblings = dir->parent->listing;
        id = find_subtree(&head->reader, tree_of(head, dir->parent, depth - 1), id.size,
                          listing_name(siblings, &siblings->entries[dir - dir->parent->children]));
    }
    head->dirs[depth] = dir;
    if (!git_object_read(&head->reader, id, GIT_TREE, &head->trees[depth]))
        buffer_release(&head->trees[depth]);
    return buffer_bytes(&head->trees[depth]);
}

static void add_tracked(chooser *self, head_trees *head, const survey_dir *dir)
{
    const survey_dir *top = dir;
    size_t depth = 0;
    for (; top && !survey_find(top, GIT_DIR); depth++)
        top = top->parent;
    if (!top || depth >= DEPTH_MAX)
        return;
    if (head->top != top)
        head_open(self, top, head);
    if (head->root.size)
        add_from_tree(self, &head->reader, dir, tree_of(head, dir, depth), head->root.size, 0);
}

static void choose_in(chooser *self, head_trees *head, const survey_dir *dir)
{
    sb_arena *arena = &self->survey->tree->arena;
    bool may_be_tracked = false;
    for (size_t i = 0; i < dir->listing->count; i++) {
        const listed_entry *entry = &dir->listing->entries[i];
        if (dir->hidden[i] && listing_is_git_config(entry) &&
            !strstr(listing_name(dir->listing, entry), ".lock"))
            add_config(self,
                       path_join(arena, secrets_path_of(arena, dir), listing_name(dir->listing, entry)));
        may_be_tracked |= dir->hidden[i] && may_have_stand_in(self, entry);
    }
    if (may_be_tracked)
        add_tracked(self, head, dir);
}

static int in_tree_order(const void *a, const void *b)
{
    return path_compare(((const stand_in *)a)->path, ((const stand_in *)b)->path);
}

// A damaged tree may name an entry twice.
static void pack(sb_survey *survey)
{
    SB_SCOPED_BUFFER block = {0};
    size_t kept = 0;
    qsort(survey->stand_ins.items, survey->stand_ins.count, sizeof(stand_in), in_tree_order);
    SB_EACH(each, survey->stand_ins) {
        if (kept && in_tree_order(&survey->stand_ins.items[kept - 1], each) == 0)
            continue;
        stand_ins_add(&block, each);
        survey->stand_ins.items[kept++] = *each;
    }
    survey->stand_ins.count = kept;
    survey->stand_in_block = (sb_bytes){arena_copy(&survey->tree->arena, block.data, block.size), block.size};
}

void stand_ins_choose(sb_survey *survey, const sb_site *site, const sb_rules *rules)
{
    if (!survey->hidden.count || survey->stand_ins_chosen)
        return;
    survey->stand_ins_chosen = true;
    chooser self = {survey, site, rules->barred.count > 0, cursor_at(site->workspace)};
    head_trees head = {0};
    SB_EACH(dir, survey->dirs)
        if ((*dir)->hidden && !(*dir)->covered)
            choose_in(&self, &head, *dir);
    head_release(&head);
    cursor_release(&self.workspace);
    if (survey->stand_ins.count)
        pack(survey);
}

const stand_in *stand_ins_find(const sb_survey *survey, const char *path)
{
    return survey->stand_ins.count ? bsearch(&(stand_in){path}, survey->stand_ins.items,
                                             survey->stand_ins.count, sizeof(stand_in), in_tree_order)
                                   : NULL;
}

sb_file_state stand_in_state(sb_arena *arena, const stand_in *shown)
{
    sb_digest digest = digest_pair(shown->content, bytes_of(""));
    sb_file_state state = {shown->kind, shown->mode, shown->content.size, 1, .target = ""};
    if (shown->kind == OS_SYMLINK)
        state.target = arena_text(arena, (const char *)shown->content.data);
    else
        state.digest = (sb_bytes){arena_copy(arena, digest.bytes, digest.size), digest.size};
    return state;
}

sb_error stand_in_is_unchanged(const stand_in *shown, os_dir dir, const sb_file_state *after, bool *same)
{
    SB_SCOPED_BUFFER content = {0};
    *same = after->kind == shown->kind && after->mode == shown->mode && after->size == shown->content.size;
    if (*same && after->kind == OS_FILE)
        SB_TRY(content_load(dir, path_name(shown->path), SB_STAND_IN_MAX, &content));
    *same = *same && bytes_equal(shown->content,
                                 after->kind == OS_FILE ? buffer_bytes(&content) : bytes_of(after->target));
    return SB_OK;
}

sb_texts stand_ins_hide_locks(sb_arena *arena, const sb_survey *survey)
{
    sb_texts hidden = {survey->hidden.items, survey->hidden.count};
    SB_EACH(each, survey->stand_ins) {
        const char *lock = git_is_config(each->path) ? arena_format(arena, "%s.lock", each->path) : NULL;
        if (lock && !texts_include(survey->hidden, lock))
            SB_PUSH(arena, &hidden, lock);
    }
    return hidden;
}

bool stand_ins_hide_lock(const sb_survey *survey, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    const char *locked = git_is_lock(path) ? arena_copy(&arena, path, strlen(path) - strlen(".lock")) : "";
    return git_is_config(locked) && stand_ins_find(survey, locked);
}
