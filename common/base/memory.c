#include "common/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 16 * 1024, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *next;
    uint64_t content[];
};

sb_bytes bytes_of(const char *text)
{
    return (sb_bytes){(const uint8_t *)text, strlen(text)};
}

bool bytes_equal(sb_bytes a, sb_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static uint8_t *add_block(sb_arena *arena, size_t size, bool zeroed)
{
    size_t total = sizeof(struct arena_block) + size;
    struct arena_block *block = zeroed ? calloc(1, total) : malloc(total);
    if (!block)
        abort();
    block->next = arena->blocks;
    arena->blocks = block;
    return (uint8_t *)block->content;
}

void *arena_alloc(sb_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        abort();
    size = (SB_MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > BLOCK_SIZE / 4)
        return add_block(arena, size, true);
    if (size > arena->left) {
        arena->next = add_block(arena, BLOCK_SIZE, false);
        arena->left = BLOCK_SIZE;
    }
    void *memory = memset(arena->next, 0, size);
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_copy(sb_arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(sb_arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

static void add_formatted(sb_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t room = 128;
    size_t size = (size_t)vsnprintf((char *)buffer_reserve(buffer, room), room + 1, format, arguments);
    if (size > room)
        (void)vsnprintf((char *)buffer_reserve(buffer, size), size + 1, format, again);
    va_end(again);
    buffer->size += size;
}

char *arena_format(sb_arena *arena, const char *format, ...)
{
    SB_SCOPED_BUFFER text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return arena_copy(arena, text.data, text.size);
}

void arena_release(sb_arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (sb_arena){0};
}

void *arena_grow(sb_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = SB_MAX(count * 2, 4);
    void *larger = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

uint8_t *buffer_reserve(sb_buffer *buffer, size_t size)
{
    if (size > SIZE_MAX / 4)
        abort();
    if (!buffer->data || buffer->size + size >= buffer->capacity) {
        buffer->capacity = SB_MAX(buffer->size + size + 1, SB_MAX(buffer->capacity * 2, 256));
        buffer->data = realloc(buffer->data, buffer->capacity);
        if (!buffer->data)
            abort();
    }
    return buffer->data + buffer->size;
}

void buffer_resize(sb_buffer *buffer, size_t size)
{
    buffer_reserve(buffer, size > buffer->size ? size - buffer->size : 0);
    buffer->size = size;
    buffer->data[size] = 0;
}

void buffer_add(sb_buffer *buffer, const void *data, size_t size)
{
    uint8_t *end = buffer_reserve(buffer, size);
    if (size)
        memcpy(end, data, size);
    end[size] = 0;
    buffer->size += size;
}

void buffer_add_text(sb_buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_format(sb_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(buffer, format, arguments);
    va_end(arguments);
}

sb_bytes buffer_bytes(const sb_buffer *buffer)
{
    return (sb_bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}

const char *buffer_text(const sb_buffer *buffer)
{
    return buffer->data ? (const char *)buffer->data : "";
}

void buffer_release(sb_buffer *buffer)
{
    free(buffer->data);
    *buffer = (sb_buffer){0};
}

uint32_t load_u32(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

void store_u32(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> (24 - 8 * i));
}
