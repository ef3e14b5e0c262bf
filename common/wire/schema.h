// A message is declared once, as a table of fields with types and bounds. Its struct, its encoding,
// its decoding and its JSON all come from that table.
//
// On the wire it is the msgpack array [name, {field: value}]. Zero and empty fields are left out. An
// unknown or repeated field, a wrong type or a value past its bound refuses the whole message.
#pragma once

#include "common/base/error.h"

// With what the third column of a table means for each.
typedef enum {
    FIELD_BOOL,   // nothing
    FIELD_UINT,   // the largest value
    FIELD_INT,    // nothing
    FIELD_TIME,   // nothing; nanoseconds since 1970
    FIELD_ENUM,   // its names, ending in NULL
    FIELD_TEXT,   // the most bytes; any but NUL, sent as str if they are UTF-8 and else as bin
    FIELD_BYTES,  // the most bytes
    FIELD_TEXTS,  // the most bytes in each
    FIELD_STRUCT, // another table
} sb_field_type;

typedef struct sb_schema sb_schema;
typedef const sb_schema *(*sb_schema_getter)(void);

typedef struct {
    const char *name;
    size_t offset;
    sb_field_type type;
    uint64_t bound;
    const char *const *names;
    sb_schema_getter inner;
} sb_field;

struct sb_schema {
    const char *name;
    size_t size;
    const sb_field *fields;
    size_t count;
    sb_schema_getter getter;
};

typedef struct {
    const sb_schema *schema;
    const void *body;
} sb_message;

#define SB_MEMBER_BOOL(detail) bool
#define SB_MEMBER_UINT(detail) uint64_t
#define SB_MEMBER_INT(detail) int64_t
#define SB_MEMBER_TIME(detail) int64_t
#define SB_MEMBER_ENUM(detail) unsigned
#define SB_MEMBER_TEXT(detail) const char *
#define SB_MEMBER_BYTES(detail) sb_bytes
#define SB_MEMBER_TEXTS(detail) sb_texts
#define SB_MEMBER_STRUCT(detail) sb_##detail
#define SB_MEMBER(type, name, detail) SB_MEMBER_##type(detail) name;

// Declares the struct sb_NAME and the function NAME_schema().
#define SB_DECLARE_MESSAGE(name, FIELDS) \
    typedef struct {                     \
        FIELDS(SB_MEMBER)                \
    } sb_##name;                         \
    const sb_schema *name##_schema(void);

#define SB_DETAIL_BOOL(detail)
#define SB_DETAIL_UINT(detail) .bound = (detail)
#define SB_DETAIL_INT(detail)
#define SB_DETAIL_TIME(detail)
#define SB_DETAIL_ENUM(detail) .names = (detail)
#define SB_DETAIL_TEXT(detail) .bound = (detail)
#define SB_DETAIL_BYTES(detail) .bound = (detail)
#define SB_DETAIL_TEXTS(detail) .bound = (detail)
#define SB_DETAIL_STRUCT(detail) .inner = detail##_schema
#define SB_ROW(kind, member, detail) \
    {.name = #member, .offset = offsetof(self, member), .type = FIELD_##kind, SB_DETAIL_##kind(detail)},

#define SB_DEFINE_MESSAGE(name, FIELDS)                                                                     \
    const sb_schema *name##_schema(void)                                                                    \
    {                                                                                                       \
        typedef sb_##name self;                                                                             \
        static const sb_field fields[] = {FIELDS(SB_ROW){0}};                                               \
        static const sb_schema schema = {#name, sizeof(self), fields, SB_COUNT(fields) - 1, name##_schema}; \
        return &schema;                                                                                     \
    }

void message_encode(sb_buffer *out, sb_message message);
// `allowed` ends in NULL. The result lives in the arena, and none of its texts is NULL.
SB_RESULT message_decode(sb_arena *arena, sb_bytes encoded, const sb_schema_getter *allowed,
                         sb_message *message);
// The same for one table, into the caller's struct.
SB_RESULT message_decode_into(sb_arena *arena, sb_bytes encoded, sb_schema_getter schema, void *body);
// A copy that lives in the arena, into the caller's struct of the same table.
SB_RESULT message_copy(sb_arena *arena, sb_message message, void *body);
