#include "common/os/attributes.h"
#include "common/os/stream.h"
#include "common/os/volume.h"
#include "common/os/windows/native.h"
#include "common/paths/path.h"
#include "common/store/site.h"
#include "common/store/tree.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/windows/ntfs.h"
#include "tests/unit/support/windows/volumes.h"

#include <sddl.h>
#include <string.h>

FIXTURE_SUITE(files);

#define ARENA (&fixture_arena)

static HANDLE open_as_another_program(const wchar_t *path, DWORD access, DWORD sharing)
{
    return CreateFileW(path, access, sharing, NULL, OPEN_EXISTING, 0, NULL);
}

Test(files, a_name_finds_only_its_exact_spelling_and_no_other_can_be_made)
{
    os_handle opened;
    os_status status;
    fixture_write("Dir/File", "1");
    fixture_write("other", "2");
    cr_expect(fixture_status("Dir/File").kind == OS_FILE && fixture_status("Dir/file").kind == OS_ABSENT);
    ASSERT_FAILS(SB_NOT_FOUND, os_open_beneath(fixture_dir, "dir", &opened));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_file(fixture_dir, "OTHER", &opened, &status));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_file(fixture_dir, "oth*", &opened, &status));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_file(fixture_dir, "other::$DATA", &opened, &status));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_file(fixture_dir, "Dir\\File", &opened, &status));
    ASSERT_FAILS(SB_EXISTS, os_create_file(fixture_dir, "OTHER", &opened));
    ASSERT_FAILS(SB_EXISTS, os_make_dir(fixture_dir, "DIR"));
    ASSERT_FAILS(SB_EXISTS, os_publish_no_replace(fixture_dir, "other", fixture_open("Dir"), "FILE"));
    ASSERT_FAILS_SAYING(SB_DENIED, "stream", os_create_file(fixture_dir, "other:hidden", &opened));
    ASSERT_OK(os_remove(fixture_dir, "OTHER", OS_FILE));
    cr_expect(strcmp(fixture_read("other"), "2") == 0 && strcmp(fixture_read("Dir/File"), "1") == 0);
}

Test(files, nothing_is_reached_above_or_through_a_file)
{
    os_dir opened;
    fixture_write("d/file", "");
    ASSERT_FAILS(SB_CROSS_DEVICE, os_open_beneath(fixture_open("d"), "..", &opened));
    ASSERT_FAILS(SB_CROSS_DEVICE, os_open_beneath(fixture_dir, fixture_path, &opened));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_beneath(fixture_dir, "d/file", &opened));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_root("d/file", &opened));
    ASSERT_FAILS(SB_NOT_FOUND, os_open_file(fixture_dir, "d", &opened, &(os_status){0}));
}

Test(files, device_paths_and_streams_are_refused_before_they_are_opened)
{
    os_dir opened;
    ASSERT_FAILS_SAYING(SB_UNSUPPORTED, "device", os_open_root("//./NUL", &opened));
    ASSERT_FAILS_SAYING(SB_UNSUPPORTED, "stream",
                        os_open_root(fixture_absolute("a::$INDEX_ALLOCATION"), &opened));
    ASSERT_FAILS_SAYING(SB_DENIED, "dot", os_make_private_root(fixture_absolute("new/state./a")));
    cr_expect_eq(fixture_status("new").kind, OS_ABSENT);
}

static SB_RESULT open_site(const char *state, const char *workspace)
{
    static sb_site site;
    char *argv[] = {"role", (char *)fixture_absolute(state), (char *)workspace,
                    (char *)fixture_absolute("home")};
    return site_open(SB_COUNT(argv), argv, &site);
}

