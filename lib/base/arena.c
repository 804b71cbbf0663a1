#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

/* Under AddressSanitizer, what has not been handed out stays poisoned. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(p, n) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(p, n) ((void)0)
#endif

/* With 0, each allocation is a malloc() of its own, which a test can then make fail. */
#ifndef ARENA_LARGEST_BLOCK
#define ARENA_LARGEST_BLOCK (1 << 20)
#endif

enum { ALIGN = 16, FIRST_BLOCK = 16 << 10, FIRST_CAPACITY = 4 };

struct arena_block {
	struct arena_block *older;
	size_t size;
	_Alignas(ALIGN) char data[];
};

static void *fail(struct arena *arena)
{
	arena->failed = true;
	return NULL;
}

static void use_block(struct arena *arena, struct arena_block *block)
{
	block->older = arena->blocks;
	arena->blocks = block;
	arena->next = block->data;
	arena->room = block->size;
	arena->held += block->size;
	ASAN_POISON_MEMORY_REGION(block->data, block->size);
}

/* Blocks double what is held, up to ARENA_LARGEST_BLOCK at a time. */
static bool add_block(struct arena *arena, size_t need)
{
	size_t size = arena->held < FIRST_BLOCK ? FIRST_BLOCK : arena->held;
	struct arena_block *block;

	if (size > ARENA_LARGEST_BLOCK)
		size = ARENA_LARGEST_BLOCK;
	if (size < need)
		size = need;
	if (arena->limit && arena->held + size > arena->limit)
		return false;
	block = malloc(sizeof(*block) + size);
	if (!block)
		return false;
	block->size = size;
	use_block(arena, block);
	return true;
}

void *arena_bytes(struct arena *arena, size_t size)
{
	size_t need = size ? (size + ALIGN - 1) & ~(size_t)(ALIGN - 1) : ALIGN;
	char *p;

	if (size > PTRDIFF_MAX / 2 || (need > arena->room && !add_block(arena, need)))
		return fail(arena);
	p = arena->next;
	arena->next += need;
	arena->room -= need;
	ASAN_UNPOISON_MEMORY_REGION(p, size);
	return p;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total;
	void *p;

	if (__builtin_mul_overflow(count, size, &total))
		return fail(arena);
	p = arena_bytes(arena, total);
	return p ? memset(p, 0, total) : NULL;
}

void *arena_grow(struct arena *arena, void *array, size_t count, size_t size)
{
	bool full = !count || (count >= FIRST_CAPACITY && !(count & (count - 1)));
	char *grown = array;

	if (full) {
		grown = arena_bytes(arena, (count ? 2 * count : FIRST_CAPACITY) * size);
		if (!grown)
			return NULL;
		if (count)
			memcpy(grown, array, count * size);
	}
	memset(grown + count * size, 0, size);
	return grown;
}

char *arena_cstr(struct arena *arena, struct str s)
{
	char *copy = arena_bytes(arena, s.len + 1);

	if (!copy)
		return NULL;
	if (s.len)
		memcpy(copy, s.p, s.len);
	copy[s.len] = '\0';
	return copy;
}

struct str arena_str(struct arena *arena, struct str s)
{
	const char *copy = arena_cstr(arena, s);

	return (struct str){ copy, copy ? s.len : 0 };
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	char small[256], *text;
	va_list copy;
	int len;

	va_copy(copy, args);
	len = vsnprintf(small, sizeof(small), format, copy);
	va_end(copy);
	if (len < 0)
		return fail(arena);
	if ((size_t)len < sizeof(small))
		return arena_cstr(arena, (struct str){ small, (size_t)len });
	text = arena_bytes(arena, (size_t)len + 1);
	if (text)
		vsnprintf(text, (size_t)len + 1, format, args);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void arena_release(struct arena *arena)
{
	struct arena_block *older;

	for (struct arena_block *block = arena->blocks; block; block = older) {
		older = block->older;
		free(block);
	}
	*arena = (struct arena){ .limit = arena->limit };
}

void arena_reset(struct arena *arena)
{
	struct arena_block *kept = arena->blocks;

	if (kept && kept->size <= ARENA_LARGEST_BLOCK)
		arena->blocks = kept->older;
	else
		kept = NULL;
	arena_release(arena);
	if (kept)
		use_block(arena, kept);
}
