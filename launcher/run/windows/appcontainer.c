// A fresh AppContainer for each run. What is costly to grant and outlasts the run, the kept copy and the
// toolchains, is granted to capabilities instead, once, and the container is given those.
#include "launcher/run/windows/confinement.h"

#include "common/paths/path.h"
#include "common/store/draft.h"
#include "launcher/run/windows/exposure.h"
#include "launcher/run/windows/private.h"
#include "launcher/run/windows/token.h"
#include "launcher/run/windows/toolchains.h"
#include "launcher/windows/access.h"
#include "launcher/windows/drive.h"
#include "launcher/windows/mutex.h"
#include "launcher/windows/profile.h"
#include "launcher/windows/view.h"

typedef struct {
    sb_arena *arena;
    const sb_site *site;
    const sb_view_plan *plan;
    sb_confinement *confinement;
    os_dir state;
    PSID package;
    SB_LIST(SID_AND_ATTRIBUTES) capabilities;
} builder;

sb_error confinement_check_system(void)
{
    return profile_check_system();
}

static void add_capability(builder *self, PSID sid)
{
    SB_PUSH(self->arena, &self->capabilities, (SID_AND_ATTRIBUTES){sid, SE_GROUP_ENABLED});
}

static SB_RESULT create_profile(builder *self)
{
    sb_confinement *confinement = self->confinement;
    confinement->profile = arena_format(self->arena, PROFILE_PREFIX "%s", id_new(self->arena));
    SB_TRY(lease_begin(self->state, self->plan->run_id, &confinement->lease));
    SB_TRY(lease_add(&confinement->lease, (sb_lease_item){LEASED_PROFILE, confinement->profile}));
    SB_TRY(lease_flush(&confinement->lease));
    return profile_create(self->arena, confinement->profile, &self->package);
}

// The drafter has admitted runs to each directory that it made. A run may have made others.
static SB_RESULT grant_view(builder *self)
{
    const char *view = self->plan->copy;
    PSID sid = view_capability(self->arena, view);
    add_capability(self, sid);
    SB_EACH(path, self->plan->read_only)
        SB_TRY(view_admit(view, path_join(self->arena, view, *path), true));
    SB_TRY(view_admit(view, view, false));
    return access_give(&(access_grant){path_parent(self->arena, view), sid, ACCESS_TO_READ});
}

// These go with the draft's scratch directory, and so need no lease.
static SB_RESULT grant_private(builder *self, const char *scratch)
{
    const access_grant grants[] = {
        {scratch, self->package, ACCESS_TO_READ},
        {path_join(self->arena, scratch, PRIVATE_TOOLS), self->package, ACCESS_TO_READ, ACCESS_TO_READ},
        {path_join(self->arena, scratch, DRAFT_CACHES), self->package, ACCESS_TO_FILL, ACCESS_TO_CHANGE}};
    for (size_t i = 0; i < SB_COUNT(grants); i++)
        SB_TRY(access_give(&grants[i]));
    return SB_OK;
}

// A toolchain that cannot be had is no reason to refuse a command that may not need it.
static void grant_toolchains(builder *self, sb_texts hidden)
{
    sb_confinement *confinement = self->confinement;
    SB_EACH(path, self->plan->toolchains) {
        granted_toolchain granted = {0};
        sb_error error = toolchain_grant(self->arena, self->site, self->state, *path, hidden, &granted);
        if (error) {
            SB_PUSH(
                self->arena, &confinement->notes,
                arena_format(self->arena, "the run could not use %.1024s: %.2048s", *path, error->message));
            continue;
        }
        if (granted.capability)
            add_capability(self, granted.capability);
        if (granted.path != *path)
            SB_PUSH(self->arena, &confinement->aliases, (path_alias){*path, granted.path});
        SB_PUSH(self->arena, &confinement->places, granted.path);
    }
}

static SB_RESULT expose(builder *self, const char *path, sb_texts hidden)
{
    sb_lease *lease = &self->confinement->lease;
    exposure_list parts = {0};
    SB_PUSH(self->arena, &self->confinement->places, path);
    SB_TRY(exposure_plan(self->arena, self->site, path, hidden, &parts));
    sb_bytes sid = {self->package, GetLengthSid(self->package)};
    SB_EACH(part, parts)
        SB_TRY(
            lease_add(lease, (sb_lease_item){part->tree ? LEASED_TREE : LEASED_ENTRY, "", part->path, sid}));
    SB_TRY(parts.count ? lease_flush(lease) : SB_OK);
    sb_error error = exposure_grant(parts, self->package);
    return error_is(error, SB_PERMISSION)
               ? error_remedy(error,
                              "Only what you own can be exposed. Expose a copy, or have an administrator "
                              "let ALL APPLICATION PACKAGES read it.")
               : error;
}

static SB_RESULT add_drive(builder *self, const char *directory, const char **root)
{
    SCOPED_MUTEX mutex = NULL;
    const char *drive;
    SB_TRY(drive_take_mutex(&mutex));
    SB_TRY(drive_find_free(self->arena, &drive));
    SB_TRY(lease_add(&self->confinement->lease, (sb_lease_item){LEASED_DRIVE, drive, directory}));
    *root = arena_format(self->arena, "%s/", drive);
    SB_PUSH(self->arena, &self->confinement->places, *root);
    return drive_define(drive, directory);
}

static SB_RESULT build(builder *self, const char *scratch)
{
    sb_confinement *confinement = self->confinement;
    const char *root;
    sb_texts hidden = {0};
    SB_TRY(exposure_find_hidden(self->arena, self->site, self->plan, &hidden));
    sb_ignore(leases_sweep(self->state, false, NULL, NULL));
    SB_TRY(create_profile(self));
    SB_TRY(grant_view(self));
    SB_TRY(grant_private(self, scratch));
    grant_toolchains(self, hidden);
    SB_EACH(path, self->plan->host_exposed)
        SB_TRY(expose(self, site_resolve(self->arena, *path), hidden));
    SB_TRY(add_drive(self, path_parent(self->arena, self->plan->copy), &root));
    confinement->view = path_join(self->arena, root, path_name(self->plan->copy));
    return add_drive(self, scratch, &confinement->scratch);
}

static sb_isolation describe(sb_arena *arena)
{
    sb_isolation isolation = {.network = "none"};
    SB_PUSH(arena, &isolation.namespaces, "appcontainer");
    SB_PUSH(arena, &isolation.namespaces, "job");
    SB_PUSH(arena, &isolation.hard_limits, "memoryBytes");
    SB_PUSH(arena, &isolation.hard_limits, "processes");
    return isolation;
}

sb_error confinement_open(sb_arena *arena, const sb_site *site, const sb_view_plan *plan, const char *scratch,
                          sb_confinement *confinement)
{
    OS_SCOPED os_dir state = OS_NONE;
    SB_TRY(os_open_root(site->state_path, &state));
    builder self = {arena, site, plan, confinement, state};
    SB_TRY(build(&self, scratch));
    confinement->isolation = describe(arena);
    confinement->capabilities = SB_NEW(arena, SECURITY_CAPABILITIES, 1);
    *confinement->capabilities =
        (SECURITY_CAPABILITIES){self.package, self.capabilities.items, (DWORD)self.capabilities.count};
    return SB_OK;
}

sb_error confinement_check(const sb_confinement *confinement, HANDLE process, const sb_job *job)
{
    SB_TRY(token_check(process, confinement->capabilities));
    return job_check_limits(job);
}
