#include "subscribe/period.h"

enum { MINUTE = 60 };

struct cadence cadence_of(const struct subscription *sub, bool jitter)
{
	return (struct cadence){
		.resolution = later(sub->resolution, 1),
		.jitter =
			jitter && sub->resolution == MINUTE ? subscription_modulo(sub, MINUTE) : 0,
		.partition = sub->has_project ? sub->partition : -1,
		.hash = project_hash(sub->project),
	};
}

int64_t period_after(const struct cadence *cadence, int64_t horizon)
{
	int64_t step = cadence->resolution;

	return (later(horizon - cadence->jitter, 1) + step - 1) / step * step;
}

int64_t horizon_for(const struct cadence *cadence, struct horizons horizons)
{
	if (cadence->partition < 0 || (size_t)cadence->partition >= horizons.count)
		return horizons_least(horizons);
	return earlier(horizons.items[cadence->partition],
		       horizons.items[cadence->hash % horizons.count]);
}

int64_t horizons_least(struct horizons horizons)
{
	int64_t least = horizons.count ? horizons.items[0] : 0;

	for (size_t i = 1; i < horizons.count; i++)
		least = earlier(least, horizons.items[i]);
	return least;
}
