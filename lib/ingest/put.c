#include "ingest/put.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "ingest/scalar.h"
#include "ingest/text.h"

/* Any whole number of up to 38 digits, perhaps in quotes or written as 5.0 or 1e3. */
static bool to_integer(const struct value *v, __int128 *n)
{
	bool negative = str_starts(v->text, "-");
	struct str digits = str_after(v->text, negative);
	double x;

	if (value_is(v, IS_BOOL | IS_INT)) {
		*n = negative ? -(__int128)v->digits : v->digits;
		return true;
	}
	for (*n = 0; digits.len && ascii_is_digit(*digits.p); digits = str_after(digits, 1))
		if (__builtin_mul_overflow(*n, 10, n) ||
		    __builtin_add_overflow(*n, negative ? '0' - *digits.p : *digits.p - '0', n))
			return false;
	if (!digits.len)
		return v->text.len > negative;
	if (!parse_double(v->text, &x) || x != floor(x) || fabs(x) >= 0x1p53)
		return false;
	*n = (int64_t)x;
	return true;
}

static bool to_double(const struct value *v, double *x)
{
	*x = value_double(v);
	return v->type == VALUE_STRING ? parse_double(v->text, x)
				       : value_is(v, IS_NUMBER | IS_BOOL);
}

/* A count of 10^-digits seconds.  Decimals are taken exactly, which a double could not do. */
static bool count_to_instant(const struct value *v, unsigned digits, struct instant *t)
{
	__int128 nanoseconds, unit = 1;
	double x;

	if (value_is(v, IS_NUMBER) && v->scale != NO_SCALE) {
		nanoseconds = (__int128)v->digits * word_powers_of_ten[9 - digits];
		for (unsigned i = 0; i < v->scale; i++)
			unit *= 10;
		nanoseconds /= *v->text.p == '-' ? -unit : unit;
	} else if (v->type == VALUE_STRING && to_integer(v, &nanoseconds) &&
		   nanoseconds == (int64_t)nanoseconds) {
		nanoseconds *= word_powers_of_ten[9 - digits];
	} else if (v->type != VALUE_BOOL && to_double(v, &x) && fabs(x) < 1e19) {
		/* A double holds today's time to about a microsecond. */
		nanoseconds = (__int128)round(x * 1e6 / (double)word_powers_of_ten[digits]) * 1000;
	} else {
		return false;
	}
	unit = (nanoseconds % 1000000000 + 1000000000) % 1000000000;
	nanoseconds = (nanoseconds - unit) / 1000000000;
	*t = (struct instant){ (int64_t)nanoseconds, (uint32_t)unit };
	return t->sec == nanoseconds;
}

static bool put_count(struct ingest *in, struct vector *to, struct value *v, unsigned digits)
{
	struct instant t;

	return (count_to_instant(v, digits, &t) && vector_put_time(to, t)) ||
	       reject_misfit(in, to, v);
}

bool put_milliseconds(struct ingest *in, struct vector *to, struct value *v)
{
	return put_count(in, to, v, 3);
}

bool put_microseconds(struct ingest *in, struct vector *to, struct value *v)
{
	return put_count(in, to, v, 6);
}

bool put_nanoseconds(struct ingest *in, struct vector *to, struct value *v)
{
	return put_count(in, to, v, 9);
}

/* Whether a Decimal(P, S) can hold the number as it is written, with no digit lost. */
static bool fits_decimal(const struct type *type, struct str text)
{
	char *comma;
	long precision = strtol(type->name + strlen("Decimal("), &comma, 10);
	long scale = strtol(comma + 1, NULL, 10), whole = 0, fraction = 0, last = 0;
	bool point = false, any = false;

	for (size_t i = str_starts(text, "-"); i < text.len; i++) {
		char c = text.p[i];

		if (c == '.' && !point)
			point = true;
		else if (!ascii_is_digit(c))
			return false;
		else if (!point)
			whole += whole || c != '0';
		else if (fraction++, c != '0')
			last = fraction;
		any |= c != '.';
	}
	return any && whole <= precision - scale && last <= scale;
}

enum parts { KEYS = 1, VALUES = 2 };

