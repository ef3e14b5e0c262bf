// How both sides of a run tell a toolchain's installation from any other directory with a `bin`.
#pragma once

#include "common/base/text.h"
#include "common/os/dir.h"
#include "common/paths/path.h"

// The directory that the programs in this one need, which may be just itself.
static inline const char *installation_of(sb_arena *arena, const char *directory)
{
    static const char *const marks[] = {
        "pyvenv.cfg", "conda-meta", "lib/node_modules", "pkg/tool", "lib/jvm.cfg", "lib/rustlib", "Cellar"};
    const char *name = path_name(directory), *parent = path_parent(arena, directory);
    if (text_equal(name, ".bin") && text_equal(path_name(parent), "node_modules"))
        return parent;
    // ~/.local is a prefix by convention, and holds every program's data too.
    bool may_be_prefix = text_equal(name, "bin") && !text_equal(path_name(parent), ".local");
    for (size_t i = 0; may_be_prefix && i < SB_COUNT(marks); i++) {
        os_status status;
        if (!os_status_at(OS_NONE, path_join(arena, parent, marks[i]), &status) && status.kind != OS_ABSENT)
            return parent;
    }
    return directory;
}
