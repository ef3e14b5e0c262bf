// A set of file names in constant space. It may hold names that were never added, and loses none.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Starts as {0}.
typedef struct {
    uint8_t bits[8192];
} name_filter;

void name_filter_add(name_filter *filter, const char *name);
void name_filter_add_all(name_filter *filter);
bool name_filter_may_hold(const name_filter *filter, const char *name);
