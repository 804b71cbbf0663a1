/* Which topics to read, under which groups, and which others to write: the catalog's defaults. */
#ifndef CONSUME_TASKS_H
#define CONSUME_TASKS_H

#include "catalog/scuba.h"
#include "consume/consume.h"

/* The storage from whose topic accepted outcomes are made. */
#define ITEMS_STORAGE "eap_items"

struct task_list {
	struct consume_task *items;
	size_t count;
};

/* What the user asked for.  Each text may be NULL, which leaves it to the catalog. */
struct task_wishes {
	const char *const *storages; /* none stands for all that self-hosted Sentry runs */
	size_t nstorages;
	const char *table; /* a Scuba table, instead */
	struct scuba_fields fields;
	struct topic_options source; /* with no group, each storage has those of the catalog */
	const char *commit_log_topic, *replacement_topic;
	const char *outcomes_topic;
	bool sums_outcomes; /* instead of storing rows */
};

/* Fails with ST_USAGE if two tasks would share both a topic and a group. */
int tasks_for_kafka(struct arena *arena, struct catalog *catalog, const struct task_wishes *wishes,
		    struct task_list *tasks, struct error *err);

/* A storage that can be written, by the name that a user gave. */
const struct storage *tasks_storage(struct catalog *catalog, const char *name, struct error *err);

/* The storage of wishes->table, in arena. */
const struct storage *tasks_table(struct arena *arena, struct catalog *catalog,
				  const struct task_wishes *wishes, struct error *err);

#endif
