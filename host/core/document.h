// JSON for programs, derived from the message tables. A document is gathered as bytes, a value at a
// time, so that a list of a million changes never exists as a tree. It is ASCII throughout.
#pragma once

#include "common/wire/schema.h"

#include <jansson.h>

// Names become camelCase, times ISO 8601 in UTC (or null), and bytes hex.
json_t *value_of_message(sb_message message);
json_t *value_of_error(sb_error error);
// null for "".
json_t *value_of_id(const char *id);
// Text that is not UTF-8 is repaired, and its bytes go under NAMEBase64.
void value_set_text(json_t *object, const char *name, sb_bytes text);

// `name` is NULL in a list, and for the document itself. `bracket` is one of {[ or }].
void document_open(sb_buffer *document, const char *name, char bracket);
void document_close(sb_buffer *document, char bracket);
// Both take the value over. The second adds an object's members to the open one.
void document_add(sb_buffer *document, const char *name, json_t *value);
void document_add_members(sb_buffer *document, json_t *object);
// Opens a finished object again.
void document_reopen(sb_buffer *document);
