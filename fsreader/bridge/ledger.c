#include "fsreader/bridge/ledger.h"

#include "common/os/system.h"

#include <string.h>
#include <xxhash.h>

static ledger_entry entry_for(const char *uuid)
{
    ledger_entry entry = {.state = OPERATION_PENDING};
    for (size_t digits = 0; *uuid; uuid++) {
        if (*uuid == '-')
            continue;
        uint8_t *byte = &entry.id[digits++ / 2];
        *byte = (uint8_t)(*byte << 4 | (*uuid <= '9' ? *uuid - '0' : *uuid - 'a' + 10));
    }
    return entry;
}

// The command chooses the ids, so the hash has a seed that it does not know.
static ledger_entry *place_of(const request_ledger *ledger, const ledger_entry *wanted)
{
    for (size_t at = XXH3_64bits_withSeed(wanted->id, sizeof wanted->id, ledger->seed);; at++) {
        ledger_entry *entry = &ledger->entries[at & (ledger->capacity - 1)];
        if (entry->state == OPERATION_UNKNOWN || memcmp(entry->id, wanted->id, sizeof wanted->id) == 0)
            return entry;
    }
}

ledger_entry *ledger_find(const request_ledger *ledger, const char *request_id)
{
    if (!ledger->count || !bridge_is_uuid(request_id))
        return NULL;
    ledger_entry wanted = entry_for(request_id), *entry = place_of(ledger, &wanted);
    return entry->state == OPERATION_UNKNOWN ? NULL : entry;
}

static void grow(request_ledger *ledger)
{
    request_ledger larger = {.count = ledger->count, .capacity = SB_MAX(ledger->capacity * 2, 256)};
    larger.entries = SB_NEW(&larger.arena, ledger_entry, larger.capacity);
    os_random(&larger.seed, sizeof larger.seed);
    for (size_t i = 0; i < ledger->capacity; i++)
        if (ledger->entries[i].state != OPERATION_UNKNOWN)
            *place_of(&larger, &ledger->entries[i]) = ledger->entries[i];
    arena_release(&ledger->arena);
    *ledger = larger;
}

void ledger_add(request_ledger *ledger, const char *request_id)
{
    if (ledger->count * 2 >= ledger->capacity)
        grow(ledger);
    ledger_entry entry = entry_for(request_id);
    *place_of(ledger, &entry) = entry;
    ledger->count++;
}
