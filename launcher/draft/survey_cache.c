#include "launcher/draft/survey_cache.h"

#include "common/base/version.h"
#include "common/os/system.h"
#include "common/store/caches.h"
#include "common/store/content.h"

#include <string.h>
#include <xxhash.h>

// The listings are followed by this checksum of them, which also ties them to the rules, the caller and the
// build.
static uint64_t checksum(sb_bytes listings, const char *fingerprint)
{
    uint64_t seed = XXH3_64bits(fingerprint, strlen(fingerprint)) ^
                    XXH3_64bits(sb_source_digest, strlen(sb_source_digest));
    return XXH3_64bits_withSeed(listings.data, listings.size, seed ^ os_caller_id());
}

static survey_dir *link_listings(sb_arena *arena, sb_bytes listings)
{
    survey_dir *root = SB_NEW(arena, survey_dir, 1), *dir = root;
    for (size_t at = 0; listings.size - at >= sizeof(sb_listing);) {
        dir->listing = (const sb_listing *)(listings.data + at);
        if (dir->listing->size < sizeof(sb_listing) || dir->listing->size > listings.size - at)
            break;
        at += dir->listing->size;
        dir->children = SB_NEW(arena, survey_dir, dir->listing->directories);
        while (dir && dir->walked == dir->listing->directories)
            dir = dir->parent;
        if (!dir)
            return root;
        dir->children[dir->walked].parent = dir;
        dir = &dir->children[dir->walked++];
    }
    return NULL;
}

survey_dir *survey_cache_load(sb_survey *survey, os_dir cache, const char *workspace_id,
                              const char *fingerprint)
{
    uint64_t stored;
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    if (os_open_file(cache, workspace_id, &file, &status) || status.size > UINT32_MAX ||
        os_map(file, status.size, &survey->cached) || survey->cached.size < sizeof stored)
        return NULL;
    sb_bytes listings = {survey->cached.data, survey->cached.size - sizeof stored};
    memcpy(&stored, listings.data + listings.size, sizeof stored);
    return stored == checksum(listings, fingerprint) ? link_listings(&survey->arena, listings) : NULL;
}

sb_error survey_cache_save(const sb_survey *survey, os_dir cache, const char *workspace_id,
                           const char *fingerprint)
{
    SB_SCOPED_BUFFER content = {0};
    SB_EACH(dir, survey->dirs)
        buffer_add(&content, (*dir)->listing, (*dir)->listing->size);
    uint64_t sum = checksum(buffer_bytes(&content), fingerprint);
    buffer_add(&content, &sum, sizeof sum);
    SB_TRY(content_replace(cache, workspace_id, buffer_bytes(&content)));
    return caches_expire_daily(cache);
}

const char *survey_cache_key(sb_arena *arena, const sb_site *site, const char *fingerprint)
{
    return site->git_root.path ? arena_format(arena, "%s %s", fingerprint, site->git_root.id) : fingerprint;
}
