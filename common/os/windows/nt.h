// The calls of ntdll.dll that the seam makes, as the driver kit documents them. MinGW's winternl.h has
// only some, and its ddk/ headers cannot be mixed with windows.h.
#pragma once

#include "common/os/windows/native.h"

#include <winternl.h>

NTSTATUS NTAPI NtReadFile(HANDLE file, HANDLE event, void *apc, void *context, IO_STATUS_BLOCK *io,
                          void *into, ULONG size, LARGE_INTEGER *offset, ULONG *key);
NTSTATUS NTAPI NtWriteFile(HANDLE file, HANDLE event, void *apc, void *context, IO_STATUS_BLOCK *io,
                           const void *from, ULONG size, LARGE_INTEGER *offset, ULONG *key);
NTSTATUS NTAPI NtCancelIoFileEx(HANDLE file, IO_STATUS_BLOCK *request, IO_STATUS_BLOCK *io);
NTSTATUS NTAPI NtFlushBuffersFile(HANDLE file, IO_STATUS_BLOCK *io);
NTSTATUS NTAPI NtQueryDirectoryFile(HANDLE dir, HANDLE event, void *apc, void *context, IO_STATUS_BLOCK *io,
                                    void *into, ULONG size, FILE_INFORMATION_CLASS form, BOOLEAN single,
                                    UNICODE_STRING *name, BOOLEAN restart);
NTSTATUS NTAPI NtCreateEvent(HANDLE *event, ACCESS_MASK access, OBJECT_ATTRIBUTES *object, int type,
                             BOOLEAN set);
NTSTATUS NTAPI NtOpenEvent(HANDLE *event, ACCESS_MASK access, OBJECT_ATTRIBUTES *object);
WCHAR NTAPI RtlUpcaseUnicodeChar(WCHAR character);

#define NT_BUFFER_OVERFLOW ((NTSTATUS)0x80000005)
#define NT_NO_MORE_FILES ((NTSTATUS)0x80000006)
#define NT_NOT_IMPLEMENTED ((NTSTATUS)0xC0000002)
#define NT_INVALID_INFO_CLASS ((NTSTATUS)0xC0000003)
#define NT_NO_SUCH_FILE ((NTSTATUS)0xC000000F)
#define NT_END_OF_FILE ((NTSTATUS)0xC0000011)
#define NT_ACCESS_DENIED ((NTSTATUS)0xC0000022)
#define NT_NAME_NOT_FOUND ((NTSTATUS)0xC0000034)
#define NT_NAME_COLLISION ((NTSTATUS)0xC0000035)
#define NT_SHARING_VIOLATION ((NTSTATUS)0xC0000043)
#define NT_DELETE_PENDING ((NTSTATUS)0xC0000056)
#define NT_FILE_IS_A_DIRECTORY ((NTSTATUS)0xC00000BA)
#define NT_CANNOT_DELETE ((NTSTATUS)0xC0000121)
#define NT_FILE_DELETED ((NTSTATUS)0xC0000123)
#define NT_PIPE_BROKEN ((NTSTATUS)0xC000014B)
#define NT_REPARSE_POINT_ENCOUNTERED ((NTSTATUS)0xC000050B)

enum { NT_DONT_REPARSE = 0x1000, NT_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

SB_RESULT nt_error(NTSTATUS status, const char *operation, const char *path) __attribute__((returns_nonnull));

#define NT_TRY(call, operation, path)                 \
    do {                                              \
        NTSTATUS result = (call);                     \
        if (!NT_SUCCESS(result))                      \
            return nt_error(result, operation, path); \
    } while (0)

// How Wine answers a class of information that it does not know.
static inline bool nt_is_unknown(NTSTATUS status)
{
    return status == NT_NOT_IMPLEMENTED || status == NT_INVALID_INFO_CLASS;
}

static inline NTSTATUS nt_query(os_handle handle, int form, void *into, size_t size)
{
    IO_STATUS_BLOCK io;
    return NtQueryInformationFile(windows_handle(handle), &io, into, (ULONG)size, form);
}

static inline NTSTATUS nt_set(os_handle handle, int form, void *from, size_t size)
{
    IO_STATUS_BLOCK io;
    return NtSetInformationFile(windows_handle(handle), &io, from, (ULONG)size, form);
}

static inline UNICODE_STRING nt_string(const wchar_t *text, size_t count)
{
    USHORT size = (USHORT)(count * sizeof *text);
    return (UNICODE_STRING){size, size, (wchar_t *)text};
}

// Windows counts in steps of 100 ns since 1601. Times centuries away wrap around.
#define NT_EPOCH 116444736000000000

static inline int64_t nt_nanoseconds(int64_t ticks)
{
    return (int64_t)(((uint64_t)ticks - NT_EPOCH) * 100);
}

static inline int64_t nt_ticks(int64_t nanoseconds)
{
    return nanoseconds / 100 + NT_EPOCH;
}
