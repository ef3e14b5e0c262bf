#include "launcher/draft/git/copied_root.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/copies.h"
#include "common/store/tree.h"
#include "launcher/draft/copy/copy.h"

// Relative, since the view's path differs from one back end to the next.
static const char *pointer_of(sb_arena *arena, const sb_site *site)
{
    return arena_format(arena, GIT_POINTER "../" COPY_GIT_ROOT "%s\n",
                        site->git_root.own + sizeof GIT_DIR - 1);
}

// A submodule's core.worktree leads to the real workspace. Git ignores it where there is a `commondir`.
static bool needs_commondir(const sb_site *site)
{
    return text_equal(site->git_root.own, GIT_DIR);
}

static SB_RESULT add_file(os_dir dir, const char *name, const char *text)
{
    return stand_in_place(dir, &(stand_in){name, OS_FILE, 0644, bytes_of(text)});
}

// The caller may have no right to write to either directory.
static SB_RESULT open_up(const sb_copy *copy, os_dir parent, const char *name, uint32_t *view_mode,
                         os_dir *root)
{
    os_status view, status;
    SB_TRY(os_status_of(copy->view, &view));
    *view_mode = view.mode;
    SB_TRY(os_set_mode(copy->view, view.mode | 0700));
    SB_TRY(os_status_at(parent, name, &status));
    if (status.kind != OS_DIRECTORY)
        return error_new(SB_DAMAGED, "the run's copy of the repository is gone");
    SB_TRY(os_set_mode_at(parent, name, status.mode | 0700));
    return os_open_beneath(parent, name, root);
}

sb_error copied_root_move_aside(const sb_site *site, open_run *run)
{
    const sb_copy *copy = run->copy;
    OS_SCOPED os_dir root = OS_NONE;
    uint32_t mode;
    SB_TRY(open_up(copy, copy->view, GIT_DIR, &mode, &root));
    if (needs_commondir(site))
        SB_TRY(add_file(root, "commondir", ".\n"));
    os_close(&root);
    SB_TRY(os_publish_no_replace(copy->view, GIT_DIR, copy->dir, COPY_GIT_ROOT));
    run->git_root_is_aside = true;
    SB_TRY(add_file(copy->view, GIT_DIR, pointer_of(&run->arena, site)));
    return os_set_mode(copy->view, mode);
}

sb_error copied_root_move_back(const sb_site *site, open_run *run)
{
    const sb_copy *copy = run->copy;
    OS_SCOPED os_dir root = OS_NONE;
    SB_SCOPED_BUFFER pointer = {0};
    os_status real;
    uint32_t mode;
    if (!run->git_root_is_aside)
        return SB_OK;
    SB_TRY(open_up(copy, copy->dir, COPY_GIT_ROOT, &mode, &root));
    if (needs_commondir(site))
        SB_TRY(tree_remove(root, "commondir"));
    os_close(&root);
    run->git_file_skipped = content_load(copy->view, GIT_DIR, SB_WORDS_MAX, &pointer) ||
                            !text_equal(buffer_text(&pointer), pointer_of(&run->arena, site));
    SB_TRY(tree_remove(copy->view, GIT_DIR));
    SB_TRY(os_publish_no_replace(copy->dir, COPY_GIT_ROOT, copy->view, GIT_DIR));
    SB_TRY(os_status_of(site->git_root.dir, &real));
    SB_TRY(os_set_mode_at(copy->view, GIT_DIR, real.mode));
    return os_set_mode(copy->view, mode);
}
