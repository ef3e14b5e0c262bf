// A survey that is kept fresh by the kernel's reports. The runs under one set of rules share it: each
// starts from a copy, and the guard holds that copy against the present one.
#pragma once

#include "launcher/draft/heard_names.h"

// Each stays the same for as long as the workspace does. Both are 0 unless the kernel keeps all of the
// survey fresh.
typedef struct {
    uint64_t exact;
    uint64_t net; // also across files that came and went
} workspace_edition;

typedef struct sb_live {
    struct sb_live *next;
    sb_arena arena;
    const sb_site *site;
    os_dir cache;
    const char *fingerprint;
    sb_rules rules;
    unsigned users;
    uint64_t identity; // tells it from every other
    unsigned mounts;   // counts the changes to what is mounted
    bool mixed_clocks;

    sb_survey survey;
    uint64_t generation; // counts the walks
    uint64_t changes;    // counts those that found more than passing files
    int64_t walked;      // a stamp from before the last one
    os_file stamp;
    os_handle watch;
    sb_buffer marks; // a byte for each watch's number
    name_filter reported;
    heard_names heard;
    bool watching;   // every directory has been given to the watch once
    bool incomplete; // some could not be, so silence proves nothing
    bool lost;       // reports were, so any directory may have changed
    bool stale;      // something was reported since the last walk
    bool settled;    // nothing was since a run's start was last waited for
    bool reused;     // by a later run, so it is worth saving again at the end
    bool saved;

    int64_t look_at; // when a guarded run needs another walk
    int64_t quiet_until;
} sb_live;

// Finds or adds the one for this policy, and counts a user.
sb_live *live_join(sb_live **list, const sb_site *site, os_dir cache, const sb_policy *policy);
// No watch reports a mount, so after one the survey starts again.
void live_know_mounts(sb_live *live, unsigned mounts, bool mixed_clocks);
// The workspace as it is now, with a start for a run. Watches cost more than a short run, so only
// `lasting` sets them up at once.
SB_RESULT live_baseline(sb_live *live, bool lasting, sb_survey *survey);
workspace_edition live_edition(const sb_live *live);
// Takes in the reports, and walks again if `look_at` has come. SB_BUSY if that was broken off because
// `interruption` became readable.
SB_RESULT live_attend(sb_live *live, os_handle interruption);
// Saves what the next drafter can use. Drops those without users, but for the newest unless `leaving`.
void live_tidy(sb_live **list, bool leaving);
