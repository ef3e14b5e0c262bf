#include "common/base/text.h"
#include "common/wire/schema.h"

#include <msgpack.h>

static int append(void *out, const char *data, size_t size)
{
    buffer_add(out, data, size);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    sb_bytes bytes = bytes_of(text);
    if (text_is_utf8(bytes))
        msgpack_pack_str_with_body(packer, bytes.data, bytes.size);
    else
        msgpack_pack_bin_with_body(packer, bytes.data, bytes.size);
}

static size_t count_present(const sb_schema *schema, const void *body);

static bool is_present(const sb_field *field, const void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        return *(const bool *)value;
    case FIELD_ENUM:
        return *(const unsigned *)value;
    case FIELD_TEXT:
        return *(const char *const *)value && **(const char *const *)value;
    case FIELD_BYTES:
        return ((const sb_bytes *)value)->size;
    case FIELD_TEXTS:
        return ((const sb_texts *)value)->count;
    case FIELD_STRUCT:
        return count_present(field->inner(), value);
    default:
        return *(const uint64_t *)value;
    }
}

static size_t count_present(const sb_schema *schema, const void *body)
{
    size_t count = 0;
    for (const sb_field *field = schema->fields; field->name; field++)
        count += is_present(field, (const char *)body + field->offset);
    return count;
}

static void pack_fields(msgpack_packer *packer, const sb_schema *schema, const void *body);

static void pack_value(msgpack_packer *packer, const sb_field *field, const void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        msgpack_pack_true(packer);
        break;
    case FIELD_UINT:
        msgpack_pack_uint64(packer, *(const uint64_t *)value);
        break;
    case FIELD_INT:
    case FIELD_TIME:
        msgpack_pack_int64(packer, *(const int64_t *)value);
        break;
    case FIELD_ENUM:
        pack_text(packer, field->names[*(const unsigned *)value]);
        break;
    case FIELD_TEXT:
        pack_text(packer, *(const char *const *)value);
        break;
    case FIELD_BYTES:
        msgpack_pack_bin_with_body(packer, ((const sb_bytes *)value)->data, ((const sb_bytes *)value)->size);
        break;
    case FIELD_TEXTS:
        msgpack_pack_array(packer, ((const sb_texts *)value)->count);
        SB_EACH(text, *(const sb_texts *)value)
            pack_text(packer, *text);
        break;
    case FIELD_STRUCT:
        pack_fields(packer, field->inner(), value);
        break;
    }
}

static void pack_fields(msgpack_packer *packer, const sb_schema *schema, const void *body)
{
    msgpack_pack_map(packer, count_present(schema, body));
    for (const sb_field *field = schema->fields; field->name; field++) {
        const void *value = (const char *)body + field->offset;
        if (is_present(field, value)) {
            pack_text(packer, field->name);
            pack_value(packer, field, value);
        }
    }
}

void message_encode(sb_buffer *out, sb_message message)
{
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, append);
    msgpack_pack_array(&packer, 2);
    pack_text(&packer, message.schema->name);
    pack_fields(&packer, message.schema, message.body);
}
