/* The tree as text, in strict SnQL wherever that can say it. */
#include "base/number.h"
#include "base/time.h"
#include "lang/literal.h"
#include "lang/operator.h"
#include "lang/snql.h"

struct printer {
	struct buf *out;
	unsigned flags;
	size_t indent;
};

static void print_value(const struct printer *p, const struct expr *e, enum precedence least);

static bool is_plain_name(struct str name, unsigned classes)
{
	static const char *const words[] = { "null", "true", "false", "not" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (str_is_nocase(name, words[i]))
			return false;
	return chars_are(name, classes) && char_is(*name.p, CHAR_LETTER);
}

static void print_name(const struct printer *p, struct str name, bool plain)
{
	if (plain)
		buf_add_str(p->out, name);
	else
		literal_add_name(p->out, name);
}

static void print_alias(const struct printer *p, struct str alias)
{
	buf_adds(p->out, " AS ");
	print_name(p, alias, is_plain_name(alias, CHARS_PATH));
}

static void print_column(const struct printer *p, const struct expr *e)
{
	if (e->table.len) {
		buf_add_str(p->out, e->table);
		buf_addc(p->out, '.');
	}
	if (e->kind == EXPR_COLUMN || chars_are(expr_subscript_key(e), CHARS_KEY)) {
		print_name(p, e->name,
			   e->kind == EXPR_SUBSCRIPT || p->flags & SNQL_STRICT ||
				   is_plain_name(e->name, CHARS_COLUMN & ~CHAR_SLASH));
		return;
	}
	buf_add_str(p->out, expr_subscript_base(e));
	buf_addc(p->out, '[');
	literal_add_string(p->out, expr_subscript_key(e));
	buf_addc(p->out, ']');
}

static void print_values(const struct printer *p, struct exprs list)
{
	for (uint32_t i = 0; i < list.len; i++) {
		buf_adds(p->out, i ? ", " : "");
		print_value(p, list.items[i], PREC_OR);
	}
}

static void print_list(const struct printer *p, struct exprs list)
{
	buf_addc(p->out, '(');
	print_values(p, list);
	buf_addc(p->out, ')');
}

static void print_term(const struct printer *p, const struct expr *e);

/* The node without its alias, and with no operator at its top. */
static void print_node(const struct printer *p, const struct expr *e)
{
	switch (e->kind) {
	case EXPR_NULL:
		buf_adds(p->out, "NULL");
		break;
	case EXPR_BOOL:
		buf_adds(p->out, e->boolean ? "TRUE" : "FALSE");
		break;
	case EXPR_INT:
		buf_fill(p->out, '-', e->negative);
		buf_add_u64(p->out, e->magnitude);
		break;
	case EXPR_FLOAT:
		buf_add_double(p->out, e->real);
		break;
	case EXPR_STRING:
		literal_add_string(p->out, e->string);
		break;
	case EXPR_DATETIME:
		buf_adds(p->out, "toDateTime('");
		time_add(p->out, e->time, 'T');
		buf_adds(p->out, "')");
		break;
	case EXPR_COLUMN:
	case EXPR_SUBSCRIPT:
		print_column(p, e);
		break;
	case EXPR_ARGUMENT:
		literal_add_name(p->out, e->name);
		break;
	case EXPR_CALL:
	case EXPR_CURRIED:
		buf_add_str(p->out, e->name);
		if (e->kind == EXPR_CURRIED)
			print_list(p, e->params);
		print_list(p, e->args);
		break;
	case EXPR_LAMBDA:
		print_list(p, e->params);
		buf_adds(p->out, " -> ");
		print_term(p, e->args.items[0]);
		break;
	}
}

static bool takes_alias(const struct expr *e)
{
	return e->kind == EXPR_CALL || e->kind == EXPR_CURRIED || e->kind == EXPR_DATETIME;
}

static void print_aliased(const struct printer *p, const struct expr *e, bool parentheses)
{
	buf_fill(p->out, '(', parentheses);
	print_node(p, e);
	if (e->alias.len)
		print_alias(p, e->alias);
	buf_fill(p->out, ')', parentheses);
}

/* The node with its alias, and with no operator at its top. */
static void print_term(const struct printer *p, const struct expr *e)
{
	print_aliased(p, e, e->alias.len && !takes_alias(e));
}

/* Strict SnQL computes with a lambda's parameters only in calls. */
static bool is_arithmetic(const struct expr *e, const struct operator_syntax *op)
{
	return op && op->precedence >= PREC_ADD && e->args.items[0]->kind != EXPR_ARGUMENT &&
	       e->args.items[1]->kind != EXPR_ARGUMENT;
}

/* A value whose top binds at least so tightly. */
static void print_value(const struct printer *p, const struct expr *e, enum precedence least)
{
	const struct operator_syntax *op = operator_for(e);

	if (e->alias.len && least >= PREC_ADD) {
		print_aliased(p, e, true);
	} else if (e->alias.len || !is_arithmetic(e, op)) {
		print_term(p, e);
	} else {
		buf_fill(p->out, '(', op->precedence < least);
		print_value(p, e->args.items[0], op->precedence);
		buf_printf(p->out, " %s ", op->text);
		print_value(p, e->args.items[1], op->precedence + 1);
		buf_fill(p->out, ')', op->precedence < least);
	}
}

/* Start a clause, or further in, a part of one. */
static void print_break(const struct printer *p, size_t further, const char *keyword)
{
	if (p->flags & SNQL_LINES) {
		buf_addc(p->out, '\n');
		buf_fill(p->out, ' ', p->indent + further);
	} else {
		buf_addc(p->out, ' ');
	}
	buf_adds(p->out, keyword);
}

/* After IN, the parentheses of "(a AS b)" would make a tuple. */
static bool would_read_as_list(const struct expr *e, const struct operator_syntax *op)
{
	return str_ends(str_from(op->text), "IN") && e->args.items[1]->alias.len &&
	       !takes_alias(e->args.items[1]);
}

static void print_condition(const struct printer *p, const struct expr *e, enum precedence least)
{
	const struct operator_syntax *op = e->alias.len ? NULL : operator_for(e);
	struct printer one_line = { p->out, p->flags & ~SNQL_LINES };

	if (!op || op->precedence > PREC_COMPARE || would_read_as_list(e, op)) {
		print_value(p, e, PREC_OR);
	} else if (op->precedence == PREC_COMPARE) {
		print_value(p, e->args.items[0], PREC_COMPARE);
		buf_printf(p->out, " %s%s", op->text, op->postfix ? "" : " ");
		if (!op->postfix)
			print_term(p, e->args.items[1]);
	} else {
		buf_fill(p->out, '(', op->precedence < least);
		for (uint32_t i = 0; i < e->args.len; i++) {
			if (i) {
				print_break(p, 2, op->text);
				buf_addc(p->out, ' ');
			}
			print_condition(&one_line, e->args.items[i], op->precedence + 1);
		}
		buf_fill(p->out, ')', op->precedence < least);
	}
}

static void print_item(const struct printer *p, const struct selected *item)
{
	const struct expr *e = item->expr;
	bool named_by_alias = str_eq(e->alias, item->name);
	/* After a space, two minus signs could be a comment. */
	bool can_repeat = item->name_is_text && !str_starts(item->name, "--");

	if (expr_is_star(e) || (can_repeat && p->flags & SNQL_AS_WRITTEN)) {
		buf_add_str(p->out, item->name);
	} else if (named_by_alias) {
		print_aliased(p, e, e->kind == EXPR_COLUMN || e->kind == EXPR_SUBSCRIPT);
	} else {
		print_aliased(p, e, e->alias.len);
		if (e->alias.len || !str_eq(e->name, item->name) || takes_alias(e) ||
		    (e->kind == EXPR_SUBSCRIPT && !chars_are(expr_subscript_key(e), CHARS_KEY)))
			print_alias(p, item->name);
	}
}

static void print_items(const struct printer *p, const char *keyword, const struct selected *items,
			uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (i)
			buf_adds(p->out, ", ");
		else
			print_break(p, 0, keyword);
		print_item(p, &items[i]);
	}
}

