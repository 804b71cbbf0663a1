#include "catalog/template.h"

#include "base/number.h"
#include "catalog/sqltext.h"

struct expansion {
	const struct node *at, *let;
	struct buf out;
	struct error *err;
};

static int expand(struct expansion *x, struct str text, const uint64_t *n);

static bool read_range(struct str *text, uint64_t *first, uint64_t *last)
{
	struct str token;

	return sql_token(text, &token) && parse_u64(token, first) && sql_accept(text, ". .") &&
	       sql_token(text, &token) && parse_u64(token, last) && sql_accept(text, ",");
}

static int expand_each(struct expansion *x, struct str *rest)
{
	struct str body;
	uint64_t first, last;

	if (!sql_group(rest, &body) || !read_range(&body, &first, &last) || last < first)
		return node_error(x->at, x->err, "expected $each(FIRST..LAST, TEXT)");
	if (last - first >= TEMPLATE_MAX_COPIES)
		return node_error(x->at, x->err, "$each makes at most %d copies",
				  TEMPLATE_MAX_COPIES);
	for (uint64_t i = 0; i <= last - first; i++) {
		buf_adds(&x->out, i ? ", " : "");
		if (expand(x, str_trim(body), &(uint64_t){ first + i }) < 0)
			return -1;
	}
	return 0;
}

static int expand_variable(struct expansion *x, struct str *rest, const uint64_t *n)
{
	struct str name;

	if (!sql_accept(rest, "{") || !sql_token(rest, &name) || !sql_accept(rest, "}"))
		return node_error(x->at, x->err, "expected ${NAME}%s", n ? "" : " or $each(...)");
	if (n && str_is(name, "n")) {
		buf_add_u64(&x->out, *n);
		return 0;
	}
	NODE_EACH (value, x->let) {
		if (value->text && str_is(name, value->key)) {
			buf_adds(&x->out, value->text);
			return 0;
		}
	}
	return node_error(x->at, x->err, "\"let\" gives no value for \"%.*s\"", STR_ARG(name));
}

/* n is the counter inside $each, and NULL outside. */
static int expand(struct expansion *x, struct str text, const uint64_t *n)
{
	struct str token;

	for (const char *end = text.p; sql_token(&text, &token); end = text.p) {
		struct str gap = { end, token.p - end };

		if (*token.p == ';' &&
		    !sql_token(&(struct str){ text.p, text.len }, &(struct str){ 0 }))
			break;
		buf_add_str(&x->out, str_trim(gap).len ? STR(" ") : gap);
		if (*token.p != '$')
			buf_add_str(&x->out, token);
		else if (!n && sql_accept(&text, "each") ? expand_each(x, &text)
							 : expand_variable(x, &text, n))
			return -1;
	}
	return 0;
}

const char *template_expand(struct arena *arena, const struct node *scalar, const struct node *let,
			    struct error *err)
{
	struct expansion x = { .at = scalar, .let = let, .err = err };
	const char *text = NULL;

	if (node_expect(scalar, NODE_SCALAR, err) < 0)
		return NULL;
	if (expand(&x, str_trim(str_from(scalar->text)), NULL) == 0 &&
	    buf_check(&x.out, err) == 0) {
		if (!sql_is_whole(buf_str(&x.out)))
			node_error(scalar, err,
				   "unpaired bracket or quote, or a semicolon, in \"%.80s\"",
				   buf_cstr(&x.out));
		else if (!(text = arena_cstr(arena, buf_str(&x.out))))
			error_oom(err);
	}
	buf_release(&x.out);
	return text;
}
