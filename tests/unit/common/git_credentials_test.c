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

Test(git_credentials, an_ordinary_configuration_is_untouched)
{
    expect("[remote \"origin\"]\n\turl = ssh://git@example.org/r\n\turl = git@example.org:r\n"
           "\turl = https://example.org/@scope/r\n[branch \"token\"]\n[user]\n\temail = a@example.org\n",
           NULL);
    expect("", NULL);
}
