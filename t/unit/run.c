/* What lib/run shares among threads: spools, the cache and the gate. */
#include "unit.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/time.h"
#include "run/cache.h"
#include "run/gate.h"

enum { FOREVER_MS = 3600000 };

static struct error err;

static bool is_set(void *flag)
{
	return *(atomic_bool *)flag;
}

static struct spool *filled_spool(size_t size)
{
	struct spool *spool = spool_new(&err);
	static char block[251 * 100];

	for (size_t i = 0; i < sizeof(block); i++)
		block[i] = (char)(i % 251);
	for (size_t len; size; size -= len) {
		len = size < sizeof(block) ? size : sizeof(block);
		assert_int_equal(spool_write(spool, (struct str){ block, len }, &err), 0);
	}
	return spool;
}

static void spools_spill_past_their_memory(void **state)
{
	enum { SIZE = SPOOL_MEMORY / 4 };
	struct spool *spools[5];
	unsigned char got;
	size_t count;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(spools); i++) {
		spools[i] = filled_spool(SIZE);
		assert_int_equal(spool_size(spools[i]), SIZE);
		assert_int_equal(spool_pieces(spools[i], &count) != NULL, i < 4);
	}
	spool_unref(spools[0]);
	spools[0] = filled_spool(2 * SIZE); /* starts in the memory that was freed */
	assert_null(spool_pieces(spools[0], &count));
	for (size_t at = 0; at < 2 * SIZE; at += 9973) {
		assert_int_equal(spool_read(spools[0], at, (char *)&got, 1), 0);
		assert_int_equal(got, at % 251);
	}
	for (size_t i = 0; i < ARRAY_SIZE(spools); i++)
		spool_unref(spools[i]);
	spools[0] = filled_spool(SIZE);
	assert_int_equal(spool_pieces(spools[0], &count)[1].p[7], 7);
	spool_unref(spools[0]);
}

/* A caller of the cache, whose run may be made to wait. */
struct caller {
	struct cache *cache;
	size_t size; /* of the answer that it makes; 0 fails */
	sem_t *hold;
	atomic_bool gone, polled, making;
	struct answer answer;
	struct error err;
	pthread_t thread;
};

static int make(void *arg, const struct run_options *options, struct answer *answer,
		struct error *failure)
{
	struct caller *c = arg;

	c->making = true;
	while (c->hold && sem_trywait(c->hold) < 0) {
		if (options->cancelled(options->arg))
			return run_cancelled(failure);
		sleep_ms(1);
	}
	if (!c->size)
		return error_set(failure, ST_SERVICE, "no luck");
	answer->text = filled_spool(c->size);
	return 0;
}

static bool is_gone(void *arg)
{
	struct caller *c = arg;

	c->polled = true;
	return c->gone;
}

static void *call(void *arg)
{
	struct caller *c = arg;
	struct run_options options = { .cancelled = is_gone, .arg = c };

	cache_answer(c->cache, STR("key"), &options, make, c, &c->answer, &c->err);
	spool_unref(c->answer.text);
	return NULL;
}

/* Return once the caller is running or waiting. */
static void start(struct caller *c)
{
	pthread_create(&c->thread, NULL, call, c);
	while (!c->polled)
		sleep_ms(1);
}

static int origin(struct cache *cache, const char *key, size_t size)
{
	struct caller c = { cache, size };

	cache_answer(cache, str_from(key), &(struct run_options){ 0 }, make, &c, &c.answer, &err);
	spool_unref(c.answer.text);
	return (int)c.answer.origin;
}

