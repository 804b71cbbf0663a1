#include "run/spool.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/io.h"

/* No one spool may crowd out the others, and a small one is never worth a file. */
enum { LARGEST_IN_MEMORY = SPOOL_MEMORY / 3, SMALLEST_IN_FILE = 4096 };

struct spool {
	atomic_uint references;
	size_t size;
	struct buf memory;
	FILE *file; /* once set, it holds everything */
};

static atomic_size_t memory_used;

struct spool *spool_new(struct error *err)
{
	struct spool *spool = calloc(1, sizeof(*spool));

	if (spool)
		spool->references = 1;
	else
		error_oom(err);
	return spool;
}

struct spool *spool_ref(struct spool *spool)
{
	spool->references++;
	return spool;
}

static void release_memory(struct spool *spool)
{
	memory_used -= spool->memory.len;
	buf_release(&spool->memory);
}

void spool_unref(struct spool *spool)
{
	if (!spool || --spool->references)
		return;
	release_memory(spool);
	if (spool->file)
		fclose(spool->file);
	free(spool);
}

static int write_file(struct spool *spool, struct str bytes, struct error *err)
{
	return io_write(fileno(spool->file), "a temporary file", bytes, err);
}

static int move_to_file(struct spool *spool, struct error *err)
{
	int result;

	spool->file = tmpfile();
	if (!spool->file)
		return error_errno(err, "cannot make a temporary file");
	result = write_file(spool, buf_str(&spool->memory), err);
	release_memory(spool);
	return result;
}

int spool_write(void *arg, struct str bytes, struct error *err)
{
	struct spool *spool = arg;
	bool fits;

	spool->size += bytes.len;
	if (spool->size > SPOOL_MAX_BYTES)
		return error_set(err, ST_REJECTED, "the result is larger than the limit of %d MiB",
				 SPOOL_MAX_BYTES >> 20);
	fits = spool->size < SMALLEST_IN_FILE ||
	       (spool->size <= LARGEST_IN_MEMORY && memory_used + bytes.len <= SPOOL_MEMORY);
	if (!spool->file && !fits && move_to_file(spool, err) < 0)
		return -1;
	if (spool->file)
		return write_file(spool, bytes, err);
	if (!buf_reserve(&spool->memory, bytes.len))
		return error_oom(err);
	buf_add_str(&spool->memory, bytes);
	memory_used += bytes.len;
	return 0;
}

size_t spool_size(const struct spool *spool)
{
	return spool->size;
}

struct str spool_memory(const struct spool *spool)
{
	return spool->file ? (struct str){ NULL, 0 } : buf_str(&spool->memory);
}

int spool_read(const struct spool *spool, size_t offset, char *to, size_t len)
{
	if (spool->file)
		return pread(fileno(spool->file), to, len, (off_t)offset) == (ssize_t)len ? 0 : -1;
	memcpy(to, buf_str(&spool->memory).p + offset, len);
	return 0;
}
