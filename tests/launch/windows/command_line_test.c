#include "launcher/run/windows/command_line.h"
#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(command_line);

#define SHELL "C:\\Windows\\cmd.exe"
#define LINE_OF(program, ...) line_of(program, TEXTS_OF("as typed", __VA_ARGS__))

static const char *line_of(const char *program, sb_texts argv)
{
    sb_command_line command;
    ASSERT_OK(command_compose(&fixture_arena, program, argv, SHELL, &command));
    return command.line;
}

Test(command_line, a_script_for_cmd_is_not_quoted_again)
{
    cr_assert_str_eq(LINE_OF("C:/w/CMD.exe", "/d", "/C", "echo \"a b\" & dir"),
                     "\"C:\\w\\CMD.exe\" /d /s /C \"echo \"a b\" & dir\"");
    cr_assert_str_eq(LINE_OF("C:/w/cmd.exe", "/c", "type", "a b.txt"),
                     "\"C:\\w\\cmd.exe\" /s /c \"type \"a b.txt\"\"");
}

Test(command_line, words_for_a_batch_file_stay_text)
{
    cr_assert_str_eq(LINE_OF("C:/a b/npm.cmd", "test", "x&y", "\"&calc", "%PATH%", "a b\\", ""),
                     "\"" SHELL "\" /d /e:on /v:off /s /c \"\"C:\\a b\\npm.cmd\" test \"x&y\" \"\"\"&calc\" "
                     "\"%%cd:~,%PATH%%cd:~,%\" \"a b\\\\\" \"\"\"");
    sb_command_line command;
    ASSERT_FAILS_SAYING(
        SB_USAGE, "line break",
        command_compose(&fixture_arena, "C:/a.bat", TEXTS_OF("a", "x\ncalc"), SHELL, &command));
}

Test(command_line, one_that_is_too_long_is_refused)
{
    sb_command_line command;
    sb_texts argv = TEXTS_OF("a", fixture_repeat("x", 9000));
    ASSERT_OK(command_compose(&fixture_arena, "C:/a.exe", argv, SHELL, &command));
    ASSERT_FAILS_SAYING(SB_USAGE, "8191", command_compose(&fixture_arena, "C:/a.cmd", argv, SHELL, &command));
    argv.items[1] = fixture_repeat("x", 33000);
    ASSERT_FAILS_SAYING(SB_USAGE, "32766",
                        command_compose(&fixture_arena, "C:/a.exe", argv, SHELL, &command));
}

Test(command_line, a_bare_name_is_found_on_path_alone)
{
    fixture_write("here/npm.exe", "");
    fixture_write("bin/npm", "#!/bin/sh");
    fixture_write("bin/npm.cmd", "");
    const char *here = fixture_absolute("here");
    sb_texts variables =
        TEXTS_OF(arena_format(&fixture_arena, "PATH=.;here;\"%s\"", fixture_absolute("bin")));
    cr_assert_str_eq(command_find(&fixture_arena, "npm", here, variables), fixture_absolute("bin/npm.cmd"));
    cr_assert_str_eq(command_find(&fixture_arena, "./npm", here, variables),
                     fixture_absolute("here/npm.exe"));
    cr_assert_null(command_find(&fixture_arena, "missing", here, variables));
}
