// One directory as the survey found it, in one block that can be cached as it is.
#pragma once

#include "common/paths/rules.h"
#include "launcher/draft/name_filter.h"

typedef struct {
    uint64_t inode;
    int64_t ctime; // only where the workspace keeps another time than the state root; else 0
    uint32_t name; // its offset in the block
    uint8_t kind;
    rule_verdict verdict;
} listed_entry;

typedef struct {
    uint64_t inode;
    int64_t birth;
    int64_t ctime; // 0 if a change in the same instant could have gone unnoticed
    uint32_t mode;
    uint32_t size;
    uint32_t count;
    uint32_t directories; // these come first; each of the two groups is in name order
    uint32_t notable;     // entries that need a look in every survey
    int64_t reflogs_read; // see git/reflogs.h; else 0
    bool unreadable;
    bool foreign;       // it has another owner or group than the caller's own
    bool holds_foreign; // one of its files has
    listed_entry entries[];
} sb_listing;

typedef struct {
    const sb_rules *rules;
    sb_buffer *path; // of the directory
    rule_verdict verdict;
    bool with_owners;
    bool with_ctimes;
    bool at_graft; // its `.git` stands for the second root
    bool has_git_root;
    // An earlier listing whose files were all the caller's, and the names that were reported since.
    const sb_listing *all_own;
    const name_filter *reported;
} listing_order;

SB_RESULT listing_read(sb_arena *arena, os_dir dir, const listing_order *order, sb_listing **listing);
sb_listing *listing_unreadable(sb_arena *arena);
// Whether the directory with this status is the one that was listed, unchanged.
bool listing_is_fresh(const sb_listing *listing, const os_status *now);
const char *listing_name(const sb_listing *listing, const listed_entry *entry);
const listed_entry *listing_find(const sb_listing *listing, const char *name);
bool listing_is_git_config(const listed_entry *entry);
bool listing_is_notable(const listed_entry *entry);
