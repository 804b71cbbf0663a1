#include "lang/split.h"

#include <strings.h>

#include "lang/literal.h"
#include "lang/sql.h"

/* The longest thing that must be seen whole to be told apart: a character, or "--1". */
enum { LOOKAHEAD = 3 };

/* The length of the comment at p, or 0; all the rest if it has not ended there. */
static size_t whole_comment(const char *p, const char *end)
{
	size_t len = comment_length(p, end);

	return !len && end - p >= 2 && !memcmp(p, "/*", 2) ? (size_t)(end - p) : len;
}

size_t split_gap(struct str text, bool ended, bool *undecided)
{
	const char *p = text.p, *end = p + text.len;
	size_t len;

	for (;; p += len) {
		struct str rest = { p, (size_t)(end - p) };

		len = *(rest.len ? p : "") == ';' ? 1 : space_length(p, end);
		if (len || (len = rest.len - str_skip_bom(rest).len))
			continue;
		*undecided = !ended && (rest.len < LOOKAHEAD || whole_comment(p, end) == rest.len);
		if (*undecided || !(len = comment_length(p, end)))
			return (size_t)(p - text.p);
	}
}

/*
 * A JSON object ends at its closing brace.  A broken one ends before the next line that starts
 * another, so that it does not take the good ones with it.
 */
static size_t split_json(struct splitter *sp, struct str text)
{
	const char *p = text.p + sp->scanned, *end = text.p + text.len;

	for (const char *next; p < end; p = next) {
		next = p + 1;
		if (*p == '"') {
			const char *close = literal_end(p, end);
			const char *newline = memchr(p, '\n', (size_t)((close ? close : end) - p));

			if (!(next = newline ? newline : close))
				break;
		} else if (*p == '\n') {
			if (next == end)
				break;
			if (*next == '{')
				return (size_t)(p - text.p);
		} else if (*p == '{') {
			sp->depth++;
		} else if (*p == '}' && !--sp->depth) {
			return (size_t)(next - text.p);
		}
	}
	sp->scanned = (size_t)(p - text.p);
	return 0;
}

/* Where a key in brackets ends: it may hold quotes and ";".  NULL if that is not known yet. */
static const char *key_end(const char *open, const char *end)
{
	const char *p = open + 1;

	if (p < end && *p == '\'')
		return p;
	while (p < end && *p != ']' && *p != '[' && *p != '\n')
		p++;
	return p == end ? NULL : *p == ']' ? p : open + 1;
}

/* Where the piece of a query at p ends, or NULL if that is not known yet. */
static const char *piece_end(struct splitter *sp, const char *p, const char *end)
{
	bool is_mql = sp->language == LANGUAGE_MQL, in_filter = is_mql && sp->depth;
	size_t len;

	if ((*p == '"' && sp->language != LANGUAGE_SNQL) || (*p == '\'' && !is_mql) ||
	    (*p == '`' && !in_filter))
		return literal_end(p, end);
	if (!is_mql && *p == '[' && char_is(p[-1], CHARS_COLUMN))
		return key_end(p, end);
	sp->depth += (*p == '{') - (*p == '}' && sp->depth);
	if (in_filter || (*p != '-' && *p != '/' && *p != '#'))
		return p + 1;
	len = whole_comment(p, end);
	if (p + len == end || (end - p < LOOKAHEAD && !memchr(p, ';', (size_t)(end - p))))
		return NULL;
	return p + (len ? len : 1);
}

/* A query ends at ";", and SnQL also before a line that starts another. */
static size_t split_query(struct splitter *sp, struct str text, bool ended)
{
	static const char start[] = "\nmatch ";
	const char *p = text.p + (sp->scanned ? sp->scanned : 1), *end = text.p + text.len, *next;
	bool is_mql = sp->language == LANGUAGE_MQL;

	if (!is_mql)
		sp->language = sql_starts(text) ? LANGUAGE_SQL : LANGUAGE_SNQL;
	for (; p < end; p = next) {
		struct str rest = { p, (size_t)(end - p) };

		/* In an MQL filter, a bare value may hold ";". */
		if (*p == ';' && is_mql && sp->depth && rest.len == 1 && !ended)
			break;
		if (*p == ';' && (!is_mql || !sp->depth || space_length(p + 1, end)))
			return (size_t)(p - text.p);
		if (*p == '\n' && sp->language == LANGUAGE_SNQL && !sp->depth) {
			if (rest.len >= strlen(start) && !strncasecmp(p, start, strlen(start)))
				return (size_t)(p - text.p);
			if (!ended && rest.len < strlen(start) && !strncasecmp(p, start, rest.len))
				break;
		}
		if (!(next = piece_end(sp, p, end)))
			break;
	}
	sp->scanned = (size_t)(p - text.p);
	return 0;
}

size_t split_item(struct splitter *sp, struct str text, bool ended)
{
	size_t len = *text.p == '{' ? split_json(sp, text) : split_query(sp, text, ended);

	return !len && ended ? text.len : len;
}
