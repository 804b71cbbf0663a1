/*
 * MQL; see mql(7).  Its text says what to compute, and a context says where, when and with which
 * ids.  Together they make an ordinary query.
 */
#ifndef LANG_MQL_H
#define LANG_MQL_H

#include "base/buf.h"
#include "base/map.h"
#include "query/request.h"

#define MQL_MAX_SERIES 64
#define MQL_MAX_GROUPS 64

/* One aggregate of one metric, with the filters and groups of all that encloses it. */
struct mql_series {
	struct expr *aggregate; /* sum(value), quantiles(0.5)(value) */
	struct str metric;
	struct span at; /* of the metric */
	/* Conditions on columns that name tags.  like() and notLike() hold a plain prefix. */
	struct exprs filters;
	struct exprs groups; /* columns that name tags */
};

struct mql {
	struct expr
		*formula; /* each EXPR_ARGUMENT, from left to right, stands for the next series */
	struct mql_series *series;
	uint32_t nseries;
};

/* The result lives in arena and borrows from text.  On failure return NULL and set err. */
struct mql *mql_parse(struct arena *arena, struct str text, bool strict, struct error *err);

/* Whether name is a metric resource identifier: type:namespace/name@unit. */
bool mql_is_mri(struct str name);

/* Append text that parses to the same. */
void mql_print(struct buf *out, const struct mql *mql);

enum mql_order { MQL_UNORDERED, MQL_ASCENDING, MQL_DESCENDING };

struct mql_context {
	/* Made from a tool's options: names must be mapped, and ids are shown as their names. */
	bool for_people;
	struct str dataset; /* for people it may be empty, and each metric's name then tells */
	struct scope scope; /* its interval is that of the result's "time", or 0 for none */
	struct expr *use_case; /* a literal; if NULL, each metric's namespace */
	struct map mappings; /* a name to a literal: its id, or another name */
	int64_t granularity;
	int64_t limit, offset; /* or QUERY_UNSET */
	enum mql_order order;
	bool totals, extrapolate;
};

/* Read and check the JSON of a request's mql_context; it gives no dataset. */
int mql_context_read(struct arena *arena, struct str json, struct mql_context *context,
		     struct error *err);

/* Make the context for people from a scope, at the coarsest granularity that is exact for it. */
int mql_context_from_scope(const struct scope *scope, struct mql_context *context,
			   struct error *err);

/* Read a JSON object of names and their ids.  On failure set err, whose span refers to json. */
int mql_mappings_read(struct arena *arena, struct str json, struct map *mappings,
		      struct error *err);

/*
 * One series makes a query of its entity.  Several make a join of such queries on their groups and
 * time, which has totals, if they do, though it has no groups of its own.
 */
struct query *mql_query(struct arena *arena, const struct mql *mql,
			const struct mql_context *context, struct error *err);

#endif
