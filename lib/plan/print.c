#include "plan/print.h"

#include "base/number.h"
#include "base/sql.h"
#include "base/time.h"
#include "plan/planning.h"

/* These keep aliases and parameters from hiding a column, as they would in ClickHouse. */
#define RESULT_PREFIX STR("_snuba_")
#define PARAMETER_PREFIX STR("$")

struct printer {
	struct buf *out;
	struct arena *arena;
};

static void print_name(const struct printer *pr, struct str prefix, struct str name)
{
	if (prefix.len)
		name = concat(pr->arena, prefix, name);
	sql_add_name(pr->out, name.p, name.len);
}

/* The sign that is written between e's arguments, or nothing. */
static struct str infix(const struct expr *e)
{
	enum comparison c = comparison_of(e);

	if (c)
		return comparisons[c].sign;
	if (e->kind != EXPR_CALL || !e->args.len)
		return STR("");
	if (str_is(e->name, "and"))
		return STR("AND");
	return str_is(e->name, "or") ? STR("OR") : STR("");
}

static void print_expr(const struct printer *pr, const struct expr *e);

static void print_list(const struct printer *pr, const char *open, struct exprs list,
		       const char *close)
{
	buf_adds(pr->out, open);
	for (uint32_t i = 0; i < list.len; i++) {
		if (i)
			buf_adds(pr->out, ", ");
		print_expr(pr, list.items[i]);
	}
	buf_adds(pr->out, close);
}

/* Some versions of ClickHouse read "not(a) = b" as "NOT (a = b)". */
static void print_operand(const struct printer *pr, const struct expr *e, bool in_logic)
{
	bool bare = comparison_of(e) ? in_logic
				     : !infix(e).len && e->kind != EXPR_LAMBDA &&
					       (in_logic || !expr_is_call(e, "not"));

	if (!bare)
		buf_addc(pr->out, '(');
	print_expr(pr, e);
	if (!bare)
		buf_addc(pr->out, ')');
}

static void print_call(const struct printer *pr, const struct expr *e)
{
	struct str sign = infix(e);
	bool logic = str_is(sign, "AND") || str_is(sign, "OR");

	for (uint32_t i = 0; sign.len && i < e->args.len; i++) {
		if (i) {
			buf_addc(pr->out, ' ');
			buf_add_str(pr->out, sign);
			buf_addc(pr->out, ' ');
		}
		print_operand(pr, e->args.items[i], logic);
	}
	if (sign.len)
		return;
	/* Some versions of ClickHouse would read the whole column for the function. */
	if (expr_is_call(e, "getSubcolumn") && e->args.len == 2 &&
	    e->args.items[0]->kind == EXPR_COLUMN && e->args.items[1]->kind == EXPR_STRING) {
		print_expr(pr, e->args.items[0]);
		buf_addc(pr->out, '.');
		print_name(pr, STR(""), e->args.items[1]->string);
		return;
	}
	/* In brackets a long list is one literal, which ClickHouse reads much faster. */
	if (expr_is_call(e, "array")) {
		print_list(pr, "[", e->args, "]");
		return;
	}
	if (!expr_is_call(e, "tuple") || e->args.len < 2)
		buf_add_str(pr->out, e->name);
	if (e->kind == EXPR_CURRIED)
		print_list(pr, "(", e->params, ")");
	print_list(pr, "(", e->args, ")");
}

static void print_expr(const struct printer *pr, const struct expr *e)
{
	struct buf *out = pr->out;

	switch (e->kind) {
	case EXPR_NULL:
		buf_adds(out, "NULL");
		break;
	case EXPR_BOOL:
		buf_adds(out, e->boolean ? "true" : "false");
		break;
	case EXPR_INT:
		if (e->negative)
			buf_addc(out, '-');
		buf_add_u64(out, e->magnitude);
		break;
	case EXPR_FLOAT:
		buf_add_double(out, e->real);
		break;
	case EXPR_STRING:
		sql_add_bytes(out, e->string.p, e->string.len);
		break;
	case EXPR_DATETIME:
		buf_adds(out, "toDateTime('");
		time_add(out, e->time, 'T');
		buf_adds(out, "', 'Universal')");
		break;
	case EXPR_COLUMN:
	case EXPR_SUBSCRIPT:
		if (e->table.len) {
			print_name(pr, STR(""), e->table);
			buf_addc(out, '.');
		}
		print_name(pr, e->table.len ? RESULT_PREFIX : STR(""), e->name);
		break;
	case EXPR_ARGUMENT:
		print_name(pr, PARAMETER_PREFIX, e->name);
		break;
	case EXPR_LAMBDA:
		print_list(pr, "(", e->params, ") -> ");
		print_operand(pr, e->args.items[0], true);
		break;
	case EXPR_CALL:
	case EXPR_CURRIED:
		print_call(pr, e);
		break;
	}
}

/* Note in aliases how the keys of the other clauses can refer to each column of the result. */
static void print_select(const struct printer *pr, const struct query *q, struct map *aliases)
{
	struct str *all = ARENA_ARRAY(pr->arena, struct str, q->nselect);
	bool has_keys = q->group_by.len || q->norder_by || q->limit_by.len;
	struct map names = { 0 };

	for (uint32_t i = 0; all && i < q->nselect; i++) {
		const struct selected *item = &q->select[i];
		void **taken = map_slot(&names, pr->arena, item->name), **alias;

		if (taken && *taken)
			all[i] = str_from(arena_printf(pr->arena, "_snuba%u", i + 1));
		else
			all[i] = concat(pr->arena, RESULT_PREFIX, item->name);
		if (taken)
			*taken = all;
		buf_adds(pr->out, i ? ", " : "SELECT ");
		print_operand(pr, item->expr, true);
		buf_adds(pr->out, " AS ");
		print_name(pr, STR(""), all[i]);
		if (has_keys && (alias = expr_slot(aliases, pr->arena, item->expr)) && !*alias)
			*alias = &all[i];
	}
}

