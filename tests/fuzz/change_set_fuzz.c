// A change set is refused by name, or is undamaged and names only places inside the workspace. So is
// each state of one that has checkpoints appended.
#include "common/paths/path.h"
#include "common/store/checkpoints.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stored.h"

#include <string.h>

// Stated apart from path_is_valid, which is on trial here.
static void require_inside(sb_arena *arena, const char *path)
{
    const char *fenced = arena_format(arena, "/%s/", path);
    REQUIRE(!strstr(fenced, "//") && !strstr(fenced, "/./") && !strstr(fenced, "/../"));
    REQUIRE(!strstr(fenced, "/" PATH_RESERVED_PREFIX));
}

static void require_sound(sb_arena *arena, change_list changes)
{
    SB_EACH(change, changes) {
        require_inside(arena, change->path);
        for (const sb_change *earlier = changes.items; earlier < change; earlier++)
            REQUIRE(!path_below(change->path, earlier->path));
        sb_change_info info = change_describe(change);
        REQUIRE(info.kind == OS_FILE || info.kind == OS_DIRECTORY || info.kind == OS_SYMLINK);
    }
}

// The changes are the last word on each path, found the slow way.
static void require_latest(change_list changes, const sb_draft *draft, size_t number)
{
    size_t live = 0;
    for (size_t i = 0; i <= number; i++)
        SB_EACH(change, draft->checkpoints.items[i].altered) {
            bool latest = true;
            for (size_t later = i + 1; later <= number; later++)
                latest = latest && !change_find(draft->checkpoints.items[later].altered, change->path);
            const sb_change *found = change_find(changes, change->path);
            REQUIRE(!latest || (change->leaves ? !found : found && found->path == change->path));
            live += latest && !change->leaves;
        }
    REQUIRE(live == changes.count);
}

static void try_history(sb_arena *arena, const stored_file *file)
{
    sb_draft draft = {.id = "named", .dir = stored_directory()};
    REQUIRE(!error_unless(os_make_dir(draft.dir, DRAFT_VERSIONS), SB_EXISTS));
    sb_error error = checkpoints_read(arena, &draft, true);
    if (error) {
        REQUIRE(error->code == SB_DAMAGED || error->code == SB_NEWER_FORMAT);
        return;
    }
    size_t records = 0;
    for (size_t i = 0; i < draft.checkpoints.count; i++) {
        change_list changes = checkpoint_changes(arena, &draft, i);
        require_sound(arena, changes);
        require_latest(changes, &draft, i);
        change_list effects = checkpoint_effect(arena, &draft, i);
        SB_EACH(effect, effects)
            require_inside(arena, effect->path);
        records += draft.checkpoints.items[i].altered.count + 1;
    }
    REQUIRE(file->raw || records <= file->intact);
    if (draft.checkpoints.count > 1)
        require_latest(draft.changes, &draft, draft.checkpoints.count - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    stored_file file = stored_from(&arena, (sb_bytes){data, size});
    stored_put(stored_directory(), "changes", file.content);
    sb_draft_header header;
    change_list changes = {0};
    sb_error error = change_set_read(&arena, stored_directory(), &header, &changes);
    if (error) {
        REQUIRE(error->code == SB_DAMAGED || error->code == SB_NEWER_FORMAT);
    } else {
        REQUIRE(changes.count == header.info.changes && (file.raw || file.intact == changes.count + 1));
        require_sound(&arena, changes);
    }
    try_history(&arena, &file);
    errors_release();
    return 0;
}
