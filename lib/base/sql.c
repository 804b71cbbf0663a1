#include "base/sql.h"

#include "base/utf8.h"

/* What ClickHouse may take for something other than a name where an expression starts. */
static const char *const reserved[] = {
	"all",	    "and",    "any",	  "array",    "as",    "between", "by",
	"case",	    "cube",   "distinct", "else",     "end",   "exists",  "false",
	"final",    "format", "from",	  "global",   "group", "having",  "ilike",
	"in",	    "inf",    "infinity", "interval", "is",    "join",	  "like",
	"limit",    "nan",    "not",	  "null",     "on",    "or",	  "order",
	"prewhere", "rollup", "select",	  "settings", "table", "then",	  "top",
	"true",	    "union",  "using",	  "values",   "when",  "where",	  "with",
};

/* The result is always printable UTF-8, so it passes unharmed through JSON and terminals. */
static void add_quoted(struct buf *out, char quote, const char *text, size_t len)
{
	size_t copied = 0;
	uint32_t code;

	buf_addc(out, quote);
	for (size_t i = 0; i < len;) {
		unsigned char c = text[i];
		size_t width =
			c < 0x80 ? c >= ' ' && c != 0x7f : utf8_decode(text + i, text + len, &code);

		if (width && text[i] != quote && c != '\\') {
			i += width;
			continue;
		}
		buf_add(out, text + copied, i - copied);
		buf_addc(out, '\\');
		if (width)
			buf_addc(out, (char)c);
		else if (c == '\n')
			buf_addc(out, 'n');
		else
			buf_printf(out, "x%02X", c);
		copied = ++i;
	}
	if (copied < len)
		buf_add(out, text + copied, len - copied);
	buf_addc(out, quote);
}

void sql_add_bytes(struct buf *out, const char *data, size_t len)
{
	add_quoted(out, '\'', data, len);
}

void sql_add_string(struct buf *out, const char *text)
{
	sql_add_bytes(out, text, strlen(text));
}

void sql_add_name(struct buf *out, const char *name, size_t len)
{
	add_quoted(out, '`', name, len);
}

void sql_add_identifier(struct buf *out, const char *name)
{
	sql_add_name(out, name, strlen(name));
}

static bool is_plain(struct str name)
{
	if (!str_is_name(name))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (reserved[i][0] == ascii_lower(name.p[0]) && str_is_nocase(name, reserved[i]))
			return false;
	return true;
}

void sql_add_tidy_name(struct buf *out, const char *name, size_t len)
{
	if (is_plain((struct str){ name, len }))
		buf_add(out, name, len);
	else
		sql_add_name(out, name, len);
}
