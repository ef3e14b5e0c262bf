// Subcommands that ask one role for a list, and show it as lines or as a JSON list.
#pragma once

#include "host/core/group.h"

typedef struct {
    const char *workspace;
    sb_role role;
    sb_message request;
    sb_schema_getter schema; // of the items
    void (*show)(sb_output *out, const void *item);
    json_t *(*convert)(const void *item); // NULL for the item's own table
    const char *when_empty;
    uint64_t limit; // 0 is none
} sb_listing;

// `count`, which may be NULL, includes the items past the limit.
SB_RESULT listing_show(sb_host *host, const sb_listing *listing, uint64_t *count);
// The newest transactions first, as many as --limit or --all say. `show` takes an sb_transaction.
SB_RESULT listing_show_transactions(sb_host *host, const char *workspace,
                                    void (*show)(sb_output *, const void *));
