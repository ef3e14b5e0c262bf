// logdisk MOUNT_POINT LOG IMAGE...
//
// Serves each image as the FUSE file MOUNT_POINT/0, /1 and so on, and logs every write and flush in the
// order of their arrival. A loop device on such a file turns the disk's cache flushes into fsync.
#define FUSE_USE_VERSION 31

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

enum { DISKS_MAX = 4, FIRST_IMAGE = 3 };

// Followed by `size` bytes. A size of zero is a flush.
typedef struct {
    uint64_t offset;
    uint32_t size;
    uint32_t disk;
} log_entry;

static int images[DISKS_MAX], disks, log_file;

static int disk_named(const char *path)
{
    return strlen(path) == 2 && path[1] >= '0' && path[1] < '0' + disks ? path[1] - '0' : -1;
}

static void append(log_entry entry, const char *data)
{
    struct iovec parts[] = {{&entry, sizeof entry}, {(void *)data, entry.size}};
    if (writev(log_file, parts, 2) != (ssize_t)(sizeof entry + entry.size))
        err(1, "cannot write the log");
}

static int disk_status(const char *path, struct stat *status, struct fuse_file_info *file)
{
    (void)file;
    if (strcmp(path, "/") == 0) {
        *status = (struct stat){.st_mode = S_IFDIR | 0700, .st_nlink = 2};
        return 0;
    }
    int disk = disk_named(path);
    if (disk < 0)
        return -ENOENT;
    int result = fstat(images[disk], status);
    status->st_nlink = 1;
    return result < 0 ? -errno : 0;
}

static int disk_open(const char *path, struct fuse_file_info *file)
{
    file->fh = (uint64_t)disk_named(path);
    file->direct_io = 1; // a page cache in between would merge and reorder the writes
    return 0;
}

static int disk_read(const char *path, char *data, size_t size, off_t offset, struct fuse_file_info *file)
{
    (void)path;
    ssize_t count = pread(images[file->fh], data, size, offset);
    return count < 0 ? -errno : (int)count;
}

static int disk_write(const char *path, const char *data, size_t size, off_t offset,
                      struct fuse_file_info *file)
{
    (void)path;
    if (pwrite(images[file->fh], data, size, offset) != (ssize_t)size)
        return -EIO;
    append((log_entry){(uint64_t)offset, (uint32_t)size, (uint32_t)file->fh}, data);
    return (int)size;
}

static int disk_flush(const char *path, int data_only, struct fuse_file_info *file)
{
    (void)path, (void)data_only;
    append((log_entry){.disk = (uint32_t)file->fh}, NULL);
    return 0;
}

static int open_or_exit(const char *path, int flags)
{
    int file = open(path, flags);
    if (file < 0)
        err(1, "%s", path);
    return file;
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {
        .getattr = disk_status,
        .open = disk_open,
        .read = disk_read,
        .write = disk_write,
        .fsync = disk_flush,
    };
    if (argc <= FIRST_IMAGE || argc > FIRST_IMAGE + DISKS_MAX)
        errx(2, "usage: logdisk MOUNT_POINT LOG IMAGE...");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    log_file = open_or_exit(argv[2], O_WRONLY | O_APPEND);
    for (; FIRST_IMAGE + disks < argc; disks++)
        images[disks] = open_or_exit(argv[FIRST_IMAGE + disks], O_RDWR);
    // One thread, so that the log has one order across all the disks.
    char *options[] = {argv[0], "-f", "-s", "-o", "allow_other", argv[1], NULL};
    return fuse_main(sizeof options / sizeof *options - 1, options, &operations, NULL);
}
