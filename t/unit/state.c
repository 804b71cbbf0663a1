/* The state store.  Each test runs on both forms: a real engine and a real Redis. */
#include <arpa/inet.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/time.h"
#include "engine.h"
#include "state/store.h"

static struct clickhouse *db;
static struct state *state;
static struct arena arena;
static pid_t redis_pid;
static char redis_port[8];

static void choose_port(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	socklen_t len = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	assert_int_equal(bind(fd, (struct sockaddr *)&address, len), 0);
	getsockname(fd, (struct sockaddr *)&address, &len);
	close(fd);
	snprintf(redis_port, sizeof(redis_port), "%u", ntohs(address.sin_port));
}

static int ask_redis(const char *script, struct error *err)
{
	const char *words[] = { "EVAL", script, "0" };
	struct redis *redis = redis_open(err);
	int result = redis_run(redis, (struct words){ words, 3 }, &arena, NULL, err);

	redis_close(redis);
	return result;
}

static void start_redis(void)
{
	int64_t deadline = monotonic_ms() + 60000;

	if (!(redis_pid = fork())) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execlp("redis-server", "redis-server", "--bind", "127.0.0.1", "--port", redis_port,
		       "--save", "", "--logfile", "/dev/null", "--requirepass", "a b", NULL);
		_exit(1);
	}
	setenv("REDIS_HOST", "127.0.0.1", 1);
	setenv("REDIS_PORT", redis_port, 1);
	setenv("REDIS_PASSWORD", "a b", 1);
	while (ask_redis("", &ERROR_INIT) < 0) {
		assert_true(monotonic_ms() < deadline);
		sleep_ms(10);
	}
}

static void stop_redis(void)
{
	if (redis_pid && kill(redis_pid, SIGKILL) == 0)
		waitpid(redis_pid, NULL, 0);
	redis_pid = 0;
}

/* Each test gets an empty store. */
static int in_table(void **unused)
{
	static unsigned serial;
	struct error err = ERROR_INIT;

	(void)unused;
	setenv("CLICKHOUSE_DATABASE", arena_printf(&arena, "test%u", serial++), 1);
	db = clickhouse_open(NULL, &err);
	state = db ? state_open(db, &err) : NULL;
	return state ? 0 : -1;
}

static int in_redis(void **unused)
{
	choose_port();
	start_redis();
	return in_table(unused);
}

static int tear_down(void **unused)
{
	(void)unused;
	state_close(state);
	clickhouse_close(db);
	arena_release(&arena);
	stop_redis();
	return unsetenv("REDIS_HOST");
}

static const char *get(const char *key, const char *field)
{
	const char *value = "(none)";

	assert_ok(state_get(state, key, field, &arena, &value, &err));
	return value;
}

static void fields_are_kept(void **unused)
{
	static const char odd[] = "it's\t\\N\n%s \xff";
	const struct state_entry many[] = {
		{ "c", "-" }, { "a", NULL }, { odd, odd }, { "b", "" }
	};
	struct state_entry *entries;
	struct words keys;
	uint64_t tables;
	size_t count;

	(void)unused;
	assert_string_equal(get("k*:1", "a"), "(none)");
	assert_ok(ch_query_u64(state->writer,
			       "SELECT count() FROM system.tables"
			       " WHERE database = currentDatabase()",
			       &tables, &err));
	assert_int_equal(tables, 0);
	for (int i = 0; i < 3; i++) {
		assert_ok(state_put(state, "k*:1", "a", i % 2 ? "odd" : "even", &err));
		assert_string_equal(get("k*:1", "a"), i % 2 ? "odd" : "even");
	}
	assert_ok(state_put_many(state, "k*:1", many, ARRAY_SIZE(many), &err));
	assert_ok(state_list(state, "k*:1", &arena, &entries, &count, &err));
	assert_int_equal(count, 3);
	assert_string_equal(entries[0].value, "");
	assert_string_equal(entries[1].value, "-");
	assert_string_equal(entries[2].field, odd);
	assert_string_equal(get("k*:1", odd), odd);

	assert_ok(state_put(state, "kk:2", "a", "1", &err));
	assert_ok(state_put(state, "k*:3", "a", "1", &err));
	assert_ok(state_delete(state, "k*:3", "a", &err));
	assert_ok(state_keys(state, "k*:", &arena, &keys, &err));
	assert_int_equal(keys.count, 1);
	assert_string_equal(keys.items[0], "k*:1");
}

