#include "common/git/config.h"
#include "common/git/inflate.h"
#include "common/git/layout.h"
#include "common/git/objects.h"
#include "common/git/refs.h"
#include "common/paths/git_credentials.h"
#include "tests/unit/support/fixture.h"

#include <string.h>
#include <zlib.h>

FIXTURE_SUITE(git);

#define ID "0123456789abcdef0123456789abcdef01234567"

Test(git, the_object_store_is_known_by_its_paths)
{
    static const char *const inside[] = {"objects", "objects/ab", "objects/ab/cdef",
                                         "objects/pack/pack-1.idx", "lfs/objects/ab/cd/ef"},
                             *const outside[] = {"objects/info/packs", "objects/pack/pack-1.keep",
                                                 "objects/ab/tmp_obj_x", "refs/heads/objects/ab"},
                             *const owners[] = {".git", "a/.git", ".git/modules/lib/x",
                                                ".git/worktrees/w/modules/m"};
    for (size_t i = 0; i < SB_COUNT(owners); i++) {
        for (size_t j = 0; j < SB_COUNT(inside); j++)
            cr_expect_eq(git_store_owner(arena_format(&fixture_arena, "%s/%s", owners[i], inside[j])),
                         strlen(owners[i]), "%s/%s", owners[i], inside[j]);
        for (size_t j = 0; j < SB_COUNT(outside); j++)
            cr_expect_eq(git_store_owner(arena_format(&fixture_arena, "%s/%s", owners[i], outside[j])), 0);
    }
    cr_expect_eq(git_store_owner("x.git/objects/ab"), 0);
    cr_expect(git_is_index(".git/worktrees/w/index") && !git_is_index(".git/refs/heads/index"));
}

Test(git, values_lose_their_quotes_and_comments)
{
    sb_bytes config =
        bytes_of("\xef\xbb\xbf[Core] WorkTree = \"a # b\" c\\\r\nd ; no\r\n[core \"x\"]\nworktree = e\n"
                 "[includeIf \"gitdir:]\"]\n# \\\n\tpath = f\n\tpaths = g\n");
    cr_expect_str_eq(git_config_value(&fixture_arena, config, "core", "worktree"), "a # b cd");
    cr_expect_str_eq(git_config_value(&fixture_arena, config, "includeif ", "path"), "f");
    cr_expect_null(git_config_value(&fixture_arena, config, "include", "path"));
}

Test(git, a_credential_cannot_hide_behind_a_heading_or_a_comment)
{
    SB_SCOPED_BUFFER clean = {0};
    cr_assert(git_credentials_remove(bytes_of("[http] extraHeader = a\n# c \\\nextraHeader = b\n"), &clean));
    cr_expect_str_eq(buffer_text(&clean), "[http]# c \\\n");
}

static void expect_restored(const char *real, const char *edited, const char *wanted)
{
    SB_SCOPED_BUFFER clean = {0}, whole = {0};
    git_credentials_remove(bytes_of(real), &clean);
    cr_assert(
        git_credentials_restore(bytes_of(real), edited ? bytes_of(edited) : buffer_bytes(&clean), &whole));
    cr_expect_str_eq(buffer_text(&whole), wanted ? wanted : real);
}

Test(git, credentials_return_to_their_places)
{
    expect_restored(
        "[url \"https://t@h/\"]\r\n\ta = 1\r\n\ttoken = x\r\n\tb = 2\r\n[r]\r\nurl = https://u:p@h/r", NULL,
        NULL);
    expect_restored("[a]\ntoken = x\n", "[b]\nc = 1", "[b]\nc = 1\n[a]\ntoken = x\n");
    expect_restored("[a]\nurl = https://t@h/r\n", "[a]\nurl = https://h.evil/r\n",
                    "[a]\nurl = https://h.evil/r\n# no longer in use: url = https://t@h/r\n");
}

Test(git, a_credential_does_not_become_part_of_a_value)
{
    expect_restored("[a]\ntoken = x\n", "[b]\nurl = https://evil/\\",
                    "[b]\nurl = https://evil/\\\n\n[a]\ntoken = x\n");
}

Test(git, a_delta_stays_within_its_base_and_its_size)
{
    SB_SCOPED_BUFFER result = {0};
    cr_assert(git_delta_apply(bytes_of("abcdef"), LITERAL_BYTES("\6\5\x91\2\3\2xy"), &result));
    cr_expect_str_eq(buffer_text(&result), "cdexy");
    cr_expect_not(git_delta_apply(bytes_of("abcdef"), LITERAL_BYTES("\6\5\x91\2\5"), &result));
    cr_expect_not(git_delta_apply(bytes_of("abcdef"), LITERAL_BYTES("\6\2\x90\3"), &result));
    cr_expect_not(git_delta_apply(bytes_of("abcdef"), LITERAL_BYTES("\6\5\7ab"), &result));
}

Test(git, refs_are_followed_but_not_in_circles_nor_out_of_the_repository)
{
    SCOPED_GIT_READER reader = {{fixture_dir}, GIT_DIR, GIT_DIR};
    fixture_write("outside", ID "\n");
    fixture_write(".git/HEAD", "ref: refs/heads/main\r\n");
    fixture_write(".git/packed-refs", arena_format(&fixture_arena, "%s" ID " refs/heads/main\n",
                                                   fixture_repeat(ID " refs/heads/a\n", 999)));
    fixture_write(".git/refs/loop", "ref: refs/loop\n");
    fixture_write(".git/refs/out", "ref: refs/../../outside\n");
    cr_expect(git_id_equal(git_ref_read(&reader, "HEAD"), git_id_parse(bytes_of(ID))));
    cr_expect_eq(git_ref_read(&reader, "HEAD").size, 20);
    cr_expect_eq(git_ref_read(&reader, "refs/loop").size, 0);
    cr_expect_eq(git_ref_read(&reader, "refs/out").size, 0);
}

static bool reads_blob_of(size_t size)
{
    SCOPED_GIT_READER reader = {{fixture_dir}, GIT_DIR, GIT_DIR};
    SB_SCOPED_BUFFER content = {0};
    uint8_t *object = memcpy(arena_alloc(&fixture_arena, size + 7), "blob 0", 7), packed[256 * 1024];
    uLongf packed_size = sizeof packed;
    cr_assert_eq(compress2(packed, &packed_size, object, size + 7, Z_BEST_SPEED), Z_OK);
    fixture_write_bytes(arena_format(&fixture_arena, ".git/objects/01/%s", &ID[2]),
                        (sb_bytes){packed, packed_size});
    return git_object_read(&reader, git_id_parse(bytes_of(ID)), GIT_BLOB, &content) && content.size == size;
}

Test(git, an_object_cannot_inflate_without_bound)
{
    cr_expect(reads_blob_of(SB_MIB));
    cr_expect_not(reads_blob_of(GIT_OBJECT_MAX + 1));
}