Test(files, a_volume_that_is_not_local_ntfs_is_refused_and_nothing_is_made)
{
    const char *cases[][2] = {
        {"exFAT", "exFAT, not local NTFS"}, {"ReFS", "ReFS"}, {"NTFS", "a network drive"}};
    fixture_mkdir("w");
    fixture_mkdir("there");
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        volumes_pretend(cases[i][0], i == 2);
        ASSERT_FAILS_SAYING(SB_WORKSPACE, cases[i][1], open_site("new/state", fixture_absolute("w")));
        ASSERT_FAILS_SAYING(SB_STATE_ROOT, cases[i][1], open_site("new/state", ""));
        ASSERT_FAILS_SAYING(SB_STATE_ROOT, cases[i][1], open_site("there", ""));
        cr_expect(fixture_status("new").kind == OS_ABSENT && !os_is_durable(fixture_dir));
    }
    volumes_pretend("NTFS", false);
    ASSERT_OK(open_site("new/state", fixture_absolute("w")));
}

Test(files, a_listing_is_whole_sorted_and_fresh)
{
    os_entries entries;
    for (int i = 400; i-- > 0;)
        fixture_write(arena_format(ARENA, "%03d \u4e2d^", i), "");
    ASSERT_OK(os_list(ARENA, fixture_dir, &entries));
    fixture_mkdir("A");
    ASSERT_OK(os_list(ARENA, fixture_dir, &entries));
    cr_assert_eq(entries.count, 401);
    cr_expect_str_eq(entries.items[7].name, "007 \u4e2d^");
    cr_expect(entries.items[400].kind == OS_DIRECTORY &&
              entries.items[400].inode == fixture_status("A").inode);
}

Test(files, a_file_that_cannot_be_opened_has_the_status_that_is_listed)
{
    fixture_write("closed", "123");
    os_status was = fixture_status("closed");
    ntfs.forbidden = L"closed";
    os_status now = fixture_status("closed");
    cr_expect(now.kind == OS_FILE && now.size == 3 && now.inode == was.inode && now.device == was.device);
    ASSERT_FAILS(SB_PERMISSION, os_open_file(fixture_dir, "closed", &(os_file){OS_NONE}, &now));
    ntfs.forbidden = NULL;
}

Test(files, a_tree_may_be_deeper_than_max_path)
{
    const char *deep = fixture_repeat("\u76ee\u5f55 directory/", 40), *real;
    const char *file = arena_format(ARENA, "%sFile", deep);
    size_t handles = fixture_open_handles();
    fixture_write(file, "1");
    cr_expect_eq(fixture_status(file).size, 1);
    ASSERT_OK(os_resolve(ARENA, fixture_absolute(file), &real));
    cr_expect_str_eq(real, fixture_absolute(file));
    ASSERT_OK(tree_remove(fixture_dir, "\u76ee\u5f55 directory"));
    cr_expect_eq(fixture_status("\u76ee\u5f55 directory").kind, OS_ABSENT);
    cr_expect_eq(fixture_open_handles(), handles);
}

Test(files, a_rename_keeps_the_identity_and_never_replaces)
{
    fixture_write("a", "1");
    fixture_write("d/taken", "2");
    uint64_t inode = fixture_status("a").inode;
    os_dir dir = fixture_open("d");
    ASSERT_FAILS(SB_EXISTS, os_publish_no_replace(fixture_dir, "a", dir, "taken"));
    ASSERT_FAILS(SB_NOT_FOUND, os_publish_no_replace(fixture_dir, "none", dir, "b"));
    ASSERT_OK(os_add_name(fixture_dir, "a", dir, "link"));
    ASSERT_FAILS(SB_EXISTS, os_publish_no_replace(fixture_dir, "a", dir, "link"));
    ASSERT_OK(os_publish_no_replace(fixture_dir, "a", dir, "b"));
    cr_expect(fixture_status("d/b").inode == inode && fixture_status("d/b").links == 2);
    ASSERT_OK(os_publish_replacing(dir, "taken", "b"));
    cr_expect_str_eq(fixture_read("d/b"), "2");
    ASSERT_FAILS(SB_EXISTS, os_remove(fixture_dir, "d", OS_DIRECTORY));
}