static void the_other_form_is_refused(void **unused)
{
	struct error refusal = ERROR_INIT;
	struct replaced replaced;
	struct state *other;
	uint64_t project = 1;

	(void)unused;
	assert_ok(state_put(state, "k", "a", "1", &err));
	if (state->redis) {
		unsetenv("REDIS_HOST");
	} else {
		choose_port();
		start_redis();
	}
	other = state_open(db, &refusal);
	assert_int_equal(state_put(other, "k", "a", "2", &refusal), -1);
	assert_int_equal(refusal.status, ST_USAGE);
	assert_int_equal(flags_for_query(other, "errors", (struct ids){ &project, 1 }, &arena,
					 &replaced, &refusal),
			 -1);
	assert_non_null(strstr(refusal.message, "REDIS_HOST"));
	state_close(other);
	assert_string_equal(get("k", "a"), "1");
}

static atomic_int inside, overlaps, turns;

static void *take_turns(void *unused)
{
	for (int i = 0; i < 2; i++) {
		struct state_lock *lock = state_lock(state, "job", 120000, &ERROR_INIT);

		turns += lock != NULL;
		overlaps += inside++ != 0;
		sleep_ms(20);
		inside--;
		state_unlock(lock);
	}
	return unused;
}

static void a_lock_has_one_holder(void **unused)
{
	struct error refusal = ERROR_INIT;
	struct state_lock *lock;
	pthread_t threads[5];

	(void)unused;
	turns = 0;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, take_turns, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(turns, 10);
	assert_int_equal(overlaps, 0);

	assert_non_null(lock = state_lock(state, "job", 0, &refusal));
	assert_ok(state_lock_check(lock, &err));
	assert_null(state_lock(state, "job", 0, &refusal));
	assert_string_equal(refusal.kind, "locked");
	assert_non_null(strstr(refusal.message, arena_printf(&arena, "process %d on", getpid())));
	state_unlock(lock);
}

static void a_dead_holders_lock_is_free(void **unused)
{
	struct error refusal = ERROR_INIT;
	struct state_lock *lock;
	siginfo_t death;
	pid_t child = fork();

	(void)unused;
	if (!child) {
		struct clickhouse *own = clickhouse_open(NULL, &refusal);

		_exit(!state_lock(state_open(own, &refusal), "job", 0, &refusal));
	}
	waitid(P_PID, child, &death, WEXITED | WNOWAIT);
	assert_int_equal(death.si_status, 0);
	assert_non_null(lock = state_lock(state, "job", 0, &refusal));
	state_unlock(lock);
	waitpid(child, NULL, 0);
}

static void age_the_lease(void)
{
	if (state->redis)
		assert_ok(ask_redis("redis.call('HINCRBY', '" KEY_LOCK "job', 'at', -31000000)",
				    &err));
	else
		assert_ok(ch_exec(state->writer,
				  "INSERT INTO snuba_state SELECT * REPLACE (written - "
				  "31000000 AS written) FROM snuba_state FINAL",
				  &err));
}

static void a_lease_lapses_and_its_holder_finds_out(void **unused)
{
	struct error refusal = ERROR_INIT;
	struct state_lock *first = state_lock(state, "job", 0, &refusal), *second = NULL;
	int64_t deadline = monotonic_ms() + 60000;

	(void)unused;
	assert_non_null(first);
	while (!second) { /* a renewal may come between the two */
		assert_true(monotonic_ms() < deadline);
		age_the_lease();
		second = state_lock(state, "job", 0, &refusal);
	}
	while (getenv("SNUBA_TEST_LONG") && state_lock_check(first, &refusal) == 0) {
		assert_true(monotonic_ms() < deadline);
		sleep_ms(100);
	}
	state_unlock(first);
	assert_null(state_lock(state, "job", 0, &refusal));
	state_unlock(second);
}

