#include "tests/launch/windows/rig.h"

#include "common/paths/path.h"

launch_rig rig;

void rig_begin(void)
{
    fixture_begin();
    fixture_mkdir("project");
    fixture_mkdir(RIG_VIEW "/src");
    fixture_mkdir(RIG_VIEW "/node_modules");
    fixture_write("sdk/lib/a.txt", "a");
    fixture_write("tools/node/node.exe", "node");
    rig.site = (sb_site){.state_path = fixture_absolute("state"),
                         .workspace_path = fixture_absolute("project"),
                         .state = fixture_open("state")};
    rig.plan = (sb_view_plan){.run_id = RIG_RUN,
                              .workspace_id = "w",
                              .copy = fixture_absolute(RIG_VIEW),
                              .directory = fixture_absolute("project/src"),
                              .git_config = "",
                              .processes = 32,
                              .memory_bytes = SB_GIB};
    SB_PUSH(&fixture_arena, &rig.plan.argv, "cmd");
    SB_PUSH(&fixture_arena, &rig.plan.read_only, "node_modules");
    SB_PUSH(&fixture_arena, &rig.plan.host_exposed, fixture_absolute("sdk"));
    for (size_t i = 0; i < SB_COUNT(rig.streams.inside); i++)
        rig.streams.inside[i] = CreateEventW(NULL, TRUE, FALSE, NULL);
    windows_user_sid();
    fake.armed = true;
}

void rig_end(void)
{
    fake.armed = false;
    fixture_end();
}

sb_error rig_start(void)
{
    static unsigned drafts;
    rig.plan.draft = arena_format(&fixture_arena, "%u", ++drafts);
    fixture_mkdir(arena_format(&fixture_arena, "state/drafts/w/%s/scratch", rig.plan.draft));
    rig.launch = NO_LAUNCH;
    rig.result = (sb_run_result){0};
    fake.calls.count = fake.inherited.count = fake.variables.count = 0;
    fake.resumed = false;
    fake.job = NULL;
    fake.capabilities = (SECURITY_CAPABILITIES){0};
    SB_TRY(launch_prepare(&fixture_arena, &rig.site, &rig.plan, &rig.launch));
    return launch_start(&fixture_arena, &rig.plan, &rig.streams, &rig.launch, &rig.result);
}

sb_error rig_stop(void)
{
    return launch_end(&fixture_arena, &rig.launch, &rig.result);
}

void rig_kill(void)
{
    job_close(&rig.launch.job);
    CloseHandle(rig.launch.process);
    os_close(&rig.launch.confinement.lease.writer.file);
    os_close(&rig.launch.confinement.lease.area);
}

void rig_assert_nothing_is_left(void)
{
    cr_assert(!fake.alive, "the process is alive");
    cr_assert(!fake.profiles.count, "a profile is left");
    cr_assert(!fake.drives.count, "a drive is left");
    cr_assert(!fake.open_handles.count, "a handle is open");
    cr_assert_eq(fixture_status("state/leases/" RIG_RUN).kind, OS_ABSENT, "the lease is left");
    SB_EACH(file, fake.files)
        cr_assert(!fake.package || path_below(rig.site.state_path, file->path) ||
                      !(fake_allowed(file->path, fake.package, false) |
                        fake_allowed(file->path, fake.package, true)),
                  "the container is still named for %s", file->path);
}

ACCESS_MASK rig_allowed(const char *path, bool below)
{
    path = path_is_absolute(path) ? path : fixture_absolute(path);
    ACCESS_MASK mask = fake_allowed(path, fake.capabilities.AppContainerSid, below);
    for (DWORD i = 0; i < fake.capabilities.CapabilityCount; i++)
        mask |= fake_allowed(path, fake.capabilities.Capabilities[i].Sid, below);
    return mask;
}
