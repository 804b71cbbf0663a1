/* The last step of a plan, taken when it runs: replaced rows, the tables' names, and the SQL. */
#include "plan/planning.h"
#include "plan/print.h"

/* This is safe, since a replacement stays in the partition of the row that it replaces. */
#define FINAL_BY_PARTITION "do_not_merge_across_partitions_select_final"
#define GROUP_COLUMN "group_id"

struct finisher {
	struct arena *arena;
	const struct plan *plan;
	const struct sql_options *options;
	struct query *root;
	size_t next_storage; /* the plan lists them in the order in which they are met here */
	bool any_final;
};

static bool has_final(const struct table *table)
{
	bool all = table->nmerges;

	for (size_t i = 0; i < table->nmerges; i++)
		all &= has_final(table->merges[i]);
	return all || (str_ends(str_from(table->engine), "MergeTree") &&
		       strcmp(table->engine, "MergeTree"));
}

/* The replaced groups that the query's own conditions do not rule out. */
static int groups_in_reach(const struct finisher *f, const struct query *q, struct ids *groups)
{
	const struct expr *conditions[] = { q->prewhere, q->where };

	if (!ids_append(f->arena, groups, f->options->replaced->groups))
		return -1;
	ids_sort(groups);
	for (size_t i = 0; i < ARRAY_SIZE(conditions); i++) {
		struct ids asked;
		int confined = ids_of(f->arena, conditions[i], STR(GROUP_COLUMN), &asked);

		if (confined < 0)
			return -1;
		if (confined)
			ids_intersect(groups, asked);
	}
	return 0;
}

/* A table with no groups of its own, such as one that merges others, can only use FINAL. */
static int hide_replaced(const struct finisher *f, struct query *q, const struct table *table)
{
	const struct replaced *replaced = f->options->replaced;
	bool has_groups = table_column(table, GROUP_COLUMN);
	struct arena *arena = f->arena;
	struct ids groups = { 0 };
	struct expr *group;

	if (replaced->final || (replaced->groups.len && !has_groups)) {
		q->from.final = true;
		if (query_set_setting(arena, f->root, STR(FINAL_BY_PARTITION), STR("1")) < 0)
			return -1;
	}
	if (has_groups && groups_in_reach(f, q, &groups) < 0)
		return -1;
	if (!groups.len)
		return 0;
	group = expr_call1(arena, "assumeNotNull", expr_column(arena, STR(GROUP_COLUMN)));
	return query_add_condition(arena, &q->where,
				   expr_call2(arena, "notIn", group, ids_tuple(arena, groups)));
}

static int finish_source(void *ctx, struct query *q)
{
	struct finisher *f = ctx;
	const struct clusters *clusters = f->options->clusters;
	const struct storage *storage;
	struct expr *prewhere = q->prewhere;

	if (q->from.kind != FROM_TABLE)
		return 0;
	storage = f->plan->storages[f->next_storage++];
	q->from.name =
		str_from(clusters ? clusters_table_name(clusters, storage->table, storage->set)
				  : storage->table->local_name);
	q->from.final |= f->options->final && has_final(storage->table);
	if (storage->replacements && f->plan->replacements && f->options->replaced &&
	    hide_replaced(f, q, storage->table) < 0)
		return -1;
	f->any_final |= q->from.final;
	if (!q->from.final || !prewhere)
		return 0;
	/* PREWHERE comes before FINAL, and could set aside the row that replaces another. */
	q->prewhere = NULL;
	return query_add_condition(f->arena, &q->where, prewhere);
}

int plan_sql(struct arena *arena, const struct plan *plan, const struct sql_options *options,
	     struct buf *out, struct error *err)
{
	struct finisher f = { arena, plan, options, query_copy(arena, plan->query) };

	if (!f.root || query_each(f.root, finish_source, &f) < 0)
		return error_oom(err);
	print_sql(out, arena, f.root);
	return out->failed || arena->failed ? error_oom(err) : f.any_final;
}