Test(files, a_read_only_file_can_be_flushed_and_removed_and_its_other_name_stays_so)
{
    fixture_write("a", "1");
    ASSERT_OK(os_add_name(fixture_dir, "a", fixture_dir, "b"));
    ASSERT_OK(os_set_mode_at(fixture_dir, "a", 0444));
    ASSERT_OK(os_set_time_at(fixture_dir, "a", 1234567800));
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    ASSERT_OK(os_open_file(fixture_dir, "a", &file, &status));
    ASSERT_OK(os_flush(file));
    ASSERT_OK(os_flush_untouched(file));
    ASSERT_OK(os_flush(fixture_dir));
    os_close(&file);
    ASSERT_OK(os_remove(fixture_dir, "a", OS_FILE));
    status = fixture_status("b");
    cr_expect(status.mode == 0444 && status.links == 1 && status.mtime == 1234567800);
}

Test(files, writers_are_held_off_until_the_handle_closes)
{
    OS_SCOPED os_file file = OS_NONE;
    bool held;
    fixture_write("a", "1");
    HANDLE writer = open_as_another_program(L"a", GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE);
    ASSERT_OK(os_open_file(fixture_dir, "a", &file, &(os_status){0}));
    ASSERT_FAILS(SB_BUSY, os_hold_off_writers(file, &held));
    windows_close(&writer);
    ASSERT_OK(os_hold_off_writers(file, &held));
    cr_expect(held && open_as_another_program(L"a", GENERIC_WRITE, FILE_SHARE_READ) == INVALID_HANDLE_VALUE);
    os_close(&file);
    fixture_write("a", "2");
}

static HANDLE reader;

static void let_go(void)
{
    windows_close(&reader);
    ntfs.holds_open_file = false;
}

Test(files, a_move_waits_for_a_brief_reader_but_not_for_ever)
{
    fixture_write("a", "1");
    reader = open_as_another_program(L"a", GENERIC_READ, FILE_SHARE_READ);
    ASSERT_FAILS(SB_BUSY, os_publish_no_replace(fixture_dir, "a", fixture_dir, "b"));
    ntfs.on_pause = let_go;
    ASSERT_OK(os_publish_no_replace(fixture_dir, "a", fixture_dir, "b"));
}

Test(files, a_directory_with_an_open_file_in_it_is_busy_and_is_waited_for)
{
    fixture_write("d/file", "1");
    ntfs.holds_open_file = true;
    ASSERT_FAILS(SB_BUSY, os_publish_no_replace(fixture_dir, "d", fixture_dir, "e"));
    ntfs.on_pause = let_go;
    ASSERT_FAILS(SB_PERMISSION, os_publish_no_replace(fixture_open("d"), "file", fixture_dir, "e"));
    ASSERT_OK(os_publish_no_replace(fixture_dir, "d", fixture_dir, "e"));
    cr_expect_str_eq(fixture_read("e/file"), "1");
}

Test(files, a_lock_belongs_to_its_handle)
{
    fixture_write("d/file", "1");
    const char *paths[] = {"d", "d/file"};
    for (size_t i = 0; i < SB_COUNT(paths); i++) {
        os_handle first, second = fixture_open(paths[i]);
        ASSERT_OK(i ? os_open_file(fixture_dir, paths[i], &first, &(os_status){0})
                    : os_open_beneath(fixture_dir, paths[i], &first));
        cr_expect_not(os_is_locked(second));
        ASSERT_OK(os_lock(first, false));
        ASSERT_OK(os_lock(first, true));
        cr_expect(os_is_locked(second) && !os_is_locked(fixture_dir));
        ASSERT_FAILS(SB_BUSY, os_lock(second, false));
        cr_expect_str_eq(fixture_read("d/file"), "1");
        os_close(&first);
        ASSERT_OK(os_lock(second, false));
        os_unlock(second);
        cr_expect_not(os_is_locked(fixture_open(paths[i])));
    }
}