static void set(uint64_t project, enum flag_kind kind, uint64_t group)
{
	struct flag flag = { project, group, kind,
			     kind == FLAG_HIDDEN ? "exclude_groups" : "end_merge" };

	assert_ok(flags_set(state, "errors", (struct flags){ &flag, 1 }, &err));
}

/* "FINAL" or "-", and the sum of the groups, for one project or for 0, any. */
static const char *verdict(struct state *from, uint64_t project)
{
	struct ids projects = { &project, project != 0 };
	struct replaced replaced;
	unsigned sum = 0;

	assert_ok(flags_for_query(from, "errors", projects, &arena, &replaced, &err));
	for (size_t i = 0; i < replaced.groups.len; i++)
		sum += replaced.groups.items[i];
	return arena_printf(&arena, "%s %u", replaced.final ? "FINAL" : "-", sum);
}

static void flags_say_what_to_leave_out(void **unused)
{
	struct flag many[FLAGS_MAX_STALE + 1];

	(void)unused;
	assert_string_equal(verdict(state, 1), "- 0");
	set(1, FLAG_STALE, 1);
	set(1, FLAG_HIDDEN, 20);
	set(11, FLAG_STALE, 300);
	assert_string_equal(verdict(state, 1), "- 21");
	assert_string_equal(verdict(state, 2), "- 0");
	assert_string_equal(verdict(state, 0), "- 321");
	set(1, FLAG_FINAL, 0);
	assert_string_equal(verdict(state, 1), "FINAL 20");
	assert_string_equal(verdict(state, 11), "- 300");
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = (struct flag){ 3, i, FLAG_STALE, "end_merge" };
	assert_ok(flags_set(state, "errors", (struct flags){ many, ARRAY_SIZE(many) }, &err));
	assert_string_equal(verdict(state, 3), "FINAL 0");
}

static void flags_may_be_very_many(void **unused)
{
	struct flags many = { ARENA_ARRAY(&arena, struct flag, 20000), 20000 }, read;

	(void)unused;
	for (size_t i = 0; i < many.count; i++)
		many.items[i] = (struct flag){ i % 100, i, FLAG_STALE, "end_merge" };
	assert_ok(flags_set(state, "errors", many, &err));
	assert_ok(flags_read(state, "errors", (struct ids){ 0 }, &arena, &read, &err));
	assert_int_equal(read.count, many.count);
	assert_ok(flags_clear(state, "errors", read, &err));
	assert_string_equal(verdict(state, 0), "- 0");
}

static void clearing_spares_a_flag_that_was_set_again(void **unused)
{
	struct state *other = state_open(db, &ERROR_INIT);
	struct flags read;

	(void)unused;
	set(1, FLAG_FINAL, 0);
	set(1, FLAG_STALE, 1);
	set(1, FLAG_STALE, 20);
	set(1, FLAG_HIDDEN, 300);
	set(2, FLAG_FINAL, 0);
	set(1, FLAG_STALE, 1);
	assert_string_equal(verdict(other, 1), "FINAL 300");
	assert_ok(flags_read(state, "errors", (struct ids){ 0 }, &arena, &read, &err));
	assert_int_equal(read.count, 5);
	set(1, FLAG_STALE, 20);
	set(2, FLAG_FINAL, 0);
	assert_ok(flags_clear(state, "errors", read, &err));
	sleep_ms(FLAGS_CACHE_MS + 1);
	assert_string_equal(verdict(other, 1), "- 20");
	assert_string_equal(verdict(other, 2), "FINAL 0");
	state_close(other);
}

static uint64_t count(const char *sql)
{
	uint64_t number = 0;

	assert_ok(ch_query_u64(state->writer, sql, &number, &err));
	return number;
}

