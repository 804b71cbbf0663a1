#include "ingest/text.h"

#include <float.h>
#include <math.h>

#include "base/json_write.h"
#include "base/number.h"
#include "base/utf8.h"

static bool is_python(const struct ingest *in)
{
	return !in->dialect->strict;
}

/* As buf_add_str(); see vector_put_short(). */
ALWAYS_INLINE void add_short(struct ingest *in, struct str s)
{
	char *to;

	if (s.len <= VECTOR_SHORT && is_roomy(in, s.p) &&
	    (to = buf_reserve(&in->text, VECTOR_SHORT))) {
		in->text.len += s.len;
		memcpy(to, s.p, VECTOR_SHORT);
	} else {
		buf_add_str(&in->text, s);
	}
}

/* Whether a number with one digit fewer, and this much added to the rest, is the same double. */
static bool shorter_reads_same(const struct value *v, uint64_t carry, double x)
{
	struct value shorter = *v;

	shorter.digits = v->digits / 10 + carry;
	shorter.scale--;
	return value_double(&shorter) == x;
}

/* Whether no fewer digits give the same double, and no others of as many are nearer to it. */
static bool is_best_of_long(const struct value *v)
{
	double x = value_double(v);
	int exponent;
	__int128 mantissa = (int64_t)ldexp(frexp(fabs(x), &exponent), DBL_MANT_DIG), unit, error;

	if (exponent >= DBL_MANT_DIG || shorter_reads_same(v, 0, x) || shorter_reads_same(v, 1, x))
		return false;
	unit = (__int128)1 << (DBL_MANT_DIG - exponent);
	error = v->digits * unit - mantissa * (int64_t)exact_powers_of_ten[v->scale];
	return -unit < 2 * error && 2 * error < unit;
}

/*
 * Whether printing a fraction anew would give the text that was sent, as it mostly would.  Up to
 * 15 digits are always the best spelling, unless they end in a spare zero.
 */
static bool is_spelled_shortest(const struct value *v)
{
	if (v->type != VALUE_FLOAT || v->scale == NO_SCALE ||
	    (v->scale > 1 && v->digits % 10 == 0) ||
	    str_starts(str_after(v->text, *v->text.p == '-'), "0.0000"))
		return false;
	return v->digits < UINT64_C(1000000000000000) || is_best_of_long(v);
}

/* Rust differs from Python in keeping 0.00001 as it is, and in writing 1e-6 for 1e-06. */
static void add_rust_double(struct buf *out, double x)
{
	struct decimal d = decimal_from_double(x);

	if (d.point >= -3)
		buf_add_double(out, x);
	else if (d.point == -4)
		buf_printf(out, "%s0.0000%s", x < 0 ? "-" : "", d.digits);
	else
		buf_printf(out, "%s%c%s%se%d", x < 0 ? "-" : "", d.digits[0],
			   d.count > 1 ? "." : "", d.digits + 1, d.point - 1);
}

/* Python's integers have no limit and no negative zero; Rust reads such ones as doubles. */
static __attribute__((noinline)) void add_number(struct ingest *in, const struct value *v)
{
	bool minus_zero = v->type == VALUE_NEGATIVE && !v->digits;

	if (minus_zero)
		buf_adds(&in->text, is_python(in) ? "0" : "-0.0");
	else if (value_is(v, IS_INT) || is_spelled_shortest(v) ||
		 (v->type == VALUE_HUGE && is_python(in)))
		add_short(in, v->text);
	else if (is_python(in))
		buf_add_double(&in->text, value_double(v));
	else
		add_rust_double(&in->text, value_double(v));
}