Test(files, a_copy_has_the_bytes_and_the_attributes)
{
    OS_SCOPED os_file copy = OS_NONE;
    const char *content = fixture_repeat("0123456789", 60000);
    fixture_write("a", content);
    cr_assert(SetFileAttributesW(L"a", FILE_ATTRIBUTE_HIDDEN));
    ASSERT_OK(os_create_file(fixture_dir, "b", &copy));
    ASSERT_OK(os_copy_content(fixture_open("a"), copy, strlen(content)));
    ASSERT_OK(os_copy_attributes(fixture_open("a"), copy));
    cr_expect(strcmp(fixture_read("b"), content) == 0 && GetFileAttributesW(L"b") & FILE_ATTRIBUTE_HIDDEN);
    ASSERT_OK(os_clear_attributes(copy));
    cr_expect_not(GetFileAttributesW(L"b") & FILE_ATTRIBUTE_HIDDEN);
}

Test(files, a_replacement_keeps_named_streams)
{
    OS_SCOPED os_file stream = OS_NONE, copy = OS_NONE;
    DWORD abilities;
    cr_assert(GetVolumeInformationW(NULL, NULL, 0, NULL, NULL, &abilities, NULL, 0));
    if (!(abilities & FILE_NAMED_STREAMS))
        cr_skip_test("Wine has no streams");
    fixture_write("a", "1");
    ASSERT_OK(os_open_output("a:Zone.Identifier", &stream));
    ASSERT_OK(os_send(stream, bytes_of("mark")));
    ASSERT_OK(os_create_file(fixture_dir, "b", &copy));
    ASSERT_OK(os_copy_attributes(fixture_open("a"), copy));
    cr_expect_str_eq(fixture_read("b:Zone.Identifier"), "mark");
}

static const char *acl_of(const wchar_t *path)
{
    _Alignas(8) char security[4096];
    DWORD size;
    char *text;
    cr_assert(GetFileSecurityW(path, DACL_SECURITY_INFORMATION, security, sizeof security, &size) &&
              ConvertSecurityDescriptorToStringSecurityDescriptorA(security, SDDL_REVISION_1,
                                                                   DACL_SECURITY_INFORMATION, &text, NULL));
    return strchr(text, '(');
}

Test(files, a_staged_file_gets_the_acl_of_one_that_was_made_in_place)
{
    SECURITY_ATTRIBUTES given = {sizeof given};
    cr_assert(ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;OICI;FA;;;WD)(A;OICINP;FR;;;BG)",
                                                                   SDDL_REVISION_1,
                                                                   &given.lpSecurityDescriptor, NULL) &&
              CreateDirectoryW(L"w", &given));
    if (!strstr(acl_of(L"w"), "BG"))
        cr_skip_test("Wine keeps no ACLs");
    os_legacy legacy;
    const os_legacy *below;
    fixture_write("w/new/native", "");
    fixture_write("w/native", "");
    fixture_write("staged", "");
    ASSERT_OK(os_read_legacy(ARENA, fixture_open("w"), &legacy));
    ASSERT_OK(os_apply_legacy(&legacy, fixture_open("staged"), OS_FILE));
    cr_expect(strstr(acl_of(L"staged"), "BG") && strstr(acl_of(L"w/native"), "BG"));
    ASSERT_OK(os_legacy_below(ARENA, &legacy, &below));
    ASSERT_OK(os_apply_legacy(below, fixture_open("staged"), OS_FILE));
    cr_expect(!strstr(acl_of(L"staged"), "BG") && !strstr(acl_of(L"w/new/native"), "BG"));
}

Test(files, a_directory_keeps_its_identity_when_it_changes_and_a_stamp_advances)
{
    sb_bytes before, after, other;
    OS_SCOPED os_file stamp = OS_NONE;
    int64_t first, second;
    ASSERT_OK(os_identity(ARENA, fixture_dir, &before));
    fixture_mkdir("d");
    ASSERT_OK(os_open_or_create(fixture_dir, "stamp", &stamp));
    ASSERT_OK(os_stamp(stamp, INT64_MIN, &first));
    ASSERT_OK(os_stamp(stamp, first, &second));
    ASSERT_OK(os_identity(ARENA, fixture_dir, &after));
    ASSERT_OK(os_identity(ARENA, fixture_open("d"), &other));
    cr_expect(second > first && bytes_equal(before, after) && !bytes_equal(before, other));
}