static void clear_all(void)
{
	struct flags read;

	assert_ok(flags_read(state, "errors", (struct ids){ 0 }, &arena, &read, &err));
	assert_ok(flags_clear(state, "errors", read, &err));
}

static void a_cleared_flag_is_removed_only_together_with_its_old_rows(void **unused)
{
	static const char mutations[] =
		"SELECT count() FROM system.mutations WHERE database = currentDatabase()";

	(void)unused;
	set(1, FLAG_STALE, 1);
	assert_ok(ch_exec(state->writer, "SYSTEM STOP MERGES snuba_state", &err));
	clear_all();
	assert_int_equal(count(mutations), 0);
	assert_ok(ch_exec(state->writer, "SYSTEM START MERGES snuba_state", &err));
	set(1, FLAG_STALE, 2);
	clear_all();
	assert_int_equal(count(mutations), 1);
	assert_int_equal(count("SELECT count() FROM snuba_state WHERE version > 0 AND NOT deleted"),
			 0);
}

static void unreadable_flags_mean_final(void **unused)
{
	(void)unused;
	set(1, FLAG_STALE, 1);
	if (state->redis)
		stop_redis();
	else
		assert_ok(
			ch_exec(state->writer, "ALTER TABLE snuba_state DROP COLUMN value", &err));
	assert_string_equal(verdict(state, 2), "FINAL 0");
}

static void redis_may_restart(void **unused)
{
	(void)unused;
	assert_ok(state_put(state, "k", "a", "1", &err));
	stop_redis();
	start_redis();
	assert_ok(state_put(state, "k", "a", "2", &err));
	assert_string_equal(get("k", "a"), "2");
}

static void upstreams_keys_are_read_and_its_pruning_is_harmless(void **unused)
{
	(void)unused;
	set(4, FLAG_STALE, 7);
	assert_ok(ask_redis(
		"redis.call('SET', 'project_needs_final:errors:1', 'True')\n"
		"redis.call('SET', 'project_needs_final:errors:2', '1700000000.25')\n"
		"redis.call('ZADD', 'project_exclude_groups:errors:2', 5.5, 1, 6.5, 20)\n"
		"redis.call('ZADD', 'project_exclude_groups:errors:2-type', 6.5, 'exclude_groups')\n"
		"redis.call('ZADD', 'project_exclude_groups:errors:3', 5.5, 1, 6.5, 20)\n"
		"assert(redis.call('ZREM', 'project_exclude_groups:errors:4', 7) == 1)",
		&err));
	assert_string_equal(verdict(state, 1), "FINAL 0");
	assert_string_equal(verdict(state, 2), "FINAL 20");
	assert_string_equal(verdict(state, 3), "- 21");
	assert_string_equal(verdict(state, 4), "- 7");
}

#define IN_REDIS(test) \
	{ \
#test " (Redis)", test, in_redis, tear_down \
	}
#define IN_TABLE(test) \
	{ \
#test " (ClickHouse)", test, in_table, tear_down \
	}
#define IN_BOTH(test) IN_TABLE(test), IN_REDIS(test)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_BOTH(fields_are_kept),
		IN_BOTH(the_other_form_is_refused),
		IN_BOTH(a_lock_has_one_holder),
		IN_BOTH(a_dead_holders_lock_is_free),
		IN_BOTH(a_lease_lapses_and_its_holder_finds_out),
		IN_BOTH(flags_say_what_to_leave_out),
		IN_BOTH(flags_may_be_very_many),
		IN_BOTH(clearing_spares_a_flag_that_was_set_again),
		IN_TABLE(a_cleared_flag_is_removed_only_together_with_its_old_rows),
		IN_BOTH(unreadable_flags_mean_final),
		IN_REDIS(redis_may_restart),
		IN_REDIS(upstreams_keys_are_read_and_its_pruning_is_harmless),
	};
	bool is_long = getenv("SNUBA_TEST_LONG");
	int failed;

	if (make_home() < 0 || (is_long && setenv("SNUBA_TEST_LONG", "1", 1) < 0))
		return 1;
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	return remove_home() < 0 || failed;
}
