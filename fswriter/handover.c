#include "fswriter/handover.h"

#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/phases.h"

#include <stdio.h>

// Like the slot's own name, it follows from the plan.
static slot_name aside_of(const sb_operation *op)
{
    slot_name name;
    (void)snprintf(name.text, sizeof name.text, "%.17s.aside", slot_of(op).text);
    return name;
}

sb_error hand_over(os_dir slots, const sb_operation *op, os_dir parent)
{
    const char *name = path_name(op->path);
    slot_name slot = slot_of(op);
    if (os_can_exchange)
        return os_exchange(slots, slot.text, parent, name);
    slot_name aside = aside_of(op);
    SB_TRY(os_publish_no_replace(slots, slot.text, slots, aside.text));
    SB_TRY(os_publish_no_replace(parent, name, slots, slot.text));
    return os_publish_no_replace(slots, aside.text, parent, name);
}

// Nobody has seen it, or it has been taken back, and its source is still whole.
static SB_RESULT drop_staged(os_dir slots, const sb_operation *op, const char *name, bool *dropped)
{
    os_status status;
    SB_TRY(os_status_at(slots, name, &status));
    sb_error error = is_as_planned(&op->to, &status) ? os_remove(slots, name, status.kind) : SB_OK;
    *dropped = !error && is_as_planned(&op->to, &status);
    return error_unless(error, SB_EXISTS);
}

sb_error hand_over_mend(os_dir slots, const sb_operation *op, os_dir parent, bool *mended)
{
    *mended = true;
    if (os_can_exchange || slots == OS_NONE)
        return SB_OK;
    slot_name slot = slot_of(op), aside = aside_of(op);
    os_status waiting, slotted;
    SB_TRY(os_status_at(slots, aside.text, &waiting));
    if (waiting.kind == OS_ABSENT)
        return SB_OK;
    SB_TRY(os_status_at(slots, slot.text, &slotted));
    bool slot_is_free = slotted.kind == OS_ABSENT;
    if (!slot_is_free && parent != OS_NONE) {
        sb_error error = os_publish_no_replace(slots, slot.text, parent, path_name(op->path));
        SB_TRY(error_unless(error_unless(error, SB_EXISTS), SB_NOT_FOUND));
        slot_is_free = !error;
    }
    if (!slot_is_free && state_is_same_inode(&op->to, &waiting))
        return drop_staged(slots, op, aside.text, mended);
    // It was a rollback's hand-over, and the earlier version is the one that has stepped aside.
    if (!slot_is_free)
        SB_TRY(drop_staged(slots, op, slot.text, mended));
    return *mended ? os_publish_no_replace(slots, aside.text, slots, slot.text) : SB_OK;
}
