#include "base/suggest.h"

enum { LONGEST = 80 };

static size_t lesser(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps that turn a into b, ignoring case. */
static size_t edit_distance(struct str a, struct str b)
{
	size_t rows[3][LONGEST + 1];

	for (size_t k = 0; k <= b.len; k++)
		rows[0][k] = k;
	for (size_t i = 1; i <= a.len; i++) {
		size_t *row = rows[i % 3], *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t k = 1; k <= b.len; k++) {
			bool differ = ascii_lower(a.p[i - 1]) != ascii_lower(b.p[k - 1]);

			row[k] = lesser(up[k - 1] + differ, lesser(up[k], row[k - 1]) + 1);
			if (i > 1 && k > 1 && a.p[i - 1] == b.p[k - 2] && a.p[i - 2] == b.p[k - 1])
				row[k] = lesser(row[k], up2[k - 2] + 1);
		}
	}
	return rows[a.len % 3][b.len];
}

void suggest_offer(struct suggest *s, struct str name)
{
	size_t distance;
	bool abbreviates;

	if (!name.len || name.len > LONGEST || !s->word.len || s->word.len > LONGEST ||
	    str_eq(name, s->word))
		return;
	distance = edit_distance(s->word, name);
	abbreviates = s->word.len >= 3 && memmem(name.p, name.len, s->word.p, s->word.len);
	if ((distance <= (s->word.len + 1) / 3 || abbreviates) &&
	    (!s->best.len || distance < s->distance)) {
		s->best = name;
		s->distance = distance;
	}
}

int suggest_hint(const struct suggest *s, struct error *err)
{
	return s->best.len ? error_hint(err, "Did you mean \"%.*s\"?", STR_ARG(s->best)) : -1;
}

int suggest_among(struct str word, const char *const *names, struct error *err)
{
	struct suggest s = { .word = word };

	for (; *names; names++)
		suggest_offer(&s, str_from(*names));
	return suggest_hint(&s, err);
}

void suggest_list(struct buf *out, const char *const *names)
{
	for (size_t i = 0; names[i]; i++)
		buf_printf(out, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
}
