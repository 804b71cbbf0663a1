/* Locks as leases.  Taking, renewing and releasing are all one step: claim the next generation. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io.h"
#include "base/time.h"
#include "base/wait.h"
#include "state/store.h"

enum {
	LEASE_MS = STATE_LEASE_SECONDS * 1000,
	/* The holder gives up a little before others may take over. */
	TRUSTED_MS = LEASE_MS * 5 / 6,
	RENEW_MS = LEASE_MS / 6,
	POLL_MS = 50,
	VAIN_CLAIMS = 20,
};

struct state_lock {
	struct state *state;
	char machine[64]; /* where process ids mean the same as here; empty if unknown */
	char owner[256]; /* "PID HOST NONCE MACHINE" */
	uint64_t generation;
	int64_t claimed_ms; /* when the next generation was first claimed, or 0 */
	_Atomic int64_t good_until;

	pthread_t renewer;
	pthread_mutex_t mutex;
	pthread_cond_t ending;
	bool ended;
	char name[];
};

static int identify(struct state_lock *lock, struct error *err)
{
	struct error unknown = ERROR_INIT;
	struct buf boot = BUF_INIT;
	char host[65] = "";
	struct stat pids;
	uint64_t nonce;

	if (io_random(&nonce, sizeof(nonce), err) < 0)
		return -1;
	if (io_read_file("/proc/sys/kernel/random/boot_id", 40, &boot, &unknown) == 0 &&
	    stat("/proc/self/ns/pid", &pids) == 0)
		snprintf(lock->machine, sizeof(lock->machine), " %.*s/%ju",
			 STR_ARG(str_trim(buf_str(&boot))), (uintmax_t)pids.st_ino);
	buf_release(&boot);
	gethostname(host, sizeof(host) - 1);
	snprintf(lock->owner, sizeof(lock->owner), "%d %s %016" PRIx64 "%s", getpid(), host, nonce,
		 lock->machine);
	return 0;
}

/* A killed process that nobody has waited for still has its id. */
static bool is_dead(pid_t pid)
{
	struct error unknown = ERROR_INIT;
	struct buf text = BUF_INIT;
	const char *state = NULL;
	char path[32];
	bool dead;

	if (kill(pid, 0) < 0)
		return errno == ESRCH;
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (io_read_file(path, 4096, &text, &unknown) == 0)
		state = strrchr(buf_cstr(&text), ')');
	dead = state && str_starts(str_from(state), ") Z");
	buf_release(&text);
	return dead;
}

static bool is_free(const struct state_lock *lock, const struct lease *lease)
{
	return !*lease->owner || lease->age_ms > LEASE_MS ||
	       (*lock->machine && str_ends(str_from(lease->owner), lock->machine) &&
		is_dead((pid_t)strtol(lease->owner, NULL, 10)));
}

static int look(struct state_lock *lock, struct arena *arena, struct lease *lease,
		struct error *err)
{
	arena_reset(arena);
	*lease = (struct lease){ .owner = "" };
	return lock->state->store->read_lease(lock->state, lock->name, arena, lease, err);
}

/* Claim the next generation.  Returns 1 if it is ours, 0 if not, or -1; lease says how it stands.
 */
static int advance(struct state_lock *lock, struct arena *arena, struct lease *lease,
		   struct error *err)
{
	uint64_t next = lock->generation + 1;

	/* A claim whose answer was lost may have counted, and then the lease runs from that one. */
	if (!lock->claimed_ms)
		lock->claimed_ms = monotonic_ms();
	if (lock->state->store->claim(lock->state, lock->name, next, lock->owner, err) < 0 ||
	    look(lock, arena, lease, err) < 0)
		return -1;
	if (lease->generation != next || strcmp(lease->owner, lock->owner) != 0)
		return 0;
	lock->generation = next;
	lock->good_until = lock->claimed_ms + TRUSTED_MS;
	lock->claimed_ms = 0;
	return 1;
}

