/*
 * ClickHouse respells what it is given: INTERVAL 1 DAY comes back as toIntervalDay(1).  Most texts
 * are equal token for token.  For the others, the server is asked to spell both its own way.
 */
#include "catalog/sqltext.h"
#include "migrate/planner.h"

/* Whether the text is one name, literal or call, around which parentheses mean nothing. */
static bool is_atom(struct str text)
{
	struct str token, arguments;

	if (!sql_token(&text, &token))
		return true;
	sql_group(&text, &arguments);
	return !sql_token(&text, &token);
}

static void add_function(struct planner *p, struct buf *out, struct str name)
{
	size_t start = out->len;
	const char *proper;

	for (size_t i = 0; i < name.len; i++)
		buf_addc(out, (char)ascii_lower(name.p[i]));
	proper = out->failed ? NULL : map_get(&p->functions, str_after(buf_str(out), start));
	if (proper) {
		out->len = start;
		buf_adds(out, proper);
	}
}

/* Append the tokens, less quotes on names, the database's name, and idle parentheses. */
static void normalize(struct planner *p, struct buf *out, struct str text)
{
	const char *database = p->site->database;
	bool after_callee = false;

	for (struct str token, inside, before = text; sql_token(&text, &token); before = text) {
		struct str rest = text, bare = token;

		if (token.len > 2 && (*token.p == '`' || *token.p == '"'))
			bare = (struct str){ token.p + 1, token.len - 2 };
		if (*token.p == '(' && sql_group(&before, &inside) &&
		    (!inside.len || (!after_callee && is_atom(inside)))) {
			normalize(p, out, inside);
			text = before;
		} else if (str_is(bare, database) && sql_accept(&text, ".")) {
			continue;
		} else if (bare.len < token.len) {
			normalize(p, out, bare);
		} else if (str_is(token, "currentDatabase")) {
			buf_printf(out, "'%s' ", database);
		} else {
			if (sql_is_word(token) && sql_accept(&rest, "("))
				add_function(p, out, token);
			else
				buf_add_str(out, token);
			buf_addc(out, ' ');
		}
		after_callee = sql_is_word(token) || *token.p == ')';
	}
}

bool same_tokens(struct planner *p, struct str a, struct str b)
{
	struct buf x = BUF_INIT, y = BUF_INIT;
	bool same;

	if (str_eq(a, b))
		return true;
	normalize(p, &x, sql_unwrap(a));
	normalize(p, &y, sql_unwrap(b));
	same = str_eq(buf_str(&x), buf_str(&y));
	p->arena->failed |= x.failed || y.failed;
	buf_release(&x);
	buf_release(&y);
	return same;
}

static void read_function_aliases(struct planner *p)
{
	struct ch_rows rows;

	if (p->functions.count ||
	    !inspect_rows(
		    p,
		    "SELECT lower(name), lower(alias_to) FROM system.functions WHERE alias_to != ''",
		    &rows))
		return;
	for (size_t i = 0; i < rows.count; i++)
		map_put(&p->functions, p->arena, str_from(ch_cell(&rows, i, 0)),
			ch_cell(&rows, i, 1));
}

/* respell is SQL that is completed by a string, which holds the prefix and the text, and "))". */
static bool same_respelled(struct planner *p, const char *respell, const char *prefix,
			   const char *wanted, struct str found)
{
	struct str texts[] = { str_from(wanted), sql_unwrap(found) };
	const char *strings[2], **row;

	if (same_tokens(p, texts[0], texts[1]))
		return true;
	if (!texts[0].len || !str_trim(texts[1]).len)
		return false;
	for (size_t i = 0; i < 2; i++)
		strings[i] = quoted_string(
			p, str_from(text(p, "%s%.*s", prefix, STR_ARG(sql_unwrap(texts[i])))));
	read_function_aliases(p);
	row = inspect_try(p, text(p, "SELECT %s%s)) AS a, %s%s)) AS b", respell, strings[0],
				  respell, strings[1]));
	return row && same_tokens(p, str_from(row[0]), str_from(row[1]));
}

#define RESPELL_QUERY "(formatQuerySingleLine("

bool same_expr(struct planner *p, const char *wanted, struct str found)
{
	return same_respelled(p, RESPELL_QUERY, "SELECT ", wanted, found);
}

bool same_ttl(struct planner *p, const char *wanted, struct str found)
{
	return same_respelled(p, RESPELL_QUERY, "ALTER TABLE t MODIFY TTL ", wanted, found);
}

bool same_select(struct planner *p, const char *wanted, struct str found)
{
	return same_respelled(p, RESPELL_QUERY, "", wanted, found);
}

static const char *without_pinned_zone(struct planner *p, struct str type)
{
	struct buf out = BUF_INIT;
	struct str token;

	for (const char *start = type.p;; start = type.p) {
		if (sql_accept(&type, "( " PINNED_ZONE " )") || sql_accept(&type, ", " PINNED_ZONE))
			continue;
		if (!sql_token(&type, &token))
			return text_from(p, &out);
		buf_add(&out, start, type.p - start);
	}
}

bool same_type(struct planner *p, const char *wanted, struct str found)
{
	return str_is(found, wanted) || same_respelled(p, "toTypeName(defaultValueOfTypeName(", "",
						       without_pinned_zone(p, str_from(wanted)),
						       str_from(without_pinned_zone(p, found)));
}

/* The server fills in the parameter that a codec was not given. */
static bool same_stage(struct planner *p, struct str wanted, struct str found)
{
	struct str name, found_name;

	if (!sql_token(&wanted, &name) || !sql_token(&found, &found_name) ||
	    !str_eq(name, found_name))
		return false;
	if (!sql_unwrap(wanted).len && str_is(name, "ZSTD"))
		wanted = STR("1");
	if (!sql_unwrap(wanted).len && str_is(name, "LZ4HC"))
		wanted = STR("0");
	return !sql_unwrap(wanted).len || same_tokens(p, wanted, found);
}

bool same_codec(struct planner *p, const char *wanted, struct str found)
{
	struct str rest = str_from(wanted), a, b;

	while (sql_item(&rest, &a))
		if (!sql_item(&found, &b) || !same_stage(p, a, b))
			return false;
	return !sql_item(&found, &b);
}
