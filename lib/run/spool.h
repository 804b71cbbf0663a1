/*
 * Bytes that one thread writes and any number then read, such as a reply that waits for a slow
 * client.  All spools together keep at most SPOOL_MEMORY in memory; the rest go to temporary files.
 */
#ifndef RUN_SPOOL_H
#define RUN_SPOOL_H

#include "base/error.h"

enum { SPOOL_MEMORY = 12 << 20, SPOOL_MAX_BYTES = 1 << 30 };

struct spool;

/* An empty spool with one reference, or NULL. */
struct spool *spool_new(struct error *err);
struct spool *spool_ref(struct spool *spool);
void spool_unref(struct spool *spool); /* NULL is allowed */

/* Append to the spool arg.  It has this form so that it can be a renderer's write(). */
int spool_write(void *arg, struct str bytes, struct error *err);

size_t spool_size(const struct spool *spool);

/* Its bytes as they were written, if they are in memory.  If they are in a file, NULL. */
const struct str *spool_pieces(const struct spool *spool, size_t *count);

/* Copy bytes, all of which must exist, from a spool that is in a file.  Returns 0 or -1. */
int spool_read(const struct spool *spool, size_t offset, char *to, size_t len);

#endif
