// Arenas, growing lists and byte buffers. Running out of memory ends the process: every role is
// safe to kill at any point, so no caller has to handle it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SB_MUST_USE __attribute__((warn_unused_result))
#define SB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SB_KIB ((uint64_t)1 << 10)
#define SB_MIB ((uint64_t)1 << 20)
#define SB_GIB ((uint64_t)1 << 30)

typedef struct {
    const uint8_t *data;
    size_t size;
} sb_bytes;

sb_bytes bytes_of(const char *text);
bool bytes_equal(sb_bytes a, sb_bytes b);

// Starts as {0}. Not for sharing between threads.
typedef struct {
    struct arena_block *blocks;
    uint8_t *next;
    size_t left;
} sb_arena;

#define SB_SCOPED_ARENA __attribute__((cleanup(arena_release))) sb_arena
#define SB_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

// Zeroed, and aligned for any of our types.
void *arena_alloc(sb_arena *arena, size_t size) __attribute__((returns_nonnull));
// The copy is followed by a NUL.
void *arena_copy(sb_arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_text(sb_arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_format(sb_arena *arena, const char *format, ...)
    __attribute__((format(__printf__, 2, 3), returns_nonnull));
void arena_release(sb_arena *arena);

// A list that grows in an arena. Starts as {0}; SB_PUSH may move its items.
#define SB_LIST(type)    \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define SB_PUSH(arena, list, ...)                                                                   \
    ((list)->items =                                                                                \
         arena_grow(arena, (list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items), \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)
#define SB_EACH(item, list) \
    for (__typeof__((list).items[0]) *item = (list).items; item && item < (list).items + (list).count; item++)

typedef SB_LIST(const char *) sb_texts;

void *arena_grow(sb_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

// Starts as {0}. Once anything was added, a NUL follows the content.
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
} sb_buffer;

#define SB_SCOPED_BUFFER __attribute__((cleanup(buffer_release))) sb_buffer

// Room for `size` more bytes at the end; the caller fills it and calls buffer_resize.
uint8_t *buffer_reserve(sb_buffer *buffer, size_t size) __attribute__((returns_nonnull));
void buffer_resize(sb_buffer *buffer, size_t size);
void buffer_add(sb_buffer *buffer, const void *data, size_t size);
void buffer_add_text(sb_buffer *buffer, const char *text);
void buffer_format(sb_buffer *buffer, const char *format, ...) __attribute__((format(__printf__, 2, 3)));
sb_bytes buffer_bytes(const sb_buffer *buffer);
const char *buffer_text(const sb_buffer *buffer) __attribute__((returns_nonnull));
void buffer_release(sb_buffer *buffer);

// Lengths in frames and stored records are big-endian.
uint32_t load_u32(const uint8_t *at);
void store_u32(uint8_t *at, uint32_t value);
