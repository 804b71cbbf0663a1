#include "stream/values.h"

/* A log may start with a banner, or in the middle of a line, but not with more than this. */
enum { MOST_OTHER_TEXT = 64 << 10 };

enum layout values_layout(struct str start)
{
	struct str text = str_skip_bom(start), line, next;
	const char *end = text.p + text.len;

	text = str_trim(text);
	next = str_trim(str_after(text, text.len ? 1 : 0));
	if (!next.len)
		return LAYOUT_UNKNOWN;
	if (*text.p == '{')
		return memchr(text.p, '\n', (size_t)(next.p - text.p)) ? LAYOUT_VALUES
								       : LAYOUT_LINES;
	if (*text.p == '[' && (*next.p == '{' || *next.p == ']'))
		return LAYOUT_VALUES;
	while (str_split(&text, '\n', &line))
		if (str_starts(str_trim(line), "{\""))
			return LAYOUT_LINES;
	return end - start.p > MOST_OTHER_TEXT ? LAYOUT_OTHER : LAYOUT_UNKNOWN;
}

const char *values_find_end(struct values *v, const char *p, const char *end)
{
	for (; p < end; p++) {
		if (v->escaped) {
			v->escaped = false;
		} else if (v->in_string) {
			/* No string spans lines, so a lost quote spoils only its own value. */
			v->in_string = *p != '"' && *p != '\n';
			v->escaped = *p == '\\';
		} else if (!v->depth && (*p == '\n' || *p == ',' || *p == '[' || *p == ']')) {
			return p;
		} else if (*p == '"') {
			v->in_string = true;
		} else if (*p == '{' || *p == '[') {
			v->depth++;
		} else if ((*p == '}' || *p == ']') && v->depth) {
			v->depth--;
		}
	}
	return NULL;
}
