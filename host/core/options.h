// The command lines of both hosts. Parsing and help come from the same tables.
#pragma once

#include "host/core/output.h"

// Constant, name, the word for its value ("" if it takes none), and its help.
#define SB_OPTIONS(O)                                                                                \
    O(OPTION_COMMIT, "commit", "", "commit the changes if the command exits 0")                      \
    O(OPTION_DISCARD, "discard", "", "show the changes, then throw them away")                       \
    O(OPTION_DRAFT, "draft", "DRAFT", "run in the lasting draft of this name, made if need be")      \
    O(OPTION_TIMEOUT, "timeout", "SECONDS", "end the command after this long")                       \
    O(OPTION_PTY, "pty", "", "give the command a private terminal (the default on a terminal)")      \
    O(OPTION_NO_PTY, "no-pty", "", "give the command pipes, even on a terminal")                     \
    O(OPTION_REPORT, "report", "FILE", "write the result there as JSON")                             \
    O(OPTION_KEEP_OUTPUT, "keep-output", "", "put the head and tail of each stream in the report")   \
    O(OPTION_ENV, "env", "NAME[=VALUE]", "pass a variable on, or set it; may be repeated")           \
    O(OPTION_ALLOW_READ, "allow-read", "PATH", "let the command read this path; may be repeated")    \
    O(OPTION_ALLOW_HOST, "allow-host", "HOST[:PORT]", "let it reach this host; may be repeated")     \
    O(OPTION_PUBLISH, "publish", "[HOST_PORT:]PORT", "serve its port on localhost; may be repeated") \
    O(OPTION_BRIDGE, "bridge", "workspace-read", "let it read the real workspace, on record")        \
    O(OPTION_ALLOW_HELD, "allow-held", "", "commit held paths too, such as git hooks")               \
    O(OPTION_REVISION, "revision", "R", "go on only if the draft is still at this revision")         \
    O(OPTION_ONLY, "only", "PATH", "only this path and all beneath it; may be repeated")             \
    O(OPTION_EXCEPT, "except", "PATH", "not this path nor anything beneath it; may be repeated")     \
    O(OPTION_HUNK, "hunk", "ID", "only this hunk, as `ysb hunks` names it; may be repeated")         \
    O(OPTION_PATCH, "patch", "", "choose hunk by hunk; also -p")                                     \
    O(OPTION_CHECKPOINT, "checkpoint", "N", "only what that checkpoint's run changed")               \
    O(OPTION_STAT, "stat", "", "count each file's changed lines, in place of a patch")               \
    O(OPTION_NO_PAGER, "no-pager", "", "do not use a pager on a terminal")                           \
    O(OPTION_LIMIT, "limit", "N", "show only the newest N")                                          \
    O(OPTION_ALL, "all", "", "show all: leave nothing out, and fold nothing")                        \
    O(OPTION_DRY_RUN, "dry-run", "", "say what would be removed, and remove nothing")                \
    O(OPTION_KEEP_CURRENT, "keep-current", "", "keep what is there where rolling back is not safe")  \
    O(OPTION_WORKSPACE, "workspace", "DIR", "the project's directory")                               \
    O(OPTION_STATE_ROOT, "state-root", "DIR", "where drafts, undo copies and the journal are kept")  \
    O(OPTION_POLICY, "policy", "FILE", "the policy, in place of the default file")                   \
    O(OPTION_JSON, "json", "", "answer with one JSON value on stdout, on failure too")               \
    O(OPTION_HELP, "help", "", "show this help")

#define SB_OPTION_CONSTANT(constant, name, value, help) constant,
typedef enum { SB_OPTIONS(SB_OPTION_CONSTANT) OPTION_COUNT } sb_option;

#define TAKES(option) ((uint64_t)1 << OPTION_##option)

typedef enum {
    OPERANDS_NONE,
    OPERANDS_OPTIONAL,  // at most one
    OPERANDS_AND_PATHS, // the same, and each word after `--` is an --only
    OPERANDS_ONE,
    OPERANDS_ONE_OR_TWO,
    OPERANDS_COMMAND,   // a command line: its first word ends our own options
    OPERANDS_PASSED_ON, // another host's, which checks them and gives the help
} sb_operands;

typedef struct sb_host sb_host;

typedef struct {
    const char *name;
    sb_error (*perform)(sb_host *host);
    const char *operand_words;
    sb_operands operands;
    uint64_t options; // besides those that every subcommand takes
    const char *summary;
} sb_subcommand;

typedef struct {
    const char *name;
    const char *summary;
    const sb_subcommand *subcommands; // ends in {0}
} sb_program;

typedef struct {
    const sb_subcommand *subcommand;
    sb_texts values[OPTION_COUNT]; // "" for each use of an option that takes none
    sb_texts operands;
} sb_options;

// Reads on after a mistake, so that a later --json still decides how it is reported.
SB_RESULT options_parse(sb_arena *arena, const sb_program *program, sb_texts words, sb_options *options);
// Of the subcommand, or with NULL of the program.
void options_help(sb_output *out, const sb_program *program, const sb_subcommand *subcommand);
// Adds words that parse to the same options and operands.
void options_spell(sb_arena *arena, const sb_options *options, sb_texts *words);

// The last one given, or NULL.
const char *option_value(const sb_options *options, sb_option option);
// "" if there is none.
const char *options_operand(const sb_options *options);
SB_RESULT options_exclusive(const sb_options *options, sb_option one, sb_option other);
// Both leave the number alone if the option was not given, and refuse zero.
SB_RESULT option_count(const sb_options *options, sb_option option, uint64_t *count);
SB_RESULT option_milliseconds(const sb_options *options, sb_option option, uint64_t *milliseconds);
