#include "launcher/draft/name_filter.h"

#include <string.h>
#include <xxhash.h>

static uint16_t place_of(const char *name)
{
    return (uint16_t)XXH3_64bits(name, strlen(name));
}

void name_filter_add(name_filter *filter, const char *name)
{
    uint16_t place = place_of(name);
    filter->bits[place / 8] |= (uint8_t)(1U << place % 8);
}

void name_filter_add_all(name_filter *filter)
{
    memset(filter->bits, 0xff, sizeof filter->bits);
}

bool name_filter_may_hold(const name_filter *filter, const char *name)
{
    uint16_t place = place_of(name);
    return filter->bits[place / 8] >> place % 8 & 1;
}
