/*
 * A library to preload, which makes one allocation fail.  It counts those that the program makes
 * itself, and not its shared libraries, many of which abort.  Number SCARCE_FAIL fails, and the
 * count is written to the file SCARCE_COUNT at the end.
 */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static uintptr_t program_start, program_end;
static atomic_long count;
static long doomed;

/* The program comes first. */
static int find_program(struct dl_phdr_info *object, size_t size, void *arg)
{
	(void)size;
	(void)arg;
	program_start = object->dlpi_addr;
	for (int i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_LOAD)
			program_end = program_start + object->dlpi_phdr[i].p_vaddr +
				      object->dlpi_phdr[i].p_memsz;
	return 1;
}

__attribute__((constructor)) static void begin(void)
{
	const char *number = getenv("SCARCE_FAIL");

	doomed = number ? strtol(number, NULL, 10) : 0;
	dl_iterate_phdr(find_program, NULL);
}

__attribute__((destructor)) static void end(void)
{
	const char *path = getenv("SCARCE_COUNT");
	FILE *file = path ? fopen(path, "w") : NULL;

	if (file) {
		fprintf(file, "%ld\n", (long)count);
		fclose(file);
	}
}

static bool fails(void *caller)
{
	if ((uintptr_t)caller < program_start || (uintptr_t)caller >= program_end ||
	    ++count != doomed)
		return false;
	errno = ENOMEM;
	return true;
}

/* Call the function that this one hides, which may be AddressSanitizer's. */
#define PASS_ON(name, ...) \
	static __typeof__(name) *next; \
	if (!next) \
		next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
	return fails(__builtin_return_address(0)) ? NULL : next(__VA_ARGS__)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *malloc(size_t size)
{
	PASS_ON(malloc, size);
}

void *calloc(size_t n, size_t size)
{
	PASS_ON(calloc, n, size);
}

void *realloc(void *old, size_t size)
{
	PASS_ON(realloc, old, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