/* An object's keys or its values to an array, or both to a map. */
static __attribute__((noinline)) bool put_members(struct ingest *in, struct vector *to,
						  struct value *v, enum parts parts)
{
	if (v->type != VALUE_OBJECT)
		return reject_misfit(in, to, v);
	EACH_MEMBER (member, in, v) {
		if (parts & KEYS)
			put_value(in, to->items,
				  &(struct value){ value_key(member), .type = VALUE_STRING });
		if (parts & VALUES)
			put_value(in, to->values, member);
	}
	vector_put_default(to);
	return true;
}

bool put_keys(struct ingest *in, struct vector *to, struct value *v)
{
	return put_members(in, to, v, KEYS);
}

bool put_values(struct ingest *in, struct vector *to, struct value *v)
{
	return put_members(in, to, v, VALUES);
}

static __attribute__((noinline)) bool put_elements(struct ingest *in, struct vector *to,
						   struct value *v)
{
	if (v->type != VALUE_ARRAY)
		return reject_misfit(in, to, v);
	EACH (item, in, v)
		put_value(in, to->items, item);
	vector_put_default(to);
	return true;
}

static bool put_ip(struct vector *to, struct str text)
{
	struct address a;
	uint32_t v4;

	if (!parse_address(text, &a))
		return false;
	if (to->kind == TYPE_IPV6)
		return vector_put_bytes(to, a.bytes, sizeof(a.bytes));
	memcpy(&v4, a.bytes + sizeof(a.bytes) - sizeof(v4), sizeof(v4));
	return a.is_v4 && vector_put_word(to, __builtin_bswap32(v4));
}

static __attribute__((noinline)) bool convert(struct vector *to, const struct value *v)
{
	bool is_string = v->type == VALUE_STRING, flag;
	struct instant t;
	__int128 n;
	double x;

	switch (to->kind) {
	case TYPE_BOOL:
		if (is_string)
			return parse_bool(v->text, &flag) && vector_put_uint(to, flag);
		return to_integer(v, &n) && vector_put_integer(to, n);
	case TYPE_UINT:
	case TYPE_INT:
		return to_integer(v, &n) && vector_put_integer(to, n);
	case TYPE_ENUM:
		return is_string ? vector_put_string(to, v->text)
				 : to_integer(v, &n) && vector_put_integer(to, n);
	case TYPE_FLOAT:
		return to_double(v, &x) && vector_put_double(to, x);
	case TYPE_IPV4:
	case TYPE_IPV6:
		return is_string && put_ip(to, v->text);
	case TYPE_DATE:
	case TYPE_DATETIME:
	case TYPE_DATETIME64:
		return count_to_instant(v, 0, &t) && vector_put_time(to, t);
	case TYPE_UUID:
	case TYPE_ARRAY:
	case TYPE_MAP:
		return false;
	case TYPE_JSON:
		return v->type == VALUE_OBJECT && vector_put_string(to, v->text);
	case TYPE_OTHER:
		return fits_decimal(to->type, v->text) && vector_put_string(to, v->text);
	default:
		return vector_put_string(to, v->text);
	}
}

static bool holds_times(const struct vector *v)
{
	return v->kind == TYPE_DATETIME || v->kind == TYPE_DATETIME64 || v->kind == TYPE_DATE;
}

bool put_uuid_text(struct ingest *in, struct vector *to, struct value *v)
{
	struct uuid id;

	return (parse_uuid(v->text, &id) && vector_put_uuid(to, id)) || reject_misfit(in, to, v);
}

/* The usual pairs of column and value come first, and the rest is left to convert(). */
static __attribute__((noinline)) bool put_scalar(struct ingest *in, struct vector *to,
						 struct value *v)
{
	struct instant t;

	if (v->type == VALUE_STRING && holds_times(to) && parse_time(v->text, &t))
		return vector_put_time(to, t) || reject_misfit(in, to, v);
	return convert(to, v) || reject_misfit(in, to, v);
}

bool put_converted(struct ingest *in, struct vector *to, struct value *v)
{
	if (value_is(v, IS_NOTHING))
		return put_nothing(in, to, v);
	if (to->kind == TYPE_UUID && v->type == VALUE_STRING)
		return put_uuid_text(in, to, v);
	if (to->kind == TYPE_MAP)
		return put_members(in, to, v, KEYS | VALUES);
	return to->kind == TYPE_ARRAY ? put_elements(in, to, v) : put_scalar(in, to, v);
}

bool put_nothing(struct ingest *in, struct vector *to, struct value *v)
{
	(void)in;
	(void)v;
	vector_put_default(to);
	return true;
}

