#include "fsreader/bridge/snapshots.h"

#include "common/base/text.h"

void snapshots_add(snapshot_store *store, snapshot *added)
{
    SB_PUSH(&store->arena, &store->open, *added);
    store->bytes += added->content.size;
    added->content = (sb_buffer){0};
}

snapshot *snapshots_find(const snapshot_store *store, uint64_t client, const char *token)
{
    SB_EACH(each, store->open)
        if (each->client == client && text_equal(each->token, token))
            return each;
    return NULL;
}

void snapshots_release(snapshot_store *store, snapshot *released)
{
    store->bytes -= released->content.size;
    store->releases++;
    buffer_release(&released->content);
    *released = store->open.items[--store->open.count];
}

void snapshots_release_client(snapshot_store *store, uint64_t client)
{
    for (size_t i = store->open.count; i--;)
        if (store->open.items[i].client == client)
            snapshots_release(store, &store->open.items[i]);
}

int64_t snapshots_expire(snapshot_store *store, int64_t before)
{
    int64_t earliest = INT64_MAX;
    for (size_t i = store->open.count; i--;) {
        snapshot *each = &store->open.items[i];
        if (each->used_at < before)
            snapshots_release(store, each);
        else
            earliest = SB_MIN(earliest, each->used_at);
    }
    return earliest;
}

bool snapshots_any_passing(const snapshot_store *store)
{
    SB_EACH(each, store->open)
        if (!each->kept)
            return true;
    return false;
}