static void results_are_kept_and_failures_are_not(void **state)
{
	struct cache *cache = cache_new(FOREVER_MS, &err), *brief = cache_new(0, &err);

	(void)state;
	assert_int_equal(origin(cache, "a", 0), ANSWER_FRESH);
	assert_int_equal(origin(cache, "a", 5), ANSWER_FRESH);
	assert_int_equal(origin(cache, "a", 5), ANSWER_CACHED);
	assert_int_equal(origin(cache, "b", 5), ANSWER_FRESH);
	cache_clear(cache);
	assert_int_equal(origin(cache, "a", 5), ANSWER_FRESH);
	assert_int_equal(origin(brief, "a", 5), ANSWER_FRESH);
	assert_int_equal(origin(brief, "a", 5), ANSWER_FRESH);
	cache_free(cache);
	cache_free(brief);
}

static void the_cache_is_bounded(void **state)
{
	struct cache *cache = cache_new(FOREVER_MS, &err);

	(void)state;
	assert_int_equal(origin(cache, "huge", CACHE_LARGEST), ANSWER_FRESH);
	assert_int_equal(origin(cache, "huge", 1), ANSWER_FRESH);
	for (char key[] = "a"; *key <= 'd'; ++*key)
		origin(cache, key, CACHE_BYTES / 4);
	assert_int_equal(origin(cache, "b", 1), ANSWER_CACHED);
	assert_int_equal(origin(cache, "a", 1), ANSWER_FRESH);
	cache_free(cache);
}

static void a_run_is_shared_even_if_its_maker_leaves(void **state)
{
	(void)state;
	for (size_t size = 0; size < 2; size++) {
		sem_t hold;
		struct cache *cache = cache_new(0, &err);
		struct caller first = { cache, size, &hold }, second = { cache, 1 };

		sem_init(&hold, 0, 0);
		start(&first);
		start(&second);
		first.gone = true;
		for (first.polled = false; !first.polled;)
			sleep_ms(1);
		sem_post(&hold);
		pthread_join(first.thread, NULL);
		pthread_join(second.thread, NULL);
		assert_false(second.making);
		assert_int_equal(second.answer.origin, ANSWER_SHARED);
		assert_string_equal(second.err.message, size ? "" : "no luck");
		cache_free(cache);
	}
}

static void a_run_ends_when_all_have_left(void **state)
{
	sem_t hold;
	struct cache *cache = cache_new(FOREVER_MS, &err);
	struct caller first = { cache, 1, &hold }, second = { cache, 1 };

	(void)state;
	sem_init(&hold, 0, 0);
	start(&first);
	start(&second);
	first.gone = second.gone = true;
	pthread_join(first.thread, NULL);
	pthread_join(second.thread, NULL);
	assert_int_equal(first.err.code, RUN_CANCELLED);
	assert_int_equal(second.err.code, RUN_CANCELLED);
	assert_int_equal(origin(cache, "key", 1), ANSWER_FRESH);
	cache_free(cache);
}

static void a_run_from_before_a_clear_is_not_kept(void **state)
{
	sem_t hold;
	struct cache *cache = cache_new(FOREVER_MS, &err);
	struct caller first = { cache, 1, &hold };

	(void)state;
	sem_init(&hold, 0, 0);
	start(&first);
	cache_clear(cache);
	sem_post(&hold);
	pthread_join(first.thread, NULL);
	assert_int_equal(origin(cache, "key", 1), ANSWER_FRESH);
	cache_free(cache);
}

static void each_limit_refuses_by_name(void **state)
{
	struct ticket in[] = { { STR("a"), 1 }, { STR("a"), 2 }, { STR(""), 0 }, { STR(""), 0 } };
	const struct run_options none = { 0 };
	struct gate gate;

	(void)state;
	gate_init(&gate, &(struct limits){ { 4, 2, 1 } });
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(gate_enter(&gate, &in[i], &none, &err), 0);
	assert_int_equal(gate_enter(&gate, &(struct ticket){ STR("a"), 3 }, &none, &err), -1);
	assert_string_equal(err.message,
			    "referrer \"a\": the limit of 2 concurrent queries is reached");
	assert_int_equal(gate_enter(&gate, &(struct ticket){ STR("b"), 2 }, &none, &err), -1);
	assert_int_equal(err.code, LIMIT_PROJECT);
	assert_int_equal(gate_enter(&gate, &in[3], &none, &err), 0);
	assert_int_equal(gate_enter(&gate, &(struct ticket){ STR("b"), 3 }, &none, &err), -1);
	assert_int_equal(err.code, LIMIT_OVERALL);
	assert_string_equal(err.kind, "rate-limited");
	gate_leave(&gate, &in[0]);
	assert_int_equal(gate_enter(&gate, &in[0], &none, &err), 0);
}

