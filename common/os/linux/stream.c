#include "common/os/stream.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

os_handle os_inherited(int number)
{
    return number;
}

sb_error os_pipe(os_handle *reading, os_handle *writing)
{
    int ends[2];
    LINUX_TRY(pipe2(ends, O_CLOEXEC), "create", "a pipe");
    *reading = ends[0];
    *writing = ends[1];
    return SB_OK;
}

// True if the call that just failed is worth repeating.
static bool waited(os_handle stream, short events)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){stream, events, 0}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

sb_error os_receive(os_handle stream, void *into, size_t size, size_t *got)
{
    ssize_t count;
    while ((count = read(stream, into, size)) < 0)
        if (!waited(stream, POLLIN))
            return linux_error("read from", "a stream");
    *got = (size_t)count;
    return SB_OK;
}

sb_error os_send(os_handle stream, sb_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(stream, bytes.data + done, bytes.size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (!waited(stream, POLLOUT))
            return linux_error("write to", "a stream");
    }
    return SB_OK;
}

sb_error os_wait_readable(const os_handle *streams, size_t count, int timeout_ms, int *ready)
{
    struct pollfd watched[OS_WAIT_MAX];
    count = SB_MIN(count, OS_WAIT_MAX);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){streams[i], POLLIN, 0};
    LINUX_TRY(TEMP_FAILURE_RETRY(poll(watched, count, timeout_ms)), "wait for", "a stream");
    *ready = (int)count - 1;
    while (*ready >= 0 && !watched[*ready].revents)
        --*ready;
    return SB_OK;
}

sb_error os_slurp(const char *path, size_t limit, sb_buffer *content)
{
    enum { PIECE = 4096 };
    OS_SCOPED os_handle stream = OS_NONE;
    SB_TRY(linux_opened(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), path, &stream));
    for (ssize_t got = 1; got;) {
        LINUX_TRY(got = read(stream, buffer_reserve(content, PIECE), PIECE), "read", path);
        buffer_resize(content, content->size + (size_t)got);
        if (content->size > limit)
            return error_new(SB_LIMIT, "%s is larger than %zu bytes", path, limit);
    }
    return SB_OK;
}

sb_error os_open_output(const char *path, os_handle *stream)
{
    *stream = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
    LINUX_TRY(*stream, "write", path);
    return SB_OK;
}

sb_error os_check_output(const char *directory, const char *name)
{
    OS_SCOPED os_dir dir = OS_NONE;
    SB_TRY(linux_opened(open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC), directory, &dir));
    LINUX_TRY(access(directory, W_OK | X_OK), "write in", directory);
    struct stat status;
    if (fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0)
        return errno == ENOENT ? SB_OK : linux_error("write", name);
    errno = EISDIR;
    return S_ISDIR(status.st_mode) ? linux_error("write", *name ? name : directory) : SB_OK;
}
