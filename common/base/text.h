// Names and content are bytes. These make them safe to show.
#pragma once

#include "common/base/memory.h"

bool text_starts_with(const char *text, const char *prefix);
bool text_equal(const char *a, const char *b);
// Byte order, for qsort and bsearch over texts, or over structs whose first member is one.
int text_order(const void *a, const void *b);
bool text_is_utf8(sb_bytes text);
bool text_contains(sb_bytes text, const char *needle);
// As git decides it: a NUL among the first 8,000 bytes.
bool text_is_binary(sb_bytes content);
sb_bytes text_without_bom(sb_bytes text);
bool texts_include(sb_texts texts, const char *text);

// "s", unless the count is one.
const char *text_plural(uint64_t count);
// Such as "900 bytes" or "1.2 MiB".
const char *text_size(sb_arena *arena, uint64_t bytes);
char *text_hex(sb_arena *arena, sb_bytes bytes);

// Adds the text with control, invisible and direction characters, and bytes that are not UTF-8,
// spelled out as \x1b or \u{202e}. Control characters listed in `keep` pass unchanged.
void text_escape(sb_buffer *out, sb_bytes text, const char *keep);
const char *text_escaped(sb_arena *arena, const char *text);
// Adds the text with U+FFFD for each byte that is not UTF-8.
void text_repair(sb_buffer *out, sb_bytes text);