static void the_queue_can_be_left(void **state)
{
	atomic_bool gone = true;
	struct ticket in = { 0 }, out = { 0 };
	struct gate gate;

	(void)state;
	gate_init(&gate, &(struct limits){ { 1, 1, 1 }, 1, 1 });
	assert_int_equal(gate_enter(&gate, &in, &(struct run_options){ 0 }, &err), 0);
	assert_int_equal(gate_enter(&gate, &out, &(struct run_options){ 0 }, &err), -1);
	assert_string_equal(err.kind, "rate-limited");
	gate.limits.wait_ms = FOREVER_MS;
	gate_enter(&gate, &out, &(struct run_options){ .cancelled = is_set, &gone }, &err);
	assert_int_equal(err.code, RUN_CANCELLED);
	assert_int_equal(gate.nwaiting, 0);
}

static void *raise_limits(void *gate)
{
	while (!gate_load(gate).waiting)
		sleep_ms(1);
	gate_set_limits(gate, &(struct limits){ { 2, 2, 2 } });
	return NULL;
}

static void raised_limits_let_the_queue_in(void **state)
{
	struct ticket tickets[3] = { 0 };
	const struct run_options none = { 0 };
	pthread_t thread;
	struct gate gate;

	(void)state;
	gate_init(&gate, &(struct limits){ { 1, 1, 1 }, 1, FOREVER_MS });
	pthread_create(&thread, NULL, raise_limits, &gate);
	assert_int_equal(gate_enter(&gate, &tickets[0], &none, &err), 0);
	assert_int_equal(gate_enter(&gate, &tickets[1], &none, &err), 0);
	assert_int_equal(gate_enter(&gate, &tickets[2], &none, &err), -1);
	assert_int_equal(gate_load(&gate).running, 2);
	pthread_join(thread, NULL);
}

static struct gate busy_gate;
static atomic_int inside[3], seeds, faults;

static void *come_and_go(void *unused)
{
	uint64_t seed = (uint64_t)seeds++;
	struct error failure;

	for (int i = 0; i < 30; i++) {
		struct ticket t = { .project = 1 + dice(&seed) % 2 };

		if (gate_enter(&busy_gate, &t, &(struct run_options){ 0 }, &failure) < 0)
			abort();
		faults += ++inside[0] > 3;
		faults += ++inside[t.project] > 2;
		sleep_ms((int64_t)(dice(&seed) % 2));
		inside[0]--;
		inside[t.project]--;
		gate_leave(&busy_gate, &t);
	}
	return unused;
}

static void no_limit_is_ever_exceeded_and_all_get_in(void **state)
{
	pthread_t threads[12];

	(void)state;
	gate_init(&busy_gate, &(struct limits){ { 3, 3, 2 }, ARRAY_SIZE(threads), FOREVER_MS });
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, come_and_go, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(faults, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spools_spill_past_their_memory),
		cmocka_unit_test(results_are_kept_and_failures_are_not),
		cmocka_unit_test(the_cache_is_bounded),
		cmocka_unit_test(a_run_is_shared_even_if_its_maker_leaves),
		cmocka_unit_test(a_run_ends_when_all_have_left),
		cmocka_unit_test(a_run_from_before_a_clear_is_not_kept),
		cmocka_unit_test(each_limit_refuses_by_name),
		cmocka_unit_test(the_queue_can_be_left),
		cmocka_unit_test(raised_limits_let_the_queue_in),
		cmocka_unit_test(no_limit_is_ever_exceeded_and_all_get_in),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
