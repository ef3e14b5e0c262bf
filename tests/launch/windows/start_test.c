// Nothing runs until it is known to be confined, and whatever fails, nothing is left.
#include "common/base/text.h"
#include "launcher/windows/environment.h"
#include "tests/launch/windows/rig.h"

RIG_SUITE(start);

static void assert_in_order(sb_texts expected)
{
    size_t found = 0;
    SB_EACH(call, fake.calls)
        found += found < expected.count && text_equal(*call, expected.items[found]);
    cr_assert_eq(found, expected.count, "only the first %zu came in order", found);
}

Test(start, is_suspended_then_checked_then_resumed)
{
    ASSERT_OK(rig_start());
    assert_in_order(TEXTS_OF("SetInformationJobObject", "CreateAppContainerProfile", "CreateProcess",
                             "ReadContainerSid", "ReadJobLimits", "IsProcessInJob", "ResumeThread"));
    cr_assert_str_eq(fake.calls.items[fake.calls.count - 1], "ResumeThread");
    cr_assert(fake.flags & CREATE_SUSPENDED && fake.resumed && fake.job == rig.launch.job.handle);
    cr_assert(EqualSid(fake.capabilities.AppContainerSid, fake.package));

    fake.calls.count = 0;
    ASSERT_OK(rig_stop());
    assert_in_order(TEXTS_OF("TerminateJobObject", "AwaitProcess", "CountJobProcesses", "RemoveDosDevice",
                             "SetNamedSecurityInfo", "DeleteAppContainerProfile"));
    rig_assert_nothing_is_left();
}

Test(start, has_its_limits_and_only_its_streams)
{
    ASSERT_OK(rig_start());
    cr_assert_eq(fake.limits.BasicLimitInformation.ActiveProcessLimit, 32 + 1);
    cr_assert_eq(fake.limits.JobMemoryLimit, SB_GIB);
    cr_assert(fake.desktop_limits & JOB_OBJECT_UILIMIT_READCLIPBOARD);
    cr_assert_eq(fake.inherited.count, 3);
    cr_assert_arr_eq(fake.inherited.items, rig.streams.inside, sizeof rig.streams.inside);
    // Each of Windows' own capabilities, such as those for the network, has a shorter SID or another name.
    cr_assert_eq(fake.capabilities.CapabilityCount, 1);
    cr_assert_eq(*GetSidSubAuthorityCount(fake.capabilities.Capabilities[0].Sid), 10);
    ASSERT_OK(rig_stop());

    rig.streams.inside[2] = rig.streams.inside[1];
    ASSERT_OK(rig_start());
    cr_assert_eq(fake.inherited.count, 2);
    ASSERT_OK(rig_stop());
}

Test(start, sees_only_its_own_drives)
{
    SB_PUSH(&fixture_arena, &fake.drives, (fake_pair){"Z:", "someone else's"});
    fixture_mkdir("project/bin");
    SB_PUSH(&fixture_arena, &rig.plan.environment,
            arena_format(&fixture_arena, "PATH=%s", fixture_absolute("project/bin")));
    SB_PUSH(&fixture_arena, &rig.plan.environment, "temp=C:\\the host's");
    ASSERT_OK(rig_start());
    cr_assert_str_eq(fake.directory, "Y:\\project\\src");
    cr_assert_str_eq(fake.desktop, "winsta0\\default");
    cr_assert_str_eq(environment_find(fake.variables, "Path"), "Y:\\project\\bin");
    cr_assert_str_eq(environment_find(fake.variables, "TEMP"), "X:\\caches\\temp");
    sb_texts needed = TEXTS_OF("SystemDrive", "SystemRoot", "TMP", "LOCALAPPDATA");
    SB_EACH(name, needed)
        cr_assert(*environment_find(fake.variables, *name), "%s is missing", *name);
    for (size_t i = 1; i < fake.variables.count; i++)
        cr_assert_lt(environment_compare(fake.variables.items[i - 1], fake.variables.items[i]), 0);
    ASSERT_OK(rig_stop());
    cr_assert(fake.drives.count == 1 && text_equal(fake.drives.items[0].name, "Z:"));
}

Test(start, each_run_is_another_container)
{
    ASSERT_OK(rig_start());
    const char *first = fake.profiles.items[0];
    ASSERT_OK(rig_stop());
    ASSERT_OK(rig_start());
    cr_assert_str_neq(fake.profiles.items[0], first);
    ASSERT_OK(rig_stop());
}

Test(start, any_failed_call_resumes_nothing_and_leaves_nothing)
{
    ASSERT_OK(rig_start());
    size_t to_start = fake.calls.count;
    ASSERT_OK(rig_stop());
    size_t in_all = fake.calls.count;
    cr_assert_gt(to_start, 40);
    for (size_t call = 1; call <= in_all; call++) {
        fake.files.count = 0; // so that every grant is made again
        fake.failing_call = call;
        sb_error error = rig_start(), unended = rig_stop();
        const char *name = fake.calls.items[call - 1];
        cr_assert_eq(!error, call > to_start, "call %zu, %s", call, name);
        cr_assert_eq(fake.resumed, !error, "call %zu, %s", call, name);
        // What could not be undone is said, and is left to the next sweep.
        fake.failing_call = 0;
        if (rig.result.notes.count)
            ASSERT_OK(leases_sweep(rig.site.state, false, NULL, NULL));
        cr_assert(!error || (!unended && !rig.result.notes.count), "call %zu, %s", call, name);
        rig_assert_nothing_is_left();
    }
}

Test(start, a_call_that_succeeds_wrongly_is_caught)
{
    for (fake.lie = HONEST + 1; fake.lie < LIE_COUNT; fake.lie++) {
        cr_assert(error_is(rig_start(), SB_ISOLATION), "lie %d", fake.lie);
        cr_assert(!fake.resumed, "lie %d", fake.lie);
        ASSERT_OK(rig_stop());
        rig_assert_nothing_is_left();
    }
}

Test(start, a_process_that_does_not_end_is_a_failure)
{
    ASSERT_OK(rig_start());
    fake.failing_always = "AwaitProcess";
    ASSERT_FAILS_SAYING(SB_ISOLATION, "cannot be ended", rig_stop());
}

Test(start, hears_of_a_limit_that_was_reached)
{
    fake.report = JOB_OBJECT_MSG_JOB_MEMORY_LIMIT;
    ASSERT_OK(rig_start());
    ASSERT_OK(rig_stop());
    cr_assert(rig.launch.job.out_of_memory && !rig.launch.job.out_of_processes);
    fake.report = JOB_OBJECT_MSG_ACTIVE_PROCESS_LIMIT;
    ASSERT_OK(rig_start());
    ASSERT_OK(rig_stop());
    cr_assert(!rig.launch.job.out_of_memory && rig.launch.job.out_of_processes);
}

Test(start, is_refused_without_two_free_letters)
{
    for (int letter = 'D'; letter < 'Z'; letter++)
        SB_PUSH(&fixture_arena, &fake.drives,
                (fake_pair){arena_format(&fixture_arena, "%c:", letter), "taken"});
    ASSERT_FAILS_SAYING(SB_BUSY, "drive letter", rig_start());
    ASSERT_OK(rig_stop());
    cr_assert(!fake.resumed && fake.drives.count == 'Z' - 'D' && !fake.profiles.count);
}
