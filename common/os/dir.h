// Directories and the names in them. Nothing here follows a link below the handle that it is given.
// A `name` is one component; a `path` is relative, of any length, and "" is the directory itself.
#pragma once

#include "common/os/handle.h"

typedef enum { OS_ABSENT, OS_FILE, OS_DIRECTORY, OS_SYMLINK, OS_SPECIAL } os_kind;

// Times are nanoseconds since 1970. `inode` and `birth` together are the identity.
typedef struct {
    os_kind kind;
    uint32_t mode;
    uint32_t links;
    bool foreign; // its owner is not the caller, or its group not the caller's own
    bool mounted; // it is the top of a mount
    uint64_t size;
    uint64_t inode;
    uint64_t device;
    int64_t birth;
    int64_t mtime;
    int64_t ctime;
} os_status;

typedef struct {
    const char *name;
    uint64_t inode;
    os_kind kind;
} os_entry;

typedef SB_LIST(os_entry) os_entries;

// These three take the caller's own paths, and follow links.
SB_RESULT os_resolve(sb_arena *arena, const char *path, const char **real);
SB_RESULT os_open_root(const char *path, os_dir *opened);
SB_RESULT os_make_private_root(const char *path);

// SB_NOT_FOUND if any component is missing, a link or not a directory.
SB_RESULT os_open_beneath(os_dir dir, const char *path, os_dir *opened);
// The same, and it also enters other file systems that are mounted on the way.
SB_RESULT os_open_mounted(os_dir dir, const char *path, os_dir *opened);
SB_RESULT os_open_above(os_dir dir, os_dir *opened);

// A missing name is no error: its kind is OS_ABSENT. An absolute path is taken as it is.
SB_RESULT os_status_at(os_dir dir, const char *name, os_status *status);
SB_RESULT os_status_of(os_handle handle, os_status *status);
// In byte order of the names.
SB_RESULT os_list(sb_arena *arena, os_dir dir, os_entries *entries);
// The path as its existing components are stored, where they answer to other spellings too. The functions
// here take only that spelling.
SB_RESULT os_spell_as_stored(sb_arena *arena, os_dir dir, const char *path, const char **spelled);
// Where there are none, every kind of link is OS_SPECIAL.
extern const bool os_has_symlinks;
// Whether a directory can be renamed while some program has a file in it open.
extern const bool os_moves_directories_in_use;
SB_RESULT os_read_link(sb_arena *arena, os_dir dir, const char *name, const char **target);

// Each of these gives SB_EXISTS and changes nothing if the name is taken.
SB_RESULT os_make_dir(os_dir dir, const char *name);
SB_RESULT os_make_link(os_dir dir, const char *name, const char *target);
SB_RESULT os_add_name(os_dir from_dir, const char *from, os_dir to_dir, const char *to);
SB_RESULT os_publish_no_replace(os_dir from_dir, const char *from, os_dir to_dir, const char *to);

// Readers see the one or the other under each name, never neither. Not every system can.
extern const bool os_can_exchange;
SB_RESULT os_exchange(os_dir a_dir, const char *a, os_dir b_dir, const char *b);
// For the state root's own files.
SB_RESULT os_publish_replacing(os_dir dir, const char *from, const char *to);
// A directory has to be empty (else SB_EXISTS). A missing name is no error.
SB_RESULT os_remove(os_dir dir, const char *name, os_kind kind);

SB_RESULT os_set_mode_at(os_dir dir, const char *name, uint32_t mode);
SB_RESULT os_set_time_at(os_dir dir, const char *name, int64_t mtime);