static void print_query(const struct printer *p, const struct query *q);

static void print_subquery(const struct printer *p, const struct query *q)
{
	struct printer inner = { p->out, p->flags, p->indent + 2 };

	buf_addc(p->out, '{');
	print_break(&inner, 0, "");
	print_query(&inner, q);
	print_break(p, 0, "}");
}

static void print_from(const struct printer *p, const struct from *from)
{
	if (from->kind == FROM_QUERY && !from->alias.len) {
		print_subquery(p, from->query);
		return;
	}
	buf_adds(p->out, from->kind == FROM_STORAGE ? "STORAGE("
			 : from->kind == FROM_TABLE ? "TABLE("
						    : "(");
	if (from->alias.len)
		buf_printf(p->out, "%.*s: ", STR_ARG(from->alias));
	if (from->kind == FROM_QUERY)
		print_subquery(p, from->query);
	else
		print_name(p, from->name,
			   chars_are(from->name, CHARS_WORD) && !ascii_is_digit(*from->name.p));
	buf_adds(p->out, from->final ? " FINAL" : "");
	if (from->sample >= 0) {
		buf_adds(p->out, " SAMPLE ");
		buf_add_double(p->out, from->sample);
	}
	buf_addc(p->out, ')');
}

/* Whether SnQL's arrows say all that there is to say of the joins. */
static bool has_arrows(const struct query *q)
{
	for (uint32_t i = 0; i < q->njoins; i++)
		if (q->joins[i].on || !q->joins[i].relationship.len)
			return false;
	return q->njoins;
}

