/*
 * Recent results, by key.  Callers that ask for a key while it is being made share that one run,
 * and its failure too; only results are kept.  Any thread may call these.
 */
#ifndef RUN_CACHE_H
#define RUN_CACHE_H

#include "run/run.h"
#include "run/spool.h"

enum { CACHE_BYTES = SPOOL_MEMORY / 2, CACHE_LARGEST = CACHE_BYTES / 2 };

struct cache;

struct answer {
	struct spool *text; /* the receiver's reference; NULL after a failure */
	struct result_stats stats;
	enum { ANSWER_FRESH, ANSWER_CACHED, ANSWER_SHARED } origin;
};

/*
 * Make an answer, under these options in place of the caller's.  They count the run as cancelled
 * only once no other caller waits for it.
 */
typedef int answer_fn(void *arg, const struct run_options *options, struct answer *answer,
		      struct error *err);

/* A result is kept for ttl_ms, unless room runs out first. */
struct cache *cache_new(int64_t ttl_ms, struct error *err);
void cache_free(struct cache *cache);

/* A change clears the cache. */
void cache_set_ttl(struct cache *cache, int64_t ttl_ms);

/* Answer from the cache, from another caller's run, or by calling make(arg). */
int cache_answer(struct cache *cache, struct str key, const struct run_options *options,
		 answer_fn *make, void *arg, struct answer *answer, struct error *err);

/* Let no later caller have a result that was made, or begun, before now. */
void cache_clear(struct cache *cache);

#endif
