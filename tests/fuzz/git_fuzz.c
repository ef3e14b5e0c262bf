// The first byte chooses what the rest is: an index, a configuration, a delta, a tree, packed refs, or a
// pack. No mutation gets past zlib's checksum, so a pack is built from entries and then damaged.
#include "common/base/text.h"
#include "common/git/config.h"
#include "common/git/index.h"
#include "common/git/inflate.h"
#include "common/git/layout.h"
#include "common/git/objects.h"
#include "common/git/refs.h"
#include "common/paths/git_credentials.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stored.h"

#include <string.h>
#include <zlib.h>

enum { ID_SIZE = 20, ENTRIES_MAX = 16 };

// A byte of length, then that many bytes.
static sb_bytes take(sb_bytes *rest)
{
    size_t size = rest->size ? SB_MIN(rest->data[0], rest->size - 1) : 0, used = size + (rest->size > 0);
    sb_bytes part = {rest->data + used - size, size};
    *rest = (sb_bytes){rest->data + used, rest->size - used};
    return part;
}

static void try_index(sb_bytes input)
{
    SB_SCOPED_BUFFER index = {0};
    buffer_add(&index, "DIRC\0\0\0", 7);
    buffer_add(&index, input.data, input.size);
    // A copy of its exact size, so that the sanitizer sees a read past the end.
    uint8_t *exact = memcpy(malloc(index.size), index.data, index.size);
    sb_digest digest = git_index_digest((sb_bytes){exact, index.size});
    if (digest.size && load_u32(exact + 8)) {
        exact[12] ^= 1; // the first entry's ctime
        sb_digest refreshed = git_index_digest((sb_bytes){exact, index.size});
        REQUIRE(bytes_equal(digest_bytes(&digest), digest_bytes(&refreshed)));
    }
    free(exact);
}

static void try_config(sb_bytes input)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER clean = {0}, whole = {0};
    sb_bytes real = take(&input);
    git_config_values(&arena, input, "includeif ", "path");
    git_config_value(&arena, input, "core", "worktree");
    if (git_credentials_remove(real, &clean) && git_credentials_restore(real, input, &whole))
        REQUIRE(whole.size >= SB_MIN(input.size, 1));
    const char *path =
        arena_format(&arena, ".git/%s", (const char *)arena_copy(&arena, real.data, real.size));
    REQUIRE(git_store_owner(path) < strlen(path) && git_bookkeeping_owner(path) < strlen(path));
    REQUIRE(!git_is_index(path) || !git_is_config(path));
}

static os_dir directory(const char *path)
{
    os_dir dir;
    for (size_t i = 0; i < 3; i++) {
        static const char *const paths[][2] = {{"", ".git"}, {".git", "objects"}, {".git/objects", "pack"}};
        OS_SCOPED os_dir parent = OS_NONE;
        REQUIRE(!os_open_beneath(stored_directory(), paths[i][0], &parent));
        sb_ignore(os_make_dir(parent, paths[i][1]));
    }
    REQUIRE(!os_open_beneath(stored_directory(), path, &dir));
    return dir;
}

static void try_refs(sb_bytes input)
{
    OS_SCOPED os_dir dir = directory(".git");
    SCOPED_GIT_READER reader = {{stored_directory()}, GIT_DIR, GIT_DIR};
    stored_put(dir, "HEAD", take(&input));
    stored_put(dir, "packed-refs", input);
    git_ref_read(&reader, "HEAD");
    git_ref_read(&reader, "refs/heads/main");
}

static void add_word(sb_buffer *out, uint32_t word)
{
    store_u32(buffer_reserve(out, 4), word);
    buffer_resize(out, out->size + 4);
}

// Entry N has the id 00 N 00 ...
static size_t build_pack(sb_bytes input, sb_buffer *pack, sb_buffer *index)
{
    uint32_t offsets[ENTRIES_MAX];
    size_t count = 0;
    buffer_add(pack, "PACK\0\0\0\2\0\0\0\0", 12);
    for (; input.size && count < ENTRIES_MAX; count++) {
        sb_bytes head = take(&input), content = take(&input);
        uLongf size = compressBound(content.size);
        offsets[count] = (uint32_t)pack->size;
        buffer_add(pack, head.data, head.size);
        REQUIRE(compress2(buffer_reserve(pack, size), &size, content.data, content.size, 0) == Z_OK);
        buffer_resize(pack, pack->size + size);
    }
    buffer_add(index, "\377tOc\0\0\0\2", 8);
    for (size_t i = 0; i < 256; i++)
        add_word(index, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        buffer_add(index, (uint8_t[ID_SIZE]){0, (uint8_t)i}, ID_SIZE);
    for (size_t i = 0; i < 2 * count; i++)
        add_word(index, offsets[i % count]);
    return count;
}

static void try_pack(sb_bytes input)
{
    OS_SCOPED os_dir dir = directory(".git/objects/pack");
    SB_SCOPED_BUFFER pack = {0}, index = {0}, content = {0};
    SCOPED_GIT_READER reader = {{stored_directory()}, GIT_DIR, GIT_DIR};
    sb_bytes damage = take(&input);
    size_t count = build_pack(input, &pack, &index);
    for (size_t i = 0; i + 2 < damage.size; i += 3)
        index.data[(size_t)(damage.data[i] << 8 | damage.data[i + 1]) % index.size] = damage.data[i + 2];
    stored_put(dir, "p.pack", buffer_bytes(&pack));
    stored_put(dir, "p.idx", buffer_bytes(&index));
    for (size_t i = 0; i < count; i++) {
        git_id id = {{0, (uint8_t)i}, ID_SIZE};
        git_commit commit;
        if (!git_commit_read(&reader, id, &commit) && git_object_read(&reader, id, GIT_BLOB, &content))
            REQUIRE(content.size <= GIT_OBJECT_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SB_SCOPED_BUFFER result = {0};
    sb_bytes input = {data + (size > 0), size - (size > 0)};
    unsigned choice = size ? data[0] % 6 : 0;
    if (choice == 0)
        try_index(input);
    if (choice == 1)
        try_config(input);
    if (choice == 2) {
        sb_bytes base = take(&input);
        git_delta_apply(base, input, &result);
    }
    for (git_tree_entry entry; choice == 3 && git_tree_next(&input, ID_SIZE, &entry);)
        REQUIRE(strlen(entry.name) < size);
    if (choice == 4)
        try_refs(input);
    if (choice == 5)
        try_pack(input);
    errors_release();
    return 0;
}
