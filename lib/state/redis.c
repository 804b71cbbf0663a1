#include "state/redis.h"

#include <hiredis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/settings.h"

static const struct timeval timeout = { .tv_sec = 2 };

struct redis {
	const char *host, *password;
	int64_t port, database;
	pthread_mutex_t mutex;
	redisContext *link; /* or NULL */
};

static int read_settings(struct redis *redis, struct error *err)
{
	static const char *const unsupported[] = { "REDIS_SSL", "USE_REDIS_CLUSTER" };

	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++) {
		bool wanted = false;

		if (setting_bool(unsupported[i], &wanted, err) < 0)
			return -1;
		if (wanted) {
			error_set(err, ST_USAGE, "%s is not supported", unsupported[i]);
			return error_hint(err, "Reach Redis through a local proxy.");
		}
	}
	redis->host = setting("REDIS_HOST", NULL);
	redis->password = setting("REDIS_PASSWORD", NULL);
	redis->port = 6379;
	redis->database = 1;
	if (setting_int("REDIS_PORT", 1, UINT16_MAX, &redis->port, err) < 0)
		return -1;
	return setting_int("REDIS_DB", 0, INT32_MAX, &redis->database, err);
}

struct redis *redis_open(struct error *err)
{
	struct redis *redis = calloc(1, sizeof(*redis));

	if (!redis) {
		error_oom(err);
	} else if (read_settings(redis, err) == 0) {
		pthread_mutex_init(&redis->mutex, NULL);
		return redis;
	}
	free(redis);
	return NULL;
}

static void hang_up(struct redis *redis)
{
	redisFree(redis->link);
	redis->link = NULL;
}

void redis_close(struct redis *redis)
{
	if (redis)
		hang_up(redis);
	free(redis);
}

void redis_add(struct words *words, struct arena *arena, const char *format, ...)
{
	const char **word = ARENA_PUSH(arena, words->items, words->count);
	va_list args;

	va_start(args, format);
	if (word)
		*word = arena_vprintf(arena, format, args);
	va_end(args);
}

static void flatten(const redisReply *reply, struct arena *arena, struct words *words)
{
	if (reply->type == REDIS_REPLY_STRING)
		redis_add(words, arena, "%s", reply->str);
	for (size_t i = 0; i < reply->elements; i++)
		flatten(reply->element[i], arena, words);
}

/* Take what a command returned.  After any failure the connection is closed. */
static int accept_reply(struct redis *redis, redisReply *reply, struct arena *arena,
			struct words *words, struct error *err)
{
	int result = 0;

	if (!reply || reply->type == REDIS_REPLY_ERROR) {
		result = error_set(err, ST_SERVICE, "Redis at %s:%d: %s", redis->host,
				   (int)redis->port,
				   reply	 ? reply->str
				   : redis->link ? redis->link->errstr
						 : "out of memory");
		error_hint(err, "Check REDIS_HOST, REDIS_PORT, REDIS_DB and REDIS_PASSWORD.");
		hang_up(redis);
	} else if (words) {
		flatten(reply, arena, words);
		result = arena->failed ? error_oom(err) : 0;
	}
	freeReplyObject(reply);
	return result;
}

static int dial(struct redis *redis, struct error *err)
{
	redis->link = redisConnectWithTimeout(redis->host, (int)redis->port, timeout);
	if (!redis->link || redis->link->err || redisSetTimeout(redis->link, timeout) != REDIS_OK)
		return accept_reply(redis, NULL, NULL, NULL, err);
	if (redis->password &&
	    accept_reply(redis, redisCommand(redis->link, "AUTH %s", redis->password), NULL, NULL,
			 err) < 0)
		return -1;
	return accept_reply(redis, redisCommand(redis->link, "SELECT %d", (int)redis->database),
			    NULL, NULL, err);
}

/* A connection that has lain idle may have been closed, so a failure there gets a second try. */
static int exchange(struct redis *redis, struct words command, struct arena *arena,
		    struct words *words, struct error *err)
{
	int count = (int)command.count;
	redisReply *reply =
		redis->link ? redisCommandArgv(redis->link, count, command.items, NULL) : NULL;

	if (!reply) {
		hang_up(redis);
		if (dial(redis, err) < 0)
			return -1;
		reply = redisCommandArgv(redis->link, count, command.items, NULL);
	}
	return accept_reply(redis, reply, arena, words, err);
}

/* hiredis writes with write(2), so a closed socket raises SIGPIPE, which is held and dropped. */
int redis_run(struct redis *redis, struct words command, struct arena *arena, struct words *reply,
	      struct error *err)
{
	sigset_t broken, before;
	int result;

	if (arena->failed)
		return error_oom(err);
	sigemptyset(&broken);
	sigaddset(&broken, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken, &before);
	pthread_mutex_lock(&redis->mutex);
	result = exchange(redis, command, arena, reply, err);
	pthread_mutex_unlock(&redis->mutex);
	sigtimedwait(&broken, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return result;
}
