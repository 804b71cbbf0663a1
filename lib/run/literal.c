#include "run/literal.h"

#include "run/cell.h"

enum { MAX_DEPTH = 1000 };

const char *literal_requote(char *p)
{
	char *end = *p == '\'' ? (char *)cell_find_special(p + 1, '\'') : NULL;

	if (!end || *end != '\'')
		return NULL;
	*p = *end = '"';
	return end + 1;
}

static void add_byte(struct buf *out, char c)
{
	if (c == '"' || c == '\\')
		buf_addc(out, '\\');
	if ((unsigned char)c < ' ')
		buf_printf(out, "\\u%04X", c);
	else
		buf_addc(out, c);
}

static const char *add_string(struct buf *out, const char *p)
{
	buf_addc(out, '"');
	for (p++;; p++) {
		const char *start = p;

		for (p = cell_find_special(p, '\''); *p & 0x80;)
			p = p[1] & 0x80 ? p + 1 : cell_find_special(p + 1, '\'');
		buf_add(out, start, (size_t)(p - start));
		if (*p == '\'')
			break;
		if (*p == '\n' || (*p == '\\' && p[1] == '\n'))
			return NULL;
		if (*p != '\\')
			add_byte(out, *p);
		else if (*++p && strchr("bfnrt", *p))
			buf_add(out, p - 1, 2);
		else
			add_byte(out, *p == '0' ? '\0' : *p);
	}
	buf_addc(out, '"');
	return p + 1;
}

static void add_quoted(struct buf *out, const char *p, const char *end)
{
	buf_addc(out, '"');
	while (p < end)
		add_byte(out, *p++);
	buf_addc(out, '"');
}

static const char *add_word(struct buf *out, const char *p)
{
	struct str word = { p, 0 };

	while (ascii_is_word(p[word.len]) || (p[word.len] && strchr(".+-", p[word.len])))
		word.len++;
	if (str_is(word, "NULL"))
		buf_adds(out, "null");
	else if (str_ends(word, "nan") || str_ends(word, "inf"))
		add_quoted(out, p, p + word.len);
	else
		buf_add_str(out, word);
	return word.len ? p + word.len : NULL;
}

static const char *add_value(struct buf *out, const char *p, int depth);

/* A key that is no string becomes one. */
static const char *add_key(struct buf *out, const char *p, int depth)
{
	size_t before = out->len;
	const char *end = add_value(out, p, depth);

	if (!end || *end != ':')
		return NULL;
	if (*p != '\'') {
		out->len = before;
		add_quoted(out, p, end);
	}
	buf_addc(out, ':');
	return end + 1;
}

static const char *add_items(struct buf *out, const char *p, char closer, int depth)
{
	buf_addc(out, closer == '}' ? '{' : '[');
	for (bool first = true; *p != closer; first = false) {
		if (!first && *p++ != ',')
			return NULL;
		if (!first)
			buf_addc(out, ',');
		if ((closer == '}' && !(p = add_key(out, p, depth))) ||
		    !(p = add_value(out, p, depth)))
			return NULL;
	}
	buf_addc(out, closer == '}' ? '}' : ']');
	return p + 1;
}

static const char *add_value(struct buf *out, const char *p, int depth)
{
	int closer = *p == '[' ? ']' : *p == '(' ? ')' : *p == '{' ? '}' : 0;

	if (closer)
		return depth < MAX_DEPTH ? add_items(out, p + 1, (char)closer, depth + 1) : NULL;
	return *p == '\'' ? add_string(out, p) : add_word(out, p);
}

const char *literal_add_json(struct buf *out, const char *p)
{
	return add_value(out, p, 0);
}

bool literal_is_unclear(const char *type)
{
	return strstr(type, "JSON") || strstr(type, "Dynamic") || strstr(type, "Object");
}
