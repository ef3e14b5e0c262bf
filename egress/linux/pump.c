#include "egress/linux/pump.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <stdatomic.h>

// Large pipes count against an allowance that the user's other programs share.
enum { PIECE = 32 * 1024, PIPE_SIZE = 1024 * 1024, PIPES_MAX = 8 };

static atomic_int pipes;

bool pump_send(os_handle to, sb_bytes bytes, byte_count *count)
{
    if (count)
        *count += bytes.size;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(write(to, bytes.data + done, bytes.size - done));
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

static pump_end splice_all(os_handle from, const int through[2], os_handle to, byte_count *count)
{
    for (;;) {
        ssize_t held = TEMP_FAILURE_RETRY(splice(from, NULL, through[1], NULL, PIPE_SIZE, 0));
        if (held <= 0)
            return held ? PUMP_SOURCE_FAILED : PUMP_ENDED;
        *count += (uint64_t)held;
        for (ssize_t sent; held; held -= sent)
            if ((sent = TEMP_FAILURE_RETRY(splice(through[0], NULL, to, NULL, (size_t)held, 0))) <= 0)
                return PUMP_SINK_FAILED;
    }
}

static bool spliced(os_handle from, os_handle to, byte_count *count, pump_end *end)
{
    int through[2];
    bool able = pipes++ < PIPES_MAX && pipe2(through, 0) == 0;
    if (able) {
        fcntl(through[0], F_SETPIPE_SZ, PIPE_SIZE);
        *end = splice_all(from, through, to, count);
        close(through[0]);
        close(through[1]);
    }
    pipes--;
    return able;
}

// A copy is cheaper than a pipe until the bytes come in bulk.
pump_end pump_all(os_handle from, os_handle to, byte_count *count)
{
    uint8_t piece[PIECE];
    for (pump_end end;;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(from, piece, sizeof piece));
        if (got <= 0)
            return got ? PUMP_SOURCE_FAILED : PUMP_ENDED;
        if (!pump_send(to, (sb_bytes){piece, (size_t)got}, count))
            return PUMP_SINK_FAILED;
        if (got == sizeof piece && spliced(from, to, count, &end))
            return end;
    }
}
