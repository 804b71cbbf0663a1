#include "run/cell.h"

#include "base/number.h"
#include "base/utf8.h"
#include "base/word.h"

enum { MAX_SHAPE_DEPTH = 128 };

enum form { FORM_OTHER, FORM_EXACT, FORM_FLOAT, FORM_DATE, FORM_TIME, FORM_LIST, FORM_MAP };

struct cell_shape {
	enum form form;
	struct cell_shape *items; /* of a list or map; they repeat, so an array needs only one */
	size_t count;
};

/* Take the next of a type's arguments: all before a comma outside brackets and quotes. */
static struct str next_argument(struct str *rest)
{
	struct str argument = { rest->p, 0 };
	int depth = 0;
	char quote = 0;

	for (; argument.len < rest->len; argument.len++) {
		char c = rest->p[argument.len];

		if (quote && c == '\\' && argument.len + 1 < rest->len)
			argument.len++;
		else if (c == quote)
			quote = 0;
		else if (!quote && (c == '\'' || c == '`'))
			quote = c;
		else if (!quote && c == ',' && !depth)
			break;
		else if (!quote)
			depth += (c == '(') - (c == ')');
	}
	*rest = str_after(*rest, argument.len + (argument.len < rest->len));
	return str_trim(argument);
}

/* Split "label Name(arguments)", where only a tuple's element has a label. */
static struct str split_type(struct str type, struct str *arguments)
{
	size_t start = 0, at = 0;
	bool quoted = false;

	for (; at < type.len && (quoted || type.p[at] != '('); at++)
		if (type.p[at] == '`')
			quoted = !quoted;
		else if (type.p[at] == ' ')
			start = at + 1;
	*arguments =
		at + 2 <= type.len ? (struct str){ type.p + at + 1, type.len - at - 2 } : STR("");
	return (struct str){ type.p + start, at - start };
}