bool put_first(struct ingest *in, struct vector *to, struct value *v, size_t most)
{
	for (struct value *item = read_first(&in->reader, v); item && most--; item = item->next)
		put_value(in, to->items, item);
	return !in->stopped;
}

bool put_text(struct ingest *in, struct vector *to, struct value *v)
{
	if (value_is(v, IS_NOTHING))
		return put_nothing(in, to, v);
	return put_string(in, to, value_text(in, v));
}

bool put_flag(struct ingest *in, struct vector *to, struct value *v)
{
	return vector_put_uint(to, value_is_truthy(v)) || reject_misfit(in, to, v);
}

bool put_clamped_time(struct ingest *in, struct vector *to, struct value *v)
{
	double per_second = exact_powers_of_ten[to->type->precision],
	       ticks = value_double(v) * per_second;

	if (!(ticks > 0))
		ticks = 0;
	if (to->kind == TYPE_DATETIME && ticks > UINT32_MAX)
		ticks = UINT32_MAX;
	if (!value_is(v, IS_NUMBER) || (to->kind != TYPE_DATETIME && to->kind != TYPE_DATETIME64) ||
	    ticks >= 0x1p63 || ticks > (double)VECTOR_LAST_SECOND * per_second)
		return reject_misfit(in, to, v);
	return vector_put_word(to, (uint64_t)(int64_t)ticks);
}

/* A message from a file has no place in Kafka, which -1 may stand for. */
static bool put_position(struct vector *to, int64_t n)
{
	return vector_put_uint(to, n < 0 ? 0 : (uint64_t)n);
}

bool put_partition(struct ingest *in, struct vector *to, struct value *v)
{
	(void)v;
	return put_position(to, in->message->partition);
}

bool put_offset(struct ingest *in, struct vector *to, struct value *v)
{
	(void)v;
	return put_position(to, in->message->offset);
}

bool put_broker_time(struct ingest *in, struct vector *to, struct value *v)
{
	int64_t ms = in->message->time_ms < 0 ? 0 : in->message->time_ms;

	(void)v;
	return vector_put_time(to, (struct instant){ ms / 1000, (uint32_t)(ms % 1000) * 1000000 });
}

static bool put_optional(struct ingest *in, struct vector *to, struct str text)
{
	return put_value(in, to,
			 &(struct value){ text, .type = text.p ? VALUE_STRING : VALUE_ABSENT });
}

bool put_topic(struct ingest *in, struct vector *to, struct value *v)
{
	(void)v;
	return put_optional(in, to, str_from(in->message->topic));
}

bool put_message_key(struct ingest *in, struct vector *to, struct value *v)
{
	(void)v;
	return put_optional(in, to, in->message->key);
}

uint64_t retention_tier(const struct ingest *in, uint64_t sent)
{
	uint64_t usual = (uint64_t)in->default_retention, least = usual < 30 ? usual : 30;

	if (sent == 30 || sent == 60)
		return sent;
	return sent <= least ? least : usual;
}

uint64_t retention_days(const struct ingest *in, uint64_t sent)
{
	return sent >= 1 && sent <= MAX_RETENTION_DAYS ? sent : retention_tier(in, sent);
}

bool put_retention(struct ingest *in, struct vector *to, struct value *v)
{
	__int128 sent = in->default_retention;

	if (likely(v->type == VALUE_UINT && v->digits - 1 < MAX_RETENTION_DAYS))
		return vector_put_uint(to, v->digits);
	if (!value_is(v, IS_NOTHING) && (!to_integer(v, &sent) || sent < 0 || sent > UINT16_MAX))
		return reject_misfit(in, to, v);
	return vector_put_uint(to, retention_days(in, (uint64_t)sent));
}

bool put_address(struct vector *v4, struct vector *v6, const struct value *v)
{
	struct vector *to = v->text.len && memchr(v->text.p, ':', v->text.len) ? v6 : v4;

	return v->type == VALUE_STRING && (to->kind == TYPE_IPV4 || to->kind == TYPE_IPV6) &&
	       put_ip(to, v->text);
}

void note_received(struct ingest *in, const struct value *v)
{
	double seconds = value_double(v);

	in->result->received = seconds > 0 && seconds <= UINT32_MAX ? (int64_t)seconds : 0;
}
