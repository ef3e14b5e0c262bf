#include "launcher/run/windows/reader_streams.h"

#include "common/os/stream.h"
#include "common/wire/bridge.h"

static void *hear(void *argument)
{
    reader_streams *reader = argument;
    for (size_t got = 1; got; WaitForSingleObject(reader->may_hear, INFINITE)) {
        if (os_receive(os_inherited(STREAM_FROM_READER), reader->heard, sizeof reader->heard, &got))
            got = 0;
        PostQueuedCompletionStatus(reader->port, (DWORD)got, READER_SPOKE, NULL);
    }
    return NULL;
}

// What a reader that has gone would have got is dropped. Its own stream tells of its end.
static void *tell(void *argument)
{
    reader_streams *reader = argument;
    while (WaitForSingleObject(reader->may_tell, INFINITE) == WAIT_OBJECT_0) {
        sb_ignore(os_send(os_inherited(STREAM_TO_READER), buffer_bytes(&reader->telling)));
        PostQueuedCompletionStatus(reader->port, 0, READER_WAS_TOLD, NULL);
    }
    return NULL;
}

sb_error reader_start(reader_streams *reader, HANDLE port)
{
    reader->port = port;
    reader->may_hear = CreateEventW(NULL, FALSE, FALSE, NULL);
    reader->may_tell = CreateEventW(NULL, FALSE, FALSE, NULL);
    WINDOWS_TRY(reader->may_hear && reader->may_tell, "create", "an event");
    SB_TRY(os_start_thread(hear, reader));
    return os_start_thread(tell, reader);
}

void reader_hear_more(reader_streams *reader)
{
    SetEvent(reader->may_hear);
}

void reader_tell(reader_streams *reader, sb_bytes bytes)
{
    buffer_resize(&reader->telling, 0);
    buffer_add(&reader->telling, bytes.data, bytes.size);
    SetEvent(reader->may_tell);
}