/* ClickHouse would take a bare integer for a place in the result. */
static void print_key(const struct printer *pr, struct expr *key, struct map *aliases)
{
	const struct str *alias = expr_get(aliases, key);

	if (alias)
		print_name(pr, STR(""), *alias);
	else if (key->kind == EXPR_INT)
		print_list(pr, "identity(", EXPRS(key), ")");
	else
		print_expr(pr, key);
}

static void print_keys(const struct printer *pr, const char *keyword, struct exprs keys,
		       struct map *aliases)
{
	for (uint32_t i = 0; i < keys.len; i++) {
		buf_adds(pr->out, i ? ", " : keyword);
		print_key(pr, keys.items[i], aliases);
	}
}

static void print_clause(const struct printer *pr, const char *keyword, const struct expr *e)
{
	if (e) {
		buf_adds(pr->out, keyword);
		print_expr(pr, e);
	}
}

static void print_count(const struct printer *pr, const char *keyword, int64_t count)
{
	buf_adds(pr->out, keyword);
	buf_add_i64(pr->out, count);
}

static void print_source(const struct printer *pr, const struct from *from)
{
	if (from->kind == FROM_QUERY) {
		buf_addc(pr->out, '(');
		print_sql(pr->out, pr->arena, from->query);
		buf_addc(pr->out, ')');
	} else {
		print_name(pr, STR(""), from->name);
	}
	if (from->alias.len) {
		buf_adds(pr->out, " AS ");
		print_name(pr, STR(""), from->alias);
	}
	if (from->final)
		buf_adds(pr->out, " FINAL");
	if (from->sample > 0) {
		buf_adds(pr->out, " SAMPLE ");
		buf_add_double(pr->out, from->sample);
	}
}

/* An inner semi join keeps the rows whose key is in a subquery, which IN lets an index serve. */
static bool is_filter(const struct join *join)
{
	return join->type == JOIN_INNER && join->strictness == JOIN_SEMI && join->on;
}

static void print_from(const struct printer *pr, const struct query *q)
{
	static const char *const types[] = { " INNER", " LEFT", " CROSS" };
	static const char *const strictnesses[] = { " JOIN ", " ANY JOIN ", " SEMI JOIN " };

	buf_adds(pr->out, " FROM ");
	print_source(pr, &q->from);
	for (uint32_t i = 0; i < q->njoins; i++) {
		const struct join *join = &q->joins[i];

		if (is_filter(join))
			continue;
		buf_adds(pr->out, types[join->type]);
		buf_adds(pr->out, strictnesses[join->strictness]);
		print_source(pr, &join->right);
		print_clause(pr, " ON ", join->on);
	}
	for (uint32_t i = 0; i < q->array_join.len; i++) {
		print_clause(pr, i ? ", " : " ARRAY JOIN ", q->array_join.items[i]);
		if (q->array_join.items[i]->kind != EXPR_COLUMN)
			print_count(pr, " AS _snuba_joined", i);
	}
}

static void print_where(const struct printer *pr, const struct query *q)
{
	struct exprs terms = terms_of(&q->where);
	const char *keyword = " WHERE ";

	for (uint32_t i = 0; i < terms.len; i++, keyword = " AND ") {
		buf_adds(pr->out, keyword);
		print_operand(pr, terms.items[i], true);
	}
	for (uint32_t i = 0; i < q->njoins; i++) {
		if (!is_filter(&q->joins[i]))
			continue;
		print_clause(pr, keyword, q->joins[i].on);
		buf_adds(pr->out, " GLOBAL IN ");
		print_source(pr, &q->joins[i].right);
		keyword = " AND ";
	}
}

static void print_settings(const struct printer *pr, const struct query *q)
{
	for (uint32_t i = 0; i < q->nsettings; i++) {
		struct str value = q->settings[i].value;
		uint64_t number;

		buf_adds(pr->out, i ? ", " : " SETTINGS ");
		print_name(pr, STR(""), q->settings[i].name);
		buf_adds(pr->out, " = ");
		if (parse_u64(value, &number))
			buf_add_u64(pr->out, number);
		else
			sql_add_bytes(pr->out, value.p, value.len);
	}
}

void print_sql(struct buf *out, struct arena *arena, const struct query *q)
{
	const struct printer *pr = &(struct printer){ out, arena };
	struct map aliases = { 0 };

	print_select(pr, q, &aliases);
	print_from(pr, q);
	print_clause(pr, " PREWHERE ", q->prewhere);
	print_where(pr, q);
	print_keys(pr, " GROUP BY ", q->group_by, &aliases);
	if (q->totals && q->group_by.len)
		buf_adds(out, " WITH TOTALS");
	print_clause(pr, " HAVING ", q->having);
	for (uint32_t i = 0; i < q->norder_by; i++) {
		buf_adds(out, i ? ", " : " ORDER BY ");
		print_key(pr, q->order_by[i].expr, &aliases);
		buf_adds(out, q->order_by[i].descending ? " DESC" : " ASC");
	}
	if (q->limit_by.len)
		print_count(pr, " LIMIT ", q->limit_by_count);
	print_keys(pr, " BY ", q->limit_by, &aliases);
	if (q->limit != QUERY_UNSET || q->offset > 0)
		print_count(pr, " LIMIT ", q->limit == QUERY_UNSET ? INT64_MAX : q->limit);
	if (q->offset > 0)
		print_count(pr, " OFFSET ", q->offset);
	print_settings(pr, q);
}
