#include "consume/courier.h"

#include <errno.h>

#include "base/time.h"

static void *work(void *arg)
{
	struct courier *courier = arg;

	pthread_mutex_lock(&courier->lock);
	while (!courier->dismissed) {
		if (!courier->busy) {
			pthread_cond_wait(&courier->called, &courier->lock);
			continue;
		}
		pthread_mutex_unlock(&courier->lock);
		error_clear(&courier->err);
		courier->outcome = deliver(&courier->delivery, courier->parcel, &courier->err);
		pthread_mutex_lock(&courier->lock);
		courier->busy = false;
		reader_wake(courier->reader);
	}
	pthread_mutex_unlock(&courier->lock);
	return NULL;
}

int courier_start(struct courier *courier, struct error *err)
{
	pthread_mutex_init(&courier->lock, NULL);
	pthread_cond_init(&courier->called, NULL);
	errno = pthread_create(&courier->thread, NULL, work, courier);
	courier->started = !errno;
	return errno ? error_errno(err, "cannot start a thread") : 0;
}

static void call(struct courier *courier, bool *flag)
{
	pthread_mutex_lock(&courier->lock);
	*flag = true;
	pthread_cond_signal(&courier->called);
	pthread_mutex_unlock(&courier->lock);
}

void courier_send(struct courier *courier, struct parcel *parcel)
{
	courier->parcel = parcel;
	courier->left_ms = monotonic_ms();
	parcel->alive_ms = courier->left_ms;
	call(courier, &courier->busy);
}

struct parcel *courier_collect(struct courier *courier)
{
	struct parcel *parcel = courier->parcel;

	if (!parcel)
		return NULL;
	pthread_mutex_lock(&courier->lock);
	if (courier->busy)
		parcel = NULL;
	else
		courier->parcel = NULL;
	pthread_mutex_unlock(&courier->lock);
	return parcel;
}

void courier_dismiss(struct courier *courier)
{
	if (!courier->started)
		return;
	call(courier, &courier->dismissed);
	pthread_join(courier->thread, NULL);
	pthread_cond_destroy(&courier->called);
	pthread_mutex_destroy(&courier->lock);
	courier->started = false;
}
