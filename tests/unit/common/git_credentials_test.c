#include "common/paths/git_credentials.h"

#include <criterion/criterion.h>

static void expect(const char *config, const char *wanted)
{
    SB_SCOPED_BUFFER clean = {0};
    bool found = git_credentials_remove(bytes_of(config), &clean);
    cr_expect_str_eq(buffer_text(&clean), wanted ? wanted : config);
    cr_expect_eq(found, wanted != NULL, "%s", config);
}

Test(git_credentials, users_and_passwords_leave_addresses)
{
    expect("\turl = https://me:p@ss@Example.org/r.git\n", "\turl = https://Example.org/r.git\n");
    expect("\turl = https://token@example.org/r\r\n", "\turl = https://example.org/r\r\n");
    expect("[url \"https://a:b@example.org/\"]\n", "[url \"https://example.org/\"]\n");
    expect("url = ssh://git:pw@example.org/r", "url = ssh://example.org/r");
}

Test(git_credentials, secret_settings_go_whole)
{
    expect("[http]\n\textraHeader = AUTHORIZATION: basic \\\n abc\n\tx = 1\n", "[http]\n\tx = 1\n");
    expect("[sendemail]\n\tsmtpPass = x\n", "[sendemail]\n");
    expect("[github]\n#token=x\n", "[github]\n");
    expect("helper = \"!f() { echo password=x; }; f\"\n", "");
}

Test(git_credentials, a_last_backslash_that_joins_nothing_hides_no_setting)
{
    expect("[a]\n\tdir = C:\\\\\n\ttoken = x\n", "[a]\n\tdir = C:\\\\\n");
    expect("[a]\r\n\tb = 1 # C:\\\r\n\ttoken = x\r\n", "[a]\r\n\tb = 1 # C:\\\r\n");
    expect("[a]\n\ttoken = \"x#\\\r\ny\"\n\tb = 1\n", "[a]\n\tb = 1\n");
}

Test(git_credentials, an_ordinary_configuration_is_untouched)
{
    expect("[remote \"origin\"]\n\turl = ssh://git@example.org/r\n\turl = git@example.org:r\n"
           "\turl = https://example.org/@scope/r\n[branch \"token\"]\n[user]\n\temail = a@example.org\n",
           NULL);
    expect("", NULL);
}
