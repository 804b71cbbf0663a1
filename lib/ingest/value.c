#include "ingest/value.h"

#include <math.h>

double value_unscaled_double(const struct value *v)
{
	double x = NAN;

	if (str_ends(v->text, "Infinity"))
		x = INFINITY;
	else
		parse_double(v->text, &x);
	return *v->text.p == '-' ? -fabs(x) : x;
}

bool value_is_truthy(const struct value *v)
{
	if (value_is(v, IS_ARRAY | IS_OBJECT))
		return str_trim(str_after(v->text, 1)).len > 1;
	return v->type == VALUE_STRING ? v->text.len > 0 : value_double(v) != 0;
}

const char *value_types_name(unsigned types)
{
	static const struct {
		unsigned types;
		const char *name;
	} names[] = {
		{ 0, "null" },
		{ IS_BOOL, "true or false" },
		{ IS_UINT, "a whole number from 0 to 2^64 - 1" },
		{ IS_INT, "a whole number" },
		{ IS_NUMBER, "a number" },
		{ IS_STRING, "a string" },
		{ IS_ARRAY, "an array" },
		{ IS_OBJECT, "an object" },
		{ IS_ARRAY | IS_OBJECT, "an array or an object" },
		{ IS_UINT | IS_STRING, "a whole number or a string" },
		{ IS_NUMBER | IS_STRING, "a number or a string" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!(types & IS_PRESENT & ~IS_NULL & ~names[i].types))
			return names[i].name;
	return "a value";
}
