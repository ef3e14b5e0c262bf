// A change set is refused by name, or is undamaged and names only places inside the workspace.
#include "common/paths/path.h"
#include "common/store/change_set.h"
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
    errors_release();
    return 0;
}
