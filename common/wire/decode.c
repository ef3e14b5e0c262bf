#include "common/wire/schema.h"

#include "common/wire/claims.h"

#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

enum { ZONE_CHUNK = 4096, SHOWN_NAME_MAX = 40 };

static bool is_named(const msgpack_object *object, const char *name)
{
    return object->type == MSGPACK_OBJECT_STR &&
           bytes_equal((sb_bytes){(const uint8_t *)object->via.str.ptr, object->via.str.size},
                       bytes_of(name));
}

static SB_RESULT unknown(const char *what, const msgpack_object *name)
{
    if (name->type != MSGPACK_OBJECT_STR)
        return error_new(SB_BAD_FRAME, "a %s name is not a string", what);
    return error_new(SB_BAD_FRAME, "unexpected %s \"%.*s\"", what,
                     (int)SB_MIN(name->via.str.size, SHOWN_NAME_MAX), name->via.str.ptr);
}

static bool read_bytes(sb_arena *arena, const msgpack_object *object, uint64_t bound, sb_bytes *bytes)
{
    // The two are laid out alike.
    if ((object->type != MSGPACK_OBJECT_STR && object->type != MSGPACK_OBJECT_BIN) ||
        object->via.bin.size > bound)
        return false;
    *bytes = (sb_bytes){arena_copy(arena, object->via.bin.ptr, object->via.bin.size), object->via.bin.size};
    return true;
}

static bool read_text(sb_arena *arena, const msgpack_object *object, uint64_t bound, const char **text)
{
    sb_bytes bytes;
    if (!read_bytes(arena, object, bound, &bytes))
        return false;
    *text = (const char *)bytes.data;
    return strlen(*text) == bytes.size;
}

static bool read_texts(sb_arena *arena, const msgpack_object *object, uint64_t bound, sb_texts *texts)
{
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return false;
    size_t count = object->via.array.size;
    *texts = (sb_texts){SB_NEW(arena, const char *, count + 1), count, count};
    for (size_t i = 0; i < count; i++)
        if (!read_text(arena, &object->via.array.ptr[i], bound, &texts->items[i]))
            return false;
    return true;
}

static bool read_enum(const msgpack_object *object, const char *const *names, unsigned *value)
{
    for (*value = 0; names[*value]; ++*value)
        if (is_named(object, names[*value]))
            return true;
    return false;
}

static bool read_plain(sb_arena *arena, const msgpack_object *object, const sb_field *field, void *value)
{
    bool natural = object->type == MSGPACK_OBJECT_POSITIVE_INTEGER;
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)value = object->type == MSGPACK_OBJECT_BOOLEAN && object->via.boolean;
        return object->type == MSGPACK_OBJECT_BOOLEAN;
    case FIELD_UINT:
        *(uint64_t *)value = natural ? object->via.u64 : 0;
        return natural && object->via.u64 <= field->bound;
    case FIELD_ENUM:
        return read_enum(object, field->names, value);
    case FIELD_TEXT:
        return read_text(arena, object, field->bound, value);
    case FIELD_BYTES:
        return read_bytes(arena, object, field->bound, value);
    case FIELD_TEXTS:
        return read_texts(arena, object, field->bound, value);
    default:
        if (object->type != MSGPACK_OBJECT_NEGATIVE_INTEGER && !(natural && object->via.u64 <= INT64_MAX))
            return false;
        *(int64_t *)value = object->via.i64;
        return true;
    }
}

static void fill_empty_texts(const sb_schema *schema, char *body)
{
    for (const sb_field *field = schema->fields; field->name; field++) {
        if (field->type == FIELD_TEXT)
            *(const char **)(body + field->offset) = "";
        if (field->type == FIELD_STRUCT)
            fill_empty_texts(field->inner(), body + field->offset);
    }
}

// Fields usually come in the table's order, so the search starts after the last one found.
static size_t find_field(const sb_schema *schema, const msgpack_object *key, size_t start)
{
    for (size_t i = 0; i < schema->count; i++)
        if (is_named(key, schema->fields[(start + i) % schema->count].name))
            return (start + i) % schema->count;
    return SIZE_MAX;
}

static SB_RESULT read_fields(sb_arena *arena, const msgpack_object *map, const sb_schema *schema, char *body)
{
    if (map->type != MSGPACK_OBJECT_MAP)
        return error_new(SB_BAD_FRAME, "the fields of %s are not a map", schema->name);
    uint64_t seen = 0;
    for (size_t i = 0, index = SIZE_MAX; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        index = find_field(schema, &pair->key, index + 1);
        if (index == SIZE_MAX || seen >> index & 1)
            return unknown("field", &pair->key);
        seen |= (uint64_t)1 << index;
        const sb_field *field = &schema->fields[index];
        if (field->type == FIELD_STRUCT)
            SB_TRY(read_fields(arena, &pair->val, field->inner(), body + field->offset));
        else if (!read_plain(arena, &pair->val, field, body + field->offset))
            return error_new(SB_BAD_FRAME, "%s.%s has the wrong type or is out of bounds", schema->name,
                             field->name);
    }
    return SB_OK;
}

static SB_RESULT decode(sb_arena *arena, sb_bytes encoded, const sb_schema_getter *allowed, void *body,
                        sb_message *message)
{
    __attribute__((cleanup(msgpack_zone_destroy))) msgpack_zone zone;
    if (!msgpack_zone_init(&zone, ZONE_CHUNK))
        abort();
    msgpack_object root;
    if (!claims_fit(encoded) ||
        msgpack_unpack((const char *)encoded.data, encoded.size, NULL, &zone, &root) !=
            MSGPACK_UNPACK_SUCCESS ||
        root.type != MSGPACK_OBJECT_ARRAY || root.via.array.size != 2)
        return error_new(SB_BAD_FRAME, "a frame is not the msgpack array [name, fields]");

    while (*allowed && !is_named(&root.via.array.ptr[0], (*allowed)()->name))
        allowed++;
    if (!*allowed)
        return unknown("message", &root.via.array.ptr[0]);
    body = body ? memset(body, 0, (*allowed)()->size) : arena_alloc(arena, (*allowed)()->size);
    *message = (sb_message){(*allowed)(), body};
    fill_empty_texts(message->schema, body);
    return read_fields(arena, &root.via.array.ptr[1], message->schema, body);
}

sb_error message_decode(sb_arena *arena, sb_bytes encoded, const sb_schema_getter *allowed,
                        sb_message *message)
{
    return decode(arena, encoded, allowed, NULL, message);
}

sb_error message_decode_into(sb_arena *arena, sb_bytes encoded, sb_schema_getter schema, void *body)
{
    return decode(arena, encoded, (const sb_schema_getter[]){schema, NULL}, body, &(sb_message){0});
}

sb_error message_copy(sb_arena *arena, sb_message message, void *body)
{
    SB_SCOPED_BUFFER encoded = {0};
    message_encode(&encoded, message);
    return decode(arena, buffer_bytes(&encoded), (const sb_schema_getter[]){message.schema->getter, NULL},
                  body, &(sb_message){0});
}
