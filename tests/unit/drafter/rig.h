// A drafter with the workspace `w`, and one run whose draft a test fills by hand, as a view would.
#pragma once

#include "launcher/draft/drafter.h"
#include "tests/unit/support/fixture.h"

#define RIG_SUITE(name) TestSuite(name, .init = rig_begin, .fini = rig_end)
#define A_KEY "-----BEGIN PRIVATE KEY-----\nnot one\n"

extern sb_drafter drafter;

void rig_begin(void);
void rig_end(void);

// Surveys the workspace under this policy. From then on, `d` leads to the draft's content.
open_run *rig_start(const char *policy_json);
// Seals the run, and gives its changes as words: +created, ~updated or -deleted, with a `/` after a
// directory and any of [held], [hidden], [denied], [ignored] and [stale].
const char *rig_seal(void);
// The mark of a removed name, and that of a directory made in place of the workspace's.
void rig_whiteout(const char *path);
void rig_opaque(const char *path);
void rig_link(const char *path, const char *target);
const char *rig_words(sb_texts texts);
