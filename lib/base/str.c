#include "base/str.h"

int str_cmp(struct str a, struct str b)
{
	size_t n = a.len < b.len ? a.len : b.len;
	int order = n ? memcmp(a.p, b.p, n) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_is_nocase(struct str a, const char *b)
{
	for (size_t i = 0; i < a.len; i++)
		if (!b[i] || ascii_lower(a.p[i]) != ascii_lower(b[i]))
			return false;
	return !b[a.len];
}

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

struct str str_trim(struct str s)
{
	while (s.len && is_space(s.p[0]))
		s = str_after(s, 1);
	while (s.len && is_space(s.p[s.len - 1]))
		s.len--;
	return s;
}

struct str str_skip_bom(struct str s)
{
	return str_starts(s, "\xef\xbb\xbf") ? str_after(s, 3) : s;
}

bool str_split(struct str *rest, char sep, struct str *part)
{
	const char *at;

	if (!rest->len)
		return false;
	at = memchr(rest->p, sep, rest->len);
	*part = (struct str){ rest->p, at ? (size_t)(at - rest->p) : rest->len };
	*rest = str_after(*rest, part->len + (at != NULL));
	return true;
}

bool str_is_name(struct str s)
{
	for (size_t i = 0; i < s.len; i++)
		if (!ascii_is_word(s.p[i]))
			return false;
	return s.len && !ascii_is_digit(*s.p);
}
