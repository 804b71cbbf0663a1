/* For read.c: numbers, true, false and null, from JSON text into values. */
#ifndef INGEST_READ_SCALAR_H
#define INGEST_READ_SCALAR_H

#include "base/json_scan.h"
#include "base/number.h"
#include "ingest/value.h"

/* Sort out a number that has a sign, an exponent or many digits. */
static __attribute__((noinline)) void classify(struct json *j, struct value *v, size_t count,
					       bool fraction, bool exponent)
{
	bool negative = *v->text.p == '-', fits = count <= 19;
	double unused;

	if (!fits && !fraction && !exponent)
		fits = parse_u64(str_after(v->text, negative), &v->digits);
	if (!fits || exponent)
		v->scale = NO_SCALE;
	if (fraction || exponent)
		v->type = VALUE_FLOAT;
	else if (!fits || (negative && v->digits > (uint64_t)INT64_MAX + 1))
		v->type = VALUE_HUGE;
	else
		v->type = negative ? VALUE_NEGATIVE : VALUE_UINT;
	if ((exponent || count > 300) && !parse_double(v->text, &unused))
		json_fault(j, v->text.p, "a number is out of range");
}

ALWAYS_INLINE const char *read_number(struct json *j, const char *from, struct value *v)
{
	struct json_digits d;
	const char *p;

	if (likely(j->end - from >= 8)) { /* most are a few digits and a comma */
		uint64_t word = word_load(from);
		unsigned count = word_count_digits(word);

		if (count - 1 < 7 && from[count] == ',' && likely((*from != '0') | (count == 1))) {
			v->text = (struct str){ from, count };
			v->digits = word_digits(word, count);
			v->scale = 0;
			v->type = VALUE_UINT;
			return from + count;
		}
	}
	p = json_scan_number(j, from, &d);
	v->text = (struct str){ from, (size_t)(p - from) };
	v->digits = d.digits;
	v->scale = (uint8_t)d.scale;
	v->type = d.scale ? VALUE_FLOAT : VALUE_UINT;
	if (unlikely(*from == '-' || d.exponent || d.count > 19))
		classify(j, v, d.count, d.scale, d.exponent);
	return p;
}

ALWAYS_INLINE const char *read_word(struct json *j, const char *from, char c, struct value *v)
{
	const char *p = json_pass_word(j, from, c);

	v->text = (struct str){ from, (size_t)(p - from) };
	v->digits = c == 't';
	v->type = c == 'n' ? VALUE_NULL : VALUE_BOOL;
	v->scale = 0;
	if (unlikely(c < 'a')) { /* NaN or an infinity */
		v->type = VALUE_FLOAT;
		v->scale = NO_SCALE;
	}
	return p;
}

#endif
