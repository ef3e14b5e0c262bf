#include "common/os/attributes.h"

#include "tests/unit/support/fixture.h"

#include <errno.h>
#include <sys/xattr.h>

FIXTURE_SUITE(os_attributes);

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"

// As the kernel stores u::r,u:7:r,g::r,m::r,o::-
#define READ_ONLY_ACL                                                                        \
    LITERAL_BYTES("\2\0\0\0\1\0\4\0\377\377\377\377\2\0\4\0\7\0\0\0\4\0\4\0\377\377\377\377" \
                  "\20\0\4\0\377\377\377\377\40\0\0\0\377\377\377\377")

static void set(const char *path, const char *name, sb_bytes value)
{
    int result = setxattr(path, name, value.data, value.size, 0);
    if (result < 0 && errno == EOPNOTSUPP)
        cr_skip_test("the temporary directory's file system has no %s", name);
    cr_assert_eq(result, 0);
}

static bool has(const char *path, const char *name, sb_bytes value)
{
    uint8_t found[256];
    ssize_t size = getxattr(path, name, found, sizeof found);
    return size >= 0 && bytes_equal((sb_bytes){found, (size_t)size}, value);
}

Test(os_attributes, a_read_only_acl_does_not_keep_other_attributes_out)
{
    fixture_drop_root();
    fixture_write("from", "");
    fixture_write("to", "");
    set("from", "user.note", LITERAL_BYTES("a\0b"));
    set("from", "user.empty", bytes_of(""));
    set("from", ACCESS_ACL, READ_ONLY_ACL);
    ASSERT_OK(os_copy_attributes(fixture_open("from"), fixture_open("to")));
    cr_expect(has("to", "user.note", LITERAL_BYTES("a\0b")) && has("to", "user.empty", bytes_of("")));
    cr_expect(has("to", ACCESS_ACL, READ_ONLY_ACL));
}

Test(os_attributes, clearing_drops_attributes_and_the_acl)
{
    fixture_write("file", "");
    set("file", "user.note", bytes_of("x"));
    set("file", ACCESS_ACL, READ_ONLY_ACL);
    ASSERT_OK(os_set_mode_at(fixture_dir, "file", 0600));
    ASSERT_OK(os_clear_attributes(fixture_open("file")));
    cr_expect_eq(getxattr("file", "user.note", NULL, 0), -1);
    cr_expect_eq(getxattr("file", ACCESS_ACL, NULL, 0), -1);
}

Test(os_attributes, a_default_acl_reaches_entries_made_elsewhere)
{
    os_legacy legacy;
    fixture_mkdir("parent");
    fixture_mkdir("directory");
    fixture_write("file", "");
    set("parent", DEFAULT_ACL, READ_ONLY_ACL);
    ASSERT_OK(os_read_legacy(&fixture_arena, fixture_open("parent"), &legacy));
    ASSERT_OK(os_apply_legacy(&legacy, fixture_open("file"), OS_FILE));
    ASSERT_OK(os_apply_legacy(&legacy, fixture_open("directory"), OS_DIRECTORY));
    cr_expect(has("file", ACCESS_ACL, READ_ONLY_ACL));
    cr_expect(has("directory", ACCESS_ACL, READ_ONLY_ACL) && has("directory", DEFAULT_ACL, READ_ONLY_ACL));
}
