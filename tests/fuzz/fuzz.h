#pragma once

#include "common/wire/messages.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                \
    do {                                                                                  \
        if (!(condition)) {                                                               \
            (void)fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                                      \
        }                                                                                 \
    } while (0)

#define SCHEMA_GETTER(name, FIELDS) name##_schema,
#define EVERY_SCHEMA ((const sb_schema_getter[]){SB_MESSAGES(SCHEMA_GETTER) NULL})
