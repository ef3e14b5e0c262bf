#include "common/os/terminal.h"

#include "common/os/windows/console.h"
#include "common/os/windows/native.h"

#include <string.h>

enum { UNITS_AT_ONCE = 4096 };

static os_handle made_raw = OS_NONE;
static DWORD saved;

// What was read from the console and did not fit the caller's buffer
static sb_buffer typed;

bool os_is_terminal(os_handle stream)
{
    DWORD mode;
    return stream != OS_NONE && GetFileType(windows_handle(stream)) == FILE_TYPE_CHAR &&
           GetConsoleMode(windows_handle(stream), &mode);
}

bool os_terminal_is_ours(os_handle stream)
{
    return os_is_terminal(stream);
}

// Only a console's output knows its size.
void os_terminal_size(os_handle stream, uint64_t *rows, uint64_t *columns)
{
    if (!os_is_terminal(stream))
        return;
    WINDOWS_SCOPED HANDLE screen =
        CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                    OPEN_EXISTING, 0, NULL);
    CONSOLE_SCREEN_BUFFER_INFO info;
    if (GetConsoleScreenBufferInfo(screen, &info)) {
        *rows = (uint64_t)info.srWindow.Bottom - (uint64_t)info.srWindow.Top + 1;
        *columns = (uint64_t)info.dwSize.X;
    }
}

void os_terminal_raw(os_handle stream)
{
    if (!os_is_terminal(stream) || !GetConsoleMode(windows_handle(stream), &saved))
        return;
    DWORD cooking = ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_PROCESSED_INPUT;
    if (SetConsoleMode(windows_handle(stream), (saved & ~cooking) | ENABLE_VIRTUAL_TERMINAL_INPUT))
        made_raw = stream;
}

void os_terminal_restore(void)
{
    if (made_raw != OS_NONE)
        SetConsoleMode(windows_handle(os_take(&made_raw)), saved);
}

void os_terminal_drop_typed_keys(os_handle stream)
{
    buffer_resize(&typed, 0);
    FlushConsoleInputBuffer(windows_handle(stream));
}

void console_prepare_output(os_handle stream)
{
    DWORD mode;
    if (os_is_terminal(stream) && GetConsoleMode(windows_handle(stream), &mode))
        SetConsoleMode(windows_handle(stream),
                       mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

static size_t unfinished_character(sb_bytes text)
{
    for (size_t back = 1; back <= 3 && back <= text.size; back++) {
        uint8_t byte = text.data[text.size - back];
        if ((byte & 0xc0) != 0x80)
            return back < (size_t)(byte >= 0xc0) + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0) ? back
                                                                                                    : 0;
    }
    return 0;
}

// A relay may cut a character in two.
sb_error console_send(os_handle console, sb_bytes bytes)
{
    static _Thread_local uint8_t carried[3];
    static _Thread_local size_t carried_size;
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER text = {0};
    buffer_add(&text, carried, carried_size);
    buffer_add(&text, bytes.data, bytes.size);
    carried_size = unfinished_character(buffer_bytes(&text));
    memcpy(carried, buffer_text(&text) + text.size - carried_size, carried_size);
    size_t count;
    const wchar_t *wide = windows_wide_bytes(&arena, (sb_bytes){text.data, text.size - carried_size}, &count);
    for (DWORD written; count; wide += written, count -= written) {
        DWORD piece =
            count > UNITS_AT_ONCE ? UNITS_AT_ONCE - IS_LOW_SURROGATE(wide[UNITS_AT_ONCE]) : (DWORD)count;
        WINDOWS_TRY(WriteConsoleW(windows_handle(console), wide, piece, &written, NULL), "write to",
                    "the console");
    }
    return SB_OK;
}

// Lines end as they do on other terminals, and Ctrl-Z at the start of one ends the input.
static SB_RESULT read_keys(os_handle console)
{
    SB_SCOPED_ARENA arena = {0};
    wchar_t wide[UNITS_AT_ONCE + 1];
    DWORD count, more = 0, mode = 0;
    WINDOWS_TRY(ReadConsoleW(windows_handle(console), wide, UNITS_AT_ONCE, &count, NULL), "read from",
                "the console");
    if (count && IS_HIGH_SURROGATE(wide[count - 1]) &&
        ReadConsoleW(windows_handle(console), wide + count, 1, &more, NULL))
        count += more;
    bool by_line = GetConsoleMode(windows_handle(console), &mode) && mode & ENABLE_LINE_INPUT;
    if (by_line && count >= 2 && wide[count - 2] == '\r')
        wide[--count - 1] = '\n';
    const char *text = windows_text(&arena, wide, count);
    if (count && !(by_line && *wide == 0x1a))
        buffer_add(&typed, text, SB_MAX(strlen(text), 1)); // Ctrl-Space types a NUL
    return SB_OK;
}

sb_error console_receive(os_handle console, void *into, size_t size, size_t *got)
{
    if (!typed.size)
        SB_TRY(read_keys(console));
    *got = SB_MIN(size, typed.size);
    if (*got) {
        memcpy(into, typed.data, *got);
        memmove(typed.data, typed.data + *got, typed.size - *got);
        buffer_resize(&typed, typed.size - *got);
    }
    return SB_OK;
}

bool console_has_keys(os_handle console)
{
    INPUT_RECORD next;
    DWORD count;
    while (!typed.size && PeekConsoleInputW(windows_handle(console), &next, 1, &count)) {
        if (!count)
            return false;
        if (next.EventType == KEY_EVENT && next.Event.KeyEvent.bKeyDown &&
            next.Event.KeyEvent.uChar.UnicodeChar)
            break;
        ReadConsoleInputW(windows_handle(console), &next, 1, &count);
    }
    return true;
}
