#include "host/core/installation.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/network.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/site.h"

#include <inttypes.h>

#define CACHE_NAME "components"
// File times move in ticks, so a file younger than this could change again without its ctime showing it.
#define SETTLED (20 * SB_MILLISECOND)

const char *const role_names[] = {"launcher", "drafter", "fsreader", "fswriter",
                                  "fsreader", "egress",  "journald"};

const char *installation_directory(sb_arena *arena, const char *own_path)
{
    const char *beside = path_parent(arena, own_path);
    if (!text_equal(path_name(beside), "bin"))
        return beside;
    return path_join(arena, path_parent(arena, beside), "libexec/ycode-sandbox");
}

sb_error installation_open(sb_installation *installation, const char *directory)
{
    SB_SCOPED_BUFFER text = {0};
    installation->directory = arena_text(&installation->arena, directory);
    sb_error error = os_open_root(directory, &installation->dir);
    if (!error)
        error = content_load(installation->dir, "manifest.json", SB_MIB, &text);
    SB_TRY(error_wrap(error, SB_COMPONENT, "there is no usable manifest in %s", directory));
    return manifest_parse(&installation->arena, buffer_bytes(&text), &installation->components);
}

// Whole lines are compared, hence a break at either end.
static const char *fingerprint(sb_installation *installation, const sb_component *component)
{
    const os_status *status = &component->status;
    return arena_format(&installation->arena, "\n%s %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 "\n",
                        component->sha256, status->device, status->inode, status->size,
                        (uint64_t)status->ctime);
}

static SB_RESULT look_at(const sb_installation *installation, sb_component *component)
{
    sb_error error = component->file == OS_NONE ? os_open_file(installation->dir, component->path,
                                                               &component->file, &component->status)
                                                : os_status_of(component->file, &component->status);
    return error_wrap(error, SB_COMPONENT, "the component %s is %s", component->name,
                      error_is(error, SB_NOT_FOUND) ? "missing" : "unreadable");
}

static SB_RESULT compare_content(const sb_component *component)
{
    SB_SCOPED_ARENA arena = {0};
    sb_digest digest;
    SB_TRY(error_wrap(digest_sha256_file(component->file, &digest), SB_COMPONENT,
                      "the component %s is unreadable", component->name));
    if (text_equal(text_hex(&arena, digest_bytes(&digest)), component->sha256))
        return SB_OK;
    return error_new(SB_COMPONENT, "the component %s was altered: its SHA-256 is not the manifest's",
                     component->name);
}

static sb_error compare_some(void *context, size_t first, size_t end)
{
    sb_component **components = context;
    for (size_t i = first; i < end; i++)
        components[i]->problem = compare_content(components[i]);
    return SB_OK;
}

static void remember(sb_installation *installation, const char *cache_path, int64_t checked_at)
{
    buffer_resize(&installation->passed, 0);
    SB_EACH(component, installation->components)
        if (!component->problem && component->status.ctime < checked_at - SETTLED)
            buffer_add_text(&installation->passed, fingerprint(installation, component));
    OS_SCOPED os_dir cache = OS_NONE;
    if (cache_path && !os_open_root(cache_path, &cache))
        sb_ignore(content_replace(cache, CACHE_NAME, buffer_bytes(&installation->passed)));
}

void installation_examine(sb_installation *installation, const char *state_root)
{
    const char *cache_path = state_root ? path_join(&installation->arena, state_root, AREA_CACHE) : NULL;
    if (cache_path && !installation->passed.size)
        sb_ignore(content_load(installation->dir, path_join(&installation->arena, cache_path, CACHE_NAME),
                               SB_MIB, &installation->passed));
    int64_t now = os_now();
    SB_LIST(sb_component *) unknown = {0};
    SB_EACH(component, installation->components) {
        component->problem = look_at(installation, component);
        if (!component->problem &&
            !text_contains(buffer_bytes(&installation->passed), fingerprint(installation, component)))
            SB_PUSH(&installation->arena, &unknown, component);
    }
    if (!unknown.count)
        return;
    sb_ignore(os_parallel(os_cores(), unknown.count, 1, compare_some, unknown.items));
    remember(installation, cache_path, now);
}

sb_error installation_find(const sb_installation *installation, const char *name,
                           const sb_component **component)
{
    SB_EACH(each, installation->components) {
        *component = each;
        if (text_equal(each->name, name))
            return each->problem;
    }
    return error_new(SB_COMPONENT, "the component %s is missing from manifest.json", name);
}

sb_error installation_verdict(const sb_installation *installation)
{
    const sb_component *found;
    SB_EACH(component, installation->components)
        SB_TRY(component->problem);
    for (sb_role role = 0; role < ROLE_COUNT; role++)
        if (role != ROLE_EGRESS || os_lends_network())
            SB_TRY(installation_find(installation, role_names[role], &found));
    return SB_OK;
}

void installation_close(sb_installation *installation)
{
    SB_EACH(component, installation->components)
        os_close(&component->file);
    if (installation->directory)
        os_close(&installation->dir);
    buffer_release(&installation->passed);
    arena_release(&installation->arena);
    *installation = (sb_installation){0};
}
