#include "host/core/document.h"

#include "common/base/text.h"
#include "common/os/system.h"

#include <ctype.h>
#include <mbedtls/base64.h>
#include <stdlib.h>
#include <time.h>

static json_t *repaired(sb_bytes text)
{
    SB_SCOPED_BUFFER valid = {0};
    text_repair(&valid, text);
    return json_stringn_nocheck(buffer_text(&valid), valid.size);
}

static json_t *base64_of(sb_bytes bytes)
{
    SB_SCOPED_BUFFER text = {0};
    size_t size = (bytes.size / 3 + 1) * 4;
    if (mbedtls_base64_encode(buffer_reserve(&text, size), size + 1, &size, bytes.data, bytes.size))
        abort();
    return json_stringn_nocheck(buffer_text(&text), size);
}

static void set_base64(json_t *object, const char *name, json_t *value)
{
    SB_SCOPED_ARENA arena = {0};
    json_object_set_new(object, arena_format(&arena, "%sBase64", name), value);
}

void value_set_text(json_t *object, const char *name, sb_bytes text)
{
    bool valid = text_is_utf8(text);
    json_object_set_new(object, name,
                        valid ? json_stringn_nocheck((const char *)text.data, text.size) : repaired(text));
    if (!valid)
        set_base64(object, name, base64_of(text));
}

static json_t *list_of(sb_texts texts, json_t *(*convert)(sb_bytes))
{
    json_t *list = json_array();
    SB_EACH(text, texts)
        json_array_append_new(list, convert(bytes_of(*text)));
    return list;
}

static void set_texts(json_t *object, const char *name, sb_texts texts)
{
    bool valid = true;
    SB_EACH(text, texts)
        valid &= text_is_utf8(bytes_of(*text));
    json_object_set_new(object, name, list_of(texts, repaired));
    if (!valid)
        set_base64(object, name, list_of(texts, base64_of));
}

static json_t *time_of(int64_t time)
{
    time_t seconds = time / SB_SECOND;
    const struct tm *parts = time > 0 ? gmtime(&seconds) : NULL;
    char text[32];
    if (!parts || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", parts))
        return json_null();
    return json_sprintf("%s.%03dZ", text, (int)(time % SB_SECOND / SB_MILLISECOND));
}

static json_t *hex_of(sb_bytes bytes)
{
    SB_SCOPED_ARENA arena = {0};
    return json_string(text_hex(&arena, bytes));
}

static json_t *natural_of(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

static json_t *plain_value(const sb_field *field, const void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case FIELD_UINT:
        return natural_of(*(const uint64_t *)value);
    case FIELD_INT:
        return json_integer(*(const int64_t *)value);
    case FIELD_TIME:
        return time_of(*(const int64_t *)value);
    case FIELD_ENUM:
        return json_string(field->names[*(const unsigned *)value]);
    case FIELD_BYTES:
        return hex_of(*(const sb_bytes *)value);
    default:
        return value_of_message((sb_message){field->inner(), value});
    }
}

static void set_field(json_t *object, const char *name, const sb_field *field, const void *value)
{
    if (field->type == FIELD_TEXT) {
        const char *text = *(const char *const *)value;
        value_set_text(object, name, bytes_of(text ? text : ""));
    } else if (field->type == FIELD_TEXTS) {
        set_texts(object, name, *(const sb_texts *)value);
    } else {
        json_object_set_new(object, name, plain_value(field, value));
    }
}

static const char *camel_case(sb_buffer *camel, const char *name)
{
    buffer_resize(camel, 0);
    for (; *name; name++) {
        int letter = *name == '_' ? toupper(*++name) : *name;
        buffer_add(camel, &(char){(char)letter}, 1);
    }
    return buffer_text(camel);
}

json_t *value_of_message(sb_message message)
{
    SB_SCOPED_BUFFER name = {0};
    json_t *object = json_object();
    for (const sb_field *field = message.schema->fields; field->name; field++)
        set_field(object, camel_case(&name, field->name), field, (const char *)message.body + field->offset);
    return object;
}

json_t *value_of_error(sb_error error)
{
    json_t *object = json_pack("{ss}", "code", error_names[error->code]);
    json_object_set_new(object, "message", repaired(bytes_of(error->message)));
    if (*error->remedy)
        json_object_set_new(object, "remedy", repaired(bytes_of(error->remedy)));
    if (error->paths.count)
        set_texts(object, "paths", error->paths);
    if (*error->operation) {
        value_set_text(object, "operation", bytes_of(error->operation));
        value_set_text(object, "path", bytes_of(error->path));
        json_object_set_new(object, "native", json_integer(error->native));
    }
    return object;
}

json_t *value_of_id(const char *id)
{
    return id && *id ? repaired(bytes_of(id)) : json_null();
}

static void begin_value(sb_buffer *document, const char *name)
{
    uint8_t last = document->size ? document->data[document->size - 1] : '[';
    if (last != '[' && last != '{')
        buffer_add_text(document, ",");
    if (name)
        buffer_format(document, "\"%s\":", name);
}

static int gather(const char *bytes, size_t size, void *document)
{
    buffer_add(document, bytes, size);
    return 0;
}

static void dump(sb_buffer *document, json_t *value, size_t flags)
{
    if (json_dump_callback(value, gather, document,
                           flags | JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY))
        abort();
    json_decref(value);
}

void document_open(sb_buffer *document, const char *name, char bracket)
{
    begin_value(document, name);
    buffer_add(document, &bracket, 1);
}

void document_close(sb_buffer *document, char bracket)
{
    buffer_add(document, &bracket, 1);
}

void document_add(sb_buffer *document, const char *name, json_t *value)
{
    begin_value(document, name);
    dump(document, value, 0);
}

void document_add_members(sb_buffer *document, json_t *object)
{
    if (json_object_size(object))
        begin_value(document, NULL);
    dump(document, object, JSON_EMBED);
}

void document_reopen(sb_buffer *document)
{
    buffer_resize(document, document->size - 1);
}
