/* Time, projects and organizations: what the options ask for, and what a query is confined to. */
#include "plan/planning.h"

static struct str find_column(const struct map *columns, struct str name, struct str other)
{
	if (map_get(columns, name))
		return name;
	return other.len && map_get(columns, other) ? other : STR("");
}

static struct str project_column(const struct map *columns)
{
	return find_column(columns, STR("project_id"), STR(""));
}

static struct str org_column(const struct map *columns)
{
	return find_column(columns, STR("org_id"), STR("organization_id"));
}

static int add_comparison(struct planning *p, struct query *q, struct str alias, struct str column,
			  const char *function, struct expr *value)
{
	struct expr *left = with_table(p->arena, expr_column(p->arena, column), alias);

	return query_add_condition(p->arena, &q->where,
				   expr_call2(p->arena, function, left, value));
}

static int add_ids(struct planning *p, struct query *q, struct str alias, struct str column,
		   struct ids ids, bool *taken)
{
	if (!column.len)
		return 0;
	*taken = true;
	return add_comparison(p, q, alias, column, "in", ids_tuple(p->arena, ids));
}

int add_scope(struct planning *p, struct query *q, struct str alias, const struct map *columns,
	      const char *time_column)
{
	const struct scope *scope = &p->req->scope;
	struct str time = str_from(time_column);

	if (p->req->language == LANGUAGE_MQL)
		return 0;
	if (scope->has_time && time.len) {
		p->scoped_time = true;
		if (add_comparison(p, q, alias, time, "greaterOrEquals",
				   expr_datetime(p->arena, scope->since)) < 0 ||
		    add_comparison(p, q, alias, time, "less",
				   expr_datetime(p->arena, scope->until)) < 0)
			return -1;
	}
	if (scope->projects.len &&
	    add_ids(p, q, alias, project_column(columns), scope->projects, &p->scoped_project) < 0)
		return -1;
	if (scope->orgs.len &&
	    add_ids(p, q, alias, org_column(columns), scope->orgs, &p->scoped_org) < 0)
		return -1;
	return 0;
}

/* An option that filters nothing would give more rows than were asked for. */
int check_scope(struct planning *p)
{
	const struct scope *scope = &p->req->scope;
	const char *lack = NULL;

	if (scope->has_time && !p->scoped_time)
		lack = "time column for --since or --until";
	else if (scope->projects.len && !p->scoped_project)
		lack = "column \"project_id\" for --project";
	else if (scope->orgs.len && !p->scoped_org && !p->scoped_project)
		lack = "column \"org_id\" for --org";
	if (!lack || p->req->language == LANGUAGE_MQL)
		return 0;
	return error_at(p->err, p->req->query->from.at, "what this query reads has no %s", lack);
}

static int note_ids(struct planning *p, const struct query *q, struct str column, struct ids *all,
		    bool *any)
{
	struct ids ids;
	int confined = column.len ? ids_of(p->arena, q->where, column, &ids) : 0;

	*any |= column.len && !confined;
	if (confined <= 0)
		return confined;
	if (!all->len)
		*all = ids;
	else if (ids_append(p->arena, all, ids))
		ids_sort(all);
	return 0;
}

int note_reach(struct planning *p, const struct query *q, const struct map *columns,
	       const char *time_column)
{
	struct plan *plan = p->plan;

	if (time_column) {
		struct time_range range = time_range_of(q, STR(""), str_from(time_column));

		plan->since = range.since < plan->since ? range.since : plan->since;
		plan->until = range.until > plan->until ? range.until : plan->until;
	}
	if (note_ids(p, q, project_column(columns), &plan->projects, &p->any_project) < 0)
		return -1;
	return note_ids(p, q, org_column(columns), &plan->orgs, &p->any_org);
}
