#include "launcher/adapters/windows/imports.h"

#include <psapi.h>
#include <stdbool.h>
#include <string.h>

enum { MODULES_MAX = 1024, LONGEST_PATH = 1024 };

extern IMAGE_DOS_HEADER __ImageBase;

static void replace(ULONGLONG *slot, void *replacement)
{
    DWORD protection;
    if (!VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &protection))
        return;
    *slot = (ULONGLONG)replacement;
    VirtualProtect(slot, sizeof *slot, protection, &protection);
}

static void redirect_library(BYTE *base, const IMAGE_IMPORT_DESCRIPTOR *library, const import_hook *hooks)
{
    const IMAGE_THUNK_DATA *name = (void *)(base + library->OriginalFirstThunk);
    IMAGE_THUNK_DATA *slot = (void *)(base + library->FirstThunk);
    for (; name->u1.AddressOfData; name++, slot++) {
        if (IMAGE_SNAP_BY_ORDINAL(name->u1.Ordinal))
            continue;
        const IMAGE_IMPORT_BY_NAME *import = (void *)(base + name->u1.AddressOfData);
        for (const import_hook *hook = hooks; hook->name; hook++)
            if (strcmp(hook->name, (const char *)import->Name) == 0)
                replace(&slot->u1.Function, hook->replacement);
    }
}

void imports_redirect_in(HMODULE module, const import_hook *hooks)
{
    BYTE *base = (BYTE *)module;
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const IMAGE_IMPORT_DESCRIPTOR *library = (void *)(base + table); table && library->Name; library++)
        if (library->OriginalFirstThunk)
            redirect_library(base, library, hooks);
}

static bool is_beside_the_program(HMODULE module)
{
    wchar_t program[LONGEST_PATH] = L"", path[LONGEST_PATH] = L"";
    GetModuleFileNameW(NULL, program, LONGEST_PATH);
    GetModuleFileNameW(module, path, LONGEST_PATH);
    const wchar_t *name = wcsrchr(program, L'\\');
    return name && _wcsnicmp(path, program, (size_t)(name - program) + 1) == 0;
}

void imports_redirect(const import_hook *hooks)
{
    HMODULE modules[MODULES_MAX], runtime = GetModuleHandleW(L"ucrtbase.dll");
    DWORD size = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size);
    for (size_t i = 0; i < size / sizeof *modules && i < MODULES_MAX; i++)
        if (modules[i] != (HMODULE)&__ImageBase &&
            (modules[i] == runtime || is_beside_the_program(modules[i])))
            imports_redirect_in(modules[i], hooks);
}
