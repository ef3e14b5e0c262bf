// The directories that the launcher gave this run, under the names by which the run knows them.
#pragma once

#include <stdbool.h>
#include <windows.h>

// It lists them, as PATH would.
#define PLACES_VARIABLE "YCODE_SANDBOX_PLACES"

void places_load(void);
// Whether the path is that of a directory above one of them.
bool places_lie_below(const wchar_t *path);
// A readable directory, to answer for those that are not.
const wchar_t *places_stand_in(void);
// As GetFinalPathNameByHandleW in DOS form, but 0 for a file in none of them.
DWORD places_final_path(HANDLE file, wchar_t *path, DWORD capacity, DWORD flags);
