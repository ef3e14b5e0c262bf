#include "fswriter/nests.h"

#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/phases.h"

#include <string.h>

void nests_find(sb_pass *pass)
{
    const pass_entry *top = NULL;
    SB_EACH(entry, pass->entries) {
        bool is_new = operation_swaps(&entry->op) && entry->op.from.kind == OS_ABSENT;
        bool is_inside = top && path_below(top->op.path, entry->op.path);
        entry->nest = is_new && is_inside ? top : NULL;
        if (!is_inside)
            top = is_new && entry->op.to.kind == OS_DIRECTORY ? entry : NULL;
    }
}

sb_error nests_locate(const sb_pass *pass, parent_cursor *cursor, const pass_entry *entry,
                      staged_place *place)
{
    if (!entry->nest) {
        *place = (staged_place){slots_of(pass, &entry->op), place->slot.text, slot_of(&entry->op)};
        return SB_OK;
    }
    SB_SCOPED_BUFFER path = {0};
    buffer_add_text(&path, slot_of(&entry->nest->op).text);
    buffer_add_text(&path, entry->op.path + strlen(entry->nest->op.path));
    place->name = path_name(entry->op.path);
    return cursor_parent(cursor, buffer_text(&path), &place->dir);
}

static SB_RESULT look_in_nest(const sb_pass *pass, parent_cursor *cursor, const pass_entry *entry,
                              staged_place *place, os_status *status)
{
    *status = (os_status){OS_ABSENT};
    if (!entry->nest || pass->slots == OS_NONE)
        return SB_OK;
    sb_error error = nests_locate(pass, cursor, entry, place);
    return error ? error_unless(error, SB_NOT_FOUND) : os_status_at(place->dir, place->name, status);
}

sb_error nests_hold(const sb_pass *pass, const pass_entry *entry, bool *held)
{
    SCOPED_CURSOR cursor = cursor_at(pass->slots);
    staged_place place;
    os_status status;
    SB_TRY(look_in_nest(pass, &cursor, entry, &place, &status));
    *held = status.kind != OS_ABSENT && state_is_same_inode(&entry->op.to, &status);
    return SB_OK;
}

sb_error nests_empty(const sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->slots);
    for (size_t i = pass->entries.count; i-- > 0;) {
        const pass_entry *entry = &pass->entries.items[i];
        staged_place place;
        os_status status;
        SB_TRY(look_in_nest(pass, &cursor, entry, &place, &status));
        if (status.kind != OS_ABSENT && is_spare(&entry->op.to, &status))
            SB_TRY(error_unless(os_remove(place.dir, place.name, status.kind), SB_EXISTS));
    }
    return SB_OK;
}
