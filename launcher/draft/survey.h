// One walk of the workspace before a run. It finds the hidden paths, and is the baseline for conflicts.
#pragma once

#include "common/store/site.h"
#include "common/store/stand_ins.h"
#include "launcher/draft/listing.h"

typedef struct survey_dir {
    const sb_listing *listing;
    struct survey_dir *parent;
    struct survey_dir *children; // one for each directory in the listing
    bool *hidden;                // for each entry; NULL if none is
    uint32_t walked;             // how many children a walk has reached
    int watch;                   // its number; 0 if none was asked for, and -1 if none could be had
    bool covered;                // it, or something above it, is hidden
    bool owners_watched;         // its files' owners were asked after while it had this watch
    bool quiet;                  // the next walk need not look at it, nor at anything in it
} survey_dir;

typedef SB_LIST(survey_dir *) survey_dirs;

// A path that a held or denied name leads to, or through.
typedef struct {
    const char *path;
    rule_verdict verdict;
} rule_target;

// What several surveys use, released with the last of them.
typedef struct {
    unsigned users;
    sb_arena arena;
    sb_bytes cached;
    size_t size; // of the listings that were ever put in it
} survey_memory;

typedef struct {
    sb_arena arena;
    survey_memory *tree, *listings;
    survey_dirs dirs; // each before all that is in it; the root is first
    // Every later change has this ctime or a later one, and every earlier change an earlier one.
    int64_t start;
    sb_texts hidden; // the outermost hidden paths, each directory's together
    SB_LIST(rule_target) targets;
    SB_LIST(stand_in) stand_ins; // in tree order, once they are chosen
    sb_bytes stand_in_block;     // the same for a view's plan
    bool stand_ins_chosen;
    sb_texts foreign_dirs; // visible, and of another owner or group
    bool foreign_files;
    sb_texts unreadable; // directories that are hidden because they cannot be searched
    sb_texts suspects;   // files that are hidden or not by their content
    sb_texts included;   // what git configurations include, whether or not it exists
    bool follows_links;  // what is hidden or held depends on where symlinks lead
    bool same_clock;     // else no listing can be trusted to be fresh
    bool mixed_clocks;   // set before it is taken, if a file system in the workspace may keep other time
    bool worth_saving;
    sb_bytes cached; // while it is being loaded
} sb_survey;

SB_RESULT survey_take(sb_survey *survey, const sb_site *site, os_dir cache, const sb_rules *rules,
                      const char *fingerprint);
// Sees each directory before it is read, or with `every` also those that need no reading.
typedef struct {
    sb_error (*directory)(void *context, os_dir dir, int *watch);
    void *context;
    bool every;
    const name_filter *reported; // all that its watches have ever reported
} survey_hook;

// Walks again, past the directories of `last` that are marked quiet. `began` is a stamp from before the
// call. The caller sets `start`; without `same_clock` the result is no baseline.
SB_RESULT survey_renew(sb_survey *survey, const sb_survey *last, const sb_site *site, const sb_rules *rules,
                       const survey_hook *hook, int64_t began);
// A copy that costs nothing, with an arena of its own. Its lists may grow, but its tree must not change.
sb_survey survey_share(const sb_survey *survey);
void survey_release(sb_survey *survey);

// NULL if the directory had no such entry. `dir` may be NULL.
const listed_entry *survey_find(const survey_dir *dir, const char *name);
// NULL unless the entry is a directory.
survey_dir *survey_child(const survey_dir *dir, const listed_entry *entry);
bool survey_hides(const survey_dir *dir, const listed_entry *entry);
void survey_hide(sb_survey *survey, survey_dir *dir, const listed_entry *entry);
// Follows a path as far as it is visible. Gives the entry where it ends or is hidden, else NULL.
const listed_entry *survey_locate(const sb_survey *survey, const char *path, survey_dir **dir);
// Whether a non-directory is still the one that was surveyed, unedited.
bool survey_still_holds(const sb_survey *survey, const listed_entry *entry, const os_status *now);
