#include "launcher/run/windows/bridge.h"

#include "common/base/digest.h"
#include "common/paths/path.h"
#include "launcher/run/bridge_relay.h"
#include "launcher/run/windows/reader_streams.h"

#include <sddl.h>
#include <stdlib.h>

// Several instances wait at once, since a client that finds none has to try again.
enum { WAITING = 8, REQUESTS_PIECE = 16 * 1024, REPLIES_PIECE = 1 << 20, PIPE_BUFFER = 64 * 1024 };
enum { COMMAND_IS_DEAD = READER_KEYS_END };

// One instance of the pipe, whose address is its key at the port. It is freed when it is closed and nothing
// is pending.
typedef struct {
    HANDLE pipe;
    bridge_client *client; // NULL until one connects
    OVERLAPPED input, output;
    bool reading, writing;
    sb_buffer sending;
    uint8_t heard[REQUESTS_PIECE];
} connection;

struct pipe_bridge {
    sb_arena arena;
    bridge_relay relay;
    reader_streams reader;
    const char *address;
    SECURITY_ATTRIBUTES security;
    HANDLE port, thread;
    size_t waiting;
    bool telling_reader, ending;
};

static bool is_under_way(BOOL done)
{
    return done || GetLastError() == ERROR_IO_PENDING;
}

static void free_if_idle(connection *self)
{
    if (self->pipe || self->reading || self->writing)
        return;
    buffer_release(&self->sending);
    free(self);
}

// Closing the handle cancels what is pending, and leaves the client what it has not read yet.
static void hang_up(pipe_bridge *bridge, connection *self)
{
    if (self->client)
        bridge_relay_leave(&bridge->relay, self->client);
    self->client = NULL;
    windows_close(&self->pipe);
    free_if_idle(self);
}

// A client that was quicker than the call gets no report from Windows.
static SB_RESULT await_client(pipe_bridge *bridge, DWORD flags)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_SCOPED HANDLE pipe = CreateNamedPipeW(
        windows_wide(&arena, bridge->address), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
        PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, PIPE_BUFFER, PIPE_BUFFER, 0, &bridge->security);
    WINDOWS_TRY(pipe != INVALID_HANDLE_VALUE, "create", bridge->address);
    connection *self = calloc(1, sizeof *self);
    if (!self || !CreateIoCompletionPort(pipe, bridge->port, (ULONG_PTR)self, 0)) {
        free(self);
        return windows_error("listen at", bridge->address);
    }
    self->pipe = pipe;
    self->reading = true;
    pipe = NULL;
    bridge->waiting++;
    if (!is_under_way(ConnectNamedPipe(self->pipe, &self->input)))
        PostQueuedCompletionStatus(bridge->port, 0, (ULONG_PTR)self, &self->input);
    return SB_OK;
}

static const char *name_of(sb_arena *arena, DWORD pid)
{
    wchar_t path[4 * MAX_PATH];
    DWORD size = SB_COUNT(path);
    WINDOWS_SCOPED HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    return process && QueryFullProcessImageNameW(process, 0, path, &size)
               ? path_name(windows_portable_path(arena, path))
               : "";
}

static void admit(pipe_bridge *bridge, connection *self)
{
    SB_SCOPED_ARENA arena = {0};
    ULONG pid = 0;
    bridge->waiting--;
    GetNamedPipeClientProcessId(self->pipe, &pid);
    self->client = bridge_relay_join(&bridge->relay, pid, name_of(&arena, pid));
    if (self->client)
        self->client->handle = (os_handle)self;
    else
        hang_up(bridge, self);
}

static void complete(pipe_bridge *bridge, connection *self, const OVERLAPPED *which, bool succeeded,
                     DWORD size)
{
    *(which == &self->input ? &self->reading : &self->writing) = false;
    if (!self->pipe)
        free_if_idle(self);
    else if (which == &self->output)
        outbox_advance(&self->client->outbox, self->sending.size);
    else if (!self->client)
        admit(bridge, self);
    else if (succeeded)
        bridge_relay_hear_client(self->client, (sb_bytes){self->heard, size});
    else
        hang_up(bridge, self);
}

// The outbox may move while a write is pending, so a piece of it is copied. True if it was dropped, as for
// a client that has gone: its own stream tells of its end.
static bool write_out(connection *self)
{
    bridge_outbox *outbox = &self->client->outbox;
    sb_bytes unsent = outbox_unsent(outbox);
    if (self->writing || !unsent.size)
        return false;
    buffer_resize(&self->sending, 0);
    buffer_add(&self->sending, unsent.data, SB_MIN(unsent.size, REPLIES_PIECE));
    self->output = (OVERLAPPED){0};
    self->writing = is_under_way(
        WriteFile(self->pipe, self->sending.data, (DWORD)self->sending.size, NULL, &self->output));
    if (!self->writing)
        outbox_advance(outbox, unsent.size);
    return !self->writing;
}

// False if its stream has ended. A dead one is heard to its end, which the pipe's buffer bounds.
static bool read_on(const pipe_bridge *bridge, connection *self)
{
    if (self->reading || !(bridge->ending || bridge_relay_listens(&bridge->relay, self->client)))
        return true;
    self->input = (OVERLAPPED){0};
    self->reading = is_under_way(ReadFile(self->pipe, self->heard, sizeof self->heard, NULL, &self->input));
    return self->reading;
}

