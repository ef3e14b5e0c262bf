#include "launcher/run/linux/memory_draft.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/os/system.h"
#include "common/store/draft_limits.h"
#include "common/store/tree.h"
#include "common/store/tree_copy.h"
#include "launcher/layer_marks.h"
#include "launcher/run/linux/overlay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#define INCOMING "incoming"
#define MEASURE_PERIOD (200 * SB_MILLISECOND)

enum { REST_FACTOR = 20, INODES_PER_ENTRY = 4, SPARE_INODES = 4096 };

// Each file's last page counts in full.
static uint64_t room_for(const sb_view_plan *plan)
{
    return plan->draft_bytes + (plan->draft_entries + 1) * (uint64_t)getpagesize();
}

bool memory_draft_suits(const sb_view_plan *plan)
{
    uint64_t most = SB_MIN(SB_MIN(plan->memory_bytes, os_memory() / 2) / 4, SB_GIB);
    return !(plan->copy && *plan->copy) && plan->draft_bytes && plan->draft_bytes < most &&
           plan->draft_entries < most && room_for(plan) <= most;
}

sb_error memory_draft_begin(const sb_view_plan *plan, memory_draft *draft)
{
    SB_SCOPED_ARENA arena = {0};
    *draft = (memory_draft){OS_NONE, OS_NONE};
    if (!plan->draft_bytes || !overlay_can_write_to("."))
        return SB_OK;
    const char *path = overlay_draft_path(&arena, plan);
    os_status content;
    SB_TRY(os_open_root(path, &draft->disk));
    SB_TRY(os_status_at(draft->disk, DRAFT_CONTENT, &content));
    // Directories that only hold a change are no entries, and attributes take room among the inodes.
    const char *options = arena_format(&arena, "mode=700,size=%" PRIu64 ",nr_inodes=%" PRIu64, room_for(plan),
                                       plan->draft_entries * INODES_PER_ENTRY + SPARE_INODES);
    LINUX_TRY(mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, options), "mount", "a tmpfs for the draft");
    SB_TRY(os_open_root(path, &draft->memory));
    SB_TRY(os_make_dir(draft->memory, DRAFT_SCRATCH));
    SB_TRY(os_make_dir(draft->memory, DRAFT_CONTENT));
    LINUX_TRY(fchmodat(draft->memory, DRAFT_CONTENT, content.mode, 0), "set the mode of", "the draft");
    return SB_OK;
}

static sb_policy limits_of(const sb_view_plan *plan)
{
    return (sb_policy){.draft_entries = plan->draft_entries,
                       .draft_bytes = plan->draft_bytes,
                       .file_bytes = plan->file_bytes};
}

// Also with what no name leads to, such as a file that is open and deleted.
static sb_denial check_room(const memory_draft *draft, sb_arena *arena, const sb_view_plan *plan)
{
    struct statfs room;
    if (fstatfs(draft->memory, &room) < 0 || (room.f_bavail && room.f_ffree))
        return (sb_denial){0};
    return room.f_bavail ? limits_passed(arena, "draftEntries", plan->draft_entries)
                         : limits_passed(arena, "draftBytes", plan->draft_bytes);
}

sb_denial memory_draft_check(memory_draft *draft, sb_arena *arena, const sb_view_plan *plan)
{
    int64_t began = os_elapsed();
    if (draft->memory == OS_NONE || began < draft->measure_at)
        return (sb_denial){0};
    draft->verdict = limits_measure_in(
        arena, &(sb_draft){.dir = draft->memory, .header.policy = limits_of(plan)}, OS_NONE, OS_NONE, 0);
    if (!draft->verdict.code)
        draft->verdict = check_room(draft, arena, plan);
    draft->measure_at = os_elapsed() + SB_MAX(MEASURE_PERIOD, (os_elapsed() - began) * REST_FACTOR);
    return draft->verdict;
}

typedef struct {
    sb_arena *arena;
    const sb_view_plan *plan;
    uint64_t bytes;
    sb_denial *verdict;
} saving;

static SB_RESULT copy_marks(void *context, os_dir from, os_dir to, const char *name, const os_status *status)
{
    saving *self = context;
    if (status->kind == OS_DIRECTORY || status->kind == OS_SPECIAL)
        return layer_copy_marks(NULL, from, to, name, status);
    // Hard links and holes took no room in memory.
    self->bytes += status->size;
    // A pack that git only touched is no change. Sealing knows which are, and holds those to the limit.
    if (status->kind == OS_FILE && status->size > self->plan->file_bytes && !text_starts_with(name, "pack-"))
        *self->verdict = limits_passed(self->arena, "fileBytes", self->plan->file_bytes);
    else if (self->bytes > room_for(self->plan))
        *self->verdict = limits_passed(self->arena, "draftBytes", self->plan->draft_bytes);
    return self->verdict->code ? limits_refuse(self->verdict) : SB_OK;
}

// Beside its place, so that a kill never leaves a draft with half of the changes.
static SB_RESULT copy_layer(os_dir from, const char *name, os_dir to, saving *state)
{
    OS_SCOPED os_dir layer = OS_NONE, incoming = OS_NONE;
    os_status root;
    os_entries entries;
    SB_TRY(os_status_at(from, name, &root));
    SB_TRY(os_set_mode_at(from, name, 0700));
    SB_TRY(os_open_beneath(from, name, &layer));
    SB_TRY(os_list(state->arena, layer, &entries));
    SB_TRY(os_make_dir(to, INCOMING));
    SB_TRY(os_open_beneath(to, INCOMING, &incoming));
    SB_EACH(entry, entries)
        SB_TRY(tree_copy(layer, entry->name, incoming, &(copy_hook){state, copy_marks}));
    return os_set_mode(incoming, root.mode);
}

static SB_RESULT copy_to_disk(const memory_draft *draft, saving *state)
{
    OS_SCOPED os_dir from = OS_NONE, to = OS_NONE;
    SB_TRY(copy_layer(draft->memory, DRAFT_CONTENT, draft->disk, state));
    if (*state->plan->git_root) {
        SB_TRY(os_open_beneath(draft->memory, DRAFT_SCRATCH, &from));
        SB_TRY(os_open_beneath(draft->disk, DRAFT_SCRATCH, &to));
        SB_TRY(copy_layer(from, DRAFT_GIT_LAYER, to, state));
        SB_TRY(os_publish_replacing(to, INCOMING, DRAFT_GIT_LAYER));
    }
    return os_publish_replacing(draft->disk, INCOMING, DRAFT_CONTENT);
}

sb_error memory_draft_save(memory_draft *draft, sb_arena *arena, const sb_view_plan *plan)
{
    if (draft->memory == OS_NONE || draft->verdict.code)
        return SB_OK;
    umask(0);
    sb_denial full = check_room(draft, arena, plan);
    draft->measure_at = 0;
    if (full.code && memory_draft_check(draft, arena, plan).code)
        return SB_OK;
    sb_error error = copy_to_disk(draft, &(saving){arena, plan, 0, &draft->verdict});
    return draft->verdict.code ? SB_OK
                               : error_wrap(error, SB_STATE_ROOT, "the run's changes cannot be saved");
}