static int refuse(const struct state_lock *lock, const struct lease *lease, struct error *err)
{
	struct str rest = str_from(lease->owner), pid = STR("?"), host = STR("?");

	str_split(&rest, ' ', &pid);
	str_split(&rest, ' ', &host);
	error_set(err, ST_SERVICE, "the lock \"%s\" is held by process %.*s on %.*s", lock->name,
		  STR_ARG(pid), STR_ARG(host));
	err->kind = "locked";
	return error_hint(err, "Wait for it to end.  If it has died, the lock is free within %d s.",
			  STATE_LEASE_SECONDS);
}

static int take(struct state_lock *lock, int64_t wait_ms, struct error *err)
{
	int64_t deadline = monotonic_ms() + wait_ms;
	struct arena arena = ARENA_INIT;
	struct lease lease;
	unsigned vain = 0;
	int won = 0;

	while (!won && (won = look(lock, &arena, &lease, err)) == 0) {
		if (is_free(lock, &lease)) {
			/* A server's crash can leave a token with no row.  That generation is lost.
			 */
			lock->generation = lease.generation + vain / VAIN_CLAIMS;
			lock->claimed_ms = 0;
			won = advance(lock, &arena, &lease, err);
			vain = lease.generation <= lock->generation ? vain + 1 : 0;
		} else if (monotonic_ms() >= deadline) {
			won = refuse(lock, &lease, err);
		}
		if (!won)
			sleep_ms(POLL_MS);
	}
	arena_release(&arena);
	return won < 0 ? -1 : 0;
}

/* A late renewal is safe: it wins only if nobody has taken the lock meanwhile. */
static void *renew(void *arg)
{
	struct state_lock *lock = arg;
	struct arena arena = ARENA_INIT;

	pthread_mutex_lock(&lock->mutex);
	while (!lock->ended) {
		struct error passing = ERROR_INIT;
		struct lease lease;

		if (!wait_for(&lock->ending, &lock->mutex, RENEW_MS) &&
		    advance(lock, &arena, &lease, &passing) == 0)
			lock->good_until = 0;
	}
	pthread_mutex_unlock(&lock->mutex);
	arena_release(&arena);
	return NULL;
}

static int start_renewing(struct state_lock *lock, struct error *err)
{
	sigset_t all, before;

	pthread_mutex_init(&lock->mutex, NULL);
	pthread_cond_init(&lock->ending, NULL);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(&lock->renewer, NULL, renew, lock);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return errno ? error_errno(err, "cannot start a thread") : 0;
}

struct state_lock *state_lock(struct state *state, const char *name, int64_t wait_ms,
			      struct error *err)
{
	struct state_lock *lock = calloc(1, sizeof(*lock) + strlen(name) + 1);

	if (!lock) {
		error_oom(err);
		return NULL;
	}
	lock->state = state;
	memcpy(lock->name, name, strlen(name) + 1);
	if (state_guard(state, true, err) == 0 && identify(lock, err) == 0 &&
	    take(lock, wait_ms, err) == 0 && start_renewing(lock, err) == 0)
		return lock;
	free(lock);
	return NULL;
}

int state_lock_check(struct state_lock *lock, struct error *err)
{
	if (monotonic_ms() < lock->good_until)
		return 0;
	return error_set(err, ST_SERVICE, "the lock \"%s\" could not be renewed in time",
			 lock->name);
}

void state_unlock(struct state_lock *lock)
{
	struct error lapses_anyway = ERROR_INIT;

	if (!lock)
		return;
	pthread_mutex_lock(&lock->mutex);
	lock->ended = true;
	pthread_cond_signal(&lock->ending);
	pthread_mutex_unlock(&lock->mutex);
	pthread_join(lock->renewer, NULL);
	lock->state->store->claim(lock->state, lock->name, lock->generation + 1, "",
				  &lapses_anyway);
	free(lock);
}
