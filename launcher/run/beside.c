#include "launcher/run/beside.h"

#include "common/paths/path.h"
#include "common/paths/rules.h"

void credentials_find_beside(sb_arena *arena, sb_texts directories, sb_texts *paths)
{
    if (!directories.count)
        return;
    sb_rules built_in = rules_build(arena, &(sb_policy){0});
    SB_EACH(directory, directories) {
        OS_SCOPED os_dir dir = OS_NONE;
        os_entries entries;
        if (os_open_root(*directory, &dir) || os_list(arena, dir, &entries))
            continue;
        SB_EACH(entry, entries) {
            rule_verdict verdict = rules_step(&built_in, 0, entry->name, entry->kind == OS_DIRECTORY);
            if (verdict & RULE_SECRET || (verdict & RULE_SUSPECT && rules_find_secret(dir, entry->name)))
                SB_PUSH(arena, paths, path_join(arena, *directory, entry->name));
        }
    }
}
