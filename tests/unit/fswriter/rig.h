// A writer with the workspace `w`, hand-made drafts, and a real journal in a child process. Every step
// of a pass goes through that journal, so it is also where a test interferes with one.
#pragma once

#include "common/store/draft.h"
#include "fswriter/requests.h"
#include "tests/unit/support/fixture.h"

#define RIG_SUITE(name) TestSuite(name, .init = rig_begin, .fini = rig_end, .timeout = 120)

extern sb_writer writer;
extern sb_outcome outcome; // the last that was sent
extern size_t findings;    // how many the last request sent

void rig_begin(void);
void rig_end(void);
// Moves the state root to another file system, or skips the test.
void rig_use_distant_state(void);

// Called in the journal's process for each record before it is appended, so it must not assert.
// A failure refuses the record.
typedef sb_error (*rig_hook)(sb_transaction *record);
void rig_restart_journal(rig_hook hook);

// Seals a draft against the workspace as it is. Words in tree order: PATH=TEXT, PATH/, PATH>TARGET, -PATH.
// Where there are no symlinks, a file stands for one.
void rig_draft(const char *words);
SB_RESULT rig_commit_as(sb_commit_draft request);
SB_RESULT rig_commit(void);
// Drafts and commits, and gives the transaction's id.
const char *rig_apply(const char *words);
SB_RESULT rig_undo(const char *id);
SB_RESULT rig_redo(const char *id);
SB_RESULT rig_recover(bool keep_current);
SB_RESULT rig_ask(sb_error (*handle)(const sb_call *call), const void *request);

// The workspace, in the words of rig_draft.
const char *rig_tree(void);
const char *rig_words(sb_texts texts);
// Newest first.
transaction_list rig_history(void);
// The path of a name in the store of the newest transaction's last pass.
const char *rig_stored(const char *name);
size_t rig_stores(void);

#define EXPECT_TREE(words)                                 \
    do {                                                   \
        const char *tree = rig_tree();                     \
        cr_expect_str_eq(tree, words, "it was: %s", tree); \
    } while (0)

#define EXPECT_NAMING(code, words, ...)                                        \
    do {                                                                       \
        const char *named = rig_words(ASSERT_FAILS(code, __VA_ARGS__)->paths); \
        cr_expect_str_eq(named, words, "it named: %s", named);                 \
    } while (0)
