#include "run/cache.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/map.h"
#include "base/metric.h"
#include "base/time.h"
#include "base/wait.h"

enum { BUCKETS = 4096 };

/* It is freed when it is neither listed nor used. */
struct entry {
	LIST_ENTRY(entry) in_bucket;
	TAILQ_ENTRY(entry) by_age;
	bool listed; /* in a bucket; if also done, among the kept */
	bool done;
	unsigned users; /* the maker, and those who wait */
	pthread_cond_t finished;
	int64_t expires_ms;
	struct answer answer;
	struct error err;
	uint64_t hash;
	size_t key_len;
	char key[];
};

struct cache {
	pthread_mutex_t lock;
	_Atomic int64_t ttl_ms;
	size_t bytes; /* of the kept */
	TAILQ_HEAD(, entry) kept; /* oldest first, and so the first to expire */
	LIST_HEAD(, entry) buckets[BUCKETS];
};

struct cache *cache_new(int64_t ttl_ms, struct error *err)
{
	struct cache *cache = calloc(1, sizeof(*cache));

	if (!cache) {
		error_oom(err);
		return NULL;
	}
	pthread_mutex_init(&cache->lock, NULL);
	cache->ttl_ms = ttl_ms;
	TAILQ_INIT(&cache->kept);
	return cache;
}

static size_t size_of(const struct entry *e)
{
	return sizeof(*e) + e->key_len + spool_size(e->answer.text);
}

static void free_if_unused(struct entry *e)
{
	if (e->listed || e->users)
		return;
	spool_unref(e->answer.text);
	pthread_cond_destroy(&e->finished);
	free(e);
}

static void unlist(struct cache *cache, struct entry *e)
{
	if (e->listed)
		LIST_REMOVE(e, in_bucket);
	if (e->listed && e->done) {
		TAILQ_REMOVE(&cache->kept, e, by_age);
		cache->bytes -= size_of(e);
	}
	e->listed = false;
}

static void evict(struct cache *cache)
{
	int64_t now = monotonic_ms();
	struct entry *e = TAILQ_FIRST(&cache->kept), *next;

	for (; e && (e->expires_ms <= now || cache->bytes > CACHE_BYTES); e = next) {
		next = TAILQ_NEXT(e, by_age);
		unlist(cache, e);
		free_if_unused(e);
	}
}

void cache_clear(struct cache *cache)
{
	pthread_mutex_lock(&cache->lock);
	for (size_t i = 0; i < BUCKETS; i++)
		for (struct entry *e = LIST_FIRST(&cache->buckets[i]), *next; e; e = next) {
			next = LIST_NEXT(e, in_bucket);
			unlist(cache, e);
			free_if_unused(e);
		}
	pthread_mutex_unlock(&cache->lock);
}

void cache_set_ttl(struct cache *cache, int64_t ttl_ms)
{
	if (atomic_exchange(&cache->ttl_ms, ttl_ms) != ttl_ms)
		cache_clear(cache);
}

void cache_free(struct cache *cache)
{
	if (!cache)
		return;
	cache_clear(cache);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

/* The key's entry; a new one has no users yet.  NULL when memory runs out. */
static struct entry *find_or_add(struct cache *cache, struct str key, uint64_t hash)
{
	struct entry *e = LIST_FIRST(&cache->buckets[hash % BUCKETS]);

	for (; e; e = LIST_NEXT(e, in_bucket))
		if (e->hash == hash && str_eq(key, (struct str){ e->key, e->key_len }))
			return e;
	e = malloc(sizeof(*e) + key.len);
	if (!e)
		return NULL;
	*e = (struct entry){ .listed = true, .hash = hash, .key_len = key.len };
	memcpy(e->key, key.p, key.len);
	pthread_cond_init(&e->finished, NULL);
	LIST_INSERT_HEAD(&cache->buckets[hash % BUCKETS], e, in_bucket);
	return e;
}

struct making {
	struct cache *cache;
	struct entry *entry;
	const struct run_options *options; /* the maker's own */
};

/* Once the run is given up, nobody may join it. */
static bool is_unwanted(void *arg)
{
	struct making *m = arg;
	bool alone;

	if (!m->options->cancelled || !m->options->cancelled(m->options->arg))
		return false;
	pthread_mutex_lock(&m->cache->lock);
	alone = m->entry->users == 1;
	if (alone)
		unlist(m->cache, m->entry);
	pthread_mutex_unlock(&m->cache->lock);
	return alone;
}

/* Called with the lock, which it gives up while the answer is made. */
static void fill(struct making *m, answer_fn *make, void *arg)
{
	struct run_options shared = *m->options;
	struct cache *cache = m->cache;
	struct entry *e = m->entry;
	int result;

	shared.cancelled = is_unwanted;
	shared.arg = m;
	pthread_mutex_unlock(&cache->lock);
	result = make(arg, &shared, &e->answer, &e->err);
	pthread_mutex_lock(&cache->lock);
	if (result < 0 || size_of(e) > CACHE_LARGEST)
		unlist(cache, e);
	e->done = true;
	if (e->listed) {
		e->expires_ms = monotonic_ms() + cache->ttl_ms;
		cache->bytes += size_of(e);
		TAILQ_INSERT_TAIL(&cache->kept, e, by_age);
	}
	pthread_cond_broadcast(&e->finished);
}

static int take(const struct entry *e, struct answer *answer, struct error *err)
{
	if (!e->done)
		return run_cancelled(err);
	answer->stats = e->answer.stats;
	if (!e->answer.text) {
		*err = e->err;
		return -1;
	}
	answer->text = spool_ref(e->answer.text);
	return 0;
}

static void count_answer(const struct answer *answer)
{
	static struct metric answers = { "snuba_api_cache_answers_total",
					 METRIC_COUNTER,
					 "Queries that asked the cache.",
					 { "origin" } };
	static const char *const origins[] = { "fresh", "cached", "shared" };

	metric_note(&answers, origins[answer->origin], NULL, 1);
}

int cache_answer(struct cache *cache, struct str key, const struct run_options *options,
		 answer_fn *make, void *arg, struct answer *answer, struct error *err)
{
	uint64_t hash = hash_bytes(key.p, key.len);
	struct entry *e;
	int result;

	*answer = (struct answer){ 0 };
	pthread_mutex_lock(&cache->lock);
	evict(cache);
	e = find_or_add(cache, key, hash);
	if (!e) {
		pthread_mutex_unlock(&cache->lock);
		return error_oom(err);
	}
	answer->origin = e->done ? ANSWER_CACHED : e->users ? ANSWER_SHARED : ANSWER_FRESH;
	e->users++;
	if (answer->origin == ANSWER_FRESH)
		fill(&(struct making){ cache, e, options }, make, arg);
	while (!e->done && !(options->cancelled && options->cancelled(options->arg)))
		wait_for(&e->finished, &cache->lock, CANCEL_POLL_MS);
	result = take(e, answer, err);
	e->users--;
	free_if_unused(e);
	pthread_mutex_unlock(&cache->lock);
	count_answer(answer);
	return result;
}