static enum form form_named(struct str name)
{
	static const struct {
		const char *prefix;
		enum form form;
	} forms[] = {
		{ "Int", FORM_EXACT },	 { "UInt", FORM_EXACT },   { "Decimal", FORM_EXACT },
		{ "Float", FORM_FLOAT }, { "BFloat", FORM_FLOAT }, { "DateTime", FORM_TIME },
		{ "Date", FORM_DATE },	 { "Array", FORM_LIST },   { "Tuple", FORM_LIST },
		{ "Map", FORM_MAP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (str_starts(name, forms[i].prefix))
			return forms[i].form;
	return FORM_OTHER;
}

static bool fill_shape(struct arena *arena, struct cell_shape *shape, struct str type, int depth)
{
	struct str arguments, name = split_type(type, &arguments);
	bool aggregate = str_is(name, "SimpleAggregateFunction");

	if (depth > MAX_SHAPE_DEPTH)
		return true;
	if (aggregate)
		next_argument(&arguments);
	if (aggregate || str_is(name, "Nullable") || str_is(name, "LowCardinality"))
		return fill_shape(arena, shape, next_argument(&arguments), depth + 1);
	shape->form = form_named(name);
	if (shape->form < FORM_LIST)
		return true;
	do {
		struct cell_shape *item = ARENA_PUSH(arena, shape->items, shape->count);

		if (!item || !fill_shape(arena, item, next_argument(&arguments), depth + 1))
			return false;
	} while (arguments.len);
	return true;
}

const struct cell_shape *cell_shape_parse(struct arena *arena, struct str type)
{
	struct cell_shape *shape = ARENA_NEW(arena, struct cell_shape);

	return shape && fill_shape(arena, shape, type, 0) ? shape : NULL;
}

enum cell_kind cell_shape_kind(const struct cell_shape *shape)
{
	switch (shape->form) {
	case FORM_EXACT:
	case FORM_FLOAT:
		return CELL_NUMBER;
	case FORM_DATE:
		return CELL_DATE;
	case FORM_TIME:
		return CELL_TIME;
	default:
		return CELL_OTHER;
	}
}

/* ClickHouse and cell_add() write \u only for characters that need no surrogates. */
static size_t add_unescaped(struct buf *out, struct str escape)
{
	static const char letters[] = "bfnrt", bytes[] = "\b\f\n\r\t";
	const char *named = memchr(letters, escape.p[1], sizeof(letters) - 1);
	uint32_t code = 0;
	char encoded[4];

	if (escape.p[1] != 'u' || escape.len < 6) {
		buf_add(out, named ? &bytes[named - letters] : &escape.p[1], 1);
		return 2;
	}
	for (int i = 2; i < 6; i++)
		code = code << 4 | (ascii_hex(escape.p[i]) & 15);
	buf_add(out, encoded, utf8_encode(encoded, code));
	return 6;
}

struct str cell_text(struct str cell, struct buf *scratch)
{
	struct str rest;
	const char *escape;

	if (!cell_is_string(cell))
		return cell;
	rest = (struct str){ cell.p + 1, cell.len - 2 };
	escape = memchr(rest.p, '\\', rest.len);
	if (!escape)
		return rest;
	scratch->len = 0;
	for (; escape; escape = memchr(rest.p, '\\', rest.len)) {
		buf_add(scratch, rest.p, (size_t)(escape - rest.p));
		rest = str_after(rest, (size_t)(escape - rest.p));
		rest = str_after(rest, add_unescaped(scratch, rest));
	}
	buf_add_str(scratch, rest);
	return buf_str(scratch);
}

/* The end of the string at p, or NULL. */
static inline const char *string_end(const char *p, bool *ascii)
{
	*ascii = true;
	for (p = cell_find_special(p + 1, '"'); *p != '"'; p = cell_find_special(p + 1, '"')) {
		p += *p == '\\';
		if (*p == '\n')
			return NULL;
		*ascii &= !(*p & 0x80);
	}
	return p + 1;
}

static void add_raw_bytes(struct buf *out, struct str string)
{
	struct buf scratch = BUF_INIT;
	struct str bytes = cell_text(string, &scratch);

	buf_adds(out, "\"RAW_BYTESTRING__");
	buf_add_hex(out, bytes.p, bytes.len);
	buf_addc(out, '"');
	out->failed |= scratch.failed;
	buf_release(&scratch);
}

/* The controls above ASCII all start with one of two bytes, and their printable form is JSON's. */
static void add_unicode(struct buf *out, struct str string)
{
	size_t done = 0;

	for (size_t i = 0; i < string.len; i++) {
		unsigned char lead = (unsigned char)string.p[i];
		size_t len = lead == 0xc2 ? 2 : 3;

		if (lead != 0xc2 && lead != 0xe2)
			continue;
		buf_add(out, string.p + done, i - done);
		utf8_add_printable(out, (struct str){ string.p + i, len });
		done = i + len;
	}
	buf_add_str(out, str_after(string, done));
}

static const char *add_string(struct buf *out, const char *p)
{
	bool ascii;
	const char *end = string_end(p, &ascii);
	struct str string = { p, end ? (size_t)(end - p) : 0 };

	if (ascii)
		buf_add_str(out, string);
	else if (utf8_is_valid(string))
		add_unicode(out, string);
	else
		add_raw_bytes(out, string);
	return end;
}

/* A number, true, false or null. */
static inline struct str word_at(const char *p)
{
	static const bool ends[256] = { [','] = 1, [']'] = 1, ['}'] = 1, [':'] = 1,
					['['] = 1, ['{'] = 1, ['"'] = 1, ['\n'] = 1 };
	struct str word = { p, 0 };

	while (!ends[(unsigned char)p[word.len]])
		word.len++;
	return word;
}

static const char *add_any(struct buf *out, const char *p)
{
	size_t depth = 0;

	do {
		struct str word = word_at(p);

		if (word.len) {
			buf_add_str(out, word);
			p += word.len;
		} else if (*p == '"') {
			p = add_string(out, p);
		} else if (*p == '[' || *p == '{' || (depth && *p != '\n')) {
			depth += *p == '[' || *p == '{';
			depth -= *p == ']' || *p == '}';
			buf_addc(out, *p++);
		} else {
			return NULL;
		}
	} while (p && depth);
	return p;
}

static inline const char *pass_digits(const char *p)
{
	unsigned count;

	while ((count = word_count_digits(word_load(p))) == 8)
		p += 8;
	return p + count;
}

/* The end of a number with a point, if Python too would write it with no exponent; or NULL. */
static const char *pass_fraction(const char *p)
{
	const char *digits = p + (*p == '-'), *point = pass_digits(digits), *end;

	if (*point != '.' || !memcmp(digits, "0.0000", 6))
		return NULL;
	end = pass_digits(point + 1);
	return *end == 'e' ? NULL : end;
}

/* From 0.000012 and 1.2e-7 to 1.2e-05 and 1.2e-07.  False if the number has neither form. */
static bool add_tiny(struct buf *out, struct str word)
{
	struct str digits = str_after(word, *word.p == '-');
	const char *e = memmem(word.p, word.len, "e-", 2);
	uint64_t exponent = 1;

	if (e) {
		if (!parse_u64(str_after(word, (size_t)(e + 2 - word.p)), &exponent) ||
		    exponent < 5)
			return false;
		buf_add(out, word.p, (size_t)(e - word.p));
	} else if (str_starts(digits, "0.0000") && !str_ends(digits, "0")) {
		for (digits = str_after(digits, 2); *digits.p == '0'; digits = str_after(digits, 1))
			exponent++;
		buf_add(out, "-", *word.p == '-');
		buf_addc(out, *digits.p);
		buf_add(out, ".", digits.len > 1);
		buf_add_str(out, str_after(digits, 1));
	} else {
		return false;
	}
	buf_adds(out, exponent < 10 ? "e-0" : "e-");
	buf_add_u64(out, exponent);
	return true;
}

/* ClickHouse has the shortest digits already; only 399, 0.00001 and 1e21 need a new spelling. */
static const char *add_float(struct buf *out, const char *p)
{
	enum { MOST_WHOLE_DIGITS = 16 };
	struct str word = word_at(p), digits = str_after(word, *p == '-');
	const char *end = p + word.len;
	double value;

	if (digits.len && digits.len <= MOST_WHOLE_DIGITS && pass_digits(digits.p) == end) {
		buf_add_str(out, word);
		buf_adds(out, ".0");
	} else if (pass_fraction(p) == end) {
		buf_add_str(out, word);
	} else if (!add_tiny(out, word)) {
		if (!parse_double(word, &value))
			return NULL;
		buf_add_double(out, value);
	}
	return end;
}

static const char *add_not_finite(struct buf *out, const char *p)
{
	bool ascii;
	const char *end = string_end(p, &ascii);

	if (end)
		buf_adds(out, end[-2] == 'n' ? "NaN" : p[1] == '-' ? "-Infinity" : "Infinity");
	return end;
}

/* A column's own time has six digits of fraction or none; a nested one keeps ClickHouse's. */
static const char *add_time(struct buf *out, const char *p, bool nested)
{
	enum { DATE = sizeof("\"2026-01-01") - 1, SECONDS = DATE + sizeof("T00:00:00") - 1 };
	char fraction[] = ".000000";
	bool ascii;
	const char *end = string_end(p, &ascii);
	size_t len = end ? (size_t)(end - p) : 0;

	if (len == DATE + 1 && !nested) {
		buf_add(out, p, DATE);
		buf_adds(out, "T00:00:00+00:00\"");
	} else if (len < SECONDS + 2) {
		buf_add(out, p, len);
	} else if (nested) {
		buf_add(out, p, DATE);
		buf_addc(out, ' ');
		buf_add(out, p + DATE + 1, len - DATE - 3);
		buf_addc(out, '"');
	} else {
		buf_add(out, p, SECONDS);
		for (size_t i = 0; i < len - SECONDS - 2 && fraction[i]; i++)
			fraction[i] = p[SECONDS + i];
		if (memcmp(fraction, ".000000", 7) != 0)
			buf_add(out, fraction, 7);
		buf_adds(out, "+00:00\"");
	}
	return end;
}

static const char *add_value(struct buf *out, const struct cell_shape *shape, const char *p,
			     bool nested);

/* An array, a tuple, or a map, whose keys are strings whatever their type. */
static const char *add_items(struct buf *out, const struct cell_shape *shape, const char *p)
{
	buf_addc(out, *p++);
	for (size_t i = 0; *p != ']' && *p != '}'; i = i + 1 < shape->count ? i + 1 : 0) {
		const struct cell_shape *item = &shape->items[i];
		bool key = shape->form == FORM_MAP && !i;

		p = key && item->form != FORM_TIME ? add_any(out, p)
						   : add_value(out, item, p, true);
		if (!p)
			return NULL;
		if (*p == ',' || *p == ':')
			buf_addc(out, *p++);
	}
	buf_addc(out, *p);
	return p + 1;
}

static const char *add_value(struct buf *out, const struct cell_shape *shape, const char *p,
			     bool nested)
{
	if (shape->form == FORM_FLOAT && *p != 'n')
		return *p == '"' ? add_not_finite(out, p) : add_float(out, p);
	if (*p == '"' && (shape->form == FORM_DATE || shape->form == FORM_TIME))
		return add_time(out, p, nested);
	if (*p == '"')
		return add_string(out, p);
	if (shape->form >= FORM_LIST && (*p == '[' || *p == '{'))
		return add_items(out, shape, p);
	return add_any(out, p);
}

const char *cell_add(struct buf *out, const struct cell_shape *shape, const char *p)
{
	return add_value(out, shape, p, false);
}

const char *cell_pass(const struct cell_shape *shape, const char *p)
{
	const char *end;

	switch (shape->form) {
	case FORM_OTHER:
		return *p == '"' && *(end = cell_find_special(p + 1, '"')) == '"' ? end + 1 : NULL;
	case FORM_EXACT:
		end = pass_digits(p);
		return end > p && *end != '.' ? end : NULL;
	case FORM_FLOAT:
		return pass_fraction(p);
	default:
		return NULL;
	}
}
