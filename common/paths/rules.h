// The one rule set: which paths are hidden, held or denied.
#pragma once

#include "common/os/file.h"
#include "common/paths/pattern.h"
#include "common/wire/messages.h"

// What holds for a path. All but RULE_SUSPECT pass down from a directory to what is in it.
typedef uint8_t rule_verdict;

enum {
    RULE_SECRET = 1 << 0,  // hidden by a built-in pattern
    RULE_SUSPECT = 1 << 1, // a secret if its content says so
    RULE_BARRED = 1 << 2,  // hidden by the policy, or a reserved name
    RULE_HELD = 1 << 3,
    RULE_DENIED = 1 << 4,
    RULE_EXEMPT = 1 << 5,
    RULE_IN_PACKAGE = 1 << 6,
    RULE_IN_GIT = 1 << 7,
    RULE_HIDDEN = RULE_SECRET | RULE_BARRED,
};

typedef struct {
    pattern_list secret, suspect, held, packages, barred, exempt, denied;
} sb_rules;

sb_rules rules_build(sb_arena *arena, const sb_policy *policy);
// Differs whenever the same path could get another verdict.
const char *rules_fingerprint(sb_arena *arena, const sb_policy *policy);

// For walks, which know the verdict on the path's parent. The root's is 0.
rule_verdict rules_step(const sb_rules *rules, rule_verdict parent, const char *path, bool is_directory);
rule_verdict rules_judge(const sb_rules *rules, const char *path, bool is_directory);

// For many paths in tree order: remembers the verdicts on the last one's parents.
typedef struct {
    const sb_rules *rules;
    sb_buffer parent;
    sb_buffer verdicts;
} rule_judge;

#define SCOPED_JUDGE __attribute__((cleanup(judge_release))) rule_judge

// What holds for the path as it was, or as it will be.
rule_verdict rules_judge_change(rule_judge *judge, const sb_change *change);
void judge_release(rule_judge *judge);

// A larger RULE_SUSPECT file is taken to be a secret.
#define RULES_SUSPECT_MAX (8 * SB_MIB)

// Whether a RULE_SUSPECT file of this name and content holds a key or token.
bool rules_is_secret(sb_bytes content, const char *name);
// The same for a file on disk. One that cannot be read is taken to.
bool rules_find_secret(os_dir dir, const char *name);
// The same for the file that a RULE_SUSPECT symlink leads to.
bool rules_find_secret_behind(os_dir dir, const char *name, const char *link_name);
