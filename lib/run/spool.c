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
	struct buf pieces; /* of struct str; unlike one large block, malloc() can reuse them */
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

const struct str *spool_pieces(const struct spool *spool, size_t *count)
{
	static const struct str none;

	*count = spool->pieces.len / sizeof(struct str);
	return spool->file ? NULL : *count ? (const struct str *)spool->pieces.data : &none;
}

static void release_memory(struct spool *spool)
{
	const struct str *pieces = (const struct str *)spool->pieces.data;

	for (size_t i = 0; i < spool->pieces.len / sizeof(*pieces); i++) {
		memory_used -= pieces[i].len;
		free((char *)pieces[i].p);
	}
	buf_release(&spool->pieces);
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
	size_t count;
	const struct str *pieces = spool_pieces(spool, &count);
	int result = 0;

	spool->file = tmpfile();
	if (!spool->file)
		return error_errno(err, "cannot make a temporary file");
	for (size_t i = 0; i < count && result == 0; i++)
		result = write_file(spool, pieces[i], err);
	release_memory(spool);
	return result;
}

static int keep_piece(struct spool *spool, struct str bytes, struct error *err)
{
	struct str *piece = (struct str *)buf_reserve(&spool->pieces, sizeof(*piece));
	char *copy = piece ? malloc(bytes.len) : NULL;

	if (!copy)
		return error_oom(err);
	memcpy(copy, bytes.p, bytes.len);
	*piece = (struct str){ copy, bytes.len };
	spool->pieces.len += sizeof(*piece);
	memory_used += bytes.len;
	return 0;
}

int spool_write(void *arg, struct str bytes, struct error *err)
{
	struct spool *spool = arg;
	bool fits;

	if (!bytes.len)
		return 0;
	spool->size += bytes.len;
	if (spool->size > SPOOL_MAX_BYTES)
		return error_set(err, ST_REJECTED, "the result is larger than the limit of %d MiB",
				 SPOOL_MAX_BYTES >> 20);
	fits = spool->size < SMALLEST_IN_FILE ||
	       (spool->size <= LARGEST_IN_MEMORY && memory_used + bytes.len <= SPOOL_MEMORY);
	if (!spool->file && !fits && move_to_file(spool, err) < 0)
		return -1;
	return spool->file ? write_file(spool, bytes, err) : keep_piece(spool, bytes, err);
}

size_t spool_size(const struct spool *spool)
{
	return spool->size;
}

int spool_read(const struct spool *spool, size_t offset, char *to, size_t len)
{
	return pread(fileno(spool->file), to, len, (off_t)offset) == (ssize_t)len ? 0 : -1;
}
