#include "common/wire/claims.h"

// What a tag announces: a number, in the tag itself or in `width` further bytes, and what that counts.
typedef struct {
    enum { NOTHING, BYTES, ITEMS, PAIRS, UNUSED_TYPE } counts;
    uint64_t number;
    size_t width;
} heading;

static heading heading_of(uint8_t tag)
{
    switch (tag) {
    case 0x80 ... 0x8f:
        return (heading){PAIRS, tag & 15, 0};
    case 0x90 ... 0x9f:
        return (heading){ITEMS, tag & 15, 0};
    case 0xa0 ... 0xbf:
        return (heading){BYTES, tag & 31, 0};
    case 0xc4 ... 0xc6:
        return (heading){BYTES, 0, 1U << (tag - 0xc4)};
    case 0xca ... 0xd3:
        return (heading){NOTHING, 0, 1U << (tag & 3)};
    case 0xd9 ... 0xdb:
        return (heading){BYTES, 0, 1U << (tag - 0xd9)};
    case 0xdc ... 0xdf:
        return (heading){tag < 0xde ? ITEMS : PAIRS, 0, 2U << (tag & 1)};
    case 0xc7 ... 0xc9:
    case 0xd4 ... 0xd8:
        return (heading){UNUSED_TYPE, 0, 0};
    default:
        return (heading){NOTHING, 0, 0};
    }
}

bool claims_fit(sb_bytes encoded)
{
    // Every item that is still owed takes at least one byte.
    for (uint64_t at = 0, owed = 1; owed; owed--) {
        if (at + owed > encoded.size)
            return false;
        heading next = heading_of(encoded.data[at++]);
        if (next.counts == UNUSED_TYPE || at + next.width > encoded.size)
            return false;
        while (next.width--)
            next.number = next.number << 8 | encoded.data[at++];
        at += next.counts == BYTES ? next.number : 0;
        owed += next.counts == ITEMS ? next.number : next.counts == PAIRS ? 2 * next.number : 0;
    }
    return true;
}
