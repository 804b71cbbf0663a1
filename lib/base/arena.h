/* Memory that is freed by lifetime: one arena for a query, a batch or the catalog. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>

#include "base/str.h"

struct arena {
	struct arena_block *blocks;
	char *next; /* the newest block's free part */
	size_t room;
	size_t held; /* bytes in all blocks */
	size_t limit; /* if not 0, hold no more than this */
	bool failed; /* an allocation has failed since the last reset */
};

#define ARENA_INIT ((struct arena){ 0 })

/* Every allocator returns NULL when memory runs out, and sets arena->failed. */

/* Uninitialised bytes, aligned to 16. */
void *arena_bytes(struct arena *arena, size_t size);

/* Zeroed memory for count objects. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/*
 * Make room for one more element in an array that started as NULL and has only grown through
 * this function; its capacity follows from its count.  Return the array, perhaps moved, with
 * the new element zeroed.
 */
void *arena_grow(struct arena *arena, void *array, size_t count, size_t size);

/* Append a zeroed element to such an array, and yield its address or NULL. */
#define ARENA_PUSH(arena, array, count) \
	__extension__({ \
		__typeof__(array) grown_ = \
			arena_grow(arena, array, count, sizeof(__typeof__(*(array)))); \
		grown_ ? &((array) = grown_)[(count)++] : NULL; \
	})

/* Copies that end in a NUL.  On failure, a str's p is NULL. */
char *arena_cstr(struct arena *arena, struct str s);
struct str arena_str(struct arena *arena, struct str s);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Free everything, but keep one block, so that a loop which resets does not call malloc(). */
void arena_reset(struct arena *arena);

/* Free everything.  The arena can be used again. */
void arena_release(struct arena *arena);

#endif
