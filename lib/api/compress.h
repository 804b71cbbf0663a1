/* Replies in zstd.  Threads take turns at two compressors, since each holds a megabyte. */
#ifndef API_COMPRESS_H
#define API_COMPRESS_H

#include <pthread.h>
#include <stdatomic.h>
#include <zstd.h>

#include "run/spool.h"

struct compressors {
	atomic_uint next;
	struct compressor {
		pthread_mutex_t lock;
		ZSTD_CCtx *context; /* made on first use */
		char in[64 << 10], out[64 << 10];
	} items[2];
};

/* The struct must be zeroed first. */
void compressors_init(struct compressors *all);
void compressors_release(struct compressors *all);

/* Whether the value of an Accept-Encoding header, which may be NULL, allows zstd. */
bool accepts_zstd(const char *encodings);

/* One frame that holds head, which may be NULL, and then tail. */
struct spool *compress_reply(struct compressors *all, const struct spool *head, struct str tail,
			     struct error *err);

#endif
