/*
 * What the parts of the planner share.  They report no failures one by one: the first is kept in
 * the planner, later questions to ClickHouse go unasked, and the plan is thrown away at the end.
 * Likewise, text that cannot be allocated is "".
 */
#ifndef MIGRATE_PLANNER_H
#define MIGRATE_PLANNER_H

#include "base/buf.h"
#include "clickhouse/rows.h"
#include "migrate/ledger.h"
#include "migrate/migrate.h"
#include "migrate/shape.h"

/* Shared by all nodes. */
struct survey {
	struct arena *arena;
	struct catalog *catalog;
	struct clickhouse *db; /* NULL when offline */
	struct state *state; /* likewise */
	struct tables tables;
	struct map objects; /* the struct table behind each name in ClickHouse */
	struct ledger ledger;
	bool upstream_is_behind; /* an older upstream made this database */
	struct migration *migration;
	const struct planner *planners; /* one for each of its sites */
	struct change spare; /* stands in for a change when memory runs out */
	struct error *err;
	bool failed;
};

/* For one node. */
struct planner {
	struct survey *all;
	struct arena *arena;
	struct site *site;
	const struct table *table; /* the one that is being compared */

	struct map found; /* of struct shape, by name */
	struct map functions; /* the proper name for each alias; read when first needed */
	bool has_database;
	struct map paused; /* of struct pause, by the name of each table that this plan pauses */
	bool in_other_zone; /* its clock is not UTC */
	bool guards_dimensions; /* it knows DIMENSIONS_SETTING */
};

/* Newer servers need this for some of upstream's tables, and older ones do not know it. */
#define DIMENSIONS_SETTING "allow_dimensions_outside_sorting_key"

/*
 * On a server in another zone, keys and rollups would follow that zone's days.  So there, times are
 * declared in UTC, under a name that nobody types; it counts as the same type as one with no zone.
 */
#define PINNED_ZONE "'Zulu'"

/* plan.c.  Fill in the survey's migration; its first four members and err must be set. */
int survey_run(struct survey *all, const char *offline_version);

/* placement.c */
int placement_check(struct survey *all);
bool placement_holds(const struct survey *all, const struct cluster *cluster, const char *set);
/* Whether the two hold the same rows of a Replicated table. */
bool are_replicas(const struct site *a, const struct site *b, const struct table *table);

/* planner.c */
const char *text(struct planner *p, const char *format, ...) PRINTF_LIKE(2, 3);
const char *text_from(struct planner *p, struct buf *buf); /* releases buf */
const char *quoted_name(struct planner *p, const char *name);
const char *quoted_string(struct planner *p, struct str string);
struct change *add_change(struct planner *p, enum change_phase phase, const char *object,
			  const char *what, const char *sql);
void add_obstacle(struct planner *p, const char *object, const char *what);
/* An ALTER of p->table, other than of its settings, which are each replica's own. */
struct change *add_alter(struct planner *p, const char *what, const char *sql);

static inline struct shape *found_shape(const struct planner *p, const char *name)
{
	return map_get(&p->found, str_from(name));
}

/* inspect.c */
void inspect_node(struct planner *p);
void inspect_assume_empty(struct planner *p);
void inspect_mutations(struct planner *p);
/* False if the planner has failed, as it does when the query does. */
bool inspect_rows(struct planner *p, const char *sql, struct ch_rows *rows);
/* The first row of an answer, or NULL.  That ClickHouse refuses the query is no failure. */
const char **inspect_try(struct planner *p, const char *sql);

/* compare.c.  Whether what the catalog says and what the server says mean the same. */
bool same_tokens(struct planner *p, struct str a, struct str b);
bool same_expr(struct planner *p, const char *wanted, struct str found);
bool same_ttl(struct planner *p, const char *wanted, struct str found);
bool same_select(struct planner *p, const char *wanted, struct str found);
bool same_type(struct planner *p, const char *wanted, struct str found);
bool same_codec(struct planner *p, const char *wanted, struct str found);

/* risk.c.  What a change would do to the rows that are there. */
bool has_rows(struct planner *p, const struct shape *found);
enum change_risk risk_of_type(struct planner *p, const struct shape *found,
			      const struct column_definition *old, const struct column *column);
enum change_risk risk_of_ttl(struct planner *p, const struct shape *found, struct str old,
			     const char *ttl);

/* ddl.c.  Statements and their parts, for p->table. */
const char *ddl_type(struct planner *p, const struct column *column);
const char *ddl_column(struct planner *p, const struct column *column);
const char *ddl_index(struct planner *p, const struct table_index *index);
const char *ddl_engine_args(struct planner *p);
const char *ddl_distributed_args(struct planner *p);
struct table_setting *ddl_settings(struct planner *p, bool replicated, size_t *count);
const char *ddl_create_table(struct planner *p, bool replace);
const char *ddl_alter(struct planner *p, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each adds the changes of one kind that p->table needs. */
void diff_steps(struct planner *p); /* comes first: it renames things in p->found */
void diff_table(struct planner *p);
void diff_columns(struct planner *p, const struct shape *found, const char *new_order);
void diff_distributed(struct planner *p, const char *name);
void diff_views(struct planner *p);

/* pause.c.  Inserts into a table are turned away while the views that read it are changed. */
#define PAUSE_SETTING "max_parts_in_total"
bool is_paused(const struct shape *found);
const char *pause_statement(struct planner *p, const char *table);
/* It resumes them afterwards, too.  NULL if the table needs no pause, or cannot have one. */
struct pause *pause_inserts(struct planner *p, const char *source);

/* upstream.c, for the nodes of the cluster that holds upstream's log of migrations. */
void diff_upstream_log(struct planner *nodes, size_t nnodes, const struct table *t);

#endif
