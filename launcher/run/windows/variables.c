#include "launcher/run/windows/variables.h"

#include "common/paths/path.h"
#include "launcher/adapters/windows/places.h"
#include "launcher/run/windows/private.h"
#include "launcher/windows/environment.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    sb_arena *arena;
    const sb_confinement *confinement;
    sb_texts variables;
} builder;

const char *variables_spell(sb_arena *arena, const char *path)
{
    return windows_text(arena, windows_dos_path(arena, path), SIZE_MAX);
}

const char *variables_translate(sb_arena *arena, const sb_confinement *confinement, const char *path)
{
    SB_EACH(alias, confinement->aliases) {
        const char *rest = path_below(alias->host, path);
        if (rest)
            return path_join(arena, alias->inside, rest);
    }
    return path;
}

static void put(builder *self, const char *entry)
{
    const char **existing = environment_entry(self->variables, entry);
    if (existing)
        *existing = entry;
    else
        SB_PUSH(self->arena, &self->variables, entry);
}

static void set(builder *self, const char *name, const char *value)
{
    put(self, arena_format(self->arena, "%s=%s", name, value));
}

static void set_default(builder *self, const char *name, const char *value)
{
    if (!*environment_find(self->variables, name))
        set(self, name, value);
}

static void prepend(builder *self, const char *name, const char *value, const char *separator)
{
    const char *rest = environment_find(self->variables, name);
    set(self, name, arena_format(self->arena, "%s%s%s", value, *rest ? separator : "", rest));
}

static const char *private_path(const builder *self, const char *path)
{
    return variables_spell(self->arena, path_join(self->arena, self->confinement->scratch, path));
}

static void set_list(builder *self, const char *name, sb_texts paths)
{
    SB_SCOPED_BUFFER value = {0};
    SB_EACH(path, paths)
        buffer_format(&value, "%s%s", value.size ? ";" : "", variables_spell(self->arena, *path));
    set(self, name, buffer_text(&value));
}

// Links are resolved here, since it is the directory behind one that was granted.
static void translate_list(builder *self, const char *name)
{
    sb_texts paths = environment_split(self->arena, environment_find(self->variables, name));
    SB_EACH(path, paths) {
        const char *real = environment_local_path(self->arena, *path);
        if (real)
            *path = variables_translate(self->arena, self->confinement, real);
    }
    if (paths.count)
        set_list(self, name, paths);
}

static void add_system(builder *self)
{
    wchar_t wide[MAX_PATH] = L"";
    GetSystemWindowsDirectoryW(wide, MAX_PATH);
    const char *root = windows_text(self->arena, wide, SIZE_MAX);
    set(self, "SystemRoot", root);
    set(self, "windir", root);
    set(self, "SystemDrive", arena_format(self->arena, "%.2s", root));
    set(self, "ComSpec", arena_format(self->arena, "%s\\System32\\cmd.exe", root));
    set_default(self, "PATHEXT", ".COM;.EXE;.BAT;.CMD");
    set_default(
        self, "Path",
        arena_format(self->arena, "%s\\System32;%s;%s\\System32\\WindowsPowerShell\\v1.0", root, root, root));
}

static void add_private(builder *self)
{
    const char *home = private_path(self, PRIVATE_HOME);
    set(self, "HOME", home);
    set(self, "USERPROFILE", home);
    set(self, "HOMEDRIVE", arena_format(self->arena, "%.2s", home));
    set(self, "HOMEPATH", home + 2);
    set(self, "APPDATA", private_path(self, PRIVATE_ROAMING));
    set(self, "LOCALAPPDATA", private_path(self, PRIVATE_LOCAL));
    set(self, "TEMP", private_path(self, PRIVATE_TEMP));
    set(self, "TMP", private_path(self, PRIVATE_TEMP));
}

// In NODE_OPTIONS a backslash is an escape.
static void add_adapters(builder *self)
{
    const char *directory = path_join(self->arena, self->confinement->scratch, PRIVATE_ADAPTERS);
    prepend(self, "NODE_OPTIONS", arena_format(self->arena, "--require \"%s/adapter.cjs\"", directory), " ");
    prepend(self, "PYTHONPATH", variables_spell(self->arena, directory), ";");
    set_list(self, PLACES_VARIABLE, self->confinement->places);
}

sb_texts variables_build(sb_arena *arena, const sb_confinement *confinement, const sb_view_plan *plan)
{
    builder self = {arena, confinement};
    SB_EACH(variable, plan->environment)
        put(&self, *variable);
    translate_list(&self, "Path");
    translate_list(&self, "VIRTUAL_ENV");
    set(&self, "PWD", variables_spell(arena, variables_translate(arena, confinement, plan->directory)));
    add_system(&self);
    add_private(&self);
    if (!*environment_find(self.variables, NO_ADAPTERS_VARIABLE))
        add_adapters(&self);
    return self.variables;
}

static int compare_entries(const void *a, const void *b)
{
    return environment_compare(*(const char *const *)a, *(const char *const *)b);
}

wchar_t *variables_block(sb_arena *arena, sb_texts variables)
{
    SB_SCOPED_BUFFER block = {0};
    qsort(variables.items, variables.count, sizeof *variables.items, compare_entries);
    SB_EACH(variable, variables) {
        const wchar_t *wide = windows_wide(arena, *variable);
        buffer_add(&block, wide, (wcslen(wide) + 1) * sizeof *wide);
    }
    buffer_add(&block, L"", sizeof L"");
    return arena_copy(arena, block.data, block.size);
}
