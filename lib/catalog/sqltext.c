#include "catalog/sqltext.h"

#include <strings.h>

static bool is_word_byte(char c)
{
	return ascii_is_word(c) || (unsigned char)c >= 0x80;
}

static bool is_quote(char c)
{
	return c == '\'' || c == '`' || c == '"';
}

static struct str skip_blank(struct str s)
{
	while (s.len) {
		const char *end;

		if ((unsigned char)*s.p <= ' ') {
			s = str_after(s, 1);
		} else if (str_starts(s, "--")) {
			end = memchr(s.p, '\n', s.len);
			s = str_after(s, end ? (size_t)(end - s.p) : s.len);
		} else if (str_starts(s, "/*") && (end = memmem(s.p + 2, s.len - 2, "*/", 2))) {
			s = str_after(s, end + 2 - s.p);
		} else {
			break;
		}
	}
	return s;
}

/* The length of the quoted token that starts s, or 0 if it is never closed. */
static size_t quoted_length(struct str s)
{
	for (size_t i = 1; i < s.len; i++) {
		if (s.p[i] == '\\' || (s.p[i] == *s.p && i + 1 < s.len && s.p[i + 1] == *s.p))
			i++;
		else if (s.p[i] == *s.p)
			return i + 1;
	}
	return 0;
}

bool sql_token(struct str *rest, struct str *token)
{
	struct str s = skip_blank(*rest);
	size_t len = 0;

	if (!s.len)
		return false;
	if (is_quote(*s.p))
		len = quoted_length(s);
	else
		while (len < s.len && is_word_byte(s.p[len]))
			len++;
	*token = (struct str){ s.p, len ? len : 1 };
	*rest = str_after(s, token->len);
	return true;
}

bool sql_is_word(struct str token)
{
	return token.len && is_word_byte(*token.p);
}

bool sql_accept(struct str *rest, const char *tokens)
{
	struct str s = *rest, token;

	while (*tokens) {
		size_t len = strcspn(tokens, " ");

		if (!sql_token(&s, &token) || token.len != len || strncasecmp(token.p, tokens, len))
			return false;
		tokens += len + (tokens[len] == ' ');
	}
	*rest = s;
	return true;
}

static int depth_change(struct str token)
{
	return (*token.p == '(' || *token.p == '[') - (*token.p == ')' || *token.p == ']');
}

bool sql_group(struct str *rest, struct str *inside)
{
	struct str s = *rest, token;
	const char *start;
	int depth = 1;

	if (!sql_accept(&s, "("))
		return false;
	start = s.p;
	while (sql_token(&s, &token)) {
		depth += depth_change(token);
		if (!depth) {
			*inside = str_trim((struct str){ start, token.p - start });
			*rest = s;
			return true;
		}
	}
	return false;
}

/* Take one part of a name.  Unless out is NULL, append it there without its quotes. */
static bool name_part(struct str *rest, char **out)
{
	struct str s = *rest, token;
	bool quoted;

	if (!sql_token(&s, &token))
		return false;
	quoted = token.len > 2 && (*token.p == '`' || *token.p == '"');
	if (!quoted && !sql_is_word(token))
		return false;
	for (size_t i = quoted; out && i < token.len - quoted; i++) {
		i += quoted && (token.p[i] == '\\' || token.p[i] == *token.p);
		*(*out)++ = token.p[i];
	}
	*rest = s;
	return true;
}

static bool dotted_name(struct str *rest, char **out)
{
	struct str s = *rest;

	while (name_part(&s, out)) {
		if (!str_starts(s, ".")) {
			*rest = s;
			return true;
		}
		s = str_after(s, 1);
		if (out)
			*(*out)++ = '.';
	}
	return false;
}

const char *sql_name(struct arena *arena, struct str *rest)
{
	struct str after = *rest;
	char *name, *end;

	if (!dotted_name(&after, NULL))
		return NULL;
	name = end = arena_bytes(arena, rest->len - after.len + 1);
	if (name) {
		dotted_name(rest, &end);
		*end = '\0';
	}
	return name;
}

static bool ends_operand(struct str token, bool after_operand)
{
	static const char *const operators[] = { "AND",	  "OR",	  "NOT",   "IN",   "LIKE",
						 "AS",	  "WHEN", "THEN",  "ELSE", "INTERVAL",
						 "WHERE", "BY",	  "SELECT" };

	if (*token.p == '*')
		return !after_operand;
	if (!sql_is_word(token))
		return is_quote(*token.p) || depth_change(token) < 0;
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (ascii_lower(*token.p) == ascii_lower(*operators[i]) &&
		    str_is_nocase(token, operators[i]))
			return false;
	return true;
}

static bool is_at_stop(struct str s, const char *const *stops)
{
	for (; *stops; stops++)
		if (sql_accept(&s, *stops))
			return true;
	return false;
}

struct str sql_until(struct str *rest, const char *const *stops)
{
	struct str start = skip_blank(*rest), s = start, token;
	bool after_operand = false;
	int depth = 0;

	while (!(after_operand && !depth && is_at_stop(s, stops)) && sql_token(&s, &token)) {
		depth += depth_change(token);
		after_operand = !depth && ends_operand(token, after_operand);
	}
	*rest = s;
	return (struct str){ start.p, start.len - s.len };
}

bool sql_item(struct str *rest, struct str *item)
{
	struct str start = skip_blank(*rest), token;
	int depth = 0;

	*rest = start;
	*item = (struct str){ start.p, 0 };
	while (sql_token(rest, &token) && (depth || *token.p != ',')) {
		depth += depth_change(token);
		item->len = start.len - rest->len;
	}
	return start.len;
}

struct str sql_unwrap(struct str text)
{
	struct str rest = text, inside;

	return sql_group(&rest, &inside) && !skip_blank(rest).len ? inside : str_trim(text);
}

bool sql_is_whole(struct str text)
{
	struct str token;
	int depth = 0;

	while (depth >= 0 && sql_token(&text, &token)) {
		if (token.len == 1 && (is_quote(*token.p) || *token.p == ';'))
			return false;
		depth += depth_change(token);
	}
	return !depth;
}

bool sql_mentions(struct arena *arena, struct str text, const char *name)
{
	struct str token;

	for (;;) {
		const char *found = sql_name(arena, &text);

		if (found && !strcmp(found, name))
			return true;
		if (!found && !sql_token(&text, &token))
			return false;
	}
}