static void print_arrows(const struct printer *p, const struct query *q)
{
	for (uint32_t i = 0; i < q->njoins; i++) {
		const struct from *left = &q->from;

		for (uint32_t k = 0; k < i; k++)
			if (str_eq(q->joins[k].right.alias, q->joins[i].left))
				left = &q->joins[k].right;
		if (i) {
			buf_addc(p->out, ',');
			print_break(p, 2, "");
		}
		print_from(p, left);
		buf_printf(p->out, " -[%.*s]-> ", STR_ARG(q->joins[i].relationship));
		print_from(p, &q->joins[i].right);
	}
}

static void print_clause(const struct printer *p, const char *keyword, const struct expr *condition)
{
	if (!condition)
		return;
	print_break(p, 0, keyword);
	print_condition(p, condition, PREC_OR);
}

static void print_joins(const struct printer *p, const struct query *q)
{
	static const char *const types[] = { "INNER", "LEFT", "CROSS" };
	static const char *const strictnesses[] = { "", " ANY", " SEMI" };

	print_from(p, &q->from);
	for (const struct join *join = q->joins; q->njoins && join < q->joins + q->njoins; join++) {
		print_break(p, 0, types[join->type]);
		buf_printf(p->out, "%s JOIN ", strictnesses[join->strictness]);
		print_from(p, &join->right);
		print_clause(p, "ON ", join->on);
	}
}

static void print_exprs(const struct printer *p, const char *keyword, struct exprs list)
{
	if (list.len)
		print_break(p, 0, keyword);
	print_values(p, list);
}

static void print_count(const struct printer *p, const char *keyword, int64_t count)
{
	if (count < 0)
		return;
	print_break(p, 0, keyword);
	buf_add_i64(p->out, count);
}

/* How many of the groups BY can write: those that also lead the selected items. */
static uint32_t count_by(const struct query *q)
{
	uint32_t count = 0;

	while (count < q->group_by.len && count + 1 < q->nselect &&
	       expr_same(q->group_by.items[count], q->select[count].expr))
		count++;
	return count;
}

static void print_query(const struct printer *p, const struct query *q)
{
	uint32_t by = count_by(q);

	buf_adds(p->out, "MATCH ");
	(has_arrows(q) ? print_arrows : print_joins)(p, q);
	if (q->nselect)
		print_items(p, "SELECT ", q->select + by, q->nselect - by);
	print_items(p, "BY ", q->select, by);
	print_exprs(p, "ARRAY JOIN ", q->array_join);
	print_clause(p, "PREWHERE ", q->prewhere);
	print_clause(p, "WHERE ", q->where);
	if (by < q->group_by.len)
		print_exprs(p, "GROUP BY ",
			    (struct exprs){ q->group_by.items + by, q->group_by.len - by, 0 });
	print_clause(p, "HAVING ", q->having);
	for (uint32_t i = 0; i < q->norder_by; i++) {
		if (!i)
			print_break(p, 0, "ORDER BY ");
		print_value(p, q->order_by[i].expr, PREC_OR);
		buf_adds(p->out, q->order_by[i].descending ? " DESC" : " ASC");
		buf_adds(p->out, i + 1 < q->norder_by ? ", " : "");
	}
	if (q->limit_by.len) {
		print_count(p, "LIMIT ", q->limit_by_count);
		buf_adds(p->out, " BY ");
		print_values(p, q->limit_by);
	}
	print_count(p, "LIMIT ", q->limit);
	print_count(p, "OFFSET ", q->offset);
	print_count(p, "GRANULARITY ", q->granularity);
	if (q->totals)
		print_break(p, 0, "TOTALS TRUE");
	for (uint32_t i = 0; i < q->nsettings; i++) {
		print_break(p, 0, "SETTING ");
		buf_printf(p->out, "%.*s = ", STR_ARG(q->settings[i].name));
		literal_add_string(p->out, q->settings[i].value);
	}
}

void snql_print(struct buf *out, const struct query *q, unsigned flags)
{
	print_query(&(struct printer){ out, flags }, q);
}

void snql_print_expr(struct buf *out, const struct expr *e)
{
	print_condition(&(struct printer){ out }, e, PREC_OR);
}