static __attribute__((noinline)) void add_ascii_string(struct buf *out, struct str s)
{
	struct buf quoted = BUF_INIT;
	uint32_t code;

	json_quote(&quoted, s);
	out->failed |= quoted.failed;
	for (size_t i = 0; i < quoted.len && !out->failed;) {
		i += utf8_decode(quoted.data + i, quoted.data + quoted.len, &code);
		if (code < 0x7f)
			buf_addc(out, (char)code);
		else if (code < 0x10000)
			buf_printf(out, "\\u%04x", code);
		else
			buf_printf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10),
				   0xdc00 + (code & 0x3ff));
	}
	buf_release(&quoted);
}

ALWAYS_INLINE void add_string(struct ingest *in, struct str s)
{
	struct str payload = in->message->payload;

	if (is_python(in))
		add_ascii_string(&in->text, s);
	else if ((uintptr_t)s.p - (uintptr_t)payload.p < payload.len) /* so it had no escape */
		add_short(in, (struct str){ s.p - 1, s.len + 2 });
	else
		json_quote(&in->text, s);
}

ALWAYS_INLINE void add_sign(struct ingest *in, char sign)
{
	buf_addc(&in->text, sign);
	if (is_python(in))
		buf_addc(&in->text, ' ');
}

static void add_array(struct ingest *in, struct value *v);

static void add_object(struct ingest *in, struct value *v)
{
	bool keeps_order = is_python(in) && first_distinct(in, v);

	text_add_object(in, keeps_order ? pairs_of(in, v, 0) : pairs_sorted(in, v));
}

ALWAYS_INLINE void add_json(struct ingest *in, struct value *v)
{
	if (v->type == VALUE_STRING)
		add_string(in, v->text);
	else if (value_is(v, IS_NOTHING | IS_BOOL | IS_UINT))
		add_short(in, v->text);
	else if (value_is(v, IS_NUMBER))
		add_number(in, v);
	else if (v->type == VALUE_OBJECT)
		add_object(in, v);
	else
		add_array(in, v);
}

static void add_array(struct ingest *in, struct value *v)
{
	buf_addc(&in->text, '[');
	EACH (item, in, v) {
		add_json(in, item);
		if (item->next)
			add_sign(in, ',');
	}
	buf_addc(&in->text, ']');
}

/* A member's key, colon and value as they stand in the message, if Rust would write just that. */
ALWAYS_INLINE struct str as_sent(const struct ingest *in, const struct pair *member)
{
	const struct value *v = member->value;
	size_t quotes = v->type == VALUE_STRING;

	if (is_python(in) || !value_is(v, IS_NULL | IS_BOOL | IS_UINT | IS_STRING) ||
	    !is_roomy(in, member->key.p) ||
	    (uintptr_t)v->text.p - (uintptr_t)member->key.p != member->key.len + 2 + quotes)
		return (struct str){ 0 };
	return (struct str){ member->key.p - 1, member->key.len + 3 + v->text.len + 2 * quotes };
}

void text_add_object(struct ingest *in, struct pairs members)
{
	buf_addc(&in->text, '{');
	for (size_t i = 0; i < members.count; i++) {
		struct str sent = as_sent(in, &members.items[i]);

		if (i)
			add_sign(in, ',');
		if (sent.p) {
			add_short(in, sent);
			continue;
		}
		add_string(in, members.items[i].key);
		add_sign(in, ':');
		add_json(in, members.items[i].value);
	}
	buf_addc(&in->text, '}');
}

struct str value_respelled(struct ingest *in, struct value *v)
{
	struct str copy;

	if (value_is(v, IS_NOTHING))
		return STR("");
	if (v->type == VALUE_BOOL)
		return is_python(in) ? value_capitalized(v) : v->text;
	if (is_spelled_shortest(v))
		return v->text;
	if (v->type == VALUE_FLOAT && !isfinite(value_double(v)))
		return *v->text.p == 'N'   ? STR("nan")
		       : *v->text.p == '-' ? STR("-inf")
					   : STR("inf");
	in->text.len = 0;
	add_json(in, v);
	copy = arena_str(&in->reader.arena, buf_str(&in->text));
	return copy.p ? copy : STR("");
}