// Gives the time by which it has to be called again.
static int64_t exchange(pipe_bridge *bridge)
{
    bridge_relay *relay = &bridge->relay;
    int64_t due = INT64_MAX;
    for (bool changed = true; changed;) {
        due = bridge_relay_advance(relay, os_elapsed());
        changed = false;
        for (size_t i = relay->client_count; i--;) {
            connection *self = (connection *)windows_handle(relay->clients[i]->handle);
            bool stays = !self->client->dismissed && read_on(bridge, self);
            changed |= !stays || write_out(self);
            if (!stays)
                hang_up(bridge, self);
        }
    }
    sb_bytes unsent = outbox_unsent(&relay->to_reader);
    if (unsent.size && !bridge->telling_reader) {
        reader_tell(&bridge->reader, unsent);
        outbox_advance(&relay->to_reader, unsent.size);
        bridge->telling_reader = true;
    }
    while (!bridge->ending && bridge->waiting < WAITING && !await_client(bridge, 0)) {
    }
    return due;
}

// False if nothing happened in time.
static bool take_report(pipe_bridge *bridge, int64_t deadline)
{
    int64_t left = deadline == INT64_MAX ? 0 : SB_MAX(deadline - os_elapsed(), 0);
    DWORD size,
        timeout = deadline == INT64_MAX ? INFINITE : (DWORD)((left + SB_MILLISECOND - 1) / SB_MILLISECOND);
    ULONG_PTR key = 0;
    OVERLAPPED *which;
    bool succeeded = GetQueuedCompletionStatus(bridge->port, &size, &key, &which, timeout);
    if (which) {
        complete(bridge, (connection *)windows_handle((os_handle)key), which, succeeded, size);
    } else if (succeeded && key == READER_SPOKE) {
        bridge_relay_hear_reader(&bridge->relay, (sb_bytes){bridge->reader.heard, size});
        reader_hear_more(&bridge->reader);
    } else if (succeeded) {
        bridge->telling_reader &= key != READER_WAS_TOLD;
        bridge->ending |= key == COMMAND_IS_DEAD;
    }
    return succeeded || which;
}

static DWORD WINAPI serve_clients(void *argument)
{
    pipe_bridge *bridge = argument;
    bridge_relay *relay = &bridge->relay;
    for (int64_t due = exchange(bridge); !bridge->ending && !relay->verdict.code; due = exchange(bridge))
        take_report(bridge, due);
    int64_t deadline = os_elapsed() + (int64_t)relay->limits.reply_timeout_ms * SB_MILLISECOND;
    while (!relay->verdict.code && take_report(bridge, relay->client_count ? deadline : 0))
        exchange(bridge);
    if (!relay->verdict.code)
        bridge_relay_finish(relay);
    for (exchange(bridge); !relay->finished && !relay->verdict.code && take_report(bridge, deadline);)
        exchange(bridge);
    return 0;
}

static SB_RESULT add_entry(sb_buffer *list, const char *rights, PSID sid)
{
    char *text;
    WINDOWS_TRY(ConvertSidToStringSidA(sid, &text), "spell", "a SID");
    buffer_format(list, "(A;;%s;;;%s)", rights, text);
    LocalFree(text);
    return SB_OK;
}

static SB_RESULT restrict_to(PSID container, SECURITY_ATTRIBUTES *security)
{
    SB_SCOPED_BUFFER list = {0};
    buffer_add_text(&list, "D:P");
    SB_TRY(add_entry(&list, "GA", windows_user_sid()));
    SB_TRY(container ? add_entry(&list, "GRGW", container) : SB_OK);
    security->nLength = sizeof *security;
    WINDOWS_TRY(ConvertStringSecurityDescriptorToSecurityDescriptorA(buffer_text(&list), SDDL_REVISION_1,
                                                                     &security->lpSecurityDescriptor, NULL),
                "restrict", "the bridge's pipe");
    return SB_OK;
}

sb_error bridge_begin(const sb_bridge_limits *limits, PSID container, pipe_bridge **bridge)
{
    sb_arena arena = {0};
    pipe_bridge *self = SB_NEW(&arena, pipe_bridge, 1);
    self->address = arena_format(&arena, "\\\\.\\pipe\\ycode-sandbox-bridge-%s", id_new_uuid(&arena));
    self->arena = arena;
    self->relay.limits = *limits;
    SB_TRY(restrict_to(container, &self->security));
    self->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    WINDOWS_TRY(self->port, "create", "a port");
    SB_TRY(await_client(self, FILE_FLAG_FIRST_PIPE_INSTANCE));
    SB_TRY(reader_start(&self->reader, self->port));
    self->thread = CreateThread(NULL, 0, serve_clients, self, 0, NULL);
    WINDOWS_TRY(self->thread, "start", "a thread");
    *bridge = self;
    return SB_OK;
}

const char *bridge_address(const pipe_bridge *bridge)
{
    return bridge->address;
}

bool bridge_objects(pipe_bridge *bridge)
{
    return WaitForSingleObject(bridge->thread, 0) == WAIT_OBJECT_0;
}

sb_denial bridge_end(pipe_bridge *bridge)
{
    PostQueuedCompletionStatus(bridge->port, 0, COMMAND_IS_DEAD, NULL);
    WaitForSingleObject(bridge->thread, INFINITE);
    return bridge->relay.verdict;
}
