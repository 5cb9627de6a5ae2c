#include "lib/support/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 512, LARGEST_BLOCK = 16 << 10 };

struct arena_block {
    struct arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) char data[];
};

static void *take(struct arena *arena, size_t bytes, size_t alignment)
{
    struct arena_block *block = arena->blocks;
    size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;

    if (!block || start > block->capacity || bytes > block->capacity - start) {
        size_t capacity = block ? block->capacity * 2 : FIRST_BLOCK;

        capacity = capacity > LARGEST_BLOCK ? LARGEST_BLOCK : capacity;
        capacity = capacity < bytes ? bytes : capacity;
        block = capacity < SIZE_MAX / 4 ? malloc(sizeof *block + capacity) : NULL;
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->next = arena->blocks;
        block->capacity = capacity;
        arena->blocks = block;
        start = 0;
    }
    block->used = start + bytes;
    return block->data + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    void *memory;

    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    memory = take(arena, bytes, alignof(max_align_t));
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *arena_copy(struct arena *arena, const void *data, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);

    return copy && count ? memcpy(copy, data, count * size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);

    if (!copy)
        return NULL;
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    char usual[256], *text;
    int length;

    va_start(arguments, format);
    length = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if ((size_t)length < sizeof usual)
        return arena_strndup(arena, usual, (size_t)length);
    text = take(arena, length < 0 ? SIZE_MAX : (size_t)length + 1, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;

        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}
