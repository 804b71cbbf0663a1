#include <math.h>

#include "base/number.h"
#include "lang/mql.h"
#include "lang/mql_filter.h"
#include "lang/operator.h"

struct mql_printer {
	struct buf *out;
	const struct mql_series *next;
};

/* MQL has no exponents. */
static void print_number(struct buf *out, double value)
{
	struct decimal d = decimal_from_double(value);

	buf_fill(out, '-', signbit(value) != 0);
	for (int i = d.point > 0 ? 0 : d.point - 1; i < d.count || i < d.point; i++) {
		if (i == d.point)
			buf_addc(out, '.');
		buf_addc(out, (char)(i >= 0 && i < d.count ? d.digits[i] : '0'));
	}
}

static void print_string(struct buf *out, struct str text)
{
	/* A backslash at the end can only be written bare. */
	if (str_ends(text, "\\") && mql_bare_end(text.p, text.p + text.len) == text.p + text.len) {
		buf_add_str(out, text);
		return;
	}
	buf_addc(out, '"');
	for (size_t i = 0; i < text.len; i++) {
		buf_fill(out, '\\', text.p[i] == '"');
		buf_addc(out, text.p[i]);
	}
	buf_addc(out, '"');
}

static void print_formula(struct mql_printer *p, const struct expr *e, enum precedence least);

static void print_list(struct mql_printer *p, const char *brackets, struct exprs list)
{
	buf_addc(p->out, brackets[0]);
	for (uint32_t i = 0; i < list.len; i++) {
		buf_adds(p->out, i ? ", " : "");
		print_formula(p, list.items[i], PREC_OR);
	}
	buf_addc(p->out, brackets[1]);
}

static void print_filter(struct mql_printer *p, const struct expr *e, bool enclosed);

static void print_filters(struct mql_printer *p, struct exprs terms, const char *joint)
{
	for (uint32_t i = 0; i < terms.len; i++) {
		buf_adds(p->out, i ? joint : "");
		print_filter(p, terms.items[i], terms.len > 1);
	}
}

static void print_filter(struct mql_printer *p, const struct expr *e, bool enclosed)
{
	const struct expr *value = e->args.items[1];

	if (expr_is_call(e, "and") || expr_is_call(e, "or")) {
		buf_fill(p->out, '(', enclosed);
		print_filters(p, e->args, expr_is_call(e, "or") ? " OR " : " AND ");
		buf_fill(p->out, ')', enclosed);
		return;
	}
	buf_printf(p->out, "%s%.*s:", str_starts(e->name, "not") ? "!" : "",
		   STR_ARG(e->args.items[0]->name));
	if (value->kind == EXPR_CALL) {
		print_list(p, "[]", value->args);
	} else if (expr_is_call(e, "like") || expr_is_call(e, "notLike")) {
		buf_add_str(p->out, value->string);
		buf_addc(p->out, '*');
	} else {
		print_string(p->out, value->string);
	}
}

static void print_function(struct mql_printer *p, const struct expr *e)
{
	buf_add_str(p->out, e->name);
	if (e->kind == EXPR_CURRIED)
		print_list(p, "()", e->params);
}

static void print_series(struct mql_printer *p, const struct mql_series *series)
{
	print_function(p, series->aggregate);
	buf_adds(p->out, "(`");
	buf_add_str(p->out, series->metric);
	buf_adds(p->out, "`)");
	if (series->filters.len) {
		buf_addc(p->out, '{');
		print_filters(p, series->filters, " AND ");
		buf_addc(p->out, '}');
	}
	if (series->groups.len) {
		buf_adds(p->out, " by ");
		print_list(p, "()", series->groups);
	}
}

static void print_formula(struct mql_printer *p, const struct expr *e, enum precedence least)
{
	const struct operator_syntax *op = operator_for(e);

	if (e->kind == EXPR_FLOAT) {
		print_number(p->out, e->real);
	} else if (e->kind == EXPR_STRING) {
		print_string(p->out, e->string);
	} else if (e->kind == EXPR_COLUMN) {
		buf_add_str(p->out, e->name);
	} else if (e->kind == EXPR_ARGUMENT) {
		print_series(p, p->next++);
	} else if (op && op->precedence >= PREC_ADD) {
		buf_fill(p->out, '(', op->precedence < least);
		print_formula(p, e->args.items[0], op->precedence);
		buf_printf(p->out, " %s ", op->text);
		print_formula(p, e->args.items[1], op->precedence + 1);
		buf_fill(p->out, ')', op->precedence < least);
	} else {
		print_function(p, e);
		print_list(p, "()", e->args);
	}
}

void mql_print(struct buf *out, const struct mql *mql)
{
	print_formula(&(struct mql_printer){ out, mql->series }, mql->formula, PREC_OR);
}
