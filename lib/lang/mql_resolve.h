/* The names in an MQL series, turned into the entity and the ids under which it is stored. */
#ifndef LANG_MQL_RESOLVE_H
#define LANG_MQL_RESOLVE_H

#include "lang/mql.h"

struct mql_resolver {
	struct arena *arena;
	const struct mql_context *context;
	struct error *err;

	/* Set by mql_resolve_metric(), for the calls after it. */
	struct from entity;
	struct expr *metric_id, *use_case;
	bool values_are_ids;
};

/* These fail with -1 or NULL, and set err unless memory ran out. */

int mql_resolve_metric(struct mql_resolver *r, const struct mql_series *series);

/* A tag becomes a subscript of its id.  A name with no id is a column of the entity. */
struct expr *mql_resolve_tag(struct mql_resolver *r, struct expr *tag);

struct expr *mql_resolve_filter(struct mql_resolver *r, struct expr *filter);

/* What to show for e, the value of a tag: for people, the name of an id. */
struct expr *mql_show_value(struct mql_resolver *r, const struct expr *tag, struct expr *e);

#endif
