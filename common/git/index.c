#include "common/git/index.h"

#include <string.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#define INDEX_MAX (512 * SB_MIB)

enum { HEADER = 12, STATUS = 40, MODE_AT = 24, EXTENDED = 0x40, NAME_MASK = 0xfff };

typedef struct {
    const uint8_t *at, *end;
    size_t id_size;
    uint32_t version;
    sb_buffer name;
    XXH3_state_t hash;
} parser;

static size_t left(const parser *self)
{
    return (size_t)(self->end - self->at);
}

// Version 4 starts each name with how much of the previous one to drop.
static bool shorten_name(parser *self)
{
    size_t dropped = self->version == 4 ? 0 : self->name.size;
    for (bool more = self->version == 4; more; dropped += more) {
        if (!left(self) || dropped > self->name.size)
            return false;
        more = *self->at & 0x80;
        dropped = dropped << 7 | (*self->at++ & 0x7f);
    }
    if (dropped > self->name.size)
        return false;
    buffer_resize(&self->name, self->name.size - dropped);
    return true;
}

static bool read_entry(parser *self)
{
    const uint8_t *start = self->at, *flags = start + SB_MIN(STATUS + self->id_size, left(self));
    if (self->end - flags < 4)
        return false;
    self->at = flags + (flags[0] & EXTENDED ? 4 : 2);
    XXH3_128bits_update(&self->hash, start + MODE_AT, 4);
    XXH3_128bits_update(&self->hash, start + STATUS, (size_t)(self->at - start) - STATUS);
    const uint8_t *nul = shorten_name(self) ? memchr(self->at, 0, left(self)) : NULL;
    if (!nul)
        return false;
    buffer_add(&self->name, self->at, (size_t)(nul - self->at));
    // Names that build on each other could otherwise make the work quadratic.
    if (self->name.size > 32 * SB_KIB ||
        SB_MIN(self->name.size, NAME_MASK) != ((flags[0] << 8 | flags[1]) & NAME_MASK))
        return false;
    XXH3_128bits_update(&self->hash, self->name.data, self->name.size + 1);
    size_t size = (size_t)(nul - start) + 1;
    size = self->version == 4 ? size : (size + 7) & ~(size_t)7;
    if (size > (size_t)(self->end - start))
        return false;
    self->at = start + size;
    return true;
}

static bool read_extension(parser *self)
{
    static const char caches[][4] = {"TREE", "UNTR", "FSMN", "EOIE", "IEOT"};
    if (left(self) < 8 || load_u32(self->at + 4) > left(self) - 8)
        return false;
    size_t size = 8 + (size_t)load_u32(self->at + 4);
    bool is_cache = false;
    for (size_t i = 0; i < SB_COUNT(caches); i++)
        is_cache |= memcmp(self->at, caches[i], 4) == 0;
    if (!is_cache)
        XXH3_128bits_update(&self->hash, self->at, size);
    self->at += size;
    return true;
}

static sb_digest digest_with_ids_of(sb_bytes index, size_t id_size)
{
    if (index.size < HEADER + id_size || memcmp(index.data, "DIRC", 4) != 0)
        return (sb_digest){0};
    parser self = {index.data + HEADER, index.data + index.size - id_size, id_size, load_u32(index.data + 4)};
    XXH3_128bits_reset(&self.hash);
    bool sound = self.version >= 2 && self.version <= 4;
    for (uint32_t count = load_u32(index.data + 8); sound && count; count--)
        sound = read_entry(&self);
    while (sound && left(&self))
        sound = read_extension(&self);
    buffer_release(&self.name);
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits_digest(&self.hash));
    sb_digest digest = {.size = sound ? sizeof checksum.digest : 0};
    memcpy(digest.bytes, checksum.digest, digest.size);
    return digest;
}

// An index does not say whether its ids are SHA-1 or SHA-256, but only one of them adds up.
sb_digest git_index_digest(sb_bytes index)
{
    sb_digest digest = digest_with_ids_of(index, 20);
    return digest.size ? digest : digest_with_ids_of(index, 32);
}

sb_digest git_index_digest_file(os_file file)
{
    SB_SCOPED_BUFFER index = {0};
    os_status status;
    size_t got;
    if (os_status_of(file, &status) || status.size > INDEX_MAX ||
        os_read_at(file, 0, buffer_reserve(&index, status.size), status.size, &got))
        return (sb_digest){0};
    return git_index_digest((sb_bytes){index.data, got});
}
